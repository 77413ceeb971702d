"""What a judge's traffic reports to gauges, the API and the pages."""

from datetime import datetime

from pydantic import BaseModel

from monitor.core.figure import Figure


class Topic(BaseModel):
    """What a part of the uncovered traffic is about, in its own words."""

    share: float
    """Of the last window."""
    terms: list[str]
    examples: list[str]
    received_at: datetime
    """Of the oldest record behind it. The topic goes when retention ends for that record."""


class TrafficStatus(BaseModel):
    last_record_at: datetime
    expected: bool = True
    """False once traffic has been gone so long that its absence is no news."""
    window_records: int = 0
    """Records received in the open window."""
    closed_at: datetime | None = None
    """When the last window closed."""
    shifted_at: datetime | None = None
    shift: str | None = None
    """What was new in the last shift, in words."""
    uncovered: float | None = None
    why_unknown: str | None = None
    """Set while cases or records are too few to rule a gap out. `uncovered` is null or a floor."""
    uncovered_topics: list[Topic] = []
    """What the gold set lacks, the largest first."""
    to_label: int = 0
    corrected_pass_rate: Figure | None = None
    problem: str | None = None
    """Why the figures cannot be brought up to date. They keep their last values."""


class RejectedTraffic(BaseModel):
    """Set while much of what is sent for a judge cannot be used."""

    since: datetime
    reason: str
    """What is wrong and how to mend it, in words that quote no traffic."""


def traffic_doubts(traffic: TrafficStatus | None, rejected: RejectedTraffic | None) -> list[str]:
    """Why nobody can say that the gold set covers what production sends.

    Each reason keeps a judge from `trusted`: otherwise hiding a gap would be as good as closing it.
    """
    doubts = []
    if rejected:
        doubts.append("much of the traffic is rejected, so its uncovered share is unknown")
    if traffic and traffic.why_unknown:
        doubts.append(f"the uncovered share of traffic is unknown, as {traffic.why_unknown}")
    if traffic and traffic.problem:
        doubts.append("the newest traffic cannot be compared, so its uncovered share is unknown")
    return doubts


class Weighted(BaseModel):
    """A run's figures with its cases weighted toward today's traffic."""

    kappa: Figure | None
    false_positive_rate: Figure | None
    effective_cases: float
