"""`judge-monitor calibrate`."""

import json

import tomli_w

from monitor.reload.served import note_served
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Fault


def test_the_provider_gets_the_prompt_and_params_and_nothing_else(project, provider):
    project.write("system.md", "You grade sums.\r\n")
    project.add_judge(system="system.md", params={"max_tokens": 99, "stop_sequences": ["END"]})
    result = project.run("calibrate", "--json")
    [run] = json.loads(result.stdout)
    assert (result.returncode, run["status"], run["kappa"]["value"]) == (0, "trusted", 1)
    prompt = RUBRIC.replace("{{question}}", "What is 3 + 1?").replace("{{answer}}", "5")
    assert [call.body for call in provider.calls if sum_in(call) == 3] == [
        {
            "model": "claude-sonnet-5",
            "max_tokens": 99,
            "stop_sequences": ["END"],
            "system": "You grade sums.",
            "messages": [{"role": "user", "content": prompt}],
        }
    ]


def test_the_report_puts_false_passes_first_and_keeps_text_inert(project, provider):
    project.add_judge()
    provider.answer = lambda call: "FAIL" if sum_in(call) == 1 else "[red]\x1b[2J\nPASS"
    result = project.run("--config", project.path, "calibrate", "support")
    assert result.returncode == 1
    assert "false-positive rate 1.00 is above 0.10" in result.stdout
    order = [result.stdout.index(part) for part in ("human fail", "False passes", "False fails")]
    assert order == sorted(order)
    assert "[red]" in result.stdout
    assert "\x1b" not in result.stdout


def test_reports_name_a_pairs_answers_by_their_columns(project, provider):
    rows = [{"good": f"right {n}", "bad": f"wrong {n}"} for n in range(5)]
    gold = {"answers": ["good", "bad"], "first_wins": True}
    project.add_judge("pairs", rows, "A: {{good}}\nB: {{bad}}", gold, kind="pairwise")
    provider.answer = lambda call: "B" if "Think" in call.prompt and "B: r" in call.prompt else "A"
    report = " ".join(project.run("calibrate").stdout.split())
    assert "Flips: 3 of 5 cases" in report
    assert "human good judge good: A judge, swapped bad: A" in report
    assert "good wrong" not in report

    project.write("better.md", "Think. A: {{good}}\nB: {{bad}}")
    report = project.run("compare", "pairs", "--rubric", "better.md").stdout
    assert "answers swapped: human good, was bad, now good" in report
    assert "`good`: `right 0`" in report


def test_what_cannot_be_measured_exits_2_and_stops_no_other_judge(project, provider):
    project.add_judge("sound")
    project.add_judge("unreadable", gold={"label": "missing"})
    project.add_judge("retired", model="gone")
    provider.answer = lambda call: Fault(404) if call.body["model"] == "gone" else sound_judge(call)
    result = project.run("calibrate", "--json")
    assert result.returncode == 2
    assert [run["state"] for run in json.loads(result.stdout)] == ["complete", "failed"]
    assert "missing" in result.stderr
    assert "retired: not_found" in result.stderr
    assert 'Did you mean "sound"?' in project.run("calibrate", "suond").stderr


def test_calibrate_beside_serve_buys_nothing_twice(project, provider):
    project.add_judge()
    project.config["providers"]["anthropic"]["max_concurrency"] = 1
    project.save()
    provider.latency = 1
    daemon = project.fork()  # The two must find each other through the database alone.

    def answer(call):
        joined = "manual" in json.dumps(daemon.runs())
        provider.latency = 0 if joined else 1
        return sound_judge(call)

    provider.answer = answer
    [run] = json.loads(project.run("calibrate", "--json").stdout)
    assert [each["id"] for each in daemon.runs()] == [run["id"]]
    assert (run["state"], len(provider.calls)) == ("complete", 60)


def write_draft(project, name="support"):
    """A copy of the config whose one judge has a rubric that passes everything."""
    project.write("draft.md", f"Be kind. {RUBRIC}")
    judge = project.config["judges"]["support"] | {"rubric": "draft.md"}
    return project.write("draft.toml", tomli_w.dumps(project.config | {"judges": {name: judge}}))


def kind_judge(call):
    return "PASS" if call.prompt.startswith("Be kind.") else sound_judge(call)


def test_a_draft_is_measured_apart_whether_or_not_the_daemon_runs(project, provider):
    def measure_draft(name):
        result = project.run("calibrate", "--json", "--config", write_draft(project, name))
        [run] = json.loads(result.stdout)
        assert (result.returncode, run["judge"], run["kappa"]["value"]) == (1, name, 0)
        assert "as a draft" in result.stderr

    provider.answer = kind_judge
    project.add_judge()
    daemon = project.serve()
    daemon.settled()
    before = daemon.get("judges")
    measure_draft("support")
    measure_draft("another")
    assert daemon.get("judges") == before
    daemon.stop()
    measure_draft("support")
    assert project.serve().get("judges") == before
    assert len(provider.calls) == 4 * 60
    assert not [each for each in (project.folder / "data").iterdir() if each.is_dir()]


def test_a_draft_is_held_to_the_labels_from_the_queue_too(replica, project, database_url):
    if database_url:
        project.save(database_url=database_url)
    replica.sync()
    note_served(replica.ctx, project.path)
    replica.label(sums(5, start=60))
    result = project.run("calibrate", "--json", "--config", write_draft(project))
    assert ("as a draft" in result.stderr, json.loads(result.stdout)[0]["cases"]) == (True, 65)


def test_the_daemons_own_config_is_recorded_before_the_daemon_has_polled(project, provider):
    project.add_judge()
    project.save(poll_every="1h", claim_timeout="1h")
    daemon = project.serve()
    versions = [daemon.settled()["version"]]
    for rubric in (f"Be strict. {RUBRIC}", RUBRIC):  # An edit, and its taking back.
        project.write("support.md", rubric)
        [run] = json.loads(project.run("calibrate", "--json").stdout)
        assert daemon.reload().is_success
        assert daemon.settled()["id"] == run["id"]
        versions.append(daemon.judge()["version"])
    assert versions[0] == versions[2] != versions[1]

    copy = project.write("copy.toml", tomli_w.dumps(project.config))
    [run] = json.loads(project.run("calibrate", "--json", "--config", copy).stdout)
    assert daemon.judge()["last_run"]["id"] == run["id"] == 4


def test_a_gold_edit_under_review_buys_no_run_until_it_is_accepted(project, provider):
    project.add_judge(rows=sums(240))
    assert project.run("calibrate", "--accept-gold").returncode == 0  # There is nothing to accept.
    project.write_gold(sums(120))
    held = project.run("calibrate", "--json")
    assert (held.returncode, json.loads(held.stdout), len(provider.calls)) == (1, [], 240)
    assert "support is unverified" in held.stderr
    assert "--accept-gold" in held.stderr
    accepted = project.run("calibrate", "--json", "--accept-gold")
    assert (accepted.returncode, json.loads(accepted.stdout)[0]["cases"]) == (0, 120)


def test_the_spending_cap_is_passed_only_by_saying_so(project, provider):
    project.add_judge()
    project.run("calibrate")
    project.add_judge(max_monthly_cost_usd=0.0001)
    refused = project.run("calibrate")
    assert (refused.returncode, len(provider.calls)) == (2, 60)
    assert "--over-cap" in refused.stderr
    [run] = json.loads(project.run("calibrate", "--json", "--over-cap").stdout)
    assert (run["state"], len(provider.calls)) == ("complete", 120)
