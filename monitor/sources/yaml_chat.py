"""Read a chat prompt that is written in YAML. Nearly any text parses as YAML, and stays text."""

import json
import re
from typing import Any

from monitor.core.errors import InputError
from monitor.core.records import column_names, find

YAML_SUFFIXES = (".yaml", ".yml")

_NAMES_A_ROLE = re.compile(r"""\brole["']?: *["']?(?:system|developer|user|assistant)\b""")
_COMMENTS = r"(?:\s*+[#].*+)*+\s*+"
# Above any turn but a system one, a line with "#" may be the heading of a text.
_OPENS_WITH_A_TURN = re.compile(
    rf"(?:{_COMMENTS}---{_COMMENTS}|\s*+)-\s+(?:role|content):|{_COMMENTS}-\s+role:\W*system"
)
_LINE_OUTSIDE_A_LIST = re.compile(r"^[^\s#-]", re.MULTILINE)
_OPENS_AS_DATA = re.compile(
    rf"""{_COMMENTS}(?:---|%YAML|(?:-\s+)?(?:
        ["']?(?:[a-z_][\w.-]*+|(?i:system|user|human|template|prompt))["']?:\s  # A key,
        | (?:[\[{{-]\s*+)++["']?\w++["']?[:,\n]                                # or a collection.
    ))""",
    re.VERBOSE,
)
_BODIES = ("content", "tool_calls")


def chat_as_json(text: str, *, named_yaml: bool) -> str | None:
    """The JSON for a YAML list of chat messages, or None for any other text.

    A file that is not named as YAML must be such a list from its first line to its last. One
    that is so named raises InputError if its messages are inside something else. Either does
    if they are broken.
    """
    if not (_NAMES_A_ROLE.search(text) and (named_yaml or _OPENS_WITH_A_TURN.match(text))):
        return None
    from monitor.sources.yaml_document import load_yaml  # PyYAML is slow to import.

    try:
        document = load_yaml(text)
    except InputError:
        if named_yaml or not _LINE_OUTSIDE_A_LIST.search(text):
            raise
        return None
    if isinstance(document, dict):
        _refuse_wrapped_messages(document)
    if not isinstance(document, list):
        return None
    if not (any if named_yaml else all)(map(_is_message, document)):
        return None
    return json.dumps(document, indent=2, ensure_ascii=False)


def opens_as_data(text: str) -> bool:
    """Whether a text opens with front matter or a key, unlike prose such as `Task: grade it`."""
    return bool(_OPENS_AS_DATA.match(text))


def _refuse_wrapped_messages(document: dict[str, Any]) -> None:
    for name in column_names(document):
        value = find(document, name)
        # A key with spaces is a sentence of a text, above an example of a conversation.
        if isinstance(value, list) and any(map(_is_message, value)) and " " not in name:
            raise InputError(
                f'It is YAML around chat messages. Point at them, as in field = "{name}".'
            )


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and "role" in value and not value.keys().isdisjoint(_BODIES)
