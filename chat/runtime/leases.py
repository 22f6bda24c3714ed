"""One turn at a time in a conversation, across processes, by a lease in SQL that expires."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from chat.engine import values
from chat.engine.trace import every_call
from chat.engine.turn import Outcome
from chat.memory.tasks import note_turn
from chat.models import Conversation, Customer, Event, TurnRecord
from chat.models.conversations import UNANSWERED, new_id
from chat.models.prepared import Prepared
from chat.outbox import happenings
from chat.runtime import approvals, handoff, log, wakeups
from chat.runtime.suggesting import note_pick
from guidelines.models import Agent
from guidelines.notices import WITH_CODES

LEASE = timedelta(seconds=15)
# After this a customer gets a reply, even if they are still writing.
GATHERING = timedelta(seconds=15)
LONGEST_GATHERED = 8000  # characters


@dataclass(frozen=True)
class Claim:
    """The right to answer the messages that wait, with one reply."""

    conversation_id: str
    lease: str
    agent: Agent
    customer_id: int | None
    message_offset: int  # of the first
    last_offset: int
    asked_at: datetime
    is_open: bool  # a further message would join them
    began_offset: int
    progress: wakeups.Progress  # of the conversation, as the turn began
    attempt: int
    turn: values.Turn


def customer_values(customer: Customer | None) -> values.Customer:
    return values.Customer(**customer.spec().dump()) if customer else values.Customer()


def take(conversation: Conversation) -> int | None:
    """Begin a turn, inside `log.editing`, and return its offset.

    None if no message waits, or another turn is running.
    """
    now = timezone.now()
    if conversation.asked <= conversation.answered or conversation.lease_until > now:
        return None
    conversation.lease, conversation.lease_until = new_id(), now + LEASE
    conversation.attempts += 1
    return log.append(conversation, "status", "agent", status="thinking").offset


def claim_next(conversation_id: str) -> Claim | None:
    with log.editing(conversation_id) as conversation:
        began_offset = take(conversation)
    return None if began_offset is None else claim_taken(conversation, began_offset)


def claim_taken(conversation: Conversation, began_offset: int) -> Claim:
    """Read what the turn that `take` began is to answer."""
    waiting = _waiting(conversation.pk, conversation.answered)
    if not waiting:
        raise Conversation.DoesNotExist  # it was erased a moment ago
    message, gathered = waiting[0], _gathered(waiting)
    said = log.said_before(conversation.pk, message.offset, began_offset)
    turn = values.Turn(
        message="\n".join(event.text for event in gathered),
        history=log.as_history(said),
        is_out_of_turn=log.is_out_of_turn(said, message.offset),
        awaits_person=conversation.is_agent_helping,
        customer=customer_values(conversation.customer),
        state=approvals.state_of(conversation),
    )
    return Claim(
        conversation_id=conversation.pk,
        lease=conversation.lease,
        agent=conversation.agent,
        customer_id=conversation.customer_id,
        message_offset=message.offset,
        last_offset=gathered[-1].offset,
        asked_at=message.created_at,
        is_open=gathered == waiting and not message.data.get(log.ALONE),
        began_offset=began_offset,
        progress=wakeups.progress_of(conversation),
        attempt=conversation.attempts,
        turn=turn,
    )


@Prepared
def _waiting(conversation_id: str, after: int) -> QuerySet[Event]:
    events = Event.objects.filter(conversation=conversation_id, kind="message", source="customer")
    return events.filter(offset__gt=after).order_by("offset")


def _gathered(waiting: list[Event]) -> list[Event]:
    length = 0
    for count, event in enumerate(waiting):
        length += len(event.text)
        if event.data.get(log.ALONE) or length > LONGEST_GATHERED:
            return waiting[: max(count, 1)]
    return waiting


def is_overtaken(claim: Claim) -> bool:
    """Whether the customer has written more, which the same reply should answer."""
    if not claim.is_open or timezone.now() > claim.asked_at + GATHERING:
        return False
    newer = _waiting(claim.conversation_id, claim.last_offset)
    return bool(newer) and not newer[0].data.get(log.ALONE)


def give_way(claim: Claim) -> bool:
    """End a turn without a reply, so that it can start afresh. Returns whether it was held."""
    return bool(held(claim).update(lease="", lease_until=timezone.now(), attempts=0))


def held(claim: Claim) -> QuerySet[Conversation]:
    return Conversation.objects.filter(pk=claim.conversation_id, lease=claim.lease)


def renew(claim: Claim) -> None:
    held(claim).update(lease_until=timezone.now() + LEASE)


def say_preamble(claim: Claim, text: str) -> None:
    with log.editing(claim.conversation_id) as conversation:
        said = conversation.events.filter(
            offset__gt=claim.message_offset, turn=conversation.answered + 1
        )
        if conversation.lease == claim.lease and not said.filter(data__has_key="preamble").exists():
            log.append(conversation, "message", "agent", text, preamble=True)


def finish(claim: Claim, turn: values.Turn, outcome: Outcome, seconds: float) -> bool:
    """Send the reply if the lease still holds. Returns whether more messages wait."""
    with log.editing(claim.conversation_id) as conversation:
        if conversation.lease != claim.lease:
            if conversation.is_agent_silent:  # staff should see what the agent had done by then
                _record(claim, turn, outcome, seconds, None)
            return False
        data: dict[str, Any] = {
            "quick_replies": outcome.quick_replies,
            log.ASK_EMAIL: outcome.says_when,
        }
        reply = log.append(conversation, "message", "agent", outcome.reply, **data)
        _record(claim, turn, outcome, seconds, reply.offset)
        note_pick(conversation, turn, outcome.trace)
        approvals.record(conversation, outcome)
        conversation.state = outcome.state.model_dump(mode="json")
        conversation.answered, conversation.attempts = claim.last_offset, 0
        conversation.lease, conversation.lease_until = "", timezone.now()
        if claim.agent.memory and conversation.customer_id:
            note_turn(conversation.pk)
        if outcome.handoff:
            # An agent that went on helping might repeat a change whose outcome is unknown.
            is_sure = all(call.status != "unknown" for call in every_call(outcome.trace.tool_calls))
            handoff.hand_off(conversation, outcome.handoff, may_help=is_sure)
            conversation.knows_when |= outcome.says_when
        return conversation.asked > conversation.answered


def _record(
    claim: Claim, turn: values.Turn, outcome: Outcome, seconds: float, reply_offset: int | None
) -> None:
    trace = outcome.trace
    record = TurnRecord(
        conversation_id=claim.conversation_id,
        agent=claim.agent,
        message_offset=claim.message_offset,
        began_offset=claim.began_offset,
        reply_offset=reply_offset,
        given=turn.model_dump(mode="json", exclude={"history"}),
        reply=outcome.reply,
        trace=trace.model_dump(mode="json", context=WITH_CODES),
        rulebook_version=trace.rulebook_version,
        supervision=trace.supervision,
        fell_back=bool(trace.fallback),
        error=trace.error,
        prompt_tokens=sum(call.prompt_tokens for call in trace.calls),
        completion_tokens=sum(call.completion_tokens for call in trace.calls),
        cost=sum(call.cost for call in trace.calls),
        seconds=seconds,
    )
    TurnRecord.objects.bulk_create([record], ignore_conflicts=True)
    happenings.note_turn(claim.agent.pk, trace)


def abandoned(limit: int = 100) -> list[str]:
    free = Conversation.objects.filter(UNANSWERED, lease_until__lte=timezone.now())
    return list(free.order_by("lease_until").values_list("pk", flat=True)[:limit])


def release_all() -> None:
    """For the only serving process, when it starts: whoever held a lease is dead."""
    Conversation.objects.filter(UNANSWERED).update(lease="", lease_until=timezone.now())
