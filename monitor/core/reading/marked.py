"""The first tier: verdicts that the judge marked as such."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from monitor.core.kinds.base import VerdictForms
from monitor.core.reading.words import CLOSE, NOTHING, OPEN, VerdictWords

_LOOK = 200
_LABEL = re.compile(r"""(verdict|grade|score|rating)(?: ?\([^()\n]{0,30}\))?(["']?)\]? ?:""")
_OPENS_A_SENTENCE = re.compile(
    r"""(?:\A|\n|[.!?]["')]? |[>|}])[^\w\n"']{0,8}(?:\d\d?\) )?"""
    r"(?:(?:my|our|the) )?(?:final |overall ){0,2}\Z"
)
_OPENS_A_MEMBER = re.compile(r"""(?:\{\s*["']?|(?:\A|[,\n])\s*["'])\Z""")
_TAG = re.compile(r"<verdict(?: [^<>]{0,80})?>([^<]*+)(?:</verdict>|\Z)")
_BRACKETS = re.compile(r"\[\[([^\[\]\n]{1,100}+)\]\]")
_SENTENCE_GOES_ON = re.compile(r" (?!because|since|as\b)\w")
_UNDECIDED = re.compile(
    rf"{OPEN}(?:not|unclear|uncertain|unsure|unknown|undecided|inconclusive|borderline|partial"
    r"|partially|tie|draw|neither|both|n/a|cannot|can't|unable)\b"
)
_NOUN = r"(?:(?:answer|response|output|assistant|option|model|candidate|summary) )?"
_STOP = r"(?:\Z|\n|[.,:](?!\d)|[;!(|]|</|(?<= )-|-[ -])"
_GOES_ON = (
    r"(?:because|since|as|with|due|given|based|overall|for|but|although|though|despite|the|this"
    r"|it|reason|reasoning|explanation|stars?|points?|wins|is (?:the )?(?:better|best|winner)"
    r"|and (?:the|this|it|there))\b"
)
_TAKES_IT_BACK = (
    r"(?:or|nor|and|to|vs|versus|if|unless|only|not|rate|(?:\w+ )?(?:is|are|was|would|should))\b"
)


class LeadingWord(NamedTuple):
    """The class that the first word of a marked value names."""

    name: str
    firm: bool
    """False where the word may only begin a phrase, as in "A good try" or "No issues"."""


class MarkedVerdicts:
    """Finds verdicts in JSON fields, tags and double brackets, and after labels like "Verdict:"."""

    def __init__(self, words: VerdictWords, forms: VerdictForms) -> None:
        self._words = words
        self._forms = forms
        named = rf"{OPEN}{_NOUN if forms.names_an_answer else ''}{OPEN}"
        word = words.pattern
        self._word = re.compile(rf"{OPEN}({word})|{named}({word})")
        choices = (
            "/",
            rf"[ ,(]{{0,2}}or\b{named}{word}",
            rf"(?:[,|&>→-]{{1,2}}|and|to){named}{word}{CLOSE}(?:{_STOP}|and\b|or\b)",
            rf"(?=(?:for|on|in|but) )[^.\n]{{0,60}}?(?:[,;]|\bbut|\band)(?: \w+ly)? {word}",
        )
        self._choice = re.compile(rf"{CLOSE}(?:{'|'.join(choices)})")
        self._ends = re.compile(rf"{CLOSE}(?:{_STOP}|{_GOES_ON})")
        self._goes_on = re.compile(rf"{CLOSE} (?!{_TAKES_IT_BACK}|{word})\w")
        self._alone = re.compile(rf"(?:- )?{named}{word}{CLOSE}(?:[.!]?\Z|[,:]|- |(?<!\d)\. )")

    def lead(self, value: str) -> LeadingWord | None:
        """The word that opens a plain text. None if there is none, or a choice of several."""
        match = self._word.match(value)
        if not match or self._choice.match(value, match.end()):
            return None
        word = match[1] or match[2]
        speaks_alone = self._forms.can_open_a_phrase and len(word) > 2
        firm = self._ends.match(value, match.end()) or (
            speaks_alone and self._goes_on.match(value, match.end())
        )
        return LeadingWord(self._words.class_of(word), bool(firm))

    def candidates(self, text: str, fields: list[str]) -> list[str]:
        """The class that each marked verdict names, or NOTHING. Empty if none is marked.

        `fields` holds the values of JSON `verdict` fields. They and `text` are plain text.
        """
        leads: list[LeadingWord] = []
        unreadable = False
        for value, is_verdict in [*((field, True) for field in fields), *self._values(text)]:
            if lead := self.lead(value):
                leads.append(lead)
            elif is_verdict and _UNDECIDED.match(value):
                leads.append(LeadingWord(NOTHING, firm=True))
            elif is_verdict and 0 < len(value.split()) <= 2 and not self._word.match(value):
                unreadable = True
        if any(lead.firm for lead in leads):
            return [lead.name for lead in leads]
        # "[[C]]" is the judge's verdict though it is no known word, so prose cannot overrule it.
        return [NOTHING] if unreadable else []

    def _values(self, text: str) -> Iterator[tuple[str, bool]]:
        """Each marked value, and whether its mark can only mean this judge's verdict."""
        for match in _TAG.finditer(text):
            yield match[1].strip(), True
        for match in _BRACKETS.finditer(text):
            # Inside a sentence, other text in brackets is a citation, a wiki link or code.
            # But a judge of two answers may be calling a tie that it was given no word for.
            aside = not self._forms.names_an_answer and _SENTENCE_GOES_ON.match(text, match.end())
            yield match[1].strip(), not aside
        if ":" not in text:
            return
        for label in _LABEL.finditer(text):
            line, _, below = text[label.end() : label.end() + _LOOK].partition("\n")
            if not _is_label(label, line):
                continue
            if not (value := line.strip(" |")):
                # What follows a heading can be a list, whose "1." is no score.
                value = below.lstrip().partition("\n")[0].strip()
                if not self._alone.match(value):
                    continue
            yield value.removeprefix("- "), label[1] == "verdict" and not self._forms.scale


def _is_label(label: re.Match[str], rest_of_line: str) -> bool:
    """Whether it opens a line or sentence of the judge's own, or is a key in broken JSON."""
    before = label.string[max(0, label.start() - _LOOK) : label.start()]
    if label[1] == "verdict" and _OPENS_A_MEMBER.search(before, max(0, len(before) - 20)):
        return bool(label[2]) or not before.endswith(("'", '"'))
    if before.rpartition("\n")[2].count('"') % 2 and '"' in rest_of_line:
        return False
    return not label[2] and bool(_OPENS_A_SENTENCE.search(before, max(0, len(before) - 40)))
