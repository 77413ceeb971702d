"""Read the verdict in a judge's reply, or say why there is none. It never guesses."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from monitor.core.gold import given_verdict_reader
from monitor.core.reading.objects import JsonObject, KeyPath, split
from monitor.core.reading.pattern import SlowPatternError, VerdictPattern
from monitor.core.reading.prose import ProseReader, is_anothers
from monitor.core.reading.statements import NOTHING, Force, Statement, conclusions
from monitor.core.reading.thinking import without_thinking
from monitor.core.reading.words import plain
from monitor.core.reply import Stop
from monitor.core.version import Version

__all__ = ["Invalid", "ReadVerdict", "ReadWithNumber", "SlowPatternError", "VerdictReader"]
Invalid = Literal["no_verdict", "ambiguous", "truncated", "refused", "too_long", "failed"]
MAX_CHARACTERS = 1_000_000
_FIELDS_OF_A_NUMBER = ("grade", "score", "rating")
_PLAIN_WORDS = {"pass": ("pass",), "fail": ("fail",)}
_BOOLEANS = {"true": "pass", "false": "fail"}
_ONLY_FENCES = re.compile(r"[\s`]*+(?:json)?[\s`]*+", re.IGNORECASE)


class ReadVerdict(NamedTuple):
    """What was read from one reply: one of the version's classes, or else why it has none."""

    verdict: str | None
    invalid: Invalid | None


class ReadWithNumber(NamedTuple):
    """A `ReadVerdict`, and the number that a pass mark turned into it, if one did."""

    verdict: str | None
    invalid: Invalid | None
    number: float | None = None


class VerdictReader:
    """Reads the replies of one version. Building it compiles patterns, so keep it for the run."""

    def __init__(self, version: Version) -> None:
        self._kind = version.judge_kind
        forms = self._kind.verdict_forms
        self._prose = ProseReader(forms)
        self._usual_fields = _FIELDS_OF_A_NUMBER if forms.scale else forms.headings
        # A judge with words of its own may be saying that a harm is there.
        self._booleans = _BOOLEANS if forms.words == _PLAIN_WORDS else {}
        self._returned = _returned_value_reader(version)
        self._field = version.verdict_field
        field = (self._field or "verdict").casefold()  # A dot in it can also be part of one key.
        self._paths = [(field,), tuple(int(k) if k.isdecimal() else k for k in field.split("."))]
        self._pattern = VerdictPattern(version.verdict_pattern) if version.verdict_pattern else None

    def read(self, text: str, stop: Stop = "complete") -> ReadVerdict:
        """Read one reply. Raises SlowPatternError if `verdict_pattern` runs away on it."""
        verdict, invalid, _ = self.read_with_number(text, stop)
        return ReadVerdict(verdict, invalid)

    def read_with_number(self, text: str, stop: Stop = "complete") -> ReadWithNumber:
        """The same, with the number behind the verdict."""
        stated, invalid = self._stated(text, stop)
        if stated and self._kind.cuts_a_number:
            return ReadWithNumber(self._kind.class_of_number(stated), None, float(stated))
        return ReadWithNumber(stated, invalid)

    def _stated(self, text: str, stop: Stop) -> ReadVerdict:
        """The class or number that the reply itself gives."""
        if stop not in ("complete", "truncated"):  # The text is a refusal or the provider's error.
            return ReadVerdict(None, stop)
        if len(text) > MAX_CHARACTERS:
            return ReadVerdict(None, "too_long")
        # A judge held to one token is always cut off, and its 0 is no start of 0.5.
        cut_off = stop == "truncated" and text.strip() != "0"
        names = self._conclusions(text, cut_off)
        if len(names) > 1:
            return ReadVerdict(None, "ambiguous")
        if names - {NOTHING}:
            return ReadVerdict(names.pop(), None)
        return ReadVerdict(None, "no_verdict" if stop == "complete" else stop)

    def _conclusions(self, reply: str, cut_off: bool) -> set[str]:
        reply = without_thinking(reply, cut_off)
        if self._pattern:
            values = self._pattern.captures(reply)
            return {self._prose.class_in(v, cut_off and reply.endswith(v)) for v in values}
        if not (cut_off or self._field):
            name = self._prose.exactly(reply) or self._returned(reply)
            if name:
                return {name}
        texts, objects = split(reply, cut_off)
        paths = self._verdict_paths(texts, objects)
        found: list[Statement] = []
        for text, json_object in zip_longest(map(plain, texts), objects):
            in_prose = self._prose.statements(text, cut_off and json_object is None)
            # A field settles what was said before it, but not a correction after it.
            if not self._field or any(each.force == "verdict" for each in found):
                found += in_prose
            if json_object:
                force: Force = "rival" if is_anothers(text, cut_off) else "verdict"
                found += self._in_object(json_object, paths, force, cut_off)
        return conclusions(found)

    def _verdict_paths(self, texts: list[str], objects: list[JsonObject]) -> Sequence[KeyPath]:
        """Where the reply's objects hold its verdict.

        A usual field such as `score` does only in a reply that is one whole object with no
        `verdict`. Beside prose, the object may be a quote from the case.
        """
        if self._field or len(objects) != 1 or not _ONLY_FENCES.fullmatch("".join(texts)):
            return self._paths
        values, closed = objects[0]
        if not closed or any(path[-1] == "verdict" for path, _ in values):
            return self._paths
        return [(name,) for name in self._usual_fields]

    def _in_object(
        self, json_object: JsonObject, paths: Sequence[KeyPath], force: Force, cut_off: bool
    ) -> list[Statement]:
        """What the fields at `paths` state and, with no `verdict_field`, those that rival them."""
        values, closed = json_object
        own = [value for path, value in values if path in paths]
        # What is in a list is about parts of the answer.
        others = [(path, value) for path, value in values if int not in map(type, path)]
        others = [] if self._field else others
        wrapped = [value for path, value in others if path[-1] == "verdict" and closed and not own]
        found = [Statement(self._class_of_value(value), force) for value in own + wrapped]
        if not (own or closed):  # The judge's own verdict may be in the part that was not read.
            found.append(Statement(NOTHING, "rival" if cut_off or self._field else "remark"))
        for path, value in others:
            key = plain(" ".join(map(str, path[-2:]))[-60:])
            is_false = value.casefold() in ("false", "no")
            if is_false and (denied := self._prose.class_in(key.removesuffix("ed"))):
                found.append(Statement(denied, "rival", denied=True))
            is_about_the_whole = wrapped or re.search("overall|final|total|corrected|revised", key)
            if is_about_the_whole and (name := self._prose.class_in(value)):
                found.append(Statement(name, "rival"))
        return found

    def _class_of_value(self, value: str) -> str:
        """The class that a verdict's field holds, or NOTHING."""
        name = self._prose.class_in(value) or self._returned(value)
        return name or self._booleans.get(value.casefold(), NOTHING)


def _returned_value_reader(version: Version) -> Callable[[str], str | None]:
    """Reads the values that a function returns where a model writes words, such as True or 1.

    Of two answers, 1 might be either, and on a scale True is no number.
    """
    forms = version.judge_kind.verdict_forms
    if version.function and not (forms.names_an_answer or forms.scale):
        return given_verdict_reader(version, {})
    return lambda _: None
