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
from monitor.providers.adapter import Adapter, AdapterResult, Completion
from monitor.providers.caching import NO_CACHE, CacheWarmer
from monitor.providers.call_queue import Caller, CallQueue
from monitor.providers.connect import connect
from monitor.providers.errors import ProviderError
from monitor.providers.pacing.request import SentRequest
from monitor.providers.responses import with_timeout
from monitor.providers.retry import HangDetector, OutageDetector, RetryBudget
from monitor.telemetry import counters

if TYPE_CHECKING:
    from monitor.providers.batches import BatchApi

T = TypeVar("T")
_DESCRIBE_TIMEOUT = 20.0
_SURELY_ADMITTED = 5.0
"""A request in flight for this many seconds is being worked on, since refusals come quickly."""


class Provider:
    """Makes the calls to one configured provider.

    Every method raises ProviderError, and only once trying again is of no use for now.
    """

    def __init__(self, name: str, config: ProviderConfig) -> None:
        self.name = name
        self._queue = CallQueue(config)
        self._cache_warmer = CacheWarmer()
        self._adapter: Adapter | None = None
        self._preparing = asyncio.Lock()
        self._outage_detectors: defaultdict[str, OutageDetector] = defaultdict(OutageDetector)
        """By model."""
        self._hang_detectors: defaultdict[str, HangDetector] = defaultdict(HangDetector)
        """By the version's hash."""
        self._input_counter = counters.TOKENS.labels(name, "input")
        self._output_counter = counters.TOKENS.labels(name, "output")
        self._cost_counter = counters.COST.labels(name)
        self._ok_counter = counters.CALLS.labels(name, "ok")

    @property
    def config(self) -> ProviderConfig:
        return self._queue.config

    @config.setter
    def config(self, config: ProviderConfig) -> None:
        self._queue.config = config

    def share_between(self, replicas: int) -> None:
        """Divide the rate of background calls between this many processes."""
        self._queue.replicas = replicas

    async def prepare(self) -> Adapter:
        """The adapter. The first call builds it off the event loop, as that takes a second."""
        if self._adapter is None:
            async with self._preparing:
                self._adapter = self._adapter or await asyncio.to_thread(connect, self.config)
        return self._adapter

    async def ask(
        self,
        version: Version,
        prompt: Prompt,
        *,
        judge: str,
        urgent: bool = False,
        awaited: bool = False,
        before_attempt: Callable[[], object] = lambda: None,
        on_wasted_attempt: Callable[[], object] = lambda: None,
    ) -> Reply:
        """The judge's reply to one prompt.

        An `urgent` call goes before the others. An `awaited` one has a person waiting for it, and
        may take the whole rate limit. A wasted attempt gave no reply, but may have been billed.
        `before_attempt` can raise, to drop a call that has stopped being wanted while it waited.
        """
        adapter = await self.prepare()
        await adapter.get_ready(version)
        cache = NO_CACHE
        if adapter.can_cache(version, prompt):
            cache = await self._cache_warmer.plan(version)

        def attempt() -> Awaitable[AdapterResult[Completion]]:
            before_attempt()
            return adapter.complete(version, prompt, cache.mark_prefix)

        caller = Caller(judge, version.model, urgent, awaited)
        try:
            result, latency = await self._call(
                attempt, caller, self._hang_detectors[version.hash], on_wasted_attempt
            )
        finally:
            if cache.set_when_done:
                cache.set_when_done.set()
        return self.reply(version, result, latency)

    def reply(
        self,
        version: Version,
        result: AdapterResult[Completion],
        latency: float | None = None,
    ) -> Reply:
        """Turn a result into a priced reply, and count it. One with no latency came in a batch."""
        completion = result.value
        return Reply(
            text=redact(well_formed(completion.text)),
            stop=completion.stop,
            served_model=_safe_name(result.model),
            fingerprint=_safe_name(completion.fingerprint),
            input_tokens=result.usage.input,
            output_tokens=result.usage.output,
            latency=latency,
            cost_usd=self._price_and_count(version.model, result, batch=latency is None),
        )

    async def describe(self, model: str) -> ModelInfo | None:
        """What the Models API says of a model, or None. Tried once: the next poll asks again."""
        adapter = await self.prepare()
        timeout = min(_DESCRIBE_TIMEOUT, self.config.timeout)
        return await with_timeout(timeout, adapter.describe(model))

    async def embed(
        self, model: str, texts: Sequence[str]
    ) -> tuple[list[list[float]], float | None]:
        """A vector for each text, in order, from one call; and its cost in US dollars, if known."""
        adapter = await self.prepare()
        attempt = partial(adapter.embed, model, texts)
        result, _ = await self._call(attempt, Caller("", model, urgent=False), HangDetector())
        return result.value, self._price_and_count(model, result)

    def batches(self) -> "BatchApi":
        """The provider's batch API. Call `prepare` first."""
        from monitor.providers.batches import BatchApi
        from monitor.providers.claude import ClaudeAdapter

        if not isinstance(self._adapter, ClaudeAdapter):
            raise ProviderError("rejected", f'Provider "{self.name}" has no batch API.')
        return BatchApi(self._adapter, self.config.timeout)

    async def aclose(self) -> None:
        if self._adapter:
            await self._adapter.aclose()

    async def _call(
        self,
        attempt: Callable[[], Awaitable[AdapterResult[T]]],
        caller: Caller,
        hang_detector: HangDetector,
        on_wasted_attempt: Callable[[], object] = lambda: None,
    ) -> tuple[AdapterResult[T], float]:
        """Make attempts, each in its turn, until one succeeds. Its result, and its seconds."""
        clock = asyncio.get_running_loop().time
        outage_detector = self._outage_detectors[caller.model]
        budget = RetryBudget(outage_detector)
        is_retry = False
        while True:
            request = await self._queue.wait_turn(caller, retry=is_retry)
            try:
                timeout = self.config.timeout
                if not is_retry:
                    timeout = min(timeout, hang_detector.hung_after)
                result = await with_timeout(timeout, attempt())
            except ProviderError as error:
                if error.cause in ("timeout", "bad_response"):
                    on_wasted_attempt()
                wait = self._note_error(error, caller.model, request, budget)
                if wait is None:
                    error.may_be_the_case |= error.transient and budget.fails_alone
                    is_alone = budget.fails_alone or budget.is_the_only_failure
                    error.failed_alone = error.transient and is_alone
                    raise
            else:
                now = clock()
                latency = now - request.sent_at
                outage_detector.note_admitted(now)
                outage_detector.replies += 1
                hang_detector.note_latency(latency)
                self._queue.pacers[caller.model].note_reply(request, result.limits, result.usage)
                return result, latency
            finally:
                self._queue.end_turn(caller, request)
            await asyncio.sleep(wait)
            is_retry = True

    def _note_error(
        self, error: ProviderError, model: str, request: SentRequest, budget: RetryBudget
    ) -> float | None:
        """Count a failed attempt. Seconds until the next one, or None to give up."""
        now = asyncio.get_running_loop().time()
        outcome = error.hint or error.cause
        counters.CALLS.labels(self.name, outcome).inc()
        self._queue.pacers[model].note_failure()
        if error.cause != "rate_limited":
            return budget.wait_after_failure(error, now - request.sent_at)
        if self._queue.longest_in_flight(model, now) > _SURELY_ADMITTED:
            self._outage_detectors[model].note_admitted(now)
        wait = budget.wait_after_refusal(error, now)
        if wait is not None:
            self._queue.pacers[model].note_refusal(request, now, error.retry_after)
        elif not budget.fails_alone:
            self._queue.fail_waiting(model, error)
        return wait

    def _price_and_count(
        self, model: str, result: AdapterResult[T], *, batch: bool = False
    ) -> float | None:
        """Add a successful call to the counters. Its cost in US dollars, if that is known."""
        if self.config.traits.model_is_deployment:
            model = result.model or model
        cost = prices.cost(self.config.kind, self.config.url, model, result.usage, batch=batch)
        self._ok_counter.inc()
        self._input_counter.inc(result.usage.input or 0)
        self._output_counter.inc(result.usage.output or 0)
        self._cost_counter.inc(cost or 0)
        return cost


def _safe_name(text: str | None) -> str | None:
    """A name that the provider sent, made fit to store and show."""
    return redact(well_formed(text))[:200] if text else None
