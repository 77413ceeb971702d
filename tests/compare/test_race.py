"""`compare` with many candidates, counting calls at the provider."""

import json
import re
import shutil
from collections import Counter

import pytest
from markdown_it import MarkdownIt

from monitor.cli import race_report
from monitor.compare.ranking import RaceResult
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Answer, Fault

CONFIGURED = "claude-sonnet-5"
OTHER = {"PASS": "FAIL", "FAIL": "PASS"}


def by_model(call):
    """A model named `wrong-N` errs on every Nth case, and the configured one on every fifth."""
    model = call.body["model"]
    if model == "typo":
        return Fault(404, "no such model")
    every = 5 if model == CONFIGURED else int(model[6:]) if model.startswith("wrong-") else None
    verdict = sound_judge(call)
    return OTHER[verdict] if every and sum_in(call) % every == 1 else verdict


def each(option, *values):
    return [part for value in values for part in (option, value)]


def calls_by_model(provider):
    return Counter(call.body["model"] for call in provider.calls)


@pytest.fixture
def race(project, provider):
    provider.answer = by_model
    project.add_judge(rows=sums(120))

    def run(*options):
        done = project.run("compare", "support", *options, "--json")
        assert done.stdout, done.stderr
        return done, json.loads(done.stdout)

    return run


def test_the_winner_and_the_judge_finish_and_losers_are_stopped(race, provider):
    done, result = race(*each("--model", "wrong-2", "sound", "wrong-4"))
    best, *losers = result["candidates"]
    assert (done.returncode, result["best"]) == (0, best)
    assert (best["model"], best["outcome"], best["status"]) == ("sound", "better", "trusted")
    assert (best["cases"], best["kappa"]["value"], best["finished"]) == (120, 1, True)
    assert best["latency_ms"] > 0
    assert all(loser["cases"] < 60 and loser["status"] != "trusted" for loser in losers)
    paid = {one["model"]: one["calls"] for one in (*result["candidates"], result["configured"])}
    assert paid == calls_by_model(provider)
    assert (paid[CONFIGURED], result["calls"]) == (120, len(provider.calls))
    assert re.match(r"3 candidates on 120 cases. Expect 264 to 480 calls", done.stderr)

    def asked(model):
        return [sum_in(call) for call in provider.calls if call.body["model"] == model]

    opening = set(asked("sound")[:12])
    assert set(asked("wrong-2")[:12]) == set(asked("wrong-4")[:12]) == opening
    assert max(opening) > 30
    assert sum(number % 3 == 0 for number in opening) == 4


def test_the_json_loads_back_and_gives_the_same_report(race):
    done, result = race(*each("--model", "wrong-2", "sound", "typo"))
    loaded = RaceResult.model_validate_json(done.stdout)
    assert loaded.model_dump(mode="json") == result
    assert "human fail, was pass, now fail" in race_report.markdown(loaded)


def test_a_judge_that_the_base_lacks_has_no_outcome(race, project):
    options = [*each("--model", "sound", "wrong-2"), "--base-config", "base.toml"]
    project.write("base.toml", "[judges]")
    done, result = race(*options)
    assert (done.returncode, [one["outcome"] for one in result["candidates"]]) == (0, [None, None])
    assert "It is trusted.\n" in project.run("compare", "support", *options).stdout


def test_every_combination_is_a_candidate_on_its_own_provider(race, project, provider):
    project.write("b.md", f"{RUBRIC} Thanks.")
    options = each("--rubric", "support.md", "b.md", "b.md") + each("--model", "wrong-2")
    _, result = race(*options, *each("--provider", "anthropic", "openai"))
    tried = {(one["provider"], one["rubric"]) for one in result["candidates"]}
    assert len(tried) == len(result["candidates"]) == 4
    assert sum("chat/completions" in call.path for call in provider.calls) == 240


def test_a_false_pass_weighs_more_than_a_false_fail(race, provider):
    def answer(call):
        wrong = {"lenient": (0, 3, 6), "strict": (1, 2, 4, 5)}.get(call.body["model"], ())
        return OTHER[sound_judge(call)] if sum_in(call) in wrong else sound_judge(call)

    provider.answer = answer
    best, other = race(*each("--model", "lenient", "strict"))[1]["candidates"]
    assert best["model"] == "strict"
    assert other["false_positive_rate"]["value"] > 0


