"""A simulated labeller, who knows which sample answers are wrong and votes as a person would."""

from sqlmodel import Session

from monitor.demo.cases import answers_by_text
from monitor.demo.simulation import SOUND
from monitor.labels.gaps import area_draws
from monitor.labels.handouts import item_of
from monitor.labels.history import in_force, label_history
from monitor.labels.intake import MAX_LABELS, give_labels
from monitor.labels.queue import QueueItem, queue_items
from monitor.replica.context import Context

NAME = "the simulated labeller"


def label_the_queue(ctx: Context, *, only_new_areas: bool) -> None:
    """Label what is on offer now, and give a second vote on what the visitor has labelled.

    A split vote makes no case, so a key pressed at random does not count against a good judge.
    """
    with ctx.db.read() as session:
        items = queue_items(session, SOUND, MAX_LABELS)
        if only_new_areas:
            drawn = {item for draw in area_draws(session, SOUND) for item in draw.items}
            items = [item for item in items if item.id in drawn]
        items += _answered_only_by_others(session)
    answers = answers_by_text()
    labels = [
        (item.id, "fail" if answers[item.fields["answer"]].flaw else "pass")
        for item in items
        if item.fields["answer"] in answers  # The visitor may have sent traffic of their own.
    ]
    if labels:
        give_labels(ctx, SOUND, labels, NAME, blind=True)


def _answered_only_by_others(session: Session) -> list[QueueItem]:
    given = label_history(session, SOUND, MAX_LABELS, 0, in_force(SOUND))
    in_queue = {label.item for label in given if label.file_label is None}
    own = {label.item for label in given if label.by == NAME}
    found = (item_of(session, SOUND, item) for item in sorted(in_queue - own))
    return [item for item in found if item]
