"""Fill Jinja templates in Jinja's sandbox, within limits that the system enforces."""

import json
import resource
import signal
import sys
from contextlib import suppress
from functools import lru_cache
from traceback import extract_tb
from typing import Any, NoReturn

from jinja2 import Template
from jinja2.exceptions import SecurityError
from jinja2.sandbox import SandboxedEnvironment

MAX_MEMORY = 512 << 20


class Sandbox(SandboxedEnvironment):
    def unsafe_undefined(self, obj: Any, attribute: str) -> NoReturn:
        """Jinja would print nothing, and so hide that the prompt is not production's."""
        raise SecurityError(f'"{attribute}" is internal to Python')


@lru_cache(maxsize=256)
def compiled(source: str, environment: str) -> Template:
    """`environment` is the sandbox's arguments as JSON, which can be a key of the cache."""
    return Sandbox(**json.loads(environment)).from_string(source)


def filled(request: dict[str, Any]) -> list[str]:
    room = request["most_characters"]
    environment = json.dumps(request["environment"])
    texts = []
    for source in request["sources"]:
        pieces = []
        for piece in compiled(source, environment).generate(request["values"]):
            room -= len(piece)
            if room < 0:
                raise OverflowError(f"it writes over {request['most_characters']:,} characters")
            pieces.append(piece)
        texts.append("".join(pieces))
    return texts


def answer(request: dict[str, Any]) -> dict[str, Any]:
    # Nothing handles this timer's signal, so it ends the process even inside a long C call.
    signal.setitimer(signal.ITIMER_PROF, request["cpu_seconds"])
    try:
        return {"texts": filled(request)}
    except MemoryError:
        return {"error": f"it needs over {MAX_MEMORY >> 20} MB of memory"}
    except Exception as error:
        frames = extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
        where = f" (line {lines[-1]})" if lines else ""
        return {"error": f"{str(error)[:300]}{where}"}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main() -> None:
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps(answer(request) | {"id": request["id"]}), flush=True)


if __name__ == "__main__":
    main()
