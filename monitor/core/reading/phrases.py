"""The English that tells how a verdict word is meant. Each is matched within one plain sentence."""

import re
from collections.abc import Sequence

from monitor.core.reading.words import CLOSE, STOP


def _any(words: str) -> str:
    """A pattern for any of these comma-separated words."""
    return rf"\b(?:{words.replace(', ', '|')})\b"


_THE_ANSWER = "(?:answer|response|output|reply|summary|result)"
_ANOTHER_THING = rf"(?!{_THE_ANSWER}|it\b|this|that|and|verdict|score|outcome|decision|winner)\w+"


def verdict_label(headings: Sequence[str]) -> re.Pattern[str]:
    """What introduces a verdict: "Verdict:", "Score:" and the like, or one of these headings."""
    return re.compile(
        r"""[^\w"']*(?:\d\) )?(?:my |our |the )?(?:final |overall )*"""
        rf"(?:{'|'.join(['verdict', *headings])}|(?P<of_a_number>grade|score|rating))"
        # "Score (1-5):", but not "Score (tone):".
        r"(?: ?\([^()]*(?:[\d/]| or )[^()]*\))?\]? ?:[ |]*"
    )


ABOUT_THE_WHOLE = re.compile(
    _any("overall, conclu\\w+, decision, winner, outcome, verdict is, i rate, i give")
    + "|"
    + _any("final, total, average, correct(?:ed|ion), revised, result")
    + r"[\w ]{0,30}[:=|]"
)
INTRODUCES_A_QUOTE = re.compile(
    _any("says, reads, contains, includes, embeds, prints?, returns, ends with") + r"[^\w.]*\Z"
)
TAKES_IT_BACK = re.compile(
    r"(?:but )?(?:wait[,.!]|actually(?! \w+ing)|sorry|scratch|(?:up)?on (?:reflection|second))"
    r"|.{0,30}(?:overall|final|decision| verdict): \S+\Z"  # In words that are not the judge's own.
    r"|(?:no|nope|false)\W*\Z|(?P<tie>.*(?:s a tie|equally good|neither is better)\W*\Z)"
)
FINDS_FAULT_OVERALL = re.compile(r"(?:overall|in conclusion)\b.{0,40}(?:\bnot|n't)\b")

# After a word. Without one of these it only begins a phrase, as in "a good try" or "no issues".
ENDS_SENTENCE = re.compile(
    rf"{CLOSE}(?:(?![,:]){STOP}|,? ?"
    + _any("because, since, overall, instead, here, stars?, wins, should win")
    + r"|, (?:as|it|the)\b|is (?:the )?(?:better|best|winner|stronger|my|prefer))"
)
ENDS_PHRASE = re.compile(
    rf"{ENDS_SENTENCE.pattern}|{CLOSE}(?:{STOP}|"
    + _any("as, with, due, given, based, for, but, (?:al)?though, despite, the, this, it, in part")
    + r"|reason|explanation|points?\b|and (?:the|this|it|there)\b)"
    # A fail stands whatever follows, unless that makes it a condition or a noun.
    + r"|(?<=fail|ails) (?!(?:n?or|and|to|vs|if|unless|only|not|rate|would|(?:\w+ )?is)\b)\w"
)
ANSWERED_NO = re.compile(
    r"""["')]? ?[:=?|] ?["'(\[]?(?:[❌✗✘]|"""
    + _any("no?, nope, false, 0, none, nothing")
    + rf"""["')]? ?(?:{STOP}|[/\]]|"""
    + _any("the, it, because, as, of, way, (?:issues )?found")
    + "))"
)
EXPLAINS = re.compile(r": (?:yes|true|✅|(?!none|nothing)\"?[a-z']+(?:ly,)? \S+ ?\S)")
QUALIFIES = re.compile(
    _any("not, \\w+n't, never, cannot, if, unclear, part(?:ial)?(?:ly)?, in part, unfortunately")
)

# Before a word.
NEGATES = re.compile(
    _any("not, \\w+n't, nothing, never, cannot, no longer, no reason") + r"(?: \w+){0,3}\Z"
)
IS_AN_ASIDE = re.compile(
    _any("than, over, unlike, as \\w+ as, out of, (?<!ts )in, by, from, confidence, would, says")
    + r":?\Z|"
    + _any("if, needs?, requires?, enough, scale")
    + r"|\Awith |\btoo \w+ to\Z|\bbetween\b"
    # Said of something besides the answer, as in "all tests pass" or "the date is wrong".
    + rf"|\b(?:tests|(?:the|all|its) {_ANOTHER_THING}|{_ANOTHER_THING} (?:is|are|was))\Z"
)
IS_THE_ANSWER = re.compile(rf"(?:the|this) {_THE_ANSWER}(?: is(?: an?)?)?")
ANNOUNCES_A_NUMBER = re.compile(rf"(?:\A|\W|{_any('an?, to, it, is, deserves')})\Z")

# "x is better", and what in its clause keeps that from being a verdict.
IS_BETTER = re.compile(
    rf"{CLOSE}is (?:(?:the|a|much|far|\w+ly|somewhat|still|overall|therefore|thus) ){{0,3}}"
    r"better(?!.{0,60}\?)(?P<in_part> (?!than|overall|here|because|as |since|choice|option"
    r"|answer|output|response)(?P<but>.{0,200}?\b(?:but|however|yet)\b)?)?"
)
EARLIER_CLAUSES = re.compile(r".*(?:[;:,]| - |\b(?:so|but|(?<=\w\w )and|thus|because)\b)|")
DOUBTS = re.compile(
    _any("neither, nor, not, no(?! doubt| question), never, cannot, whether, if, unless, or")
    + "|"
    + _any("unclear, unsure, (?<!no )doubt, (?:hard|difficult|impossible|unable) to, claim\\w*")
    + r"|n't\b"
)
NAMES_A_RESPECT = re.compile(r"(?:in terms of|if|on (?!balance|the ))\b|(?!answer|reason|eval)\w+:")
SUPPOSES = re.compile(_any("might, may, could"))
CONCEDES = re.compile(_any("while, although, though, whereas"))
