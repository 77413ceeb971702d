"""Put the guesses about a file's columns together as a judge's config."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from monitor.config.guess.columns import Column, named
from monitor.config.guess.fields import ColumnPair, find_pair, shown_columns
from monitor.config.guess.labels import (
    RATER,
    is_legible,
    label_candidates,
    pairwise_classes,
    pass_fail_classes,
    scale_of,
    words_of,
)
from monitor.core.errors import InputError
from monitor.core.gold import SKIP, LabelWords, is_marked
from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.pairwise import FIRST, SECOND, TIE
from monitor.core.kinds.table import KindName, kind_named
from monitor.core.problems import some_of
from monitor.core.version import Version

_SLICE = named("topic category subset domain language lang locale product difficulty intent type")
_OUTCOME = re.compile(r"^(?:winner|won|wins?) .*\b(?:a|b|tie)$")
_CRITICAL = named("critical incident")


@dataclass
class Proposal:
    """A judge's config as guessed so far, with what to tell the person about it."""

    kind: KindName = field(init=False)
    columns: list[str] = field(default_factory=list)
    """What the rubric shows, besides the two answers of a pair."""
    judge: dict[str, Any] = field(default_factory=dict)
    """Keys for the judge's table."""
    gold: dict[str, Any] = field(default_factory=dict)
    """Keys for its `gold` table."""
    guesses: list[str] = field(default_factory=list)
    """Each guess as a sentence, for the person to confirm."""
    choices: list[str] = field(default_factory=list)
    """What the file does not settle, each with the key to set."""

    @property
    def judge_kind(self) -> JudgeKind:
        """The rules of the guessed kind, under the guessed settings."""
        return kind_named(self.kind)(
            verdicts=self.judge.get("verdicts", {}),
            answers=self.gold.get("answers"),
            scale=self.judge.get("scale"),
            pass_mark=self.judge.get("pass_mark"),
        )


def propose(columns: Sequence[Column]) -> Proposal:
    """Guess a judge's config from a file's columns. Raises InputError if none is text to grade."""
    proposal = Proposal()
    pair = find_pair(columns)
    labels = []
    if not (pair and pair.first_wins):
        unpaired = [column for column in columns if not pair or column.name not in pair.names]
        labels = _guess_label_columns(proposal, unpaired)
    words = words_of(labels)
    compared = _compared_answers(pair, shown_columns(columns, labels, enough=3), words)
    if compared:
        _guess_pairwise(proposal, compared, words)
    elif scale := scale_of(words):
        _guess_score(proposal, scale, words)
    else:
        _guess_pass_fail(proposal, labels, words)
    answers = compared.names if compared else ()
    shown = shown_columns(columns, labels, enough=3 if compared else 2)
    if compared:  # A copy of one answer would not trade places with it.
        shown = [column for column in shown if not compared.is_repeated_in(column)]
    elif pair:
        proposal.choices.append(
            f"If the labels choose between {_quoted(pair.names)}, name those in gold.answers, "
            'and set kind = "pairwise" and gold.values.'
        )
    proposal.columns = [column.name for column in shown if column.name not in answers]
    if not proposal.columns and not answers:
        raise InputError(
            f"None of its columns ({_quoted_names(columns)}) looks like text to grade. "
            "Name them in a header row, such as question, answer and label."
        )
    used = {*proposal.columns, *answers, *(label.name for label in labels)}
    others = [column for column in columns if column.name not in used and not column.in_list]
    _guess_optional_columns(proposal, others, one_label=len(labels) == 1)
    proposal.guesses.append(f"The judge sees {_quoted([*proposal.columns, *answers])}.")
    if others:
        proposal.guesses.append(
            f"It does not see {_quoted_names(others)}. Add any that it needs to the rubric, "
            "but none that gives the label away."
        )
    return proposal


def _guess_label_columns(proposal: Proposal, columns: Sequence[Column]) -> list[Column]:
    """Propose the likeliest label columns and return them, or ask the person and return none."""
    flags = [c for c in columns if _OUTCOME.search(c.title) and c.words.keys() == {"0", "1"}]
    if len(flags) > 1:
        proposal.choices.append(
            f"The label is spread over {_quoted_names(flags)}. "
            'Add a column "label" that holds A, B or tie.'
        )
        return []
    candidates = label_candidates(columns)
    if not candidates:
        proposal.choices.append(
            f"Set gold.label to the column with the human labels, one of {_quoted_names(columns)}."
        )
        return []
    (merit, labels), *others = candidates
    names = [column.name for column in labels]
    proposal.gold["label"] = names if len(names) > 1 else names[0]
    proposal.guesses.append(f"The human labels are in {_quoted(names)}.")
    rivals = [column for each, family in others if each >= merit - 2 for column in family]
    if rivals:
        proposal.choices.append(
            f"The labels could also be in {_quoted_names(rivals)}. If so, change gold.label; "
            "it takes a list if each column is one rater."
        )
    return labels


