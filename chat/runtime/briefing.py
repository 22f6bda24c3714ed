"""Gives a turn what the engine cannot fetch: the time, variables, memories and earlier messages."""

import time
from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone

from chat.concurrency.loop import blocking, searching
from chat.engine.situation import Situation
from chat.engine.values import Turn
from chat.memory import recall, summary
from chat.outbox import links
from chat.runtime.rulebook import StoredRulebook, recalled
from chat.runtime.variables import Variables


async def brief(
    turn: Turn,
    rulebook: StoredRulebook,
    *,
    conversation_id: str = "",
    message_offset: int = 0,
    stand_ins: Mapping[str, Any] | None = None,
) -> tuple[Turn, list[str]]:
    """The turn filled in, and warnings for its trace.

    Without a `conversation_id`, as in a playground, the summary is made from `turn.history`.
    `stand_ins` are results by tool key, used in place of those tools. Given any, even an empty
    set, the turn is a trial and stores nothing.
    """
    finder, basics = rulebook.finder, rulebook.basics
    zone = ZoneInfo(basics.agent.timezone or settings.TIME_ZONE)
    now = (settings.CLOCK or timezone.now()).astimezone(zone)
    turn = turn.model_copy(update={"variables": {}, "now": now})
    turn.conversation = turn.conversation or links.for_tools(conversation_id)
    situation = Situation(turn, basics, time.monotonic() + settings.TURN_SECONDS)
    if summary.is_needed(turn):
        turn.summary = await searching(summary.summarise, turn, conversation_id, message_offset)
    variables = await recalled(finder.all, "variables")
    customer_id = None
    if turn.customer.key and (basics.agent.memory or any(v.per_customer for v in variables)):
        customers = finder.contents.rows("customers").filter(key=turn.customer.key)
        customer_id = await blocking(customers.values_list("pk", flat=True).first)
    if customer_id and basics.agent.memory:
        turn.memories = await searching(
            recall.recall, finder.agent.pk, customer_id, turn.message, conversation_id
        )
    await Variables(finder, situation, customer_id, stand_ins).read(variables)
    return turn, situation.trace.warnings
