"""The draw that builds up a gold set until its status is settled, from no labels if need be."""

from collections.abc import Sequence

from monitor.core.trust import assess
from monitor.labels.audits import audit_items
from monitor.labels.draws import Draws
from monitor.labels.queue import Offer, QueueItem, items_from_rows
from monitor.labels.stats.stopping import (
    GIVE_UP_AFTER,
    LONGEST_ROUND,
    SHORTEST_ROUND,
    Progress,
    labels_for_gold,
)
from monitor.labels.tables import Draw
from monitor.store.gold import load_fields, size_of
from monitor.store.gold_rows import unlabelled_rows

_IN_HAND = LONGEST_ROUND + SHORTEST_ROUND
"""A round and some spares for skips. Later rounds are drawn from what has arrived by then."""


def gold_progress(draws: Draws) -> Progress:
    """How far the gold set is from a settled status, with the labels that this draw has had."""
    needed = _labels_needed(draws)
    if needed and _is_untrusted(draws) and len(draws.gold_labels) >= GIVE_UP_AFTER:
        return Progress(needed, given=GIVE_UP_AFTER)  # So many labels have not made it clear.
    if draw := _current(draws):
        return Progress(needed, len(draws.labelled(draw)), draws.unmeasured(draw))
    return Progress(needed)


def gold_items(draws: Draws) -> list[str]:
    draw = _current(draws)
    return draws.open_items(draw) if draw else []


def room_in_gold_draw(draws: Draws) -> int:
    return max(0, _IN_HAND - len(gold_items(draws)))


def draw_from_what_is_held(draws: Draws) -> None:
    """Fill the draw from the audit, whose labels then serve both, and from unlabelled rows."""
    rows = {row.id for row in unlabelled_rows(draws.session, draws.judge.name)}
    if draw := _current(draws):
        deleted = items_from_rows(draws.session, draws.judge.name) - rows
        draw.items = [item for item in draw.items if item not in deleted or not draws.is_new(item)]
    held = set(gold_items(draws))
    audited = [item for item in audit_items(draws) if item not in held]
    if shared := audited[: room_in_gold_draw(draws)]:
        draw = _current(draws) or draws.begin("gold")
        draw.items = list(dict.fromkeys([*draw.items, *shared]))
    unused = sorted(row for row in rows - held if draws.is_new(row))
    picked = draws.rng.sample(unused, min(room_in_gold_draw(draws), len(unused)))
    texts = load_fields(draws.session, picked)
    add_to_gold_draw(draws, [Offer(QueueItem(row, texts[row]), None) for row in picked])


def add_to_gold_draw(draws: Draws, offers: Sequence[Offer]) -> None:
    """Take as many of the offers, which are in random order, as the draw has room for."""
    draw = _current(draws)
    if fresh := draws.distinct(offers, besides=draw)[: room_in_gold_draw(draws)]:
        draws.extend(draw or draws.begin("gold"), fresh)


def _current(draws: Draws) -> Draw | None:
    """The version's own draw. Another version's is dropped, as its question was another."""
    for draw in draws.of("gold"):
        if draw.version == draws.version.hash:
            return draw
        draws.drop(draw)
    return None


def _labels_needed(draws: Draws) -> int:
    run, thresholds, traffic = draws.last_run, draws.config.thresholds, draws.judge.traffic
    if run is None or run.summary is None or run.version != draws.version.hash:
        assert draws.judge.gold
        return max(0, thresholds.min_cases - (size_of(draws.session, draws.judge.gold) or 0))
    needed = labels_for_gold(run.summary, run.pooled, draws.version, thresholds)
    if traffic and traffic.why_unknown and not _is_untrusted(draws):
        return max(needed, SHORTEST_ROUND)
    return needed


def _is_untrusted(draws: Draws) -> bool:
    run = draws.last_run
    if run is None or run.summary is None or run.version != draws.version.hash:
        return False
    trust = assess(run.summary, draws.version, draws.config.thresholds, pooled=run.pooled)
    return trust.status == "untrusted"
