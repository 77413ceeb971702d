"""Edits to a judge's sources, through a running daemon."""

import json
import os
import threading

from tests.support.files import FileServer
from tests.support.project import RUBRIC, sound_judge, sum_in, sums
from tests.support.provider import Answer
from tests.support.services import eventually
from tests.support.webhooks import deliver

EDITED = f"Be strict. {RUBRIC}"


def kinds(run):
    return [trigger["kind"] for trigger in run["triggers"]]


def test_only_a_real_change_costs_calls(project, provider):
    project.add_judge()
    daemon = project.serve()
    first = daemon.settled()

    project.write("support.md", "\ufeff" + RUBRIC.replace("\n", "\r\n") + "\r\n")
    assert daemon.reload().is_success
    for half in ("", RUBRIC[:20], RUBRIC[: RUBRIC.index("swer}}")]):
        project.write("support.md", half)
        assert "support.md" in daemon.reload().text
        assert daemon.judge()["version"] == first["version"]
    project.write("support.md", RUBRIC)
    assert daemon.reload().is_success
    assert (len(daemon.runs()), len(provider.calls)) == (1, 60)

    project.write("support.md", EDITED)
    assert {deliver(daemon).status_code for _ in range(100)} == {202}
    assert kinds(daemon.settled(runs=2)) == ["rubric_change"]
    deliver(daemon)
    daemon.reload()
    assert (len(daemon.runs()), len(provider.calls)) == (2, 120)
    assert all(call.prompt.startswith("Be strict.") for call in provider.calls[60:])

    project.write_gold(sums(65))
    deliver(daemon)
    run = daemon.settled(runs=3)
    assert (kinds(run), run["cases"]) == (["gold_change"], 65)
    assert sorted(map(sum_in, provider.calls[120:])) == [60, 61, 62, 63, 64]

    project.save(settle_for="1h")
    for text in (EDITED[:-10], EDITED):  # Cut off in plain prose, and then finished.
        project.write("support.md", text)
        daemon.reload()
    daemon.settled()
    assert (daemon.judge()["status"], len(provider.calls)) == ("trusted", 125)


def test_the_poll_sees_a_symlink_swap_and_a_rewrite_in_place(project):
    for folder, text in (("one", RUBRIC), ("two", EDITED)):
        project.write(f"{folder}/rubric.md", text)
    current, following = project.folder / "current", project.folder / "next"
    current.symlink_to("one")
    project.add_judge()["rubric"] = "current/rubric.md"
    project.save(poll_every="200ms")
    daemon = project.serve()
    daemon.settled()

    following.symlink_to("two")
    following.replace(current)
    assert kinds(daemon.settled(runs=2)) == ["rubric_change"]

    before = (path := current / "rubric.md").stat()
    with path.open("r+") as file:
        file.write("Be gentle.")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert kinds(daemon.settled(runs=3)) == ["rubric_change"]


def test_an_edit_during_a_run_is_measured(project, provider):
    started, edited = threading.Event(), threading.Event()

    def answer(call):
        started.set()
        return Answer(sound_judge(call), delay=0 if edited.is_set() else 1)

    provider.answer = answer
    project.config["providers"]["anthropic"]["max_concurrency"] = 1
    project.add_judge()
    daemon = project.serve()
    assert started.wait(60)
    old = daemon.judge()["version"]
    project.write("support.md", EDITED)
    daemon.reload()
    edited.set()
    run = daemon.settled(runs=2)
    assert (run["state"], run["version"]) == ("complete", daemon.judge()["version"])
    assert run["version"] != old
    assert sum(call.prompt.startswith("Be strict.") for call in provider.calls) == 60


def test_a_failed_fetch_keeps_the_last_good_rubric(project, provider):
    def publish(text):
        chat = [{"role": "system", "content": "Grade."}, {"role": "user", "content": text}]
        langfuse.files[path] = json.dumps({"prompt": chat}).encode()

    path, secret = "/api/public/v2/prompts/support", "sk-lf-very-secret"
    with FileServer() as langfuse:
        publish(RUBRIC)
        source = {"url": f"{langfuse.url}{path}?label=signed-link", "token_env": "KEYS"}
        project.add_judge()["rubric"] = source
        project.save()
        daemon = project.serve(env={"KEYS": f"pk-lf-public:{secret}"})
        first = daemon.settled()

        langfuse.files[path] = lambda handler: handler.answer(401, secret.encode())
        deliver(daemon)
        eventually(lambda: "HTTP 401" in str(daemon.judge()))
        assert daemon.metric("judge_source_problem") == 1
        assert daemon.recalibrate()["version"] == first["version"]
        assert daemon.metric("judge_kappa") == 1
        shown = f"{daemon.log}{daemon.judge()}{daemon.samples()}".encode()
        stored = b"".join(file.read_bytes() for file in (project.folder / "data").iterdir())
        assert not [text for text in (secret, "signed-link") if text.encode() in shown + stored]

        publish(EDITED)
        deliver(daemon)
        assert kinds(daemon.settled(runs=3)) == ["rubric_change"]
        assert "HTTP 401" not in str(daemon.judge())
    assert provider.calls[-1].system == "Grade."
    assert provider.calls[-1].prompt.startswith("Be strict.")


def test_a_slow_pattern_fails_its_run_and_no_other(project, provider):
    provider.answer = lambda call: f"{'a' * 200}!\n{sound_judge(call)}"
    project.add_judge("slow", verdict_pattern=r"^(pass|(?:a|aa)+)$")
    project.add_judge()
    daemon = project.serve()
    failed = daemon.settled("slow")
    assert failed["state"] == "failed"
    assert "verdict_pattern" in str(failed["error"])
    assert daemon.settled()["status"] == "trusted"


def test_tool_calls_score_a_python_style_chat_rubric(project, provider):
    chat = [{"role": "user", "content": 'Rate {question} {answer} as {{"stars": n}}'}]
    params = {"tools": [{"name": "rate", "input_schema": {"type": "object"}}], "max_tokens": 50}
    rows = [row | {"label": 5 if row["label"] == "pass" else 1} for row in sums()]
    rules = {"kind": "score", "scale": [1, 5], "verdict_field": "stars", "placeholders": "python"}
    for name in ("anthropic", "openai"):
        project.add_judge(name, rows, json.dumps(chat), provider=name, params=params, **rules)
    provider.answer = lambda call: Answer(
        "Let me rate it.\0", tool_input={"why": "\ud800", "stars": 5 if sum_in(call) % 3 else 1}
    )
    runs = json.loads(project.run("calibrate", "--json").stdout)
    assert [run["kappa"]["value"] for run in runs] == [1, 1]
    sent = [{"role": "user", "content": 'Rate What is 0 + 1? 2 as {"stars": n}'}]
    bodies = [call.body for call in provider.calls if sum_in(call) == 0]
    assert bodies == [{"model": "claude-sonnet-5", "messages": sent, **params}] * 2
