"""A kind of judge is one class and one line in the table, and the rest of the code follows it."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest
from pydantic import ValidationError
from sklearn.metrics import cohen_kappa_score

from monitor.config.judge import JudgeConfig, Thresholds
from monitor.config.load import Config
from monitor.config.provider import ProviderConfig
from monitor.config.settings import Settings
from monitor.core.comparison import comparable, compare
from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.single_answer import SingleAnswer
from monitor.core.kinds.table import KINDS
from monitor.core.kinds.wording import StarterRubric, VerdictForms
from monitor.core.summarise import summarise
from monitor.core.trust import assess
from monitor.core.verdict import ReadVerdict, VerdictReader
from monitor.core.version import Version
from monitor.judges.preflight import preflight
from monitor.sources.gold import load_gold
from monitor.sources.version import read_version
from tests.support.simulated_judges import PAIRWISE, PASS_FAIL, WITH_TIES, measured, scored


class Triage(SingleAnswer):
    """Three unordered classes, of which one passes. Two have the names of a pair's sides."""

    title = "triage"
    own_keys = ()
    classes = ("a", "b", "c")
    grades = None
    label_scale = None
    has_other_disagreements = True
    default_verdicts = {"a": ("ship",), "b": ("revise",), "c": ("discard",)}
    usual_label_words = {"a": ("fine",)}
    starter_rubric = StarterRubric("Triage the answer.", "ship, revise or discard", ())

    def check_settings(self):
        pass

    def passes(self, name):
        return name == "a"

    @property
    def verdict_forms(self):
        return VerdictForms(self.verdicts, None, names_an_answer=False)


# The human's label, the judge's reply, and how many cases have the two.
TRIAGED = [
    ("fine", "Verdict: ship", 8),
    ("a", "Verdict: revise", 2),
    ("b", "Verdict: revise", 4),
    ("b", "Verdict: ship", 1),
    ("c", "Verdict: discard", 3),
    ("c", "Verdict: revise", 1),
    ("c", "Verdict: pass", 1),
]
PROVIDER = ProviderConfig(kind="anthropic")


@pytest.fixture
def triage(monkeypatch, tmp_path):
    """The config of a judge of the new kind. Each case's answer is the reply that it will get."""
    monkeypatch.setitem(KINDS, "triage", Triage)
    rows = [f"{reply},{label}" for label, reply, count in TRIAGED for _ in range(count)]
    numbered = [f"{number},{row}" for number, row in enumerate(rows)]
    (tmp_path / "gold.csv").write_text("\n".join(["question,answer,label", *numbered]))
    (tmp_path / "rubric.md").write_text("{{question}} {{answer}}")
    table = {"kind": "triage", "model": "m", "rubric": "rubric.md", "gold": {"path": "gold.csv"}}
    return JudgeConfig.model_validate(table, context={"folder": tmp_path})


def test_a_new_kind_gets_its_own_figures(triage):
    version = read_version(triage, PROVIDER)
    cases, _ = load_gold(triage.gold, version)
    reader = VerdictReader(version)
    verdicts = {(case.id, False): reader.read(case.fields["answer"]).verdict for case in cases}
    summary = summarise(version, cases, verdicts)

    assert summary.confusion == {
        "a": {"a": 8, "b": 2},
        "b": {"a": 1, "b": 4},
        "c": {"b": 1, "c": 3, "invalid": 1},
    }
    said = [verdict or "invalid" for verdict in verdicts.values()]
    kappa = cohen_kappa_score([case.label for case in cases], said)
    assert summary.kappa.value == pytest.approx(kappa)
    assert summary.false_positive_rate.value == pytest.approx(1 / 9)
    assert summary.false_negative_rate.value == pytest.approx(2 / 10)
    assert summary.invalid_rate.value == pytest.approx(1 / 20)
    assert summary.invalid_by_class == {"pass": 0, "fail": 1 / 10}
    assert summary.flip_rate is summary.first_slot_share is summary.length_bias is None
    trust = assess(summary, version, Thresholds())
    assert trust.reasons[0] == "false-positive rate 0.11 is above 0.10"


