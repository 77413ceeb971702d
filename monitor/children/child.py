"""A child process that is sent requests and gives answers, each one line of JSON."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

Message = dict[str, Any]

_SCRIPTS = Path(__file__).parent / "scripts"


class ChildEndedError(Exception):
    """The process ended before it answered."""

    def __init__(self, code: int) -> None:
        super().__init__(f"signal {-code}" if code < 0 else f"exit code {code}")
        self.code = code


class Child:
    """One run of a script. No method blocks, and any thread may call them."""

    def __init__(self, script: str, python: Path | None = None) -> None:
        self._process = subprocess.Popen(
            [python or sys.executable, _SCRIPTS / script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # So that `kill` reaches what it starts, and Ctrl-C does not.
        )
        self._ids = count()
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        self._unanswered: dict[int, Future[Message]] = {}
        self._lock = Lock()
        Thread(target=self._write, daemon=True).start()
        Thread(target=self._read, daemon=True).start()

    @property
    def has_ended(self) -> bool:
        return self._process.returncode is not None

    def ask(self, request: Message) -> Future[Message]:
        """The answer to come, or ChildEndedError. Only `kill` stops the work on it."""
        answer: Future[Message] = Future()
        answer.set_running_or_notify_cancel()
        number = next(self._ids)
        line = json.dumps(request | {"id": number}).encode() + b"\n"
        with self._lock:
            if self.has_ended:
                answer.set_exception(ChildEndedError(self._process.returncode))
            else:
                self._unanswered[number] = answer
                self._unsent.put(line)
        return answer

    def kill(self) -> None:
        """End the process, and any that it has started."""
        if not self.has_ended:
            self._kill_group()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses for a zombie.
            os.killpg(self._process.pid, signal.SIGKILL)

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            while line := self._unsent.get():
                pipe.write(line)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for line in pipe:
                # Not an answer: a line cut short by a kill, or one that Python's start printed.
                with suppress(ValueError, KeyError, TypeError):
                    answer = json.loads(line)
                    self._unanswered.pop(answer["id"]).set_result(answer)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)  # It closes its pipes a moment before it has an exit code.
        self._kill_group()  # After a crash, what it had started is still running.
        code = self._process.wait()
        self._unsent.put(None)
        with self._lock:
            lost, self._unanswered = self._unanswered, {}
        for waiting in lost.values():
            waiting.set_exception(ChildEndedError(code))
