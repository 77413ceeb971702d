"""Runs a command in a real process that is forked from one with the slow imports already done."""

import multiprocessing
import os

from monitor.cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [__name__, "monitor.cli.serve", "anthropic", "aiohttp", "genai_prices.data", "psycopg"]
)


class ForkedCommand:
    """Has the methods of `subprocess.Popen` that tests use."""

    def __init__(self, arguments, folder, env, output):
        self._process = _FORKS.Process(target=_run, args=(arguments, folder, env, output))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, f"still running after {timeout} s"
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


def _run(arguments, folder, env, output):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    with output.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    main(arguments)
