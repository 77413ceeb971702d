"""`judge-monitor calibrate`."""

import json

from tests.support.project import RUBRIC, sound_judge, sum_in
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
