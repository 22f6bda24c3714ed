"""What the customer's websocket and the inbox's have in common."""

import asyncio
import json
import logging
from collections.abc import Coroutine
from contextlib import ExitStack
from typing import Any

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import DatabaseError

from chat.models import Conversation
from chat.runtime import intake
from chat.runtime.intake import Rejected
from chat.transport.bodies import parse_object
from chat.transport.caller import Caller

logger = logging.getLogger(__name__)
REFUSED = 4400
TRY_AGAIN = 4503
FATAL = ("unknown_conversation", "signed_out")


def no_conversation() -> Rejected:
    return Rejected("unknown_conversation", "There is no such conversation.")


class JsonSocket(AsyncWebsocketConsumer):
    channel_layer_alias = "none"  # it is woken through chat.runtime.wakeups
    is_open = False

    async def open(self) -> None:
        """Greet the client, or raise `Rejected`."""
        raise NotImplementedError

    async def handle(self, frame: dict[str, Any]) -> None:
        raise NotImplementedError

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.caller = Caller.of(scope)
        self._feeds: dict[str, asyncio.Task[None]] = {}
        with ExitStack() as self.held:  # let go however the consumer ends
            try:
                await super().__call__(scope, receive, send)
            finally:
                for task in self._feeds.values():
                    task.cancel()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first tidy a thread's database connections, and these sockets use none.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        # Accepted first, because a browser cannot read why a handshake was refused.
        await self.accept()
        try:
            await self.open()
            self.is_open = True
        except Rejected as refusal:
            await self.refuse(refusal)
            await self.close(REFUSED)
        except DatabaseError as error:
            logger.warning("A websocket could not be opened: %s", error)
            await self.close(TRY_AGAIN)

    def feed(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        """Run beside the socket until it closes, in place of any earlier feed of this name."""

        async def guarded() -> None:
            try:
                await running
            except Rejected as refusal:
                await self.refuse(refusal)
            except Exception as error:
                logger.warning("A websocket lost its event log: %s", error)
                await self.close(TRY_AGAIN)

        if earlier := self._feeds.get(name):
            earlier.cancel()
        running = self._feeds[name] = asyncio.create_task(work)
        self._feeds[f"{name} guard"] = asyncio.create_task(guarded())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self.is_open:
            return
        frame: dict[str, Any] = {}
        try:
            # An escaped character takes up to twelve.
            if text_data and len(text_data) > settings.MAX_MESSAGE_LENGTH * 12 + 1000:
                intake.clean_text(text_data)
            frame = parse_object(text_data or "")
            if frame.get("type") == "ping":
                await self.send_frame({"type": "pong"})
            else:
                await self.handle(frame)
        except Rejected as refusal:
            await self.refuse(refusal, frame.get("id"))
        except Conversation.DoesNotExist:
            await self.refuse(no_conversation())
        except DatabaseError:
            logger.exception("A message could not be stored")
            await self.refuse(Rejected("busy", "Please try again in a moment."), frame.get("id"))

    async def refuse(self, refusal: Rejected, client_id: Any = None) -> None:
        error = {"type": "error", "code": refusal.code, "detail": refusal.detail}
        named = {"id": client_id} if isinstance(client_id, str | int) else {}
        await self.send_frame(error | named)
        if self.is_open and refusal.code in FATAL:
            self.is_open = False
            await self.close(REFUSED)

    async def send_frame(self, frame: dict[str, Any]) -> None:
        await self.send(json.dumps(frame))


def client_id_of(frame: dict[str, Any]) -> str:
    return intake.clean_id("" if frame.get("id") is None else str(frame["id"]))
