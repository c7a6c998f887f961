"""Do PyTorch's side of a benchmark.

Usage: peer.py grpo|plain-grpo|sft|product, with the job on standard input. bench/side describes it, and the outcome.
"""

import contextlib
import copy
import json
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast, TrainerCallback

Json = dict[str, Any]


def timed(job: Json, step: Callable[[int], object]) -> list[float]:
    seconds = []
    for n in range(1 + job["Steps"]):
        start = time.perf_counter()
        step(n)
        if job["Config"] and torch.cuda.is_available():
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return seconds[1:]


def load(job: Json) -> Any:
    """A model with random weights is for a GPU, and is bfloat16 throughout, which is PyTorch's fastest."""
    if not job["Config"]:
        return AutoModelForCausalLM.from_pretrained(job["Model"], dtype=torch.float32, attn_implementation="sdpa")
    automatic: Any = AutoModelForCausalLM
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        model = automatic.from_config(
            AutoConfig.for_model(**job["Config"]), dtype=torch.bfloat16, attn_implementation="sdpa"
        )
        if not job["Rank"]:
            return model
        from peft import LoraConfig, get_peft_model

        lora = LoraConfig(r=job["Rank"], lora_alpha=2 * job["Rank"], target_modules="all-linear", task_type="CAUSAL_LM")
        return get_peft_model(model, lora, autocast_adapter_dtype=False)


def updater(job: Json, model: Any) -> Callable[[], None]:
    trained = [p for p in model.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(trained, job["Rate"], (0.9, 0.98), weight_decay=job["Decay"], fused=True)

    def update() -> None:
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        optimiser.zero_grad()

    return update


def log_probs(model: Any, tokens: torch.Tensor, reply: int) -> torch.Tensor:
    logits = model(input_ids=tokens[:, :-1], logits_to_keep=reply, use_cache=False).logits.flatten(0, 1).float()
    return -torch.nn.functional.cross_entropy(logits, tokens[:, -reply:].flatten(), reduction="none").view(-1, reply)


def plain_grpo(job: Json) -> Json:
    """The step with transformers alone: one batch to sample, then passes that are small enough to keep all activations."""
    model, group, count = load(job), job["Group"], job["Prompts"]
    reference = model if job["Rank"] else copy.deepcopy(model)
    without_adapter = model.disable_adapter if job["Rank"] else contextlib.nullcontext
    update, rewards = updater(job, model), torch.arange(group, device=model.device) / group
    advantages = ((rewards - rewards.mean()) / (rewards.std() + 1e-6)).repeat(count)[:, None]

    def step(n: int) -> None:
        reply = job["Reply"] if n else min(job["Reply"], 8)
        prompts = torch.tensor(job["Sequences"][n * count : (n + 1) * count], device=model.device).repeat_interleave(
            group, 0
        )
        model.eval()
        rollouts = model.generate(
            input_ids=prompts, attention_mask=torch.ones_like(prompts), do_sample=True, top_k=0, max_new_tokens=reply
        )
        assert rollouts.shape[1] == prompts.shape[1] + reply, "the replies differ in length"
        model.train()
        for tokens, advantage in zip(rollouts.split(job["Together"]), advantages.split(job["Together"])):
            with torch.no_grad(), without_adapter():
                before = log_probs(reference, tokens, reply)
            now = log_probs(model, tokens, reply)
            ratio, gap = (now - now.detach()).exp(), before - now
            gain = torch.minimum(ratio * advantage, ratio.clamp(0.8, 1.28) * advantage)
            loss: Any = (job["Beta"] * (gap.exp() - gap - 1).clamp(max=10) - gain).sum() / (len(rollouts) * reply)
            loss.backward()
        update()

    return {"Seconds": timed(job, step)}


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
    model = load(job).train()
    update, tokens, losses = updater(job, model), torch.tensor(job["Sequences"], device=model.device), []

    def step(_: int) -> None:
        total = 0.0
        for some in torch.split(tokens, job["Together"] or len(tokens)):
            loss: Any = -log_probs(model, some, job["Reply"]).mean() * len(some) / len(tokens)
            loss.backward()
            total += loss.detach()
        update()
        losses.append(float(total))

    return {"Seconds": timed(job, step), "Loss": losses[0]}


def product(job: Json) -> Json:
    rows, inputs, outputs = job["Shape"]
    y, x, w = torch.empty(rows, outputs), torch.randn(rows, inputs), torch.randn(outputs, inputs)
    return {"Seconds": timed(job, lambda _: torch.mm(x, w.T, out=y))}


def main(name: str) -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(job["Cores"])
    with contextlib.redirect_stdout(sys.stderr):
        outcome = {"grpo": grpo, "plain-grpo": plain_grpo, "sft": sft, "product": product}[name](job)
    json.dump(outcome, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
