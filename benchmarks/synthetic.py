"""Fill a database with many synthetic judges and their past, without calling any provider."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlmodel import Session, insert

from monitor.config.judge import JudgeConfig
from monitor.core.advice.clues import find_clues
from monitor.core.cases import Case, Origin, Verdicts, case_id
from monitor.core.comparison import Measured
from monitor.core.reply import Reply
from monitor.core.summarise import summarise
from monitor.core.summary import Summary
from monitor.core.triggers import Trigger
from monitor.core.version import Version
from monitor.labels.queue import Offer, QueueItem, put_on_offer, store_items
from monitor.runs import judging
from monitor.runs.ask import questions_for
from monitor.runs.judging import JudgmentKey, NewJudgment
from monitor.store.database import Database
from monitor.store.gold import AcceptedGold, chunks, save_cases, save_gold
from monitor.store.gold_rows import put_rows_in_force, save_rows
from monitor.store.judges import lock_judge, save_version
from monitor.store.labels import Label
from monitor.store.tables import Judge, Run, State

PASS_FAIL = Version(
    model="model-1",
    rubric="Is this a good answer?\n\n{{question}}\n\n{{answer}}",
    columns=("question", "answer"),
    verdicts={"pass": ("pass",), "fail": ("fail",)},
)
PAIRWISE = Version(
    kind="pairwise",
    model="model-1",
    rubric="Which is better?\n\n{{question}}\n\nA: {{one}}\n\nB: {{two}}",
    columns=("question", "one", "two"),
    answers=("one", "two"),
    verdicts={"a": ("A",), "b": ("B",)},
)
_FILLER = "Some text that stands for what a person or a model wrote. " * 4
_TRIGGERS = [
    *[Trigger(kind="schedule", evidence="the weekly slot")] * 12,
    Trigger(kind="rubric_change", evidence="the rubric was edited"),
    Trigger(kind="model_change", evidence="9 of the last 14 canary replies changed"),
    Trigger(kind="traffic_shift", evidence="a fifth of the window is new"),
]
_TIMES = ("queued_at", "started_at", "finished_at", "checked_at")
_ERROR_RATES = (0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.09, 0.12, 0.2)


class Result(NamedTuple):
    version: Version
    gold: str
    cases: list[Case]
    verdicts: Verdicts
    summary: Summary


def add_judges(db: Database, judges: int = 500, weeks: int = 104) -> list[str]:
    """Judges with a run every week, a quarter of them pairwise. Last runs have judgments."""
    rng = random.Random(0)
    results = {
        version.kind: [_result(db, version, 100, rate, rng) for rate in _ERROR_RATES]
        for version in (PASS_FAIL, PAIRWISE)
    }
    names = [f"judge-{number:03}" for number in range(judges)]
    for number, name in enumerate(names):
        choices = results["pass_fail" if number % 4 else "pairwise"]
        usual = rng.randrange(len(choices) - 2)
        past = [rng.choice(choices[usual : usual + 3]) for _ in range(weeks)]
        _add_judge(db, name, f"team-{number % 12}", past, rng)
    return names


def add_large_run(db: Database, name: str, version: Version, judgments: int = 100_000) -> int:
    """A judge with one run of that many judgments. Returns the run's id."""
    rng = random.Random(0)
    result = _result(db, version, judgments // len(version.orders), 0.15, rng)
    return _add_judge(db, name, "large", [result], rng)


def add_labels(db: Database, name: str, version: Version, given: int, waiting: int = 50) -> None:
    """Labels that five people gave to a judge's traffic, and a queue of more to label."""
    now = db.now()
    texts = [_fields(version, f"from traffic {number}") for number in range(given + waiting)]
    records = [Case(case_id(fields), fields, version.classes[0]) for fields in texts]
    labelled, unlabelled = records[:given], records[given:]
    with db.write() as session:
        save_cases(session, labelled)
        session.add_all(
            Label(judge=name, item=case.id, label=case.label, by=f"person {number % 5}", at=now)
            for number, case in enumerate(labelled)
        )
        offers = [Offer(QueueItem(case.id, case.fields), now) for case in unlabelled]
        store_items(session, name, offers, now)
        put_on_offer(session, name, [case.id for case in unlabelled])


def _fields(version: Version, name: object) -> dict[str, str]:
    return {column: f"{column} {name}. {_FILLER}" for column in version.columns}


def _result(db: Database, version: Version, size: int, errors: float, rng: random.Random) -> Result:
    cases = []
    for number in range(size):
        fields = _fields(version, number)
        label, slices = version.classes[number % 2], {"topic": f"topic {number % 5}"}
        cases.append(Case(case_id(fields), fields, label, number % 5000 == 4999, slices))

    def verdict(label: str) -> str | None:
        wrong = [other for other in version.classes if other != label] * 9
        return rng.choice([*wrong, None]) if rng.random() < errors else label

    verdicts = {
        (c.id, order): verdict(version.judge_kind.presented_label(c.label, order))
        for c in cases
        for order in version.orders
    }
    summary = summarise(version, cases, verdicts)
    summary.clues = find_clues(Measured(version, cases, verdicts), summary.kappa, 0.1)
    return Result(version, save_gold(db, cases), cases, verdicts, summary)


def _add_judge(db: Database, name: str, team: str, past: list[Result], rng: random.Random) -> int:
    now, last = db.now(), past[-1]
    config = JudgeConfig.model_validate(
        {
            "kind": last.version.kind,
            "model": last.version.model,
            "scale": last.version.scale,
            "rubric": "rubric.md",
            "schedule": "@weekly",
            "alert_labels": {"team": team},
            "gold": {"path": "gold.csv", "answers": last.version.answers},
        }
    )
    origins = {
        case.id: Origin("gold.csv", f"row {n}", None) for n, case in enumerate(last.cases, 2)
    }
    rows = save_rows(db, [], origins)
    with db.write() as session:
        save_version(session, last.version)
        session.add(Judge(name=name, created_at=now, last_slot_at=now, scheduled_since=now))
        judge = lock_judge(session, name)
        run = _run(name, last, now - timedelta(hours=5), rng)
        _add_earlier_runs(session, run, past[:-1], rng)
        session.add(run)
        session.flush()
        judge.config, judge.provider, judge.version = config, config.provider, last.version.hash
        judge.gold = judge.file_gold = last.gold
        session.add(AcceptedGold(judge=name, version=last.version.hash, file_gold=last.gold))
        put_rows_in_force(session, name, rows, now)
        judge.last_run_id = run.id
        judge.kappas = [each.summary.kappa and each.summary.kappa.value for each in past[-12:]]
        _add_judgments(session, run, last)
    return run.id


def _run(judge: str, result: Result, at: datetime, rng: random.Random) -> Run:
    return Run(
        judge=judge,
        state=State.COMPLETE,
        triggers=[rng.choice(_TRIGGERS)],
        version=result.version.hash,
        gold=result.gold,
        cases=len(result.cases),
        judged=len(result.verdicts),
        calls=len(result.verdicts),
        served_model=result.version.model,
        summary=result.summary,
        **dict.fromkeys(_TIMES, at),
    )


def _add_earlier_runs(session: Session, last: Run, past: list[Result], rng: random.Random) -> None:
    """One a week before the last, as plain rows, which are much quicker to make."""
    columns = {name: getattr(last, name) for name in Run.model_fields.keys() - {"id"}}
    rows = [
        columns
        | {"summary": result.summary, "triggers": [rng.choice(_TRIGGERS)]}
        | dict.fromkeys(_TIMES, last.queued_at - timedelta(weeks=len(past) - week))
        for week, result in enumerate(past)
    ]
    if rows:
        session.connection().execute(insert(Run), rows)


def _add_judgments(session: Session, run: Run, result: Result) -> None:
    version, verdicts = result.version, result.verdicts
    for questions in chunks(questions_for(version, result.cases)):
        given = [verdicts[question.key] for question in questions]
        replies = [Reply(f"{_FILLER}\nVerdict: {verdict or 'unsure'}") for verdict in given]
        ids = judging.add_replies(session, run.id, list(zip(questions, replies, strict=True)))
        judgments = [
            NewJudgment(question, reply_id, verdict, None if verdict else "no_verdict")
            for question, reply_id, verdict in zip(questions, ids, given, strict=True)
        ]
        judging.add_judgments(session, run, version, judgments)
    judging.update_judgments(session, list(_marks(run, result)))


def _marks(run: Run, result: Result) -> Iterator[tuple[JudgmentKey, dict[str, Any]]]:
    """The flips, and a changed verdict in every fiftieth case."""
    orders = result.version.orders
    for position, case in enumerate(result.cases):
        given = [result.verdicts[case.id, order] for order in orders]
        flipped = result.version.judge_kind.flipped(given)
        for swapped, verdict in zip(orders, given, strict=True):
            was = "invalid" if verdict and position % 50 == 49 else None
            if flipped or was:
                yield JudgmentKey(run.id, position, swapped), {"flipped": flipped, "was": was}
