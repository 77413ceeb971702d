"""The gold set that runs use: the accepted files and people's labels, less what is quoted."""

from sqlmodel import Session

from monitor.core.cases import Remark
from monitor.core.gold_edit import GoldReview, Losses, take_the_same_cases
from monitor.core.phrases import counted
from monitor.core.quoted import quoted_cases
from monitor.core.version import Version
from monitor.labels.corrections import follow_file_edit
from monitor.labels.history import corrections_in_force, labelled_items, queue_cases, with_labels
from monitor.labels.merging import ids_of, shown_to
from monitor.labels.review import Reread, weigh_file_edit
from monitor.store.gold import (
    AcceptedGold,
    save_cases,
    save_snapshot,
    with_texts,
)
from monitor.store.judges import load_version
from monitor.store.tables import Judge


def refresh_gold(
    session: Session, judge: Judge, version: Version, reread: Reread | None = None
) -> None:
    """Put the judge's `file_gold` in force, or under review if it loses too much.

    During a review, runs go on with the accepted cases. A version that cannot be asked about
    those, as it shows other columns or has other classes, waits with the files.
    """
    assert judge.file_gold
    accepted = session.get(AcceptedGold, judge.name)
    if accepted is None:
        accepted = AcceptedGold(judge=judge.name, version=version.hash, file_gold=judge.file_gold)
        session.add(accepted)
    review = judge.gold_review
    if review is None or (review.version, review.file_gold) != (version.hash, judge.file_gold):
        losses, reasons = weigh_file_edit(session, judge, accepted, version, reread)
        judge.gold_review = None
        if reasons:
            judge.gold_review = GoldReview(
                reasons=reasons, version=version.hash, file_gold=judge.file_gold
            )
        else:
            accepted.losses = losses

    file_gold = accepted.file_gold if judge.gold_review else judge.file_gold
    if judge.gold_review:
        in_force = load_version(session, accepted.version)
        version = version if take_the_same_cases(in_force, version) else in_force
    _put_in_force(session, judge, accepted, version, file_gold)


def accept_edit(session: Session, judge: Judge, review: GoldReview) -> None:
    """End the review with its files in force, and start counting losses afresh."""
    accepted = session.get_one(AcceptedGold, judge.name)
    accepted.losses = Losses()
    judge.gold_review = None
    _put_in_force(session, judge, accepted, load_version(session, review.version), review.file_gold)


def merge_labels(session: Session, judge: Judge, version: Version) -> None:
    """Set the judge's gold set again, with the labels that are now in force."""
    accepted = session.get_one(AcceptedGold, judge.name)
    members, labelled = with_labels(session, judge.name, version, accepted.file_gold)
    save_cases(session, labelled)

    quoted = accepted.quoted
    ids = {member.id for member in members}
    # Reading every text is slow, and one more label seldom changes what is quoted.
    if quoted is None or quoted.keys() - ids or quoted_cases(version, labelled):
        quoted = accepted.quoted = quoted_cases(version, with_texts(session, members))
    left_out = {*quoted, *(accepted.waiting or ())}
    if labelled or left_out or corrections_in_force(session, judge.name):
        judge.gold = save_snapshot(session, [each for each in members if each.id not in left_out])
    else:
        judge.gold = accepted.file_gold


def cases_set_aside(session: Session, judge_name: str, version: Version) -> list[Remark]:
    """What this version sets aside besides rows of the files: quoted cases, and queue labels."""
    unusable = queue_cases(session, judge_name, version).set_aside
    remarks = [Remark(where=item, reason=reason) for item, reason in unusable.items()]
    return [*_quoted(session, judge_name).values(), *remarks, *_waiting(session, judge_name)]


def labels_set_aside(session: Session, judge_name: str, version: Version) -> dict[str, str]:
    """By item id, why a label that is kept gives runs no case under this version."""
    items = labelled_items(session, judge_name)
    reasons = queue_cases(session, judge_name, version).set_aside
    quoted = _quoted(session, judge_name)
    for item, fields, _ in items:
        shown = shown_to(version, fields)
        for case in quoted.keys() & ids_of(version, shown) if shown else ():
            reasons[item] = quoted[case].reason
    return reasons


def _quoted(session: Session, judge_name: str) -> dict[str, Remark]:
    accepted = session.get(AcceptedGold, judge_name)
    return (accepted.quoted if accepted else None) or {}


def _waiting(session: Session, judge_name: str) -> list[Remark]:
    accepted = session.get(AcceptedGold, judge_name)
    if not (accepted and accepted.waiting):
        return []
    reason = "split votes that now have a mean, and join the next scheduled or requested run"
    return [Remark(where=counted(len(accepted.waiting), "case"), reason=reason)]


def _put_in_force(
    session: Session, judge: Judge, accepted: AcceptedGold, version: Version, file_gold: str
) -> None:
    judge.version = version.hash
    if (accepted.version, accepted.file_gold) != (version.hash, file_gold):
        follow_file_edit(session, accepted, version, file_gold)
        accepted.version = version.hash
        accepted.file_gold = file_gold
        accepted.quoted = None
        accepted.waiting = []
    merge_labels(session, judge, version)
