"""What a judge's label queue reports to the API and the pages."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from monitor.core.reason import Reason, plain

Purpose = Literal["gap", "gold", "audit"]
"""Why records were drawn, in the order that the queue offers them."""
QueueAdvice = Literal["label", "measuring", "stop", "too_close", "exhausted"]

MEASURING = "The run on the labels so far decides whether more are needed."
HELD_UP = "The run on the labels so far is held up, and the judge's page says why."
_GO_TO_THE_QUEUE = re.compile(r"label [^:]* queue")
_QUEUE_IS_EMPTY = "the queue has no record left, so send more traffic or label the skipped ones"
_TOO_CLOSE = "it is too close to call, so improve the judge or ease the threshold"


class QueueStatus(BaseModel):
    """Whether to go on labelling. It gives away no verdict, so labellers may see it."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    advice: QueueAdvice
    """`measuring`: wait for the run on the last labels. `exhausted`: no record is left to offer."""
    why: str
    """The reason for the advice, as a sentence."""
    purposes: list[Purpose] = []
    """What the wanted labels are for: a new area of traffic, the gold set, or the audit."""
    waiting: int = 0
    """The items on offer now."""
    remaining: int = 0
    """About how many more labels it will take, those on offer included."""

    def reworded(self, reason: str) -> str:
        """A reason for a status, which sends nobody to a queue that has nothing for them."""
        instead = {"exhausted": _QUEUE_IS_EMPTY, "too_close": _TOO_CLOSE}.get(self.advice)
        if instead is None:
            return reason
        return Reason(*(_GO_TO_THE_QUEUE.sub(instead, each) for each in (reason, plain(reason))))


class TendedQueue(QueueStatus):
    """A queue's status as it is stored, with what the upkeep of traffic needs to know."""

    has_unsound_area: bool = False
    """The judge is bad in some new area, or not yet shown to be sound there."""
    lacks_records: bool = False
    """The gold set's draw has fewer records left than it wants to offer."""
    searched_at: datetime | None = None
    """When traffic was last searched for more, if it had too few."""
