"""Which canned responses can be sent now, with their fields filled in."""

import re
from collections.abc import Iterable
from typing import Any

from chat.engine import team
from chat.engine.arguments import label
from chat.engine.ports import Rulebook
from chat.engine.shown import confirming, in_words
from chat.engine.situation import Response, Situation
from chat.engine.trace import every_call
from chat.engine.values import Need
from guidelines.notices import notice
from guidelines.specs import CannedSpec, GuidelineSpec
from guidelines.text import effort, templating

# The fields that only have a value when a rule cannot simply be carried out.
OBSTACLES = ("missing_params", "confirmation", "failed_tools", "options")
# A label is one of the first examples, as later ones tend to be customers' own words.
LABEL_EXAMPLES = 3
DETAIL = re.compile(r"[\d@]")  # somebody else's order number or address
LONG_LABEL = 60


def obstacles_in(template: str) -> set[str]:
    used = templating.fields_used(template)
    return {name for name in OBSTACLES if any(path[:2] == ("std", name) for path in used)}


def option_label(rule: GuidelineSpec) -> str:
    """A rule's condition and action are not for customers, so an example can stand for it."""
    examples = rule.examples[:LABEL_EXAMPLES] or [rule.key.replace("-", " ").capitalize()]
    best = min(examples, key=lambda text: (bool(DETAIL.search(text)), len(text) > LONG_LABEL))
    return rule.label or best


def missing_labels(situation: Situation) -> list[str]:
    tools = situation.basics.tools
    labels = [label(tools[need.tool], name) for need in situation.needs for name in need.missing]
    return list(dict.fromkeys(labels))


def to_confirm(situation: Situation) -> Need | None:
    """One question at a time: arguments first, then one confirmation."""
    if not situation.needs or any(need.missing for need in situation.needs):
        return None
    return situation.needs[0]


def confirmation(situation: Situation) -> str:
    if not (need := to_confirm(situation)):
        return ""
    return in_words(situation, situation.basics.tools[need.tool], need.arguments)


def confirmation_question(situation: Situation) -> str:
    if not (need := to_confirm(situation)):
        return ""
    return confirming(situation, situation.basics.tools[need.tool], need.arguments)


def failed_tools(situation: Situation) -> list[str]:
    """Not those that a safeguard stopped: it gives its own reason."""
    offered = dict.fromkeys(t for rule in situation.in_force for t in _tools_of(situation, rule))
    return [
        tool
        for tool in offered
        if (call := situation.last_call(tool)) and call.status not in ("ok", "waiting")
        if not call.safeguards
    ]


def _tools_of(situation: Situation, rule: GuidelineSpec) -> list[str]:
    """With the call of its specialist that the customer has just agreed to."""
    need = situation.approved
    return rule.tools + ([need.tool] if need and need.specialist in rule.tools else [])


def template_fields(situation: Situation, *, in_journey: bool) -> dict[str, Any]:
    fields = situation.fields(in_journey=in_journey)
    fields["std"] |= {
        "hours": team.hours_fields(situation),
        "missing_params": missing_labels(situation) or None,
        "confirmation": confirmation(situation),
        "failed_tools": failed_tools(situation) or None,
        "options": [option_label(rule) for rule in situation.ambiguous] or None,
    }
    return fields


def obstacle_of(situation: Situation, rule: GuidelineSpec) -> str:
    """The field that describes what keeps a rule from being carried out, if anything does."""
    tools = _tools_of(situation, rule)
    if any(call.safeguards for call in every_call(filter(None, map(situation.last_call, tools)))):
        return "safeguard"  # which no template speaks of
    if set(tools) & set(failed_tools(situation)):
        return "failed_tools"
    if needs := [need for need in situation.needs if (need.specialist or need.tool) in rule.tools]:
        return "missing_params" if any(need.missing for need in needs) else "confirmation"
    return ""


def _suits(response: CannedSpec, obstacle: str) -> bool:
    """While its tool has not run, a rule's "Done!" must not be sent."""
    if not obstacle or obstacle in obstacles_in(response.template):
        return True
    return obstacle == "missing_params" and response.template.endswith(("?", "？"))


async def usable_responses(
    situation: Situation, rulebook: Rulebook, unattached: list[CannedSpec]
) -> list[Response]:
    """Those of the active rules, in order, then those that belong to no rule."""
    # A rule that was carried out speaks again only of what its tools have just done.
    rules = situation.directives + [
        rule for rule in situation.holding if any(map(situation.last_call, rule.tools))
    ]
    keys = [key for rule in rules for key in rule.canned_responses]
    specs = await rulebook.get("canned_responses", keys)
    offers = [
        (specs[key], rule.key, obstacle_of(situation, rule))
        for rule in rules
        for key in rule.canned_responses
        if key in specs
    ]
    general = {spec.key: spec for spec in situation.basics.general_responses + unattached}
    offers += [(spec, "", "") for spec in general.values()]
    filled = {n: made for n, offer in enumerate(offers) if (made := _filled(situation, *offer))}
    for rule in _left_speechless(situation, rules, filled.values()):
        for n, offer in enumerate(offers):
            if offer[1] == rule.key and (made := _filled(situation, *offer, with_gaps=True)):
                filled[n] = made
                break
    return [filled[n] for n in sorted(filled)]


def _left_speechless(
    situation: Situation, rules: list[GuidelineSpec], responses: Iterable[Response]
) -> list[GuidelineSpec]:
    """Those with no response, unless a rule that waited for their tool speaks of its result."""
    speaking = {response.rule for response in responses}
    spoken_of = {t for r in situation.directives if r.key in speaking for t in r.after_tools}
    return [r for r in rules if r.key not in speaking and spoken_of.isdisjoint(r.tools)]


def _filled(
    situation: Situation, spec: CannedSpec, rule: str, obstacle: str, *, with_gaps: bool = False
) -> Response | None:
    """`with_gaps` is the last resort: a result's empty fields are said to be unavailable."""
    fields = template_fields(situation, in_journey=any(s.key == rule for s in situation.steps))
    unusable = situation.trace.unusable_responses
    if with_gaps:
        if effort.is_cause(unusable.get(spec.key, "")):
            return None
        gap = templating.Gap(situation.phrase("no_value"))
        fields["tools"] = {k: templating.with_gaps(v, gap) for k, v in fields["tools"].items()}
    try:
        if not _suits(spec, obstacle):
            raise templating.Unusable(
                notice("tool_not_done", "The guideline's tool has not succeeded.")
            )
        text = situation.render(spec.template, fields)
    except templating.Unusable as why:
        if rule and not with_gaps:
            unusable[spec.key] = str(why)
        return None
    if with_gaps:
        warning = notice(
            "reply_has_gap",
            "The reply “%(key)s” was filled in although %(why)s.",
            key=spec.key,
            why=unusable.pop(spec.key, ""),
        )
        situation.warn(warning)
    return Response(spec.key, text, rule)
