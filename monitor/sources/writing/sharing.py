"""The other judges that read a judge's gold files. None of them may gain a label by an export."""

from collections.abc import Mapping

from monitor.config.gold import GoldConfig
from monitor.config.values import Source
from monitor.core.records import within


class Sharing:
    """Who else is on a judge's files, given the gold table of every other judge."""

    def __init__(self, judge: str, config: GoldConfig, others: Mapping[str, GoldConfig]) -> None:
        self._judge = judge
        self._first = config.path[0]
        self._others = others
        sharers = [o for o in others.values() if any(_reads(o, source) for source in config.path)]
        self.shares_files = bool(sharers)
        self.shares_labels = any(_shares_labels(config, other) for other in sharers)

    def judges_of(self, source: Source) -> tuple[str, ...]:
        """The judges to keep a file's rows to, if a judge on the first file would gain them."""
        readers = [name for name, other in self._others.items() if _reads(other, source)]
        would_gain = any(
            _reads(other, self._first) and not _reads(other, source)
            for other in self._others.values()
        )
        return (self._judge, *readers) if would_gain else ()


def _reads(config: GoldConfig, source: Source) -> bool:
    return _place(source) in map(_place, config.path)


def _place(source: Source) -> tuple[object, str | None]:
    return source.path.resolve() if source.path else str(source), source.field


def _shares_labels(config: GoldConfig, other: GoldConfig) -> bool:
    """Whether another judge would find a label for itself in a row that was added for this one."""
    pairs = ((one, two) for one in config.label for two in other.label)
    return other.first_wins or any(within(one, two) or within(two, one) for one, two in pairs)
