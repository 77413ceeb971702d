"""All the verdicts that a status rests on, and those that an edit of the judge took out of it."""

from collections.abc import Container, Sequence
from typing import NamedTuple, Self

from monitor.core.cases import Case, QuestionKey, Verdicts
from monitor.core.comparison import Measured
from monitor.core.gold_edit import VersionCases, edit_between
from monitor.core.pool import pool
from monitor.core.summarise import missed, summarise
from monitor.core.summary import LostEvidence, Pooled, Summary
from monitor.core.thresholds import TrustThresholds
from monitor.core.trust import Trust, assess
from monitor.core.version import Version


class TrackRecord(NamedTuple):
    """Cases with their last verdicts, and those before them in the pool, newest first."""

    version: Version
    cases: Sequence[Case]
    verdicts: Verdicts
    earlier: Sequence[Verdicts] = ()

    def only(self, ids: Container[str]) -> Self:
        return self._replace(cases=[case for case in self.cases if case.id in ids])

    def figures(self) -> tuple[Summary, Pooled | None]:
        """The figures of the last verdicts, and of all of them if there are more."""
        latest = Measured(self.version, self.cases, self.verdicts)
        return summarise(*latest), pool(latest, self.earlier, fresh=False)

    def trust(self, thresholds: TrustThresholds, lost: Sequence[Self] = ()) -> Trust:
        """The status that a daemon would give it, traffic aside."""
        summary, pooled = self.figures()
        return assess(summary, self.version, thresholds, pooled=pooled, lost=counted_in(self, lost))

    def missed_cases(self) -> list[Case]:
        """The cases with any verdict that is wrong or invalid."""
        kind = self.version.judge_kind
        runs = [self.verdicts, *self.earlier]
        return [
            case
            for case in self.cases
            if any(missed(kind, case, run) for run in runs if (case.id, False) in run)
        ]


def lost_cases(before: VersionCases, measured: VersionCases, whole: VersionCases) -> list[Case]:
    """The earlier cases that are no longer measured, though no edit of the files removed them.

    `whole` is the gold set with its quoted cases.
    """
    gone = edit_between(before, measured).removed
    if set(measured.version.columns) < set(before.version.columns):
        return gone  # Rows that only the dropped column told apart merge, and outvote each other.
    deleted = {case.id for case in edit_between(before, whole).removed}
    return [case for case in gone if case.id not in deleted]


def counted_in(measured: TrackRecord, lost: Sequence[TrackRecord]) -> LostEvidence | None:
    """The figures with the lost cases counted in, or None if the judge had all of those right.

    Verdicts of another kind or scale answer another question, and are left out.
    """
    kind = measured.version.judge_kind
    lost = [each for each in lost if kind.asks_the_same_as(each.version.judge_kind)]
    wrong = [case for each in lost for case in each.missed_cases()]
    if not wrong:
        return None
    summary, pooled = _joined([measured, *lost]).figures()
    return LostEvidence(
        cases=sum(len(each.cases) for each in lost),
        from_queue=sum(case.from_queue for each in lost for case in each.cases),
        missed=len(wrong),
        critical_missed=sum(case.critical for case in wrong),
        summary=summary,
        pooled=pooled,
    )


def _joined(records: Sequence[TrackRecord]) -> TrackRecord:
    """One record of all their cases, under the first one's version."""
    depth = 1 + max(len(record.earlier) for record in records)
    runs: list[dict[QuestionKey, str | None]] = [{} for _ in range(depth)]
    for record in records:
        ids = {case.id for case in record.cases}
        for run, verdicts in zip(runs, [record.verdicts, *record.earlier], strict=False):
            run.update((key, verdict) for key, verdict in verdicts.items() if key[0] in ids)
    cases = [case for record in records for case in record.cases]
    return TrackRecord(records[0].version, cases, runs[0], runs[1:])
