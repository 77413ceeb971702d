"""How the sentences of advice write a figure."""

from monitor.core.figure import Figure
from monitor.core.in_words import percent


def with_interval(figure: Figure) -> str:
    """Such as "0.74 (likely 0.67 to 0.80)"."""
    return f"{figure.value:z.2f} (likely {figure.low:z.2f} to {figure.high:z.2f})"


def share_with_interval(figure: Figure) -> str:
    """Such as "27% (likely 17% to 39%)"."""
    return f"{percent(figure.value)} (likely {percent(figure.low)} to {percent(figure.high)})"
