"""The Prometheus config and the alert rules, checked by promtool."""

import re

import pytest
import yaml

from deploy.generate import ROOT
from monitor.config.judge import JudgeConfig
from tests.support.prometheus import ALERTS, alert_rules
from tests.support.services import output_of

RULE_TESTS = sorted(ALERTS.parent.glob("*_test.yml"))


def test_the_prometheus_config_and_its_rules_load():
    output_of("promtool", "check", "config", "--lint-fatal", ALERTS.with_name("prometheus.yml"))


@pytest.mark.parametrize("file", RULE_TESTS, ids=lambda file: file.stem)
def test_rules(file):
    output_of("promtool", "test", "rules", file)


def test_every_alert_is_tested_quiet_and_firing_and_has_a_runbook():
    tests = [test for file in RULE_TESTS for test in yaml.safe_load(file.read_text())["tests"]]
    steps = [step for test in tests for step in test["alert_rule_test"]]
    names = {rule["alert"] for rule in alert_rules()}
    tested = {(step["alertname"], bool(step["exp_alerts"])) for step in steps}
    assert tested == {(name, firing) for name in names for firing in (False, True)}

    runbooks = re.findall(r"^### (\w+)$", (ROOT / "docs/runbooks.md").read_text(), re.MULTILINE)
    assert set(runbooks) == names
    for rule in alert_rules():
        link = rule["annotations"]["runbook_url"]
        assert link.endswith(f"docs/runbooks.md#{rule['alert'].lower()}")


def test_no_rule_drops_a_name_that_an_alert_label_may_have():
    for label in set(", ".join(re.findall(r"without \((.*?)\)", ALERTS.read_text())).split(", ")):
        with pytest.raises(ValueError, match="reserved"):
            JudgeConfig.model_validate({"gold": {"path": "g.csv"}, "alert_labels": {label: "x"}})
