"""Count the corrected labels among a run's cases."""

from sqlmodel import Session, col, select

from monitor.core.comparison import Measured
from monitor.core.corrections import Corrections, count_corrections
from monitor.store.gold import load_fields
from monitor.store.labels import Label
from monitor.store.tables import Run


def corrections_in(session: Session, run: Run, measured: Measured) -> Corrections | None:
    """They count from each case's first label, so committing them to the files hides none."""
    version, cases, verdicts = measured
    kind = version.judge_kind
    changes = select(Label).where(Label.judge == run.judge, col(Label.was).is_not(None))
    first_changes: dict[str, Label] = {}
    for change in session.exec(changes.order_by(col(Label.id))):
        if change.was != change.label:
            first_changes.setdefault(change.item, change)
    if not first_changes:
        return None

    # A row that has left the files, or an item with other columns, was not taken out by a label.
    votes = [item for item, change in first_changes.items() if change.file_label is None]
    texts = load_fields(session, votes)
    could_be_scored = {item for item in texts if texts[item].keys() == set(version.columns)}
    could_be_scored |= {case.id for case in cases}
    first_labels = {
        item: change.was
        for item, change in first_changes.items()
        if item in could_be_scored and change.was and kind.is_class(change.was)
    }
    return count_corrections(kind, cases, verdicts, first_labels)
