"""What the analysis of a window finds, as it is handed over to be stored."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from monitor.core.traffic_status import Topic
from monitor.labels.added_cases import AddedCases
from monitor.traffic.queueing import SampledRecord
from monitor.traffic.tables import GoldWeights


class Quotes(NamedTuple):
    """Typical terms and examples of what is new in a window."""

    text: str
    received_at: datetime
    """Of the oldest record that may be quoted."""


@dataclass
class ShiftTest:
    """The result of holding a new window against earlier traffic."""

    remembered: list[int]
    """The windows to keep, this one included."""
    profiles: dict[int, bytes]
    """Of this window, and of the earlier ones that have been cut down."""
    era_openers: list[int]
    """Those of them in which a shift began, or that nothing earlier can be compared with."""
    shift: str | None
    """What changed, in words that hold nothing of the traffic's text."""
    quotes: Quotes | None = None


@dataclass
class Findings:
    shift_test: ShiftTest | None = None
    """None for a window that had been compared before."""
    uncovered: float | None = None
    """None when it is unknown, and when no compared field is one that the gold cases have."""
    why_unknown: str | None = None
    gap_window: int | None = None
    """The window whose era brought the largest gap."""
    topics: list[Topic] = field(default_factory=list)
    """What the gaps are about."""
    sample: list[SampledRecord] = field(default_factory=list)
    """The window's records that still have their text, in random order."""
    in_areas: list[AddedCases] = field(default_factory=list)
    """The gold files' newer cases that lie in each area."""
    weights: GoldWeights | None = None
