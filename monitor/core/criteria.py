"""The names of a judge's criteria, and when two versions can share replies.

A judge with `criteria` is their *parent*. Each criterion is a judge of its own, and a *sibling* of
the others.
"""

from collections.abc import Iterable, Mapping

from monitor.core.version import Version

READING = {
    "kind",
    "verdicts",
    "verdict_pattern",
    "verdict_field",
    "passing",
    "scale",
    "pass_mark",
    "answers",
}
"""The fields of a version that leave the request for a case, in its own order, as it is."""


def full_name(parent: str, criterion: str) -> str:
    return f"{parent}.{criterion}"


def short_name(name: str, parent: str) -> str:
    """A criterion's key in its parent's `criteria`."""
    return name.removeprefix(f"{parent}.")


def expand(names: Iterable[str], parents: Mapping[str, str | None]) -> list[str]:
    """The names, each once, with a parent's replaced by those of its criteria.

    `parents` has each judge's `criterion_of`.
    """
    expanded = []
    for name in names:
        criteria = [judge for judge, parent in parents.items() if parent == name]
        expanded += criteria or [name]
    return list(dict.fromkeys(expanded))


def name_a_criterion(parent: str, criteria: Iterable[str]) -> str:
    """What to tell someone who names a parent where only one judge will do."""
    return f'Judge "{parent}" has criteria. Name one of them: {", ".join(criteria)}.'


def ask_alike(first: Version, second: Version) -> bool:
    """Whether the two send the same request for every question that both ask."""
    if first.answers and second.answers and first.answers != second.answers:
        return False
    return first.model_dump_json(exclude=READING) == second.model_dump_json(exclude=READING)
