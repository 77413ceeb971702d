"""What a column's label words can mean. More than one meaning is a choice for a person."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from monitor.config.guess.columns import named, title_of
from monitor.config.guess.fields import ANSWER
from monitor.core.gold import SKIP
from monitor.core.kinds.pairwise import FIRST, SECOND, TIE
from monitor.core.records import folded
from monitor.core.scale import number_in

Meaning = dict[str, str]
"""The class, or `skip`, of each label word."""

LABEL = named(
    "label target preference preferred winner annotation choice verdict score rating grade result$"
    r" judge?(?:ment)? outcome decision class eval\w* vote truth gold human expert consensus"
    " majority rater annotator reviewer labell?er urteil bewertung"
)
_YES = "yes|y|true|t|1|ja|wahr|oui|vrai|sí|si|verdadero|vero|waar|✓|✔|✅"
_NO = "no|n|false|f|0|-1|nein|non|faux|falso|nee|onwaar|✗|✘|❌"
_GOOD = (
    "pass|passed|good|ok|okay|correct|right|accept|accepted|acceptable|approved?|valid|supported"
    "|faithful|grounded|factual|accurate|relevant|safe|helpful|consistent|positive|success"
    "|successful|compliant|up|thumbs up|👍|richtig|korrekt|gut|bon|correcto|goed"
)
_BAD = (
    "fail|failed|failure|bad|wrong|error|reject|rejected|refuted|hallucinated|hallucination|toxic"
    "|toxicity|harmful|violation|negative|down|thumbs down|👎|falsch|schlecht|mauvais|fout"
)
_NOT = "(?:not|non|no|un|in|ir) ?"
_PASS = re.compile(rf"\b(?:{_GOOD}|{_NOT}(?:{_BAD}))\b|👍")
_FAIL = re.compile(rf"\b(?:{_BAD}|{_NOT}(?:{_GOOD}))\b|👎")
_HARM = named(
    r"toxic\w* harm\w* unsafe safety hate\w* abus\w+ offens\w+ insult\w* spam\w* fraud\w* phishing"
    r" jailbr\w+ injection attack adversarial hallucinat\w+ violat\w+ moderation flag(?:ged)?"
    r" nsfw pii refus\w+ bias(?:ed)? fake"
)
_RIGHT_OR_WRONG = named("question claim statement sentence.2")
_UNSURE = re.compile(r"skip\w*|unsure|not.(?:sure|enough.*)|unknown|unclear|n/?a|nan|null|[-?]+")
_SIDES = {
    TIE: named("tie tied equal equally same both neither draw"),
    FIRST: named("a 1 left first"),
    SECOND: named("b 2 right second"),
}
_NUMBER = re.compile(r"-?[0-9]{1,3}(?:[.,][0-9]+)?(?:e[-+]?[0-9]{1,3})?")
_MOST_SLIPS_AMONG_SCORES = 0.1
_MIN_ROWS_OF_A_CLASS = 3
_USUAL_TOPS = (1, 2, 3, 4, 5, 7, 10, 100)


def is_legible(words: Counter[str]) -> bool:
    """Whether the values are scores, or mostly words for two opposite classes."""
    return scale_of(words) is not None or any(
        len(set(meaning.values()) - {SKIP, TIE}) == 2
        and sum(words[word] for word in meaning) > 0.6 * words.total()
        for meaning in (pass_or_fail(words, yes="pass"), named_sides(words))
    )


def is_named_as_labels(title: str) -> bool:
    """Whether a name ends as that of labels does, unlike `improper` and `human_reviewed`."""
    title = re.sub(r" (?:\d+|[a-z]|value|responses)$", "", title)
    last = title.rpartition(" ")[2]
    is_label = LABEL.fullmatch(last) and not title.startswith("is ")
    return bool(is_label or _PASS.fullmatch(last) or _FAIL.fullmatch(last))


def grades_answers(titles: Sequence[str]) -> bool:
    """Whether the names of a file and its columns speak of answers or a judge, and of no harm.

    Only then does a 1 under a name such as `label` mean pass. Elsewhere it often flags a harm.
    """
    has_answers = any(ANSWER.search(title) or _RIGHT_OR_WRONG.search(title) for title in titles)
    return (has_answers or "judge" in titles) and not any(map(_HARM.search, titles))


def pass_fail_meanings(words: Collection[str], title: str, *, of_answers: bool) -> list[Meaning]:
    """Each way to read the words as pass and fail. `of_answers` is from `grades_answers`."""
    return [
        meaning
        for yes in _classes_of_yes(title, of_answers=of_answers)
        for meaning in _completed(pass_or_fail(words, yes), words, ("pass", "fail", SKIP))
    ]


def are_categories(words: Counter[str]) -> bool:
    """Whether the words name three or more classes, and not two in several spellings."""
    meaning = pass_or_fail(words, yes="pass")
    classes = [word for word in words if meaning.get(word) != SKIP]
    others = [word for word in classes if word not in meaning]
    could_be_typos = all(words[word] < _MIN_ROWS_OF_A_CLASS for word in others)
    respelled = len(classes) - len(others) > len(set(meaning.values()) - {SKIP})
    return len(classes) > 2 and not (could_be_typos or respelled)


def passing_words(words: Collection[str], title: str, *, of_answers: bool) -> list[str]:
    """The categories that pass, where it is plain that one does and that another fails."""
    readings = [pass_or_fail(words, yes) for yes in _classes_of_yes(title, of_answers=of_answers)]
    meaning, *others = readings
    if any(other != meaning for other in others) or "fail" not in meaning.values():
        return []
    return [word for word in words if meaning.get(word) == "pass"]


def pairwise_meanings(words: Collection[str], answers: Sequence[str]) -> list[Meaning]:
    """Each way to read the words as a choice between two answers."""
    known = named_sides(words, answers)
    numbers = {word for word in words if _NUMBER.fullmatch(word)}
    numbered_as_labelled = [re.findall(r"\d+", name) for name in answers] == [["1"], ["2"]]
    if numbered_as_labelled and numbers <= {"1", "2"}:
        known |= {word: FIRST if word == "1" else SECOND for word in numbers}
    return _completed(known, words, (FIRST, SECOND, TIE))


def named_sides(words: Collection[str], answers: Sequence[str] = ()) -> Meaning:
    """The words that name one of two answers, a tie or skip. A bare number names none."""
    by_name = dict(zip(map(folded, answers), (FIRST, SECOND), strict=False))
    meaning = unsure_words(words)
    for word in words:
        sides = [side for side, pattern in _SIDES.items() if pattern.search(title_of(word))]
        if word in by_name:
            meaning[word] = by_name[word]
        elif (len(sides) == 1 or TIE in sides) and not re.search(r"worse|^[-\d]|@", word):
            meaning[word] = sides[0]
    return meaning


def unsure_words(words: Collection[str]) -> Meaning:
    return {word: SKIP for word in words if _UNSURE.fullmatch(word)}


def scale_of(words: Collection[str]) -> list[int] | None:
    """The usual scale that holds these numbers, if they are more than a yes and a no.

    Among three or more different numbers, a word on a few rows is taken for a slip.
    """
    rows = Counter(words)
    scores = set(filter(_NUMBER.fullmatch, rows))
    slips = sum(rows[word] for word in rows.keys() - scores - unsure_words(rows).keys())
    most_slips = _MOST_SLIPS_AMONG_SCORES * rows.total() if len(scores) > 2 else 0
    if slips > most_slips or scores <= {"0", "1"} or scores == {"-1", "1"}:
        return None
    low, high = min(map(number_in, scores)), max(map(number_in, scores))
    top = next((top for top in _USUAL_TOPS if top >= max(high, -low)), None)
    if top is None or low < -10:
        return None
    return [-top if low < 0 else int(low >= 1), top]


def _classes_of_yes(title: str, *, of_answers: bool) -> list[str]:
    """What a yes can mean in a column of this name: both classes, if the name does not say."""
    if _FAIL.fullmatch(re.sub(r"^(?:is|has|contains) ", "", title)):
        return ["fail"]
    names_a_fault = _FAIL.search(title) and "pass" not in title
    is_about_merit = of_answers or _PASS.search(title)
    if is_about_merit and is_named_as_labels(title) and not names_a_fault:
        return ["pass"]
    return ["pass", "fail"]


def pass_or_fail(words: Collection[str], yes: str) -> Meaning:
    """The words that read as pass, fail or skip, if `yes` is the class of a yes."""
    no = "fail" if yes == "pass" else "pass"
    patterns = ((_YES, yes), (_NO, no), (_PASS.pattern, "pass"), (_FAIL.pattern, "fail"))
    return unsure_words(words) | {
        word: name
        for word in words
        for pattern, name in patterns
        if re.fullmatch(pattern, re.sub(r"(?<=\w)[_-]", " ", word))
    }


def _completed(known: Meaning, words: Collection[str], classes: Sequence[str]) -> list[Meaning]:
    """The usual ways to share the other words among two opposite classes and one between them."""
    one, other, between = classes
    rest = sorted(set(words) - set(known))
    if all(map(_NUMBER.fullmatch, rest)):
        rest.sort(key=number_in)
    if len(rest) < 2 or {one, other} & set(known.values()):
        return [known | dict.fromkeys(rest, name) for name in dict.fromkeys([*classes, SKIP])]
    half = len(rest) // 2
    in_order = [one] * half + [between] * (len(rest) % 2) + [other] * half
    orders = [in_order]
    if len(rest) == 3:
        orders += [[one, other, between], [between, one, other]]
    opposite = {one: other, other: one, between: between}
    orders += [[opposite[name] for name in order] for order in orders]
    return [known | dict(zip(rest, order, strict=True)) for order in orders]
