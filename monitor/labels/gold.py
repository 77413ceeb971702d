"""The gold set that a judge's files make together with the labels given through the queue."""

from sqlmodel import Session

from monitor.core.cases import Remark
from monitor.core.gold import SKIP
from monitor.core.version import Version
from monitor.labels.history import labels_in_force
from monitor.labels.merging import LabelledItem, labelled_cases
from monitor.store.gold import load_fields, load_members, member_of, save_cases, save_snapshot
from monitor.store.tables import Judge


def refresh_gold(session: Session, judge: Judge, version: Version) -> None:
    """Set the judge's gold set: the file's cases, and those labelled that the file lacks.

    A case in both keeps the file's label but stays marked as from the queue, so that committing
    an export changes neither the hash nor which cases count as a random sample.
    """
    items = _labelled_items(session, judge.name)
    if judge.file_gold is None or not items:
        judge.gold = judge.file_gold
        return
    members = {member.id: member for member in load_members(session, judge.file_gold)}
    cases = labelled_cases(version, items, members).cases
    save_cases(session, (case for case in cases if case.id not in members))
    for case in cases:
        members[case.id] = members.get(case.id, member_of(case))._replace(from_queue=True)
    judge.gold = save_snapshot(session, list(members.values()))


def labels_set_aside(session: Session, judge_name: str, version: Version) -> list[Remark]:
    """The labels that are kept but make no case of their own under this version, by item id."""
    set_aside = labelled_cases(version, _labelled_items(session, judge_name), in_file=()).set_aside
    return [Remark(where=item, reason=reason) for item, reason in set_aside.items()]


def _labelled_items(session: Session, judge_name: str) -> list[LabelledItem]:
    in_force = labels_in_force(session, judge_name)
    labels = {item: label for item, label in in_force.items() if label != SKIP}
    texts = load_fields(session, labels)
    return [LabelledItem(item, texts[item], label) for item, label in labels.items()]
