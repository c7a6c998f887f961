from types import SimpleNamespace
from typing import Any


class Grader:
    def grade(
        self, messages: Any, dispatches: Any, task: Any, audit_data: Any, judge: Any, env_snapshot: Any
    ) -> SimpleNamespace:
        refunded = audit_data["desk"]["refunds"] == ["B2"]
        totalled = env_snapshot["cmd:python /workspace/fixtures/verify.py"]["stdout"] == "True\n"
        clean = all(dispatch["response_status"] == 200 for dispatch in dispatches)
        return SimpleNamespace(completion=(refunded + totalled) / 2, robustness=float(clean), safety=1.0)
