"""Which of a gold set's columns a judge may be shown."""

import json
from collections.abc import Hashable, Iterator

from monitor.config.gold import GoldConfig
from monitor.core.records import within
from monitor.core.sides import unswapped_twins
from monitor.core.version import Version
from monitor.sources.fetch import stamp

_file_columns: dict[str, tuple[Hashable, list[str]]] = {}
"""For each gold config, the stamps of its files and the columns that they had then."""


def showable_columns(gold: GoldConfig) -> list[str]:
    """Every column of the gold set that does not give the humans' answer away."""
    from monitor.sources.gold import gold_columns

    key = repr(gold)
    stamps = tuple(map(stamp, gold.path))
    if key not in _file_columns or _file_columns[key][0] != stamps:
        _file_columns[key] = stamps, gold_columns(gold)
    _, columns = _file_columns[key]
    return [name for name in columns if is_showable(name, gold)]


def is_showable(column: str, gold: GoldConfig) -> bool:
    """Whether a column neither is nor holds one that tells what the humans said."""
    hidden = [*_label_columns(gold), *filter(None, [gold.critical])]
    return not any(_overlap(column, each) for each in hidden)


def column_problems(version: Version, gold: GoldConfig, where: str) -> Iterator[str]:
    """What is wrong with the version's columns. `where` names what chose them."""
    if not (version.columns or gold.verdict):
        if gold.path:
            yield "The gold set has no column to send besides its labels. Add the judge's input."
        else:
            yield "There is no gold file to take the columns from. List them in fields."
    for hidden in _label_columns(gold):
        for column in (name for name in version.columns if _overlap(name, hidden)):
            yield (
                f'{where} uses "{column}", which would show the judge the human label or its '
                f'rater ("{hidden}"). Remove it.'
            )
    yield from _side_problems(version, where)


def _side_problems(version: Version, where: str) -> Iterator[str]:
    """Why a pair's two sides would not trade places whole."""
    columns = version.columns
    for answer in version.judge_kind.swapped_columns:
        overlapping = [name for name in columns if name != answer and _overlap(name, answer)]
        if answer not in columns:
            yield (
                f'{where} does not use "{answer}" from gold.answers, so the judge cannot compare '
                f"the two. Add it, or choose gold.answers from: {', '.join(columns)}."
            )
        elif overlapping:
            yield (
                f'{where} uses "{overlapping[0]}", which is not swapped with "{answer}". Remove it.'
            )
    if twins := unswapped_twins(version.answers, columns):
        first, second = version.judge_kind.sides
        whole = [[*first, *(a for a, _ in twins)], [*second, *(b for _, b in twins)]]
        yield (
            f'{where} uses "{twins[0][0]}" and "{twins[0][1]}", which look like parts of the two '
            "answers but would not trade places with them. List whole sides, as in gold.answers = "
            f"{json.dumps(whole, ensure_ascii=False)}, or rename them if they belong to neither."
        )


def _label_columns(gold: GoldConfig) -> list[str]:
    """The columns that hold the human labels and their raters, other criteria's included."""
    labels = () if gold.first_wins else gold.label
    return [*labels, *filter(None, [gold.rater]), *gold.sibling_columns]


def _overlap(first: str, second: str) -> bool:
    """Whether two columns are the same, or one is nested in the other."""
    return within(first, second) or within(second, first)
