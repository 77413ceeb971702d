"""What calls cost, as genai-prices computes it from its own table. An unknown price is None."""

import re
import time
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from monitor.core.provider_kinds import PROVIDER_KINDS, ProviderKind
from monitor.core.version import Version
from monitor.providers.adapter import Usage

if TYPE_CHECKING:
    from genai_prices import types

_BATCH_SHARE = 0.5
"""Every model is half price in a batch, which the table says only of the newer ones."""
_SELLERS_BEHIND_GATEWAYS = ("anthropic", "openai")
_SNAPSHOT_SUFFIX = re.compile(r"-(latest|0|\d{4}|\d{8}|\d{4}-\d\d-\d\d)$")
PRICED_AS = {
    "simulated-small": "claude-haiku-4-5",
    "simulated-ranker": "claude-haiku-4-5",
    "simulated-large": "claude-sonnet-4-5",
    "simulated-next": "claude-sonnet-4-5",
    "simulated-max": "claude-opus-4-5",
}
"""The demo's made-up models, and the real ones whose list prices they borrow."""


class _Listing(NamedTuple):
    """One model's entry in the price table."""

    seller: "types.Provider"
    model: "types.ModelInfo"


def price(
    version: Version, input_tokens: int | None, output_tokens: int | None, *, batch: bool = False
) -> float | None:
    """US dollars for one uncached call of this judge."""
    usage = Usage(input_tokens, output_tokens)
    return cost(version.provider_kind, version.provider_url, version.model, usage, batch=batch)


def cost(
    kind: ProviderKind, url: str | None, model: str, usage: Usage, *, batch: bool = False
) -> float | None:
    """US dollars for one call, with cache reads and writes at their own rates."""
    return _cost_in_hour(kind, url, model, usage, batch, int(time.time() // 3600))


@lru_cache(maxsize=4096)
def _cost_in_hour(
    kind: ProviderKind, url: str | None, model: str, usage: Usage, batch: bool, hour: int
) -> float | None:
    """The cost at the prices of this hour since 1970, as some change by date or time of day.

    The library's sum is about a tenth of a call's CPU time, and short replies repeat their counts.
    """
    if usage.input is None or usage.output is None:
        return None
    listing = _find_listing(kind, url, model)
    if listing is None:
        return None
    import genai_prices

    # The library refuses a total that is less than its parts, which some servers report.
    cache_write = max(usage.cache_write, usage.cache_write_1h)
    tokens = genai_prices.Usage(
        input_tokens=max(usage.input, usage.cache_read + cache_write),
        output_tokens=usage.output,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=cache_write,
        cache_write_1h_tokens=usage.cache_write_1h,
    )
    calculation = listing.model.calc_price(
        tokens,
        listing.seller,
        genai_request_timestamp=datetime.fromtimestamp(hour * 3600, UTC),
    )
    if calculation.model_price.input_mtok is None:
        return None  # The table names the model, but gives no price for its tokens.
    return float(calculation.total_price) * (_BATCH_SHARE if batch else 1)


def load_table() -> None:
    """Load the price table now, which blocks. Otherwise the first look-up loads it."""
    from genai_prices.data_snapshot import get_snapshot

    get_snapshot()


@lru_cache(maxsize=1024)
def _find_listing(kind: ProviderKind, url: str | None, name: str) -> _Listing | None:
    """The entry for a model, from the seller that calls to this address go to."""
    traits = PROVIDER_KINDS[kind]
    if traits.seller is None:
        return None
    if url is None or traits.cloud:
        return _look_up(name, seller=traits.seller)
    return _look_up(name, url=url) or _behind_a_gateway(PRICED_AS.get(name, name))


def _behind_a_gateway(name: str) -> _Listing | None:
    """The entry with exactly this name, apart from a date, for an address that the table lacks.

    The table matches names loosely, and would give "claude-sonnet-4-5-distilled" on a local server
    the price of the model that it imitates.
    """
    for seller in _SELLERS_BEHIND_GATEWAYS:
        listing = _look_up(name, seller=seller)
        if listing and _undated(listing.model.id) == _undated(name):
            return listing
    return None


def _undated(name: str) -> str:
    return _SNAPSHOT_SUFFIX.sub("", name)


def _look_up(name: str, *, seller: str | None = None, url: str | None = None) -> _Listing | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        return _Listing(*get_snapshot().find_provider_model(name, None, seller, url))
    except LookupError:
        return None
