"""Which columns hold the human labels, and what their words mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from monitor.config.guess.columns import Column, named
from monitor.core.gold import SKIP
from monitor.core.kinds.pairwise import FIRST, SECOND, TIE
from monitor.core.records import folded

_HUMAN = named("human expert gold golden truth final manual consensus majority")
RATER = named("rater annotator reviewer evaluator labell?er worker coder")
_LABEL = named("label target preference preferred winner annotation choice")
_VERDICT = named("verdict score rating grade judge?ment result outcome decision pass passed class")
_MACHINE = named(r"gpt llm judge claude gemini model auto\w* ai pred\w* suggestion")
_NOT_LABEL = named("id idx index count length token turn version order position critical incident")
_TOOL_RECORD = named("by$ users?$ task$ project$ cancelled total.annotation")
_FAULT = named(r"hallucinat\w+ toxic\w* harmful unsafe error wrong incorrect violation fail\w*")

_GOOD = (
    "pass|passed|yes|y|true|t|1|good|ok|okay|correct|right|accept|accepted|acceptable|approved?"
    "|valid|supported|faithful|grounded|factual|accurate|relevant|safe|helpful|consistent"
    "|positive|success|successful|compliant|up|thumbs up|👍|✓|✔|✅"
    "|ja|wahr|richtig|korrekt|gut|oui|vrai|bon|sí|si|verdadero|correcto|vero|waar|goed"
)
_BAD = (
    "fail|failed|failure|no|n|false|f|0|-1|bad|wrong|reject|rejected|refuted|hallucinated"
    "|hallucination|toxic|harmful|negative|down|thumbs down|👎|✗|✘|❌"
    "|nein|falsch|schlecht|non|faux|mauvais|falso|nee|onwaar|fout"
)
_NOT = "(?:not|non|no|un|in|ir) ?"
_PASS = re.compile(f"{_GOOD}|{_NOT}(?:{_BAD})")
_FAIL = re.compile(f"{_BAD}|{_NOT}(?:{_GOOD})")
_UNSURE = re.compile(r"skip\w*|unsure|not sure|unknown|unclear|maybe|n/?a|nan|null|none|[-?]+")
_SIDES = {
    TIE: named("tie tied equal equally same both neither draw"),
    FIRST: named("a 1 left first"),
    SECOND: named("b 2 right second"),
}
_USUAL_TOPS = (3, 4, 5, 7, 10, 100)


def label_candidates(columns: Sequence[Column]) -> list[tuple[int, list[Column]]]:
    """Each column or family of rater columns that could be the label, likeliest first."""
    families: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        if column.words and not _NOT_LABEL.search(column.title):
            families[_family(column)].append(column)
    ranked = [(_merit(family), family) for family in families.values()]
    return sorted((each for each in ranked if each[0] > 0), key=lambda each: -each[0])


def _family(column: Column) -> str:
    """The name that a family of label columns shares, such as `rater_1` and `rater_ann`."""
    if is_legible(column.words):
        if rater := RATER.search(column.title):
            return column.title[: rater.end()] + "".join(_VERDICT.findall(column.title))
        if numbered := re.fullmatch(r"(human|expert|label|rating|vote|r) \d+", column.title):
            return f"{numbered[1]} #"
    return column.name


def _merit(family: list[Column]) -> int:
    """How likely these columns are to be the human labels. 0 rules them out."""
    title = family[0].title
    words = words_of(family)
    legible = is_legible(words)
    by_name = max(
        6 * bool(_HUMAN.search(title)),
        5 * bool(legible and (len(family) > 1 or RATER.search(title))),
        4 * bool(_LABEL.search(title)),
        2 * bool(_VERDICT.search(title)),
    )
    repeats = len(words) < words.total()
    if not legible and not (family[0].is_categorical and repeats and by_name):
        return 0
    if not by_name and not repeats:
        return 0  # Labels repeat, and row numbers do not.
    by_a_machine = _MACHINE.search(title) and not _HUMAN.search(title)
    rater_ids = RATER.fullmatch(title) and all(map(str.isdigit, words))
    if by_a_machine or rater_ids or _TOOL_RECORD.search(title) or len(words) == 1:
        return 1
    return 2 + by_name + 3 * legible


def words_of(family: Sequence[Column]) -> Counter[str]:
    """How often each label word occurs in these columns together."""
    return sum((column.words for column in family), Counter())


def is_legible(words: Counter[str]) -> bool:
    """Whether most of the values read as labels of some kind."""
    known = max(_share(words, pass_fail_classes(words)), _share(words, pairwise_classes(words)))
    return known > 0.6 or scale_of(words) is not None


def _share(words: Counter[str], classes: dict[str, str]) -> float:
    return sum(words[word] for word in classes) / max(words.total(), 1)


def pass_fail_classes(words: Counter[str], title: str = "") -> dict[str, str]:
    """The class of each word that reads as pass, fail or skip.

    In a column that is named for a fault, such as `is_toxic`, yes is a fail.
    """
    inverted = bool(_FAULT.search(title)) and "pass" not in title
    classes = {}
    for word in words:
        plain = re.sub(r"(?<=\w)[_-]", " ", word)
        if _UNSURE.fullmatch(plain):
            classes[word] = SKIP
        elif _PASS.fullmatch(plain) or _FAIL.fullmatch(plain):
            passes = bool(_PASS.fullmatch(plain))
            if inverted and word in ("yes", "no", "y", "n", "true", "false", "1", "0"):
                passes = not passes
            classes[word] = "pass" if passes else "fail"
    return classes


def pairwise_classes(words: Counter[str], answers: Sequence[str] = ()) -> dict[str, str]:
    """The class of each word that reads as one of two answers, a tie or skip."""
    known = dict(zip(map(folded, answers), (FIRST, SECOND), strict=False))
    if "-2" in words:  # How strongly the second is preferred.
        known |= {str(-strength): FIRST for strength in range(1, 11)}
        known |= {str(strength): SECOND for strength in range(1, 11)}
        known["0"] = TIE
    elif "2" in words:
        known["0"] = TIE
    elif "0" in words:
        known |= {"0": FIRST, "1": SECOND}
    classes = {}
    for word in words:
        title = Column(word, []).title
        sides = [side for side, pattern in _SIDES.items() if pattern.search(title)]
        if word in known:
            classes[word] = known[word]
        elif _UNSURE.fullmatch(word):
            classes[word] = SKIP
        elif (len(sides) == 1 or TIE in sides) and not re.search(r"worse|^-|\d[.,]\d|@", word):
            classes[word] = sides[0]
    return classes


def scale_of(words: Counter[str]) -> tuple[int, int] | None:
    """The usual scale that holds these whole numbers, if they are more than a yes and a no."""
    scores = [word for word in words if not _UNSURE.fullmatch(word)]
    if not scores or not all(re.fullmatch(r"-?[0-9]{1,3}", word) for word in scores):
        return None
    low, high = min(map(int, scores)), max(map(int, scores))
    if high > 100 or low < -10 or (high <= 1 and len(scores) <= 2):
        return None
    if low < 0:
        return (low, max(high, -low)) if high - low <= 100 else None
    if (low, high) == (0, 2):
        return low, high
    return min(low, 1), min(top for top in _USUAL_TOPS if top >= high)
