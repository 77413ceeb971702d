"""What the features add to a run as it completes. They import `runs`, so they are passed in."""

from collections.abc import Callable
from typing import NamedTuple

from sqlmodel import Session

from monitor.core.comparison import Measured
from monitor.core.track_record import TrackRecord
from monitor.core.traffic_status import Weighted
from monitor.store.database import Database
from monitor.store.tables import Judge, Run


class Hooks(NamedTuple):
    """By default, nothing is added."""

    weighted_figures: Callable[[Database, Run, Measured], Weighted | None] = lambda *_: None
    """Gives the run's figures for today's traffic. It is called outside any transaction."""
    check_model: Callable[[Session, Judge, Run], bool | None] = lambda *_: None
    """Gives `Run.model_changed`, in the transaction that then completes the run."""
    completed: Callable[[Session, Judge, Run, TrackRecord], None] = lambda *_: None
    """Follows in the same transaction, before the run's status is noted."""