def test_the_cheapest_that_is_not_clearly_worse(race, provider):
    def answer(call):
        model, number = call.body["model"], sum_in(call)
        is_wrong = {"claude-haiku-4-5": number == 1, "gpt-4o-mini": number % 2}.get(model)
        return OTHER[sound_judge(call)] if is_wrong else sound_judge(call)

    provider.answer = answer
    _, result = race(*each("--model", "claude-opus-4-5", "claude-haiku-4-5", "gpt-4o-mini"))
    best, cheapest = result["best"], result["cheapest"]
    assert (best["model"], cheapest["model"]) == ("claude-opus-4-5", "claude-haiku-4-5")
    assert cheapest["cost_per_1000_usd"] == pytest.approx(best["cost_per_1000_usd"] / 5, rel=0.05)


def test_better_allows_for_the_number_tried(race, provider):
    """Seven cases mended are enough for one candidate, and not for the best of ten."""
    provider.answer = lambda call: (
        "PASS" if call.body["model"] == CONFIGURED and sum_in(call) < 21 else sound_judge(call)
    )
    assert race("--model", "m0")[1]["outcome"] == "better"
    _, result = race(*each("--model", *(f"m{n}" for n in range(10))))
    assert {one["outcome"] for one in result["candidates"]} == {"no_clear_difference"}


def test_quoting_its_errors_makes_no_rubric_better(race, project, provider):
    quoted = [row for number, row in enumerate(sums(50)) if number % 5 == 1]
    examples = "".join(f"\n{row['question']} {row['answer']}: {row['label']}" for row in quoted)
    project.write("quoting.md", RUBRIC + examples)
    project.write("honest.md", f"{RUBRIC} Check it.")

    def answer(call):
        knows = "Check it" in call.prompt or ("+ 1? 2:" in call.prompt and sum_in(call) < 50)
        return sound_judge(call) if knows else by_model(call)

    provider.answer = answer
    _, result = race(*each("--rubric", "quoting.md", "honest.md"))
    found = [(one["rubric"], one["outcome"]) for one in result["candidates"]]
    assert found == [("honest.md", "better"), ("quoting.md", "no_clear_difference")]
    assert (result["cases"], len(result["set_aside"])) == (110, 10)


def test_one_failure_sinks_no_other_and_mending_it_buys_nothing_twice(race, project, provider):
    done, result = race(*each("--model", "typo", "sound", "wrong-2"))
    failed = result["candidates"][-1]
    assert (done.returncode, result["best"]["model"]) == (0, "sound")
    assert (failed["model"], failed["status"], failed["outcome"]) == ("typo", None, None)
    assert "Check the model id" in failed["error"]
    provider.calls.clear()
    race(*each("--model", "wrong-4", "sound", "wrong-2"))
    assert set(calls_by_model(provider)) == {"wrong-4"}


def test_a_stopped_candidate_comes_back_when_the_leader_fails(race, provider):
    provider.answer = lambda call: (
        Fault(401)
        if calls_by_model(provider)[call.body["model"]] > 100 and call.body["model"] == "sound"
        else by_model(call)
    )
    _, result = race(*each("--model", "sound", "wrong-2"))
    assert (result["best"]["model"], result["best"]["cases"]) == ("wrong-2", 120)


def test_successors_are_ranked_though_the_configured_model_is_gone(race, project):
    project.add_judge(model="typo")
    done, result = race(*each("--model", "sound", "wrong-2"))
    best = result["best"]
    assert (done.returncode, best["model"], best["status"]) == (2, "sound", "trusted")
    assert best["outcome"] is None
    assert "not_found" in result["configured"]["error"]


def test_with_nothing_measured_there_is_no_best_and_no_baseline(race, provider):
    provider.answer = lambda call: Fault(404)
    done, result = race(*each("--model", "a", "b"))
    assert (done.returncode, result["best"], result["calls"]) == (2, None, 0)
    assert CONFIGURED not in calls_by_model(provider)


def test_the_configured_judge_among_the_candidates_is_bought_once(race, provider):
    _, result = race(*each("--model", CONFIGURED, "wrong-2"))
    assert (result["best"]["model"], result["best"]["outcome"]) == (
        CONFIGURED,
        "no_clear_difference",
    )
    assert calls_by_model(provider)[CONFIGURED] == 120


