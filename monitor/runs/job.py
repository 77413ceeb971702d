"""A claimed run in a worker's hands: what is left to ask, and saving what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import bindparam
from sqlmodel import col, delete, select, update

from monitor.core.cases import Case
from monitor.core.outcome import outcome_of
from monitor.core.reply import Reply
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from monitor.runs.ask import Question, questions_for
from monitor.runs.lifecycle import ClaimLostError, holding
from monitor.store.database import Database, upsert
from monitor.store.gold import chunks, load_cases
from monitor.store.judges import load_version
from monitor.store.judgments import load_verdicts
from monitor.store.spend import record_spend
from monitor.store.tables import Judge, Judgment, Run

Row = dict[str, Any]

_PROGRESS = update(Run).where(col(Run.id) == bindparam("run"), col(Run.claim) == bindparam("held"))
_FROM_REPLY = ("served_model", "fingerprint", "input_tokens", "output_tokens", "latency")


class MixedModelsError(Exception):
    def __init__(self, models: set[str]) -> None:
        super().__init__(
            f"replies came from several models ({', '.join(sorted(models))}). "
            "Pin the model, or stop the gateway from spreading its calls."
        )


@dataclass
class Job:
    """Every method blocks, and those that write raise ClaimLostError if the run has moved on."""

    db: Database
    run: Run
    """This worker's copy of the row."""
    version: Version
    cases: list[Case]

    def __post_init__(self) -> None:
        self._reader = VerdictReader(self.version)

    @classmethod
    def load(cls, db: Database, run: Run) -> Self:
        with db.read() as session:
            return cls(db, run, load_version(session, run.version), load_cases(session, run.gold))

    def unanswered(self) -> list[Question]:
        with self.db.read() as session:
            return questions_for(self.version, self.cases, load_verdicts(session, self.run.id))

    def save(self, answers: Sequence[tuple[Question, Reply]]) -> None:
        """Read and store replies in one transaction. Those of a second model are only paid for."""
        replies = [reply for _, reply in answers]
        served = {reply.served_model for reply in replies} | {self.run.served_model}
        models = {model for model in served if model}
        rows = [] if len(models) > 1 else [self._judged(*answer) for answer in answers]
        prices = [reply.cost_usd for reply in replies] + [self.run.cost_usd] * bool(self.run.calls)
        self._store(
            rows,
            replies,
            served_model=min(models, default=None) if rows else self.run.served_model,
            calls=self.run.calls + len(replies),
            cost_usd=None if None in prices else sum(price or 0 for price in prices),
        )
        if len(models) > 1:
            raise MixedModelsError(models)

    def reuse_old_replies(self) -> None:
        """When only the gold set has changed, the old cases keep the last run's replies."""
        if self.run.kinds != {"gold_change"} or self.run.restarted:
            return
        with self.db.read() as session:
            judge = session.get_one(Judge, self.run.judge)
            last = session.get(Run, judge.last_run_id or 0)
        if last is None or last.version != self.run.version or judge.model_doubted_at:
            return
        wanted = {question.slot: question for question in self.unanswered()}
        kept = (*_FROM_REPLY, "reply", "invalid")
        for positions in chunks(range(last.cases)):
            span = col(Judgment.position).between(positions[0], positions[-1])
            with self.db.read() as session:
                rows = [
                    self._row(question, old.verdict)
                    | {name: getattr(old, name) for name in kept}
                    | {"reused": True}
                    for old in session.exec(
                        select(Judgment).where(Judgment.run_id == last.id, span)
                    )
                    if (question := wanted.get((old.case_id, old.swapped)))
                ]
            if rows:
                self._store(rows, [], served_model=last.served_model, checked_at=last.checked_at)

    def start_again(self) -> None:
        with holding(self.db, self.run) as (session, _, run):
            session.exec(delete(Judgment).where(col(Judgment.run_id) == run.id))
            run.restarted, run.judged, run.served_model, run.checked_at = True, 0, None, None
        self.run = run

    def _judged(self, question: Question, reply: Reply) -> Row:
        verdict, invalid = self._reader.read(reply.text, reply.stop)
        return (
            self._row(question, verdict)
            | {name: getattr(reply, name) for name in _FROM_REPLY}
            | {"reply": reply.text, "invalid": invalid, "reused": False}
        )

    def _row(self, question: Question, verdict: str | None) -> Row:
        label = question.case.expected(question.swapped)
        return {
            "run_id": self.run.id,
            "position": question.position,
            "swapped": question.swapped,
            "case_id": question.case.id,
            "label": label,
            "verdict": verdict,
            "outcome": int(outcome_of(self.version, label, verdict)),
            "critical": question.case.critical,
            "flipped": False,
        }

    def _store(self, rows: list[Row], paid: Sequence[Reply], **progress: Any) -> None:
        progress["judged"] = self.run.judged + len(rows)
        claim = {"run": self.run.id, "held": self.run.claim}
        with self.db.write() as session:
            # One statement checks the claim and notes progress, as this runs every few calls.
            held = session.connection().execute(_PROGRESS, progress | claim).rowcount
            if held and rows:
                insert = upsert(session, Judgment).on_conflict_do_nothing()
                session.connection().execute(insert, rows)
            if paid:  # Billed, whoever holds the run.
                record_spend(session, self.run.judge, paid, self.db.now())
        if not held:
            raise ClaimLostError
        self.run.sqlmodel_update(progress)
