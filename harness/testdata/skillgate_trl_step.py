"""Makes one step of the TRL example on recorded rollouts, in two parts, and writes its loss and gradient norm."""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from skillgate_trl import SETTINGS, SkillGateTrainer
from trl.trainer.grpo_config import GRPOConfig

GROUP_SIZE = 4
model, rollouts, out = sys.argv[1:]
lines = [json.loads(line) for line in Path(rollouts).read_text().splitlines()]


def replies(field: str) -> list[list[Any]]:
    return [line[field][line["loss_mask"].index(1) :] for line in lines]


def replay(prompts: list[str], trainer: Any) -> dict[str, Any]:
    return {
        "prompt_ids": [line["token_ids"][: line["loss_mask"].index(1)] for line in lines],
        "completion_ids": replies("token_ids"),
        "env_mask": replies("loss_mask"),
        "logprobs": replies("log_probs"),
    }


def reward(**_: Any) -> list[float | None]:
    return [line["reward"] for line in lines]


class OffPolicy(SkillGateTrainer):
    def _generate_and_score_completions(self, inputs: list[dict[str, Any]]) -> dict[str, Any]:
        batch = super()._generate_and_score_completions(inputs)
        return batch | {"old_per_token_logps": batch["sampling_per_token_logps"]}


torch.set_num_threads(1)
SETTINGS["beta"] = 0.0
config = GRPOConfig(
    output_dir=out,
    use_cpu=True,
    bf16=False,
    max_steps=1,
    logging_steps=1,
    save_strategy="no",
    shuffle_dataset=False,
    num_generations=GROUP_SIZE,
    per_device_train_batch_size=len(lines) // 2,
    gradient_accumulation_steps=2,
    model_init_kwargs={"dtype": "float32"},
    **SETTINGS,
)
dataset = Dataset.from_list([{"prompt": "recorded", "slate": line["slate"]} for line in lines[::GROUP_SIZE]])
trainer = OffPolicy(model, reward, config, dataset, rollout_func=replay, tokenizer_dir=model)
loss = trainer.train().training_loss
Path(out, "step.json").write_text(json.dumps({"loss": loss, "norm": trainer.state.log_history[0]["grad_norm"]}))
