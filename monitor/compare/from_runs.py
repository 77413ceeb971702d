"""The replies that the daemon's runs can lend a comparison."""

from datetime import datetime
from functools import partial
from typing import NamedTuple, cast

from sqlmodel import Session, col, select

from monitor.compare.plan import Variant
from monitor.compare.stored import read_stored
from monitor.config.settings import Settings
from monitor.core.cases import QuestionKey
from monitor.core.reply import Reply, Stop
from monitor.core.version import Version
from monitor.providers.prices import price
from monitor.runs.reusable import REPLIES_LAST, same_model_since
from monitor.store.database import utc_now
from monitor.store.judgments import in_run
from monitor.store.tables import Judge, Judgment, Run, State, StoredReply


class FromRuns(NamedTuple):
    since: datetime
    """No reply from before this stands for the model in service, wherever it is kept."""
    replies: dict[QuestionKey, Reply]
    asked_at: datetime | None = None


def from_runs(settings: Settings, variant: Variant) -> FromRuns:
    """The replies of the variant's last complete run, if they are fresh enough."""
    now = utc_now()
    read = partial(_of_judge, version=variant.version, now=now)
    return read_stored(settings, variant.judge, read) or FromRuns(now - REPLIES_LAST, {})


def _of_judge(session: Session, judge: Judge, version: Version, now: datetime) -> FromRuns:
    since = same_model_since(judge, now)
    fresh = select(Run).where(
        Run.judge == judge.name,
        Run.version == version.hash,
        Run.state == State.COMPLETE,
        col(Run.checked_at) >= since,
    )
    run = session.exec(fresh.order_by(col(Run.id).desc())).first()
    if run is None:
        return FromRuns(since, {})
    stored = select(StoredReply).join(Judgment).where(in_run(run.id), StoredReply.stop != "failed")
    replies = {
        (each.case_id, each.swapped): Reply(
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
    return FromRuns(since, replies, run.checked_at)
