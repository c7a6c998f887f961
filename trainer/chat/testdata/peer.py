"""Saves a model folder for each chat template under argv[1], and prints the prompts that transformers renders."""

import copy
import itertools
import json
import re
import sys
from datetime import datetime
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from unittest.mock import patch

from huggingface_hub import snapshot_download
from tokenizers import Tokenizer, models
from transformers import AutoTokenizer, PreTrainedTokenizerFast

FAMILIES = re.compile(r"qwen|llama3|tinyllama|smollm|deepseek_r1|mistral_(7b|nemo)")
PARAMETERS = {
    "type": "object",
    "properties": {
        "path": {"type": "string", "description": "A <file> & its 'café'", "enum": ["a", "b"]},
        "lines": {"type": "array", "description": "Which", "items": {"type": "integer"}, "default": None},
    },
    "required": ["path"],
}
TOOLS = [{"type": "function", "function": {"name": "read", "description": 'Reads "it"\n', "parameters": PARAMETERS}}]
ARGUMENTS = {"path": "日本語\n<a>", "lines": [1, 2.0, 1e-7], "all": True, "more": {"z": None, "a": "it's"}}
CALL = {"id": "call12345", "type": "function", "function": {"name": "read", "arguments": ARGUMENTS}}
USER = {"role": "user", "content": " Héllo 👩\u2028<b>\n"}
RESULT = {"role": "tool", "tool_call_id": "call12345", "content": '{"ok": "é"}'}
TURNS: list[list[dict[str, Any]]] = [
    [USER],
    [USER, {"role": "assistant", "content": "<think>\nhm\n</think>\n\nYes. "}, USER],
    [USER, {"role": "assistant", "content": "Yes.", "reasoning_content": "\nhm\n"}],
    [USER, {"role": "assistant", "content": None, "tool_calls": [CALL]}, RESULT],
    [USER, {"role": "assistant", "content": "", "reasoning": "hm", "tool_calls": [CALL]}, RESULT],
    [USER, {"role": "assistant", "content": "Two.", "tool_calls": [CALL, CALL]}, RESULT, RESULT, USER],
]


def as_sent(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Returns messages as an OpenAI client sends them, with arguments in a string."""
    sent = [copy.deepcopy(message) for message in messages]
    for message in sent:
        for call in message.get("tool_calls", []):
            call["function"]["arguments"] = json.dumps(ARGUMENTS)
    return sent


def render(tokenizer: Any, messages: list[Any], tools: Any, prompt: bool, variables: dict[str, Any]) -> dict[str, Any]:
    case = {"messages": as_sent(messages), "tools": tools, "variables": variables, "prompt": prompt}
    try:
        text = tokenizer.apply_chat_template(messages, tools, add_generation_prompt=prompt, tokenize=False, **variables)
    except Exception as error:  # noqa: BLE001 - a template can raise anything
        return case | {"error": repr(error)}
    return case | {"want": text}


def conversations(tokenizer: Any) -> list[dict[str, Any]]:
    systems: list[list[Any]] = [[], [{"role": "system", "content": "Be brief.\n"}]]
    endings: list[tuple[bool, dict[str, Any]]] = [(False, {}), (True, {}), (True, {"enable_thinking": False})]
    return [
        render(tokenizer, system + turns, tools, *ending)
        for system, turns, tools, ending in itertools.product(systems, TURNS, [None, TOOLS], endings)
    ]


def save(name: str, template: str) -> tuple[str, Any]:
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE()), bos_token="<s>", eos_token="</s>")  # type: ignore[no-untyped-call]
    tokenizer.chat_template = template
    folder = str(Path(sys.argv[1], name))
    tokenizer.save_pretrained(folder)
    return folder, tokenizer


def main() -> None:
    smol = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*token*.json", "config.json"])
    cases = {smol: conversations(AutoTokenizer.from_pretrained(smol))}
    for path in Path(str(distribution("trl").locate_file("trl/chat_templates"))).glob("*.jinja"):
        if FAMILIES.match(path.stem):
            folder, tokenizer = save(path.stem, path.read_text("utf-8"))
            cases[folder] = conversations(tokenizer)
    for number, line in enumerate(Path("jinja/testdata/cases.txt").read_text("utf-8").splitlines(), 1):
        folder, tokenizer = save(f"case{number}", line.split(" ⇒ ")[0].replace("⏎", "\n"))
        cases[folder] = [render(tokenizer, [USER], None, False, {})]
    print(json.dumps(cases))


if __name__ == "__main__":
    with patch("transformers.utils.chat_template_utils.datetime") as clock:
        clock.now.return_value = datetime.fromisoformat("2024-07-26")
        main()
