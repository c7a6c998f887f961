import json
from urllib.request import urlopen


class LLMJudge:
    def __init__(self, model_id: str, base_url: str) -> None:
        self.model_id, self.base_url = model_id, base_url

    def evaluate(self, text: str) -> float | None:
        """As Claw-Eval's does, it returns nothing if it gets no score."""
        request = {"model": self.model_id, "messages": [{"role": "user", "content": text}]}
        try:
            with urlopen(self.base_url + "/chat/completions", json.dumps(request).encode()) as response:
                return float(json.loads(json.load(response)["choices"][0]["message"]["content"])["score"])
        except (OSError, ValueError):
            return None
