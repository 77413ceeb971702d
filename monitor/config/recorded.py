"""The settings that follow from `gold.verdict`: such a judge has no model, and is never called."""

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.errors import InputError

RECORDED = "recorded"
"""The built-in provider of every recorded judge, and its kind."""

_NO_CALLS: dict[str, object] = {
    "provider": RECORDED,
    "model": "",
    "system": None,
    "params": {},
    "canary_every": "off",
}


def without_calls(
    judge: JudgeConfig, providers: dict[str, ProviderConfig], where: str
) -> JudgeConfig:
    """A recorded judge without the settings for calls, which `[defaults]` may give every judge.

    Any other judge is returned as it is. Raises InputError for one that is half of each.
    """
    if not judge.gold.verdict:
        if judge.provider in providers and providers[judge.provider].kind == RECORDED:
            raise InputError(f"{where}: set gold.verdict to the column that holds its verdicts.")
        return judge
    if judge.rubric:
        raise InputError(
            f"{where}: gold.verdict reads the verdicts from the file, so no model would be asked "
            "with the rubric. Remove one of the two."
        )
    if not judge.gold.path:
        raise InputError(f"{where}: set gold.path to the file that holds its verdicts.")
    if judge.gold.verdict in judge.gold.label:
        raise InputError(f"{where}: gold.label and gold.verdict name one column. Change one.")
    if RECORDED in providers and providers[RECORDED].kind != RECORDED:
        raise InputError(f'{where}: it needs the name "{RECORDED}". Rename that provider.')
    return judge.model_copy(update=_NO_CALLS)
