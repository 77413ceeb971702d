"""Labels given by a person change the gold set, which queues a run."""

from collections.abc import Sequence

from monitor.core.errors import InputError
from monitor.core.gold import label_reader
from monitor.core.text import shorten, well_formed
from monitor.core.triggers import Trigger
from monitor.labels.queries import refresh_gold, save_labels
from monitor.replica.context import Context
from monitor.runs.lifecycle import enqueue, withdraw_if_undone
from monitor.store.judges import load_version, lock_judge
from monitor.traffic.windows import work_of

MAX_LABELS = 1000


def give_labels(
    ctx: Context, judge_name: str, labels: Sequence[tuple[str, object]], by: str
) -> int:
    """Take all of the labels or none, and return how many differ from those in force.

    Each is an item's id and a label word. None withdraws a label; `skip` drops the item.
    """
    ctx.standings.one(judge_name)
    if len(labels) > MAX_LABELS:
        raise InputError(f"Send at most {MAX_LABELS} labels at a time.")
    by, now = shorten(well_formed(by), 100), ctx.db.now()
    with ctx.db.write() as session:
        judge = lock_judge(session, judge_name)
        if judge.config is None or judge.version is None:
            raise InputError(f'Judge "{judge_name}" cannot take labels yet: {judge.problem}')
        version = load_version(session, judge.version)
        read = label_reader(version, judge.config.gold.values)
        classes = {item: None if word is None else read(word) for item, word in labels}
        changed, before = save_labels(session, judge, classes, by, now), judge.gold
        work_of(session, judge).labels += bool(changed)
        refresh_gold(session, judge, version)
        if judge.gold != before:
            trigger = Trigger(kind="gold_change", evidence=f"labels from {by}", by_person=True)
            enqueue(session, judge, trigger, now, wait=ctx.settings.settle_for)
            withdraw_if_undone(session, judge, now)
    return changed
