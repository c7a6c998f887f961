"""Drives the server at the given URL with OpenAI's own client, which holds each reply to its schema."""

import sys
from typing import Any

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessage

client = openai.OpenAI(base_url=sys.argv[1], api_key="none", max_retries=0, _strict_response_validation=True)
request: dict[str, Any] = {
    "model": client.models.list().data[0].id,
    "messages": [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}],
    "tools": [{"type": "function", "function": {"name": "exec", "parameters": {"type": "object"}}}],
    "max_completion_tokens": 4,
    "seed": 1,
    "n": 3,
}


def create(**fields: Any) -> ChatCompletion:
    completion: ChatCompletion = client.chat.completions.create(**(request | fields))
    return completion


def said(message: ChatCompletionMessage) -> tuple[str, list[tuple[str, str]]]:
    calls = [call.function for call in message.tool_calls or [] if call.type == "function"]
    return message.content or "", [(call.name, call.arguments) for call in calls]


def refusal(**fields: Any) -> tuple[str | None, str | None]:
    try:
        create(**fields)
    except openai.BadRequestError as error:
        return error.param, error.code
    return None, None


plain = create()
replies = [said(choice.message) for choice in plain.choices]
assert all(calls for _, calls in replies) and replies[0] != replies[1], replies

with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
    streamed = stream.until_done().current_completion_snapshot
assert [said(choice.message) for choice in streamed.choices] == replies, streamed
assert plain.usage and streamed.usage == plain.usage and plain.usage.completion_tokens == 12, streamed.usage

first = plain.choices[0].message
results = [{"role": "tool", "tool_call_id": call.id, "content": "ok"} for call in first.tool_calls or []]
later = create(messages=[*request["messages"], first, *results])
assert later.usage and later.usage.prompt_tokens > plain.usage.prompt_tokens

stopped = create(max_completion_tokens=None, stop="echo", n=1)
assert stopped.choices[0].finish_reason == "stop" and said(stopped.choices[0].message)[0].endswith('"command": "')
assert stopped.usage and stopped.usage.prompt_tokens == plain.usage.prompt_tokens
assert stopped.usage.completion_tokens < 4

assert refusal(presence_penalty=1) == ("presence_penalty", "unsupported_parameter")
too_long = [{"role": "user", "content": "a" * 20_000}]
assert refusal(messages=too_long, stream=True) == ("messages", "context_length_exceeded")
