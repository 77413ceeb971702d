"""A release that reads replies differently reads the stored ones again, with no call or alarm."""

import pytest
from sqlmodel import update

from monitor.core.verdict import ReadWithNumber, VerdictReader
from monitor.store.tables import Run
from monitor.triggers.upgrade import read_old_replies_again
from tests.support.project import sound_judge, sum_in


def upgrade_from_a_release_that_passed(bench, monkeypatch, cases):
    """The old release reads a pass in this judge's reply to these cases, whatever it says."""
    bench.provider.answer = lambda call: (
        f"{sound_judge(call)}." if sum_in(call) in cases else sound_judge(call)
    )
    read = VerdictReader.read_with_number
    with monkeypatch.context() as old_release:
        old_release.setattr(
            VerdictReader,
            "read_with_number",
            lambda self, text, stop: (
                ReadWithNumber("pass", None) if text.endswith(".") else read(self, text, stop)
            ),
        )
        first = bench.start()
        bench.tick()
    with bench.ctx.db.write() as session:
        session.exec(update(Run).values(read_with=1))
    bench.ctx.standings = type(bench.ctx.standings)(bench.ctx.db)
    bench.provider.calls.clear()
    read_old_replies_again(bench.ctx)
    read_old_replies_again(bench.ctx)
    return first


@pytest.mark.parametrize("misread", [3, 15])
def test_misread_replies_are_mended_and_the_canary_stays_quiet(bench, monkeypatch, misread):
    first = upgrade_from_a_release_that_passed(bench, monkeypatch, range(0, 3 * misread, 3))
    run = bench.work()
    assert (run.kinds, run.calls, run.change.changed) == ({"upgrade"}, 0, misread)
    assert (run.summary.kappa.value, run.regressed, run.model_changed) == (1, False, None)
    assert bench.runs()[0].summary == first.summary
    assert bench.ctx.standings.one("support").trust(bench.now).status == "trusted"
    assert bench.tick(70, hours=1) == 70
    read_old_replies_again(bench.ctx)
    assert len(bench.runs()) == 2


def test_a_fresh_run_is_not_held_against_the_old_reading(bench, monkeypatch):
    upgrade_from_a_release_that_passed(bench, monkeypatch, range(60))
    run = bench.recalibrate()
    assert (run.calls, run.model_changed, run.pooled) == (60, None, None)


def test_nothing_happens_where_every_reply_reads_as_before(bench, monkeypatch):
    upgrade_from_a_release_that_passed(bench, monkeypatch, ())
    assert len(bench.runs()) == 1
    bench.provider.answer = lambda call: "PASS"
    assert bench.recalibrate().model_changed
