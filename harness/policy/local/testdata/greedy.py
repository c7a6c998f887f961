"""Print transformers' greedy reply to each user's message of a conversation, as a JSON list.

Usage: greedy.py FOLDER MAX_TOKENS MESSAGE...
"""

import json
import sys
from typing import Any

import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast


def main(folder: str, max_tokens: str, *questions: str) -> None:
    # AutoTokenizer would drop SmolLM2's rule for digits.
    tokenizer: Any = PreTrainedTokenizerFast.from_pretrained(folder)
    model: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    messages = []
    for question in questions:
        messages.append({"role": "user", "content": question})
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        tokens = model.generate(**prompt, do_sample=False, max_new_tokens=int(max_tokens))
        reply = tokenizer.decode(tokens[0, prompt.input_ids.shape[1] :], skip_special_tokens=True)
        messages.append({"role": "assistant", "content": reply})
    json.dump([message["content"] for message in messages[1::2]], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
