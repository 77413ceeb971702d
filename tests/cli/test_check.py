import json

import pytest

from monitor.providers.adapter import Usage
from monitor.providers.prices import cost
from tests.support.project import RUBRIC, sums


def check(project, *options):
    return project.run("check", *options)


def report(project):
    return json.loads(check(project, "--json").stdout)["judges"][0]


def test_it_reports_without_a_call_or_a_database(project, provider):
    project.add_judge(rows=[*sums(90), {"question": "?", "answer": "", "label": ""}])
    result = project.run("check", "--json")
    (judge,) = json.loads(result.stdout)["judges"]
    assert result.returncode == 0
    assert (judge["name"], judge["cases"], judge["set_aside"]) == ("support", 90, 1)
    assert (judge["labels"], judge["warnings"]) == ({"pass": 60, "fail": 30}, [])
    assert provider.calls == []
    assert not (project.folder / "data").exists()


def test_text_shows_words_and_rows_and_obeys_none_of_them(project):
    word = "[red]\x1b[2Jhm"
    rows = [*sums(), {"question": "?", "answer": "", "label": word}]
    project.add_judge(rows=rows, gold={"values": {"skip": [word]}})
    text = check(project).stdout
    assert '"[red]\ufffd[2Jhm" -> skip' in text
    assert "support.csv row 62: labelled as skip" in text


def test_every_problem_of_every_judge_comes_at_once(project):
    project.add_judge("sound")
    project.add_judge("words", rows=[row | {"label": row["question"]} for row in sums(2)])
    project.add_judge("columns", rubric="{{questin}}")
    project.add_judge("keys", schedul="@daily")
    result = check(project, "--json")
    assert result.returncode == 2
    assert [judge["name"] for judge in json.loads(result.stdout)["judges"]] == ["sound"]
    assert len(result.stderr.splitlines()) == 4
    assert 'Did you mean "question"?' in result.stderr


@pytest.mark.parametrize(
    ("keys", "calls"),
    [
        ({}, 60),
        ({"canary_every": "1h", "timezone": "Pacific/Auckland"}, 60 + 730),
        ({"schedule": "0 9,17 * * *"}, 60 * 2 * 365 / 12),
        ({"schedule": "* * * * *", "max_runs_per_day": 3}, 60 * 3 * 365 / 12),
    ],
)
def test_calls_and_cost_a_month(project, keys, calls):
    project.add_judge(**keys)
    month = report(project)["forecast"]
    usage = Usage(month["input_tokens_per_call"], month["output_tokens_per_call"])
    assert month["calls_per_month"] == pytest.approx(calls, rel=0.003)
    each = cost("anthropic", None, "claude-sonnet-5", usage)
    assert month["cost_per_month_usd"] == pytest.approx(calls * each, rel=0.003)


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"params": {"max_tokens": 16}}, "max_tokens = 16 is small"),
        ({"params": {"max_tokens": 16, "thinking": {"type": "disabled"}}}, None),
        ({"params": {"max_tokens": 16}, "model": "claude-haiku-4-5"}, None),
        ({"params": {"max_completion_tokens": 99}, "model": "o3", "provider": "openai"}, "= 99"),
        ({"rows": sums(87)}, "Under 30 human fails (29)"),
        ({"rows": [row | {"answer": ""} for row in sums(90)]}, '"answer" is empty in every case'),
        ({"rubric": RUBRIC + "{question}"}, "Write {{question}}"),
        ({"rubric": RUBRIC + "${question}"}, "${question} reaches the judge unfilled"),
        (
            {"rubric": "{{question}} {question} {answer}", "placeholders": "python"},
            "Write {question}",
        ),
        ({"rubric": RUBRIC + "Reply with {label} and {reason}."}, None),
        ({"model": "home-made", "max_monthly_cost_usd": 5}, "price is unknown"),
        ({"max_monthly_cost_usd": 0.01}, "over max_monthly_cost_usd"),
    ],
)
def test_warnings(project, keys, warning):
    project.add_judge(**{"rows": sums(90)} | keys)
    assert [warning in each for each in report(project)["warnings"]] == [True] * bool(warning)


def test_a_missing_key_is_a_warning(project, monkeypatch):
    project.config["providers"]["anthropic"]["api_key_env"] = "TEAM_KEY"
    project.add_judge(rows=sums(90))
    monkeypatch.delenv("TEAM_KEY", raising=False)
    assert "Set TEAM_KEY" in report(project)["warnings"][0]
    monkeypatch.setenv("TEAM_KEY", "made-up")
    assert report(project)["warnings"] == []


@pytest.mark.parametrize(
    ("former_names", "problem"),
    [
        ({"old": "", "new": "old"}, '"old" is still in the config'),
        ({"new": "new"}, '"new" is still in the config'),
        ({"one": "old", "two": "old"}, 'several judges take over "old"'),
        ({"new": "a\0b"}, "a name has at most 100 letters"),
    ],
)
def test_a_rename_that_cannot_be_is_refused(project, former_names, problem):
    for name, former in former_names.items():
        project.add_judge(name, renamed_from=former)
    result = check(project)
    assert result.returncode == 2
    assert f"renamed_from: {problem}" in result.stderr


def test_an_unset_notify_variable_is_a_warning(project):
    project.add_judge(notify_env=["NOBODYS_URL"])
    result = check(project)
    assert (result.returncode, "NOBODYS_URL is not set" in result.stdout) == (0, True)


def test_an_inline_image_is_priced_as_an_image(project):
    image = {"type": "image", "source": {"type": "base64", "data": "A" * 533_000}}
    content = [image, {"type": "text", "text": RUBRIC}]
    project.add_judge(rubric=json.dumps([{"role": "user", "content": content}]))
    assert 1400 < report(project)["forecast"]["input_tokens_per_call"] < 1500


def test_criteria_count_their_shared_calls_once(project):
    rows = [row | {"tone": row["label"]} for row in sums()]
    rows[0]["label"] = ""
    criteria = {name: {"verdict_field": name, "label": name} for name in ("label", "tone")}
    project.add_judge(rows=rows, criteria=criteria, canary_every="1h")
    judges = json.loads(check(project, "--json").stdout)["judges"]
    assert [judge["forecast"]["calls_per_month"] for judge in judges] == [60 + 730, 0]


def test_a_side_left_half_swapped_is_refused(project):
    row = {"a1": "w", "a2": "x", "b1": "y", "b2": "z", "label": "a"}
    rubric = "{{a1}} {{a2}} {{b1}} {{b2}}"
    project.add_judge(rows=[row], rubric=rubric, kind="pairwise", gold={"answers": ["a1", "b1"]})
    (problem,) = json.loads(check(project, "--json").stdout)["problems"]
    assert 'gold.answers = [["a1", "a2"], ["b1", "b2"]]' in problem
