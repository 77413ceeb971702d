"""One configured provider, and the one loop that paces, retries, prices and counts its calls."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from monitor.config.provider import ProviderConfig
from monitor.config.secrets import redact
from monitor.core.reply import ModelInfo, Prompt, Reply
from monitor.core.text import well_formed
from monitor.core.version import Version
from monitor.providers import prices
from monitor.providers.adapter import Adapter, Completion, Served
from monitor.providers.caching import Warmer
from monitor.providers.connect import connect
from monitor.providers.errors import DeclinedError, ProviderError
from monitor.providers.gate import Caller, Gate
from monitor.providers.pacing import Ticket
from monitor.providers.responses import within
from monitor.providers.retry import Admissions, Latencies, Retries
from monitor.telemetry import counters

if TYPE_CHECKING:
    from monitor.providers.batches import Batches

T = TypeVar("T")
_DESCRIBE_TIMEOUT = 20.0
_TEXTS_PER_CALL = 64
_SURELY_ADMITTED = 5.0
"""Refusals come quickly, so a call that has been out for these seconds is being worked on."""


class Provider:
    """Every method raises ProviderError, and only once trying again is of no use for now."""

    def __init__(self, name: str, config: ProviderConfig) -> None:
        self.name = name
        self._gate = Gate(config)
        self._warmer = Warmer()
        self._adapter: Adapter | None = None
        self._preparing = asyncio.Lock()
        self._admissions: defaultdict[str, Admissions] = defaultdict(Admissions)
        self._latencies: defaultdict[str, Latencies] = defaultdict(Latencies)
        self._input = counters.TOKENS.labels(name, "input")
        self._output = counters.TOKENS.labels(name, "output")
        self._cost = counters.COST.labels(name)
        self._ok = counters.CALLS.labels(name, "ok")

    @property
    def config(self) -> ProviderConfig:
        return self._gate.config

    @config.setter
    def config(self, config: ProviderConfig) -> None:
        self._gate.config = config

    async def prepare(self) -> Adapter:
        """Import the SDK and the price table, which takes a second, off the event loop."""
        if self._adapter is None:
            async with self._preparing:
                self._adapter = self._adapter or await asyncio.to_thread(connect, self.config)
        return self._adapter

    async def ask(
        self, version: Version, prompt: Prompt, *, judge: str, urgent: bool = False
    ) -> Reply:
        adapter = await self.prepare()
        cache, warmed = False, None
        if adapter.can_cache(version, prompt):
            cache, warmed = await self._warmer.enter(version)
        request = partial(adapter.complete, version, prompt, cache)
        try:
            caller = Caller(judge, version.model, urgent)
            served, latency = await self._call(request, caller, self._latencies[version.hash])
        except DeclinedError as declined:
            return self.reply(version, declined)
        finally:
            if warmed:
                warmed.set()
        return self.reply(version, served, latency)

    def reply(
        self,
        version: Version,
        served: Served[Completion] | DeclinedError,
        latency: float | None = None,
    ) -> Reply:
        """Price and count what was served. It has no latency if it came in a batch."""
        if isinstance(served, DeclinedError):
            return Reply("", served.stop, cost_usd=0)
        text, stop, fingerprint = served.result
        return Reply(
            text=redact(well_formed(text)),
            stop=stop,
            served_model=_name(served.model),
            fingerprint=_name(fingerprint),
            input_tokens=served.usage.input,
            output_tokens=served.usage.output,
            latency=latency,
            cost_usd=self._bill(version.model, served, batch=latency is None),
        )

    async def describe(self, model: str) -> ModelInfo | None:
        """None where there is no Models API. Tried once, since the next poll asks again."""
        adapter = await self.prepare()
        return await within(min(_DESCRIBE_TIMEOUT, self.config.timeout), adapter.describe(model))

    async def embed(self, model: str, texts: Sequence[str]) -> list[list[float]]:
        adapter = await self.prepare()
        vectors: list[list[float]] = []
        for start in range(0, len(texts), _TEXTS_PER_CALL):
            request = partial(adapter.embed, model, texts[start : start + _TEXTS_PER_CALL])
            served, _ = await self._call(request, Caller("", model, urgent=False), Latencies())
            self._bill(model, served)
            vectors += served.result
        return vectors

    def batches(self) -> "Batches":
        """Only after `prepare`."""
        from monitor.providers.batches import Batches
        from monitor.providers.claude import ClaudeAdapter

        if not isinstance(self._adapter, ClaudeAdapter):
            raise ProviderError("rejected", f'Provider "{self.name}" has no batch API.')
        return Batches(self._adapter, self.config.timeout)

    async def aclose(self) -> None:
        if self._adapter:
            await self._adapter.aclose()

    async def _call(
        self, request: Callable[[], Awaitable[Served[T]]], caller: Caller, latencies: Latencies
    ) -> tuple[Served[T], float]:
        """What was served, and the seconds that the successful attempt took."""
        clock, pace = asyncio.get_running_loop().time, self._gate.paces[caller.model]
        admissions = self._admissions[caller.model]
        retries, again = Retries(admissions), False
        while True:
            ticket = await self._gate.enter(caller, again=again)
            try:
                timeout = self.config.timeout
                served = await within(timeout if again else min(timeout, latencies.hang), request())
            except ProviderError as error:
                if (wait := self._after(error, caller.model, ticket, retries)) is None:
                    raise
            else:
                admissions.admitted(now := clock())
                latencies.add(now - ticket.at)
                pace.served(ticket, served.limits, served.usage)
                return served, now - ticket.at
            finally:
                self._gate.leave(caller, ticket)
            await asyncio.sleep(wait)
            again = True

    def _after(
        self, error: ProviderError, model: str, ticket: Ticket, retries: Retries
    ) -> float | None:
        """Take note of a failed attempt. Seconds until the next one, or None to give up."""
        now, gate = asyncio.get_running_loop().time(), self._gate
        outcome = error.stop if isinstance(error, DeclinedError) else error.cause
        counters.CALLS.labels(self.name, outcome).inc()
        if error.cause != "rate_limited":
            return retries.after_error(error, now - ticket.at)
        if gate.longest_in_flight(model, now) > _SURELY_ADMITTED:
            self._admissions[model].admitted(now)
        if (wait := retries.after_refusal(error, now)) is None:
            gate.turn_away(model, error)
        else:
            gate.paces[model].refused(ticket, now, error.retry_after)
        return wait

    def _bill(self, model: str, served: Served[T], *, batch: bool = False) -> float | None:
        usage = served.usage
        if self.config.traits.model_is_deployment:
            model = served.model or model
        cost = prices.cost(self.config.kind, self.config.url, model, usage, batch=batch)
        self._ok.inc()
        self._input.inc(usage.input or 0)
        self._output.inc(usage.output or 0)
        self._cost.inc(cost or 0)
        return cost


def _name(text: str | None) -> str | None:
    return redact(well_formed(text))[:200] if text else None
