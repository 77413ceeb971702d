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
    """Runs for edits, model changes and traffic shifts come on top. An unknown price is None."""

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
    calls = len(cases) * len(version.orders)
    runs = _runs_a_year(judge.schedule, judge.timezone, judge.max_runs_per_day, now) / 12
    canary = 0 if judge.canary_every == "off" else _YEAR.total_seconds() / 12 / judge.canary_every
    sent = _input_tokens(version, cases)
    written = _REPLY_TOKENS + _THINKING_TOKENS * thinks(version)
    written = min(written, output_limit(version) or written)
    single = price(version, sent, written)
    scheduled = price(version, sent, written, batch=provider.batch) or 0
    return Forecast(
        calls_per_run=calls,
        runs_per_month=round(runs, 2),
        canary_calls_per_month=round(canary),
        calls_per_month=round(runs * calls + canary),
        input_tokens_per_call=sent,
        output_tokens_per_call=written,
        cost_per_run_usd=None if single is None else calls * scheduled,
        cost_per_month_usd=None if single is None else runs * calls * scheduled + canary * single,
    )


@lru_cache(maxsize=1024)
def _runs_a_year(schedule: str, timezone: str, most_a_day: int, now: datetime) -> int:
    """Every day on which cron fires has the same slots, so one day's are counted for all."""
    zone = ZoneInfo(timezone)
    ends = [datetime.combine(now.astimezone(zone), time.max, zone)]
    while (slot := next_slot(schedule, timezone, ends[-1])) <= ends[0] + _YEAR:
        ends.append(datetime.combine(slot.astimezone(zone), time.max, zone))
    slots, slot = 0, ends[0]
    while ends[1:] and slots < most_a_day:
        if (slot := next_slot(schedule, timezone, slot)) > ends[1]:
            break
        slots += 1
    return slots * len(ends[1:])


def _input_tokens(version: Version, cases: Sequence[Case]) -> int:
    template = Template(version)
    prompts = (template.render(case.fields) for case in cases[:: len(cases) // _SAMPLE + 1])
    sent = ([p.system or "", p.messages or p.fields, version.params] for p in prompts)
    sizes = (len(json.dumps(each, ensure_ascii=False, default=str).encode()) for each in sent)
    return round(fmean(sizes) / _BYTES_PER_TOKEN)
