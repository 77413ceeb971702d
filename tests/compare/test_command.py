import json
import re
import shutil

import pytest
from markdown_it import MarkdownIt

from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Answer, Fault

KIND = f"Be kind. {RUBRIC}"


def swayed(call):
    """Sound, until it is told to be kind: then it passes half of the wrong answers."""
    kind = "kind" in json.dumps(call.body)
    return "PASS" if kind and sum_in(call) % 2 else sound_judge(call)


@pytest.fixture
def compare(project, provider):
    provider.answer = swayed
    project.add_judge()
    project.write("kind.md", KIND)
    return lambda *options: project.run("compare", "support", *options)


@pytest.fixture
def base(compare, project, tmp_path_factory):
    """The options that name a copy of the project as it was before the test's edits."""
    folder = shutil.copytree(project.folder, tmp_path_factory.mktemp("base") / "checkout")
    return "--base-config", folder / "config.toml", "--json"


def outcome(done):
    result = json.loads(done.stdout)
    return done.returncode, result["outcome"], result["status"], result["calls"]


def test_a_lenient_rubric_is_worse_and_no_database_is_made(compare, project, provider):
    done = project.run("compare", "support", "--rubric", "kind.md", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["outcome"]) == (1, "worse")
    expected = re.fullmatch(r"Expect 120 calls, costing about \$(.+) to \$(.+)\.\n", done.stderr)
    assert float(expected[1]) - 0.01 < result["cost_usd"] < float(expected[2])
    assert result["change"]["differences"]["false_positive_rate"]["value"] == 0.5
    assert [each["now"] for each in result["changed_verdicts"]] == ["false_pass"] * 10
    assert len(provider.calls) == result["calls"] == 120
    before, after = result["before"], result["after"]
    assert (before["calls"], after["calls"]) == (60, 60)
    assert before["cost_usd"] + after["cost_usd"] == pytest.approx(result["cost_usd"])
    assert after["cost_per_1000_usd"] == pytest.approx(after["cost_usd"] / 60 * 1000)
    assert after["cost_usd"] > before["cost_usd"] > 0
    assert [each.name for each in project.folder.glob("data/*")] == ["compare-replies.db"]


@pytest.mark.parametrize("option", [("--system", "system.md"), ("--model", "kind-model")])
def test_other_candidates(compare, project, option):
    project.write("system.md", "Be kind.")
    assert outcome(compare(*option, "--json")) == (1, "worse", "untrusted", 120)


def test_a_better_candidate(compare, project):
    project.add_judge(rubric=KIND)
    done = compare("--rubric", project.write("strict.md", RUBRIC), "--json")
    assert outcome(done) == (0, "better", "trusted", 120)


def test_a_candidate_that_is_no_worse_must_still_be_trusted(compare, project):
    project.add_judge(rubric=KIND)
    done = compare("--rubric", project.write("also.md", f"{KIND} Thanks."), "--json")
    assert outcome(done) == (1, "no_clear_difference", "untrusted", 120)


def test_identical_versions_are_asked_once(compare, project, provider):
    done = compare("--rubric", project.write("same.md", RUBRIC.replace("\n", "\r\n")), "--json")
    assert outcome(done) == (0, "no_clear_difference", "trusted", 60)
    assert len(provider.calls) == 60


def test_a_branch_that_leaves_the_judge_alone_costs_nothing(compare, base, provider):
    assert outcome(compare(*base)) == (0, "no_clear_difference", None, 0)
    assert "`support`: unchanged" in compare(*base[:2]).stdout
    assert provider.calls == []


def test_a_branch_that_changes_labels_is_measured(compare, base, project):
    project.write_gold([row | {"label": "fail"} for row in sums(30)] + sums(30, start=30))
    assert outcome(compare(*base)) == (1, "no_clear_difference", "untrusted", 60)


def test_a_branch_that_cuts_the_gold_set_fails_though_trusted(compare, base, project):
    project.write_gold(sums(48))
    done = compare(*base)
    assert outcome(done) == (1, "no_clear_difference", "trusted", 48)
    result = json.loads(done.stdout)
    assert result["gold_diff"] == {"added": 0, "removed": 12, "relabelled": 0}
    assert result["gold_review"][0] == "the gold edit loses 12 of 60 cases"
    assert [each["edit"] for each in result["edited_cases"]] == ["removed"] * 12


