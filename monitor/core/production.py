"""What an audit shows of the judge that production runs."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

from monitor.core.figure import Figure
from monitor.core.in_words import against_limit
from monitor.core.reason import Reason
from monitor.core.thresholds import TrustThresholds, beyond


class Production(BaseModel):
    """Production's own verdicts against blind labels of a random sample of its records."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    labels: int
    drawn_at: datetime
    version: str
    """The version that was in force then. The audit says nothing of any other."""
    pass_rate: Figure | None = None
    """The share of production that humans would pass. Null if traffic has outgrown the audit."""
    wrong_pass_share: Figure | None = None
    """How much of what production passed the humans reject."""
    false_positive_rate: Figure | None = None
    """How much of what the humans reject production passed."""
    agreement: Figure | None = None
    """The share of production's verdicts that the humans agree with."""
    difference: Figure | None = None
    """The share of the records on which the monitored judge differs from production."""
    differs: bool = False
    """That share is more than repeat noise explains, so production runs another judge."""

    def faults(self, thresholds: TrustThresholds) -> list[str]:
        """The reason, if the whole interval of the false-positive rate is past its limit."""
        rate, limit = self.false_positive_rate, thresholds.max_false_positive_rate
        if rate is None or rate.low <= limit:
            return []
        source = f"by the {self.labels} labels of the audit of {self.drawn_at:%Y-%m-%d}"
        in_words = against_limit("false_positive_rate", rate.value, limit)
        exact = f"in production, false-positive rate {beyond(rate.value, limit)}, {source}"
        return [Reason(exact, f"in production, {source}, {in_words}")]
