"""New areas of traffic, each judged on its own labels so that older cases cannot dilute them."""

from datetime import datetime

from pydantic import BaseModel

from monitor.core.summary import Figures, PassCounts


class AreaFigures(Figures):
    """The figures of the cases that were drawn from one area."""

    passes: PassCounts | None = None
    missed: int = 0
    """Cases with a wrong or invalid verdict."""


class Area(BaseModel):
    """A gap that traffic has shown, with what its labels say of the judge."""

    found_at: datetime
    needs_evidence: bool
    """It is wider than `max_uncovered`, and has records that nobody has labelled."""
    figures: AreaFigures = AreaFigures(cases=0)
