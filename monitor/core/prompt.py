"""Turn a version's rubric and a case into the prompt that production would send."""

from collections.abc import Iterator, Sequence
from typing import Any

from monitor.core.cases import Fields
from monitor.core.chat import SYSTEM_ROLES, Turn, turns_of
from monitor.core.errors import InputError
from monitor.core.jinja_text import JinjaText, column_uses
from monitor.core.placeholders import ParsedText, parse_text
from monitor.core.provider_kinds import PROVIDER_KINDS
from monitor.core.reply import Prompt
from monitor.core.version import Version

MAX_DEPTH = 32

Text = ParsedText | JinjaText


class Template:
    """A version's prompt, parsed once. Raises InputError for broken messages or Jinja."""

    def __init__(self, version: Version) -> None:
        system, turns = _system_and_turns(version)
        self._system = _parsed(system, version)
        self._turns = [_parsed(turn, version) for turn in turns]
        self.texts = list(_texts([self._system, self._turns]))
        self.jinja_sources = [text.source for text in self.texts if isinstance(text, JinjaText)]
        """The texts that only Jinja can fill, which `providers.rendering` sees to."""
        self.jinja_uses = column_uses(text for text in self.texts if isinstance(text, JinjaText))
        named = dict.fromkeys(name for text in self.texts for name in text.columns)
        self.columns = tuple(self.jinja_uses or named)
        """The columns that its placeholders name, in order of first use."""
        self._fixed = _fixed_length([self._system, *(turn.get("content") for turn in self._turns)])

    def render(self, fields: Fields, from_jinja: Sequence[str] = ()) -> Prompt:
        """The prompt for a case. `from_jinja` is what each of `jinja_sources` wrote for it."""
        system, turns = _filled([self._system, self._turns], fields, iter(from_jinja))
        return Prompt(system, turns, fields, self._fixed)


def parse_in_style(text: str, version: Version) -> Text:
    """One of a version's texts, parsed in its style and with its constants."""
    if version.function:  # It fills its own prompt.
        return ParsedText((text,), ())
    if version.placeholders == "jinja":
        from monitor.core.jinja_parsing import parse_jinja

        return parse_jinja(text, version.constants, version.jinja)
    return parse_text(text, version.placeholders, version.constants)


def _system_and_turns(version: Version) -> tuple[str | None, list[Turn]]:
    """The system prompt and the other turns, divided as the provider's protocol needs."""
    turns = turns_of(version.rubric)
    if PROVIDER_KINDS[version.provider_kind].system_among_messages:
        # This protocol takes any system turn where it stands, so only the plainest is moved.
        content = turns[0].get("content") if turns else None
        plain = isinstance(content, str) and turns[0] == {"role": "system", "content": content}
        if plain and not version.system:
            return content, turns[1:]
        return version.system, turns
    parts = [version.system] if version.system else []
    if turns and all(turn["role"] in SYSTEM_ROLES for turn in turns):
        turns[-1]["role"] = "user"  # This protocol needs a user turn.
    while turns and turns[0]["role"] in SYSTEM_ROLES:
        content = turns.pop(0).get("content") or ""
        parts += [content] if isinstance(content, str) else map(_block_text, content)
    return "\n\n".join(parts) or None, turns


def _block_text(block: dict[str, Any]) -> str:
    text = block.get("text")
    if not isinstance(text, str):
        raise InputError("A system message can hold only text blocks. Remove the others.")
    return text


def _parsed(value: Any, version: Version, depth: int = 0) -> Any:
    """A copy of a JSON value with each string parsed into a Text."""
    if depth > MAX_DEPTH:
        raise InputError(f"A chat message is nested over {MAX_DEPTH} levels deep. Flatten it.")
    if isinstance(value, dict):
        return {key: _parsed(item, version, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_parsed(item, version, depth + 1) for item in value]
    return parse_in_style(value, version) if isinstance(value, str) else value


def _filled(value: Any, fields: Fields, from_jinja: Iterator[str]) -> Any:
    """A copy of a parsed value with each Text filled in from the case."""
    if isinstance(value, ParsedText):
        return value.fill(fields)
    if isinstance(value, JinjaText):
        return next(from_jinja)
    if isinstance(value, dict):
        return {key: _filled(item, fields, from_jinja) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, fields, from_jinja) for item in value]
    return value


def _texts(value: Any) -> Iterator[Text]:
    """Every Text inside a parsed value, in order."""
    if isinstance(value, Text):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _fixed_length(contents: list[Any]) -> int:
    """The characters of text before the first placeholder, wherever that one stands."""
    length = 0
    for content in contents:
        blocks = content if isinstance(content, list) else [{"text": content}]
        for block in blocks:
            text = block.get("text")
            if isinstance(text, Text):
                length += len(text.literals[0])
            if any(each.columns or len(each.literals) > 1 for each in _texts(block)):
                return length
    return length
