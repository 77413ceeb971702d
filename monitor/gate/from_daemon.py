"""Ask a running daemon where its judges stand."""

from collections.abc import Sequence
from pathlib import Path

import httpx
from pydantic import ValidationError

from monitor.config.load import load_config
from monitor.config.settings import Settings
from monitor.config.tokens import API_TOKEN, find_api_token
from monitor.core.criteria import expand
from monitor.core.errors import InputError
from monitor.core.text import did_you_mean, shorten
from monitor.providers.responses import NO_PROXY
from monitor.web.schemas import JudgeJson, Page

_EVERY_JUDGE = 1_000_000


def judges_of_daemon(names: Sequence[str], config_path: Path, url: str | None) -> list[JudgeJson]:
    """The named judges, or all, from the daemon at `url` or else at the config's address."""
    # A daemon on another machine needs no config here.
    settings = load_config(config_path).settings if config_path.exists() else Settings()
    judges = ask_daemon(settings, url)
    selected = expand(names, {name: judge.criterion_of for name, judge in judges.items()})
    for name in selected:
        if name not in judges:
            raise InputError(f'There is no judge "{name}". {did_you_mean(name, judges)}')
    return [judges[name] for name in selected or judges]


def ask_daemon(settings: Settings, url: str | None = None) -> dict[str, JudgeJson]:
    """The daemon's judges by name. Raises InputError if it does not give them."""
    page = _fetch((url or settings.local_url).rstrip("/"), find_api_token(settings))
    return {judge.name: judge for judge in page.items}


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
