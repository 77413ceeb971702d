"""`compare` on judges that are not a rubric with a yes or no."""

import json
import shutil

import pytest

from tests.support.project import RUBRIC, sound_judge, sum_in, sums


def test_two_exports_of_recorded_verdicts_are_compared(project, tmp_path_factory):
    project.write_gold([row | {"judge": row["label"]} for row in sums()])
    project.save(judges={"support": {"gold": {"path": "support.csv", "verdict": "judge"}}})
    base = shutil.copytree(project.folder, tmp_path_factory.mktemp("base") / "checkout")
    project.write_gold([row | {"judge": "pass"} for row in sums()])

    done = project.run("compare", "support", "--base-config", base / "config.toml", "--json")
    result = json.loads(done.stdout)
    assert (result["outcome"], result["change"]["broken"], result["calls"]) == ("worse", 20, 0)
    assert (result["before"]["status"], result["after"]["status"]) == ("trusted", "untrusted")
    assert "are recorded" in project.run("compare", "support", "--model", "other").stderr


def test_each_checkout_runs_its_own_function(project, tmp_path_factory):
    def write_function(verdict):
        project.write("graders.py", f"def grade(question, answer):\n    return {verdict!r}\n")

    write_function("fail")
    project.write_gold(sums(6))
    project.config["providers"]["ours"] = {"kind": "python", "function": "graders:grade"}
    project.save(judges={"support": {"provider": "ours", "gold": {"path": "support.csv"}}})
    base = shutil.copytree(project.folder, tmp_path_factory.mktemp("base") / "checkout")
    write_function("pass")

    done = project.run("compare", "support", "--base-config", base / "config.toml", "--json")
    changed = json.loads(done.stdout)["changed_verdicts"]
    assert [(each["before"], each["after"]) for each in changed] == [("fail", "pass")] * 6


def test_the_names_of_categories_stay_text(project, provider):
    names = ["@team", "<b>other</b>"]
    provider.answer = lambda call: json.dumps(
        {"verdict": names["kind" in call.prompt or sum_in(call) % 2]}
    )
    rows = [row | {"label": names[number % 2]} for number, row in enumerate(sums(6))]
    project.add_judge(rows=rows, kind="category", verdicts={name: [name] for name in names})
    project.write("kind.md", f"Be kind. {RUBRIC}")
    report = project.run("compare", "support", "--rubric", "kind.md").stdout
    assert "human `@team`, was `@team`, now `<b>other</b>`" in report


def test_a_template_that_fails_on_a_case_is_refused_before_any_call(project, provider):
    project.add_judge(placeholders="jinja")
    project.write("broken.md", "{{ question }} {{ answer }} {{ 1 / (answer | int - 5) }}")
    done = project.run("compare", "support", "--rubric", "broken.md")
    assert (done.returncode, "support.csv" in done.stderr, provider.calls) == (2, True, [])


@pytest.mark.parametrize("models", [["a"], ["a", "b"]], ids=["one", "race"])
def test_a_mended_template_is_compared_with_the_one_that_fails(project, provider, models):
    provider.answer = sound_judge
    project.add_judge(rubric=RUBRIC + "{{ 1 / (answer | int - 3) }}", placeholders="jinja")
    options = ["--rubric", project.write("mended.md", RUBRIC), *(f"--model={m}" for m in models)]
    done = project.run("compare", "support", *options)
    assert (done.returncode, "was invalid, now pass" in done.stdout) == (0, True)
