"""One sitting of labelling makes one run in the history.

New labels are measured within seconds, since the queue's advice rests on the verdicts. Each such
run takes the place of the sitting's last one, and is held against the run before the sitting.
"""

from datetime import timedelta

from sqlmodel import Session

from monitor.store.tables import Run

LONGEST_PAUSE = timedelta(minutes=30)


def continues_sitting(run: Run, last: Run) -> bool:
    """Whether a run only adds more labels to the `last` complete one, soon after it."""
    assert last.finished_at
    return (
        _is_for_labels(run)
        and _is_for_labels(last)
        and run.version == last.version
        and not last.model_changed
        and run.queued_at - last.finished_at <= LONGEST_PAUSE
    )


def run_before(session: Session, run: Run, last: Run | None) -> Run | None:
    """The run that this one follows in the history, given the `last` complete one."""
    if last is None or not continues_sitting(run, last):
        return last
    return session.get(Run, last.previous_id) if last.previous_id else None


def _is_for_labels(run: Run) -> bool:
    return all(trigger.labelled for trigger in run.triggers)
