"""Why a run was queued."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict

TriggerKind = Literal[
    "first_run",
    "schedule",
    "manual",
    "rubric_change",
    "settings_change",
    "gold_change",
    "model_change",
    "traffic_shift",
    "upgrade",
]
"""What each kind implies for its run is in `runs.rules`."""
_KEPT_PER_KIND = 10


class Trigger(BaseModel):
    """One reason for a run, with its evidence in words."""

    model_config = ConfigDict(frozen=True)

    kind: TriggerKind
    evidence: str
    by_person: bool = False
    """Someone asked for the run or gave a label, so it cannot be part of a loop."""
    labelled: bool = False
    """They gave or corrected labels, so the run is part of a sitting."""
    over_cap: bool = False
    """They also said that the run may pass the spending cap."""


def joined(*groups: Iterable[Trigger]) -> list[Trigger]:
    """All triggers once each, in order, keeping only the newest few of each kind."""
    every = list(dict.fromkeys(trigger for group in groups for trigger in group))
    return [
        trigger
        for position, trigger in enumerate(every)
        if sum(later.kind == trigger.kind for later in every[position:]) <= _KEPT_PER_KIND
    ]
