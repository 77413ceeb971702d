"""What each protocol has to provide. An adapter makes one attempt, and never waits or retries."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, NamedTuple, TypeVar

from pydantic import BeforeValidator, Field

from monitor.core.reply import ModelInfo, Prompt, Stop
from monitor.core.version import Version
from monitor.providers.errors import ProviderError
from monitor.providers.limits import RateLimit

T = TypeVar("T")
TokenCount = Annotated[
    Annotated[int, Field(ge=0, le=10**8)] | None,
    BeforeValidator(lambda count: None if count == -1 else count),  # Some servers' "unknown".
]


class Usage(NamedTuple):
    """The tokens of one call as the provider reported them. None where it did not."""

    input: int | None = None
    """All input, cached or not."""
    output: int | None = None
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour."""


class Completion(NamedTuple):
    """What the model wrote, and why it stopped."""

    text: str
    stop: Stop = "complete"
    fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class AdapterResult(Generic[T]):
    """What a successful attempt gave, with what the provider said about producing it."""

    value: T
    model: str | None = None
    usage: Usage = Usage()  # noqa: RUF009
    limits: Sequence[RateLimit] = ()


class Adapter(ABC):
    """Speaks one protocol. A method raises ProviderError, and nothing else, on any failure."""

    @abstractmethod
    async def complete(
        self, version: Version, prompt: Prompt, cache: bool
    ) -> AdapterResult[Completion]:
        """Ask the judge. `cache` says that more calls with this prefix are about to follow."""

    @abstractmethod
    async def aclose(self) -> None: ...

    async def get_ready(self, version: Version) -> None:  # noqa: B027
        """Do what must come before a call of this version, and is no part of its time."""

    def can_cache(self, version: Version, prompt: Prompt) -> bool:
        """Whether a first call would make later ones cheaper."""
        return False

    async def describe(self, model: str) -> ModelInfo | None:
        """What the Models API says of a model. None where there is no such API."""
        return None

    async def embed(self, model: str, texts: Sequence[str]) -> AdapterResult[list[list[float]]]:
        """A vector for each text, in order."""
        raise ProviderError(
            "rejected", 'This provider has no embeddings. Use one of kind "openai" or "azure".'
        )
