"""`judge-monitor measure`: one run of a recorded judge, with no config and no database."""

import json
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from monitor.cli.advice import print_advice
from monitor.cli.figures import print_figures
from monitor.cli.terminal import errors, inert
from monitor.config.gold import GoldConfig
from monitor.config.guess.value_counts import Value
from monitor.config.guess.values import Stated, judge_for
from monitor.config.judge import JudgeConfig, Thresholds
from monitor.config.provider import ProviderConfig
from monitor.config.values import Source
from monitor.core.advice.second_look import LabelHistory
from monitor.core.cases import Case, GoldSet, QuestionKey
from monitor.core.comparison import Measured
from monitor.core.errors import InputError
from monitor.core.recorded import recorded_numbers, recorded_reader
from monitor.core.trust import Trust
from monitor.core.version import Version
from monitor.python.measurement import Measurement, Unread, measurement_of
from monitor.sources.gold import column_values, read_gold_files
from monitor.sources.version import read_version


def run(
    file: Path,
    label: tuple[str, ...],
    verdict: str,
    slices: tuple[str, ...],
    sheet: str | None,
    encoding: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Print the figures. Returns the exit code of `calibrate`: 0 if trusted, and else 1."""
    if verdict in label:
        raise InputError("--label and --verdict name one column. Change one.")
    gold = GoldConfig(
        path=(Source(path=file),),
        label=label,
        verdict=verdict,
        slices=slices,
        sheet=sheet,
        encoding=encoding,
    )
    judge = _judge_of(gold, _stated(options))
    version = read_version(judge, ProviderConfig(kind="recorded"))
    files = read_gold_files(judge.gold, version)
    cases = files.gold.cases
    result = _measured(version, files.gold, judge.thresholds)

    for caveat in files.caveats:
        errors.print(inert(caveat), style="yellow", soft_wrap=True)
    if as_json:
        print(json.dumps(_as_run(file.stem, result, version, cases, judge.thresholds), indent=2))
    else:
        trust = Trust(result.status, result.reasons)
        about = [inert(_how_it_was_read(judge, result))]
        print_figures(file.name, trust, result, version, judge.thresholds, notes=about)
        print_advice(result.advice, files.origins)
    return 0 if result.status == "trusted" else 1


def _stated(options: dict[str, Any]) -> Stated:
    limits = {name: options.pop(name) for name in Thresholds.model_fields if name in options}
    thresholds = {name: limit for name, limit in limits.items() if limit is not None}
    return Stated(**options, thresholds=thresholds)


def _judge_of(gold: GoldConfig, stated: Stated) -> JudgeConfig:
    assert gold.verdict
    values = column_values(gold, [*gold.label, gold.verdict])
    labels: Counter[Value] = Counter()
    for column in gold.label:
        labels.update(values[column])
    verdicts: Counter[Value] = Counter(values[gold.verdict])
    judge = judge_for(labels, verdicts, stated, option=_option)
    with_values = gold.model_copy(update={"values": judge.gold.values})
    return judge.model_copy(update={"gold": with_values})


def _measured(version: Version, gold: GoldSet, thresholds: Thresholds) -> Measurement:
    cases, notes = gold
    read = recorded_reader(version)
    verdicts: dict[QuestionKey, str | None] = {}
    unread = []
    for case in cases:
        text = case.recorded or ""
        verdict, invalid = read(text)
        verdicts[case.id, False] = verdict
        if invalid:
            unread.append(Unread(text, invalid))
    return measurement_of(
        Measured(version, cases, verdicts),
        unread,
        thresholds,
        set_aside=len(notes.set_aside),
        numbers_behind=recorded_numbers(version, cases),
        history=LabelHistory(notes.disputes),
    )


def _option(setting: str) -> str:
    return "--class" if setting == "classes" else f"--{setting.replace('_', '-')}"


def _how_it_was_read(judge: JudgeConfig, result: Measurement) -> str:
    """Such as "200 cases, read as pass/fail, where a pass is 1"."""
    kind = judge.judge_kind
    parts = [f"{result.cases:,} cases", f"read as {kind.title}"]
    if scale := kind.verdict_forms.scale:
        parts.append(f"on a scale of {scale}")
    passing = judge.passing or judge.gold.values.get("pass", ())
    if judge.pass_mark is not None:
        parts.append(f"passing from {judge.pass_mark:g}")
    elif set(passing) - {"pass"}:
        parts.append(f"where a pass is {' or '.join(passing[:5])}")
    if result.set_aside:
        parts.append(f"with {result.set_aside:,} more set aside for want of a label")
    return ", ".join(parts)


def _as_run(
    name: str, result: Measurement, version: Version, cases: list[Case], thresholds: Thresholds
) -> dict[str, Any]:
    """The JSON that the API would give for such a run. Its id is 0, as it is stored nowhere."""
    # Here, since SQLAlchemy takes longer to load than all the rest of the command.
    from monitor.store.gold import member_of, snapshot_hash
    from monitor.store.tables import Run, State
    from monitor.web.schemas import RunJson

    now = datetime.now(UTC)
    run = Run(
        id=0,
        judge=name,
        state=State.COMPLETE,
        triggers=[],
        version=version.hash,
        gold=snapshot_hash(map(member_of, cases)),
        cases=len(cases),
        judged=len(cases),
        cost_usd=0,
        queued_at=now,
        started_at=now,
        finished_at=now,
        checked_at=now,
        status_then=result.status,
        thresholds_then=thresholds,
    )
    return RunJson.model_validate(vars(result) | vars(run)).model_dump(mode="json")
