"""Work out a run's figures from its judgments, and complete it."""

from sqlmodel import Session

from monitor.core.cases import QuestionKey
from monitor.core.comparison import Measured, compare
from monitor.core.pool import pool
from monitor.core.summarise import summarise
from monitor.core.summary import Change, Summary
from monitor.core.text import shorten
from monitor.core.track_record import TrackRecord, counted_in
from monitor.runs import endings, judging
from monitor.runs.attempt import Attempt
from monitor.runs.clues import clues_of
from monitor.runs.corrections import corrections_in
from monitor.runs.gold_diff import gold_edit_since
from monitor.runs.hooks import Hooks
from monitor.runs.judging import JudgmentKey
from monitor.runs.lost import lost_now
from monitor.runs.pooling import earlier_verdicts, is_news_to_pool
from monitor.runs.rules import rule_of
from monitor.runs.sitting import run_before
from monitor.store.gold import chunks, load_cases
from monitor.store.judges import load_version
from monitor.store.judgments import count_invalid_reasons, first_invalid_reply, load_verdicts
from monitor.store.runs import last_complete
from monitor.store.tables import Judge, Run


def finish(attempt: Attempt, hooks: Hooks) -> Run:
    """Complete a run whose every question has its judgment. Blocking."""
    db, run = attempt.db, attempt.run
    with db.read() as session:
        measured = Measured(attempt.version, attempt.cases, load_verdicts(session, run.id))
        summary = _summary(session, run, measured)
        judge = session.get_one(Judge, run.judge)
        last = last_complete(session, judge)
        since = _since_baselines(session, judge, run, measured)
        comparison, gold_diff, lost = None, None, {}
        if last:
            before = _as_measured(session, last, run, measured)
            lost = lost_now(session, last, run, before, measured)
        if previous := run_before(session, run, last):
            if previous is not last:
                before = _as_measured(session, previous, run, measured)
            comparison = compare(before, measured)
            gold_diff = gold_edit_since(session, previous, run).diff
        earlier = earlier_verdicts(session, run, len(measured.verdicts))
        pooled = pool(measured, earlier, fresh=is_news_to_pool(session, run))
        summary.clues = clues_of(session, run, measured, summary.kappa, earlier)
    weighted = hooks.weighted_figures(db, run, measured)
    _mark_flips_and_changes(attempt, measured, comparison.was if comparison else {})

    with attempt.holding() as (session, judge, run):
        model_changed = hooks.check_model(session, judge, run)
        # Even a doubt that is cleared may come from a run in which two models took turns.
        if model_changed or rule_of(run).doubts_model:
            pooled = None
        record = TrackRecord(*measured, earlier if pooled else ())
        results = endings.RunResults(
            summary=summary,
            pooled=pooled,
            weighted=weighted,
            change=comparison.change if comparison else None,
            gold_diff=gold_diff,
            model_changed=model_changed,
            lost=counted_in(record, list(lost.values())),
            lost_cases={asked: [case.id for case in each.cases] for asked, each in lost.items()},
        )
        endings.complete(session, judge, run, results, since, db.now())
        hooks.completed(session, judge, run, record)
        endings.note_status(judge, run, attempt.version)
    return run


def _summary(session: Session, run: Run, measured: Measured) -> Summary:
    summary = summarise(*measured)
    summary.corrections = corrections_in(session, run, measured)
    summary.invalid_reasons = count_invalid_reasons(session, run.id)
    if summary.invalid_reasons:
        commonest = next(iter(summary.invalid_reasons))
        summary.invalid_example = shorten(first_invalid_reply(session, run.id, commonest))
    return summary


def _since_baselines(
    session: Session, judge: Judge, run: Run, measured: Measured
) -> dict[int, Change | None]:
    """How the run differs from the last one before each regression that still holds."""
    changes = {}
    for baseline_id in (cause.baseline_id for cause in judge.causes if cause.regression):
        baseline = _as_measured(session, session.get_one(Run, baseline_id), run, measured)
        comparison = compare(baseline, measured)
        changes[baseline_id] = comparison.change if comparison else None
    return changes


def _as_measured(session: Session, last: Run, run: Run, measured: Measured) -> Measured:
    """An earlier run's cases and verdicts. Its cases are read only if they are not this run's."""
    cases = measured.cases if last.gold == run.gold else load_cases(session, last.gold)
    return Measured(load_version(session, last.version), cases, load_verdicts(session, last.id))


def _mark_flips_and_changes(
    attempt: Attempt, measured: Measured, was: dict[QuestionKey, str]
) -> None:
    """Flag the judgments that the run made, so that pages can filter by flip and by change."""
    version, cases, verdicts = measured
    kind = version.judge_kind
    run_id = attempt.run.id
    marks = []
    for position, case in enumerate(cases):
        flipped = kind.can_flip and kind.flipped([verdicts[case.id, each] for each in kind.orders])
        for swapped in kind.orders:
            earlier = was.get((case.id, swapped))
            if earlier or flipped:
                key = JudgmentKey(run_id, position, swapped)
                marks.append((key, {"flipped": flipped, "was": earlier}))
    for some in chunks(marks):
        with attempt.holding() as (session, _, _):
            judging.update_judgments(session, some)
