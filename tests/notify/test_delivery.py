"""Notifications, through Apprise to receivers on loopback."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from monitor.config.load import load_config
from monitor.notify.announcer import Announcer
from monitor.notify.delivery import Courier, waiting_variables
from monitor.notify.destinations import notify_problems, read_destinations
from monitor.replica.context import Context
from monitor.store.replicas import beat
from tests.support.project import RUBRIC, sound_judge, sums
from tests.support.services import eventually

SECRET = "hook-secret-0123456789"
MARKUP = "<!channel> <a href=x>click</a> & *bold*"


class Receiver(ThreadingHTTPServer):
    """Keeps the JSON that is posted to it, unless `failing`. It answers once `open` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.messages, self.failing, self.open = [], False, threading.Event()
        self.open.set()
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"json://{self.address}/{SECRET}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def titles(self):
        return [message["title"] for message in self.messages]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message, failing = self.rfile.read(int(self.headers["Content-Length"])), self.server.failing
        if not failing:
            self.server.messages.append(json.loads(message))
        self.server.open.wait()
        self.send_response(500 if failing else 200)
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *_):
        pass


@pytest.fixture
def new_receiver(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ExitStack() as stack:

        def new():
            receiver = stack.enter_context(Receiver())
            stack.callback(receiver.shutdown)
            stack.callback(receiver.open.set)
            return receiver

        yield new


def test_a_daemon_tells_each_change_once(project, provider, new_receiver):
    receiver = new_receiver()
    receiver.failing = True
    provider.answer = lambda call: "PASS"
    project.add_judge(rows=sums(150))
    project.env["HOOK_FILE"] = str(project.write("hook", f"{receiver.url}?rto=30"))
    project.save(notify_env=["HOOK"], public_url="https://judges.example", poll_every="200ms")
    first = project.serve()
    assert "500" in eventually(lambda: first.events("notification failed"))[0]["error"]
    [warning] = first.events("judge is untrusted")
    assert (warning["level"], warning["status"]) == ("warning", "untrusted")
    assert warning["reasons"] == first.judge()["reasons"]
    first.stop()

    receiver.failing = False
    receiver.open.clear()
    second = project.serve()
    [message] = eventually(lambda: receiver.messages)
    assert "false-positive rate 1.00" in message["message"]
    assert message["message"].endswith("\nhttps://judges.example/judges/support")
    assert second.recalibrate()["state"] == "complete"  # While the receiver has not answered.
    threading.Timer(0.5, receiver.open.set).start()
    second.stop()

    third = project.serve()
    project.write("support.md", f"{RUBRIC} Be strict.")
    third.settled(runs=3)
    provider.answer = sound_judge
    project.write("support.md", f"{RUBRIC} Do the sum.")
    eventually(lambda: len(third.events("notification sent")) == 1)
    assert receiver.titles == ["Judge support is untrusted", "Judge support is no longer untrusted"]
    stored = b"".join(path.read_bytes() for path in (project.folder / "data").iterdir())
    assert SECRET not in first.log + second.log + third.log + stored.decode("latin-1")


class Notifier:
    """A replica's announcer and couriers, moved by hand."""

    def __init__(self, replica):
        self.ctx = Context(replica.ctx.settings, replica.db, replica.ctx.providers)
        self._announcer, self._couriers = Announcer(self.ctx), {}

    def step(self):
        beat(self.ctx.db, self.ctx.replica)
        self._announcer.look()
        for variable in waiting_variables(self.ctx):
            new = Courier(self.ctx, variable, threading.Event())
            self._couriers.setdefault(variable, new).deliver()


def test_replicas_send_one_message_between_them(replica, project, clock, new_receiver, monkeypatch):
    shared, own = new_receiver(), new_receiver()
    monkeypatch.setenv("SHARED", shared.url)
    monkeypatch.setenv("OWN", own.url)
    project.add_judge("team", notify_env=["OWN"])
    project.add_judge("quiet", notify_env=[])
    project.save(notify_env=["SHARED"])
    replica.sync()
    notifiers = [Notifier(replica) for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        for minutes, expected in ((0, 0), (59, 0), (1, 1), (120, 1)):
            clock.advance(minutes=minutes)
            list(threads.map(Notifier.step, notifiers))
            assert len(shared.messages) == expected
    assert shared.titles == ["Judge support has not been trusted for an hour"]
    assert own.titles == ["Judge team has not been trusted for an hour"]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_failing_destination_catches_up_in_order_and_holds_up_no_other(
    replica, project, provider, clock, new_receiver, monkeypatch
):
    failing, sound = new_receiver(), new_receiver()
    failing.failing = True
    monkeypatch.setenv("HOOKS", f"{failing.url}, {sound.url}")
    project.save(notify_env=["HOOKS"])
    provider.answer = lambda call: "PASS"
    replica.work()
    notifier = Notifier(replica)
    notifier.step()
    provider.answer = sound_judge
    project.write("support.md", f"{RUBRIC} Do the sum.")
    replica.work()
    notifier.step()
    assert (len(sound.messages), failing.messages) == (2, [])

    failing.failing = False
    clock.advance(minutes=5)
    notifier.step()
    assert (len(sound.messages), failing.messages) == (2, sound.messages)
    assert waiting_variables(replica.ctx) == []


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_messages_wait_three_days_for_an_unset_variable(replica, project, provider, clock):
    project.save(notify_env=["UNSET_HOOK"])
    provider.answer = lambda call: "PASS"
    replica.work()
    notifier = Notifier(replica)
    for days, waiting in ((0, ["UNSET_HOOK"]), (2, ["UNSET_HOOK"]), (2, [])):
        clock.advance(days=days)
        notifier.step()
        assert waiting_variables(replica.ctx) == waiting


def test_users_text_stays_text_in_slack_and_html(new_receiver, monkeypatch):
    receiver = new_receiver()
    monkeypatch.setenv("HOOKS", f"slack://T000/B000/XXXX?mode=hook {receiver.url}?format=html")
    slack, html = read_destinations("HOOKS")
    slack._service[0].webhook_url = f"http://{receiver.address}"
    slack.send("title", MARKUP, "failure")
    html.send("title", MARKUP, "failure")
    to_slack, as_html = receiver.messages
    assert to_slack["mrkdwn"] is False
    assert to_slack["attachments"][0]["text"].startswith("&lt;!channel&gt; &lt;a href")
    assert ("<" in as_html["message"], "&lt;a" in as_html["message"]) == (False, True)


def test_unset_and_unusable_variables_are_reported_without_their_values(project, monkeypatch):
    project.add_judge(notify_env=["UNUSABLE"])
    project.save(notify_env=["UNSET_HOOK"])
    project.env["UNUSABLE"] = f"nosuchservice://{SECRET}"
    monkeypatch.setenv("UNUSABLE", project.env["UNUSABLE"])
    unset, unusable = notify_problems(load_config(project.path))
    assert ("UNSET_HOOK is not set" in unset, "cannot use" in unusable) == (True, True)

    checked, daemon = project.run("check"), project.serve()
    reloaded = daemon.reload()
    assert reloaded.status_code == 422
    for said in (checked.stdout + checked.stderr, reloaded.text, daemon.log):
        assert ("UNSET_HOOK" in said, "UNUSABLE" in said, SECRET in said) == (True, True, False)
