"""One worker's attempt at a run: what is left to ask, and saving what comes back."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from sqlmodel import Session

from monitor.core.reply import Reply, total_cost
from monitor.core.verdict import VerdictReader
from monitor.runs import gathering, judging, lifecycle
from monitor.runs.ask import Question, questions_for
from monitor.runs.gathering import RunCounts
from monitor.runs.judging import NewJudgment
from monitor.runs.lifecycle import Claim
from monitor.runs.mixing import MixedModelsError, check_steady, in_asking_order, one_served_model
from monitor.store.database import Database
from monitor.store.gold import load_cases
from monitor.store.judges import load_version, lock_judge_unchanged
from monitor.store.judgments import any_answered, load_verdicts
from monitor.store.leases import LeaseLostError, is_held
from monitor.store.runs import last_complete
from monitor.store.spend import record_spend
from monitor.store.tables import Judge, Lease, Run, State

Answered = Sequence[tuple[Question, Reply]]

_CUT_SHORT = (State.SUPERSEDED, State.CANCELLED)
"""Such a run keeps the calls that were in flight, since a later one may go on from it."""


class Attempt:
    """A claimed run with its version and cases loaded.

    Every method blocks, and those that write raise LeaseLostError if the run has moved on.
    """

    def __init__(self, db: Database, claim: Claim) -> None:
        self.db = db
        self._claim = claim
        with db.read() as session:
            self.version = load_version(session, claim.run.version)
            self.cases = load_cases(session, claim.run.gold)
        self._reader = VerdictReader(self.version)
        self.dearest_call: float | None = None
        """US dollars, among the calls of this attempt. 0 if they have no price, None before any."""

    @property
    def run(self) -> Run:
        return self._claim.run

    @property
    def lease(self) -> Lease:
        return self._claim.lease

    def holding(self) -> AbstractContextManager[tuple[Session, Judge, Run]]:
        """Open a transaction on the run, with its judge locked."""
        return lifecycle.holding(self.db, self._claim)

    @contextmanager
    def locking_judge(self) -> Iterator[tuple[Session, Judge]]:
        """Like `holding`, but safe while replies are being saved, as it leaves the run alone."""
        with self.db.write() as session:
            yield session, lifecycle.lock_claimed_judge(session, self._claim)

    def check_not_lost(self) -> None:
        """Raise LeaseLostError if the run is known to have moved on. This alone does not block."""
        if self._claim.is_lost:
            raise LeaseLostError

    def unanswered(self) -> list[Question]:
        """The questions that have no judgment yet, in the order in which to ask them."""
        with self.db.read() as session:
            answered = load_verdicts(session, self.run.id)
        every = {question.key: question for question in questions_for(self.version, self.cases)}
        return [every[key] for key in in_asking_order(self.run, every.keys() - answered)]

    def answered_question(self) -> Question | None:
        """Any question that has got through to the model in this run."""
        with self.db.read() as session:
            key = any_answered(session, self.run.id)
        questions = questions_for(self.version, self.cases)
        return next((question for question in questions if question.key == key), None)

    def check_steady(self) -> None:
        """Raise ChangedMidRunError if the verdicts show that the model changed during the run."""
        with self.db.read() as session:
            last = last_complete(session, session.get_one(Judge, self.run.judge))
            if last is None or self.run.reuses_replies:
                return
            verdicts, earlier = (load_verdicts(session, run.id) for run in (self.run, last))
        check_steady(self.run, verdicts, earlier)

    def save(self, answered: Answered) -> None:
        """Read and store replies in one transaction.

        If any is from a second model, they are only paid for, and MixedModelsError is raised.
        """
        paid = [reply for _, reply in answered]
        self.dearest_call = max(self.dearest_call or 0, *(reply.cost_usd or 0 for reply in paid))
        try:
            served = one_served_model([self.run.served_model, *(r.served_model for r in paid)])
        except MixedModelsError:
            self.pay_for(paid)
            raise
        self._store(answered, paid, served)

    def pay_for(self, replies: Sequence[Reply]) -> None:
        """Count the calls and cost of replies that make no judgment."""
        self._store([], replies, self.run.served_model)

    def restart(self) -> None:
        with self.holding() as (session, _, run):
            gathering.restart(session, run, self.db.now())

    def _store(self, kept: Answered, paid: Sequence[Reply], served_model: str | None) -> None:
        run = self.run
        verdicts = [self._reader.read_with_number(reply.text, reply.stop) for _, reply in kept]
        counts = RunCounts(
            run.judged + len(kept), run.calls + len(paid), self._cost(paid), served_model
        )
        # Not `holding`: this runs every few calls, and must not make readers load the judge again.
        with self.db.write() as session:
            run.judge = lock_judge_unchanged(session, run.judge)  # It may have been renamed.
            held = is_held(session, self._claim.lease)
            may_save = held or session.get_one(Run, run.id).state in _CUT_SHORT
            is_new = may_save and gathering.count_replies(session, run, counts)
            if is_new or not held:  # Billed, whoever has the run.
                record_spend(session, run.judge, paid, self.db.now())
            if is_new and kept:
                reply_ids = judging.add_replies(session, run.id, kept)
                judgments = [
                    NewJudgment(question, reply_id, *read)
                    for (question, _), reply_id, read in zip(kept, reply_ids, verdicts, strict=True)
                ]
                judging.add_judgments(session, run, self.version, judgments)
        if may_save:
            run.sqlmodel_update(counts._asdict())
        if not held:
            self._claim.is_lost = True
            raise LeaseLostError

    def _cost(self, paid: Sequence[Reply]) -> float | None:
        """The run's cost with these replies, or None if any call's price is unknown."""
        so_far = self.run.cost_usd if self.run.calls else 0
        return total_cost([so_far, *(reply.cost_usd for reply in paid)])
