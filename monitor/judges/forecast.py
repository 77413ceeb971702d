"""What a judge will spend in a month on its schedule and its canary, before any call is made."""

import json
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from functools import lru_cache
from statistics import fmean
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.cases import Case
from monitor.core.cron import next_slot
from monitor.core.prompt import Template
from monitor.core.thinking import output_limit, thinks
from monitor.core.version import Version
from monitor.providers.prices import price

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


def forecast(
    judge: JudgeConfig,
    provider: ProviderConfig,
    version: Version,
    cases: Sequence[Case],
    now: datetime,
) -> Forecast:
    """Estimate a month of scheduled runs and canary calls, from the size of the prompts."""
    calls = len(cases) * len(version.orders)
    runs = _runs_a_year(judge.schedule, judge.timezone, judge.max_runs_per_day, now) / 12
    canary_calls = 0.0
    if judge.canary_every != "off":
        canary_calls = _YEAR.total_seconds() / 12 / judge.canary_every
    sent = _input_tokens(version, cases)
    written = _output_tokens(version)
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


def _output_tokens(version: Version) -> int:
    """The tokens of a usual reply, with its thinking, within the version's limit."""
    usual = _REPLY_TOKENS + (_THINKING_TOKENS if thinks(version) else 0)
    return min(usual, output_limit(version) or usual)


def _input_tokens(version: Version, cases: Sequence[Case]) -> int:
    """The mean tokens of a prompt, estimated from the bytes of an even sample of the cases."""
    template = Template(version)
    step = len(cases) // _SAMPLE + 1
    sizes = []
    for case in cases[::step]:
        prompt = template.render(case.fields)
        sent = [prompt.system or "", prompt.messages or prompt.fields, version.params]
        sizes.append(len(json.dumps(sent, ensure_ascii=False, default=str).encode()))
    return round(fmean(sizes) / _BYTES_PER_TOKEN)
