"""Make a canary's calls, and read the replies."""

import asyncio
from contextlib import suppress

from monitor.canary.choosing import Exchange, begin_calls
from monitor.canary.stats.signals import ReplySignals, banded
from monitor.canary.weighing import record_calls
from monitor.config.canary import Sharing
from monitor.config.secrets import redact
from monitor.core.reply import Reply
from monitor.core.text import shorten
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from monitor.providers.errors import ProviderError
from monitor.providers.rendering import Renderer
from monitor.replica.context import Context
from monitor.store.leases import LeaseLostError

_REST_FOR_EACH_OTHER_JUDGE = 0.03
"""Seconds. It is several times as long as a group of calls keeps one judge locked."""
_MOST_CALLS_BEGUN = 256
"""How many of a group's calls are in flight or waiting for the provider at one time.

Each holds its prompt while it waits, and a provider's queue looks at every judge that waits.
"""


async def probe(ctx: Context, sharing: Sharing) -> None:
    """Make the calls that are due, and go on for as long as the canary wants more at once."""
    with suppress(LeaseLostError):
        wants_more = True
        while wants_more:
            wants_more = await _ask_one_group(ctx, sharing)
            await _give_way_to_runs(ctx, sharing)


async def _ask_one_group(ctx: Context, sharing: Sharing) -> bool:
    """Make the next calls, if any are due, and return whether more may be wanted at once."""
    group = await asyncio.to_thread(begin_calls, ctx, sharing)
    if group is None:
        return False
    unasked = iter(group.exchanges)

    async def ask_in_turn() -> None:
        for exchange in unasked:
            await _ask(ctx, exchange)

    await asyncio.gather(*(ask_in_turn() for _ in group.exchanges[:_MOST_CALLS_BEGUN]))
    return await asyncio.to_thread(record_calls, ctx, sharing, group)


async def _give_way_to_runs(ctx: Context, sharing: Sharing) -> None:
    """Rest if one of the canary's judges has a run under way.

    Each group of calls locks all the judges, and each run that ends calls for another group.
    With no rest, the runs of a large fleet would spend most of their time waiting for the lock.
    """
    rest = _REST_FOR_EACH_OTHER_JUDGE * (len(sharing.judges) - 1)
    if not rest:
        return
    standings = await asyncio.to_thread(ctx.standings.all)
    running = {standing.name for standing in standings if standing.running}
    if running.intersection(sharing.judges):
        await asyncio.sleep(rest)


async def _ask(ctx: Context, exchange: Exchange) -> None:
    judge = exchange.call.judge
    version = exchange.versions[judge]
    try:
        prompt = await Renderer(version).render(exchange.fields)
        exchange.reply = await ctx.providers.get(exchange.provider).ask(
            version, prompt, judge=judge
        )
        exchange.read = await asyncio.to_thread(_read, exchange.reply, exchange.versions)
    except Exception as error:  # Whatever it is, it must be recorded, or calls would not pause.
        exchange.error = shorten(redact(str(error)), 300)
        if isinstance(error, ProviderError) and error.hint == "refused":
            # A new content filter changes the judge as much as a new model does.
            exchange.reply = Reply("", "refused", cost_usd=0)
            exchange.read = dict.fromkeys(exchange.versions, ReplySignals(None))


def _read(reply: Reply, versions: dict[str, Version]) -> dict[str, ReplySignals]:
    """The reply's signals, as each of these judges reads it."""
    read = {}
    for judge, version in versions.items():
        verdict, _ = VerdictReader(version).read(reply.text, reply.stop)
        signals = ReplySignals(verdict, reply.output_tokens, reply.input_tokens)
        read[judge] = banded(signals, version.judge_kind)
    return read
