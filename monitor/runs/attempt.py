"""One worker's attempt at a run: what is left to ask, and saving what comes back."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from sqlmodel import Session

from monitor.core.reply import Reply, total_cost
from monitor.core.verdict import VerdictReader
from monitor.runs import judging, lifecycle
from monitor.runs.ask import Question, questions_for
from monitor.runs.judging import NewJudgment
from monitor.runs.lifecycle import Claim, RunCounts
from monitor.store.database import Database
from monitor.store.gold import load_cases
from monitor.store.judges import load_version, lock_judge_unchanged
from monitor.store.judgments import load_verdicts
from monitor.store.leases import LeaseLostError, is_held
from monitor.store.spend import record_spend
from monitor.store.tables import Judge, Run

Answered = Sequence[tuple[Question, Reply]]


class MixedModelsError(Exception):
    def __init__(self, models: set[str]) -> None:
        super().__init__(
            f"replies came from several models ({', '.join(sorted(models))}). "
            "Pin the model, or stop the gateway from spreading its calls."
        )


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

    @property
    def run(self) -> Run:
        return self._claim.run

    def holding(self) -> AbstractContextManager[tuple[Session, Judge, Run]]:
        """Open a transaction on the run, with its judge locked."""
        return lifecycle.holding(self.db, self._claim)

    def unanswered(self) -> list[Question]:
        with self.db.read() as session:
            return questions_for(self.version, self.cases, load_verdicts(session, self.run.id))

    def save(self, answered: Answered) -> None:
        """Read and store replies in one transaction.

        If any is from a second model, they are only paid for, and MixedModelsError is raised.
        """
        paid = [reply for _, reply in answered]
        served = {self.run.served_model, *(reply.served_model for reply in paid)}
        models = {model for model in served if model}
        if len(models) > 1:
            self._store([], paid, self.run.served_model)
            raise MixedModelsError(models)
        self._store(answered, paid, models.pop() if models else None)

    def restart(self) -> None:
        with self.holding() as (session, _, run):
            lifecycle.restart(session, run)

    def _store(self, kept: Answered, paid: Sequence[Reply], served_model: str | None) -> None:
        run = self.run
        verdicts = [self._reader.read(reply.text, reply.stop) for _, reply in kept]
        counts = RunCounts(
            run.judged + len(kept), run.calls + len(paid), self._cost(paid), served_model
        )
        # Not `holding`: this runs every few calls, and must not make readers load the judge again.
        with self.db.write() as session:
            lock_judge_unchanged(session, run.judge)
            held = is_held(session, self._claim.lease)
            record_spend(session, run.judge, paid, self.db.now())  # Billed, whoever has the run.
            if held and lifecycle.count_replies(session, run, counts) and kept:
                reply_ids = judging.add_replies(session, run.id, kept)
                judgments = [
                    NewJudgment(question, reply_id, *read)
                    for (question, _), reply_id, read in zip(kept, reply_ids, verdicts, strict=True)
                ]
                judging.add_judgments(session, run, self.version, judgments)
        if not held:
            raise LeaseLostError
        run.sqlmodel_update(counts._asdict())

    def _cost(self, paid: Sequence[Reply]) -> float | None:
        """The run's cost with these replies, or None if any call's price is unknown."""
        so_far = self.run.cost_usd if self.run.calls else 0
        return total_cost([so_far, *(reply.cost_usd for reply in paid)])
