"""A conversation's append-only event log."""

import math
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from chat.concurrency.loop import blocking
from chat.engine.context import RECENT_MESSAGES
from chat.engine.values import Message
from chat.models import Conversation, Event
from chat.models.prepared import Prepared
from chat.outbox import happenings
from chat.runtime import wakeups

PAGE = 200
SPEAKERS = ("customer", "agent", "staff")
INBOX = "inbox"  # the wake-up topic for whatever happens while a person has a conversation
HISTORY = RECENT_MESSAGES + 2  # more than are shown whole, which tells that a summary is needed
ALONE = "alone"  # in a message's data: its sender waits for a reply to this one message
APPROVAL = "approval"  # in a message's data: it tells of staff's decision, and replies to nothing
UNPROMPTED = "unprompted"  # in a message's data: the business had the agent speak first
NEWS = {APPROVAL, UNPROMPTED}  # such a message is no question that a "yes" can agree to
EXPECTATION = "expectation"  # in a message's data: it tells of the wait, outside any turn
ASK_EMAIL = "ask_email"  # in a message's data: it says when to expect a person's answer


@Prepared
def _conversations(pk: str) -> QuerySet[Conversation]:
    return Conversation.objects.select_related("agent", "customer").filter(pk=pk)


@Prepared
def _locked(pk: str) -> QuerySet[Conversation]:
    locked = Conversation.objects.select_for_update(no_key=True, of=["self"])
    return locked.select_related("agent").filter(pk=pk)


def _only(found: list[Conversation]) -> Conversation:
    if not found:
        raise Conversation.DoesNotExist
    return found[0]


def conversation_with(conversation_id: str) -> Conversation:
    """With its agent and customer."""
    return _only(_conversations(conversation_id))


@contextmanager
def editing(conversation_id: str) -> Iterator[Conversation]:
    """Lock a conversation, and save it afterwards if it changed."""
    with transaction.atomic():
        conversation = _only(_locked(conversation_id))
        fields = [field.attname for field in Conversation._meta.concrete_fields]
        before = {name: getattr(conversation, name) for name in fields}
        yield conversation
        if changed := [name for name in fields if getattr(conversation, name) != before[name]]:
            conversation.save(update_fields=changed)
            happenings.note_edit(conversation, before)
            wakeups.announce(conversation.pk, wakeups.progress_of(conversation))
            if conversation.handed_off_at or {"handed_off_at", "resolved_at"} & {*changed}:
                wakeups.announce(INBOX)


def append(
    conversation: Conversation,
    kind: str,
    source: str,
    text: str = "",
    *,
    client_id: str = "",
    author: str = "",
    **data: Any,
) -> Event:
    """Call inside `editing`."""
    event = Event.objects.create(
        conversation=conversation,
        offset=conversation.next_offset,
        position=conversation.next_position,
        turn=conversation.answered + 1,
        kind=kind,
        source=source,
        author=author,
        text=text,
        client_id=client_id,
        data={name: value for name, value in data.items() if value},
    )
    conversation.next_offset += 1
    conversation.next_position += event.width
    if kind == "message":
        conversation.updated_at = timezone.now()
    return event


@Prepared
def read(conversation_id: str, offset: int) -> QuerySet[Event]:
    events = Event.objects.filter(conversation_id=conversation_id, offset__gte=offset)
    return events.order_by("offset")[:PAGE]


async def follow(conversation_id: str, offset: int) -> AsyncGenerator[Event, None]:
    """Every event from `offset` on, for ever. Waiting holds no thread and no connection."""
    with wakeups.listening(conversation_id) as bell:
        while True:
            events = await blocking(read, conversation_id, offset)
            for event in events:
                yield event
                offset = event.offset + 1
            if len(events) < PAGE:
                await bell.wait(math.inf)


@Prepared
def said_before(conversation_id: str, message_offset: int, began_offset: int) -> QuerySet[Event]:
    """Newest first. Replies to earlier messages may be logged after this one."""
    earlier = Q(offset__lt=message_offset) | Q(offset__lt=began_offset) & ~Q(source="customer")
    events = Event.objects.filter(earlier, conversation_id=conversation_id, kind="message")
    events = events.exclude(data__has_any_keys=["preamble", EXPECTATION])
    said = events.filter(source__in=SPEAKERS).only("offset", "source", "text", "data")
    return said.order_by("-offset")[:HISTORY]


def is_out_of_turn(said: list[Event], message_offset: int) -> bool:
    """Whether anything was said last but a reply that the customer had when they wrote."""
    return any(
        last.source != "agent" or last.offset > message_offset or NEWS & last.data.keys()
        for last in said[:1]
    )


def as_history(said: list[Event]) -> list[Message]:
    return [
        Message(role=event.source, text=event.text, is_news=bool(NEWS & event.data.keys()))
        for event in reversed(said)
    ]


def history(conversation_id: str, message_offset: int, began_offset: int) -> list[Message]:
    """What was said before a message's turn."""
    return as_history(said_before(conversation_id, message_offset, began_offset))


def frame(event: Event) -> dict[str, Any]:
    """An event as customers and API clients get it."""
    shown = {"offset": event.offset, "kind": event.kind, "source": event.source, **event.data}
    shown.pop(ALONE, None)
    if event.kind in ("message", "opening"):
        shown["text"] = event.text
    if event.client_id:
        shown["id"] = event.client_id
    if event.rating:
        shown["rating"] = event.rating
    return shown
