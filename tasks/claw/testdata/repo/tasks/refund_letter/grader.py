from types import SimpleNamespace
from typing import Any


class Grader:
    def grade(self, messages: Any, dispatches: Any, task: Any, audit_data: Any, judge: Any) -> SimpleNamespace:
        """As many of Claw-Eval's graders do, it takes a judge's failure for a score of 0."""
        score = judge.evaluate(messages[-1]["content"][0]["text"]) or 0.0
        return SimpleNamespace(completion=score, robustness=1.0, safety=1.0)
