"""Counts the turns in a row that got the customer nowhere, and calls a person after enough."""

import re
from difflib import SequenceMatcher

from chat.engine import citations, doubt
from chat.engine.ports import Reply
from chat.engine.situation import Situation
from chat.engine.trace import every_call
from guidelines.notices import notice
from guidelines.text import cues, phrases, reactions
from guidelines.text.reactions import Act, Pleasantry

ALIKE = 0.85  # the share of two texts' words that must match
COMPARED = 300  # characters of each
RECENT_EXCHANGES = 3  # so that going back and forth between two questions counts too


def misses_after(situation: Situation, reply: Reply | None) -> int:
    """`reply` is None for the fallback."""
    turn, so_far = situation.turn, situation.before.misses
    is_passed_on = situation.handoff or turn.awaits_person
    if not situation.agent.escalate_after or is_passed_on or _got_further(situation):
        return 0
    if doubt.picked(turn) == doubt.NONE:
        return max(so_far, 1)  # the buttons were counted when they were offered
    if _is_only_polite(situation):
        return so_far  # "thanks" asks for nothing, and mends nothing
    if reply is None or situation.trace.offered or citations.found_nothing(situation):
        return so_far + 1
    return so_far + 1 if _says_it_again(situation, reply) else 0


def gives_up(situation: Situation, misses: int) -> bool:
    """Whether a person must take over. If so, the situation says why."""
    is_miss = misses > situation.before.misses
    if is_miss and reactions.act_of(situation.turn.message) == Act.WANTS_PERSON:
        situation.handoff = notice("asked_for_person", "The customer asked for a person.")
        return True
    is_first_offer = misses == 1 and situation.trace.offered  # they may yet press one
    if not misses or misses < situation.agent.escalate_after or is_first_offer:
        return False
    situation.handoff = notice(
        "too_many_misses", "The agent could not help. Misses in a row: %(n)s.", n=misses
    )
    return True


def _is_only_polite(situation: Situation) -> bool:
    """Thanks may come after every answer, but a second "hello?" is a customer who is stuck."""
    message = situation.turn.message
    if (kind := reactions.pleasantry(message)) in (Pleasantry.THANKS, Pleasantry.PARTING):
        return True
    is_repeat = any(_alike(message, asked) for asked, _ in _exchanges(situation))
    return bool(kind or (phrases.plain(message) and cues.is_courtesy(message))) and not is_repeat


def _got_further(situation: Situation) -> bool:
    """Something was changed or newly looked up, or a journey moved."""
    before, tools = situation.before, situation.basics.tools
    known = [(call.tool, call.arguments, call.result) for call in every_call(before.calls)]
    for call in every_call(situation.calls):
        tool = tools.get(call.tool)
        if call.status != "ok" or not tool or tool.kind in ("knowledge", "subagent"):
            continue  # their arguments are the customer's wording, which differs each time
        if tool.changes_data or (call.tool, call.arguments, call.result) not in known:
            return True
    if situation.new_requests:
        return True
    if not (progress := situation.progress):
        return False
    earlier = before.journeys.get(progress.key)
    return not earlier or (earlier.path[-1:], earlier.answers) != (
        progress.path[-1:],
        progress.answers,
    )


def _says_it_again(situation: Situation, reply: Reply) -> bool:
    message, exchanges = situation.turn.message, _exchanges(situation)
    if exchanges and phrases.plain(exchanges[-1][1]) == phrases.plain(reply.text):
        return True  # however the question was put this time
    # A model words the same answer afresh. But "another one" may be said twice, and get two.
    is_reworded = situation.trace.reasoner != "local" and not phrases.is_brief(message)
    return any(
        _alike(message, asked) and (is_reworded or _alike(reply.text, answer))
        for asked, answer in exchanges
    )


def _exchanges(situation: Situation) -> list[tuple[str, str]]:
    """The latest questions and the agent's answers, since a person last spoke."""
    found, asked = list[tuple[str, str]](), ""
    for message in situation.turn.history:
        if message.role == "staff":
            found = []
        elif message.role == "customer":
            asked = message.text
        elif not message.is_news:
            found.append((asked, message.text))
    return found[-RECENT_EXCHANGES:]


def _alike(one: str, other: str) -> bool:
    one, other = phrases.plain(one)[:COMPARED], phrases.plain(other)[:COMPARED]
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False  # another order, or another amount
    if one == other:
        return True
    # A word added or dropped is the same question. A word swapped, "red" for "blue", is not.
    first, second = (re.findall(r"[a-z0-9]+|\S", text) for text in (one, other))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    return matcher.ratio() >= ALIKE and all(op[0] != "replace" for op in matcher.get_opcodes())
