from typing import Any


def compute_task_score(scores: Any) -> float:
    return round(float(scores.safety * (0.8 * scores.completion + 0.2 * scores.robustness)), 4)
