"""The one decision behind `status --require trusted`."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from monitor.config.load import load_config
from monitor.config.values import Seconds
from monitor.core.errors import InputError
from monitor.core.phrases import relative
from monitor.gate.from_config import judges_of_config
from monitor.gate.from_daemon import judges_of_daemon
from monitor.store.database import utc_now
from monitor.web.schemas import JudgeJson


class GateResult(NamedTuple):
    """The judges that were looked at, and why the gate is shut. With no refusal it is open."""

    judges: list[JudgeJson]
    refusals: list[str]


def check_gate(
    names: Sequence[str], config_path: Path, url: str | None, max_age: timedelta | None
) -> GateResult:
    """Whether the named judges, or all, are trusted by runs no older than `max_age`.

    The answer is about the config's files. With a `url` or no config, it is about a daemon's.
    Raises an ExplainedError if a judge is unknown, or there is no way to tell.
    """
    if url or not config_path.exists():
        judges = judges_of_daemon(names, config_path, url)
    else:
        judges = judges_of_config(names, load_config(config_path))
    if not judges:
        return GateResult([], ["There are no judges, so none is trusted."])
    now = utc_now()
    refusals = [_refusal(judge, max_age, now) for judge in judges]
    return GateResult(judges, [refusal for refusal in refusals if refusal])


def age_limit(max_age: str | timedelta | None, option: str) -> timedelta | None:
    """A time such as "30d". Raises InputError, naming the `option` that took it, if it is none."""
    if max_age is None or isinstance(max_age, timedelta):
        return max_age
    try:
        return timedelta(seconds=TypeAdapter(Seconds).validate_python(max_age))
    except ValidationError:
        raise InputError(f'{option} takes a time such as 30d or 12h, not "{max_age}".') from None


def _refusal(judge: JudgeJson, max_age: timedelta | None, now: datetime) -> str | None:
    checked_at = judge.last_run.checked_at if judge.last_run else None
    if judge.status != "trusted" or checked_at is None:
        return f"{judge.name} is {judge.status}: {'; '.join(judge.reasons)}"
    if judge.problem:
        return f"{judge.name} cannot be read, so it may not be the judge measured: {judge.problem}"
    if max_age is not None and now - checked_at > max_age:
        return (
            f"{judge.name} is trusted by too old a run: its cases were last all asked "
            f"{relative(checked_at, now)}. Recalibrate it."
        )
    return None
