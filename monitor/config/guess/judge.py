"""Put the guesses about a file's columns together as a judge's config."""

import re
from collections.abc import Sequence

from monitor.config.guess import meanings
from monitor.config.guess.columns import Column, named, title_of
from monitor.config.guess.fields import (
    ColumnPair,
    find_pair,
    other_parts,
    possible_answers,
    shown_columns,
)
from monitor.config.guess.kinds import propose_kind
from monitor.config.guess.labels import (
    Raters,
    blank_label_column,
    is_a_log,
    label_candidates,
    labels_of_each_answer,
    names_raters,
    names_sides,
    settled_label,
)
from monitor.config.guess.proposal import Choice, Proposal, quoted, quoted_names
from monitor.config.guess.verdicts import propose_recorded
from monitor.core.errors import InputError
from monitor.core.gold import is_marked

_SLICE = named("topic category subset domain language lang locale product difficulty intent type")
_OUTCOME = re.compile(r"^(?:winner|won|wins?) .*\b(?:a|b|tie)$")
_CRITICAL = named("critical incident")
_ID = named("id uuid ticket")


def propose(columns: Sequence[Column], file_name: str) -> Proposal:
    """Guess a judge's config from a file's columns. Raises InputError if none is text to grade."""
    proposal = Proposal()
    pair = find_pair(columns)
    if pair and pair.first_wins:
        candidates = []
    elif pair and (candidates := _propose_one_answers_label(proposal, columns, pair)):
        pair = None
    else:
        candidates = _propose_label(proposal, columns, pair)
    labels = [column for raters in candidates for column in raters]
    of_answers = meanings.grades_answers([title_of(file_name), *(c.title for c in columns)])
    texts = shown_columns(columns, labels, enough=3)
    compared = propose_kind(proposal, candidates, pair, texts, of_answers=of_answers)
    sides = _propose_sides(proposal, columns, labels, compared) if compared else []
    if len(candidates) == 1:
        propose_recorded(proposal, columns, labels, has_text=bool(texts))
    seen = (
        [] if proposal.is_recorded else _propose_shown(proposal, columns, labels, compared, sides)
    )
    others = [c for c in columns if c not in seen and c not in labels and not c.in_list]
    _propose_optional_columns(proposal, others, one_label=len(labels) == 1)
    if others and not proposal.is_recorded:
        proposal.guesses.append(
            f"It does not see {quoted_names(others)}. Add any that it needs to the rubric, "
            "but none that gives the label away."
        )
    return proposal


def _propose_sides(
    proposal: Proposal, columns: Sequence[Column], labels: Sequence[Column], pair: ColumnPair
) -> list[Column]:
    """Widen `gold.answers` to whole sides, if each has several columns. Returns all of them."""
    parts = [pair, *other_parts(pair, columns, labels)]
    first, second = [part.first for part in parts], [part.second for part in parts]
    if len(parts) > 1:
        proposal.gold["answers"] = [[column.name for column in side] for side in (first, second)]
        proposal.guesses.append(
            f"Side a is {quoted_names(first)}, and side b is {quoted_names(second)}. "
            "Whole sides trade places."
        )
    return [*first, *second]


def _propose_shown(
    proposal: Proposal,
    columns: Sequence[Column],
    labels: Sequence[Column],
    compared: ColumnPair | None,
    sides: Sequence[Column],
) -> list[Column]:
    """Propose what the rubric shows besides the `sides`. Returns all that the judge sees."""
    shown = shown_columns(columns, labels, enough=1 + len(sides) if compared else 2)
    if compared:
        shown = [column for column in shown if not (column in sides or compared.holds(column))]
    elif answers := possible_answers(columns, labels, shown):
        shown = [column for column in shown if column not in answers]
        names = [column.name for column in answers]
        proposal.answer = Choice("Which column holds the text that the judge grades?", names)
    proposal.columns = [column.name for column in shown]
    seen = [*shown, *sides]
    if seen:
        proposal.guesses.append(f"The judge sees {quoted_names(seen)}.")
    elif not proposal.answer:
        raise InputError(
            f"None of its columns ({quoted_names(columns)}) looks like text to grade. "
            "Name them in a header row, such as question, answer and label."
        )
    return seen


