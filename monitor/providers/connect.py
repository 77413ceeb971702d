"""Which adapter serves each kind of provider."""

from pkgutil import resolve_name

from monitor.config.provider import ProviderConfig
from monitor.core.provider_kinds import ProviderKind
from monitor.providers import prices
from monitor.providers.adapter import Adapter
from monitor.providers.errors import ProviderError

ADAPTERS: dict[ProviderKind, str] = {
    "anthropic": "monitor.providers.claude:for_anthropic",
    "openai": "monitor.providers.chat:for_openai",
    "http": "monitor.providers.service:ServiceAdapter",
    "python": "monitor.providers.function:FunctionAdapter",
    "bedrock": "monitor.providers.claude:for_bedrock",
    "vertex": "monitor.providers.claude:for_vertex",
    "azure": "monitor.providers.chat:for_azure",
}
"""What to call with the config. Given by name, because an SDK takes a second to import."""


def connect(config: ProviderConfig) -> Adapter:
    """Build the provider's adapter, and load its SDK and the price table. Blocking."""
    if config.kind not in ADAPTERS:
        raise ProviderError("rejected", f'There is no adapter for provider kind "{config.kind}".')
    if config.traits.seller:
        prices.load_table()
    try:
        adapter: Adapter = resolve_name(ADAPTERS[config.kind])(config)
    except (ValueError, OSError) as error:  # No region, a bad proxy address, no certificates.
        raise ProviderError("rejected", f"The provider cannot be set up: {error}") from None
    return adapter
