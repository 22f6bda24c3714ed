"""Long work in Python lets other threads go first.

A thread that returns from SQL, a socket or numpy waits up to 5 ms for the interpreter while another
computes, and a turn returns hundreds of times. So long loops hand the interpreter over themselves.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
STRETCH = 0.0005  # seconds of work between two offers
WAS_WANTED = 0.0002  # an offer was taken if other threads worked this long
REST = 0.005


class _Thread(threading.local):
    next_offer: float | None = None


_thread = _Thread()


@contextmanager
def giving_way() -> Iterator[None]:
    """`give_way` acts only inside this. Hold no lock there that a turn needs."""
    outer, _thread.next_offer = _thread.next_offer, time.perf_counter() + REST
    try:
        yield
    finally:
        _thread.next_offer = outer


def give_way() -> None:
    if _thread.next_offer is None or time.perf_counter() < _thread.next_offer:
        return
    before = _others_time()
    time.sleep(0)
    if _others_time() - before > WAS_WANTED:
        time.sleep(REST)  # they will want it again in a moment
    _thread.next_offer = time.perf_counter() + STRETCH


def _others_time() -> float:
    """Of the processor, since by the clock a busy machine would look like a busy server."""
    return time.process_time() - time.thread_time()


def paced(values: Iterable[T]) -> Iterator[T]:
    for value in values:
        give_way()
        yield value
