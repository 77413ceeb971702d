"""Read the labels that people have given."""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping
from dataclasses import replace

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from monitor.core.cases import Case
from monitor.core.gold import SKIP
from monitor.core.raters import decided_label
from monitor.core.version import Version
from monitor.labels.merging import LabelledCases, LabelledItem, labelled_cases
from monitor.store.gold import Member, find_members, load_fields, load_members, member_of
from monitor.store.gold_rows import unlabelled_hash
from monitor.store.judges import load_version
from monitor.store.labels import Label
from monitor.store.tables import Judge

IS_CORRECTION = col(Label.file_label).is_not(None)
"""Selects the labels that correct a gold file. The others are votes on an item of the queue."""


def in_force(judge_name: str) -> ColumnElement[bool]:
    """The condition that a label is its person's newest for the item, and no withdrawal."""
    return (col(Label.judge) == judge_name) & ~col(Label.replaced) & col(Label.label).is_not(None)


def labels_in_force(session: Session, judge_name: str) -> dict[str, str]:
    """The class that people have decided on for each item, oldest first.

    It is `skip` where they all skipped, or their vote is split.
    """
    votes = _by_item(session, in_force(judge_name) & ~IS_CORRECTION)
    corrections = _by_item(session, in_force(judge_name) & IS_CORRECTION)
    ballots = votes | corrections
    version_hash = session.get_one(Judge, judge_name).version if ballots else None
    if version_hash is None:
        return {}
    kind = load_version(session, version_hash).judge_kind
    return {item: decided_label(kind, labels) or SKIP for item, labels in ballots.items()}


def labelled_items(session: Session, judge_name: str) -> list[LabelledItem]:
    """Each vote for a class, with the text of its item."""
    votes = _by_item(session, in_force(judge_name) & ~IS_CORRECTION & (col(Label.label) != SKIP))
    texts = load_fields(session, votes)
    return [LabelledItem(item, texts[item], label) for item in votes for label in votes[item]]


def corrections_in_force(session: Session, judge_name: str) -> list[Label]:
    """The corrections of the gold files that nothing has ended, oldest first."""
    query = select(Label).where(in_force(judge_name), IS_CORRECTION, ~col(Label.lapsed))
    return list(session.exec(query.order_by(col(Label.id))))


def corrected_labels(
    session: Session, judge_name: str, version: Version, file_labels: Mapping[str, str]
) -> dict[str, str]:
    """The label of each of the files' cases that people have corrected.

    Those who correct a case vote on it. Where they are split, the files' label stands.
    """
    ballots: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for correction in corrections_in_force(session, judge_name):
        if correction.label and version.judge_kind.is_class(correction.label):
            ballots[correction.item, correction.file_label].append(correction.label)
    corrected = {}
    for (case_id, file_label), ballot in ballots.items():
        label = decided_label(version.judge_kind, ballot)
        if label and label != file_label and file_labels.get(case_id) == file_label:
            corrected[case_id] = label
    return corrected


def queue_cases(
    session: Session, judge_name: str, version: Version, in_file: Container[str] = ()
) -> LabelledCases:
    """The cases that the votes make. One from an unlabelled row takes all else that it says."""
    labelled = labelled_cases(version, labelled_items(session, judge_name), in_file)
    ids = {case.id for case in labelled.cases}
    unlabelled = unlabelled_hash(session, judge_name) if ids else None
    rows = find_members(session, unlabelled, ids) if unlabelled else {}
    verdicts = _recorded_verdicts(session, judge_name) if version.is_recorded else {}
    cases = []
    for case in labelled.cases:
        if row := rows.get(case.id):
            cases.append(
                replace(case, critical=row.critical, slices=row.slices, recorded=row.recorded)
            )
        elif case.id in verdicts:
            cases.append(replace(case, recorded=verdicts[case.id]))
        elif case.id in in_file or not version.is_recorded:
            cases.append(case)
        else:
            labelled.set_aside[case.id] = "the gold files have no recorded verdict for it"
    return LabelledCases(cases, labelled.set_aside)


def with_labels(
    session: Session, judge_name: str, version: Version, file_gold: str
) -> tuple[list[Member], list[Case]]:
    """The files' cases as corrected, with those that only the queue has; and all the queue's.

    A case in both keeps the file's label but stays marked as from the queue, so that committing
    an export changes neither the hash nor which cases count as a random sample.
    """
    members = {member.id: member for member in load_members(session, file_gold)}
    file_labels = {member.id: member.label for member in members.values()}
    for case_id, label in corrected_labels(session, judge_name, version, file_labels).items():
        members[case_id] = members[case_id]._replace(label=label)
    labelled = queue_cases(session, judge_name, version, members).cases
    for case in labelled:
        members[case.id] = members.get(case.id, member_of(case))._replace(from_queue=True)
    return list(members.values()), labelled


def gold_labels(
    session: Session, judge_name: str, version: Version, file_labels: Mapping[str, str]
) -> dict[str, str]:
    """The label of each case that `with_labels` gives, by id, without building the cases."""
    from_queue = queue_cases(session, judge_name, version, file_labels).cases
    corrected = corrected_labels(session, judge_name, version, file_labels)
    queue_labels = {case.id: case.label for case in from_queue}
    return {**queue_labels, **file_labels, **corrected}


def label_history(
    session: Session, judge_name: str, limit: int, offset: int, *only: ColumnElement[bool]
) -> list[Label]:
    """One page of every label given, corrected or withdrawn, newest first."""
    query = select(Label).where(Label.judge == judge_name, *only).order_by(col(Label.id).desc())
    return list(session.exec(query.limit(limit).offset(offset)))


def labels_of(session: Session, judge_name: str, items: Collection[str]) -> dict[str, list[Label]]:
    """The votes and corrections in force for some items or cases, oldest first."""
    counting = ~col(Label.lapsed) & (col(Label.label) != SKIP)
    query = select(Label).where(in_force(judge_name), counting, col(Label.item).in_(items))
    labels = defaultdict(list)
    for label in session.exec(query.order_by(col(Label.id))):
        labels[label.item].append(label)
    return labels


def count_labels(session: Session, judge_name: str, *only: ColumnElement[bool]) -> int:
    """How many the pages of `label_history` have in all."""
    return session.exec(select(func.count()).where(Label.judge == judge_name, *only)).one()


def _recorded_verdicts(session: Session, judge_name: str) -> dict[str, str | None]:
    has_one = col(Label.recorded).is_not(None)
    query = select(Label.item, Label.recorded).where(Label.judge == judge_name, has_one)
    return dict(session.exec(query).all())


def _by_item(session: Session, condition: ColumnElement[bool]) -> dict[str, list[str]]:
    query = select(Label.item, Label.label).where(condition).order_by(col(Label.id))
    labels = defaultdict(list)
    for item, label in session.exec(query):
        labels[item].append(str(label))
    return labels
