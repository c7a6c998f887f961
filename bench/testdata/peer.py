"""Do PyTorch's side of a benchmark.

Usage: peer.py grpo|sft|product, with the job on standard input. bench/trainer.go describes it, and the outcome.
"""

import contextlib
import json
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast, TrainerCallback

Json = dict[str, Any]


def timed(job: Json, step: Callable[[], object]) -> list[float]:
    seconds = []
    for _ in range(1 + job["Steps"]):
        start = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - start)
    return seconds[1:]


def grpo(job: Json) -> Json:
    # Imported here, so that they add nothing to the other jobs' memory.
    from datasets import Dataset
    from trl.trainer.grpo_config import GRPOConfig
    from trl.trainer.grpo_trainer import GRPOTrainer

    # AutoTokenizer would drop SmolLM2's rule for digits.
    tokenizer: Any = PreTrainedTokenizerFast.from_pretrained(job["Model"])
    prompts = tokenizer.batch_decode(job["Sequences"])
    assert tokenizer(prompts).input_ids == job["Sequences"], "the prompts differ from ours"
    moments = []

    def reward(completion_ids: list[list[int]], **_: Any) -> list[float | None]:
        assert [len(ids) for ids in completion_ids] == [job["Reply"]] * job["Group"], "the replies differ in length"
        return [i / job["Group"] for i in range(job["Group"])]

    clock: Any = TrainerCallback()
    clock.on_step_begin = clock.on_step_end = lambda *_, **__: moments.append(time.perf_counter())
    with tempfile.TemporaryDirectory() as scratch:
        config = GRPOConfig(
            output_dir=scratch,
            use_cpu=True,
            bf16=False,
            model_init_kwargs={"dtype": torch.float32},
            # One rollout at a time needs no activation checkpointing, and so no second forward pass.
            per_device_train_batch_size=1,
            gradient_accumulation_steps=job["Group"],
            activation_checkpointing=False,
            pad_to_multiple_of=None,
            num_generations=job["Group"],
            max_completion_length=job["Reply"],
            generation_kwargs={"min_new_tokens": job["Reply"]},
            beta=job["Beta"],
            epsilon_high=0.28,
            learning_rate=job["Rate"],
            lr_scheduler_type="constant",
            adam_beta2=0.98,
            weight_decay=job["Decay"],
            max_steps=len(prompts),
            shuffle_dataset=False,
            save_strategy="no",
        )
        data = Dataset.from_dict({"prompt": prompts})
        GRPOTrainer(job["Model"], reward, config, data, processing_class=tokenizer, callbacks=[clock]).train()
    return {"Seconds": [moments[-1] - moments[-2]]}


def sft(job: Json) -> Json:
    model: Any = AutoModelForCausalLM.from_pretrained(job["Model"], dtype=torch.float32, attn_implementation="sdpa")
    model.train()
    optimiser = torch.optim.AdamW(model.parameters(), job["Rate"], (0.9, 0.98), weight_decay=job["Decay"], fused=True)
    tokens, reply, losses = torch.tensor(job["Sequences"]), job["Reply"], []

    def step() -> None:
        logits = model(tokens[:, :-1], logits_to_keep=reply, use_cache=False).logits
        loss: Any = torch.nn.functional.cross_entropy(logits.flatten(0, 1), tokens[:, -reply:].flatten())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())

    return {"Seconds": timed(job, step), "Loss": losses[0]}


def product(job: Json) -> Json:
    rows, inputs, outputs = job["Shape"]
    y, x, w = torch.empty(rows, outputs), torch.randn(rows, inputs), torch.randn(outputs, inputs)
    return {"Seconds": timed(job, lambda: torch.mm(x, w.T, out=y))}


def main(name: str) -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(job["Cores"])
    with contextlib.redirect_stdout(sys.stderr):
        outcome = {"grpo": grpo, "sft": sft, "product": product}[name](job)
    json.dump(outcome, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
