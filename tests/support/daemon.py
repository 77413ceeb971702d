"""A real daemon, in a thread of the test's process or in a process of its own."""

import asyncio
import json
import sys
import threading
from concurrent.futures import Future
from contextlib import ExitStack

import httpx
import uvloop
from prometheus_client.parser import text_string_to_metric_families

from monitor.daemon import serving
from tests.support import in_process
from tests.support.services import eventually

COMMAND = (sys.executable, "-m", "monitor")
API_TOKEN = "api-token-for-tests"
INGEST_TOKEN = "ingest-token-for-tests"
WEBHOOK_SECRET = "webhook-secret-for-tests"


class Daemon:
    """A daemon's client. `http` is a client with the API token; `anonymous` has none."""

    def __init__(self, log_file):
        self.log_file = log_file

    def wait_until_serving(self):
        def announced():
            assert self.is_running(), self.log
            return self.events("serving")

        self.url = eventually(announced, timeout=120, every=0.01)[0]["url"]
        headers = {"Authorization": f"Bearer {API_TOKEN}"}
        options = {"base_url": self.url, "timeout": 150, "trust_env": False, "verify": False}
        self.http, self.anonymous = (
            httpx.Client(headers=headers, **options),
            httpx.Client(**options),
        )
        return self

    @property
    def log(self):
        return self.log_file.read_text()

    def events(self, event):
        lines = [line for line in self.log.split("\n")[:-1] if line.startswith("{")]
        return [entry for entry in map(json.loads, lines) if entry["event"] == event]

    def get(self, path, **params):
        """The JSON of an API route, by its path below /api/v1."""
        return self.http.get(f"/api/v1/{path}", params=params).raise_for_status().json()

    def judge(self, name="support"):
        return self.get(f"judges/{name}")

    def runs(self, name="support"):
        return self.get(f"judges/{name}/runs")["items"]

    def settled(self, name="support", runs=1):
        """The judge's newest run, once it has at least this many and none is open."""

        def newest():
            found = self.runs(name)
            busy = any(run["state"] in ("queued", "running") for run in found)
            return len(found) >= runs and not busy and found[0]

        return eventually(newest, timeout=120)

    def recalibrate(self, name="support"):
        response = self.http.post(f"/api/v1/judges/{name}/recalibrate", params={"wait": 120})
        assert response.status_code == 200, response.text
        return response.json()

    def reload(self):
        return self.http.post("/-/reload")

    def samples(self):
        text = self.anonymous.get("/metrics").raise_for_status().text
        return [s for family in text_string_to_metric_families(text) for s in family.samples]

    def metric(self, name, **labels):
        """The value of the one series with these labels, or None if it is absent."""
        found = [s for s in self.samples() if s.name == name and labels.items() <= s.labels.items()]
        assert len(found) <= 1, found
        return found[0].value if found else None


class DaemonThread(Daemon):
    """A daemon inside the test's process, so that `monkeypatch` reaches it.

    Several at once share their counters and their log, and all see the newest one's variables.
    """

    def __init__(self, config, variables, log_file):
        super().__init__(log_file)
        with ExitStack() as stack:
            in_process.start_afresh()
            stack.enter_context(in_process.environment(variables))
            stack.enter_context(in_process.logging_to(log_file))
            self._daemon = serving.Daemon(config)
            self._loop = uvloop.new_event_loop()
            self._cleanup = stack.pop_all()
        self._serving = Future()
        # Python does not wait for such a thread, so a daemon that never stops fails only its test.
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._daemon.serve())
        except BaseException as error:
            self._serving.set_exception(error)
        else:
            self._serving.set_result(None)

    def is_running(self):
        return not self._serving.done()

    def stop(self):
        """Stops it as SIGTERM would. Returns 0, or raises the error that ended it."""
        with self._cleanup:
            if self.is_running():
                self._loop.call_soon_threadsafe(self._daemon.stop)
            self._serving.result(timeout=60)
        return 0

    def close(self):
        self.stop()


class DaemonProcess(Daemon):
    """A daemon that can be killed, paused, signalled and given limits, through `process`."""

    def __init__(self, process, log_file):
        super().__init__(log_file)
        self.process = process

    def is_running(self):
        return self.process.poll() is None

    def stop(self):
        """Sends SIGTERM. Returns the exit code."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.kill()
