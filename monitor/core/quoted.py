"""Find the gold cases that a rubric quotes. A judge that was shown the answer proves nothing.

A *passage* is a place in the prompt that holds one of a case's fields, or several close together.
It quotes the case unless it is short enough to be chance, stock text that many cases share, or
only a part of a passage of another case.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from monitor.core.cases import Case, Remark
from monitor.core.placeholders import parse_text
from monitor.core.plain_words import Words, plain_words
from monitor.core.records import as_text
from monitor.core.text import shorten
from monitor.core.version import Version

_MIN_WORDS_ALONE = 6
_MIN_BYTES_ALONE = 25
_MIN_WORDS_TOGETHER = 4
_MAX_GAP = 12
"""The most words between two fields of one example, such as "The assistant replied"."""
_OPENING_WORDS = 30
"""A long field is often pasted in part, so this much of its start stands for all of it."""
_MAX_SHARERS = 3
"""An answer that more cases have is stock text, like any other field that two have."""
_GLANCE = 48
"""So many characters at a field's start rule nearly all fields out, before the rest is read."""
_INDEXED_WORDS = 3
_JINJA_TAG = re.compile(r"\{\{.{0,500}?\}\}|\{%.{0,500}?%\}|\{#.{0,5000}?#\}", re.DOTALL)

_Texts = tuple[tuple[str, bool], ...]
"""Some of a case's fields, each with whether the judge grades it."""


class _Span(NamedTuple):
    """The prompt's words from `start` up to `end`."""

    start: int
    end: int


class _Passage(NamedTuple):
    spans: tuple[_Span, ...]
    has_answer: bool
    """One of the spans is a field that the judge grades."""


def quoted_cases(
    version: Version, cases: Sequence[Case], by: Version | None = None
) -> dict[str, Remark]:
    """By id, why each quoted case is set aside. `by` has the prompt, if `version` does not."""
    by = by or version
    graded = version.judge_kind.graded_columns(version.columns)
    quoted = {}
    for name, literals in _fixed_texts(by):
        prompt = _Prompt(literals)
        for case in _quoted_in(prompt, cases, graded):
            texts = [case.fields[column] for column in version.columns if case.fields[column]]
            excerpt = " / ".join(shorten(each, 50) for each in texts[-2:])
            reason = f'quoted in the {name}: "{excerpt}"'
            quoted[case.id] = Remark(where=f"case {case.id[:8]}", reason=reason)
    return quoted


def _fixed_texts(version: Version) -> Iterator[tuple[str, Sequence[str]]]:
    """Each part of a prompt by name, with its pieces of text that are the same for every case."""
    if version.constants:
        yield "constants", [as_text(value) for value in version.constants.values()]
    for name, text in (("system prompt", version.system), ("rubric", version.rubric)):
        if text:
            yield name, _literals(text, version)


def _literals(text: str, version: Version) -> Sequence[str]:
    """The pieces of a text between its placeholders. Jinja's are cut at its tags too."""
    if version.placeholders == "jinja":
        return _JINJA_TAG.split(text)
    return parse_text(text, version.placeholders).literals


class _Prompt:
    """The fixed text of a prompt, as words."""

    def __init__(self, literals: Sequence[str]) -> None:
        placeholder = ("",) * (_MAX_GAP + 1)  # No example reaches across one.
        self.words = tuple(word for each in literals for word in plain_words(each) + placeholder)
        self._starts: dict[Words, list[int]] = defaultdict(list)
        for start in range(len(self.words)):
            for length in range(1, _INDEXED_WORDS + 1):
                self._starts[self.words[start : start + length]].append(start)

    def find(self, text: str) -> tuple[_Span, ...]:
        """Each place that holds the text, or the opening of a long one."""
        glance = plain_words(text[:_GLANCE])[:-2]  # The cut may have split a word or an escape.
        if glance and not self._starts_of(glance):
            return ()
        words = plain_words(text)
        opening = words[:_OPENING_WORDS]
        return tuple(
            _Span(start, start + len(words if self._holds(words, start) else opening))
            for start in self._starts_of(opening)
        )

    def is_long(self, span: _Span) -> bool:
        """Whether so much text would hardly be there by chance."""
        words = self.words[span.start : span.end]
        return len(words) >= _MIN_WORDS_ALONE and len(" ".join(words).encode()) >= _MIN_BYTES_ALONE

    def _starts_of(self, words: Words) -> list[int]:
        candidates = self._starts.get(words[:_INDEXED_WORDS], ())
        return [start for start in candidates if self._holds(words, start)]

    def _holds(self, words: Words, start: int) -> bool:
        return self.words[start : start + len(words)] == words


