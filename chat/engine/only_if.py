"""Judges the `only_if` of rules, journeys and arrows. One that cannot be evaluated is not met."""

from collections.abc import Collection

from chat.engine import team
from chat.engine.situation import Situation
from chat.engine.trace import Considered
from guidelines.checks import Check, Outcome, evaluate, tools_in
from guidelines.specs import GuidelineSpec


def judged(situation: Situation, check: Check, *, in_journey: bool = False) -> Outcome:
    if not check:
        return Outcome(True)
    fields, before = situation.fields(in_journey=in_journey), situation.before
    # An earlier result stands until this turn tries the tool again, whatever comes of that.
    tried = {call.tool for call in situation.calls}
    earlier = {tool: result for tool, result in before.results.items() if tool not in tried}
    fresh = {call.tool: call.result for call in situation.calls if call.status == "ok"}
    begun = before.journeys.get(before.journey) if not situation.progress else None
    facts = {
        "tools": fields["tools"] if in_journey else earlier | fresh,
        "customer": situation.turn.customer.record(),
        "variables": situation.turn.variables,
        "journey": (begun.answers if begun else {}) | fields["journey"],
        "now": {"open": team.is_open(situation)},
    }
    return evaluate(check, facts, situation.now)


def admits(situation: Situation, key: str, check: Check, entries: list[Considered]) -> bool:
    """Whether the check holds. If not, that is noted among the `entries` of the trace."""
    if outcome := judged(situation, check):
        return True
    if not (entry := next((entry for entry in entries if entry.key == key), None)):
        entries.append(entry := Considered(key=key, score=0))
    entry.fate = "only_if_unknown" if outcome.holds is None else "only_if_false"
    entry.doubt = outcome.why
    return False


def allows(situation: Situation, rule: GuidelineSpec) -> bool:
    check = rule.only_if
    return not check or admits(situation, rule.key, check, situation.trace.candidates)


def is_worth_matching(situation: Situation, rule: GuidelineSpec, *, understands: bool) -> bool:
    """A model judges a rule that a look-up may yet let in now, so as not to be asked again."""
    awaited = rule.only_if and tools_in(rule.only_if)
    if awaited and (understands or own_look_ups(situation, rule)):
        return True
    return allows(situation, rule)


def own_look_ups(situation: Situation, rule: GuidelineSpec) -> list[str]:
    """Those of the rule's tools that its check reads, and that have given nothing this turn."""
    changing = situation.basics.changing_tools
    read = (tool for tool in tools_in(rule.only_if) if tool in rule.tools and tool not in changing)
    return [tool for tool in read if not situation.succeeded(tool)]


def looking_up(situation: Situation, held: Collection[GuidelineSpec]) -> list[GuidelineSpec]:
    """Rules that apply but for their check, cut down to the look-ups that will settle it."""
    return [
        rule.model_copy(
            update={
                "action": f"Use {', '.join(tools)}, or ask for what is needed to.",
                "tools": tools,
                "canned_responses": [],
            }
        )
        for rule in held
        if (tools := own_look_ups(situation, rule))
    ]
