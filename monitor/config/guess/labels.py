"""Which columns may hold the human labels, and whether the file settles that."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from monitor.config.guess.columns import Column, named, title_of
from monitor.config.guess.fields import ANSWER, INPUT, ColumnPair
from monitor.config.guess.meanings import is_legible, is_named_as_labels, named_sides
from monitor.core.kinds.category import MAX_CLASSES
from monitor.core.kinds.pairwise import FIRST, SECOND

Raters = list[Column]
"""One label column, or several that are one rater each."""

RATER = named("rater annotator reviewer evaluator labell?er worker coder")
_HUMAN = named("human expert manual consensus majority")
_MACHINE = named(
    r"gpt llm judge grader claude gemini model auto\w* ai pred\w* suggestion eval verdict decision"
    " judge?ment ^result$"
)
_LABEL_SOURCE = named(r"(?:labell?ed|annotated|rated|graded).by label.source")
_MODEL = named(r"\w*gpt claude gemini llama mistral qwen deepseek ^o.\d llm model ai bot auto\w*")
_REASONING = named(r"reason\w* rationale explanation critique justification judge grader")
_NOT_LABEL = named(
    "id idx index count length token turn version order position critical incident time latency"
    r" cost temperature confidence status by$ users?$ task$ project$ cancelled total.\w+"
    " annotations.ground.truth name$ topic category subset difficulty ^model$"
)
_OF_A_LOG = named("timestamp trace span latency logged request.id")
_NAMED_AS_CLASSES = named("category$ intent$ topic$ sentiment$ emotion$")
_ABOUT_THE_ROW = named("domain language lang locale product type channel source split region")
_ROWS_PER_CLASS = 5
_LIKE_AN_ANSWER = re.compile(r"(?i)^prediction$|\.responses$")
"""A judge's verdict, and labels in Argilla's flat export."""


def label_candidates(columns: Sequence[Column]) -> list[Raters]:
    """Each column, or set of numbered rater columns, that could be the label; likeliest first."""
    candidates: dict[str, Raters] = defaultdict(list)
    for column in filter(_may_be_labels, columns):
        is_rater = RATER.search(column.title) or _HUMAN.search(column.title)
        unnumbered = re.sub(r"\b(?:\d+|[a-z])$", "#", column.title)
        candidates[unnumbered if is_rater else column.name].append(column)
    if not (candidates or any(ANSWER.fullmatch(column.head_word) for column in columns)):
        # With no answer to grade, a topic is no slice: it is what the judge must name.
        return [[c] for c in columns if _NAMED_AS_CLASSES.search(c.title) and _has_classes(c)]
    return sorted(candidates.values(), key=lambda each: (is_machine(each), not _is_human(each)))


def settled_label(candidates: Sequence[Raters], columns: Sequence[Column]) -> Raters | None:
    """The candidate that the file shows to be the human labels, if there is just one."""
    people = [each for each in candidates if not is_machine(each)]
    humans = [each for each in people if _is_human(each)]
    plain = [each for each in people if each[0].title == "label"]
    likeliest = humans or (people if len(people) == 1 else plain)
    if len(likeliest) != 1:
        return None
    (raters,) = likeliest
    if humans:
        return raters
    if any(map(_names_a_model_as_rater, columns)):
        return None
    if len(raters) > 1:
        return raters
    # A model's reasoning with no verdict of its own beside it makes this look like its verdict.
    has_reasoning = any(_REASONING.search(c.title) and not names_raters(c) for c in columns)
    if has_reasoning and len(people) == len(candidates):
        return None
    return raters if is_named_as_labels(raters[0].title) else None


def is_a_log(columns: Sequence[Column]) -> bool:
    """Whether nothing in the file could be people's labels, though a judge's verdicts may be."""
    if candidates := label_candidates(columns):
        names_people = any(_HUMAN.search(column.title) for column in columns)
        if all(map(is_machine, candidates)) and not names_people:
            return True
        # These could be anyone's, so other columns must show that the file is a log.
        is_from_production = any(_OF_A_LOG.search(column.title) for column in columns)
        has_a_place_for_labels = blank_label_column(columns) is not None
        are_verdicts = all(is_machine(each) or each[0].title == "score" for each in candidates)
        return are_verdicts and (is_from_production or has_a_place_for_labels)
    return not any(column.is_categorical and _has_no_other_use(column) for column in columns)


def blank_label_column(columns: Sequence[Column]) -> Column | None:
    """A column that is named for people's labels, and is still empty."""
    named_so = (c for c in columns if is_named_as_labels(c.title) and not is_machine([c]))
    return next((column for column in named_so if not any(column.texts)), None)


