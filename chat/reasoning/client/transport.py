"""One HTTP request to a chat endpoint, with every outcome reduced to a Completion or a Failure."""

import asyncio
import json
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, lru_cache
from typing import Any

import httpx2

from guidelines.notices import notice

from .completions import Completion, Failure, read_completion, read_models
from .values import Endpoint

OPENAI_URL = "https://api.openai.com/v1"
ROUTE = "/chat/completions"
CONNECT_SECONDS = 2.5
MOST_IDLE = 100  # connections that are kept open
MOST_REPLY_BYTES = 2_000_000  # many times the longest answer that is asked for, with its thinking


class TimedOut(Failure):
    pass


async def complete(endpoint: Endpoint, body: dict[str, Any], seconds: float) -> Completion:
    content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    return read_completion(await _send(endpoint, "POST", ROUTE, content, seconds))


async def list_models(endpoint: Endpoint, seconds: float) -> list[str]:
    return read_models(await _send(endpoint, "GET", "/models", None, seconds))


async def _send(
    endpoint: Endpoint, method: str, route: str, content: bytes | None, seconds: float
) -> httpx2.Response:
    if endpoint.fault:
        raise Failure(endpoint.fault, retry=False)
    key = endpoint.api_key.strip()
    if not (key.isascii() and key.isprintable()):
        raise Failure(
            notice("model_key_form", "the API key holds characters that no key has; copy it again"),
            retry=False,
        )
    if not key and not endpoint.base_url:
        raise Failure(
            notice("model_unset", "neither an API key nor a base URL is set"), retry=False
        )
    headers = {"Authorization": f"Bearer {key or 'none'}"}  # keyless servers ignore it
    try:
        url, pool = _address(endpoint.base_url, route), await _pool()
        # The HTTP client's time-outs are per read, which a trickling server never trips.
        async with (
            pool.lend() as client,
            asyncio.timeout(seconds),
            client.stream(method, url, content=content, headers=headers) as stream,
        ):
            return await _bounded(stream)
    except TimeoutError:
        raise TimedOut(
            notice("model_slow", "timed out after %(n)s s", n=f"{seconds:.1f}"), retry=True
        ) from None
    except (httpx2.HTTPError, OSError) as error:
        reason = str(error) or type(error).__name__
        raise Failure(
            notice("model_down", "could not connect"), retry=True, detail=reason
        ) from None
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise Failure(
            notice("model_failed", "the request failed"), retry=False, detail=str(error)
        ) from None


@lru_cache
def _address(base_url: str, route: str) -> httpx2.URL:
    url = httpx2.URL(base_url.strip() or OPENAI_URL)
    if url.scheme not in ("http", "https"):
        raise Failure(
            notice("model_url", "the base URL must start with http:// or https://"), retry=False
        )
    if (url.port or 0) > 65535:
        raise Failure(notice("model_port", "the base URL's port is out of range"), retry=False)
    return url.copy_with(path=url.path.rstrip("/").removesuffix(ROUTE) + route)


async def _bounded(stream: httpx2.Response) -> httpx2.Response:
    content = bytearray()
    async for chunk in stream.aiter_bytes():
        content += chunk
        if len(content) > MOST_REPLY_BYTES:
            cause = notice(
                "model_large",
                "the server's reply is larger than %(n)s bytes",
                n=f"{MOST_REPLY_BYTES:,}",
            )
            raise Failure(cause, retry=False)
    headers = stream.headers.copy()
    headers.pop("content-encoding", None)
    return httpx2.Response(stream.status_code, headers=headers, content=bytes(content))


class _Pool:
    """The clients of one event loop, which cannot be shared with another.

    Each serves one request at a time: a shared client polls all of its connections for each.
    """

    def __init__(self) -> None:
        self._idle: list[httpx2.AsyncClient] = []
        self.lifetime = self._close_with_loop()

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[httpx2.AsyncClient]:
        client = self._idle.pop() if self._idle else _new_client()
        try:
            yield client
        finally:
            self._idle.append(client)
            if len(self._idle) > MOST_IDLE:
                await self._idle.pop(0).aclose()

    async def _close_with_loop(self) -> AsyncGenerator[None, None]:
        # A loop finalises its open generators as it shuts down; it has no other such hook.
        try:
            yield
        finally:
            while self._idle:
                await self._idle.pop().aclose()


def _new_client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        verify=_tls(),
        limits=httpx2.Limits(keepalive_expiry=30),
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        headers={
            "Accept": "application/json",
            "Accept-Encoding": "identity",
            "Content-Type": "application/json",
            "User-Agent": "Agentsite",
        },
    )


_pools: dict[asyncio.AbstractEventLoop, _Pool] = {}


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


async def _pool() -> _Pool:
    loop = asyncio.get_running_loop()
    if loop not in _pools:
        for other in list(_pools):
            if other.is_closed():
                _pools.pop(other, None)
        _pools[loop] = _Pool()
        await anext(_pools[loop].lifetime)
    return _pools[loop]
