"""One case, with all that the gold files and people have said of it."""

from typing import NamedTuple

from sqlmodel import Session, col

from monitor.core.cases import Fields, Origin
from monitor.core.gold import SKIP
from monitor.core.version import Version
from monitor.labels.gold import labels_set_aside
from monitor.labels.handouts import item_of
from monitor.labels.history import gold_labels, label_history, labels_in_force
from monitor.store.gold import AcceptedGold, load_fields, load_labels
from monitor.store.gold_rows import origins
from monitor.store.labels import Label

_MOST_LABELS = 100


class LabelledCase(NamedTuple):
    id: str
    fields: Fields
    origin: Origin | None
    label: str | None
    """What it all comes to. None if nobody has labelled it, or the vote is split."""
    file_label: str | None
    set_aside: str | None
    """Why runs leave it out."""
    history: list[Label]
    """Newest first."""


def look_up_case(
    session: Session, judge_name: str, version: Version, case_id: str
) -> LabelledCase | None:
    """A gold case or a queue item, or None if the judge has neither under this id."""
    file_labels = load_labels(session, session.get_one(AcceptedGold, judge_name).file_gold)
    label = gold_labels(session, judge_name, version, file_labels).get(case_id)
    if label:
        fields = load_fields(session, [case_id])[case_id]
    elif item := item_of(session, judge_name, case_id):
        fields = item.fields
        label = labels_in_force(session, judge_name).get(case_id)
    else:
        return None
    return LabelledCase(
        id=case_id,
        fields=fields,
        origin=origins(session, judge_name, [case_id]).get(case_id),
        label=None if label == SKIP else label,
        file_label=file_labels.get(case_id),
        set_aside=labels_set_aside(session, judge_name, version).get(case_id),
        history=label_history(session, judge_name, _MOST_LABELS, 0, col(Label.item) == case_id),
    )
