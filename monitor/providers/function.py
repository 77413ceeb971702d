"""A judge that is a Python function. It runs in child processes, so that it can be stopped.

Calls share one process, which imports the function once. A call that hangs or crashes there can
take the others with it, so each of them is tried again in a process that serves no other.
"""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from monitor.children.child import ChildEndedError, Message
from monitor.children.functions import Imported, finding, import_seconds, start_function
from monitor.config.provider import ProviderConfig
from monitor.core.errors import InputError
from monitor.core.fields import values_of
from monitor.core.reply import Prompt
from monitor.core.text import digest
from monitor.core.version import Version
from monitor.providers.adapter import Adapter, AdapterResult, Completion
from monitor.providers.errors import ProviderError, classify
from monitor.providers.responses import with_timeout

_IDLE_SECONDS = 60.0
"""A process ends after so long without a call, as a framework can hold hundreds of megabytes."""
_LONE_CALLS_AT_ONCE = 4


class FunctionAdapter(Adapter):
    """Calls it with the params, constants and fields by keyword. It has no model or tokens."""

    def __init__(self, config: ProviderConfig) -> None:
        self._config = config
        self._processes: list[_Process] = []
        self._cut_short: set[str] = set()
        """The calls whose last attempt timed out, or lost its process."""
        self._lone_calls = asyncio.Semaphore(_LONE_CALLS_AT_ONCE)

    async def get_ready(self, version: Version) -> None:
        with self._process(version, is_shared=True).in_use() as process:
            await with_timeout(import_seconds(self._config), process.imported())

    async def complete(
        self, version: Version, prompt: Prompt, cache: bool
    ) -> AdapterResult[Completion]:
        arguments = version.params | version.constants | values_of(version, prompt.fields)
        call = digest([version.hash, prompt.fields])
        try:
            if call in self._cut_short:
                async with self._lone_calls:
                    answer = await self._process(version, is_shared=False).call(arguments)
            else:
                answer = await self._process(version, is_shared=True).call(arguments)
        except (asyncio.CancelledError, ProviderError):
            self._cut_short.add(call)
            raise
        self._cut_short.discard(call)
        if "error" in answer:
            raise _raised(answer)
        return AdapterResult(Completion(_reply_text(answer["result"], version)))

    async def aclose(self) -> None:
        for process in self._processes:
            process.end()

    def _process(self, version: Version, *, is_shared: bool) -> "_Process":
        """A process that can take a call of this version now, started if there is none."""
        self._processes = [each for each in self._processes if not each.child.has_ended]
        for each in self._processes:
            fits = each.function_hash == version.function_hash and each.is_shared == is_shared
            if fits and each.takes_a_call:
                return each
        self._processes.append(_Process(self._config, version.function_hash, is_shared))
        return self._processes[-1]


class _Process:
    """A child with one state of the function's source."""

    def __init__(self, config: ProviderConfig, function_hash: str | None, is_shared: bool) -> None:
        self._config = config
        self.function_hash = function_hash
        self.is_shared = is_shared
        try:
            self.child, self._import = start_function(config)
        except InputError as error:
            raise ProviderError("rejected", str(error)) from None
        self._is_imported = False
        self._users = 0
        self._is_retired = False
        self._idle_timer: asyncio.TimerHandle | None = None

    @property
    def takes_a_call(self) -> bool:
        return not self._is_retired and (self.is_shared or not self._users)

    async def imported(self) -> None:
        """Wait for the import. Raises ProviderError if it fails, or is not of this source."""
        if self._is_imported:
            return
        imported = Imported.model_validate(await asyncio.wrap_future(self._import))
        try:
            imported.raise_if_failed(self._config)
        except InputError as error:
            raise ProviderError("rejected", str(error)) from None
        if imported.hash != self.function_hash:
            raise ProviderError(
                "rejected", f"{self._config.function} has been edited since this version was read."
            )
        self._is_imported = True

    async def call(self, arguments: dict[str, Any]) -> Message:
        with self.in_use():
            await self.imported()
            return await asyncio.wrap_future(self.child.ask({"arguments": arguments}))

    @contextmanager
    def in_use(self) -> Iterator["_Process"]:
        """Keeps it alive. After a failure it takes no new call, and ends with the last one."""
        self._users += 1
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            yield self
        except ChildEndedError as ended:
            self._is_retired = True
            said = f"The process of {self._config.function} ended with {ended}."
            raise ProviderError("server_error", said, may_be_the_case=True) from None
        except BaseException:
            self._is_retired = True  # Nothing else stops a thread that hangs.
            raise
        finally:
            self._users -= 1
            if not self._users:
                self._end_when_idle()

    def end(self) -> None:
        self._is_retired = True
        self.child.kill()

    def _end_when_idle(self) -> None:
        if self._is_retired:
            self.end()
        else:
            self._idle_timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.end)


def _raised(answer: Message) -> ProviderError:
    """An exception counts as the HTTP status that an SDK gave it, or else as a 500."""
    said = f"The function raised {finding(answer['error'], answer['where'])}"
    if (answer["status"] or 0) >= 400:
        return classify(answer["status"], {}, said.encode())
    return ProviderError("server_error", said, may_be_the_case=True)


def _reply_text(result: Any, version: Version) -> str:
    """What the function returned, as a reply to read the verdict from."""
    if isinstance(result, str):
        return result
    if isinstance(result, float):
        return f"{Decimal(repr(result)):f}"  # With no exponent.
    return json.dumps(result, ensure_ascii=False)