def labels_of_each_answer(columns: Sequence[Column], pair: ColumnPair) -> list[Column]:
    """The file's only two labels, if they are numbered like its answers and not as raters."""
    people = [each for each in label_candidates(columns) if not is_machine(each)]
    labels = [column for each in people for column in each]
    if len(labels) != 2 or any(RATER.search(column.title) for column in labels):
        return []
    sides = set(pair.first.title.split()) ^ set(pair.second.title.split())
    return labels if set(labels[0].title.split()) ^ set(labels[1].title.split()) == sides else []


def words_of(raters: Raters) -> Counter[str]:
    """How often each label word occurs in these columns together."""
    return sum((column.words for column in raters), Counter())


def names_raters(column: Column) -> bool:
    """Whether the column says who labelled each row."""
    if not 1 < len(column.words) <= column.words.total() / 2:
        return False
    if column.title == "judge":
        return not is_legible(column.words)
    is_named = RATER.fullmatch(column.title.removesuffix(" id"))
    return bool(is_named) and (not is_legible(column.words) or all(map(str.isdigit, column.words)))


def _names_a_model_as_rater(column: Column) -> bool:
    """Whether the column says who labelled each row, and names a model on some."""
    says_who = RATER.search(column.title) or _LABEL_SOURCE.search(column.title)
    if not says_who or is_legible(column.words):
        return False
    return any(_MODEL.search(title_of(word)) for word in column.words)


def _may_be_labels(column: Column) -> bool:
    if _names_a_model_as_rater(column):
        return False
    is_answer = ANSWER.fullmatch(column.head_word) and not _LIKE_AN_ANSWER.search(column.name)
    if not column.words or is_answer or names_raters(column) or _NOT_LABEL.search(column.title):
        return False
    if is_named_as_labels(column.title):
        return is_legible(column.words) or _has_classes(column) or len(column.words) == 1
    repeats = len(column.words) < column.words.total()  # Row numbers do not, and nor do averages.
    return is_legible(column.words) and (repeats or any("." in word for word in column.words))


def _has_classes(column: Column) -> bool:
    """Whether its values repeat as classes do, be they few or many."""
    most = min(MAX_CLASSES, column.words.total() / _ROWS_PER_CLASS)
    return column.is_categorical or 1 < len(column.words) <= most


def _has_no_other_use(column: Column) -> bool:
    uses = (_NOT_LABEL, _ABOUT_THE_ROW, ANSWER, INPUT, _MODEL)
    return len(column.words) > 1 and not any(use.search(column.title) for use in uses)


def _is_human(raters: Raters) -> bool:
    first, *others = raters
    named_so = _HUMAN.search(first.title) and is_named_as_labels(first.title)
    return bool(named_so) and is_legible(first.words) and not others


def is_machine(raters: Raters) -> bool:
    """Whether it is named as a judge's own verdict often is."""
    title = raters[0].title
    return bool(_MACHINE.search(title)) and not (_HUMAN.search(title) or RATER.search(title))


def names_sides(raters: Raters, pair: ColumnPair | None) -> bool:
    """Whether some label words name the first of two answers, and some the second."""
    sides = named_sides(words_of(raters), pair.names if pair else ())
    return {FIRST, SECOND} <= set(sides.values())
