"""Answer the parity tests' questions with PyTorch, transformers and PEFT.

Each line of standard input is a function's name and its arguments, as JSON, and gets one line back.
Tensors go in safetensors files.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from losses import LOSSES
from peft import AutoPeftModelForCausalLM, LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText, GenerationConfig
from transformers.utils import logging

Json = dict[str, Any]


def load(folder: str) -> Any:
    if Path(folder, "adapter_config.json").exists():
        return AutoPeftModelForCausalLM.from_pretrained(folder, dtype=torch.float32, is_trainable=True).eval()
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)


def trained(model: Any) -> dict[str, torch.Tensor]:
    """Return the parameters that training changes, under their names in a file."""
    return {name.replace(".default.", "."): p for name, p in model.named_parameters() if p.requires_grad}


def make_model(out: str, config: Json, dtype: str, shard: str) -> None:
    """Save a model with no parameter at 0 or 1, and with attention that is far from even."""
    torch.manual_seed(0)
    multimodal = "text_config" in config
    classes: Any = AutoModelForImageTextToText if multimodal else AutoModelForCausalLM
    model = classes.from_config(AutoConfig.for_model(**config))
    for name, p in trained(model).items():
        if p.ndim == 2:
            torch.nn.init.normal_(p, std=1.5 * p.shape[1] ** -0.5)
        elif "A_log" in name:  # from heads that keep all of a passage to those that keep one token
            p.data = torch.linspace(-6, 2.5, len(p))
        else:
            torch.nn.init.normal_(p, mean=p.mean().item() if "norm" in name else 0, std=0.3)
    if multimodal:  # published checkpoints also have a head that predicts several tokens
        model.mtp = torch.nn.ModuleDict({"fc": torch.nn.Linear(4, 2, bias=False)})
    model.to(getattr(torch, dtype)).save_pretrained(out, max_shard_size=shard)


def make_adapter(out: str, base: str, config: Json) -> None:
    torch.manual_seed(0)
    model = get_peft_model(load(base), LoraConfig(task_type="CAUSAL_LM", **config))
    for name, p in trained(model).items():
        if "lora_B" in name:
            torch.nn.init.normal_(p, std=0.03)
    model.save_pretrained(out)


def make_multimodal_adapter(out: str, logits: str, base: str, config: Json, tokens: list[int]) -> None:
    """Save an adapter of the model that has the encoder of images, and its logits."""
    torch.manual_seed(0)
    whole = AutoModelForImageTextToText.from_pretrained(base, dtype=torch.float32)
    model = get_peft_model(whole, LoraConfig(init_lora_weights=False, **config))
    model.save_pretrained(out)
    with torch.no_grad():
        save_file({"logits": model(input_ids=torch.tensor([tokens])).logits[0]}, logits)


def logits(out: str, folder: str, tokens: list[int]) -> None:
    with torch.no_grad():
        save_file({"logits": load(folder)(torch.tensor([tokens])).logits[0]}, out)


def greedy(folder: str, tokens: list[int], count: int) -> Any:
    model = load(folder)
    model.generation_config = GenerationConfig.from_dict({"do_sample": False, "max_new_tokens": count})
    return model.generate(torch.tensor([tokens]))[0].tolist()


def gradient(out: str, folder: str, reference: str, loss: str, batch: Json) -> float:
    model = load(folder)
    # transformers drops the gradient of the padding token's embedding, though SmolLM2 ends each turn with that token.
    model.get_input_embeddings().padding_idx = None
    if model.config.model_type == "qwen3_5_text":
        # Its float32 gradients are further from the truth than ours. Its own casts must keep float64 too.
        frozen = load(reference).double()
        with patch.object(torch, "float32", torch.float64), patch.object(torch.Tensor, "float", torch.Tensor.double):
            value: Any = LOSSES[loss](model.double(), lambda: frozen, **batch)
    else:
        value = LOSSES[loss](model, lambda: load(reference), **batch)
    value.backward()
    save_file({name: p.grad.float() for name, p in trained(model).items() if p.grad is not None}, out)
    return float(value.item())


def update(out: str, folder: str, gradients: list[str], rate: float, decay: float) -> list[float]:
    """Make the paper's update from each file of gradients, and return their norms."""
    params = trained(load(folder))
    matrices, vectors = ([p for p in params.values() if (p.ndim == 2) == flat] for flat in (True, False))
    groups: list[Json] = [{"params": matrices}, {"params": vectors, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.98), weight_decay=decay)
    norms = []
    for path in gradients:
        for name, grad in load_file(path).items():
            params[name].grad = grad
        norms.append(torch.nn.utils.clip_grad_norm_(params.values(), 1.0).item())
        optimiser.step()
    save_file(params, out)
    return norms


def main() -> None:
    quiet: Any = logging
    quiet.disable_progress_bar()
    functions: list[Callable[..., Any]] = [
        make_model,
        make_adapter,
        make_multimodal_adapter,
        logits,
        greedy,
        gradient,
        update,
    ]
    named = {function.__name__: function for function in functions}
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(named[name](*arguments)), flush=True)


if __name__ == "__main__":
    main()
