"""What the inbox shows beside a conversation's transcript."""

from typing import Any

from django.urls import reverse

from chat.desk import approval_cards, lists, teamwork
from chat.engine.trace import HELD, ToolCall, every_call
from chat.models import Conversation
from chat.runtime import reply_addresses
from guidelines import access
from guidelines.connections import language_models

MOST_NOTES = 200
MOST_TURNS = 20
MOST_EARLIER = 5
MOST_FIELDS = 30


def about(row: Conversation, user: Any) -> dict[str, Any]:
    """`row` comes from `lists.summarised`."""
    may_answer = access.may(user, teamwork.CHANGE, row.agent_id)
    customer = row.customer if access.may(user, "chat.view_customer", row.agent_id) else None
    notes = list(row.notes.order_by("-pk")[:MOST_NOTES])[::-1]
    return lists.summary(row) | {
        "may_answer": may_answer,
        "has_model": may_answer and language_models.has_model(row.agent_id),
        "image_hosts": row.agent.image_hosts,
        "started_at": lists.local_time(row, row.created_at),
        "details": _pairs(customer.metadata) if customer else [],
        "email": reply_addresses.address_in(row),
        "customer_url": customer and reverse("admin:chat_customer_change", args=[customer.pk]),
        "earlier": _earlier(row),
        "approvals": approval_cards.cards(row),
        "looked_up": [_call(call) for call in calls_in(row)],
        "colleagues": [
            {"username": one.username, "name": teamwork.name_of(one)}
            for one in teamwork.colleagues(row.agent_id)
        ],
        "typing": teamwork.others_typing(row.pk, user),
        "notes": [
            {name: getattr(note, name) for name in ("id", "kind", "author", "text")}
            | {"before_offset": note.before_offset, "at": lists.local_time(row, note.created_at)}
            for note in notes
        ],
        "url": reverse("admin:chat_conversation_change", args=[row.reference]),
    }


def calls_in(conversation: Conversation) -> list[ToolCall]:
    """The calls that the agent made in its latest turns, the latest first."""
    turns = conversation.turns.order_by("-message_offset")[:MOST_TURNS]
    return [
        call
        for calls in turns.values_list("trace__tool_calls", flat=True)
        for call in every_call(map(ToolCall.model_validate, reversed(calls or [])))
        if call.status not in HELD and call.result != {"handed_off": True}
    ]


def _call(call: ToolCall) -> dict[str, Any]:
    return {
        "tool": call.tool.replace("_", " "),
        "status": call.status,
        "arguments": ", ".join(map(approval_cards.as_words, call.arguments.values())),
        "result": _found(call.refusal or call.result),
    }


def _found(result: Any) -> list[list[str]]:
    match result:
        case dict():
            return _pairs(result)
        case list():
            return [_row(item) for item in result[:MOST_FIELDS]]
    return [] if result is None else [_row(result)]


def _row(item: Any) -> list[str]:
    match item:
        case {"source": _, "title": str(title), "text": str(text)}:  # a passage of a document
            return [title, approval_cards.as_words(text)]
    return ["", approval_cards.as_words(item)]


def _pairs(record: dict[str, Any]) -> list[list[str]]:
    return [
        [name.replace("_", " "), approval_cards.as_words(value)]
        for name, value in list(record.items())[:MOST_FIELDS]
        if value is not None
    ]


def _earlier(row: Conversation) -> list[dict[str, str]]:
    if not row.customer:
        return []
    others = row.customer.conversations.exclude(pk=row.pk).filter(asked__gte=0)
    return [
        {"id": other.reference, "title": other.title, "at": lists.local_time(row, other.updated_at)}
        for other in others.order_by("-updated_at")[:MOST_EARLIER]
    ]
