"""Read and write a judge's part of its canary, and the judgments that it starts from."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa
from sqlalchemy.orm.attributes import flag_modified
from sqlmodel import Session, col

from monitor.canary.stats.probes import LabelledSignals
from monitor.canary.stats.signals import ReplySignals, banded
from monitor.canary.tables import CanaryState
from monitor.core.cases import QuestionKey
from monitor.runs.mixing import in_asking_order
from monitor.store.judges import load_version
from monitor.store.judgments import in_run
from monitor.store.leases import revoke
from monitor.store.tables import Judgment, Run, StoredReply

_MOST_JUDGMENTS = 4000


def lease_name(judge_name: str) -> str:
    """Names the lease of the replica that has canary calls in flight for this judge."""
    return f"canary {judge_name}"


def load_canary(session: Session, judge_name: str, version: str | None) -> CanaryState | None:
    """What is known of this version of the judge, if any. Call `save_canary` after changing it."""
    state = session.get(CanaryState, (judge_name, version)) if version else None
    if state and not state.detector.is_banded:
        state.detector.band(load_version(session, state.version).judge_kind)
    return state


def forget_canaries(session: Session, judge_name: str, *, but_for: Collection[str]) -> None:
    """Delete the judge's canaries, except those of these versions."""
    others = col(CanaryState.version).not_in(but_for)
    session.exec(sa.delete(CanaryState).where(col(CanaryState.judge) == judge_name, others))


def forget_replies(
    session: Session, judge_name: str, version: str, questions: Collection[QuestionKey]
) -> None:
    """Have the canary learn these questions anew, since their replies now read differently.

    It keeps verdicts and no text, so it cannot read its own replies again.
    """
    if canary := load_canary(session, judge_name, version):
        canary.detector.unlearn(questions)
        save_canary(canary)
        revoke(session, lease_name(judge_name))


def save_canary(canary: CanaryState) -> None:
    """Mark the canary for writing: its documents change in place, which the session cannot see."""
    flag_modified(canary, "detector")
    flag_modified(canary, "model_names")


def load_signals(
    session: Session, run: Run, case_ids: Iterable[str] | None = None
) -> dict[QuestionKey, LabelledSignals]:
    """The labels and signals of a run's replies to these cases, or else to a bounded sample of all.

    They come in the order in which the run asked them. Case ids are hashes, so the lowest are a
    random sample, and the same one in every run.
    """
    query = sa.select(Judgment).where(in_run(run.id))
    if case_ids is not None:
        query = query.where(col(Judgment.case_id).in_(case_ids))
    query = query.order_by(col(Judgment.case_id), col(Judgment.swapped)).limit(_MOST_JUDGMENTS)
    chosen = query.subquery()
    with_tokens = sa.select(
        chosen, col(StoredReply.output_tokens), col(StoredReply.input_tokens)
    ).join_from(chosen, StoredReply, chosen.c.reply_id == StoredReply.id)
    kind = load_version(session, run.version).judge_kind
    judged = {}
    for row in session.connection().execute(with_tokens):
        signals = banded(ReplySignals(row.verdict, row.output_tokens, row.input_tokens), kind)
        judged[row.case_id, row.swapped] = LabelledSignals(kind.band_of(row.label), signals)
    return {question: judged[question] for question in in_asking_order(run, judged)}
