"""What the engine remembers after a turn. `reply` is None when the fallback was sent."""

from typing import Any

from chat.engine import canned, context, doubt, staff_requests
from chat.engine.ports import Reply
from chat.engine.situation import Situation
from chat.engine.values import State

KEPT_RESULTS = 6
KEPT_RESULT_SIZE = 8000  # characters
KEPT_JOURNEYS = 3
KEPT_RULES = 40
CORRECTABLE_TURNS = 3  # after a journey has ended


def next_state(situation: Situation, reply: Reply | None) -> State:
    before, calls = situation.before, situation.trace.tool_calls
    fresh = {call.tool: call.result for call in calls if call.status == "ok"}
    state = State(carried_out=list(before.carried_out), results=_latest(before.results, fresh))
    state.calls = context.remembered(before.calls, calls, situation.turn.message)
    state.requests = staff_requests.remembered(situation)
    state.in_force = [rule.key for rule in situation.active + situation.binding]
    if situation.trace.error and not state.in_force:
        state.in_force = before.in_force  # they were never judged
    state.held = [key for key in before.held if key not in state.in_force] + state.in_force
    state.held = state.held[-KEPT_RULES:]
    _note_journeys(state, situation, reply)
    if reply:
        _note_rules(state, situation, reply)
    else:
        # The customer saw no question, so nothing new can be confirmed; old ones stay open.
        state.needs = [need for need in before.needs if need.missing and need.tool not in fresh]
        changed = situation.basics.changing_tools & fresh.keys()
        done = [rule.key for rule in situation.active if changed.intersection(rule.tools)]
        state.carried_out += [key for key in done if key not in state.carried_out]
    return state


def _latest(earlier: dict[str, Any], fresh: dict[str, Any]) -> dict[str, Any]:
    results = {tool: result for tool, result in earlier.items() if tool not in fresh} | fresh
    small = [pair for pair in results.items() if context.size_of(pair) <= KEPT_RESULT_SIZE]
    return dict(small[-KEPT_RESULTS:])


def _note_rules(state: State, situation: Situation, reply: Reply) -> None:
    confirming = canned.to_confirm(situation)
    state.needs = [need for need in situation.needs if need.missing or need is confirming]
    state.unfinished = reply.unfinished
    state.choices = {canned.option_label(rule): rule.key for rule in situation.ambiguous}
    state.doubt = doubt.to_remember(situation)
    for rule in situation.active:
        if canned.obstacle_of(situation, rule) or rule.key in reply.unfinished:
            if rule.key in state.carried_out:
                state.carried_out.remove(rule.key)  # it has a new cause, still to be dealt with
        elif not rule.only_observes and rule.key not in state.carried_out:
            state.carried_out.append(rule.key)


def _note_journeys(state: State, situation: Situation, reply: Reply | None) -> None:
    before, followed = situation.before, situation.progress
    journeys = {key: p.model_copy(update={"asked": False}) for key, p in before.journeys.items()}
    state.journey, state.facts = before.journey, situation.facts
    state.fact_answers = situation.fact_answers
    if followed:
        state.ended = followed if situation.is_correctable else None
        journeys.pop(followed.key, None)
        is_active = situation.journey_status == "active"
        state.journey = followed.key if is_active else ""
        if situation.journey_status != "finished":
            put = is_active and followed.asked and reply is not None and not reply.unsaid
            # With a second question open, a "yes" could be meant for either.
            update = {"asked": put and not situation.needs, "idle": followed.idle * is_active}
            update["was_left"] = situation.silent_end
            journeys[followed.key] = followed.model_copy(update=update)
    elif (ended := before.ended) and ended.idle + 1 < CORRECTABLE_TURNS:
        state.ended = ended.model_copy(update={"idle": ended.idle + 1})
    state.journeys = dict(list(journeys.items())[-KEPT_JOURNEYS:])
