"""The monthly audit of production: drawing it, and which one is in force."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlmodel import col, func, select

from monitor.core.production import Production
from monitor.core.track_record import TrackRecord
from monitor.labels.draws import Draws
from monitor.labels.gaps import is_sound
from monitor.labels.merging import ids_of
from monitor.labels.queue import Offer
from monitor.labels.stats.audit import Audit, AuditedRecord, count_by_side, draw_audit
from monitor.labels.stats.production import (
    FEWEST_LABELS,
    audit_figures,
    difference_from_production,
)
from monitor.labels.tables import Draw
from monitor.store.spend import month_of
from monitor.store.tables import Run, State

LIFETIME = timedelta(days=100)
_TO_REPLACE = 0.8
"""A newer audit takes over once it has this share of the labels that the older one has."""


class Candidate(NamedTuple):
    """A record of a window's sample that has a verdict."""

    offer: Offer
    in_gap: bool


def audit_is_due(draws: Draws, opened_at: datetime, *, traffic_changed: bool) -> bool:
    """Whether to audit the window that opened then.

    It is due if the month has no audit, or only one that is out of date and has not been begun.
    """
    if not draws.config.traffic.audit_per_month or _version_changed_since(draws, opened_at):
        return False
    newest = next(reversed(draws.of("audit")), None)
    if newest is None or month_of(newest.drawn_at) != month_of(draws.now):
        return True
    is_stale = traffic_changed or newest.version != draws.version.hash
    has_expired = not draws.open_items(newest) and all(map(draws.is_new, newest.items))
    return (is_stale or has_expired) and not draws.labelled(newest)


def begin_audit(draws: Draws, sample: Sequence[Candidate], verdicts: Mapping[str, int]) -> None:
    """Draw an audit from a window's sample, which is in random order, if it has enough to offer."""
    kind = draws.version.judge_kind
    records = []
    offers: dict[str, Offer] = {}
    for offer, in_gap in sample:
        assert offer.verdict
        ids = ids_of(draws.version, offer.item.fields)
        case = next((each for each in ids if each in offers or each in draws.labels), ids[0])
        if case in draws.labels or draws.is_new(case):  # Or else it has been skipped.
            offers.setdefault(case, offer)
            records.append(AuditedRecord(case, case != ids[0], offer.verdict, in_gap))
    size = draws.config.traffic.audit_per_month
    audit = draw_audit(kind, records, verdicts, draws.labels, size, draws.rng)
    if len(audit.records) < min(size, FEWEST_LABELS):
        return
    for older in draws.of("audit"):
        if not draws.labelled(older):
            draws.drop(older)
    draw = draws.begin("audit")
    draw.audit = audit
    draws.extend(draw, [offers[item] for item in audit.records])


def audit_items(draws: Draws) -> list[str]:
    """The newest audit's items that wait for a label."""
    newest = next(reversed(draws.of("audit")), None)
    if newest and newest.version == draws.version.hash and draws.config.traffic.audit_per_month:
        return draws.open_items(newest)
    return []


def note_verdict_mix(draws: Draws, verdicts: Mapping[str, int]) -> None:
    """Tell the audits how much of a later window production passed."""
    sides = count_by_side(draws.version.judge_kind, verdicts)
    if sides[True] or sides[False]:
        for draw in draws.of("audit"):
            draw.audit = _audit(draw).model_copy(update={"since": (sides[True], sides[False])})


def note_monitored_verdicts(draws: Draws, record: TrackRecord) -> None:
    """Keep the first verdict on each audited case, unless the model has changed since the draw."""
    changed_at = draws.judge.model_changed_at
    orders = record.version.judge_kind.orders
    for draw in draws.of("audit"):
        if draw.version != record.version.hash or (changed_at and changed_at > draw.drawn_at):
            continue
        audit = _audit(draw)
        asked = {
            item: [record.verdicts[item, swapped] for swapped in orders]
            for item in audit.records
            if (item, False) in record.verdicts
        }
        draw.audit = audit.model_copy(update={"monitored": asked | audit.monitored})


def production_in_force(draws: Draws) -> Production | None:
    """What the newest audit with enough labels shows. Audits that are past all use are dropped."""
    in_force, source = None, None
    for draw in draws.of("audit"):
        found = _production(draws, draw)
        if found and (in_force is None or _replaces(draws, draw, found, in_force)):
            in_force, source = found, draw
    is_failing = in_force is not None and in_force.faults(draws.config.thresholds)
    for draw in draws.of("audit"):
        if draws.now - draw.drawn_at > LIFETIME and not (is_failing and draw is source):
            draws.drop(draw)
    return in_force if source in draws.of("audit") else None


def _version_changed_since(draws: Draws, moment: datetime) -> bool:
    """Whether verdicts given since then may be those of an earlier version."""
    own = col(Run.judge) == draws.judge.name
    of_another = (col(Run.version) != draws.version.hash) & (col(Run.state) == State.COMPLETE)
    last_of_another = draws.session.exec(select(func.max(Run.id)).where(own, of_another)).one()
    if last_of_another is None:
        return False
    since_then = select(func.min(Run.queued_at)).where(own, col(Run.id) > last_of_another)
    changed_at = draws.session.exec(since_then).one()
    return changed_at is None or changed_at > moment


def _replaces(draws: Draws, draw: Draw, newer: Production, older: Production) -> bool:
    """A few good labels must not end what many bad ones showed."""
    has_enough = newer.labels >= _TO_REPLACE * min(older.labels, len(draw.items))
    return bool(newer.faults(draws.config.thresholds) or (has_enough and newer.agreement))


def _production(draws: Draws, draw: Draw) -> Production | None:
    labels = len(draws.labelled(draw))
    if draw.version != draws.version.hash or labels < min(FEWEST_LABELS, len(draw.items)):
        return None
    kind, audit, canary = draws.version.judge_kind, _audit(draw), draws.judge.canary
    figures = audit_figures(kind, audit, draws.labels)
    if _is_outgrown(draws, draw):
        figures = figures._replace(pass_rate=None)
    noise = canary.repeat_noise.value if canary and canary.repeat_noise else 0
    difference, differs = difference_from_production(kind, audit, noise)
    return Production(
        labels=labels,
        drawn_at=draw.drawn_at,
        version=draw.version,
        **figures._asdict(),
        difference=difference,
        differs=differs,
    )


def _is_outgrown(draws: Draws, draw: Draw) -> bool:
    """Whether it is too old for today's pass rate, or misses an area where errors may differ."""
    later = [each for each in draws.of("gap") if each.drawn_at > draw.drawn_at]
    is_old = draws.now - draw.drawn_at > LIFETIME
    return is_old or not all(is_sound(draws, each) for each in later)


def _audit(draw: Draw) -> Audit:
    assert draw.audit
    return draw.audit
