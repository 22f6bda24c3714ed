"""The first answer of stage 4, asked for while the rules are still being matched.

It is made on the rules that are likely to hold, and says which of them it took to hold. It has no
effect unless the match comes to the very same ones.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from chat.engine import act, canned
from chat.engine.ports import Plan, Ports, Reply, Unavailable
from chat.engine.selection import Selection
from chat.engine.situation import Situation
from guidelines.specs import CannedSpec, GuidelineSpec
from guidelines.text.cues import ALWAYS
from guidelines.text.phrases import plain

BEST_RANKED = 3
MOST_RULES = 14


class HeadStart:
    def __init__(self, situation: Situation, ports: Ports) -> None:
        self.situation, self.ports = situation, ports
        self._asking: asyncio.Task[tuple[set[str], Plan | Reply]] | None = None

    async def begin(self, selection: Selection, unattached: list[CannedSpec]) -> None:
        situation = self.situation
        if not (selection.needs_match and (likely := _likely_rules(selection))):
            return
        done = [r for r in likely if r.repeat == "once" and r.key in situation.before.carried_out]
        listed = [rule for rule in likely if rule not in done]
        # The copy shares the trace's list of model calls, so that this one is paid for.
        own_notes: dict[str, object] = {"unusable_responses": {}, "warnings": []}
        self.guess = guess = replace(
            situation,
            active=[_as_entailed(rule, listed, situation) for rule in listed],
            holding=done,
            is_guess=True,
            trace=situation.trace.model_copy(update=own_notes),
        )
        guess.responses = await canned.usable_responses(guess, self.ports.rulebook, unattached)
        tools = list(act.offered_tools(guess).values())
        self._asking = asyncio.create_task(self.ports.reasoner.act_early(guess, tools))
        situation.trace.head_start = "discarded"

    async def take(self, unattached: list[CannedSpec]) -> Plan | Reply | None:
        """The answer, if it was made on what has now been found."""
        situation = self.situation
        if not self._asking:
            return None
        found, guessed = _keys(situation.in_force), _keys(self.guess.in_force)
        has_news = situation.ambiguous or situation.trace.tool_calls or situation.progress
        if has_news or not found <= guessed:
            return None
        try:
            with situation.timed("compose"):
                assumed, answer = await self._asking
        except Unavailable:
            return None
        assumed = _with_entailed(assumed, guessed, situation)
        if assumed != found or not await self._can_be_used(answer, unattached):
            return None
        situation.trace.head_start = "used"
        for warning in self.guess.trace.warnings:
            situation.warn(warning)
        return answer

    async def _can_be_used(self, answer: Plan | Reply, unattached: list[CannedSpec]) -> bool:
        situation = self.situation
        if isinstance(answer, Plan):
            return {call.tool for call in answer.proposals} <= act.offered_tools(situation).keys()
        usable = await canned.usable_responses(situation, self.ports.rulebook, unattached)
        picked = [r for r in self.guess.responses if r.key in answer.canned_responses]
        return {(r.key, r.text) for r in picked} <= {(r.key, r.text) for r in usable}

    async def end(self) -> None:
        if self._asking:
            self._asking.cancel()

            await asyncio.gather(self._asking, return_exceptions=True)


def _keys(rules: Sequence[GuidelineSpec]) -> set[str]:
    return {rule.key for rule in rules if not rule.only_observes}


def _with_entailed(assumed: set[str], guessed: set[str], situation: Situation) -> set[str]:
    """The draft was told what these bring with them, whether or not it listed that."""
    keys, firing = list(assumed), {rule.key for rule in situation.in_force}
    for key in keys:  # grows while it is read
        if key in firing:
            keys += set(situation.basics.targets("entails", key)).difference(keys)
    return assumed | (set(keys) & guessed)


def _as_entailed(
    rule: GuidelineSpec, listed: Sequence[GuidelineSpec], situation: Situation
) -> GuidelineSpec:
    """No relation is resolved before the draft, so its condition must say when else it holds."""
    sources = situation.basics.sources("entails", rule.key)
    others = " or ".join(f"r{n}" for n, other in enumerate(listed, 1) if other.key in sources)
    condition = f"{rule.condition} (and whenever you carry out {others})"
    return rule.model_copy(update={"condition": condition}) if others else rule


@lru_cache(maxsize=4096)
def _always_holds(condition: str) -> bool:
    return plain(condition) in ALWAYS


def _likely_rules(selection: Selection) -> list[GuidelineSpec]:
    """None where a journey may decide the reply, or code is about to make the first calls."""
    situation, before = selection.situation, selection.situation.before
    ranked = [candidate for candidate in selection.candidates if not candidate.rule.journey]
    best = ranked[0].fit.score if ranked else 0
    if any(offer.is_active or offer.fit.score >= best for offer in selection.offers.values()):
        return []
    if ranked and act.evident_plan(
        situation, act.offered_tools(replace(situation, active=[ranked[0].rule]))
    ):
        return []
    keys = [key for key, rule in selection.rules.items() if _always_holds(rule.condition)]
    keys += [*before.unfinished, *before.in_force, *(c.rule.key for c in ranked[:BEST_RANKED])]
    keys = [k for key in keys for k in (key, *situation.basics.targets("entails", key))]
    rules = [selection.rules[key] for key in dict.fromkeys(keys) if key in selection.rules]
    likely = [rule for rule in rules if not (rule.only_observes or rule.journey)][:MOST_RULES]
    return sorted(likely, key=lambda rule: -rule.priority)