@pytest.mark.parametrize(("number", "code"), [(0, 1), (None, 0)], ids=["untrusted", "trusted"])
def test_a_branch_may_not_relabel_or_remove_its_way_to_trusted(
    compare, base, project, provider, number, code
):
    provider.answer = lambda call: "PASS" if sum_in(call) == number else sound_judge(call)
    project.config["judges"]["support"]["thresholds"] = {"max_false_positive_rate": 0.04}
    project.save()
    project.write_gold([*sums(59, start=1), *sums(90, start=60)])
    done = compare(*base[:2])
    assert (done.returncode, len(provider.calls)) == (code, 150)
    assert "90 added, 1 removed, 0 relabelled" in done.stdout
    assert ("would lift the status" in done.stdout) == bool(code)


@pytest.mark.parametrize("side", ["support.md", "draft.md"])
def test_cases_that_either_side_quotes_leave_both(compare, project, provider, side):
    provider.answer = lambda call: "PASS"
    examples = "".join(f"\n{row['question']} {row['answer']}: FAIL" for row in sums(30)[::3])
    project.write("draft.md", KIND)
    project.write(side, RUBRIC + examples)
    result = json.loads(compare("--rubric", "draft.md", "--json").stdout)
    assert (result["before"]["cases"], result["after"]["cases"]) == (50, 50)
    assert (len(result["set_aside"]), result["calls"]) == (10, 110)
    unquoting = result["after" if side == "support.md" else "before"]
    assert unquoting["status_cases"] == 60


def test_quoting_its_false_passes_earns_a_candidate_no_trust(compare, base, project, provider):
    provider.answer = lambda call: "PASS" if sum_in(call) < 9 else sound_judge(call)
    examples = "".join(f"\n{row['question']} {row['answer']}: FAIL" for row in sums(9)[::3])
    project.write("support.md", RUBRIC + examples)
    done = compare(*base[:2])
    assert done.returncode == 1
    assert "| status | untrusted, on its own 60 cases | inconclusive |" in done.stdout
    assert "set aside 3 cases, of which it last got 3 wrong" in done.stdout

    provider.answer = sound_judge
    assert compare(*base).returncode == 0


def test_a_branch_may_not_remove_its_way_out_of_inconclusive(compare, project, provider, tmp_path):
    provider.answer = lambda call: "PASS" if sum_in(call) < 9 else sound_judge(call)
    project.write_gold(sums(90))
    base = shutil.copytree(project.folder, tmp_path.with_name("inconclusive")) / "config.toml"
    project.write_gold(sums(83, start=7))
    done = compare("--base-config", base)
    assert done.returncode == 1
    assert "from inconclusive to trusted" in done.stdout


def test_both_sides_get_the_branchs_cases(compare, base, project):
    project.add_judge(rows=sums(90), rubric=KIND)
    assert outcome(compare(*base)) == (1, "worse", "untrusted", 180)


def test_a_branch_that_adds_a_column(compare, base, project):
    rows = [row | {"notes": "none"} for row in sums(60, start=12)]
    project.add_judge(rows=rows, rubric=KIND + " {{notes}}")
    done = compare(*base)
    assert outcome(done) == (1, "worse", "untrusted", 60 + 48)
    assert json.loads(done.stdout)["change"]["shared_cases"] == 48


def test_a_branch_that_moves_to_a_scale_with_no_pass_mark(compare, base, project, provider):
    rows = [row | {"label": 5 if row["label"] == "pass" else 1} for row in sums()]
    project.add_judge(rows=rows, kind="score", scale=[1, 5])
    provider.answer = lambda call: "Score: 5" if sum_in(call) % 3 else "Score: 1"
    done = compare(*base)
    assert outcome(done) == (0, "no_clear_difference", "trusted", 60)
    assert "cannot be compared" in json.loads(done.stdout)["note"]


