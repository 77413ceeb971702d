"""`monitor.require_trusted`: the gate of `status --require trusted`."""

import os
from datetime import timedelta
from pathlib import Path

from monitor.config.secrets import redact
from monitor.gate.decision import age_limit, check_gate
from monitor.python.errors import MonitorError, NotTrusted, as_monitor_error
from monitor.web.schemas import JudgeJson


def require_trusted(
    *judges: str,
    config: str | os.PathLike[str] | None = None,
    url: str | None = None,
    max_age: str | timedelta | None = None,
) -> list[JudgeJson]:
    """Return the named judges, or all, if each is trusted by a run no older than `max_age`.

    It answers for the files of `config` as they are now, or for the daemon at `url`, and makes no
    call. Raises NotTrusted with the reasons, or MonitorError if it cannot tell.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    path = Path(config or os.environ.get("JUDGE_MONITOR_CONFIG") or "config.toml")
    if config and not path.is_file():
        raise MonitorError(f"There is no config file {path}. Correct the path, or pass url.")
    with as_monitor_error():
        found, refusals = check_gate(judges, path, url, age_limit(max_age, "max_age"))
    if refusals:
        raise NotTrusted(*map(redact, refusals))
    return found
