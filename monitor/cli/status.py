"""`judge-monitor status`."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import httpx
from pydantic import ValidationError
from rich import box
from rich.table import Table
from rich.text import Text

from monitor.cli.terminal import STATUS_STYLES, inert, output
from monitor.config.load import load_config
from monitor.config.settings import Settings
from monitor.config.tokens import API_TOKEN, find_api_token
from monitor.core.errors import InputError
from monitor.core.phrases import relative
from monitor.core.ranking import worst_first
from monitor.core.summary import Figures
from monitor.core.text import shorten
from monitor.core.trust import ThresholdCheck, checks
from monitor.providers.responses import NO_PROXY
from monitor.web.schemas import JudgeJson, Page

_HEADLINE = {"kappa": "kappa", "false_positive_rate": "false pos.", "flip_rate": "flips"}
_EVERY_JUDGE = 1_000_000


def run(config_path: Path, url: str | None, as_json: bool) -> int:
    # A daemon on another machine needs no config here.
    settings = load_config(config_path).settings if config_path.exists() else Settings()
    judges = _fetch((url or settings.local_url).rstrip("/"), find_api_token(settings))
    judges.items.sort(key=lambda judge: worst_first(judge.status, _checks(judge)))
    if as_json:
        print(json.dumps(judges.model_dump(mode="json"), indent=2))
    elif judges.items:
        _print(judges.items)
    else:
        output.print("The daemon has no judges. Write one with: judge-monitor init GOLD_FILE")
    return 0


def _fetch(url: str, token: str | None) -> Page[JudgeJson]:
    try:
        # Ask even with no token: the usual reason for none is that no daemon has been started.
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with httpx.Client(headers=headers, mounts=NO_PROXY, timeout=30) as client:
            response = client.get(f"{url}/api/v1/judges", params={"limit": _EVERY_JUDGE})
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(
            f"No daemon answers at {url} ({error}). Start one with judge-monitor serve, "
            "or pass its --url."
        ) from None
    if response.status_code in (401, 403):
        if token is None:
            raise InputError(f"No token found. Set {API_TOKEN}, or pass the daemon's --config.")
        raise InputError(f"The daemon at {url} refused the token. Set {API_TOKEN} to its own.")
    try:
        return Page[JudgeJson].model_validate_json(response.content)
    except ValidationError:
        raise InputError(
            f'{url} gave no list of judges, but {response.status_code} "{shorten(response.text)}". '
            "Check --url, and that the daemon is of this release."
        ) from None


def _checks(judge: JudgeJson) -> dict[str, ThresholdCheck]:
    if not (judge.last_run and judge.thresholds):
        return {}
    figures = Figures.model_validate(judge.last_run, from_attributes=True)
    return {check.name: check for check in checks(figures, judge.thresholds)}


def _print(judges: list[JudgeJson]) -> None:
    table, now = Table(box=box.SIMPLE, pad_edge=False), datetime.now(UTC)
    table.add_column("judge", overflow="fold")
    table.add_column("status", no_wrap=True)
    for heading in (*_HEADLINE.values(), "last run"):
        table.add_column(heading, justify="right", no_wrap=True)
    for judge in judges:
        found, finished_at = _checks(judge), judge.last_run and judge.last_run.finished_at
        table.add_row(
            inert(judge.name),
            Text(judge.status, STATUS_STYLES[judge.status]),
            *(_cell(found.get(name)) for name in _HEADLINE),
            relative(finished_at, now) if finished_at else "never",
        )
    output.print(table)
    for judge in judges:
        for line in _remarks(judge):
            output.print(inert(f"{judge.name}: {shorten(line, 400)}"), soft_wrap=True)


def _remarks(judge: JudgeJson) -> Iterator[str]:
    reasons = judge.reasons if judge.status != "trusted" else []
    yield from reasons
    if judge.last_run and judge.last_run.regressed:
        yield "regressed: clearly worse than in the run before"
    yield from (notice for notice in judge.notices if not any(notice in each for each in reasons))


def _cell(check: ThresholdCheck | None) -> Text:
    if check is None:
        return Text("-", "dim")
    value = check.figure.value
    if check.past(value):
        return Text(
            f"{value:.2f} {'<' if value < check.threshold else '>'} {check.threshold:g}", "red"
        )
    return Text(f"{value:.2f}")
