"""Sessions, which are our conversations."""

import logging
from typing import Any, Literal

from pydantic import BaseModel, Field

from chat.models import Conversation, Customer
from chat.models.references import named
from chat.runtime import handoff, identity, log, masking, naming
from chat.runtime.intake import Rejected
from chat.transport.parlant.directory import find_agent
from chat.transport.parlant.paging import PageQuery
from chat.transport.parlant.shapes import GUEST, Session
from chat.transport.resource import Request
from guidelines import access
from guidelines.models import Agent
from guidelines.specs import Line
from guidelines.specs.base import JsonObject, Keys, Text, small_json

logger = logging.getLogger(__name__)
VIEW, ADD, CHANGE, DELETE = (
    access.permission(action, Conversation) for action in ("view", "add", "change", "delete")
)


class NewSession(BaseModel):
    agent_id: Line
    customer_id: str | None = None
    title: Text | None = None
    metadata: JsonObject | None = None
    labels: Keys | None = None


class MetadataChange(BaseModel):
    set: JsonObject | None = None
    unset: Keys | None = None


class LabelChange(BaseModel):
    upsert: Keys | None = None
    remove: Keys | None = None


class Offsets(BaseModel):
    client: int = Field(0, ge=0, le=2**31)


class SessionChange(BaseModel):
    title: Text | None = None
    mode: Literal["auto", "manual"] | None = None
    consumption_offsets: Offsets | None = None
    metadata: MetadataChange | None = None
    labels: LabelChange | None = None
    agent_id: str | None = None
    customer_id: str | None = None


def find(request: Request, session_id: str, perm: str) -> Session:
    """For a visitor, holding the id is what gives access. A token may name the reference."""
    if not session_id.isalnum():
        raise Conversation.DoesNotExist
    if request.user:
        rows = Conversation.objects.select_related("agent", "customer")
        conversation = rows.get(named(session_id))
    else:
        conversation = log.conversation_with(session_id)
    request.admit(perm, conversation.agent)
    return Session(conversation, trusted=bool(request.user))


def _about(request: Request, conversation: Conversation, asked_for: str = "") -> Any:
    known_as = naming.id_for(request.user, conversation, asked_for)
    return Session(conversation, trusted=bool(request.user)).about(known_as)


def create(request: Request) -> Any:
    given = request.json(NewSession)
    agent = find_agent(given.agent_id)
    request.admit(ADD, agent)
    request.count("new conversations")
    kept = {"title", "metadata", "labels"} if request.user else {"title"}
    conversation = Conversation.objects.create(
        agent=agent,
        customer=_customer(request, agent, given.customer_id or GUEST),
        client_notes=_masked(agent, given.model_dump(include=kept, exclude_none=True)),
    )
    return _about(request, conversation, conversation.pk)


def _masked(agent: Agent, notes: dict[str, Any]) -> dict[str, Any]:
    """A title is usually the customer's words. The rest comes from the business's own server."""
    title = {"title": masking.masked(agent, notes["title"])} if "title" in notes else {}
    return masking.cards_masked(agent, notes | title)


def _customer(request: Request, agent: Agent, key: str) -> Customer | None:
    try:
        if claims := identity.verify(agent, key):
            return identity.customer_for(agent, claims)
    except Rejected as refusal:
        if request.user:
            raise
        # The widget shows no errors, so a refusal would leave the visitor with a dead chat.
        logger.warning("A visitor of “%s” chats as a guest. %s", agent.slug, refusal.detail)
    if not request.user or key == GUEST:
        return None
    own = Customer.objects.filter(agent=agent)
    if not key.isprintable() or not (customer := own.filter(key=key).first()):
        raise Rejected("not_found", "This agent has no such customer.")
    return customer


def list_all(request: Request) -> Any:
    rows = Conversation.objects.select_related("agent", "customer").order_by("created_at", "pk")
    rows = access.visible(request.staff(), VIEW, rows)
    listing = request.query(PageQuery)
    if "labels" in request.caller.query:
        raise Rejected("unsupported", "Sessions cannot be filtered by label.")
    if listing.customer_id == GUEST:
        rows = rows.filter(customer=None)
    elif listing.customer_id:
        rows = rows.filter(customer__key=listing.customer_id)
    return listing.of(rows, lambda row: _about(request, row))


def read(request: Request, session_id: str) -> Any:
    return _about(request, find(request, session_id, VIEW).conversation, session_id)


def update(request: Request, session_id: str) -> Any:
    user = request.staff()
    found = find(request, session_id, CHANGE).conversation
    about, change = _about(request, found), request.json(SessionChange)
    if any(
        getattr(change, name) not in (None, about[name]) for name in ("agent_id", "customer_id")
    ):
        raise Rejected("unsupported", "A session's agent and customer cannot be changed.")
    with log.editing(found.pk) as conversation:
        conversation.client_notes = _masked(
            conversation.agent, _changed(conversation.client_notes, change)
        )
        if change.mode == "manual":
            handoff.take_over(conversation, user)
        elif change.mode == "auto":
            handoff.hand_back(conversation)
    return _about(request, conversation, session_id)


def _changed(before: dict[str, Any], change: SessionChange) -> dict[str, Any]:
    notes = before | change.model_dump(include={"title", "consumption_offsets"}, exclude_none=True)
    if delta := change.metadata:
        merged = notes.get("metadata", {}) | (delta.set or {})
        notes["metadata"] = {k: v for k, v in merged.items() if k not in (delta.unset or ())}
    if labels := change.labels:
        every = {*notes.get("labels", []), *(labels.upsert or ())}
        notes["labels"] = sorted(every - {*(labels.remove or ())})
    try:
        return small_json(notes)
    except ValueError as error:
        raise Rejected("too_long", str(error)) from None


def delete(request: Request, session_id: str) -> None:
    request.staff()
    find(request, session_id, DELETE).conversation.delete()