def test_rubrics_with_other_columns_race_and_a_broken_one_is_left_out(race, project):
    project.write_gold([row | {"notes": "none"} for row in sums(120)])
    project.write("notes.md", RUBRIC + " {{notes}}")
    project.write("typo.md", "{{questoin}}")
    _, result = race(*each("--rubric", "notes.md", "support.md", "typo.md"), "--model", "sound")
    assert [one["cases"] for one in result["candidates"]] == [120, 120, 0]
    assert "questoin" in result["candidates"][-1]["error"]


def test_a_model_replaced_in_mid_race_is_nobodys_fault(race, project, provider):
    def answer(call):
        is_new = len(provider.calls) > 100
        return Answer("PASS", model="new") if is_new else Answer(sound_judge(call), model="old")

    provider.answer = answer
    rubrics = [project.write(f"{n}.md", f"{RUBRIC} {n}") for n in range(3)]
    _, result = race(*each("--rubric", *rubrics))
    assert {one["change"]["changed"] for one in result["candidates"]} == {0}
    assert result["best"]["false_positive_rate"]["value"] == 1


def test_criteria_race_together_on_shared_calls(race, project, provider):
    def answer(call):
        return json.dumps({"sum": sound_judge(call), "tone": by_model(call)})

    provider.answer = answer
    rows = [row | {"tone": row["label"] if n < 90 else ""} for n, row in enumerate(sums(120))]
    criteria = {
        "sum": {"verdict_field": "sum", "label": "label"},
        "tone": {"verdict_field": "tone", "label": "tone"},
    }
    project.add_judge(rows=rows, criteria=criteria)
    done, result = race(*each("--model", "wrong-2", "sound"))
    best = result["best"]
    assert (done.returncode, best["model"], best["outcome"]) == (0, "sound", "better")
    found = {name: (one["cases"], one["outcome"]) for name, one in best["criteria"].items()}
    assert found == {"support.sum": (120, "no_clear_difference"), "support.tone": (90, "better")}
    assert best["calls"] == calls_by_model(provider)["sound"] == 120


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"kind": "score", "scale": [1, 5]}, ("1", "4.5")),
        ({"kind": "category", "verdicts": {n: [n] for n in ("x", "y", "z")}}, ("x", "y")),
        ({"scale": [0, 1], "pass_mark": 0.5}, ("0", "1")),
    ],
    ids=["score", "category", "number"],
)
def test_other_kinds(race, project, provider, keys, words):
    word = dict(zip(("FAIL", "PASS"), words, strict=True))
    provider.answer = lambda call: json.dumps({"verdict": word[by_model(call)]})
    project.add_judge(rows=[r | {"label": word[r["label"].upper()]} for r in sums(120)], **keys)
    best, loser = race(*each("--model", "wrong-2", "sound"))[1]["candidates"]
    assert (best["model"], best["outcome"], loser["finished"]) == ("sound", "better", False)


def test_the_report_has_the_table_the_slices_and_the_changed_labels(race, project, tmp_path):
    rows = [row | {"split": "test|x" if n % 2 else "train"} for n, row in enumerate(sums(120))]
    project.add_judge(rows=rows, gold={"slices": ["split"]})
    base = shutil.copytree(project.folder, tmp_path.with_name("race-base")) / "config.toml"
    project.write_gold([*rows[:-1], rows[-1] | {"label": "fail"}])
    models = each("--model", "sound|<b>", "wrong-2", "typo")
    report = project.run("compare", "support", *models, "--base-config", base).stdout
    assert "**Best:** `model sound|<b>`. It is trusted, and better than" in report
    assert "| `split: train` | 60 | better |" in report
    assert "**relabelled** (pass to fail)" in report
    assert "- `model typo`: `not_found" in report
    html = MarkdownIt().enable("table").render(report)
    assert (html.count("<table>"), "<b>" in html) == (3, False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (each("--model", *map(str, range(26))) + each("--provider", "openai", "x"), "limit is 50"),
        (each("--provider", "openai", "antropic"), 'Did you mean "anthropic"'),
        (each("--model", "sound", ""), "cannot be empty"),
    ],
)
def test_bad_options_cost_no_call(race, project, provider, options, words):
    done = project.run("compare", "support", *options)
    assert (done.returncode, words in done.stderr, provider.calls) == (2, True, [])
