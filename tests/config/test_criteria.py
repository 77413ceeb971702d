"""A judge's `criteria` become judges of their own."""

import pytest

from monitor.config.load import load_config
from monitor.core.errors import InputError

PARENT = """
[judges.support]
model = "m"
rubric = "support.md"
gold = { path = "gold.csv" }
criteria.facts = { verdict_field = "facts", label = "facts_ok" }
"""


@pytest.fixture
def load(tmp_path):
    def with_lines(lines):
        (tmp_path / "config.toml").write_text(PARENT + lines)
        return load_config(tmp_path / "config.toml")

    return with_lines


def test_a_criterion_inherits_what_fits_it(load):
    config = load("""
        kind = "score"
        scale = [1, 5]
        verdict_field = "overall"
        renamed_from = "old"
        thresholds = { min_kappa = 0.5, min_cases = 10 }
        [judges.support.criteria.tone]
        kind = "pass_fail"
        verdict_pattern = 'TONE: (\\w+)'
        label = ["ann", "bob"]
        values = { pass = "kind" }
        thresholds = { min_kappa = 0.7 }
    """)
    facts, tone = config.judges["support.facts"], config.judges["support.tone"]
    assert (facts.scale, facts.verdict_field, facts.criterion_of) == ((1, 5), "facts", "support")
    assert (tone.scale, tone.verdict_field, tone.gold.values) == (None, None, {"pass": ("kind",)})
    assert (tone.thresholds.min_kappa, tone.thresholds.min_cases) == (0.7, 10)
    assert (tone.renamed_from, facts.gold.sibling_columns) == ("old.tone", ("ann", "bob"))


def test_a_parents_name_selects_its_criteria_broken_or_not(load):
    config = load('criteria.tone = { kind = "essay" }')
    assert config.select(["support.tone", "support"]) == ["support.tone", "support.facts"]
    with pytest.raises(InputError, match='Did you mean "support"'):
        config.select(["suport"])
    with pytest.raises(InputError, match=r"Name one of them: support\.facts, support\.tone"):
        config.judge("support")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('model = "other"', "criteria.tone: criteria share their judge's model"),
        ('lable = "x"', 'criteria.tone: unknown key "lable". Did you mean "label"?'),
        ("thresholds.min_kappa = 7", "judges.support.criteria.tone.thresholds.min_kappa: "),
        ("label = {}", "judges.support.criteria.tone.label: "),
        ('kind = "score"', "judges.support.criteria.tone: "),
    ],
)
def test_a_mistake_in_a_criterion_breaks_only_it(load, keys, message):
    config = load(f"criteria.tone = {{ {keys} }}")
    assert message in config.broken_judges["support.tone"]
    assert list(config.judges) == ["support.facts"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('criteria.tone = {}\nschedule = "never"', "judges.support.schedule: "),
        ('criteria.tone = "tone"', "give each criterion a table"),
        ('criteria."a.b" = {}', '"a.b" may have letters'),
        ('criterion_of = "x"', "remove criterion_of"),
        ('[judges."support.facts"]', 'judge "support.facts" is already in'),
    ],
)
def test_a_mistake_in_the_judge_is_told_once(load, lines, message):
    config = load(lines)
    [problem] = config.problems
    assert message in problem
    assert not config.judges
