"""Ask a provider directly, with no run around it."""

import asyncio
from contextlib import asynccontextmanager

from monitor.config.provider import ProviderConfig
from monitor.core.prompt import Template
from monitor.core.provider_kinds import PROVIDER_KINDS
from monitor.core.version import Version
from monitor.providers.configured import Providers

MODEL = "claude-sonnet-5"
_PLACES = {"bedrock": {"region": "us-east-1"}, "vertex": {"region": "global", "project": "demo"}}

KINDS_WITH_AN_ADDRESS = [kind for kind in PROVIDER_KINDS if kind not in ("python", "recorded")]


def config_for(server, kind, **settings):
    """The kind "responses" stands for OpenAI's Responses API."""
    if kind == "responses":
        return config_for(server, "openai", api="responses", **settings)
    url = {"openai": server.openai_url, "http": server.service_url}.get(kind, server.url)
    return ProviderConfig(**{"kind": kind, "base_url": url, **_PLACES.get(kind, {}), **settings})


def version_for(config, **fields):
    usual = {"model": MODEL, "rubric": "Grade {{answer}}"}
    usual["provider_api"] = "responses" if config.api == "responses" else None
    return Version(provider_kind=config.kind, provider_url=config.url, **usual | fields)


@asynccontextmanager
async def opened(config):
    providers = Providers({"tested": config})
    try:
        yield providers.get("tested")
    finally:
        await providers.aclose()


def with_provider(config, use):
    """The result of awaiting `use(provider)`."""

    async def main():
        async with opened(config) as provider:
            return await use(provider)

    return asyncio.run(main())


async def ask_about(provider, version, answer="this"):
    prompt = Template(version).render({"answer": answer})
    return await provider.ask(version, prompt, judge="judge", awaited=True)


def ask(config, **fields):
    return with_provider(config, lambda p: ask_about(p, version_for(config, **fields)))
