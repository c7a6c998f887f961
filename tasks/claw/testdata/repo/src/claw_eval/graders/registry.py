"""Like all of this package, a stand-in for the little of Claw-Eval's that the tests need."""

import runpy
from pathlib import Path
from typing import Any


def get_grader(task_id: str, tasks_dir: Path) -> Any:
    return runpy.run_path(str(tasks_dir / task_id / "grader.py"))["Grader"]()
