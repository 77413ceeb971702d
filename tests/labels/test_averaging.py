"""An upgrade takes up raters' means and reads decimals, with no call, review or alarm."""

from datetime import timedelta

import pytest
from sqlmodel import update

from monitor.config.load import load_config
from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.score import Score
from monitor.core.scale import Scale
from monitor.reload.reloader import Reloader
from monitor.store.gold import AcceptedGold
from monitor.store.tables import Run
from monitor.triggers.schedule import serve_slots
from monitor.triggers.upgrade import read_old_replies_again
from tests.support.project import sum_in

PANELS = [(1, 1, 1), (3, 3, 5), (5, 5, 5), (2, 2, 1), (4, 5, ""), (5, 5, 4)]
REPLIES = ["1", "4", "5", "1.5", "4.5", "5"]
RATERS = ["ann", "bo", "cy"]


def rows(panels=PANELS):
    return [
        {"question": f"What is {n} + 1?", "answer": "?"}
        | dict(zip(RATERS, panels[n % 6], strict=True))
        for n in range(120)
    ]


@pytest.fixture
def first(bench, monkeypatch):
    """The run of a release that took the majority, and read only whole numbers."""
    bench.provider.answer = lambda call: REPLIES[sum_in(call) % 6]
    read = Scale.read
    with monkeypatch.context() as old_release:
        old_release.setattr(Score, "decide", JudgeKind.decide)
        old_release.setattr(Scale, "read", lambda scale, w: None if "." in w else read(scale, w))
        run = bench.start(
            rows=rows(), gold={"label": RATERS}, kind="score", scale=[1, 5], pass_mark=3.5
        )
        bench.tick()
    with bench.ctx.db.write() as session:
        session.exec(update(Run).values(read_with=2))
        session.exec(update(AcceptedGold).values(waiting=None))
    bench.provider.calls.clear()
    return run


def restart(bench):
    bench.ctx.standings = type(bench.ctx.standings)(bench.ctx.db)
    bench._reloader = Reloader(bench.ctx, bench.project.path, load_config(bench.project.path))
    bench.reload()
    read_old_replies_again(bench.ctx)


def test_means_and_decimals_lift_the_status_with_no_call_or_review(bench, first):
    assert (first.cases, first.status_then) == (100, "untrusted")
    restart(bench)
    run = bench.work()
    assert (run.kinds, run.calls, run.cases, run.regressed) == ({"upgrade"}, 0, 100, False)
    assert (run.status_then, bench.judge.gold_review) == ("trusted", None)
    assert run.summary.confusion["3.6666666667"] == {"4": 20}
    assert bench.runs()[0].summary == first.summary
    restart(bench)
    assert bench.tick(40, hours=1) == len(bench.provider.calls)
    assert len(bench.runs()) == 2


@pytest.mark.parametrize("scheduled", [False, True])
def test_split_votes_join_the_next_run_that_asks_every_case(bench, first, scheduled):
    restart(bench)
    bench.work()
    if scheduled:
        bench.now += timedelta(days=31)
        serve_slots(bench.ctx)
    run = bench.work() if scheduled else bench.recalibrate()
    assert (run.cases, run.calls, run.summary.confusion["4.5"]) == (120, 120, {"4.5": 20})
    assert bench.ctx.standings.one("support").trust(bench.now).status == "trusted"


def test_an_edit_made_during_the_upgrade_is_still_reviewed(bench, first):
    bench.project.write_gold(rows([(5, 5, 4), *PANELS[1:]]))
    restart(bench)
    assert "loses 20 of 40 human fails" in bench.judge.gold_review.reasons[0]
