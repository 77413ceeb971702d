"""Read a rubric or system prompt as the text that is hashed and sent."""

import re
from functools import lru_cache
from pathlib import PurePath

from monitor.config.values import Source
from monitor.core.chat import is_chat, texts_of, turns_of
from monitor.core.choices import open_choices
from monitor.core.errors import InputError
from monitor.core.placeholders import unfillable
from monitor.core.version import JinjaOptions, Placeholders
from monitor.sources.decoding import decode
from monitor.sources.fetch import read_bytes
from monitor.sources.yaml_chat import YAML_SUFFIXES, chat_as_json, opens_as_data

MAX_BYTES = 1 << 20
_NOT_UTF8 = "is half-written or not UTF-8. Save it as UTF-8"
_UNKNOWN_FORMAT = (
    "holds a prompt in a format that the monitor does not know, so its keys would reach the judge. "
    "Write it as a list of role and content, or point at its text, as in "
    'field = "template". To send it as it is, put it in a .txt file'
)
_JSON_AROUND_A_PROMPT = re.compile(
    r'(?s)\s*+[\[{](?=.*"(?:system|\w*template|\w*prompt)"\s*+[:,]).*[\]}]\s*+\Z'
)
_JINJA_AROUND_MESSAGES = re.compile(
    r"""(?:\s++|\{%[^%]*+%\}|\{#[^#]*+#\})*+(?:-\s+role:|\[(?:\s++|\{%[^%]*+%\})*+\{\s*+"role")"""
)
_JINJA_ONLY_IN_CONTENT = (
    "The list is read before it is filled, so move each Jinja tag into the text of a message's "
    'content, as in "content": "{{ answer }}"'
)
_FAULTS = (
    (r"\A\s*+\Z", "is empty. Write the prompt in it"),
    (r"\0", "holds NUL bytes, so it is half-written or not UTF-8. Save it again as UTF-8"),
    (r"(?m)^<{7} ", "holds a merge conflict. Resolve it"),
    (r"\Aversion https://git-lfs", "is a Git LFS pointer. Fetch the file itself"),
    (r"\{(?:[\w. -]{0,200}+|\{[\w. -]{1,200}+\})\Z", "ends inside a placeholder. Finish it"),
    (
        r'(?s)\A\s*+\{\s*+"(?=.*"role"\s*+:\s*+"user").*\}\s*+\Z',
        'is a JSON object around chat messages. Point at them with field, as in field = "messages"',
    ),
)


def read_prompt(source: Source, style: Placeholders | None) -> str:
    """The text, with line ends normalised, and no byte-order mark or final newline.

    A YAML list of chat messages is given as JSON, the one form in which a version holds them.
    With no `style`, its placeholders are not ours to fill, and are not checked.
    """
    suffix = None if source.field else PurePath(str(source)).suffix.lower()
    content = read_bytes(source, MAX_BYTES)
    try:
        return _checked_text(content, suffix, style)
    except ValueError as fault:
        raise InputError(f"{source} {fault}.") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


@lru_cache(maxsize=2048)
def _checked_text(content: bytes, suffix: str | None, style: Placeholders | None) -> str:
    """Raises ValueError with the rest of a sentence that starts with the file's name.

    `suffix` is None for one field of a document.
    """
    try:
        decoded = decode(content)
    except InputError:
        raise ValueError(_NOT_UTF8) from None
    # A UTF-8 file that is cut off inside a character also comes out as a guess. Taking it would
    # make a new version of the judge, and pay for a run of it.
    if decoded.guessed:
        raise ValueError(_NOT_UTF8)
    whole = decoded.text.replace("\r\n", "\n").replace("\r", "\n")
    if choices := open_choices(whole):
        raise InputError(" ".join(choices))
    text = _as_chat(whole, suffix, style) or _trimmed(whole, style)
    for sign, fault in _FAULTS:
        if re.search(sign, text):
            raise ValueError(fault)
    is_json = suffix == ".json"
    if is_json and '"role"' in text and not is_chat(text) and not text.lstrip().startswith("{"):
        raise ValueError("has text before its list of chat messages. Leave only the JSON")
    if not is_chat(text) and _is_structured(text, suffix):
        raise ValueError(_UNKNOWN_FORMAT)
    if style:
        _check_placeholders(text, style)
    return text


def _as_chat(text: str, suffix: str | None, style: Placeholders | None) -> str | None:
    """The JSON for a YAML list of messages, or None. Says so if it is Jinja that breaks a list."""
    try:
        if style == "jinja" and is_chat(text):
            turns_of(text)
        return chat_as_json(text, named_yaml=suffix in YAML_SUFFIXES)
    except InputError as error:
        if style == "jinja" and re.search(r"\{[{%]", text):
            raise InputError(f"{error} {_JINJA_ONLY_IN_CONTENT}.") from None
        raise


def _trimmed(text: str, style: Placeholders | None) -> str:
    """Jinja drops one final newline itself, and sends any others."""
    return text if style == "jinja" and text.endswith("\n\n") else text.rstrip("\n")


def _check_placeholders(text: str, style: Placeholders) -> None:
    if style == "jinja" and not is_chat(text) and _JINJA_AROUND_MESSAGES.match(text):
        raise ValueError(f"has Jinja around its chat messages. {_JINJA_ONLY_IN_CONTENT}")
    for part in texts_of(text):
        if style == "jinja":
            from monitor.core.jinja_parsing import parse_jinja

            parse_jinja(part, {}, JinjaOptions())
        elif code := unfillable(part, style):
            raise ValueError(code)


def _is_structured(text: str, suffix: str | None) -> bool:
    """Whether both its name and its content say that it is data around a prompt."""
    if suffix in (*YAML_SUFFIXES, ".prompty"):
        return opens_as_data(text)
    return suffix in (".json", None) and bool(_JSON_AROUND_A_PROMPT.match(text))
