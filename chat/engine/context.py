"""How much of a conversation is kept, and shown to a model. Sizes are in characters of JSON."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

from chat.engine.trace import HELD, ToolCall
from chat.engine.values import Message, PastCall
from guidelines.text.spelling import HAN

RECENT_MESSAGES = 40
MESSAGES_BUDGET = 16_000
CALLS_BUDGET = 48_000  # for earlier turns' calls, and as much again for this turn's
MOST_PAST_CALLS = 60
LEADING_ROWS = 10  # a service may have put the best first
MOST_WORDS = 60
# Chinese has no spaces, so every two characters count as a word.
TELLING_WORD = re.compile(rf"(?=([{HAN}]{{2}}|(?<![a-z0-9])[a-z0-9]{{3,}}))")
PICKED = "; rows with the customer's words were kept first"

_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)


def as_json(data: Any) -> str:
    return _encoder.encode(data)


def size_of(data: Any) -> int:
    """About the length of `as_json`, in a quarter of the time."""
    return len(to_json(data, fallback=str).decode())


def recent(history: Sequence[Message]) -> list[Message]:
    """The messages that are shown whole. Those before them are summarised."""
    room, kept = MESSAGES_BUDGET, list(history[-RECENT_MESSAGES:])
    for count, message in enumerate(reversed(kept)):
        if (room := room - len(message.text)) < 0 and count:
            return kept[-count:]
    return kept


def remembered(
    earlier: Sequence[PastCall], fresh: Sequence[ToolCall], message: str = ""
) -> list[PastCall]:
    """Past the budget, large old results go first: they are mostly lists that were chosen from."""
    calls = [call.model_copy(update={"turns_ago": call.turns_ago + 1}) for call in earlier]
    calls += [
        PastCall(
            **call.model_dump(include={"tool", "arguments", "status", "refusal", "steps"}),
            result=(kept := fitted(call.result, CALLS_BUDGET // 2, message)),
            is_cut=kept is not call.result,
        )
        for call in fresh
        if call.status not in HELD
    ]
    calls = calls[-MOST_PAST_CALLS:]
    sizes = [size_of([call.result, [step.result for step in call.steps]]) for call in calls]
    excess = sum(sizes) - CALLS_BUDGET
    for place in sorted(range(len(calls)), key=lambda n: -sizes[n] * calls[n].turns_ago):
        if excess > 0:
            excess -= sizes[place]
            forgotten: dict[str, Any] = {"result": None, "steps": [], "is_forgotten": True}
            calls[place] = calls[place].model_copy(update=forgotten)
    return calls


def shares(sizes: Sequence[int], budget: int) -> int:
    """The most that any one item may take, if the small ones stay whole."""
    for count, size in enumerate(sorted(sizes)):
        if size > (share := budget // (len(sizes) - count)):
            return share
        budget -= size
    return max(sizes, default=0)


def fitted(data: Any, room: int, message: str = "") -> Any:
    """The data itself if it fits. Otherwise its lists lose whole rows, and say so."""
    if size_of(data) <= room:
        return data
    if isinstance(data, dict):
        names = size_of(list(data))
        if names < room // 2:
            most = shares([size_of(value) for value in data.values()], room - names)
            return {name: fitted(value, most, message) for name, value in data.items()}
    if isinstance(data, list):
        kept, order = [], _by_worth(data, message)
        for place in order:
            if (left := room - size_of(data[place]) - 1) < 0:
                break
            kept.append(place)
            room = left
        rows = [data[place] for place in sorted(kept)] or [fitted(data[order[0]], room, message)]
        more = len(data) - len(rows)
        is_picked = max(kept, default=order[0]) >= len(rows)
        note = f"… ({more} more not shown{PICKED * is_picked})"
        return rows + [note] * bool(more)
    return (data if isinstance(data, str) else as_json(data))[:room] + "… (cut short)"


def _by_worth(rows: list[Any], message: str) -> list[int]:
    """Their places: the first few, then those with the message's rarest words, then the rest."""
    worth = [math.inf if place < LEADING_ROWS else 0 for place in range(len(rows))]
    texts = [to_json(row, fallback=str).decode().casefold() for row in rows] if message else []
    for word in set(TELLING_WORD.findall(message.casefold())[:MOST_WORDS]):
        holding = [place for place, text in enumerate(texts) if word in text]
        for place in holding:
            worth[place] += 1 / len(holding)
    return sorted(range(len(rows)), key=lambda place: -worth[place])
