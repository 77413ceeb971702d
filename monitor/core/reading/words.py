"""A judge's verdict words, and the plain form of a text in which they are looked for."""

import re

from monitor.core.kinds.wording import VerdictForms
from monitor.core.reading.statements import NOTHING
from monitor.core.scale import Scale

_SYMBOLS = "\u2600-\u27bf\u2b50\U0001f300-\U0001faff"
OPEN = rf"""[ (\[{{<"'{_SYMBOLS}]{{0,8}}"""  # What means nothing just before a word, or after it.
CLOSE = rf"""[ )\]}}>"'{_SYMBOLS}]{{0,8}}+"""
STOP = r"(?:\Z|\n|[.,:](?!\d)|[;!(|]|</|(?<= )-|-[ -])"  # Not as in "3.5" or "pass-through".

_ODD = re.compile("[^\n -~]")
_INVISIBLE = [*range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x2070), 0x61C, 0x180E]
_PLAIN_FORMS = {
    **dict.fromkeys(map(chr, (*_INVISIBLE, *range(0xFE00, 0xFE10), 0x00, 0xAD, 0x34F, 0xFEFF)), ""),
    **dict.fromkeys(map(chr, (*range(0x2000, 0x200B), *range(0xD800, 0xE000), 0xA0, 0x202F)), " "),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **{chr(full_width): chr(full_width - 0xFEE0) for full_width in range(0xFF01, 0xFF5F)},
    **dict(zip("“”„«»‘’【】「」−‐‑–\t\ufffd\u205f\u3000", '"""""\'\'[]""----    ', strict=True)),
} | {"—": " - ", "。": ". ", "，": ", ", "！": "! ", "：": ": ", "…": "..."}
_MARKUP = re.compile(r"</?(?:b|i|u|em|strong|code)>|\\(?=[\[\]() .!-])")
_GAP = re.compile(r"[ ()\[\]]+|(?<=\w)-(?=\w)")
_WHOLE = re.compile(r"(?<=\d)\.0+$")
_NUMBER = r"[-+]?(?:\d{1,9}+(?:[.,]\d{1,30}+)?+|(?<![\w.])\.\d{1,30}+)(?:e-\d{1,3}+)?+"
_SCORE = re.compile(rf"({_NUMBER})(?:[)\]]{{0,2}} ?(?:/|\(?out of|of) ?({_NUMBER}))?+")


def plain(text: str) -> str:
    """The text in lower case, without Markdown emphasis, odd spaces or invisible characters."""
    if not text.isascii() or "\r" in text or "\t" in text or "\0" in text:
        text = _ODD.sub(lambda odd: _PLAIN_FORMS.get(odd[0], odd[0]), text)
    text = text.casefold().replace("*", "").replace("`", "").replace("_", " ")
    if "\\" in text or "</" in text:
        text = _MARKUP.sub("", text)
    return (re.sub("  +", " ", text) if "  " in text else text).strip()


class VerdictWords:
    """A judge's words for its classes. `pattern` matches the longest, and has no group."""

    def __init__(self, forms: VerdictForms) -> None:
        self._scale = forms.scale
        self._classes: dict[str, str] = {}
        self._words = {plain(word) for words in forms.words.values() for word in words}
        spellings = {}
        for name, words in forms.words.items():
            for word in map(plain, words):
                if key := _key(word):
                    self._classes[key] = name if self._classes.get(key, name) == name else NOTHING
                    spellings[key] = _spelling(word)
        longest_first = [spellings[key] for key in sorted(spellings, key=len, reverse=True)]
        any_score = _SCORE.pattern.replace(f"({_NUMBER})", _NUMBER)
        self.pattern = f"(?:{any_score if forms.scale else '|'.join(longest_first) or '(?!)'})"

    def class_of(self, word: str) -> str:
        """The class that a word names, or the number that it is on the scale. Else NOTHING."""
        if self._scale is None:
            return self._classes.get(_key(word), NOTHING)
        score = _SCORE.fullmatch(word)
        if score is None or "," in word:  # "3,5" may as well be two scores.
            return NOTHING
        return self._scale.read("/".join(filter(None, score.groups()))) or NOTHING

    def unreadable(self, word: str) -> bool:
        """Whether one of the judge's words is all markup, or looks like another class's."""
        return self.class_of(plain(word)) == NOTHING

    def exactly(self, text: str) -> str:
        """The class or number that a plain text is, with nothing else in it. Else NOTHING."""
        if self._scale:
            return self.class_of(text)
        return self.class_of(text) if text in self._words else NOTHING

    def may_continue(self, word: str, rest: str) -> bool:
        """Whether a word, with the `rest` of a reply that was cut off, may be another's start."""
        if self._scale:
            return _may_be_a_longer_number(word + rest, self._scale)
        key, name = _key(word), self.class_of(word)
        longer = (other for k, other in self._classes.items() if k.startswith(key))
        return not rest and any(other != name for other in longer)


def _may_be_a_longer_number(start: str, scale: Scale) -> bool:
    """So 1 may be 10, and 0.7 may be 0.75. A whole number stands where decimals are unusual."""
    if not re.fullmatch(r"[-+]?\d*\.?\d*", start) or float(start) == scale.high:
        return False
    if start.endswith("."):
        return scale.step < 1
    has_room_for_a_digit = 0 < abs(10 * float(start)) <= max(scale.high, -scale.low)
    return "." in start or scale.step < 1 or has_room_for_a_digit


def _key(word: str) -> str:
    return word if word.isalnum() else _WHOLE.sub("", _GAP.sub("", word))


def _spelling(word: str) -> str:
    tokens = [re.escape(token) for token in _GAP.split(_WHOLE.sub("", word)) if token]
    return r"[ ()\[\]-]{1,3}".join(tokens) + (r"(?:\.0{1,9})?" if word[-1].isdigit() else "")
