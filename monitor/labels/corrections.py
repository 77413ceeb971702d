"""What an edit of the gold files does to the corrections of them."""

from collections import Counter
from collections.abc import Hashable, Sequence

from sqlmodel import Session

from monitor.core.cases import Case, case_id
from monitor.core.gold_edit import VersionCases, same_cases
from monitor.core.recorded import has_new_verdicts, look_alike
from monitor.core.version import Version
from monitor.labels.history import corrections_in_force
from monitor.store.gold import AcceptedGold, load_cases
from monitor.store.judges import load_version


def follow_file_edit(
    session: Session, accepted: AcceptedGold, version: Version, file_gold: str
) -> None:
    """Keep each correction with its row, and end those whose row now has another label.

    Call it before `accepted` is given the new version and files.
    """
    corrections = corrections_in_force(session, accepted.judge)
    if not corrections or file_gold == accepted.file_gold:
        return
    old_version = load_version(session, accepted.version)
    before = VersionCases(old_version, load_cases(session, accepted.file_gold))
    after = VersionCases(version, load_cases(session, file_gold))
    file_labels = {case.id: case.label for case in after.cases}
    # A case's id changes with the columns that the rubric shows.
    new_ids = {old.id: new.id for old, new in same_cases(before, after)}
    untraceable = _untraceable(before.cases, after.cases)

    for correction in corrections:
        if correction.item in untraceable:
            correction.lapsed = True
            continue
        if correction.item not in file_labels:
            correction.item = new_ids.get(correction.item, correction.item)
        if correction.item in file_labels:
            correction.lapsed = file_labels[correction.item] != correction.file_label


def _untraceable(before: Sequence[Case], after: Sequence[Case]) -> set[str]:
    """The ids of the recorded rows that cannot be found again, though a row may now have that id.

    Rows that repeat each other are only numbered. Once there are fewer, the numbers have moved up.
    """
    if look_alike(before) and has_new_verdicts(before, after):
        return {case.id for case in before}
    repeats = [case for case in before if case.id != case_id(case.fields)]
    if not repeats:
        return set()
    thinned = Counter(map(_content, repeats)) - Counter(map(_content, after))
    return {case.id for case in repeats if _content(case) in thinned}


def _content(case: Case) -> Hashable:
    return case_id(case.fields), case.label, case.recorded
