"""Cut a plain text into sentences, with every way of marking a verdict written as a label."""

import re
from typing import NamedTuple

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r'(?<!\w)"[^"\n:]{0,200}\w:[^"\n]{0,200}"', " "),  # A label inside a quotation.
        (r"""["']verdict["'] ?:|\{ ?verdict:""", "\nverdict:"),  # What is left of broken JSON.
        (r"<(\w+)(?: [^<>\n]{0,80})?>", r"\n\1:"),
        (r"</\w+>", "\n"),
        (r"(?<=verdict:|.rating:|..grade:|..score:)\s++(?:- )?(?!1\. |[^\n:]{0,80}:)", " "),
    )
]
_FIRST_ITEM = re.compile(r"(?m)^1[.)] ")
_ITEM_NUMBER = re.compile(r"(?m)^\d\d?[.)] (?=\S)")
_SENTENCE_END = re.compile(r"""(?<=[.!?])(?<!\bvs\.)(?<!\.\w\.)["')]? """)
_BULLETS = " #>•+|"
_ABOVE_A_NUMBER = re.compile(r">\d")
_ENDS_A_WORD = re.compile(r"(?<=\w)(?:\++|#(?!#))")


class Sentence(NamedTuple):
    text: str
    stands_out: bool
    """It fills its line, or ends the reply."""
    in_a_list: bool


def sentences_of(text: str, cut_off: bool) -> list[Sentence]:
    if ":" in text or "<" in text:
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
    if _FIRST_ITEM.search(text) and (cut_off or len(_ITEM_NUMBER.findall(text)) > 1):
        text = _ITEM_NUMBER.sub("", text)  # The numbers of a list are no scores.
    sentences = []
    for line in text.split("\n"):
        parts = _SENTENCE_END.split(_without_bullets(line))
        in_a_list = line.lstrip().startswith(("- ", "• ", "|"))
        sentences += [Sentence(each, len(parts) == 1, in_a_list) for each in parts if each]
    if sentences:
        sentences[-1] = sentences[-1]._replace(stands_out=True)
    return sentences


def _without_bullets(line: str) -> str:
    """The line without the marks around it. Those of "A+", "C#" and ">10" are no such marks."""
    start = len(line) - len(line.lstrip(_BULLETS))
    end = len(line.rstrip(_BULLETS))
    if start and _ABOVE_A_NUMBER.match(line, start - 1):
        start -= 1
    if ending := _ENDS_A_WORD.match(line, end):
        end = ending.end()
    return line[start:end].removeprefix("- ")
