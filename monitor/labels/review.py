"""Hold an edit of a judge's gold files against the accepted ones and the last run."""

from typing import NamedTuple

from sqlmodel import Session

from monitor.config.gold import GoldConfig
from monitor.core.gold_edit import Losses, VersionCases, take_the_same_cases
from monitor.core.gold_review import LastRun, weigh_edit
from monitor.core.recorded import has_new_verdicts
from monitor.core.version import Version
from monitor.labels.history import with_labels
from monitor.runs.lost import lost_before
from monitor.runs.pooling import track_record
from monitor.sources.gold import read_as_before
from monitor.store.database import Database
from monitor.store.gold import (
    AcceptedGold,
    load_cases,
    member_of,
    save_cases,
    save_gold,
    size_of,
    snapshot_hash,
    with_texts,
)
from monitor.store.judges import load_version
from monitor.store.runs import last_complete, pending_run
from monitor.store.tables import Judge, State


class Reread(NamedTuple):
    """A judge's gold files as they are now, read with the columns of the version in force."""

    version: Version
    gold: str


def reread_gold(
    db: Database, config: GoldConfig, version: Version, in_force: Version | None
) -> Reread | None:
    """Store the files' cases with the columns in force, if the version shows others. Blocking."""
    read = read_as_before(config, version, in_force) if in_force else None
    return Reread(read.version, save_gold(db, read.cases)) if read else None


def weigh_file_edit(
    session: Session, judge: Judge, accepted: AcceptedGold, version: Version, reread: Reread | None
) -> tuple[Losses, list[str]]:
    """The losses with the judge's `file_gold` in force, and the reasons to review it first."""
    assert judge.file_gold
    last = last_complete(session, judge)
    has_evidence = last or pending_run(session, judge.name, State.RUNNING)
    if judge.file_gold == accepted.file_gold or not has_evidence:
        return accepted.losses, []

    if version.is_recorded and has_new_verdicts(
        load_cases(session, accepted.file_gold), load_cases(session, judge.file_gold)
    ):
        return Losses(), []  # A fresh export loses nothing.

    old_version = load_version(session, accepted.version)
    gold = judge.file_gold
    if reread and reread.version.columns == old_version.columns and size_of(session, reread.gold):
        version, gold = reread

    def load(read_for: Version, file_gold: str) -> VersionCases:
        if not take_the_same_cases(old_version, version):
            return VersionCases(read_for, load_cases(session, file_gold))
        # A row may leave the files if the queue has its label, and a new row may overrule one.
        members, labelled = with_labels(session, judge.name, read_for, file_gold)
        save_cases(session, labelled)
        return VersionCases(read_for, with_texts(session, members))

    before, after = load(old_version, accepted.file_gold), load(version, gold)
    if _is_taken_back(session, judge, accepted, after):
        return weigh_edit(after, after, accepted.losses).losses, []
    weighed = weigh_edit(before, after, accepted.losses, _last_run(session, judge))
    return weighed.losses, weighed.reasons


def _is_taken_back(
    session: Session, judge: Judge, accepted: AcceptedGold, after: VersionCases
) -> bool:
    """Whether the cases are again those of the last run, so that no run has seen what they lose."""
    quoted = accepted.quoted or {}
    scored = snapshot_hash(member_of(case) for case in after.cases if case.id not in quoted)
    measured = pending_run(session, judge.name, State.RUNNING) or last_complete(session, judge)
    has_the_quoted = quoted.keys() <= {case.id for case in after.cases}
    return measured is not None and measured.gold == scored and has_the_quoted


def _last_run(session: Session, judge: Judge) -> LastRun | None:
    last = last_complete(session, judge)
    if not (last and judge.config):
        return None
    lost = list(lost_before(session, last).values())
    return LastRun(track_record(session, last), judge.config.thresholds, lost)
