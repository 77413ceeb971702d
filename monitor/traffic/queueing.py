"""Draw a judge's label queue from the sample of its last window."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlmodel import Session

from monitor.core.cases import Fields
from monitor.core.version import Version
from monitor.labels.history import labels_in_force
from monitor.labels.merging import ids_of, shown_to
from monitor.labels.queue import Offer, QueueItem, is_partly_labelled, replace_queue
from monitor.store.gold import load_members
from monitor.store.tables import Judge
from monitor.traffic.tables import TrafficWindow

_QUEUE_LENGTH = 50


class SampledRecord(NamedTuple):
    """A record of a window's uniform sample."""

    fields: Fields
    verdict: str | None
    """Production's."""
    received_at: datetime
    in_gap: bool
    """It lies in a region that has too few gold cases."""


def draw_queue(
    session: Session,
    judge: Judge,
    version: Version,
    window: TrafficWindow,
    sample: Sequence[SampledRecord],
    now: datetime,
) -> None:
    """Offer records of the window, after each analysis of it. `sample` is in random order."""
    assert judge.traffic
    seen = set(labels_in_force(session, judge.name))
    seen.update(member.id for member in (load_members(session, judge.gold) if judge.gold else ()))
    offers = []
    for record in sample:
        shown = shown_to(version, record.fields)
        if shown and (record.in_gap or judge.traffic.uncovered is None):
            ids = ids_of(version, shown)
            if seen.isdisjoint(ids):
                seen.update(ids)
                offers.append(Offer(QueueItem(ids[0], shown), record.received_at))
    # Whoever is working through the queue may finish it, though the gap has closed.
    begun = is_partly_labelled(session, judge.name, version.columns)
    if not window.compared or offers or not begun:
        replace_queue(session, judge, offers[:_QUEUE_LENGTH], now)
