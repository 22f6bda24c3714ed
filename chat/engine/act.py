"""Stage 4: act or reply. Only a rule in force can offer a tool, whatever a reasoner asks for."""

from chat.engine import canned, citations, supervise
from chat.engine.calling import Caller
from chat.engine.extraction import find_value
from chat.engine.ports import Plan, Ports, Proposal, Reply
from chat.engine.situation import Situation
from chat.engine.trace import HELD, Attempt
from guidelines.notices import notice
from guidelines.specs import CannedSpec, GuidelineSpec, ToolSpec
from guidelines.text.phrases import has_negation

MOST_ROUNDS = 20
MOST_IDLE_ROUNDS = 3  # in which no proposed call could be made


def offered_tools(situation: Situation, *, understands: bool = True) -> dict[str, ToolSpec]:
    """A rule that still holds keeps its tools, as work on one request can take many turns."""
    lasting = [rule for rule in situation.holding if rule.repeat != "once"]
    return _tools_of(situation, situation.active + lasting, understands)


def _tools_of(
    situation: Situation, rules: list[GuidelineSpec], understands: bool
) -> dict[str, ToolSpec]:
    tools = situation.basics.tools
    named = [tools[key] for rule in rules for key in rule.tools if key in tools]
    # A specialist is a language model at work, so there is none without one.
    return {tool.key: tool for tool in named if understands or tool.kind != "subagent"}


async def act_unasked(caller: Caller) -> None:
    """Make the calls that need no model: all of them, when there is none."""
    situation, reasoner = caller.situation, caller.reasoner
    seen, more = situation.weighed_tools, False
    while caller.room and not situation.handoff:
        offered = _tools_of(situation, situation.active, reasoner.understands)
        if not offered or not (more or offered.keys() - seen):
            return
        seen.update(offered)
        approved, tools = situation.approved, situation.basics.tools
        specialist = offered.get(approved.specialist) if approved else None
        if approved and specialist and approved.tool in tools:
            offered[approved.tool] = tools[approved.tool]
        plan = evident_plan(situation, offered)
        if not plan and not reasoner.understands:
            plan = await reasoner.plan(situation, list(offered.values()))
        if not plan:
            return
        made = await caller.run(plan, offered)
        more = plan.more and any(call.status == "ok" for call in made)


def evident_plan(situation: Situation, offered: dict[str, ToolSpec]) -> Plan | None:
    approved = situation.approved
    if approved and approved.tool in offered and not situation.last_call(approved.tool):
        others = any(tool.changes_data and tool.key != approved.tool for tool in offered.values())
        return Plan([Proposal(approved.tool, approved.arguments)], more=others)
    evident = [call for tool in offered.values() if (call := evident_call(situation, tool))]
    return Plan(evident) if evident and len(evident) == len(offered) else None


def evident_call(situation: Situation, tool: ToolSpec) -> Proposal | None:
    """A look-up that needs no choosing: the message spells out a code for each argument."""
    message, schemas = situation.turn.message, tool.open_properties
    if tool.changes_data or (schemas and has_negation(message)):
        return None
    codes = {
        name: find_value(message, schema, situation)
        for name, schema in schemas.items()
        if "pattern" in schema
    }
    distinct = set(codes.values()) - {None}
    return Proposal(tool.key, codes) if len(distinct) == len(schemas) else None


async def act_or_reply(
    caller: Caller, ports: Ports, unattached: list[CannedSpec], first: Plan | Reply | None
) -> Reply | None:
    """Ask until a reply passes every check, or return None after noting why none does.

    `first` is the first answer, if it was made while the rules were being matched.
    """
    situation, reasoner = caller.situation, ports.reasoner
    rejected: Attempt | None = None
    rounds = idle = 0
    while True:
        may_call = caller.room and rounds < MOST_ROUNDS and idle < MOST_IDLE_ROUNDS
        offered = offered_tools(situation) if reasoner.understands and not situation.handoff else {}
        if offered and not may_call:
            offered = {}
            situation.warn(
                notice("round_limit", "No more calls were taken after %(n)s rounds.", n=rounds)
            )
        situation.responses = await canned.usable_responses(situation, ports.rulebook, unattached)
        with situation.timed("compose"):
            answer = first or await reasoner.act(situation, list(offered.values()), rejected)
        first = None
        if isinstance(answer, Plan):
            made = await caller.run(answer, offered, may_look_again=True)
            rounds, idle = rounds + 1, idle + all(call.status in HELD for call in made)
            continue
        if not answer.text:
            break
        attempt = await supervise.check(situation, reasoner, answer)
        if not attempt.violations:
            situation.trace.supervision = "revised" if rejected else "passed"
            if citations.found_nothing(situation) and not reasoner.understands:  # a model may know
                situation.trace.fallback = notice(
                    "nothing_found", "No guideline answered, and the documents had nothing on it."
                )
            return answer
        is_last_try = rejected is not None or not reasoner.understands
        rejected = attempt
        if is_last_try:
            break
    supervise.note_fallback(situation, rejected)
    return None
