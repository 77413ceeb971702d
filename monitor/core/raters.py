"""Merge labelled rows into cases, by their raters' votes."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from monitor.core.cases import (
    Case,
    Fields,
    GoldNotes,
    GoldSet,
    Remark,
    case_id,
)
from monitor.core.fields import is_blank
from monitor.core.gold import SKIP
from monitor.core.human_ceiling import Votes, human_ceiling
from monitor.core.kinds.base import JudgeKind, majority
from monitor.core.problems import some_of
from monitor.core.sides import side_texts
from monitor.core.version import Version


class LabelledRow(NamedTuple):
    """One row of a gold file, with its labels read. Several rows can make one case."""

    file: str
    place: str
    fields: Fields
    votes: Votes
    """The rater's name is empty where nothing but the row tells raters apart."""
    critical: bool = False
    slices: dict[str, str] = {}
    exported: bool = False
    """Written by the gold export: a copy of a decision, and not one more opinion."""
    from_queue: bool = False
    origin: str = ""
    """The file that the export copied it from."""
    kept_for: tuple[str, ...] = ()
    """The other judges for which alone its label counts."""
    lacks: str = ""
    """A column that the judge sees, and that the label queue never had for this row."""
    settled: Votes = ()
    """The label that people have corrected its case to, which overrules every vote on that case."""


class _Decision(NamedTuple):
    label: str | None
    """What the votes come to, if they settle it."""
    kept: str | None
    """The same, unless the judge has no word for it."""
    votes: int
    dispute: str | None
    """The count for each label, if the raters disagree."""


def is_filler(fields: Fields) -> bool:
    """Whether a row shows the judge nothing, as a row of totals or of unticked boxes does.

    A row with a single column is never filler, since one empty answer can be a real case.
    """
    return len(fields) > 1 and all(map(is_blank, fields.values()))


def decided_label(kind: JudgeKind, labels: Sequence[str]) -> str | None:
    """What the raters' labels for one case come to, or None if they settle nothing.

    That is the majority's, or on a scale their mean. A rater who skips the case abstains.
    """
    return kind.decide([label for label in labels if label != SKIP])


def dispute_among(kind: JudgeKind, labels: Sequence[str]) -> str | None:
    """Such as "2 for pass, 1 for fail", or None if the raters of a case agree well enough."""
    if not kind.is_dispute(labels):
        return None
    counts = Counter(labels).most_common()
    return ", ".join(f"{count} for {kind.class_title(name)}" for name, count in counts)


def merge(rows: Iterable[LabelledRow], version: Version) -> GoldSet:
    """One case for each distinct set of fields, in order of first appearance."""
    groups = _rows_by_case(rows, version.columns, version.judge_kind.swapped_columns)
    raters_share_rows = any(len(row.votes) > 1 for group in groups for row in group)
    merger = Merger(version, raters_share_rows=raters_share_rows)
    while groups:
        merger.add(groups.popleft(), _case)  # Rows give up their memory as cases take it.
    return merger.gold_set()


class Merger:
    """Decides the label of one case after another, and keeps the notes on them."""

    def __init__(self, version: Version, *, raters_share_rows: bool) -> None:
        self._kind = version.judge_kind
        self._raters_share_rows = raters_share_rows
        self._decide = lru_cache(maxsize=1024)(partial(_decide, self._kind))
        # Earlier releases took the majority of scores, and had no recorded judges.
        self._once_took_majority = self._kind.is_ordered and not version.is_recorded
        self._cases: list[Case] = []
        self._notes = GoldNotes()
        self._panels: Counter[Votes] = Counter()

    def add(self, group: list[LabelledRow], make_case: Callable[[LabelledRow, str], Case]) -> None:
        """Set the rows of one case aside, or give `make_case` them as one row, and their label."""
        kind, notes = self._kind, self._notes
        settling = [row._replace(votes=row.settled) for row in group if row.settled]
        if len(group) > 1:
            group = _counted(kind, group)
        votes = _votes(kind, settling[0], group[0]) if settling else _all_votes(kind, group)
        decision = self._decide(votes)
        if decision.kept:
            self._keep(make_case(_as_one_row(group), decision.kept), votes, decision)
        else:
            notes.set_aside.append(_remark(group, _why_set_aside(group, decision)))
        if decision.dispute:
            outcome = f"kept as {kind.class_title(decision.kept)}" if decision.kept else "set aside"
            notes.disputed.append(_remark(group, f"{decision.dispute}: {outcome}"))
        if decision.votes > 1:
            opinions = [row for row in group if not row.exported]
            for panel in _panels(kind, opinions, self._raters_share_rows):
                self._panels[panel] += 1

    def gold_set(self) -> GoldSet:
        """The cases that were added, with their notes."""
        self._notes.human_ceiling = human_ceiling(self._kind, self._panels)
        return GoldSet(self._cases, self._notes)

    def _keep(self, case: Case, votes: Votes, decision: _Decision) -> None:
        self._cases.append(case)
        if decision.dispute:
            self._notes.disputes[case.id] = decision.dispute
        if decision.votes > 1 and self._once_took_majority:
            self._notes.majorities[case.id] = majority(_labels(votes))


