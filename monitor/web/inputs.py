"""What routes share: the context, and request bodies within their limits."""

import gzip
import io
import zlib
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool

from monitor.core.errors import InputError
from monitor.core.json_size import count_values
from monitor.core.records import JSON
from monitor.replica.context import Context

MAX_BODY = 32 << 20
MAX_JSON_VALUES = 1_500_000
MAX_ID = 2**31 - 1


async def _context(request: Request) -> Context:
    ctx: Context = request.app.state.ctx
    return ctx


Ctx = Annotated[Context, Depends(_context)]
PageSize = Annotated[int, Query(ge=1, le=MAX_ID, description="The most items to return.")]
Offset = Annotated[int, Query(ge=0, le=MAX_ID, description="How many items to skip.")]


async def read_body(request: Request, limit: int, *, inflate: bool = True) -> bytes:
    """The body, inflated if it is gzipped. `limit` holds before and after inflating."""
    too_large = HTTPException(413, f"The body is over {limit:,} bytes. Send less at a time.")
    if int(request.headers.get("content-length") or 0) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding == "identity" or not inflate:
        return bytes(body)
    if encoding != "gzip":
        raise HTTPException(415, "Content-Encoding must be gzip, or left out.")
    try:
        inflated = await run_in_threadpool(gzip.GzipFile(fileobj=io.BytesIO(body)).read, limit + 1)
    except (OSError, EOFError, zlib.error):
        raise HTTPException(400, "Content-Encoding says gzip, but the body is not.") from None
    if len(inflated) > limit:
        raise too_large
    return inflated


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
