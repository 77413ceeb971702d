"""After an upgrade, read each judge's last replies again, and queue a run if any verdict moves.

That run makes no call, and the runs before it keep their figures.
"""

from monitor.canary.queries import forget_replies
from monitor.core.cases import QuestionKey, Verdicts
from monitor.core.phrases import counted
from monitor.core.reader_revision import READER_REVISION
from monitor.core.triggers import Trigger
from monitor.core.verdict import SlowPatternError
from monitor.judges.standing import Standing
from monitor.replica.context import Context
from monitor.runs import gathering, lifecycle
from monitor.runs.rereading import read_again
from monitor.store.judges import lock_judge
from monitor.store.judgments import load_verdicts
from monitor.store.tables import Run

_READS = "this release reads"
_RARE = 0.05
"""Past this share of moved verdicts, any question's next reply may well read differently."""


def read_old_replies_again(ctx: Context) -> None:
    """Do so for each judge whose last run was read by another release. Blocking."""
    for standing in ctx.standings.all():
        last = standing.last
        if last and last.read_with != READER_REVISION and not _will_run(standing):
            _read_run_again(ctx, standing, last)


def _will_run(standing: Standing) -> bool:
    """Whether the finding has been made already, and its run is on its way."""
    pending = filter(None, (standing.queued, standing.running, standing.failed))
    triggers = (trigger for run in pending for trigger in run.triggers)
    return any(each.kind == "upgrade" and each.evidence.startswith(_READS) for each in triggers)


def _read_run_again(ctx: Context, standing: Standing, last: Run) -> None:
    stored, moved = _verdicts_and_those_that_move(ctx, standing, last)
    with ctx.db.write() as session:
        judge = lock_judge(session, standing.name)
        if judge.last_run_id != last.id:
            return
        if not moved:
            gathering.note_reading(session.get_one(Run, last.id))
            return
        any_may_move = len(moved) > _RARE * len(stored)
        forget_replies(session, judge.name, last.version, stored if any_may_move else moved)
        evidence = f"{_READS} {counted(len(moved), 'verdict')} of run {last.id} otherwise"
        lifecycle.enqueue(session, judge, Trigger(kind="upgrade", evidence=evidence), ctx.db.now())


def _verdicts_and_those_that_move(
    ctx: Context, standing: Standing, last: Run
) -> tuple[Verdicts, set[QuestionKey]]:
    assert standing.last_version
    with ctx.db.read() as session:
        stored = load_verdicts(session, last.id)
        try:
            now = read_again(session, last.id, standing.last_version)
        except SlowPatternError:
            return stored, set(stored)  # The run that this queues will fail, and say why.
    return stored, {question for question, read in now.items() if read.verdict != stored[question]}