def _rows_by_case(
    rows: Iterable[LabelledRow], columns: Sequence[str], answers: Sequence[str]
) -> deque[list[LabelledRow]]:
    """Group the rows that show the judge the same text, with their answers in either order."""
    others = [column for column in columns if column not in answers]
    groups: dict[Hashable, list[LabelledRow]] = {}
    for row in rows:
        text_of = row.fields.get
        either_order = frozenset(side_texts(row.fields, answers)) if answers else None
        key = (*map(text_of, others), either_order)
        groups.setdefault(key, []).append(row)
    return deque(groups.values())


def _counted(kind: JudgeKind, group: list[LabelledRow]) -> list[LabelledRow]:
    """The rows of one case that decide it, so that a committed export changes no case.

    A copy gives way to its original, and a label from the queue to rows that make a case.
    """
    ours = [row for row in group if not row.kept_for] or group
    files = {row.file for row in ours}
    originals = [row for row in ours if row.origin == row.file or row.origin not in files] or ours
    queued = [row for row in originals if row.from_queue and row.votes]
    others = [row for row in originals if not row.from_queue]
    if others and _decide(kind, _all_votes(kind, others)).kept:
        return others
    return queued or others or originals


def _all_votes(kind: JudgeKind, group: list[LabelledRow]) -> Votes:
    if len(group) == 1:
        return group[0].votes
    return tuple(vote for row in group for vote in _votes(kind, row, group[0]))


def _votes(kind: JudgeKind, row: LabelledRow, first: LabelledRow) -> Votes:
    """The row's votes as they would read with its answers in the first row's order."""
    if row.fields == first.fields:
        return row.votes
    return tuple((rater, kind.mirror_label(label)) for rater, label in row.votes)


def _labels(votes: Votes) -> list[str]:
    return [label for _, label in votes if label != SKIP]


def _decide(kind: JudgeKind, votes: Votes) -> _Decision:
    labels = _labels(votes)
    label = decided_label(kind, labels)
    kept = label if label and kind.is_class(label) else None
    return _Decision(label, kept, len(labels), dispute_among(kind, labels))


def _as_one_row(group: list[LabelledRow]) -> LabelledRow:
    """The first row of a case, with what the others add: a critical mark, or more slices."""
    merged = group[0]
    for row in group[1:]:
        merged = merged._replace(
            critical=merged.critical or row.critical,
            slices=row.slices | merged.slices,
            from_queue=merged.from_queue and row.from_queue,
        )
    return merged


def _case(row: LabelledRow, label: str) -> Case:
    return Case(case_id(row.fields), row.fields, label, row.critical, row.slices, row.from_queue)


def _why_set_aside(group: list[LabelledRow], decision: _Decision) -> str:
    """Why these rows make no case."""
    if lacks := group[0].lacks:
        return f'its label from the queue waits for "{lacks}" to be filled in'
    if decision.label:
        reason = f"a {decision.label}, which the judge has no word for"
    elif decision.dispute:
        reason = f"split vote ({decision.dispute})"
    elif group[0].kept_for:
        reason = f"labelled only for {some_of(group[0].kept_for)}"
    elif is_filler(group[0].fields):
        reason = "nothing for the judge to see"
    else:
        reason = "labelled as skip" if any(row.votes for row in group) else "no label"
    return f"{reason}, though marked critical" if any(row.critical for row in group) else reason


def _remark(group: list[LabelledRow], reason: str) -> Remark:
    """A remark that says where these rows are, naming each file once."""
    places = []
    previous_file = None
    for row in group:
        places.append(row.place if row.file == previous_file else f"{row.file} {row.place}")
        previous_file = row.file
    return Remark(where=some_of(places), reason=reason)


def _panels(kind: JudgeKind, group: list[LabelledRow], raters_share_rows: bool) -> list[Votes]:
    """The votes to compare with each other: those of each row, or else those of the case."""
    if raters_share_rows:
        return [row.votes for row in group]
    panel: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    for row in group:
        for rater, label in _votes(kind, row, group[0]):
            repeats[row.file] += 1
            panel.setdefault(rater or f"{row.file} label {repeats[row.file]}", label)
    return [tuple(panel.items())]
