"""A folder with a config, rubrics and gold sets, as a user would keep it."""

import csv
import re
import subprocess
import uuid
from contextlib import ExitStack

import tomli_w

from tests.support.daemon import (
    API_TOKEN,
    COMMAND,
    INGEST_TOKEN,
    WEBHOOK_SECRET,
    DaemonProcess,
    DaemonThread,
)
from tests.support.forking import ForkedCommand
from tests.support.in_process import outside_environment, run_command

RUBRIC = "Is this answer right?\n\nQuestion: {{question}}\nAnswer: {{answer}}\n\nSay PASS or FAIL."


def sums(count=60, start=0):
    """Gold rows of simple sums. Every third answer is wrong, and labelled fail."""
    return [
        {
            "question": f"What is {n} + 1?",
            "answer": str(n + 1 if n % 3 else n + 2),
            "label": "pass" if n % 3 else "fail",
        }
        for n in range(start, start + count)
    ]


def sum_in(call):
    """The number in the question of a call about `sums`."""
    return int(re.search(r"What is (\d+) \+ 1", call.prompt)[1])


def sound_judge(call):
    return "PASS" if sum_in(call) % 3 else "FAIL"


class Project:
    """Edit `config`, then `save()`.

    `run` and `serve` stay inside the test's process. Use `fork` or `spawn` only where the process
    is the point.
    """

    def __init__(self, folder, provider_url):
        self.folder, self.path = folder, folder / "config.toml"
        self.config = {
            "port": 0,
            "settle_for": "200ms",
            "providers": {
                "anthropic": {"kind": "anthropic", "base_url": provider_url},
                "openai": {"kind": "openai", "base_url": f"{provider_url}/v1"},
            },
            "judges": {},
        }
        self.env = {
            "JUDGE_MONITOR_API_TOKEN": API_TOKEN,
            "JUDGE_MONITOR_INGEST_TOKEN": INGEST_TOKEN,
            "JUDGE_MONITOR_WEBHOOK_SECRET": WEBHOOK_SECRET,
        }
        self._daemons = []

    def write(self, name, text):
        """Atomically, so that a poll cannot see half of it."""
        path, draft = self.folder / name, self.folder / ".draft"
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, newline="")
        return draft.replace(path)

    def write_gold(self, rows, name="support"):
        with (self.folder / ".rows").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        (self.folder / ".rows").replace(self.folder / f"{name}.csv")

    def add_judge(self, name="support", rows=None, rubric=RUBRIC, gold=None, **keys):
        """Writes NAME.md and NAME.csv, saves the config and returns the judge's table."""
        self.write(f"{name}.md", rubric)
        self.write_gold(rows or sums(), name)
        self.config["judges"][name] = {
            "model": "claude-sonnet-5",
            "rubric": f"{name}.md",
            "canary_every": "off",
            "gold": {"path": f"{name}.csv", **(gold or {})},
            **keys,
        }
        self.save()
        return self.config["judges"][name]

    def save(self, **settings):
        self.config.update(settings)
        self.write(self.path.name, tomli_w.dumps(self.config))

    def run(self, *arguments):
        """Runs a command. Returns its `returncode`, `stdout` and `stderr`."""
        return run_command([str(each) for each in arguments], self.folder, dict(self.env))

    def serve(self, config=None, env=None):
        """Starts a daemon in a thread."""
        daemon = DaemonThread(config or self.path, self.env | (env or {}), self._new_log_file())
        self._daemons.append(daemon)
        return daemon.wait_until_serving()

    def fork(self, config=None, env=None, wait=True):
        """Starts a daemon in a process that has its imports done: to kill, pause or limit."""
        log_file = self._new_log_file()
        process = ForkedCommand(
            self._serve_arguments(config), self.folder, self._environment(env), log_file
        )
        daemon = DaemonProcess(process, log_file)
        self._daemons.append(daemon)
        return daemon.wait_until_serving() if wait else daemon

    def spawn(self, config=None, env=None, **popen):
        """Starts a daemon in a new interpreter, as a shell does: for start-up and benchmarks."""
        log_file = self._new_log_file()
        with log_file.open("w") as log:
            process = subprocess.Popen(
                [*COMMAND, *self._serve_arguments(config)],
                cwd=self.folder,
                env=self._environment(env),
                stdout=log,
                stderr=log,
                **popen,
            )
        daemon = DaemonProcess(process, log_file)
        self._daemons.append(daemon)
        return daemon.wait_until_serving()

    def _serve_arguments(self, config):
        return ["serve", "--config", str(config or self.path)]

    def _environment(self, env):
        return outside_environment() | self.env | (env or {})

    def _new_log_file(self):
        return self.write(f"daemon-{uuid.uuid4().hex[:8]}.log", "")

    def close(self):
        with ExitStack() as stack:  # It closes them all, even if one raises.
            for daemon in self._daemons:
                stack.callback(daemon.close)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def logs(self):
        return "\n".join(daemon.log[-8000:] for daemon in self._daemons[-3:])
