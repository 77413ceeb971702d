"""`compare` holds each side to what the daemon knows of traffic."""

import json

import pytest

from tests.support.traffic import RUBRIC, judge_by_answer
from tests.traffic.test_queueing import (
    answer,
    audit_window,
    label_until_told_to_stop,
    open_a_gap,
    passes_all_about_gardens,
)

pytestmark = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


@pytest.fixture
def compare(project):
    """Compares a rubric for each word, which it has at its end."""

    def run(*words):
        files = [project.write(f"{word}.md", f"{RUBRIC} {word}") for word in words]
        options = [part for file in files for part in ("--rubric", file)]
        return json.loads(project.run("compare", "support", *options, "--json").stdout)

    return run


def statuses(result):
    return result["before"]["status"], result["after"]["status"]


def test_each_side_is_judged_on_a_new_areas_own_cases(project, provider, watched, compare):
    provider.answer = lambda call: (
        judge_by_answer if "Mended" in call.prompt else passes_all_about_gardens
    )(call)
    open_a_gap(project, watched, 400)
    assert watched.trust().status == "inconclusive"
    result = compare("Mended")
    assert statuses(result) == ("inconclusive", "inconclusive")
    assert "uncovered share" in result["reasons"][0]

    answer(watched, [item for item in watched.queue() if item.fields["answer"] == "right"][:20])
    watched.work()
    watched.settle()
    assert watched.trust().status == "inconclusive"
    result = compare("Mended")
    assert statuses(result) == ("inconclusive", "inconclusive")
    assert "in the new area" in result["reasons"][0]

    label_until_told_to_stop(watched)
    assert watched.trust().status == "untrusted"
    race = compare("Mended", "Reworded")
    assert race["configured"]["reasons"][0] == watched.trust().reasons[0]
    assert race["best"]["rubric"].endswith("Mended.md")
    assert race["best"]["status"] != "untrusted"
    assert "from the new area" in compare("Reworded")["reasons"][0]


def test_a_failing_audit_counts_against_its_own_version_alone(watched, compare):
    watched.work()
    audit_window(watched, verdict="PASS")
    label_until_told_to_stop(watched)
    result = compare("Reworded")
    assert statuses(result) == ("untrusted", "trusted")
    assert result["before"]["reasons"] == watched.trust().reasons[:1]
    assert "says nothing of a candidate" in result["warnings"][0]
