"""What each kind of trigger implies for its run: how urgent it is, what it reuses, who pays."""

from enum import IntEnum
from typing import NamedTuple

from monitor.core.triggers import TriggerKind
from monitor.store.tables import Run


class Urgency(IntEnum):
    """A more urgent run is claimed first, and never waits behind less urgent ones."""

    ROUTINE = 0
    CHANGE = 1
    """Its calls go before routine ones, and a run that waits for a batch gives way to it."""
    REQUESTED = 2
    """Someone is waiting, so it also starts without `settle_for`."""


class Reuse(IntEnum):
    """Which earlier replies a run may keep. Each level includes those before it."""

    NOTHING = 0
    FAILED_RUN = 1
    """Those of a failed or cancelled run of the same version, while they are under a day old."""
    RECENT_RUNS = 2
    """Those of any run of the same version, while they are under a day old."""
    LAST_RUN = 3
    """Those of the last complete run at any age, if it is of the same version."""


class Rule(NamedTuple):
    urgency: Urgency
    reuse: Reuse
    lifts_limits: bool = False
    """One such trigger from a person frees the run from `max_runs_per_day`."""
    passes_cap: bool = False
    """A person has said that the run may pass the spending cap. No kind implies it."""
    may_batch: bool = False
    """The run can wait a day for the provider's batch API."""
    is_edit: bool = False
    """The run is withdrawn if the edit is taken back before it starts."""
    doubts_model: bool = False
    """The judge is `unverified` until the run completes."""
    needs_weights: bool = False
    """The run gives figures for today's traffic, even if only some of its cases have a weight."""

    @property
    def is_full_check(self) -> bool:
        """Whether the run needs a fresh reply for every case."""
        return self.reuse < Reuse.RECENT_RUNS


RULES: dict[TriggerKind, Rule] = {
    "first_run": Rule(Urgency.ROUTINE, Reuse.RECENT_RUNS),
    "schedule": Rule(Urgency.ROUTINE, Reuse.FAILED_RUN, may_batch=True),
    "manual": Rule(Urgency.REQUESTED, Reuse.FAILED_RUN, lifts_limits=True),
    "rubric_change": Rule(Urgency.CHANGE, Reuse.RECENT_RUNS, is_edit=True),
    "settings_change": Rule(Urgency.CHANGE, Reuse.RECENT_RUNS, is_edit=True),
    "gold_change": Rule(Urgency.CHANGE, Reuse.LAST_RUN, is_edit=True),
    "model_change": Rule(Urgency.CHANGE, Reuse.NOTHING, doubts_model=True),
    "traffic_shift": Rule(Urgency.CHANGE, Reuse.FAILED_RUN, needs_weights=True),
    "upgrade": Rule(Urgency.CHANGE, Reuse.LAST_RUN),
}


def rule_of(run: Run) -> Rule:
    """What a run's triggers imply together: the highest urgency, and the least reuse."""
    rules = [RULES[kind] for kind in run.kinds]
    return Rule(
        urgency=max(rule.urgency for rule in rules),
        reuse=min(rule.reuse for rule in rules),
        lifts_limits=any(RULES[each.kind].lifts_limits for each in run.triggers if each.by_person),
        passes_cap=any(trigger.over_cap for trigger in run.triggers),
        may_batch=all(rule.may_batch for rule in rules),
        is_edit=all(rule.is_edit for rule in rules),
        doubts_model=any(rule.doubts_model for rule in rules),
        needs_weights=any(rule.needs_weights for rule in rules),
    )


def asks_every_case(running: Run) -> bool:
    """Whether the run is getting a fresh reply for each case, without waiting for a batch."""
    may_reuse = rule_of(running).reuse == Reuse.LAST_RUN or running.reuses_replies
    return not (may_reuse or running.batch)


def is_automatic(run: Run) -> bool:
    """Whether `max_runs_per_day` applies. It does not to what people alone have caused."""
    only_people = all(trigger.by_person for trigger in run.triggers)
    return not (only_people or rule_of(run).lifts_limits)
