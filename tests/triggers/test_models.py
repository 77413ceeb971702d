from datetime import UTC, datetime

import pytest

from tests.support.provider import Fault


class ModelsApi(dict):
    requests = 0

    def get(self, name, default):
        self.requests += 1
        return super().get(name, default)


@pytest.fixture
def models(provider):
    provider.models = ModelsApi(latest="march")
    return provider.models


def test_one_request_serves_every_judge_and_replica_for_five_polls(bench, models):
    bench.project.add_judge("second", model="latest")
    bench.start(model="latest")
    bench.join()
    for _ in range(5):
        bench.check_models(minutes=1)
    assert models.requests == 1
    assert [s.judge.model.resolved for s in bench.ctx.standings.all()] == ["march", "march"]
    bench.check_models(minutes=1)
    assert (models.requests, len(bench.runs())) == (2, 1)


def test_a_newly_configured_model_is_asked_about_at_once(bench, models):
    models["other"] = {"retires_at": "2027-03-01T00:00:00Z"}
    bench.start(model="latest")
    bench.check_models()
    bench.project.config["judges"]["support"]["model"] = "other"
    bench.reload()
    bench.check_models()
    assert bench.judge.model.retires_at == datetime(2027, 3, 1, tzinfo=UTC)
    assert bench.runs()[-1].kinds == {"settings_change"}


def test_an_alias_that_moves_queues_one_run(bench, models):
    bench.provider.served_model = "march"
    bench.start(model="latest", canary_every="off")
    bench.check_models()
    models["latest"] = bench.provider.served_model = "june"
    bench.check_models(minutes=5)
    run = bench.work()
    assert [t.evidence for t in run.triggers] == [
        '"latest" now stands for "june", no longer "march"'
    ]
    assert run.model_changed
    bench.check_models(minutes=5)
    assert len(bench.runs()) == 2


def test_an_alias_that_swings_to_and_fro_does_not_loop(bench, models):
    bench.provider.served_model = "march"
    bench.start(model="latest")
    for target in ["march", "june"] * 5:
        models["latest"] = target
        bench.check_models(minutes=5)
        if bench.judge.model_doubted_at:
            assert bench.work().model_changed is False
    assert len(bench.runs()) == 2


@pytest.mark.parametrize("status", [404, 500])
def test_a_missing_or_failing_models_api_changes_nothing(bench, models, status):
    bench.start(model="latest")
    bench.check_models()
    models["latest"] = Fault(status)
    for minutes in (5, 1, 1):
        bench.check_models(minutes=minutes)
    assert (models.requests, bench.judge.model.resolved, len(bench.runs())) == (2, "march", 1)
