"""Where every customer message comes in, whatever carried it."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import F, QuerySet

from chat.models import Conversation, Event
from chat.models.prepared import Prepared
from chat.outbox import happenings
from chat.runtime import handoff, log, masking, retries, screening, spending, telemetry, turns
from guidelines.models import Agent
from guidelines.specs.base import UNSTORABLE

MAX_CLIENT_ID = 200
MAX_UNANSWERED = 50


class Rejected(Exception):
    """The message was not stored. Both parts can be shown to the customer."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code, self.detail = code, detail


@dataclass(frozen=True)
class Admitted:
    """A message in the only form in which it may be kept: cleaned, masked and screened."""

    words: str
    client_id: str
    flags: list[str]

    @property
    def text(self) -> str:
        """What the engine, summaries and memories read."""
        return f"[withheld by moderation: {', '.join(self.flags)}]" if self.flags else self.words

    @property
    def withheld(self) -> dict[str, Any]:
        return {"text": self.words, "flags": self.flags} if self.flags else {}


def clean_text(text: object) -> str:
    if not isinstance(text, str):
        raise Rejected("bad_frame", "A message must be text.")
    if len(text) > settings.MAX_MESSAGE_LENGTH:
        limit = settings.MAX_MESSAGE_LENGTH
        raise Rejected("too_long", f"A message can be {limit:,} characters at most.")
    if not (cleaned := UNSTORABLE.sub("", text).strip()):
        raise Rejected("empty", "The message is empty.")
    return cleaned


def clean_id(client_id: str) -> str:
    if len(client_id) > MAX_CLIENT_ID or UNSTORABLE.search(client_id):
        raise Rejected("bad_frame", f"A message id can be {MAX_CLIENT_ID} characters at most.")
    return client_id


def receive(
    conversation_id: str,
    text: object,
    client_id: str = "",
    *,
    spot_retries: bool = False,
    alone: bool = False,
    moderation: str = "none",
) -> Event:
    """Store a message and start its turn. A repeated `client_id` returns the first event.

    `spot_retries` is for clients that repeat a request without giving it an id. Messages in quick
    succession share one reply, except those that are to be answered `alone`.
    """
    agent = log.conversation_with(conversation_id).agent
    message = admit(agent, conversation_id, text, client_id, moderation)
    return store(conversation_id, message, spot_retries=spot_retries, alone=alone)


def admit(
    agent: Agent, conversation_id: str, text: object, client_id: str, moderation: str = "none"
) -> Admitted:
    """Call outside any transaction: it may wait for the moderation endpoint."""
    text, client_id = clean_text(text), masking.stored_id(agent, clean_id(client_id))
    words = masking.customer_message(agent, conversation_id, text)
    # A client can add to the agent's screening where the site has any, but never take from it.
    levels = {agent.screening, moderation if settings.MODERATION_BASE_URL else "none"}
    try:
        return Admitted(words, client_id, screening.flags(words) if levels != {"none"} else [])
    except screening.Unscreened:
        if "paranoid" in levels:
            raise Rejected("busy", "Messages cannot be checked now. Please try again.") from None
        return Admitted(words, client_id, [])


def store(
    conversation_id: str, message: Admitted, *, spot_retries: bool = False, alone: bool = False
) -> Event:
    text, client_id = message.text, message.client_id
    with log.editing(conversation_id) as conversation:
        if client_id and (repeated := _sent_as(conversation_id, client_id)):
            return repeated[0]
        sent = retries.original(conversation, text) if spot_retries and not client_id else None
        if sent and sent.words == message.words:
            return sent
        handoff.note_return(conversation, text)
        if not conversation.is_agent_silent:
            try:
                _refuse_if_busy(conversation)
            except Rejected:
                if not conversation.handed_off_at:
                    raise
                handoff.silence_agent(conversation)  # staff can still read it
        event = log.append(
            conversation,
            "message",
            "customer",
            text,
            client_id=client_id,
            alone=alone,
            withheld=message.withheld,
        )
        conversation.title = conversation.title or " ".join(text.split())[:200]
        conversation.asked = event.offset
        if conversation.handed_off_at:
            handoff.begin_wait(conversation)
        if conversation.is_agent_silent:
            conversation.answered = event.offset
        else:
            turns.begin(conversation)
    return event


@Prepared
def _sent_as(conversation_id: str, client_id: str) -> QuerySet[Event]:
    return Event.objects.filter(conversation=conversation_id, client_id=client_id)


def _refuse_if_busy(conversation: Conversation) -> None:
    if not turns.under_way.has_room_for(conversation.pk):
        telemetry.BUSY.labels("message").inc()
        raise Rejected("busy", "Too many people are chatting. Please try again in a moment.")
    if conversation.asked > conversation.answered:
        waiting = conversation.events.filter(source="customer", offset__gt=conversation.answered)
        if waiting.count() >= MAX_UNANSWERED:
            raise Rejected("busy", f"At most {MAX_UNANSWERED} messages can wait for an answer.")
    if spending.is_used_up(conversation.agent):
        raise Rejected("busy", "This agent has reached its daily limit. Please try tomorrow.")


def rate(conversation_id: str, offset: object, rating: object) -> None:
    """Record a thumbs up or down on one of the agent's replies."""
    replies = Event.objects.filter(conversation=conversation_id, kind="message", source="agent")
    if rating not in ("up", "down"):
        raise Rejected("bad_frame", "A rating must be “up” or “down”.")
    if type(offset) is not int or not replies.filter(offset=offset).exists():
        raise Rejected("bad_frame", "The agent has no reply at that offset.")
    with log.editing(conversation_id) as conversation:
        if replies.filter(offset=offset).exclude(rating=rating).update(rating=rating):
            happenings.note_rating(conversation, offset, rating)
    # A rating adds no event, so the outcome is made due by hand.
    Conversation.objects.filter(pk=conversation_id).update(judged_offset=F("judged_offset") - 1)
