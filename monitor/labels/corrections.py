"""What an edit of the gold files does to the corrections of them."""

from sqlmodel import Session

from monitor.core.gold_edit import VersionCases, same_cases
from monitor.core.version import Version
from monitor.labels.history import corrections_in_force
from monitor.store.gold import AcceptedGold, load_cases, load_members
from monitor.store.judges import load_version


def follow_file_edit(
    session: Session, accepted: AcceptedGold, version: Version, file_gold: str
) -> None:
    """Keep each correction with its row, and end those whose row now has another label.

    Call it before `accepted` is given the new version and files.
    """
    corrections = corrections_in_force(session, accepted.judge)
    if not corrections:
        return
    file_labels = {member.id: member.label for member in load_members(session, file_gold)}
    # A case's id changes with the columns that the rubric shows.
    any_missing = any(each.item not in file_labels for each in corrections)
    new_ids = _new_ids(session, accepted, version, file_gold) if any_missing else {}
    for correction in corrections:
        correction.item = new_ids.get(correction.item, correction.item)
        if correction.item in file_labels:
            correction.lapsed = file_labels[correction.item] != correction.file_label


def _new_ids(
    session: Session, accepted: AcceptedGold, version: Version, file_gold: str
) -> dict[str, str]:
    old_version = load_version(session, accepted.version)
    before = VersionCases(old_version, load_cases(session, accepted.file_gold))
    after = VersionCases(version, load_cases(session, file_gold))
    return {old.id: new.id for old, new in same_cases(before, after)}
