"""`judge-monitor demo` in a process of its own."""

import re
import subprocess
from contextlib import contextmanager

import httpx

from tests.support.daemon import API_TOKEN, COMMAND
from tests.support.in_process import outside_environment
from tests.support.services import eventually


class Demo:
    def __init__(self, process, printed):
        self.process, self.printed = process, printed
        found = eventually(lambda: re.search(r"(http\S+)/sign-in\S+\n", printed()), 120)
        self.link, self.url = found[0].strip(), found[1]
        headers = {"Authorization": f"Bearer {API_TOKEN}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, trust_env=False, timeout=120)

    def get(self, path):
        """The JSON of an API route, by its path below /api/v1/judges."""
        return self.http.get(f"/api/v1/judges/{path}").raise_for_status().json()

    def triggers(self, name):
        """Of the judge's complete runs, newest first."""
        runs = [run for run in self.get(f"{name}/runs")["items"] if run["state"] == "complete"]
        return [trigger["kind"] for run in runs for trigger in run["triggers"]]


@contextmanager
def running_demo(folder, **env):
    env |= {"JUDGE_MONITOR_PORT": "0", "JUDGE_MONITOR_API_TOKEN": API_TOKEN}
    log = folder / "demo.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            [*COMMAND, "demo"],
            env=outside_environment() | env,
            cwd=folder,
            stdout=file,
            stderr=file,
        )
    try:
        yield Demo(process, log.read_text)
    finally:
        process.terminate()
        process.wait(60)
