"""One post feeds every criterion, each with its own verdict."""

import pytest

from monitor.traffic.criteria import for_criterion
from tests.support.criteria import add_criteria
from tests.support.replica import Replica


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_criterion_takes_only_its_own_verdict(project, provider, db):
    judge = add_criteria(project, provider)
    judge["criteria"]["tone"]["verdict_field"] = "style.ok"
    project.save()
    replica = Replica(project.path, db)
    replica.sync()
    tone = replica.ctx.standings.one("support.tone")

    def verdict(record, **options):
        return for_criterion(tone, record, **options)["verdict"]

    assert verdict({"verdict": {"tone": "fail", "facts": "pass"}}) == "fail"
    assert verdict({"verdict.tone": "fail"}) == "fail"
    assert verdict({"verdict": '{"style": {"ok": "fail"}}'}) == "fail"
    assert verdict({"verdict": {"facts": "pass"}}, sent_to_it_alone=True) is None
    assert verdict({"verdict": "fail"}) is None
    assert verdict({"verdict": "fail"}, sent_to_it_alone=True) == "fail"
