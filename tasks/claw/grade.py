"""Runs a task's grader.py on a trace, with Claw-Eval's own package, and prints its scores as JSON.

Arguments: the task's folder, the trace, and the URL of the judge.
"""

import contextlib
import functools
import inspect
import json
import sys
from pathlib import Path
from typing import Any

from claw_eval.graders.registry import get_grader
from claw_eval.models.scoring import compute_task_score
from claw_eval.models.task import TaskDefinition
from claw_eval.trace.reader import load_trace

folder, trace, judge_url = Path(sys.argv[1]), sys.argv[2], sys.argv[3]


@functools.cache
def real_judge() -> Any:
    from claw_eval.graders.llm_judge import LLMJudge

    return LLMJudge(model_id="judge", base_url=judge_url)


def insist(evaluate: Any, *arguments: Any, **named: Any) -> Any:
    """Ends the grading if the judge gives up, which graders would catch and score as 0."""
    result = evaluate(*arguments, **named)
    if result is None:
        sys.exit("the judge gave no score")
    return result


class LazyJudge:
    """Spares the graders that ask no judge the import of the openai package."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(real_judge(), name)
        return functools.partial(insist, found) if name.startswith("evaluate") else found


with contextlib.redirect_stdout(sys.stderr):
    task = TaskDefinition.from_yaml(folder / "task.yaml")
    grader = get_grader(folder.name, tasks_dir=folder.parent)
    _, messages, dispatches, media, _, audit = load_trace(trace)
    offered = {"audit_data": audit, "judge": LazyJudge(), "media_events": media, "env_snapshot": json.load(sys.stdin)}
    wanted = {"audit_data", "judge", *inspect.signature(grader.grade).parameters}
    scores = grader.grade(messages, dispatches, task, **{name: offered[name] for name in wanted & offered.keys()})

parts = {name: getattr(scores, name) for name in ("completion", "robustness", "safety")}
print(json.dumps({"score": compute_task_score(scores), **parts}))
