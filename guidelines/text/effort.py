"""Counts the work of a template, a check or a schema, and ends it at a limit.

Such work runs among other customers' turns, and Python cannot stop it from outside.
"""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from guidelines.notices import notice

MOST_STEPS = 50_000
MOST_SECONDS = 0.1  # of the processor, so that a busy machine refuses no more than an idle one


class TooMuchWork(ValueError):
    pass


class _Meter:
    def __init__(self) -> None:
        self.steps = 0
        self.began = time.thread_time()
        self.next_look = time.monotonic() + MOST_SECONDS


class _Running(threading.local):
    """Not a ContextVar: the collector's reading one while it is reset crashes the interpreter."""

    meter: _Meter | None = None


_running = _Running()


def _leave_out_collection(phase: str, _: object) -> None:
    """The garbage collector's pauses are no fault of the work that they interrupt."""
    if meter := _running.meter:
        meter.began += time.thread_time() * (1 if phase == "stop" else -1)


gc.callbacks.append(_leave_out_collection)


@contextmanager
def limited() -> Iterator[None]:
    """One allowance for all that is inside, further `limited` blocks included."""
    outer = _running.meter
    _running.meter = outer or _Meter()
    try:
        yield
    finally:
        _running.meter = outer


def is_cause(reason: str) -> bool:
    """Whether this is the text of a `TooMuchWork`."""
    return getattr(reason, "code", "") in ("too_many_steps", "too_slow")


def expect(steps: int) -> None:
    """Raises `TooMuchWork` at once, if steps that are sure to come would use the allowance up."""
    if (meter := _running.meter) and meter.steps + steps > MOST_STEPS:
        spend(steps)


def spend(steps: int = 1) -> None:
    """Raises `TooMuchWork` once the allowance is used up."""
    if not (meter := _running.meter):
        return
    meter.steps += steps
    if meter.steps > MOST_STEPS:
        raise TooMuchWork(
            notice(
                "too_many_steps",
                "This takes more than %(n)s steps, as a loop inside a loop over many rows does.",
                n=f"{MOST_STEPS:,}",
            )
        )
    if time.monotonic() > meter.next_look:  # the processor's clock is slower to read
        if (left := MOST_SECONDS - (time.thread_time() - meter.began)) <= 0:
            raise TooMuchWork(
                notice("too_slow", "This takes more than %(n)s seconds.", n=MOST_SECONDS)
            )
        meter.next_look = time.monotonic() + left
