"""Take the labels that a person gives. They change the gold set, which queues a run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlmodel import Session, col

from monitor.core.errors import InputError
from monitor.core.gold import SKIP, label_reader
from monitor.core.queue_status import QueueStatus
from monitor.core.text import shorten, well_formed
from monitor.core.triggers import Trigger
from monitor.labels.ballot import Ballot
from monitor.labels.gold import merge_labels
from monitor.labels.handouts import recall
from monitor.labels.history import IS_CORRECTION, in_force, label_history
from monitor.labels.offering import refresh_queue
from monitor.replica.context import Context
from monitor.runs.lifecycle import enqueue, make_due, withdraw_if_undone
from monitor.store.judges import load_version, lock_judge
from monitor.store.labels import Label

MAX_LABELS = 1000
MAX_WHY = 500


def give_labels(
    ctx: Context,
    judge_name: str,
    labels: Sequence[tuple[str, object]],
    by: str,
    *,
    why: Mapping[str, str] | None = None,
    blind: bool = False,
) -> int:
    """Take all of the labels or none, and return how many differ from that person's earlier ones.

    Each is the id of an item or a gold case, and a label word. None withdraws the person's label,
    and `skip` abstains. `why` has their reasons by id. `blind` says that they saw neither the
    verdicts nor the labels so far.
    """
    if len(labels) > MAX_LABELS:
        raise InputError(f"Send at most {MAX_LABELS} labels at a time.")
    with _labelling(ctx, judge_name, by, blind=blind) as ballot:
        assert ballot.judge.config
        read = label_reader(ballot.version, ballot.judge.config.gold.values)
        classes = {item: None if word is None else read(word) for item, word in labels}
        return ballot.cast(classes, why or {})


def undo_last_label(ctx: Context, judge_name: str, by: str) -> Label | None:
    """Withdraw the person's last answer in the queue, and hand them its item again.

    Returns that answer, or None if they have given none.
    """
    with _labelling(ctx, judge_name, by, blind=True) as ballot:
        last = last_answer(ballot.session, ballot.judge.name, ballot.by)
        if last is None:
            return None
        if last.label != SKIP and last.item in ballot.file_labels():
            raise InputError("That label is in the gold files now. Correct it under Past labels.")
        ballot.cast({last.item: None}, {})
        recall(ballot.session, ballot.judge.name, [last.item], ballot.by, ballot.now)
        return last


def last_answer(session: Session, judge_name: str, by: str) -> Label | None:
    """The newest of the person's labels and skips in the queue that is still in force."""
    in_queue = ~IS_CORRECTION & col(Label.was).is_(None)
    own = col(Label.by) == by
    newest = label_history(session, judge_name, 1, 0, in_force(judge_name), in_queue, own)
    return next(iter(newest), None)


def person_name(typed: str) -> str:
    """The name under which someone's labels are stored."""
    return shorten(well_formed(typed), 100)


def _ends_a_round(before: QueueStatus | None, after: QueueStatus | None) -> bool:
    return bool(before and after and before.waiting and not after.waiting)


@contextmanager
def _labelling(ctx: Context, judge_name: str, by: str, *, blind: bool) -> Iterator[Ballot]:
    """Open one person's transaction on the labels, and put what they change in force."""
    ctx.standings.one(judge_name)  # Raises for a judge that is not in the config.
    by = person_name(by)
    with ctx.db.write() as session:
        judge = lock_judge(session, judge_name)
        if judge.config is None or judge.version is None:
            raise InputError(f'Judge "{judge_name}" cannot take labels yet: {judge.problem}')
        now = ctx.db.now()
        version = load_version(session, judge.version)
        yield Ballot(session, judge, version, by, now, blind)

        gold_before, queue_before = judge.gold, judge.queue
        merge_labels(session, judge, version)
        refresh_queue(session, judge, now)
        if judge.gold != gold_before:
            evidence = f"labels from {by}"
            trigger = Trigger(kind="gold_change", evidence=evidence, by_person=True, labelled=True)
            run = enqueue(session, judge, trigger, now, wait=ctx.settings.settle_for)
            if _ends_a_round(queue_before, judge.queue):
                make_due(run, now)  # No label can follow, and people are waiting for this run.
            withdraw_if_undone(session, judge, now)
