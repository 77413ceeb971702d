"""What routes share: the context, and request bodies within their limits."""

import asyncio
import gzip
import io
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from monitor.core.criteria import name_a_criterion
from monitor.core.errors import InputError
from monitor.core.json_size import count_values
from monitor.core.records import JSON
from monitor.judges.criteria import criteria_of
from monitor.replica.context import Context
from monitor.web.body_budget import SMALL_BODY

T = TypeVar("T")

MAX_BODY = 32 << 20
MAX_JSON_VALUES = 1_500_000
MAX_ID = 2**31 - 1
_INFLATED_PIECE = 256 << 10

_LARGE_BODY_THREAD = ThreadPoolExecutor(1, "large body")
"""Unpacked, a body takes many times its size, and two at once would finish no sooner."""
_SMALL_BODY_THREADS = ThreadPoolExecutor(4, "small body")


async def _context(request: Request) -> Context:
    ctx: Context = request.app.state.ctx
    return ctx


async def _context_for_one_judge(request: Request) -> Context:
    """The context. A judge's former name in the path is replaced, so routes see only today's."""
    ctx = await _context(request)
    if name := request.path_params.get("name"):
        request.path_params["name"] = await run_in_threadpool(_name_of_one_judge, ctx, name)
    return ctx


def _name_of_one_judge(ctx: Context, name: str) -> str:
    criteria = criteria_of(ctx.standings, name)
    if criteria and name not in ctx.standings.ever_stored():
        raise HTTPException(404, name_a_criterion(name, [each.name for each in criteria]))
    return ctx.standings.current_name(name)


Ctx = Annotated[Context, Depends(_context_for_one_judge)]
CtxForParents = Annotated[Context, Depends(_context)]
"""For a route that also takes the name of a judge with criteria, and so resolves names itself."""
RunId = Annotated[int, Path(ge=1, le=MAX_ID)]
PageSize = Annotated[int, Query(ge=1, le=MAX_ID, description="The most items to return.")]
Offset = Annotated[int, Query(ge=0, le=MAX_ID, description="How many items to skip.")]


async def read_body(request: Request, limit: int, *, inflate: bool = True) -> bytes:
    """The body, inflated if it is gzipped. `limit` and the budget hold before and after that."""
    _check_size(int(request.headers.get("content-length") or 0), limit)
    buffer = io.BytesIO()
    async for chunk in request.stream():
        buffer.write(chunk)
        _check_size(buffer.tell(), limit)
    body = buffer.getvalue()
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding == "identity" or not inflate:
        return body
    if encoding != "gzip":
        raise HTTPException(415, "Content-Encoding must be gzip, or left out.")
    return await _inflate(request, body, limit)


async def _inflate(request: Request, body: bytes, limit: int) -> bytes:
    """Inflate a piece at a time, so that a small body cannot outgrow its share of the budget."""
    buffer = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
            while piece := await run_in_threadpool(file.read, _INFLATED_PIECE):
                request.state.body_share.grow(len(piece))
                buffer.write(piece)
                _check_size(buffer.tell(), limit)
    except (OSError, EOFError, zlib.error):
        raise HTTPException(400, "Content-Encoding says gzip, but the body is not.") from None
    return buffer.getvalue()


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The body is over {limit:,} bytes. Send less at a time.")


async def unpack_in_turn(body: bytes, work: Callable[[], T]) -> T:
    """Do the work on a body in a thread: one large body at a time, and small ones beside it."""
    threads = _SMALL_BODY_THREADS if len(body) <= SMALL_BODY else _LARGE_BODY_THREAD
    return await asyncio.wrap_future(threads.submit(work))


def parse_json(body: bytes) -> Any:
    """Parse a body. Numbers keep their spelling, as they do in a gold file."""
    limit_json_values(body)
    try:
        return JSON.decode(body.decode("utf-8-sig"))
    except RecursionError:
        raise InputError("The body is nested too deeply. Flatten it.") from None
    except ValueError as error:
        raise InputError(f"The body is not JSON in UTF-8: {error}.") from None


def limit_json_values(body: bytes) -> None:
    """Refuse a body of very many values with a 413, before parsing it would fill memory."""
    if len(body) > MAX_JSON_VALUES and count_values(body) > MAX_JSON_VALUES:
        message = f"The body has over {MAX_JSON_VALUES:,} JSON values. Send less at a time."
        raise HTTPException(413, message)
