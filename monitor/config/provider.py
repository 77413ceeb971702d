"""The `[providers.NAME]` table."""

import os
import re
import sys
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, ValidationInfo, model_validator

from monitor.config.secrets import remember_secrets_in
from monitor.config.values import Seconds, Table, Url, Variable, duration
from monitor.core.address import without_secrets
from monitor.core.provider_kinds import PROVIDER_KINDS, ProviderKind, ProviderTraits

_FUNCTION = re.compile(r"(?![\w.]*\.py:)\w+(\.\w+)*:\w+(\.\w+)*")


class ProviderConfig(Table):
    kind: ProviderKind
    """The protocol. `openai` is any compatible server; `http` is your own judge service, and
    `python` your own function.
    """
    base_url: Url | None = None
    """The address, as that SDK takes it. A key in its query is sent, but never stored or shown."""
    api_key_env: Variable | None = None
    """The variable that holds the key. With a `base_url` there is no default."""
    max_concurrency: int = Field(64, ge=1, le=1024)
    """A ceiling on calls in flight, shared fairly by the provider's judges."""
    max_share: float | None = Field(None, gt=0, le=1)
    """The most that the monitor may use of the provider's rate limit.

    Without it: all of the limit while a person waits, and half of it for other work.
    """
    timeout: Seconds = duration("5m")
    """How long one call may take."""
    batch: bool = False
    """Send scheduled runs through Anthropic's half-price batch API."""
    prompt_cache: bool = True
    """Have Claude cache a long prefix that is the same for every case."""
    canary_every: Seconds | None = None
    """How often the canary that a model's judges share makes one call.

    Without it: once an hour for every two judges, at least once and at most six times.
    """
    region: str | None = None
    """Bedrock and Vertex: the cloud region."""
    project: str | None = None
    """Vertex: the project id."""
    api_version: str | None = None
    """Anthropic's API version, or Azure's `api-version`."""
    api: Literal["chat", "responses"] | None = None
    """OpenAI and Azure: `responses` calls the Responses API in place of chat completions."""
    function: str | None = None
    """Python: the judge, as `module:name`. The module is beside the config file, or on the path."""
    python: Path | None = None
    """Python: the interpreter that runs the function, if not the monitor's own."""

    _folder: Path = Path()

    @model_validator(mode="after")
    def _names_its_function(self, info: ValidationInfo) -> Self:
        if "function" not in self.traits.extra_settings:
            return self
        if not _FUNCTION.fullmatch(self.function or ""):
            raise ValueError(
                'a provider of kind "python" needs a function as module:name. '
                'For grade in graders.py, write function = "graders:grade"'
            )
        if self.base_url or self.api_key_env:
            raise ValueError(
                "a function finds its own address and key. Remove base_url and api_key_env"
            )
        if info.context:
            self._folder = info.context["folder"]
        return self

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.traits.needs_base_url and not self.base_url:
            raise ValueError(f'a provider of kind "{self.kind}" needs a base_url')
        for setting in type(self).model_fields:
            kinds = _kinds_with_extra(setting)
            if kinds and self.kind not in kinds and getattr(self, setting):
                raise ValueError(f"{setting} is only for kind {' or '.join(kinds)}. Remove it")
        return self

    @model_validator(mode="after")
    def _leaves_out_the_path_of_a_call(self) -> Self:
        """Refuse an address that ends in what OpenAI's SDK adds to it, as Azure's portal gives."""
        if not (self.base_url and "api" in self.traits.extra_settings):
            return self
        address = urlsplit(without_secrets(self.base_url))
        path = address.path.rstrip("/")
        base = re.sub(r"/(chat/completions|responses|embeddings)$", "", path)
        if self.traits.model_is_deployment:
            base = re.sub(r"(?<=/openai)/deployments/[^/]+$", "", base)
        if base == path:
            return self
        api = ' and api = "responses"' if path.endswith("/responses") else ""
        raise ValueError(
            f'base_url ends in "{path.removeprefix(base)}", which each call adds itself. '
            f'Write base_url = "{address._replace(path=base).geturl()}"{api}'
        )

    @property
    def traits(self) -> ProviderTraits:
        return PROVIDER_KINDS[self.kind]

    @property
    def folder(self) -> Path:
        """Python: that of the config file, where the function is looked for first, and runs."""
        return self._folder

    @property
    def interpreter(self) -> Path:
        """Python: the program that runs the function."""
        return self.folder / self.python.expanduser() if self.python else Path(sys.executable)

    @property
    def secret_url(self) -> str | None:
        """Where calls go, with any key that the address holds. None for the vendor's own."""
        variable = self.traits.url_variable
        url = self.base_url or (os.environ.get(variable) if variable else None)
        return remember_secrets_in(url) if url else None

    @property
    def url(self) -> str | None:
        """The same address, fit to store and show."""
        url = self.secret_url
        return without_secrets(url) if url else None

    @property
    def key_variable(self) -> str | None:
        """The variable that holds the key. A custom address gets no key unless one is named."""
        if self.api_key_env or self.base_url:
            return self.api_key_env
        return self.traits.key_variable

    @property
    def uses_machine_credentials(self) -> bool:
        """Whether calls carry the machine's cloud credentials: never with an own address or key."""
        return bool(self.traits.credentials_module) and not (self.base_url or self.api_key_env)


def _kinds_with_extra(setting: str) -> list[ProviderKind]:
    """The kinds that take a setting which the others refuse. Empty for a setting of every kind."""
    return [kind for kind, traits in PROVIDER_KINDS.items() if setting in traits.extra_settings]
