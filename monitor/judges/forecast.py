"""What a judge will spend in a month on its schedule and its canary, before any call is made."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import lru_cache
from statistics import fmean
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.cases import Case
from monitor.core.cron import next_slot
from monitor.core.images import image_tokens, is_image
from monitor.core.reply import Prompt
from monitor.core.thinking import output_limit, thinks
from monitor.core.version import Version
from monitor.providers.errors import ProviderError
from monitor.providers.prices import price
from monitor.providers.rendering import Renderer

_YEAR = timedelta(days=365)
_BYTES_PER_TOKEN = 4
_REPLY_TOKENS = 200
_THINKING_TOKENS = 800
_SAMPLE = 200


class Forecast(BaseModel):
    """A month's calls and their cost, which is None where the price is unknown.

    Runs for edits, model changes and traffic shifts come on top.
    """

    calls_per_run: int
    runs_per_month: float
    canary_calls_per_month: int
    calls_per_month: int
    input_tokens_per_call: int
    output_tokens_per_call: int
    cost_per_run_usd: float | None
    cost_per_month_usd: float | None


NO_CALLS = Forecast.model_validate(dict.fromkeys(Forecast.model_fields, 0))


def forecast(
    judge: JudgeConfig,
    provider: ProviderConfig,
    version: Version,
    cases: int,
    sent: int,
    canary_calls_an_hour: float,
    now: datetime,
) -> Forecast:
    """Estimate a month of scheduled runs and canary calls, each of `sent` input tokens."""
    calls = cases * len(version.orders)
    runs = _runs_a_year(judge.schedule, judge.timezone, judge.max_runs_per_day, now) / 12
    canary_calls = canary_calls_an_hour * (_YEAR / timedelta(hours=1)) / 12
    written = reply_tokens(version)
    canary_price = price(version, sent, written)
    run_price = price(version, sent, written, batch=provider.batch) or 0
    cost_per_run = cost_per_month = None
    if canary_price is not None:
        cost_per_run = calls * run_price
        cost_per_month = runs * calls * run_price + canary_calls * canary_price
    return Forecast(
        calls_per_run=calls,
        runs_per_month=round(runs, 2),
        canary_calls_per_month=round(canary_calls),
        calls_per_month=round(runs * calls + canary_calls),
        input_tokens_per_call=sent,
        output_tokens_per_call=written,
        cost_per_run_usd=cost_per_run,
        cost_per_month_usd=cost_per_month,
    )


@lru_cache(maxsize=1024)
def _runs_a_year(schedule: str, timezone: str, most_a_day: int, now: datetime) -> int:
    """The scheduled runs in the year that starts tomorrow.

    Cron fires at the same times on every day that it fires, so the first day counts for all.
    """
    zone = ZoneInfo(timezone)

    def end_of_day(moment: datetime) -> datetime:
        return datetime.combine(moment.astimezone(zone), time.max, zone)

    tonight = end_of_day(now)
    earliest = next_slot(schedule, timezone, tonight)

    days = 0
    slot = earliest
    while slot <= tonight + _YEAR:
        days += 1
        slot = next_slot(schedule, timezone, end_of_day(slot))

    runs_a_day = 0
    slot = earliest
    while runs_a_day < most_a_day and slot <= end_of_day(earliest):
        runs_a_day += 1
        slot = next_slot(schedule, timezone, slot)
    return days * runs_a_day


def reply_tokens(version: Version) -> int:
    """The tokens of a usual reply, with its thinking, within the version's limit."""
    usual = _REPLY_TOKENS + (_THINKING_TOKENS if thinks(version) else 0)
    return min(usual, output_limit(version) or usual)


def prompt_tokens(version: Version, cases: Sequence[Case]) -> int:
    """The mean tokens of a prompt, estimated from an even sample of the cases. 0 with none."""
    renderer = Renderer(version)
    step = len(cases) // _SAMPLE + 1
    sizes = []
    for case in cases[::step]:
        with suppress(ProviderError):  # Such a case makes no call.
            sizes.append(_tokens_in(renderer.render_blocking(case.fields), version))
    return round(fmean(sizes or [0]))


def _tokens_in(prompt: Prompt, version: Version) -> float:
    """Images count by their pixels, and all else by its bytes."""
    images: list[dict[str, Any]] = []
    turns = []
    for turn in prompt.messages:
        content = turn.get("content")
        if isinstance(content, list):
            images += filter(is_image, content)
            content = [block for block in content if not is_image(block)]
        turns.append(turn | {"content": content})
    sent = [prompt.system or "", turns or prompt.fields, version.params]
    size = len(json.dumps(sent, ensure_ascii=False, default=str).encode())
    return size / _BYTES_PER_TOKEN + sum(map(image_tokens, images))
