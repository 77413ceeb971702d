"""The python provider, through real child processes."""

import asyncio
import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from monitor.children import functions
from monitor.config.load import load_config
from monitor.core.errors import InputError
from monitor.core.fields import field_of
from monitor.core.reply import Prompt
from monitor.providers import retry
from monitor.providers.errors import ProviderError
from monitor.sources.version import read_version
from tests.support.asking import with_provider
from tests.support.daemon import COMMAND, eventually
from tests.support.project import sums

SOUND = """
def grade(question, answer):
    print("noise")
    return int(question.split()[2]) + 1 == int(answer)
"""
HANGS_ON_IMPORT = """import os, time
os.mkdir(f"pid{os.getpid()}")
time.sleep(999)
"""


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr(retry, "PATIENCE", 0.2)


def add_function(project, source, timeout="1m", rows=None, **keys):
    project.write("graders.py", source)
    project.write_gold(rows or sums(12))
    table = {"kind": "python", "function": "graders:grade", "timeout": timeout}
    project.config["providers"]["ours"] = table
    judge = {"provider": "ours", "canary_every": "off", "gold": {"path": "support.csv"}}
    project.config["judges"]["support"] = judge | keys
    project.save()


def read(project):
    config = load_config(project.path)
    return config.providers["ours"], read_version(config.judge("support"), config.providers["ours"])


def replies(project, answers):
    """The text of each reply, or its error, with all asked at once."""
    config, version = read(project)

    async def ask(provider, answer):
        prompt = Prompt(None, [], {"answer": field_of(version, "answer", answer)})
        try:
            return (await provider.ask(version, prompt, judge="j", awaited=True)).text
        except ProviderError as error:
            return error

    return with_provider(config, lambda p: asyncio.gather(*(ask(p, each) for each in answers)))


def test_a_function_that_prints_is_calibrated_with_clean_json(project):
    add_function(project, 'print("importing")\n' + SOUND)
    result = project.run("calibrate", "--json")
    (run,) = json.loads(result.stdout)
    assert run["kappa"]["value"] == 1


@pytest.mark.parametrize("prefix", ["", "async "])
def test_values_go_in_and_come_out_with_their_types(project, prefix):
    add_function(project, f"{prefix}def grade(answer): return answer")
    answers = ["PASS", '["text"]', True, 4, 0.00001, {"verdict": ["é"]}]
    written = ["PASS", '["text"]', "true", "4", "0.00001", '{"verdict": ["é"]}']
    assert replies(project, answers) == written


def test_calls_run_side_by_side(project):
    source = "import threading\nall_in = threading.Barrier(20)\n"
    add_function(project, source + "def grade(answer): return all_in.wait(30) >= 0")
    assert replies(project, range(20)) == ["true"] * 20


def test_the_signature_chooses_the_columns(project):
    source = "def grade(answer: str, policy, seed, topic='', strict=True, label=None): ..."
    rows = [row | {"topic": "sums"} for row in sums(3)]
    add_function(project, source, rows=rows, constants={"policy": "p", "x": 1}, params={"seed": 1})
    _, version = read(project)
    assert (version.columns, version.optional_columns) == (("answer", "topic"), ("topic",))
    assert version.constants == {"policy": "p"}
    project.write("graders.py", "def grade(**case): ...")
    assert read(project)[1].columns == ("question", "answer", "topic")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import not_installed", "No module named 'not_installed' (graders.py, line 1)"),
        ("def grade(:", "SyntaxError"),
        ("def other(answer): ...", "has no attribute 'grade'"),
        ("grade = 3", "not a callable"),
        ("import os; os._exit(3)", "exit code 3"),
        ("def grade(answer, label): ...", "the human label"),
        ("def grade(anser): ...", 'Did you mean "answer"?'),
        ("def grade(answer, /): ...", "only by position"),
    ],
)
def test_check_says_why_a_function_cannot_be_used(project, source, said):
    add_function(project, source)
    result = project.run("check")
    assert result.returncode == 2
    assert said in " ".join(result.stderr.split())


def test_an_included_file_may_not_name_a_function(project):
    project.write("graders.py", "open('imported', 'w')" + SOUND)
    team = '[providers.ours]\nkind = "python"\nfunction = "graders:grade"\n'
    project.write("team.toml", team + '[judges.j]\nprovider = "ours"\n')
    project.save(include=["team.toml"])
    assert "only the main config file" in " ".join(project.run("check").stderr.split())
    assert not (project.folder / "imported").exists()


