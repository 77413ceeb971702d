"""Chat messages and other JSON as text that a person can read, with no escapes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from monitor.core.chat import Turn, is_chat, turns_of
from monitor.core.records import as_text

_DEEPEST = 8


class Part(NamedTuple):
    """A message, or one of its blocks."""

    title: str
    text: str


def parts_of(turn: Turn) -> list[Part]:
    """Each block of a turn under the turn's role, then whatever else the turn holds."""
    role, content = turn["role"], turn.get("content")
    if isinstance(content, str):
        parts = [Part(role, content)]
    else:
        parts = [_block(role, block) for block in content or ()]
    others = _without(turn, "role", "content")
    return parts + [Part(f"{role}, {key}", outline(value)) for key, value in others.items()]


def rubric_text(rubric: str) -> str:
    """A rubric as it is, or a chat rubric's messages one after another."""
    if not is_chat(rubric):
        return rubric
    parts = [part for turn in turns_of(rubric) for part in parts_of(turn)]
    return "\n\n".join(f"[{title}]\n{text}" for title, text in parts)


def outline(value: Any) -> str:
    """A JSON value with each of its texts after its path, such as `tools.0.name: grade`."""
    return "\n".join(f"{path}: {text}" if path else text for path, text in _leaves(value, ()))


def _block(role: str, block: dict[str, Any]) -> Part:
    text = block.get("text")
    if not isinstance(text, str):
        return Part(f"{role}, {block.get('type', 'block')}", outline(_without(block, "type")))
    settings = _without(block, "type", "text")
    return Part(f"{role}, with {as_text(settings)}" if settings else role, text)


def _without(values: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in keys}


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if not _has_parts(value) or len(path) == _DEEPEST:
        yield ".".join(path), as_text(value)
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(item, (*path, str(key)))


def _has_parts(value: Any) -> bool:
    """Whether it is an object, or a list that holds more than words and numbers."""
    if isinstance(value, list):
        return any(isinstance(item, dict | list) for item in value)
    return isinstance(value, dict) and bool(value)