def test_a_branch_that_adds_the_judge(compare, project):
    empty = project.write("base.toml", "[judges]")
    done = compare("--base-config", empty, "--json")
    assert outcome(done) == (0, "no_clear_difference", "trusted", 60)


def test_the_report_keeps_users_text_inert(compare, project, provider):
    markup = "``` `x` @team </details><b>bold</b> [link](page) | \x1b[31m\n\n# heading `"
    project.add_judge(rows=[row | {"answer": markup} for row in sums()])
    provider.answer = lambda call: markup if "kind" in call.prompt else sound_judge(call)
    report = compare("--rubric", "kind.md").stdout
    assert report.startswith("## Judge `support`: worse, untrusted\n")
    assert "| invalid rate | 0.00 (0.00 to 0.06) | 1.00 (0.94 to 1.00) | +1.00 (" in report
    assert "lists the other 40" in report
    assert "\x1b" not in report
    blocks = MarkdownIt().enable("table").parse(report)
    tokens = [token for block in blocks for token in block.children or [block]]
    quoting = [token.type for token in tokens if "@team" in token.content]
    assert quoting == ["code_inline"] * (1 + 2 * 20)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda call: Fault(401), "Check the provider's key"),
        (lambda call: Answer("PASS", model=f"model-{sum_in(call) % 2}"), "several models"),
    ],
)
def test_a_judge_that_cannot_be_measured_is_not_called_worse(compare, provider, answer, cause):
    provider.answer = answer
    done = compare("--rubric", "kind.md")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_a_broken_candidate_costs_no_call(compare, project, provider):
    done = compare("--rubric", project.write("typo.md", "{{questoin}}"))
    assert done.returncode == 2
    assert "questoin" in done.stderr
    assert provider.calls == []


def refusing_one_case_of(side):
    """Refuses the last of the side's 60 cases to be asked."""
    asked = {}

    def answer(call):
        is_side = ("kind" in call.prompt) == (side == "candidate")
        return (
            Fault(401)
            if is_side and asked.setdefault(sum_in(call), len(asked)) == 59
            else swayed(call)
        )

    return answer


@pytest.mark.parametrize(("side", "calls_left"), [("base", 1), ("candidate", 61)])
def test_after_a_late_fault_only_what_is_missing_is_asked(
    compare, project, provider, side, calls_left
):
    provider.answer = refusing_one_case_of(side)
    assert compare("--rubric", "kind.md").returncode == 2
    provider.answer, provider.calls = swayed, []
    done = compare("--rubric", "kind.md", "--json")
    assert outcome(done) == (1, "worse", "untrusted", calls_left)
    assert len(provider.calls) == calls_left


def test_one_stray_model_name_starts_that_side_again(compare, provider):
    strays = iter(["stray"])
    provider.answer = lambda call: Answer(swayed(call), model=next(strays, "usual"))
    done = compare("--rubric", "kind.md", "--json")
    assert outcome(done) == (1, "worse", "untrusted", len(provider.calls))
    assert json.loads(done.stdout)["after"]["served_model"] == "usual"


def test_it_needs_neither_the_configured_database_nor_a_writable_folder(compare, project):
    project.save(database_url=f"postgresql:///none?host={project.folder}", data_dir="kind.md/data")
    assert outcome(compare("--rubric", "kind.md", "--json")) == (1, "worse", "untrusted", 120)


def test_a_model_replaced_before_the_second_try_is_not_blamed_on_the_rubric(
    compare, project, provider
):
    project.write("also.md", f"{RUBRIC} Thanks.")
    provider.answer = lambda call: (
        Answer("PASS", model="old") if "Thanks" in call.prompt else Fault(401)
    )
    assert "Run the same command again" in compare("--rubric", "also.md").stderr
    provider.answer = lambda call: Answer(sound_judge(call), model="new")
    done = compare("--rubric", "also.md", "--json")
    assert outcome(done) == (0, "no_clear_difference", "trusted", 120)


def test_a_failure_before_any_reply_promises_no_resuming(compare, project, provider):
    provider.answer = lambda call: Fault(401)
    assert "again" not in compare("--rubric", "kind.md").stderr
