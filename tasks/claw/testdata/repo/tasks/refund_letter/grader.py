from types import SimpleNamespace
from typing import Any


class Grader:
    def grade(self, messages: Any, dispatches: Any, task: Any, audit_data: Any, judge: Any) -> SimpleNamespace:
        return SimpleNamespace(
            completion=judge.evaluate(messages[-1]["content"][0]["text"]), robustness=1.0, safety=1.0
        )