def _quoted_in(prompt: _Prompt, cases: Sequence[Case], graded: Sequence[str]) -> Iterator[Case]:
    find = cache(prompt.find)
    sharers: dict[tuple[_Span, ...], list[Case]] = defaultdict(list)
    answers = set()
    for found, alike in _by_texts_found(find, cases, graded).items():
        for passage in _passages([(find(text), is_graded) for text, is_graded in found]):
            if _is_no_accident(prompt, passage):
                sharers[passage.spans] += alike
                if passage.has_answer:
                    answers.add(passage.spans)

    for spans in _widest(list(sharers)):
        if len(sharers[spans]) <= (_MAX_SHARERS if spans in answers else 1):
            yield from sharers[spans]


def _by_texts_found(
    find: Callable[[str], object], cases: Sequence[Case], graded: Sequence[str]
) -> dict[_Texts, list[Case]]:
    """Group the cases by those of their texts that the prompt holds.

    A policy that much of the set shares would make an example of any "yes" that stands near it.
    So it counts only for a case that is there whole.
    """
    times = Counter(text for case in cases for text in case.fields.values() if find(text))
    most = max(_MAX_SHARERS, len(cases) // 10)
    groups = defaultdict(list)
    for case in cases:
        found = [(text, name in graded) for name, text in case.fields.items() if text in times]
        if found and any(text and text not in times for text in case.fields.values()):
            found = [
                (text, is_graded) for text, is_graded in found if is_graded or times[text] <= most
            ]
        if found:
            groups[tuple(found)].append(case)
    return groups


def _passages(fields: list[tuple[tuple[_Span, ...], bool]]) -> set[_Passage]:
    """A passage around each place of a field, given each field's places and if it is graded."""
    by_length = sorted(fields, key=lambda field: field[0][0].start - field[0][0].end)
    passages = set()
    for position, (places, is_graded) in enumerate(by_length):
        for place in places:
            spans, has_answer = [place], is_graded
            for others, other_is_graded in by_length[:position] + by_length[position + 1 :]:
                if neighbour := _nearest(spans, others):
                    spans.append(neighbour)
                    has_answer |= other_is_graded
            passages.add(_Passage(tuple(sorted(spans)), has_answer))
    return passages


def _nearest(spans: list[_Span], places: Sequence[_Span]) -> _Span | None:
    """The place that is closest to the spans, if one is near them and overlaps none."""
    gaps = {
        place: min(max(place.start - span.end, span.start - place.end) for span in spans)
        for place in places
    }
    near = [place for place, gap in gaps.items() if 0 <= gap <= _MAX_GAP]
    return min(near, key=gaps.__getitem__, default=None)


def _is_no_accident(prompt: _Prompt, passage: _Passage) -> bool:
    """Whether it holds a long field, or a short answer with what it answers."""
    spans = passage.spans
    words = sum(span.end - span.start for span in spans)
    is_example = passage.has_answer and len(spans) > 1 and words >= _MIN_WORDS_TOGETHER
    return is_example or any(map(prompt.is_long, spans))


def _widest(passages: list[tuple[_Span, ...]]) -> Iterator[tuple[_Span, ...]]:
    """The passages that are not part of another, as a question is of itself with its answer."""
    covered = {
        spans: frozenset(word for span in spans for word in range(*span)) for spans in passages
    }
    covering: dict[int, list[frozenset[int]]] = defaultdict(list)
    for words in covered.values():
        for word in words:
            covering[word].append(words)
    for spans, words in covered.items():
        rivals = min((covering[word] for word in words), key=len)
        if not any(words < rival for rival in rivals):
            yield spans
