"""The second and third tiers: "x is better", and a verdict word that stands by itself."""

import re

from monitor.core.reading.words import CLOSE, OPEN, VerdictWords

_LOOK = 200
_IS_BETTER = re.compile(
    r" is (?:(?:the|a|much|far|slightly|somewhat|marginally|clearly|definitely|significantly"
    r"|considerably|objectively|still|overall|therefore|thus) ){0,3}better\b"
)
_CLAUSE = re.compile(r"(?s).*(?:[.!?;:,\n]| - |\b(?:so|but|and|therefore|thus|hence|because)\b)")
_NEGATES = re.compile(
    r"\b(?:neither|nor|not|no(?! doubt| question)|never|cannot|whether|if|unless|or|unclear|unsure"
    r"|(?<!no )doubt|(?:hard|difficult|impossible|unable|wrong) to|claims?|claiming)\b|n't\b"
)
_CONCEDES = re.compile(r"\b(?:while|although|though|whereas)\b")
_SUPPOSES = re.compile(r"\b(?:might|may|could)\b")
_ENDS = re.compile(r"(?: overall)?(?:[.!\n]|\Z)")
_DENIED = re.compile(r"(?:no|false|0|none)(?:[.,\n]|\Z)")
_ONLY_IN_PART = re.compile(
    r" (?!than|overall|here|because|as |since|choice|option)[^.!?\n]{0,200}?\b(?:but|however|yet)\b"
)
_ASKS = re.compile(r"[^.!?\n]{0,60}\?")
_SENTENCE_ENDS = r"""(?:[.!?](?<!\bvs\.)(?<!e\.g\.|i\.e\.)(?<!\bp\.)["')]? |</\w+>)"""
_BULLET = r"(?:[#>•+-]{1,6} ){0,2}"


class UnmarkedVerdicts:
    """Finds the verdict words in a plain text that marks no verdict."""

    def __init__(self, words: VerdictWords) -> None:
        self._words = words
        word = rf"{OPEN}({words.pattern}){CLOSE}"
        self._subject = re.compile(rf"(?<![\w/&'-])({words.pattern}){CLOSE}\Z")
        self._joined = re.compile(rf"(?<!\w){words.pattern}{CLOSE} and (?:\w+ )?{OPEN}\Z")
        self._line = re.compile(rf" ?{_BULLET}{word}[.!]{{0,3}}{CLOSE}")
        self._last = re.compile(rf"{_SENTENCE_ENDS}{word}[.!]{{0,3}}{CLOSE}\Z")
        self._opening = re.compile(rf"{_BULLET}{word}([.,:!]){CLOSE}(?:\s|\Z|(?<=[,:!])(?=[a-z]))")
        self._item = re.compile(rf"(?:\n|[.!?;] ){_BULLET}{word}([.,:!])[ \n]++\S")
        self._listed = re.compile(rf"{word}(?:[,.]|and\b|or\b|\Z)")
        self._unfinished = re.compile(rf"(?:(\n|[.!?] )|(?<!\w)){OPEN}({words.pattern})\Z")

    def preferred(self, text: str) -> list[str]:
        """The classes that are called better. A concession can spoil a verdict, but gives none."""
        names = []
        firm = False
        for claim in _IS_BETTER.finditer(text):
            at = claim.start()
            subject = self._subject.search(text, max(0, at - self._words.reach), at)
            if not subject or _ASKS.match(text, claim.end()):
                continue
            before = text[max(0, subject.start() - _LOOK) : subject.start()]
            earlier = _CLAUSE.match(before)
            clause = before[earlier.end() :] if earlier else before
            if _NEGATES.search(clause) or (" and " in before[-20:] and self._joined.search(before)):
                continue
            names.append(self._words.class_of(subject[1]))
            firm = firm or not _is_hedged(clause, claim)
        return names if firm else []

    def alone(self, text: str) -> list[str]:
        """The words that fill a line, make the last sentence, or open the reply."""
        found = [self._line.fullmatch(line) for line in text.split("\n") if line]
        found.append(self._last.search(text, max(0, len(text) - self._words.reach)))
        if (opening := self._opening.match(text)) and not self._is_a_heading(opening):
            found.append(opening)
        return [self._words.class_of(match[1]) for match in found if match]

    def finished(self, text: str) -> str:
        """A reply that was cut off, without the words that may only have begun something."""
        text = text.removeprefix("1. ")
        last = self._unfinished.search(text, max(0, len(text) - self._words.reach))
        unsure = last and (last[1] or self._words.may_continue(last[2]))
        return text[: last.start(2)] if last and unsure else text

    def _is_a_heading(self, opening: re.Match[str]) -> bool:
        """Whether the opening word heads an item of a list, and so is no verdict.

        As in "1. The tone… 2. The date…", "A: … B: …", "A, B and C" or "Pass: no".
        """
        text, name = opening.string, self._words.class_of(opening[1])
        if opening[2] == ":" and _DENIED.match(text, opening.end()):
            return True
        items = [item for item in self._item.finditer(text) if item[2] == opening[2]]
        if opening[2] == "," and (listed := self._listed.match(text, opening.end())):
            items.append(listed)
        return any(self._words.class_of(item[1]) != name for item in items)


def _is_hedged(clause: str, claim: re.Match[str]) -> bool:
    text, end = claim.string, claim.end()
    conceded = _CONCEDES.search(clause) and not _ENDS.match(text, end)
    return bool(conceded or _SUPPOSES.search(clause) or _ONLY_IN_PART.match(text, end))
