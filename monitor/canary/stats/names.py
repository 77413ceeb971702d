"""Which model names should queue a run, so that a name that comes and goes queues only one."""

from dataclasses import dataclass, field

_REMEMBERED = 20
_SETTLED_AFTER = 30
"""After this many replies in a row from other models, the change counts as lasting."""


@dataclass(slots=True)
class ModelNames:
    """The model names that one judge has met. Stored as JSON."""

    measured: str | None
    """The model that served the last complete run."""
    reported: list[str] = field(default_factory=list)
    """The latest other names that have already queued a run."""
    streak: int = 0
    """Replies in a row from other models."""

    def is_other(self, name: str | None) -> bool:
        """Whether the name is known to differ from the last run's."""
        return bool(name and self.measured and name != self.measured)

    def note_announced(self, name: str) -> bool:
        """Note a name from the Models API. True the first time that another name is seen."""
        if name == self.measured or name in self.reported:
            return False
        self.reported = [*self.reported[1 - _REMEMBERED :], name]
        return True

    def note_served(self, name: str | None) -> bool:
        """Note a reply's model. True the first time for another name, and again if it stays."""
        if not (name and self.is_other(name)):
            self.streak = 0
            return False
        self.streak += 1
        return self.note_announced(name) or self.streak == _SETTLED_AFTER
