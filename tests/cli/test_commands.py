"""`calibrate`, `serve` and `backup`, as a shell sees them."""

import json
import shutil
import socket
import subprocess
import sys

from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Fault
from tests.support.services import eventually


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
    daemon = project.serve()

    def answer(call):
        joined = "manual" in json.dumps(daemon.runs())
        provider.latency = 0 if joined else 1
        return sound_judge(call)

    provider.answer = answer
    [run] = json.loads(project.run("calibrate", "--json").stdout)
    assert [each["id"] for each in daemon.runs()] == [run["id"]]
    assert (run["state"], len(provider.calls)) == ("complete", 60)


def test_sigterm_saves_the_calls_in_flight_and_calibrate_asks_only_the_rest(project, provider):
    project.add_judge(rows=sums(600))
    provider.latency = 0.5
    daemon = project.serve()
    eventually(lambda: len(provider.calls) > 64)
    assert daemon.stop() == 0
    assert len(provider.calls) < 600
    provider.latency = 0
    project.write_gold(sums(601))
    [run] = json.loads(project.run("calibrate", "--json").stdout)
    assert (run["state"], run["cases"], len(provider.calls)) == ("complete", 601, 601)


def test_the_scheduler_fires_between_polls(project):
    project.add_judge(schedule="*/3 * * * * *", max_runs_per_day=1000)
    daemon = project.serve()
    eventually(lambda: "schedule" in json.dumps(daemon.runs()))
    assert daemon.stop() == 0
    assert "Traceback" not in daemon.log


def test_a_backup_taken_while_serving_restores(project, provider):
    project.add_judge()
    daemon = project.serve()
    run = daemon.settled()
    assert project.run("backup", "copy.db").returncode == 0
    assert "File exists" in project.run("backup", "copy.db").stderr
    daemon.kill()
    shutil.rmtree(project.folder / "data")
    (project.folder / "data").mkdir()
    shutil.copy(project.folder / "copy.db", project.folder / "data/monitor.db")
    assert project.serve().runs() == [run]
    assert len(provider.calls) == 60


def test_a_postgresql_dump_restores(project, provider, postgres):
    first, second = postgres.new_database(), postgres.new_database()
    project.add_judge()
    daemon = project.serve(env={"JUDGE_MONITOR_DATABASE_URL": first})
    run, dump = daemon.settled(), project.folder / "monitor.dump"
    subprocess.run([postgres.bin / "pg_dump", "--format=custom", "--file", dump, first], check=True)
    subprocess.run([postgres.bin / "pg_restore", "--dbname", second, dump], check=True)
    restored = project.serve(env={"JUDGE_MONITOR_DATABASE_URL": second})
    assert restored.runs() == [run]
    assert restored.recalibrate()["previous_id"] == run["id"]


def test_a_port_in_use_is_explained(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        project.save(port=taken.getsockname()[1])
        result = project.run("serve")
    assert (result.returncode, "JUDGE_MONITOR_PORT" in result.stderr) == (2, True)


def test_help_loads_no_heavy_library():
    code = "import sys, monitor.cli.main; print(*{'pydantic', 'numpy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
