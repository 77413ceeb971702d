"""The providers of the config now in force."""

from monitor.config.provider import ProviderConfig
from monitor.core.version import Version
from monitor.providers.errors import ProviderError
from monitor.providers.provider import Provider

__all__ = ["Provider", "Providers"]

_TUNING = {"max_concurrency", "max_share", "timeout", "batch", "canary_every"}
"""Settings that change without a new connection, and so without forgetting the pace."""


class Providers:
    """Every configured provider by name, kept across reloads of the config."""

    def __init__(self, configs: dict[str, ProviderConfig]) -> None:
        self._providers: dict[str, Provider] = {}
        self._replaced: list[Provider] = []
        self._replicas = 1
        self.update(configs)

    def update(self, configs: dict[str, ProviderConfig]) -> None:
        """Take in a new config. A provider that is replaced stays open for its calls under way."""
        before = dict(self._providers)
        after = {}
        for name, config in configs.items():
            if name in before and _connection(before[name].config) == _connection(config):
                after[name] = before.pop(name)
                after[name].config = config
            else:
                after[name] = Provider(name, config)
        self._providers = after
        self._replaced += before.values()
        self.share_between(self._replicas)

    @property
    def configs(self) -> dict[str, ProviderConfig]:
        return {name: provider.config for name, provider in self._providers.items()}

    def share_between(self, replicas: int) -> None:
        """Divide the rate of background calls between this many processes, this one included."""
        self._replicas = replicas
        for provider in self._providers.values():
            provider.share_between(replicas)

    def get(self, name: str) -> Provider:
        if name not in self._providers:
            raise ProviderError("rejected", f'The config has no provider "{name}". Add it.')
        return self._providers[name]

    def serves(self, name: str, version: Version) -> bool:
        """Whether this process would send the version's calls where the version says."""
        provider = self._providers.get(name)
        if provider is None:
            return False
        place = (provider.config.kind, provider.config.url, provider.config.function)
        return place == (version.provider_kind, version.provider_url, version.function)

    async def aclose(self) -> None:
        for provider in (*self._providers.values(), *self._replaced):
            await provider.aclose()


def _connection(config: ProviderConfig) -> dict[str, object]:
    return config.model_dump(exclude=_TUNING)
