"""Print a tokenizer with Qwen3.5's pipeline and a small vocabulary, its chat template, and its ids for the text on stdin."""

import json
import sys
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, pre_tokenizers, trainers
from transformers.models.qwen3_5 import tokenization_qwen3_5

MARKS = ["<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "<think>", "</think>"]


def main() -> None:
    text = sys.stdin.buffer.read().decode()
    template = Path(str(distribution("trl").locate_file("trl/chat_templates/qwen3_5_think.jinja"))).read_text("utf-8")
    classes: Any = tokenization_qwen3_5
    tokenizer = classes.Qwen3_5Tokenizer().backend_tokenizer
    alphabet, special = pre_tokenizers.ByteLevel.alphabet(), ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    trainer = trainers.BpeTrainer(initial_alphabet=alphabet, special_tokens=special, show_progress=False)
    tokenizer.train_from_iterator([text, template], trainer)
    tokenizer.add_tokens([AddedToken(mark, normalized=False) for mark in MARKS])
    found = {"tokenizer": tokenizer.to_str(), "size": tokenizer.get_vocab_size(), "ids": tokenizer.encode(text).ids}
    json.dump(found | {"template": template}, sys.stdout)


if __name__ == "__main__":
    main()
