"""Put the guesses about a file's columns together as a judge's config."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from monitor.config.guess.columns import Column, named, repeats
from monitor.config.guess.fields import Pair, find_pair, shown_columns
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
from monitor.core.gold import SKIP, TIE, LabelWords, is_marked
from monitor.core.problems import some_of
from monitor.core.version import Kind, Version

_SLICE = named("topic category subset domain language lang locale product difficulty intent type")
_OUTCOME = re.compile(r"^(?:winner|won|wins?) .*\b(?:a|b|tie)$")
_CRITICAL = named("critical incident")


@dataclass
class Proposal:
    kind: Kind = "pass_fail"
    columns: list[str] = field(default_factory=list)
    """What the rubric shows, besides the two answers of a pair."""
    judge: dict[str, Any] = field(default_factory=dict)
    gold: dict[str, Any] = field(default_factory=dict)
    guesses: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    """What the file does not settle, each with the key to set."""


def propose(columns: Sequence[Column]) -> Proposal:
    """Raises InputError if there is nothing to show a judge."""
    proposal, pair = Proposal(), find_pair(columns)
    unpaired = [c for c in columns if not pair or c.name not in (pair.first.name, pair.second.name)]
    labels = [] if pair and pair.first_wins else _label_columns(proposal, unpaired)
    words = words_of(labels)
    if compared := _compared(pair, shown_columns(columns, labels, enough=3), words):
        _pairwise(proposal, compared, words)
    elif scale := scale_of(words):
        _score(proposal, scale, words)
    else:
        proposal.guesses.append("The judge says pass or fail.")
        _values(proposal, words, pass_fail_classes(words, labels[0].title if labels else ""))
    answers = proposal.gold.get("answers", [])
    shown = shown_columns(columns, labels, enough=3 if answers else 2)
    if compared:  # A copy of one answer would not trade places with it.
        shown = [c for c in shown if not any(repeats(c, answer) for answer in compared[:2])]
    elif pair:
        proposal.choices.append(
            f"If the labels choose between {_listed(pair[:2])}, name those in gold.answers, "
            'and set kind = "pairwise" and gold.values.'
        )
    proposal.columns = [column.name for column in shown if column.name not in answers]
    if not proposal.columns and not answers:
        raise InputError(
            f"None of its columns ({_listed(columns)}) looks like text to grade. Name them in a "
            "header row, such as question, answer and label."
        )
    used = {*proposal.columns, *answers, *(label.name for label in labels)}
    others = [column for column in columns if column.name not in used and not column.in_list]
    _optional_columns(proposal, others, one_label=len(labels) == 1)
    proposal.guesses.append(f"The judge sees {_quoted([*proposal.columns, *answers])}.")
    if others:
        proposal.guesses.append(
            f"It does not see {_listed(others)}. Add any that it needs to the rubric, "
            "but none that gives the label away."
        )
    return proposal


def _label_columns(proposal: Proposal, columns: Sequence[Column]) -> list[Column]:
    flags = [c for c in columns if _OUTCOME.search(c.title) and c.words.keys() == {"0", "1"}]
    if len(flags) > 1:
        proposal.choices.append(
            f"The label is spread over {_listed(flags)}. "
            'Add a column "label" that holds A, B or tie.'
        )
        return []
    if not (candidates := label_candidates(columns)):
        proposal.choices.append(
            f"Set gold.label to the column with the human labels, one of {_listed(columns)}."
        )
        return []
    (merit, labels), *others = candidates
    names = [column.name for column in labels]
    proposal.gold["label"] = names if names[1:] else names[0]
    proposal.guesses.append(f"The human labels are in {_quoted(names)}.")
    if rivals := [column for each, family in others if each >= merit - 2 for column in family]:
        proposal.choices.append(
            f"The labels could also be in {_listed(rivals)}. If so, change gold.label; "
            "it takes a list if each column is one rater."
        )
    return labels


def _compared(pair: Pair | None, shown: list[Column], words: Counter[str]) -> Pair | None:
    """The two answers, if the labels choose between two."""
    if pair and (pair.first_wins or not words):
        return pair if pair.of_answers else None
    answers = [pair.first.name, pair.second.name] if pair else []
    classes = pairwise_classes(words, answers)
    if 2 * sum(words[word] for word in classes if classes[word] != SKIP) <= words.total():
        verdicts = pass_fail_classes(words) or scale_of(words)
        return pair if pair and pair.of_answers and not verdicts else None
    if all(word.lstrip("-").isdigit() or classes.get(word) == SKIP for word in words):
        return pair if pair and (pair.of_answers or set(words) == {"1", "2"}) else None
    if pair or {"a", "b"} - set(classes.values()) or len(shown) < 2:
        return pair
    return Pair(shown[-2], shown[-1], first_wins=False)


def _pairwise(proposal: Proposal, pair: Pair, words: Counter[str]) -> None:
    proposal.kind = "pairwise"
    proposal.gold["answers"] = first, second = [pair.first.name, pair.second.name]
    proposal.guesses.append(f'The judge compares "{first}" (a) with "{second}" (b).')
    if pair.first_wins:
        proposal.gold["first_wins"] = True
        proposal.guesses.append(f'"{first}" is always the better one.')
        return
    classes = pairwise_classes(words, (first, second))
    if TIE in classes.values():
        proposal.judge["verdicts"] = {"a": ["A"], "b": ["B"], TIE: [TIE]}
        proposal.guesses.append("It may call a tie, since the humans did.")
    if "0" in classes and classes.get("1") == "b":
        proposal.choices.append(f'If "1" means that "{first}" won, swap a and b in gold.values.')
    _values(proposal, words, classes)


def _score(proposal: Proposal, scale: tuple[int, int], words: Counter[str]) -> None:
    low, high = scale
    mark = math.ceil(low + 0.625 * (high - low))
    proposal.kind = "score"
    proposal.judge |= {"scale": [low, high], "pass_mark": mark}
    proposal.guesses.append(f"The judge scores from {low} to {high}, and {mark} or more passes.")
    if unsure := [word for word in words if not word.lstrip("-").isdigit()]:
        proposal.gold["values"] = {SKIP: unsure}
        proposal.guesses.append(f"{_quoted(unsure)} means {SKIP}.")


def _values(proposal: Proposal, words: Counter[str], classes: dict[str, str]) -> None:
    """Rare words beside two known classes are skipped. Any other unknown word is a choice."""
    names = ("a", "b") if proposal.kind == "pairwise" else ("pass", "fail")
    unknown = [word for word in words if word not in classes]
    rare = sum(words[word] for word in unknown) < words.total() / 3
    if rare and set(names) <= set(classes.values()) and not any(map(str.isdigit, unknown)):
        classes = classes | dict.fromkeys(unknown, SKIP)
    elif unknown:
        proposal.choices.append(
            f"Say what the labels {_quoted(unknown)} mean: list each in gold.values, "
            f"under {', '.join(names)} or {SKIP}."
        )
    values = {
        name: listed
        for name in (*names, TIE, SKIP)
        if (listed := sorted(word for word in classes if classes[word] == name))
    }
    proposal.guesses += [f"{_quoted(listed)} means {name}." for name, listed in values.items()]
    if (
        unknown
        or not classes.items() <= LabelWords(Version(kind=proposal.kind), {}).classes.items()
    ):
        proposal.gold["values"] = {name: [] for name in names} | values


def _optional_columns(proposal: Proposal, columns: Sequence[Column], *, one_label: bool) -> None:
    repeating = [c for c in columns if 1 < len(c.words) <= c.words.total() / 2]
    raters = [c for c in repeating if _names_raters(c)]
    if raters and one_label:
        proposal.gold["rater"] = raters[0].name
        proposal.guesses.append(f'"{raters[0].name}" names the rater of each row.')
    if marks := [c for c in columns if _CRITICAL.search(c.title) and _holds_marks(c)]:
        proposal.gold["critical"] = marks[0].name
        proposal.guesses.append(f'"{marks[0].name}" marks the cases that must not be missed.')
    sliced = [c for c in repeating if _SLICE.search(c.title) and len(c.words) <= 30]
    if sliced := [c for c in sliced if len(c.words) <= c.words.total() / 5]:
        proposal.gold["slices"] = [column.name for column in sliced]
        proposal.guesses.append(f"Figures are broken down by {_listed(sliced)}.")


def _names_raters(column: Column) -> bool:
    title = column.title.removesuffix(" id")
    return bool(RATER.fullmatch(title)) or (title == "judge" and not is_legible(column.words))


def _holds_marks(column: Column) -> bool:
    try:
        return False in {is_marked(text) for text in set(column.texts)}
    except InputError:
        return False


def _listed(columns: Sequence[Column]) -> str:
    return _quoted([column.name for column in columns])


def _quoted(names: Sequence[str]) -> str:
    return some_of([f'"{name}"' for name in names], 20)
