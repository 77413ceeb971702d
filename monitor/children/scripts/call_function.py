"""Import a team's function, then call it for each request, side by side.

It may run under the team's own Python, so it uses only the standard library, as of 3.10.
"""

import asyncio
import dataclasses
import datetime
import enum
import hashlib
import inspect
import json
import os
import pkgutil
import signal
import sys
import sysconfig
import threading
import uuid
from collections.abc import Awaitable, Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from traceback import extract_tb
from types import CodeType
from typing import IO, Any

Message = dict[str, Any]

MAX_REPLY_CHARACTERS = 2 << 20

sources: dict[str, tuple[str, str]] = {}
"""For each of the team's modules, its file and the hash of what was read from it."""


class HashingLoader(SourceFileLoader):
    """Runs the very bytes that it hashes. Cached bytecode can miss an edit within one second."""

    def get_code(self, fullname: str) -> CodeType:
        content = self.get_data(self.path)
        sources[fullname] = self.path, hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
        return compile(content, self.path, "exec", dont_inherit=True)


class OwnModuleFinder:
    """Gives that loader to the function's module, and to each that is not an installed one."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._standard_library = sysconfig.get_path("stdlib")

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        finders = [finder for finder in later if hasattr(finder, "find_spec")]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        is_source = spec is not None and type(spec.loader) is SourceFileLoader
        if spec and spec.origin and is_source and self._is_own(name, Path(spec.origin)):
            spec.loader = HashingLoader(name, spec.origin)
        return spec

    def _is_own(self, name: str, file: Path) -> bool:
        in_packages = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
        is_installed = in_packages or file.is_relative_to(self._standard_library)
        return name == self._module or not is_installed


def imported(request: Message) -> Callable[..., Any]:
    os.chdir(request["folder"])
    sys.path[:] = dict.fromkeys([request["folder"], *request["path"], *sys.path[1:]])
    module = request["function"].partition(":")[0]
    sys.modules.pop(module, None)  # The team's file may have the name of one imported above.
    sys.meta_path.insert(0, OwnModuleFinder(module))
    function: Callable[..., Any] = pkgutil.resolve_name(request["function"])
    return function


def parameters(function: Callable[..., Any]) -> list[Message]:
    described = []
    for each in inspect.signature(function).parameters.values():
        has_default = each.default is not each.empty
        annotation = each.annotation
        if annotation is each.empty:
            annotation = type(each.default) if has_default else Any
        described.append(
            {
                "name": each.name,
                "kind": each.kind.name,
                "has_default": has_default,
                "annotation": inspect.formatannotation(annotation),
            }
        )
    return described


def failure(error: BaseException) -> Message:
    """The exception with the last line of the team's code that it passed, and any HTTP status."""
    own_files = {file for file, _ in list(sources.values())}
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename in own_files]
    where = None
    if frames and not isinstance(error, SyntaxError):  # That names its own file and line.
        where = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}"
    status = getattr(error, "status_code", None)
    return {
        "error": f"{type(error).__name__}: {str(error)[:4000]}".removesuffix(": "),
        "where": where,
        "status": status if isinstance(status, int) else None,
    }


def plain(value: Any) -> Any:
    """The JSON form of the objects that evaluation frameworks give their results in."""
    if isinstance(value, enum.Enum):
        return value.value
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    for method in ("model_dump", "tolist", "__float__"):  # Pydantic, NumPy and Decimal.
        if hasattr(value, method):
            return getattr(value, method)()
    if isinstance(value, (datetime.date, uuid.UUID)):
        return str(value)
    kind = type(value).__name__
    raise TypeError(f"a {kind} cannot be a reply. Return text, a boolean, a number or a dict")


def success(result: Any) -> Message:
    written = json.dumps(result, default=plain, ensure_ascii=False)
    if len(written) > MAX_REPLY_CHARACTERS:
        raise ValueError("the reply is over 2 MiB long")
    return {"result": json.loads(written)}


async def awaited(result: Awaitable[Any]) -> Message:
    try:
        return success(await result)
    except BaseException as error:  # Even SystemExit, which would stop the other calls' loop.
        return failure(error)


class Server:
    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests = requests
        self._answers = answers
        self._writing = threading.Lock()
        self._loop = asyncio.new_event_loop()

    def run(self) -> None:
        """The first request names the function, and every later one holds its arguments."""
        asyncio.set_event_loop(self._loop)
        request = json.loads(self._requests.readline())
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            self._function = imported(request)
            answer: Message = {"parameters": parameters(self._function)}
        except BaseException as error:
            answer = failure(error)
        self._send(request, answer | {"sources": dict(sources)})
        self._loop.run_forever()

    def _listen(self) -> None:
        for line in self._requests:
            threading.Thread(target=self._call, args=[json.loads(line)], daemon=True).start()
        os.killpg(0, signal.SIGKILL)  # The monitor is gone. The group is this process's own.

    def _call(self, request: Message) -> None:
        try:
            result = self._function(**request["arguments"])
            if inspect.isawaitable(result):
                answer = asyncio.run_coroutine_threadsafe(awaited(result), self._loop).result()
            else:
                answer = success(result)
        except BaseException as error:
            answer = failure(error)
        self._send(request, answer)

    def _send(self, request: Message, answer: Message) -> None:
        with self._writing:
            self._answers.write(json.dumps(answer | {"id": request["id"]}).encode() + b"\n")
            self._answers.flush()


def main() -> None:
    """Keep the pipes for the monitor, so that the function's `print` and `input` miss them."""
    server = Server(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    server.run()


if __name__ == "__main__":
    main()
