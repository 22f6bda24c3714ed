"""Reading a session's events: at once, by long poll, or as server-sent events."""

import time
from collections.abc import AsyncGenerator
from typing import Annotated, Any

from django.db.models import F, QuerySet
from pydantic import BaseModel, BeforeValidator, Field

from chat.concurrency.loop import blocking
from chat.models import Conversation, Event
from chat.models.prepared import Prepared
from chat.runtime import wakeups
from chat.runtime.intake import Rejected
from chat.transport import limits
from chat.transport.parlant import sessions
from chat.transport.parlant.posting import Kind, Source
from chat.transport.parlant.shapes import Json, Session
from chat.transport.resource import Request, Stream

# The React widget stops polling after a few timeouts, unless its offset keeps moving.
HEARTBEAT_AFTER = 25.0  # seconds
LONGEST_WAIT = 300.0


class EventQuery(BaseModel):
    min_offset: int = Field(0, ge=0, lt=2**31)
    wait_for_data: float = Field(60, ge=0, allow_inf_nan=False)
    kinds: Annotated[list[Kind], BeforeValidator(lambda text: text.split(","))] = []
    source: Source | None = None
    trace_id: str | None = None
    sse: bool = False

    @property
    def is_narrowed(self) -> bool:
        return bool(self.kinds or self.source or self.trace_id)

    def includes(self, event: Json) -> bool:
        return (
            event["offset"] >= self.min_offset
            and (not self.kinds or event["kind"] in self.kinds)
            and self.source in (None, event["source"])
            and self.trace_id in (None, event["trace_id"])
        )


async def list_events(request: Request, session_id: str) -> Any:
    wanted = request.query(EventQuery)
    session = await blocking(sessions.find, request, session_id, sessions.VIEW)
    address = None if session.trusted else request.caller.address
    if wanted.sse:
        return Stream(_stream(session, wanted, address))
    if not wanted.wait_for_data:
        return await blocking(_read, session, wanted)
    is_widget = request.caller.headers.get("x-fern-language") == "JavaScript"
    beats = is_widget and not wanted.is_narrowed
    with limits.connections.held(address):
        events = await _wait(session, wanted, HEARTBEAT_AFTER if beats else LONGEST_WAIT)
    if not events and beats:
        events = await blocking(_heartbeat, session, wanted)
    if not events:
        raise Rejected("timeout", "Nothing happened in that time.")
    return events


async def _stream(
    session: Session, wanted: EventQuery, address: str | None
) -> AsyncGenerator[Any, None]:
    with limits.connections.held(address):
        yield None
        while events := await _wait(session, wanted, LONGEST_WAIT):
            for event in events:
                yield event
            wanted.min_offset = events[-1]["offset"] + 1


async def _wait(session: Session, wanted: EventQuery, longest: float) -> list[Json]:
    deadline, found = time.monotonic() + min(wanted.wait_for_data, longest), session.conversation
    with wakeups.listening(found.pk, since=wakeups.progress_of(found)) as bell:
        is_behind = found.next_position > wanted.min_offset
        events = await blocking(_read, session, wanted) if is_behind else []
        while not events and (left := deadline - time.monotonic()) > 0:
            await bell.wait(left)
            events = await blocking(_read, session, wanted)
    return events


@Prepared
def _from_position(conversation_id: str, position: int) -> QuerySet[Event]:
    events = Event.objects.filter(conversation=conversation_id, position__gte=position)
    return events.order_by("offset")


def _read(session: Session, wanted: EventQuery) -> list[Json]:
    # The event just before may reach into the wanted range with its second position.
    rows = _from_position(session.conversation.pk, wanted.min_offset - 1)
    shown = (event for row in rows for event in session.events(row))
    return list(filter(wanted.includes, shown))


def _heartbeat(session: Session, wanted: EventQuery) -> list[Json]:
    """Use up a position without storing an event, so that an idle tab does not grow the log."""
    own = Conversation.objects.filter(pk=session.conversation.pk)
    own.filter(next_position=wanted.min_offset).update(next_position=F("next_position") + 1)
    # In this order: a position below this count that no event has, no event will ever have.
    used = own.values_list("next_position", flat=True).get()
    if events := _read(session, wanted):
        return events
    return [session.heartbeat(used - 1)] if used > wanted.min_offset else []


def read_event(request: Request, session_id: str, event_id: str) -> Any:
    session = sessions.find(request, session_id, sessions.VIEW)
    position = event_id.rpartition("-")[2]
    wanted = EventQuery(
        min_offset=int(position) if position.isdecimal() and len(position) < 10 else 0
    )
    for event in _read(session, wanted):
        if event["id"] == event_id:
            return event
    raise Rejected("not_found", "There is no such event.")
