"""Decide what the label queue offers, and what its labels say so far. The judge must be locked."""

from datetime import datetime
from typing import NamedTuple

from sqlmodel import Session

from monitor.core.queue_status import MEASURING, Purpose, QueueAdvice, TendedQueue
from monitor.labels.audits import audit_items, production_in_force
from monitor.labels.draws import Draws
from monitor.labels.gaps import area_of, follow_version, gap_progress, is_sound, note_stall
from monitor.labels.gold_draw import draw_from_what_is_held, gold_items, gold_progress
from monitor.labels.queue import put_on_offer
from monitor.labels.stats.stopping import GIVE_UP_AFTER, Progress
from monitor.store.tables import Judge

_WANTED_FOR: dict[Purpose, str] = {
    "gap": "to learn how the judge does in a new area of traffic",
    "gold": "to settle the judge's status",
    "audit": "to audit production",
}
_WHY: dict[QueueAdvice, str] = {
    "measuring": MEASURING,
    "stop": "The labels so far settle the judge's status.",
    "too_close": f"{GIVE_UP_AFTER} labels have not settled the judge's status.",
    "exhausted": "The status is not settled, and no unlabelled record is left to draw.",
}


class _Question(NamedTuple):
    """Something that labels would answer, and the items that are drawn for it."""

    purpose: Purpose
    progress: Progress
    items: list[str]

    @property
    def offered(self) -> list[str]:
        return self.items[: self.progress.to_offer]

    @property
    def is_short(self) -> bool:
        return len(self.items) < self.progress.to_offer


def refresh_queue(session: Session, judge: Judge, now: datetime) -> None:
    """Bring the queue, the areas and the audit's figures up to date. Call it after any change."""
    if Draws.are_possible(judge):
        refresh(Draws(session, judge, now))


def refresh(draws: Draws) -> None:
    """`refresh_queue`, for a caller that has the draws."""
    judge = draws.judge
    for draw in draws.of("gap"):
        follow_version(draws, draw)
    judge.areas = [area_of(draws, draw) for draw in draws.of("gap")]
    judge.production = production_in_force(draws)
    questions = _open_questions(draws)
    wanted = [item for question in questions for item in question.offered]
    audited = audit_items(draws)
    offered = list(dict.fromkeys([*wanted, *audited]))
    put_on_offer(draws.session, judge.name, offered)
    judge.queue = _status(draws, questions, audited, len(offered))
    if judge.traffic:
        changes: dict[str, object] = {"to_label": len(offered)}
        if judge.production:
            changes["corrected_pass_rate"] = judge.production.pass_rate
        judge.traffic = judge.traffic.model_copy(update=changes)


def _open_questions(draws: Draws) -> list[_Question]:
    """New areas come first. Their labels add to the gold set, so its own question can wait."""
    judge, thresholds = draws.judge, draws.config.thresholds
    questions = []
    for draw in draws.of("gap"):
        progress = gap_progress(draws, draw)
        note_stall(draws, draw, progress)
        if progress.needed:
            questions.append(_Question("gap", progress, draws.open_items(draw)))
    is_failing = judge.production is not None and judge.production.faults(thresholds)
    if is_failing or any(area.faults(thresholds) for area in judge.areas):
        # The status is settled, so labels are wanted only where they would still close a gap.
        return [question for question in questions if question.offered]
    if any(question.items and not question.progress.is_too_close for question in questions):
        return questions
    progress = gold_progress(draws)
    if progress.to_offer:
        draw_from_what_is_held(draws)
    if progress.needed:
        questions.append(_Question("gold", progress, gold_items(draws)))
    return questions


def _status(
    draws: Draws, questions: list[_Question], audited: list[str], waiting: int
) -> TendedQueue:
    live = [question for question in questions if not question.progress.is_too_close]
    purposes = list(dict.fromkeys(question.purpose for question in live))
    shared = {item for question in live for item in question.offered}
    remaining = sum(question.progress.remaining for question in live) + len(set(audited) - shared)
    if audited:
        purposes.append("audit")
    advice = _advice(draws, questions, waiting)
    if advice == "label":
        wanted_for = ", and ".join(_WANTED_FOR[purpose] for purpose in purposes)
        why = f"Labels are wanted {wanted_for}."
    else:
        why = _WHY[advice]
    lacks_records = any(each.purpose == "gold" and each.is_short for each in questions)
    before = draws.judge.queue
    return TendedQueue(
        advice=advice,
        why=why,
        purposes=purposes,
        waiting=waiting,
        remaining=remaining,
        has_unsound_area=not all(is_sound(draws, draw) for draw in draws.of("gap")),
        lacks_records=lacks_records,
        searched_at=before.searched_at if before and lacks_records else None,
    )


def _advice(draws: Draws, questions: list[_Question], waiting: int) -> QueueAdvice:
    if waiting:
        return "label"
    if not draws.is_measured:
        return "measuring"
    if any(question.is_short for question in questions):
        return "exhausted"
    return "too_close" if questions else "stop"
