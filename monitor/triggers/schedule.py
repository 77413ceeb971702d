"""Queue runs at cron slots. The last one served is stored, so none is missed or served twice."""

from datetime import datetime

from apscheduler.schedulers.base import BaseScheduler
from apscheduler.triggers.base import BaseTrigger

from monitor.core.cron import next_slot
from monitor.core.triggers import Trigger
from monitor.labels.averaging import admit_waiting_cases
from monitor.replica.context import Context
from monitor.runs.lifecycle import enqueue
from monitor.store.database import CLOCK_SLACK
from monitor.store.judges import lock_judge
from monitor.store.tables import Judge

_JOB_PREFIX = "slots "


class CronSlots(BaseTrigger):  # type: ignore[misc]
    """Fires as real cron does. APScheduler's own counts weekdays and repeats hours otherwise."""

    def __init__(self, schedule: str, timezone: str) -> None:
        self.schedule = schedule
        self.timezone = timezone

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return next_slot(self.schedule, self.timezone, now)


def plan_slots(ctx: Context, scheduler: BaseScheduler) -> None:
    """Have the scheduler wake at the slots of every schedule in force, and of no other."""
    wanted = {
        f"{_JOB_PREFIX}{config.schedule} {config.timezone}": config
        for standing in ctx.standings.all()
        if (config := standing.config)
    }
    present = {job.id for job in scheduler.get_jobs() if job.id.startswith(_JOB_PREFIX)}
    for job in present - wanted.keys():
        scheduler.remove_job(job)
    for job in wanted.keys() - present:
        slots = CronSlots(wanted[job].schedule, wanted[job].timezone)
        scheduler.add_job(serve_slots, slots, [ctx], id=job, replace_existing=True)


def serve_slots(ctx: Context) -> None:
    """Queue one run for each judge that is owed any number of slots."""
    now = ctx.db.now()
    for standing in ctx.standings.all():
        if not (_slot_owed(standing.judge, now) or _clock_went_back(standing.judge, now)):
            continue
        with ctx.db.write() as session:
            judge = lock_judge(session, standing.name)
            if slot := _slot_owed(judge, now):
                trigger = Trigger(kind="schedule", evidence=f"slot {slot:%Y-%m-%d %H:%M:%S} UTC")
                admit_waiting_cases(session, judge)
                enqueue(session, judge, trigger, now)
            if slot or _clock_went_back(judge, now):
                judge.last_slot_at = now
        ctx.wake_worker()


def _slot_owed(judge: Judge, now: datetime) -> datetime | None:
    """The first slot that has passed and has not been served."""
    if judge.config is None:
        return None
    slot = next_slot(judge.config.schedule, judge.config.timezone, judge.last_slot_at)
    return slot if slot <= now else None


def _clock_went_back(judge: Judge, now: datetime) -> bool:
    return judge.last_slot_at > now + CLOCK_SLACK