@pytest.mark.parametrize(
    ("prefix", "fault", "cause"),
    [
        ("", "raise StopIteration('no')", "server_error"),
        ("async ", "sys.exit(1)", "server_error"),
        ("", "os._exit(1)", "server_error"),
        ("", "return object()", "server_error"),
        ("", "raise type('Denied', (Exception,), {'status_code': 401})()", "auth"),
        ("", "time.sleep(999)", "timeout"),
        ("async ", "time.sleep(999)", "timeout"),
    ],
)
def test_a_fault_costs_only_its_own_call(project, prefix, fault, cause):
    source = f"""import os, sys, time
{prefix}def grade(answer):
    if answer == "bad":
        {fault}
    time.sleep(0.05)
    return answer
"""
    add_function(project, source, timeout="1500ms")
    bad, *others = replies(project, ["bad", "a", "b"])
    assert (bad.cause, others) == (cause, ["a", "b"])


def test_a_version_never_runs_edited_code(project):
    add_function(project, "def grade(answer): return 1")
    config, version = read(project)
    project.write("graders.py", "def grade(answer): return 2")
    with pytest.raises(ProviderError, match="has been edited"):
        with_provider(config, lambda p: p.ask(version, Prompt(None, [], {}), judge="j"))


def test_the_daemon_recalibrates_after_an_edit_of_a_module_that_is_imported(project):
    project.write("rule.py", "SAID = 'pass'")
    add_function(project, "import rule\ndef grade(question): return rule.SAID")
    daemon = project.serve()
    first = daemon.settled()
    project.write("rule.py", "SAID = 'fail'")
    daemon.reload()
    second = daemon.settled(runs=2)
    rates = [run["false_positive_rate"]["value"] for run in (first, second)]
    assert rates == [1, 0]


def test_a_hung_function_ends_with_a_daemon_that_is_killed(project):
    source = """import os, time
def grade(answer):
    os.mkdir(f"pid{os.getpid()}")
    time.sleep(999)
"""
    add_function(project, source, rows=sums(1))
    daemon = project.fork()
    folder = eventually(lambda: next(project.folder.glob("pid*"), None))
    assert daemon.judge()["status"] != "trusted"
    daemon.kill()
    eventually(lambda: is_gone(folder))


def test_what_a_function_started_ends_when_it_crashes(project):
    source = """import os, subprocess
def grade(answer):
    os.mkdir(f"pid{subprocess.Popen(['sleep', '60']).pid}")
    os._exit(1)
"""
    add_function(project, source)
    assert replies(project, ["a"])[0].cause == "server_error"
    eventually(lambda: all(map(is_gone, project.folder.glob("pid*"))))


def test_an_import_that_hangs_is_tried_again_only_after_an_edit(project, monkeypatch):
    monkeypatch.setattr(functions, "_MOST_IMPORT_SECONDS", 1)
    add_function(project, HANGS_ON_IMPORT)
    for _ in range(2):
        with pytest.raises(InputError, match="takes over 1 s"):
            read(project)
    assert len(list(project.folder.glob("pid*"))) <= 1
    monkeypatch.setattr(functions, "_MOST_IMPORT_SECONDS", 60)
    project.write("graders.py", SOUND)
    assert read(project)[1].columns == ("question", "answer")


def test_an_import_that_hangs_holds_up_no_other_judge_and_no_shutdown(project):
    add_function(project, SOUND)
    project.save(poll_every="200ms")
    daemon = project.serve()
    daemon.settled()
    project.write("graders.py", HANGS_ON_IMPORT)
    with ThreadPoolExecutor() as thread:
        thread.submit(daemon.reload)
        importing = eventually(lambda: next(project.folder.glob("pid*"), None))
        project.add_judge("other")
        eventually(lambda: daemon.http.get("/api/v1/judges/other").status_code == 200)
        assert not is_gone(importing)
        daemon.stop()
    eventually(lambda: is_gone(importing))


def test_ctrl_c_ends_calibrate_while_an_import_hangs(project):
    add_function(project, HANGS_ON_IMPORT)
    arguments = ["calibrate", "--config", str(project.path)]
    with subprocess.Popen([*COMMAND, *arguments], preexec_fn=take_interrupts) as command:
        eventually(lambda: next(project.folder.glob("pid*"), None))
        command.send_signal(signal.SIGINT)
        assert command.wait(30) != 0


def take_interrupts():
    """A test run in the background of a shell ignores them, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def is_gone(folder):
    """Whether the process has ended that a folder such as `pid123` is named after."""
    try:
        os.kill(int(folder.name.removeprefix("pid")), 0)
    except ProcessLookupError:
        return True
    return False
