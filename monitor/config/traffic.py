"""The `[judges.NAME.traffic]` table and its sub-tables."""

from pydantic import Field

from monitor.config.values import (
    Seconds,
    Share,
    Table,
    WordList,
    duration,
)


class OtelConfig(Table):
    match: dict[str, str | int | bool] = {}
    """Resource or span attributes that a span must have."""
    input: str | None = None
    """The field that receives the span's input."""
    output: str | None = None
    """The field that receives the span's output."""


class EmbeddingsConfig(Table):
    provider: str = "openai"
    """A provider of kind `openai` or `azure`."""
    model: str
    """The embedding model."""


class TrafficConfig(Table):
    fields: WordList = ()
    """The fields to compare. By default, every field that the rubric uses."""
    window: Seconds = duration("24h")
    """A window closes once it is this old and holds `min_records`."""
    min_records: int = Field(200, ge=10)
    """The fewest records that make a window."""
    max_uncovered: Share = 0.1
    """With more traffic than this outside the gold set, the judge is `inconclusive`."""
    audit_per_month: int = Field(50, ge=0)
    """How many records with a verdict the label queue offers each month, to audit production."""
    retention: Seconds = duration("30d")
    """How long the text of a window's sample is kept."""
    otel: OtelConfig | None = None
    """Which OpenTelemetry spans are this judge's traffic."""
    embeddings: EmbeddingsConfig | None = None
    """Compare traffic by embeddings instead of by its words."""
