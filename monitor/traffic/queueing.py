"""Draw records of traffic for the label queue: from a gap, for the audit, and for the gold set."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlmodel import Session

from monitor.core.cases import Fields, case_id
from monitor.core.track_record import TrackRecord
from monitor.core.version import Version
from monitor.labels import audits
from monitor.labels.added_cases import AddedCases, join_areas
from monitor.labels.draws import Draws
from monitor.labels.gaps import follow_gap, measure_areas
from monitor.labels.gold_draw import add_to_gold_draw
from monitor.labels.merging import shown_to
from monitor.labels.offering import refresh
from monitor.labels.queue import Offer, QueueItem
from monitor.store.tables import Judge, Run
from monitor.traffic.retention import note_oldest_text
from monitor.traffic.tables import TrafficSample, TrafficWindow
from monitor.traffic.windows import load_sample, windows_of

_BETWEEN_SEARCHES = timedelta(seconds=3)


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
    gold: str | None,
    window: TrafficWindow,
    sample: Sequence[SampledRecord],
    in_areas: Sequence[AddedCases],
    now: datetime,
) -> None:
    """Draw from a window that has been analysed against `gold`. `sample` is in random order."""
    if not Draws.are_possible(judge):
        return
    assert judge.traffic
    assert window.closed_at
    draws = Draws(session, judge, now)
    join_areas(draws, in_areas)
    is_new_gap = False
    if gold == judge.gold:  # Or labels may have closed the gap, and another analysis follows.
        in_gap = _offers(draws.version, [record for record in sample if record.in_gap])
        is_new_gap = follow_gap(draws, in_gap, judge.traffic.uncovered or 0, window.closed_at)
    is_new_window = not window.compared
    if is_new_window:
        audits.note_verdict_mix(draws, window.verdicts)
    is_news = is_new_window or is_new_gap
    if is_news and audits.audit_is_due(draws, window.opened_at, traffic_changed=is_new_gap):
        audits.begin_audit(draws, list(_candidates(draws.version, sample)), window.verdicts)
    _refresh_and_fill(draws)


def _candidates(version: Version, sample: Sequence[SampledRecord]) -> Iterator[audits.Candidate]:
    """The records that an audit can use: those with a valid verdict."""
    for record in sample:
        offer = _offer(version, record)
        if offer and offer.verdict and version.judge_kind.is_class(offer.verdict):
            yield audits.Candidate(offer, record.in_gap)


def follow_run(session: Session, judge: Judge, run: Run, record: TrackRecord) -> None:
    """Take in a run that has just completed, and offer the next round if it settles nothing."""
    if Draws.are_possible(judge):
        assert run.finished_at
        draws = Draws(session, judge, run.finished_at)
        measure_areas(draws, record)
        audits.note_monitored_verdicts(draws, record)
        _refresh_and_fill(draws)


def wants_records(judge: Judge, now: datetime) -> bool:
    """Whether the gold set's draw is short of records, and traffic may have some for it."""
    queue, traffic = judge.queue, judge.traffic
    if not (queue and queue.lacks_records and traffic and Draws.are_possible(judge)):
        return False
    if queue.searched_at is None:
        return True
    has_news = traffic.last_record_at >= queue.searched_at
    return has_news and now - queue.searched_at >= _BETWEEN_SEARCHES


def draw_for_gold(session: Session, judge: Judge, now: datetime) -> None:
    """Fill the gold set's draw from the traffic that is kept, with no wait for a window."""
    _refresh_and_fill(Draws(session, judge, now))


def _refresh_and_fill(draws: Draws) -> None:
    judge = draws.judge
    refresh(draws)
    if not (judge.traffic and judge.queue and judge.queue.lacks_records):
        return
    offers = list(_kept_traffic(draws))
    draws.rng.shuffle(offers)
    add_to_gold_draw(draws, offers)
    refresh(draws)
    if judge.queue.lacks_records:
        judge.queue = judge.queue.model_copy(update={"searched_at": draws.now})
    note_oldest_text(draws.session, judge)


def _kept_traffic(draws: Draws) -> Iterator[Offer]:
    """The samples of the two newest windows, since the open one may have hardly begun."""
    for window in windows_of(draws.session, draws.judge.name)[-2:]:
        yield from _offers(draws.version, load_sample(draws.session, window.id))


def _offers(version: Version, records: Sequence[SampledRecord | TrafficSample]) -> list[Offer]:
    offers = (_offer(version, record) for record in records)
    return [offer for offer in offers if offer]


def _offer(version: Version, record: SampledRecord | TrafficSample) -> Offer | None:
    """The record as an item, or None if the judge could not be measured on it."""
    shown = shown_to(version, record.fields)
    if not shown or (version.is_recorded and record.verdict is None):
        return None
    return Offer(QueueItem(case_id(shown), shown), record.received_at, record.verdict)
