"""Carry from run to run the cases that edits of a judge have taken out of what it is asked.

A run names them by the run that last asked them, which keeps their labels and verdicts for good.
They stay until they are asked again or a person accepts their loss, even if their rows go.
"""

from sqlmodel import Session

from monitor.core.cases import Case
from monitor.core.comparison import Measured
from monitor.core.gold_edit import VersionCases, edit_between
from monitor.core.quoted import quoted_cases
from monitor.core.track_record import TrackRecord, lost_cases
from monitor.core.version import Version
from monitor.runs.pooling import track_record
from monitor.store.gold import AcceptedGold, load_cases
from monitor.store.judges import load_version
from monitor.store.tables import Run


def lost_before(session: Session, run: Run) -> dict[int, TrackRecord]:
    """A complete run's lost cases, by the run that last asked them, less those accepted since."""
    if not run.lost_cases:
        return {}
    accepted = session.get_one(AcceptedGold, run.judge)
    return {
        run_id: track_record(session, session.get_one(Run, run_id), only=set(ids))
        for run_id, ids in run.lost_cases.items()
        if run_id >= accepted.counts_from_run
    }


def lost_now(
    session: Session, last: Run, run: Run, then: Measured, now: Measured
) -> dict[int, TrackRecord]:
    """The same for a run that is about to complete, given what it and the `last` one measured."""
    if now.version.is_recorded:
        return {}  # Each export stands alone, whatever columns it has.
    lost = lost_before(session, last)
    if last.gold == run.gold:
        return lost

    before = VersionCases(then.version, then.cases)
    measured = VersionCases(now.version, now.cases)
    edit = edit_between(before, measured)
    lost = {run_id: _not_back(record, measured, edit.added) for run_id, record in lost.items()}
    if edit.removed:
        from_files = lost_cases(before, measured, _accepted_files(session, run.judge))
        from_queue = _unusable_labels(before._replace(cases=edit.removed), measured.version)
        leaving = {case.id for case in from_files + from_queue}
        lost[last.id] = track_record(session, last, only=leaving)
    return {run_id: record for run_id, record in lost.items() if record.cases}


def accept_lost(session: Session, last: Run) -> None:
    """Have later runs leave out the lost cases of this one."""
    session.get_one(AcceptedGold, last.judge).counts_from_run = last.id


def _not_back(lost: TrackRecord, measured: VersionCases, added: list[Case]) -> TrackRecord:
    """The record without its cases that are asked again, under whatever columns."""
    asked = {case.id for case in measured.cases}
    away = VersionCases(lost.version, [case for case in lost.cases if case.id not in asked])
    return lost._replace(cases=edit_between(away, measured._replace(cases=added)).removed)


def _accepted_files(session: Session, judge_name: str) -> VersionCases:
    accepted = session.get_one(AcceptedGold, judge_name)
    version = load_version(session, accepted.version)
    return VersionCases(version, load_cases(session, accepted.file_gold))


def _unusable_labels(gone: VersionCases, version: Version) -> list[Case]:
    """The queue's cases that this version quotes, or that lack a column of it."""
    queued = [case for case in gone.cases if case.from_queue]
    if not set(version.columns) <= set(gone.version.columns):
        return queued
    quoted = quoted_cases(gone.version, queued, by=version)
    return [case for case in queued if case.id in quoted]
