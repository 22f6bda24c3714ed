"""Carries wake-ups between processes, over the channel layer. Nobody ever waits for it."""

import asyncio
import logging
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress

from channels.layers import channel_layers

from chat.concurrency import loop

logger = logging.getLogger(__name__)
GROUP = "wakeups"
PULSE = 2.0  # seconds between the messages by which a listener knows that it still hears
PATIENCE = 2.0  # seconds
Progress = tuple[int, int]  # a conversation's `next_offset` and `answered`


class Relay:
    def __init__(self) -> None:
        self.is_listening = False
        self._name = uuid.uuid4().hex
        self._unsent: dict[str, Progress | None] = {}
        self._is_sending = False
        self._lock = threading.Lock()

    def send(self, topic: str, progress: Progress | None = None) -> None:
        """Topics that gather while one message is on its way go together in the next."""
        with self._lock:
            self._unsent[topic] = progress
            was_sending, self._is_sending = self._is_sending, True
        if not was_sending:
            loop.start(self._send_unsent())

    async def _send_unsent(self) -> None:
        while True:
            with self._lock:
                topics, self._unsent = self._unsent, {}
                self._is_sending = bool(topics)
            if not topics:
                return
            with suppress(Exception):  # the listener reports an outage, and readers look anyway
                async with asyncio.timeout(PATIENCE):
                    message = {"from": self._name, "topics": list(topics), "progress": topics}
                    await channel_layers["default"].group_send(GROUP, message)

    async def listen_for_ever(self, ring: Callable[[str, Progress | None], None]) -> None:
        while True:
            # Its own connection, so that it can be thrown away whole.
            layer = channel_layers.make_backend("default")
            try:
                async with asyncio.timeout(PATIENCE):
                    channel = await layer.new_channel()
                    await layer.group_add(GROUP, channel)
                while True:
                    async with asyncio.timeout(PULSE + PATIENCE):
                        message = await layer.receive(channel)
                    self.is_listening = True
                    if message["from"] != self._name:
                        for topic in message["topics"]:
                            # The release before may be running beside this one, and sends none.
                            progress = message.get("progress", {}).get(topic)
                            ring(topic, progress and tuple(progress))
            except Exception as error:
                if self.is_listening:
                    logger.warning("Redis is silent, so replies may come late: %s", error)
                self.is_listening = False
            with suppress(Exception):
                await asyncio.wait_for(layer.flush(), PATIENCE)
            await asyncio.sleep(1)

    async def pulse_for_ever(self) -> None:
        while True:
            self.send("")
            await asyncio.sleep(PULSE)


relay = Relay()
