"""Plays the solutions of exported tasks in Inspect AI's Docker sandbox, and prints how many trials passed.

Arguments: the tasks' folder, a folder for logs, the repeats, and the trials at once. Their images are built already.
"""

import json
import sys
import tomllib
from pathlib import Path

from inspect_ai import Task
from inspect_ai import eval as run_eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import sandbox


def sample(folder: Path, logs: Path) -> Sample:
    environment = tomllib.loads((folder / "task.toml").read_text())["environment"]
    image = f"skillslate-bench:{folder.name}"
    service = {"image": image, "x-local": True, "command": "sleep infinity", "network_mode": "none", "init": True}
    compose = logs / f"{folder.name}-compose.yaml"
    compose.write_text(json.dumps({"services": {"default": service}}))
    return Sample(
        id=folder.name,
        input=(folder / "instruction.md").read_text(),
        sandbox=("docker", str(compose)),
        metadata={"folder": str(folder), "ready": environment.get("healthcheck", {}).get("command", "true")},
    )


async def run(script: str) -> bool:
    return bool((await sandbox().exec(["bash", "-c", script])).success)


def solution() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        script = Path(state.metadata["folder"], "solution/solve.sh").read_text()
        await run(f"until {state.metadata['ready']}; do sleep 0.2; done\n{script}")
        return state

    return solve


def tests() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=int(await run(Path(state.metadata["folder"], "tests/check.sh").read_text())))

    return score


def main(tasks: str, logs: str, repeats: str, jobs: str) -> None:
    Path(logs).mkdir()
    task = Task(
        dataset=[sample(folder, Path(logs)) for folder in sorted(Path(tasks).iterdir())],
        solver=solver(solution)(),
        scorer=scorer(metrics=[mean()])(tests)(),
        epochs=int(repeats),
    )
    limit = int(jobs)
    (log,) = run_eval(task, model="mockllm/model", log_dir=logs, display="none", max_samples=limit, max_sandboxes=limit)
    if log.error:
        sys.exit(log.error.message)
    print(sum(score.value for trial in log.samples for score in trial.scores.values()))


main(*sys.argv[1:])
