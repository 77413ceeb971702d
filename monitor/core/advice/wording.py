"""How the sentences of advice write a figure."""

from monitor.core.figure import Figure


def with_interval(figure: Figure) -> str:
    """Such as "0.74 (0.67 to 0.80)"."""
    return f"{figure.value:z.2f} ({figure.low:z.2f} to {figure.high:z.2f})"
