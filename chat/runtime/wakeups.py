"""Tells readers that there is something new in SQL. A wake-up holds no text and may be lost."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Iterator

from cachetools import TTLCache
from django.conf import settings
from django.db import transaction

from chat.concurrency import loop
from chat.models import Conversation
from chat.runtime.relay import Progress, relay
from guidelines.models.batches import batches

logger = logging.getLogger(__name__)
LOOK_ANYWAY = 5.0  # seconds after which a reader looks, woken or not
WITHOUT_REDIS = 1.0  # and when wake-ups cannot get through
UNTOUCHED = (0, -1)  # the progress of a new conversation


class Bell:
    longest_wait = LOOK_ANYWAY

    def __init__(self, since: Progress | None = None) -> None:
        self.since = since
        self._loop = asyncio.get_running_loop()
        self._rung = asyncio.Event()

    def ring(self) -> None:
        with contextlib.suppress(RuntimeError):  # its loop has closed
            self._loop.call_soon_threadsafe(self._rung.set)

    async def wait(self, seconds: float = LOOK_ANYWAY) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._rung.wait(), min(seconds, self.longest_wait))
        self._rung.clear()


_bells: dict[str, set[Bell]] = {}
_announced: TTLCache[str, Progress] = TTLCache(100_000, 4 * LOOK_ANYWAY)
_lock = threading.Lock()


def progress_of(conversation: Conversation) -> Progress:
    return conversation.next_offset, conversation.answered


@contextlib.contextmanager
def listening(topic: str, since: Progress | None = None) -> Iterator[Bell]:
    """Listen first and read second, so that nothing falls between the two.

    Whoever has only just read can say how far, in `since`. The bell rings for what is newer.
    """
    bell = Bell(since)
    with _lock:
        _bells.setdefault(topic, set()).add(bell)
        if since and _announced.get(topic, since) > since:
            bell.ring()
    try:
        yield bell
    finally:
        with _lock:
            _bells[topic].discard(bell)
            if not _bells[topic]:
                del _bells[topic]


def _is_news(topic: str, progress: Progress) -> bool:
    """Notes that readers are being told of it. Call under the lock."""
    known = _announced.get(topic, UNTOUCHED)
    _announced[topic] = max(progress, known)
    return progress > known


def ring_here(topic: str, progress: Progress | None = None) -> None:
    with _lock:
        if progress:
            _is_news(topic, progress)
        bells = list(_bells.get(topic, ()))
    for bell in bells:
        if not (progress and bell.since and progress <= bell.since):
            bell.ring()


def announce(topic: str, progress: Progress | None = None) -> None:
    """Wake the topic's readers once the current transaction commits."""

    def ring_everywhere() -> None:
        ring_here(topic, progress)
        if settings.CHANNEL_LAYERS:
            relay.send(topic, progress)

    transaction.on_commit(ring_everywhere, robust=True)


def start() -> None:
    """For a serving process: hear the other processes, and make up for lost wake-ups."""
    if settings.CHANNEL_LAYERS:
        loop.start(relay.listen_for_ever(ring_here))
        loop.start(relay.pulse_for_ever())
    loop.start(_watch_for_ever())
    Bell.longest_wait = 300.0


async def _watch_for_ever() -> None:
    """Look on behalf of all readers: one query, where thousands of idle sockets would each ask."""
    while True:
        is_deaf = settings.CHANNEL_LAYERS and not relay.is_listening
        await asyncio.sleep(WITHOUT_REDIS if is_deaf else LOOK_ANYWAY)
        with _lock:
            topics = list(_bells)
        try:
            now = await loop.blocking(_progress, topics)
        except Exception as error:
            logger.warning("Could not look for new events: %s", error)
            continue
        with _lock:
            told = {topic for topic in now if not _is_news(topic, now[topic])}
        for topic in topics:
            if topic not in told:
                ring_here(topic, now.get(topic))


def _progress(topics: list[str]) -> dict[str, Progress]:
    rows = Conversation.objects.values_list("pk", "next_offset", "answered")
    return {
        pk: (next_offset, answered)
        for batch in batches(topics)
        for pk, next_offset, answered in rows.filter(pk__in=batch)
    }