def _propose_one_answers_label(
    proposal: Proposal, columns: Sequence[Column], pair: ColumnPair
) -> list[Raters]:
    """Ask for `gold.label` if each answer has a label of its own, and return those candidates."""
    own = labels_of_each_answer(columns, pair)
    if not own or not pair.named_as_answers or names_sides(own, pair):
        return []
    proposal.gold["label"] = Choice(
        f"{quoted(pair.names)} each have a label. Which is that of the answer that the rubric "
        "shows? To use both, give each answer a row of its own.",
        [column.name for column in own],
    )
    return [[column] for column in own]


def _propose_label(
    proposal: Proposal, columns: Sequence[Column], pair: ColumnPair | None
) -> list[Raters]:
    """Propose `gold.label`, and return the candidates that remain: one, if the file settles it."""
    flags = [c for c in columns if _OUTCOME.search(c.title) and c.words.keys() == {"0", "1"}]
    if len(flags) > 1:
        spread = f"The label is spread over {quoted_names(flags)}."
        proposal.gold["label"] = Choice(f"{spread} Add a column with A, B or tie.", ["label"])
        return []
    if is_a_log(columns):
        _propose_no_label(proposal, columns)
        return []
    candidates = label_candidates(columns)
    if pair:
        candidates = [each for each in candidates if names_sides(each, pair)] or candidates
    settled = settled_label(candidates, columns)
    if settled:
        proposal.gold["label"] = _label_value(settled)
        proposal.guesses.append(f"The human labels are in {quoted_names(settled)}.")
        return [settled]
    short = [column for column in columns if column.is_categorical]
    options = list(map(_label_value, candidates or [[column] for column in short or columns]))
    question = (
        "Which column holds labels that people gave? A judge's own verdicts would only show that "
        "it agrees with itself. A list names one column for each rater."
    )
    if all(column.title != "label" for column in columns):
        question += " With no labels yet, delete this line."
    proposal.gold["label"] = Choice(question, options)
    return candidates


def _propose_no_label(proposal: Proposal, columns: Sequence[Column]) -> None:
    proposal.is_labelled = False
    if blank := blank_label_column(columns):
        proposal.gold["label"] = blank.name
    proposal.guesses.append(
        "No column holds labels that people gave, so the rows go to the label queue. "
        "If one does, name it in gold.label."
    )
    verdicts = [column for each in label_candidates(columns) for column in each]
    if verdicts:
        proposal.guesses.append(
            f"A judge, not people, seems to have given {quoted_names(verdicts)}."
        )


def _propose_optional_columns(
    proposal: Proposal, columns: Sequence[Column], *, one_label: bool
) -> None:
    """Propose the id, rater, critical and slice columns, from those that have no other use."""
    if ids := list(filter(_names_each_row, columns)):
        proposal.gold["id"] = ids[0].name
        proposal.guesses.append(f'"{ids[0].name}" names each case.')
    raters = list(filter(names_raters, columns))
    if raters and one_label:
        proposal.gold["rater"] = raters[0].name
        proposal.guesses.append(f'"{raters[0].name}" names the rater of each row.')
    if marks := [c for c in columns if _CRITICAL.search(c.title) and _holds_marks(c)]:
        proposal.gold["critical"] = marks[0].name
        proposal.guesses.append(f'"{marks[0].name}" marks the cases that must not be missed.')
    if sliced := list(filter(_makes_slices, columns)):
        proposal.gold["slices"] = [column.name for column in sliced]
        proposal.guesses.append(f"Figures are broken down by {quoted_names(sliced)}.")


def _names_each_row(column: Column) -> bool:
    """Whether it is named like an id, and gives every row a word of its own."""
    words = {text for text in column.texts if len(text.split()) == 1}
    return bool(_ID.fullmatch(column.head_word)) and len(words) == len(column.texts)


def _makes_slices(column: Column) -> bool:
    """Whether it is named like a topic, and has few values with several rows each."""
    few_values = 1 < len(column.words) <= min(30, column.words.total() / 5)
    return few_values and bool(_SLICE.search(column.title))


def _holds_marks(column: Column) -> bool:
    """Whether each cell reads as marked or unmarked, and some are unmarked."""
    try:
        return False in {is_marked(text) for text in set(column.texts)}
    except InputError:
        return False


def _label_value(raters: Raters) -> str | list[str]:
    return [column.name for column in raters] if len(raters) > 1 else raters[0].name
