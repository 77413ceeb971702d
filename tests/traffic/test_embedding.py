"""Calls for embeddings are paid calls."""

import pytest
from sqlmodel import select

from monitor.store.spend import spend_of
from monitor.traffic.analysis import Analysis
from monitor.traffic.tables import BoughtVectors
from tests.support.criteria import NAMES, add_criteria
from tests.support.traffic import records


@pytest.fixture
def configure(project, watched):
    def change(**settings):
        judge = project.config["judges"]["support"]
        judge["traffic"]["embeddings"] = {"model": "text-embedding-3-large"}
        judge.update(settings)
        project.save()
        watched.sync()

    return change


def spend(watched):
    with watched.db.read() as session:
        return spend_of(session, "support", watched.db.now())


def retry(watched):
    watched.db.now.advance(minutes=15)
    watched.settle()


def test_an_analysis_that_keeps_failing_pays_once(watched, provider, configure, monkeypatch):
    configure()
    with monkeypatch.context() as patch:
        patch.setattr(Analysis, "run", lambda self: 1 / 0)
        assert watched.window().problem
        for _ in range(3):
            retry(watched)
    retry(watched)
    assert (watched.traffic().problem, watched.traffic().uncovered) == (None, 0)
    assert len(provider.embedded) == 260
    assert (spend(watched).calls, spend(watched).unpriced_calls) == (5, 0)


def test_embeddings_stop_at_the_cap_and_go_on_when_it_is_raised(watched, provider, configure):
    configure(max_monthly_cost_usd=0.0003)
    assert "max_monthly_cost_usd" in watched.window().problem
    retry(watched)
    assert 0 < spend(watched).priced_usd <= 0.0003
    assert watched.ctx.standings.one("support").judge.capped_in

    configure(max_monthly_cost_usd=1)
    retry(watched)
    assert watched.traffic().uncovered == 0
    assert len(provider.embedded) == 260


def test_criteria_pay_once_between_them(watched, project, provider, rng):
    traffic = {"window": "1h", "fields": ["question"], "embeddings": {"model": "small"}}
    add_criteria(project, provider, traffic=traffic)
    watched.sync()
    for _ in range(2):
        provider.embedded.clear()
        watched.send(records(rng, 200))
        watched.db.now.advance(hours=1)
        watched.settle()
        assert {watched.traffic(name).closed_at for name in NAMES} == {watched.db.now()}
        assert 200 < len(provider.embedded) == len(set(provider.embedded))
        with watched.db.read() as session:
            assert not session.exec(select(BoughtVectors)).all()
