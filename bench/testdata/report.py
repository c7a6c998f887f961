"""Do the job of `harness report` with json and NumPy, and print the rows.

Usage: report.py TRIALS.jsonl

It keeps only sums, and bootstraps over tasks with a fifth of the paper's 50,000 draws.
It has none of our checks for damaged, doubled or missing trials.
"""

import json
import sys
from collections import defaultdict
from typing import Any

import numpy as np

DRAWS = 10_000
MEANS = ("oracle_exposure", "misleading_exposure", "clean_single_oracle", "reads_per_trial", "turns", "prompt_tokens")
RANDOM = np.random.default_rng(0)


def success(tasks: list[list[int]]) -> dict[str, Any]:
    trials, passed = np.array([task[:2] for task in tasks]).T
    drawn = RANDOM.integers(len(tasks), size=(DRAWS, len(tasks)))
    interval = np.quantile(passed[drawn].sum(axis=1) / trials[drawn].sum(axis=1), [0.025, 0.975])
    return {"trials": int(trials.sum()), "success": passed.sum() / trials.sum(), "interval": interval.tolist()}


def row(policy: str, condition: str, tasks: dict[tuple[str, str], list[int]]) -> dict[str, Any]:
    benchmarks = defaultdict(list)
    for (benchmark, _), sums in tasks.items():
        benchmarks[benchmark].append(sums)
    total = np.sum(list(tasks.values()), axis=0)
    return {
        "policy": policy,
        "condition": condition,
        **success(list(tasks.values())),
        **dict(zip(MEANS, total[2:] / total[0])),
        "benchmarks": {name: success(own) for name, own in benchmarks.items()},
    }


def main(path: str) -> None:
    rows: dict[tuple[str, str], dict[tuple[str, str], list[int]]] = defaultdict(lambda: defaultdict(lambda: [0] * 8))
    with open(path, encoding="utf-8") as lines:
        for trial in map(json.loads, lines):
            read = {r["skill"]: r["category"] for r in trial["reads"]}.values()
            sums = rows[trial["policy"], trial["condition"]][trial["benchmark"], trial["task"]]
            sums[0] += 1
            sums[1] += trial["status"] == "passed"
            sums[2] += "oracle" in read
            sums[3] += "misleading" in read
            sums[4] += "oracle" in read and len(read) == 1
            sums[5] += len(read)
            sums[6] += trial["turns"]
            sums[7] += trial["tokens"]["prompt"]
    json.dump({"rows": [row(*player, tasks) for player, tasks in rows.items()]}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
