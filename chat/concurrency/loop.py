"""The event loop on which turns run, and the few threads that do their blocking work.

Turns have a loop of their own so that they outlive the request or socket that started them.
"""

import asyncio
import contextvars
import logging
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, ParamSpec, TypeVar

from django.db import InterfaceError, OperationalError, connection

from chat.concurrency.context import turn_id
from guidelines import disk

P = ParamSpec("P")
T = TypeVar("T")
logger = logging.getLogger(__name__)
RESTART_SECONDS = 30.0

_patience = contextvars.ContextVar("patience", default=0.0)
# Each keeps one database connection, however many conversations are open. The kinds of work have
# threads of their own, so that a slow one holds up no other.
_storage = ThreadPoolExecutor(6, thread_name_prefix="blocking")
_searches = ThreadPoolExecutor(8, thread_name_prefix="searching")
_leases = ThreadPoolExecutor(1, thread_name_prefix="leases")
_probes = ThreadPoolExecutor(1, thread_name_prefix="probes")
_loop: asyncio.AbstractEventLoop | None = None
_starting = threading.Lock()
_running: set[Future[Any]] = set()
_question: tuple[float, Future[None]] | None = None


class _Lost(Exception):
    """Carries a database error that came from a lost connection."""


class _Connections:
    """When one thread loses its connection the others reconnect, and need not each fail first."""

    losses = 0
    own = threading.local()

    @classmethod
    def use(cls, work: Callable[[], T]) -> T:
        if getattr(cls.own, "losses", cls.losses) != cls.losses:
            connection.close()
        cls.own.losses = cls.losses
        try:
            return work()
        except (OperationalError, InterfaceError) as error:
            disk.note(error)
            is_lost = connection.connection is None or not connection.is_usable()
            connection.close()
            if not is_lost:
                raise
            cls.losses += 1
            raise _Lost from error


async def blocking(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run database work off the event loop."""
    return await _on(_storage, partial(function, *args, **kwargs))


async def searching(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `blocking`, for slower work: embedding, ranking or waiting for Milvus."""
    return await _on(_searches, partial(function, *args, **kwargs))


async def renewing(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `blocking`, for keeping a lease."""
    return await _on(_leases, partial(function, *args, **kwargs))


async def probing(function: Callable[[], T]) -> T:
    """Like `blocking`, for a read that must be answered while writers wait for a lock."""
    return await _on(_probes, function)


async def _on(threads: ThreadPoolExecutor, function: Callable[[], T]) -> T:
    context = contextvars.Context()
    context.run(turn_id.set, turn_id.get())
    work = partial(context.run, _Connections.use, function)
    deadline = time.monotonic() + _patience.get()
    while True:
        try:
            return await asyncio.get_running_loop().run_in_executor(threads, work)
        except _Lost as lost:
            if time.monotonic() >= deadline:
                raise OperationalError(str(lost.__cause__)) from None
        await asyncio.sleep(0.5)


@contextmanager
def outlasting_restarts() -> Iterator[None]:
    """Here `blocking` waits for a database that has gone. The work must be safe to repeat."""
    token = _patience.set(RESTART_SECONDS)
    try:
        yield
    finally:
        _patience.reset(token)


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    global _loop
    with _starting:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="turns", daemon=True).start()
    # An empty context, so that nothing of the calling request lives on in the work.
    return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, _loop)


def stuck_seconds() -> float:
    """How long the loop has left a question unanswered. It is asked again once it answers."""
    global _question
    if _question is None or _question[1].done():
        _question = time.monotonic(), submit(asyncio.sleep(0))
    return time.monotonic() - _question[0]


def run(work: Coroutine[Any, Any, T]) -> T:
    """For views, commands and tasks that are not async themselves."""
    if getattr(connection, "pool", None) and not connection.in_atomic_block:
        connection.close()  # another request can use it while this one waits
    return submit(work).result()


def start(work: Coroutine[Any, Any, Any]) -> None:
    """Run in the background, logging a failure."""

    def done(future: Future[Any]) -> None:
        _running.discard(future)
        if not future.cancelled() and (error := future.exception()):
            logger.error("Background work failed", exc_info=error)

    future = submit(work)
    _running.add(future)
    future.add_done_callback(done)
