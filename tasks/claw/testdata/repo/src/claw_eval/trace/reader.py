import json
from pathlib import Path
from typing import Any


def load_trace(path: str) -> tuple[Any, ...]:
    events = [json.loads(line) for line in Path(path).read_text().split("\n") if line]
    messages = [event["message"] for event in events if event["type"] == "message"]
    dispatches = [event for event in events if event["type"] == "tool_dispatch"]
    audit = {event["service_name"]: event["audit_data"] for event in events if event["type"] == "audit_snapshot"}
    return events[0], messages, dispatches, [], None, audit