def test_a_new_kind_is_checked_by_its_own_classes_and_words(triage):
    config = Config(Settings(), {triage.provider: PROVIDER}, judges={"support": triage})
    (report,), _ = preflight(config, datetime(2026, 1, 1, tzinfo=UTC))
    assert report.labels == {"a": 10, "b": 5, "c": 5}
    assert any("Under 30 human fails (10)" in warning for warning in report.warnings)
    reader = VerdictReader(read_version(triage, PROVIDER))
    assert reader.read("So ship is better.") == ReadVerdict(None, "no_verdict")
    table = {"kind": "triage", "gold": {"path": "gold.csv"}}
    with pytest.raises(ValidationError, match='has "pass", but takes only: a, b, c'):
        JudgeConfig.model_validate(table | {"verdicts": {"pass": "yes"}})
    with pytest.raises(ValidationError, match='pass_mark needs kind = "pass_fail" or "score"'):
        JudgeConfig.model_validate(table | {"pass_mark": 0})


def test_a_new_kind_is_compared_with_another_only_by_passing(triage):
    version = Version(kind="triage", columns=PASS_FAIL.columns)
    before = measured(PASS_FAIL, ["pass", "fail", "fail"], ["pass", "fail", "pass"])
    after = measured(version, "abc", "acb")
    change, was = compare(before, after)
    assert (change.changed, change.fixed, was) == (1, 1, {("2", False): "pass"})
    assert not comparable(WITH_TIES, version)


@pytest.mark.parametrize("forgotten", sorted(SingleAnswer.__abstractmethods__))
def test_a_kind_that_forgets_something_cannot_be_used(monkeypatch, forgotten):
    members = {name: vars(Triage)[name] for name in SingleAnswer.__abstractmethods__}
    del members[forgotten]
    monkeypatch.setitem(KINDS, "triage", type("Forgetful", (SingleAnswer,), members))
    with pytest.raises(TypeError, match=forgotten):
        summarise(*measured(Version(kind="triage"), "a", "a"))


def test_no_kind_is_the_default():
    assert {"classes", "passes", "orders", "verdict_forms"} <= JudgeKind.__abstractmethods__
    message = 'unknown judge kind "ranking". Choose from: pass_fail, pairwise, score, category'
    with pytest.raises(ValidationError, match=message):
        JudgeConfig.model_validate({"kind": "ranking", "gold": {"path": "gold.csv"}})
    with pytest.raises(ValidationError, match=message):
        Version.model_validate_json('{"kind": "ranking"}')
    unvalidated = PASS_FAIL.model_copy(update={"kind": "ranking"})
    with pytest.raises(ValueError, match=message):
        summarise(unvalidated, *measured(PASS_FAIL, ["pass"], ["pass"])[1:])


@pytest.mark.parametrize(
    ("version", "verdicts", "flipped"),
    [
        (PAIRWISE, ["a", "b"], False),
        (PAIRWISE, ["a", "a"], True),
        (PAIRWISE, ["a", None], False),
        (WITH_TIES, ["tie", "tie"], False),
        (WITH_TIES, ["tie", "b"], True),
        (PASS_FAIL, ["pass"], False),
    ],
)
def test_a_flip_is_two_verdicts_that_pick_different_answers(version, verdicts, flipped):
    assert version.judge_kind.flipped(verdicts) is flipped


def test_a_class_picks_the_answer_shown_in_its_place():
    kind = WITH_TIES.judge_kind
    assert [kind.picked_column(name) for name in kind.classes] == ["one", "two", None]
    assert [kind.picked_column(name, True) for name in kind.classes] == ["two", "one", None]
    assert kind.presented_fields({"one": "x", "two": "y"}, True) == {"one": "y", "two": "x"}


def test_a_pass_mark_leaves_the_cases_alone_and_a_word_for_ties_does_not():
    assert scored(1, 5).judge_kind.makes_the_same_cases_as(scored(1, 5, 4).judge_kind)
    assert not PAIRWISE.judge_kind.makes_the_same_cases_as(WITH_TIES.judge_kind)


def test_reading_a_config_does_not_load_numpy():
    code = "import sys, monitor.config.load; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
