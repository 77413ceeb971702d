"""One bounded GET. A token goes only to the address that it was named for."""

import asyncio
import ssl
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import httpx

from monitor.core.errors import InputError

DEADLINE = 30.0
"""Seconds for the whole download, redirects included."""
MAX_REDIRECTS = 5


class Download(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes
    """Cut short once it has passed the limit, and empty unless the status is 200."""


def download(url: str, headers: dict[str, str], secret: dict[str, str], limit: int) -> Download:
    """GET a URL, following redirects. Blocking.

    `secret` holds the headers that must not follow a redirect to another origin.
    """
    # httpx times each read, so a server that drips bytes never times out; cancelling a task
    # ends it. The task gets its own thread because the caller's may already run a loop.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(
                asyncio.run, _follow_redirects(url, headers, secret, limit)
            ).result()
        except TimeoutError:
            raise InputError(f"no complete answer within {DEADLINE:g} s") from None
        except httpx.ConnectError as error:
            raise InputError(f"could not connect ({error})") from None
        except (httpx.HTTPError, httpx.InvalidURL, zlib.error, OSError, ValueError) as error:
            # These messages can quote a header or a signed link.
            raise InputError(f"the request failed ({type(error).__name__})") from None


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


async def _follow_redirects(
    url: str, headers: dict[str, str], secret: dict[str, str], limit: int
) -> Download:
    original = target = httpx.URL(url)
    headers = headers | {"Accept-Encoding": "gzip", "User-Agent": "judge-monitor"}
    async with httpx.AsyncClient(verify=_tls(), timeout=None) as client, asyncio.timeout(DEADLINE):
        for _ in range(MAX_REDIRECTS + 1):
            if not _same_server(original, target):
                secret = {}
            async with client.stream("GET", target, headers=headers | secret) as response:
                if response.next_request is None:
                    body = await _body(response, limit) if response.status_code == 200 else b""
                    return Download(response.status_code, response.headers, body)
                if (target.scheme, response.next_request.url.scheme) == ("https", "http"):
                    raise InputError("it redirects from https to http")
                target = response.next_request.url
    raise InputError(f"it redirects more than {MAX_REDIRECTS} times")


def _same_server(original: httpx.URL, target: httpx.URL) -> bool:
    """Whether two URLs have the same host and port.

    The port is None where it is the scheme's own, so an upgrade to https keeps the token.
    """
    return (original.host, original.port) == (target.host, target.port)


async def _body(response: httpx.Response, limit: int) -> bytes:
    """The body, inflated if it is gzipped, and cut short once it has passed the limit."""
    encoding = response.headers.get("Content-Encoding", "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise InputError("the answer has a Content-Encoding other than gzip")
    # httpx would inflate each chunk whole, however large it turns out to be.
    gzip = zlib.decompressobj(zlib.MAX_WBITS | 16) if encoding == "gzip" else None
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += gzip.decompress(chunk, limit + 1 - len(body)) if gzip else chunk
        if len(body) > limit:
            return bytes(body)
        if gzip and gzip.unused_data:
            break
    if gzip and (gzip.unused_data or not gzip.eof):
        raise InputError("the answer is not one whole gzip stream")
    return bytes(body)
