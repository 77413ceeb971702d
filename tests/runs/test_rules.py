from typing import get_args

import pytest

from monitor.core.triggers import Trigger, TriggerKind
from monitor.runs.rules import RULES, Reuse, Urgency, is_automatic, rule_of
from monitor.store.tables import Run


def run_for(*kinds, by_person=()):
    triggers = [Trigger(kind=kind, evidence="", by_person=kind in by_person) for kind in kinds]
    return Run(triggers=triggers)


def test_every_kind_of_trigger_has_a_rule():
    assert set(RULES) == set(get_args(TriggerKind))


def test_joined_triggers_give_the_highest_urgency_and_the_least_reuse():
    rule = rule_of(run_for("schedule", "gold_change", "model_change"))
    assert (rule.urgency, rule.reuse) == (Urgency.CHANGE, Reuse.NOTHING)
    assert (rule.may_batch, rule.is_edit, rule.doubts_model) == (False, False, True)


@pytest.mark.parametrize(
    ("kinds", "by_person", "limited"),
    [
        (["gold_change"], [], True),
        (["gold_change"], ["gold_change"], False),
        (["gold_change", "schedule"], ["gold_change"], True),
        (["manual", "schedule"], ["manual"], False),
        (["manual", "schedule"], [], True),
    ],
)
def test_limits_apply_unless_a_person_asked_or_people_alone_caused_it(kinds, by_person, limited):
    assert is_automatic(run_for(*kinds, by_person=by_person)) is limited
