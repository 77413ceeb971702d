"""What differs between kinds of provider. Other modules read this table and never test the name.

A new kind needs its name in `ProviderKind`, a row here, and a row in `providers/connect.py`.
"""

from dataclasses import dataclass
from typing import Literal

ProviderKind = Literal[
    "anthropic", "openai", "http", "python", "recorded", "bedrock", "vertex", "azure"
]


@dataclass(frozen=True, kw_only=True)
class ProviderTraits:
    """The facts about one kind of provider."""

    built_in: bool = False
    """A provider with this name exists without a table in the config."""
    needs_base_url: bool = False
    extra_settings: tuple[str, ...] = ()
    """The settings that this kind takes and some other kinds refuse."""
    url_variable: str | None = None
    """The environment variable that its SDK reads an address from."""
    key_variable: str | None = None
    """The environment variable that holds the key, unless the config names a key or an address."""
    key_header: str = "Authorization"
    key_prefix: str = "Bearer "
    credentials_module: str | None = None
    """The library with which its SDK finds the machine's cloud credentials, if it can use them."""
    takes_prompt: bool = True
    """It is sent a model and a rendered rubric. Otherwise it is sent the case's fields."""
    system_among_messages: bool = False
    """A system turn can stand anywhere among the messages. Otherwise it has a field of its own."""
    cloud: bool = False
    """A cloud resells the model: the model is named in the URL, and there is no Models API."""
    model_is_deployment: bool = False
    """The judge's `model` is a name that the user chose, and only replies name the real model."""
    sampling_api_version: str | None = None
    """The version of the Messages API that still accepts `temperature`, `top_p` and `top_k`."""
    newest_api_since: tuple[int, int] | None = None
    """Claude's releases before this one take only `sampling_api_version` here."""
    seller: str | None
    """The id under which genai-prices lists its prices. None if its calls have no price."""


PROVIDER_KINDS: dict[ProviderKind, ProviderTraits] = {
    "anthropic": ProviderTraits(
        built_in=True,
        extra_settings=("batch", "api_version"),
        url_variable="ANTHROPIC_BASE_URL",
        key_variable="ANTHROPIC_API_KEY",
        sampling_api_version="2023-06-01",
        seller="anthropic",
    ),
    "openai": ProviderTraits(
        built_in=True,
        extra_settings=("api",),
        url_variable="OPENAI_BASE_URL",
        key_variable="OPENAI_API_KEY",
        system_among_messages=True,
        seller="openai",
    ),
    "http": ProviderTraits(
        needs_base_url=True,
        takes_prompt=False,
        seller=None,
    ),
    "python": ProviderTraits(
        extra_settings=("function", "python"),
        takes_prompt=False,
        seller=None,
    ),
    "recorded": ProviderTraits(  # Never called: the verdicts are in the gold files.
        built_in=True,
        takes_prompt=False,
        seller=None,
    ),
    "bedrock": ProviderTraits(
        extra_settings=("region", "api_version"),
        url_variable="ANTHROPIC_BEDROCK_BASE_URL",
        credentials_module="botocore",
        cloud=True,
        sampling_api_version="bedrock-2023-05-31",
        newest_api_since=(4, 7),
        seller="aws",
    ),
    "vertex": ProviderTraits(
        extra_settings=("region", "project", "api_version"),
        url_variable="ANTHROPIC_VERTEX_BASE_URL",
        credentials_module="google.auth",
        cloud=True,
        sampling_api_version="vertex-2023-10-16",
        seller="google",
    ),
    "azure": ProviderTraits(
        needs_base_url=True,
        extra_settings=("api", "api_version"),
        key_header="api-key",
        key_prefix="",
        system_among_messages=True,
        cloud=True,
        model_is_deployment=True,
        seller="azure",
    ),
}
