"""The parts that one process shares between its triggers, workers and routes."""

import asyncio
import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Self

from monitor.config.load import Config
from monitor.config.settings import Settings
from monitor.judges.standings import Standings
from monitor.providers.pool import Providers
from monitor.store.database import Database


@dataclass
class Context:
    settings: Settings
    """Replaced on every reload, so read it afresh."""
    db: Database
    providers: Providers
    replica: str = field(default_factory=lambda: secrets.token_hex(8))
    wake_worker: Callable[[], object] = lambda: None
    """Spares a run that was just queued the wait for the worker's next look. Safe in any thread."""
    chores: dict[Hashable, asyncio.Task[None]] = field(default_factory=dict)
    """Background work in flight, which is cancelled at shutdown."""
    standings: Standings = field(init=False)

    def __post_init__(self) -> None:
        self.standings = Standings(self.db)

    @classmethod
    def open(cls, config: Config) -> Self:
        return cls(config.settings, Database.open(config.settings), Providers(config.providers))
