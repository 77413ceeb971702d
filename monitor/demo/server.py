"""A simulated provider on loopback. It speaks the Messages API, and no model is behind it."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from aiohttp import web


@dataclass(frozen=True)
class ReceivedRequest:
    """A request as the simulated provider received it."""

    body: dict[str, Any]
    headers: Mapping[str, str]
    path: str

    @property
    def prompt(self) -> str:
        """The text of the messages, without the system prompt."""
        turns = [turn for turn in self.body.get("messages", ()) if turn["role"] != "system"]
        return "\n\n".join(text_of(turn.get("content")) for turn in turns)

    @property
    def system(self) -> str:
        turns = [turn for turn in self.body.get("messages", ()) if turn["role"] == "system"]
        return text_of(turns[0]["content"] if turns else self.body.get("system"))


def text_of(content: str | list[dict[str, Any]] | None) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content or ())


def tokens_in(text: str) -> int:
    return max(1, len(text) // 4)


def message(call: ReceivedRequest, text: str, model: str) -> dict[str, Any]:
    """The body of a Messages API response with this text."""
    return {
        "id": "msg_simulated",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": tokens_in(call.system + call.prompt),
            "output_tokens": tokens_in(text),
        },
    }


class SimulatedProvider:
    """A context manager that serves from a thread of its own, at `url`."""

    def __init__(self, answer: Callable[[ReceivedRequest], Any], latency: float = 0) -> None:
        self.answer = answer
        """Gives the text of the reply. It runs on the server's thread."""
        self.latency = latency
        self.url = ""

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        app = web.Application(client_max_size=2**28)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1
        )
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/v1/messages", self.judge), web.get("/v1/models/{id}", self.describe)]

    async def judge(self, request: web.Request) -> web.StreamResponse:
        call = ReceivedRequest(await request.json(), request.headers, request.path_qs)
        await asyncio.sleep(self.latency)
        return web.json_response(message(call, self.answer(call), call.body["model"]))

    async def describe(self, request: web.Request) -> web.StreamResponse:
        model = {"id": request.match_info["id"], "type": "model", "lifecycle": "active"}
        return web.json_response(model)
