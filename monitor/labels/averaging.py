"""Take up raters' means in a gold set that an earlier release merged by majority.

No file was edited, so this needs no review. It must cost no call either, so the cases that were
set aside as split votes wait for a run that asks every case anyway. The judge must be locked.
"""

from collections.abc import Mapping

from sqlmodel import Session

from monitor.core.gold_edit import take_the_same_cases
from monitor.core.version import Version
from monitor.labels.gold import merge_labels
from monitor.store.gold import AcceptedGold, load_members, save_snapshot
from monitor.store.judges import load_version
from monitor.store.tables import Judge


def take_up_means(
    session: Session,
    judge: Judge,
    version: Version,
    file_gold: str,
    majorities: Mapping[str, str | None],
) -> bool:
    """Give the accepted cases the labels that their unchanged votes now come to, once.

    The files have been read for `version` into `file_gold`. A label that was not their majority
    has been edited, and is left for review. Returns whether the judge's gold set changed.
    """
    accepted = session.get(AcceptedGold, judge.name)
    if accepted is None or accepted.waiting is not None:
        return False
    accepted.waiting = []
    in_force = load_version(session, accepted.version)
    if not (majorities and take_the_same_cases(in_force, version)):
        return False

    members = {member.id: member for member in load_members(session, accepted.file_gold)}
    assert judge.gold
    asked = {member.id for member in load_members(session, judge.gold)}
    waiting = []
    for new in load_members(session, file_gold):
        old = members.get(new.id)
        if new.id not in majorities or majorities[new.id] != (old.label if old else None):
            continue
        members[new.id] = old._replace(label=new.label) if old else new
        if old is None and new.id not in asked:
            waiting.append(new.id)
    accepted.file_gold = save_snapshot(session, list(members.values()))
    accepted.waiting = waiting
    accepted.quoted = None
    gold_before = judge.gold
    merge_labels(session, judge, in_force)
    return judge.gold != gold_before


def admit_waiting_cases(session: Session, judge: Judge) -> bool:
    """Put the waiting cases in the gold set, for a run about to be queued. Were there any?"""
    accepted = session.get(AcceptedGold, judge.name)
    if accepted is None or not accepted.waiting:
        return False
    accepted.waiting = []
    merge_labels(session, judge, load_version(session, accepted.version))
    return True