def _compared_answers(
    pair: ColumnPair | None, shown: list[Column], words: Counter[str]
) -> ColumnPair | None:
    """The two answers that the labels choose between, or None if the labels do something else."""
    if pair and (pair.first_wins or not words):
        return pair if pair.named_as_answers else None
    classes = pairwise_classes(words, pair.names if pair else ())
    choices = sum(words[word] for word in classes if classes[word] != SKIP)
    if 2 * choices <= words.total():
        fits_another_kind = pass_fail_classes(words) or scale_of(words)
        return pair if pair and pair.named_as_answers and not fits_another_kind else None
    only_numbers = all(word.lstrip("-").isdigit() or classes.get(word) == SKIP for word in words)
    if only_numbers:  # They could as well be scores.
        return pair if pair and (pair.named_as_answers or set(words) == {"1", "2"}) else None
    if pair:
        return pair
    names_both_sides = {FIRST, SECOND} <= set(classes.values())
    if names_both_sides and len(shown) >= 2:
        return ColumnPair(shown[-2], shown[-1], first_wins=False)
    return None


def _guess_pass_fail(proposal: Proposal, labels: Sequence[Column], words: Counter[str]) -> None:
    proposal.kind = "pass_fail"
    proposal.guesses.append("The judge says pass or fail.")
    title = labels[0].title if labels else ""
    _guess_values(proposal, words, pass_fail_classes(words, title))


def _guess_pairwise(proposal: Proposal, pair: ColumnPair, words: Counter[str]) -> None:
    first, second = pair.names
    proposal.kind = "pairwise"
    proposal.gold["answers"] = [first, second]
    proposal.guesses.append(f'The judge compares "{first}" (a) with "{second}" (b).')
    if pair.first_wins:
        proposal.gold["first_wins"] = True
        proposal.guesses.append(f'"{first}" is always the better one.')
        return
    classes = pairwise_classes(words, (first, second))
    if TIE in classes.values():
        proposal.judge["verdicts"] = {FIRST: ["A"], SECOND: ["B"], TIE: [TIE]}
        proposal.guesses.append("It may call a tie, since the humans did.")
    if "0" in classes and classes.get("1") == SECOND:
        proposal.choices.append(f'If "1" means that "{first}" won, swap a and b in gold.values.')
    _guess_values(proposal, words, classes)


def _guess_score(proposal: Proposal, scale: tuple[int, int], words: Counter[str]) -> None:
    low, high = scale
    mark = math.ceil(low + 0.625 * (high - low))
    proposal.kind = "score"
    proposal.judge |= {"scale": [low, high], "pass_mark": mark}
    proposal.guesses.append(f"The judge scores from {low} to {high}, and {mark} or more passes.")
    if unsure := [word for word in words if not word.lstrip("-").isdigit()]:
        proposal.gold["values"] = {SKIP: unsure}
        proposal.guesses.append(f"{_quoted(unsure)} means {SKIP}.")


def _guess_values(proposal: Proposal, words: Counter[str], classes: dict[str, str]) -> None:
    """Propose `gold.values` from the class of each known word, unless the usual words will do.

    Rare unknown words are skipped, if every class has a word. Any other is left to the person.
    """
    by_default = Version(kind=proposal.kind)
    names = by_default.classes
    unknown = [word for word in words if word not in classes]
    rare = sum(words[word] for word in unknown) < words.total() / 3
    if rare and set(names) <= set(classes.values()) and not any(map(str.isdigit, unknown)):
        classes = classes | dict.fromkeys(unknown, SKIP)
    elif unknown:
        proposal.choices.append(
            f"Say what the labels {_quoted(unknown)} mean: list each in gold.values, "
            f"under {', '.join(names)} or {SKIP}."
        )
    values = {}
    for name in (*by_default.judge_kind.all_classes, SKIP):
        if listed := sorted(word for word in classes if classes[word] == name):
            values[name] = listed
            proposal.guesses.append(f"{_quoted(listed)} means {name}.")
    all_usual = classes.items() <= LabelWords(by_default, {}).classes.items()
    if unknown or not all_usual:
        proposal.gold["values"] = {name: [] for name in names} | values


def _guess_optional_columns(
    proposal: Proposal, columns: Sequence[Column], *, one_label: bool
) -> None:
    """Propose the rater, critical and slice columns, from those that have no other use."""
    repeating = [c for c in columns if 1 < len(c.words) <= c.words.total() / 2]
    raters = [c for c in repeating if _names_raters(c)]
    if raters and one_label:
        proposal.gold["rater"] = raters[0].name
        proposal.guesses.append(f'"{raters[0].name}" names the rater of each row.')
    if marks := [c for c in columns if _CRITICAL.search(c.title) and _holds_marks(c)]:
        proposal.gold["critical"] = marks[0].name
        proposal.guesses.append(f'"{marks[0].name}" marks the cases that must not be missed.')
    if sliced := [c for c in repeating if _makes_slices(c)]:
        proposal.gold["slices"] = [column.name for column in sliced]
        proposal.guesses.append(f"Figures are broken down by {_quoted_names(sliced)}.")


def _makes_slices(column: Column) -> bool:
    """Whether it is named like a topic, and has few values with several rows each."""
    few_values = len(column.words) <= min(30, column.words.total() / 5)
    return few_values and bool(_SLICE.search(column.title))


def _names_raters(column: Column) -> bool:
    title = column.title.removesuffix(" id")
    return bool(RATER.fullmatch(title)) or (title == "judge" and not is_legible(column.words))


def _holds_marks(column: Column) -> bool:
    """Whether each cell reads as marked or unmarked, and some are unmarked."""
    try:
        return False in {is_marked(text) for text in set(column.texts)}
    except InputError:
        return False


def _quoted_names(columns: Sequence[Column]) -> str:
    return _quoted([column.name for column in columns])


def _quoted(names: Sequence[str]) -> str:
    return some_of([f'"{name}"' for name in names], 20)
