"""SkillGate in TRL's GRPOTrainer. Each row of the dataset needs a slate: a list of {"skill", "category"}."""

import json
import subprocess
from typing import Any

import torch
from accelerate.utils import gather_object
from trl.trainer.grpo_trainer import GRPOTrainer

LAMBDA = 0.2
# For GRPOConfig: the paper's clipping and penalty, and a sum over tokens that is divided by the batch's.
SETTINGS: dict[str, Any] = {"loss_type": "dapo", "epsilon_high": 0.28, "beta": 3e-5, "use_bias_correction_kl": False}


class SkillGateTrainer(GRPOTrainer):
    def __init__(self, *args: Any, tokenizer_dir: str, method: str = "skillgate", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.command = ["harness", "credit", "--method", method, "--tokenizer", tokenizer_dir, "-"]

    def _calculate_rewards(self, *args: Any, **kwargs: Any) -> Any:
        scores = super()._calculate_rewards(*args, **kwargs)
        self.rewards = [
            None if row.isnan().all() else (row.cpu() * self.reward_weights).nansum().item() for row in scores
        ]
        return scores

    def _generate_and_score_completions(self, inputs: list[dict[str, Any]]) -> dict[str, Any]:
        batch = super()._generate_and_score_completions(inputs)
        ids, mask = batch["completion_ids"], batch["completion_mask"] * batch.get("tool_mask", 1)
        own = [
            {"token_ids": tokens, "loss_mask": generated, "slate": row["slate"]}
            for tokens, generated, row in zip(ids.tolist(), mask.tolist(), inputs, strict=True)
        ]
        # Groups and weights span all the processes, as the rewards do.
        size = self.num_generations if self.model.training else self.num_generations_eval  # type: ignore[union-attr]
        lines = [line | {"group": i // size, "reward": self.rewards[i]} for i, line in enumerate(gather_object(own))]
        answer = subprocess.check_output(self.command, input="\n".join(map(json.dumps, lines)), text=True)
        credits = [json.loads(line) for line in answer.splitlines()][self.accelerator.process_index * len(own) :]
        task, task_weight, selector, selector_weight = (
            torch.tensor([credit[key] for credit in credits[: len(own)]], dtype=torch.float32, device=ids.device)
            for key in ("task_advantage", "task_weight", "selector_advantage", "selector_weight")
        )
        # No token is in both channels and no weight is negative, so a weight can move inside the clipped term.
        batch["advantages"] = task_weight * task[:, None] + LAMBDA * selector_weight * selector
        return batch

    def _compute_loss(self, model: Any, inputs: dict[str, Any]) -> Any:
        trimmed = inputs["advantages"][:, : inputs["completion_ids"].size(1)]  # TRL has cut the padding off the rest
        return super()._compute_loss(model, inputs | {"advantages": trimmed})  # type: ignore[no-untyped-call]
