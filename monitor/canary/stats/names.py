"""Which model names are news, so that a name that comes and goes queues one run."""

from dataclasses import dataclass, field

_REMEMBERED = 20
_SETTLED_AFTER = 30


@dataclass(slots=True)
class Names:
    measured: str | None
    """The model that served the last complete run."""
    reported: list[str] = field(default_factory=list)
    streak: int = 0
    """Replies in a row from other models."""

    def is_other(self, name: str | None) -> bool:
        return bool(name and self.measured and name != self.measured)

    def announced(self, name: str) -> bool:
        """Note a name, and say whether it is news."""
        if name == self.measured or name in self.reported:
            return False
        self.reported = [*self.reported[1 - _REMEMBERED :], name]
        return True

    def served(self, name: str | None) -> bool:
        """The same for a reply's model. A name that a run once cleared is news when it stays."""
        if not (name and self.is_other(name)):
            self.streak = 0
            return False
        self.streak += 1
        return self.announced(name) or self.streak == _SETTLED_AFTER
