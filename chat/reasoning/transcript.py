"""The conversation as quoted data: its messages and calls in order, within the stated budgets."""

from typing import Any

from chat.engine import context, team
from chat.engine.context import as_json
from chat.engine.situation import Situation
from chat.engine.trace import ToolCall
from guidelines.notices import notice

OUT_OF_TURN = (
    "That message is no answer to the agent's last one: it was sent before it, or to staff."
)
UNPROMPTED = "The customer has sent nothing new: the agent speaks first."
RECORD_BUDGET = 12_000  # characters of the customer's record, the variables and the like


def lines(situation: Situation) -> list[str]:
    records = [
        f"{name}: {as_json(_fitted(situation, name, value, RECORD_BUDGET))}"
        for name, value in _records(situation).items()
        if value
    ]
    sizes = [context.size_of(call.result) for call in situation.calls]
    room = context.shares(sizes, context.CALLS_BUDGET)
    latest = f"customer's latest message: {as_json(situation.turn.message)}"
    return [
        *records,
        *_earlier(situation),
        UNPROMPTED if situation.is_unprompted else latest,
        *[OUT_OF_TURN] * situation.turn.is_out_of_turn,
        *(f"tool call in this turn: {_call(situation, call, room)}" for call in situation.calls),
        f"time now: {situation.now:%A %Y-%m-%d %H:%M %z}",
    ]


def _records(situation: Situation) -> dict[str, Any]:
    turn, before, progress = situation.turn, situation.before, situation.progress
    called = {call.tool for call in [*before.calls, *situation.calls]}
    results = before.results | (progress.results if progress else {})
    return {
        "customer": turn.customer.record(),
        "variables": turn.variables,
        "hours in which staff answer": team.hours_record(situation),
        "already passed to staff, who have yet to join": turn.awaits_person,
        "earlier conversations": turn.memories,
        "earlier in this conversation": turn.summary,
        "earlier tool results": {k: result for k, result in results.items() if k not in called},
        "journey answers": progress.answers if progress else {},
        "calls put to staff for approval": [
            {"number": number}
            | request.model_dump(include={"tool", "arguments", "status", "result"})
            for number, request in enumerate(before.requests, 1)
        ],
        "calls not made, which waited for the customer": [
            need.model_dump(include={"tool", "arguments", "missing"})
            for need in before.needs
            if not any(call.tool == need.tool and call.status == "ok" for call in situation.calls)
        ],
    }


def _earlier(situation: Situation) -> list[str]:
    """Each turn's calls stand before the reply that ended it."""
    history, calls = situation.turn.history, list(situation.before.calls)
    messages = context.recent(history)
    if len(messages) < len(history):
        situation.warn(
            notice(
                "messages_summarised",
                "The model saw the last %(count)s messages whole, and a summary of the rest.",
                count=len(messages),
            )
        )
    if forgotten := dict.fromkeys(call.tool for call in calls if call.is_forgotten or call.is_cut):
        situation.warn(
            notice(
                "results_forgotten",
                "There was no room for earlier results of %(tools)s.",
                tools=", ".join(forgotten),
            )
        )
    if len(calls) == context.MOST_PAST_CALLS:
        situation.warn(
            notice("calls_cut", "The model saw only the last %(count)s calls.", count=len(calls))
        )
    found, replies = [], 0
    for message in reversed(messages):
        found.append(f"{message.role} said: {as_json(message.text)}")
        replies += message.role == "agent" and not message.is_news
        while calls and calls[-1].turns_ago <= replies:
            found.append(f"tool call: {_call(situation, calls.pop())}")
    found += [f"tool call: {_call(situation, call)}" for call in reversed(calls)]
    return found[::-1]


def _call(situation: Situation, call: ToolCall, room: int = context.CALLS_BUDGET) -> str:
    # A failure's `detail` is for staff: it may name hosts.
    shown: dict[str, Any] = {"tool": call.tool, "arguments": call.arguments, "status": call.status}
    if getattr(call, "is_forgotten", False):
        shown["result"] = "(no longer shown)"
    elif call.status == "ok":
        shown["result"] = _fitted(situation, call.tool, call.result, room)
    elif call.awaits_staff:
        shown["status"] = "sent to staff for approval"
    elif call.refusal:
        shown["refusal"] = call.refusal
    return as_json(shown)


def _fitted(situation: Situation, name: str, data: Any, room: int) -> Any:
    if (kept := context.fitted(data, room, situation.turn.message)) is not data:
        situation.warn(notice("data_cut", "The model saw only a part of “%(name)s”.", name=name))
    return kept
