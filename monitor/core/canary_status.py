"""What a judge's canary reports to gauges, the API and the pages."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from monitor.core.figure import Figure

Phase = Literal["learning", "watching", "suspicious", "alarmed"]


class CanaryStatus(BaseModel):
    """Judges that share a canary have the same, apart from `phase` and `repeat_noise`."""

    phase: Phase = "learning"
    started_at: datetime
    period_seconds: float | None = None
    """The time between scheduled calls."""
    judges: int = 1
    """How many judges share it. A judge's criteria count as one."""
    ticked_at: datetime | None = None
    """Scheduled calls up to this time have been made."""
    hurrying: bool = True
    """It may have calls to make that do not wait for its schedule."""
    last_success_at: datetime | None = None
    repeat_noise: Figure | None = None
    calls: int = 0
    error: str | None = None
    """Why the last calls all failed."""
