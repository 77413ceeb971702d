"""The replies from before this command that may serve it: from the shelf, or a daemon's run."""

from datetime import datetime
from functools import partial
from typing import NamedTuple, cast

from sqlmodel import Session, col, select

from monitor.compare.candidates import CONFIGURED
from monitor.compare.replies import Replies, question_id, request_of
from monitor.compare.shelf import Shelf
from monitor.compare.sides import Variant
from monitor.compare.stored import StoredJudges
from monitor.core.reply import Reply, Stop
from monitor.core.version import Version
from monitor.judges.standing import Standing
from monitor.providers.prices import price
from monitor.runs.reusable import REPLIES_LAST, same_model_since
from monitor.store.database import utc_now
from monitor.store.judgments import in_run
from monitor.store.tables import Judgment, Run, State, StoredReply


class _RunReplies(NamedTuple):
    replies: dict[str, Reply]
    """By `question_id`."""
    asked_at: datetime


def earlier_replies(variant: Variant, shelf: Shelf, stored: StoredJudges) -> Replies:
    """Any fresh reply serves the base. A candidate only resumes a comparison that was cut short."""
    request = request_of(variant.version)
    since = _fresh_since(stored, variant.judge)
    earlier = unfinished = shelf.replies(request, since, only_open=True)
    if variant.title == CONFIGURED:
        last_run = partial(_of_last_run, version=variant.version, since=since)
        run = stored.read(variant.judge, last_run) or _RunReplies({}, since)
        earlier = run.replies | shelf.replies(request, run.asked_at, only_open=False)
    return Replies(request, shelf, earlier, is_resumed=bool(unfinished))


def _fresh_since(stored: StoredJudges, judge: str) -> datetime:
    """The time before which no reply stands for the model in service, wherever it is kept."""
    now = utc_now()
    known = stored.read(judge, lambda _, standing: same_model_since(standing.judge, now))
    return known or now - REPLIES_LAST


def _of_last_run(
    session: Session, standing: Standing, version: Version, since: datetime
) -> _RunReplies | None:
    """The replies of the version's last complete run, if it has one from that time on."""
    fresh = select(Run).where(
        Run.judge == standing.name,
        Run.version == version.hash,
        Run.state == State.COMPLETE,
        col(Run.checked_at) >= since,
    )
    run = session.exec(fresh.order_by(col(Run.id).desc())).first()
    if run is None:
        return None
    stored = select(StoredReply).join(Judgment).where(in_run(run.id), StoredReply.stop != "failed")
    replies = {
        question_id(version, (each.case_id, each.swapped)): Reply(
            text=each.text,
            stop=cast(Stop, each.stop),
            served_model=each.served_model,
            input_tokens=each.input_tokens,
            output_tokens=each.output_tokens,
            latency=each.latency,
            cost_usd=price(version, each.input_tokens, each.output_tokens),
        )
        for each in session.exec(stored)
        if each.text is not None
    }
    assert run.checked_at
    return _RunReplies(replies, run.checked_at)
