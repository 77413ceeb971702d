"""People's labels in the configured database, which a daemon counts as part of the gold set."""

from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session

from monitor.core.cases import Case
from monitor.core.version import Version
from monitor.labels.history import corrected_labels, queue_cases
from monitor.store.tables import Judge


def with_peoples_labels(
    session: Session, judge: Judge, version: Version, in_files: Sequence[Case]
) -> list[Case]:
    """The files' cases as corrected, and then those that only the label queue has."""
    file_labels = {case.id: case.label for case in in_files}
    corrected = corrected_labels(session, judge.name, version, file_labels)
    cases = {case.id: replace(case, label=corrected.get(case.id, case.label)) for case in in_files}
    for case in queue_cases(session, judge.name, version, cases).cases:
        cases[case.id] = replace(cases.get(case.id, case), from_queue=True)
    return list(cases.values())
