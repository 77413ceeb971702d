"""A traffic record from a span's attributes, by the GenAI or the OpenInference conventions."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from monitor.core.records import Record, unpacked

_KIND = "openinference.span.kind"
_ANSWERING_KINDS = (None, "LLM", "CHAIN", "AGENT")
_FLAT_MESSAGE = re.compile(
    r"llm\.(?P<side>input|output)_messages\.(?P<at>\d{1,6})\.message\."
    r"(?:(?P<role>role)|content|contents\.(?P<part>\d{1,6})\.message_content\.text)"
)


def matches(attributes: Record, wanted: Mapping[str, str | int | bool]) -> bool:
    """Tool and retriever spans have an input and an output too, but count only if asked for."""
    return all(attributes.get(name) == value for name, value in wanted.items()) and (
        _KIND in wanted or attributes.get(_KIND) in _ANSWERING_KINDS
    )


def span_record(attributes: Record, question: str | None, answer: str | None) -> Record | None:
    """The attributes, with the last user message as `question` and the reply as `answer`.

    None for a span without either, and for a turn in which the model only called a tool.
    """
    asked, replied = _content(attributes, "input"), _content(attributes, "output")
    if replied == "" or (asked is None and replied is None):
        return None
    named = ((question, asked), (answer, replied))
    return {**attributes, **{name: text for name, text in named if name and text is not None}}


def _content(attributes: Record, side: str) -> Any:
    """None where the span has no such content, and empty where that holds no text."""
    messages = unpacked(attributes.get(f"gen_ai.{side}.messages"))
    if not isinstance(messages, list):
        messages = _flat_messages(attributes, side)
    if not messages:
        return attributes.get(f"{side}.value")
    turns = [message for message in messages if isinstance(message, dict)]
    if side == "input":
        turns = [turn for turn in reversed(turns) if turn.get("role", "user") == "user"]
    return next(filter(None, map(_text, turns)), "")


def _text(message: dict[str, Any]) -> str:
    """Without reasoning, tool calls and tool results."""
    parts = message.get("parts", message.get("content"))
    if not isinstance(parts, list):
        return parts if isinstance(parts, str) else ""
    texts = (
        part.get("content", part.get("text"))
        for part in parts
        if isinstance(part, dict) and part.get("type") == "text"
    )
    return "\n".join(text for text in texts if isinstance(text, str))


def _flat_messages(attributes: Record, side: str) -> list[dict[str, Any]]:
    """OpenInference gives each piece of each message an attribute of its own."""
    found = [m for name in attributes if (m := _FLAT_MESSAGE.fullmatch(name)) and m["side"] == side]
    messages: dict[int, dict[str, Any]] = defaultdict(lambda: {"parts": []})
    for name in sorted(found, key=lambda name: (int(name["at"]), int(name["part"] or 0))):
        message, value = messages[int(name["at"])], attributes[name[0]]
        if name["role"]:
            message["role"] = value
        else:
            message["parts"].append({"type": "text", "content": value})
    return list(messages.values())
