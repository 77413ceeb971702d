"""What a judge's label queue reports to the API and the pages."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Purpose = Literal["gap", "audit", "gold"]
"""Why records were drawn, in the order that the queue offers them."""
Advice = Literal["label", "measuring", "stop", "too_close", "exhausted"]


class QueueStatus(BaseModel):
    """Whether to go on labelling. It gives away no verdict, so labellers may see it."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    advice: Advice
    """`measuring`: wait for the run on the last labels. `exhausted`: no record is left to offer."""
    why: str
    """The advice as a sentence."""
    purposes: list[Purpose] = []
    """What the wanted labels are for: a new area of traffic, the audit, or the gold set."""
    waiting: int = 0
    """The items on offer now."""
    remaining: int = 0
    """About how many more labels it will take, those on offer included."""


class TendedQueue(QueueStatus):
    """A queue's status as it is stored, with what tells when to work it out again."""

    inputs: str | None = None
    """A hash of what it was worked out from."""
    lacks_records: bool = False
    """The gold set's draw has fewer records left than it wants to offer."""
