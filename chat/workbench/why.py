"""Why a rule did or did not fire in a turn, by the rulebook as it was then."""

from collections.abc import Collection
from dataclasses import dataclass

from django.utils.translation import gettext as _

from chat.concurrency import loop
from chat.engine import recall
from chat.engine.ports import Unavailable
from chat.engine.situation import Situation
from chat.engine.trace import Considered, Trace
from chat.runtime.rulebook import StoredRulebook
from chat.workbench.past import PastTurn
from guidelines.checks import Check
from guidelines.checks.sentences import sentence
from guidelines.search.ranking import POOL, Query
from guidelines.specs import GuidelineSpec
from guidelines.specs.rules import end_ref
from guidelines.translation import shown

FURTHEST_RANK = 1000


@dataclass(frozen=True)
class Reason:
    code: str
    text: str
    rule: GuidelineSpec | None = None  # as it was
    title: str = ""  # if it is about a journey

    @property
    def wants_example(self) -> bool:
        return self.code in ("not_nominated", "left_out", "not_applicable")

    @property
    def wants_counter_example(self) -> bool:
        return self.code in ("active", "cut", "ambiguous")


def why(past: PastTurn, key: str) -> Reason:
    rulebook = past.rulebook_then()
    rule = rulebook.finder.contents.get("guidelines", key)
    if entry := past.trace.considered(key):
        return Reason(entry.fate, _fate(entry, past, rulebook, rule), rule)
    if past.draft and past.draft.stamp != past.draft_stamp:
        text = _("It was not considered. The draft has changed since: send the message again.")
        return Reason("outdated", text)
    if not rule:
        return Reason("absent", _("This guideline did not exist at the time."))
    if not rule.enabled:
        return Reason("disabled", _("It was disabled."), rule)
    if past.trace.error and not past.trace.candidates:
        return Reason("unjudged", _("The turn failed: %s") % shown(past.trace.error), rule)
    if text := _out_of_scope(past, rule):
        return Reason("out_of_scope", text, rule)
    if key in past.trace.also_shown:
        return _shown(past, rule)
    if past.trace.left_out:
        return Reason("left_out", _left_out(past), rule)
    return Reason("not_nominated", _not_nominated(past, rulebook, rule), rule)


def _fate(
    entry: Considered, past: PastTurn, rulebook: StoredRulebook, rule: GuidelineSpec | None
) -> str:
    if entry.fate in ("only_if_false", "only_if_unknown"):
        return unmet(entry, rule.only_if if rule else {})
    if entry.fate == "not_applicable" and rule and past.turn.message in rule.counter_examples:
        return _("It was judged not to apply: this message is one of its counter-examples.")
    if entry.key in past.trace.offered:
        return _(
            "It was offered as a button: the message is like its examples, but not enough to "
            "be sure."
        )
    if entry.fate == "not_applicable" and past.trace.reasoner == "local":
        return _(
            "It was considered, and judged not to apply: the message is not enough like its "
            "condition and examples (score %(score).2f, where 0.50 is needed)."
        ) % {"score": entry.score}
    if entry.fate == "active":
        keys = rule.canned_responses if rule else []
        unusable = [why for key, why in past.trace.unusable_responses.items() if key in keys]
        trouble = tool_trouble(past.trace, rule.tools if rule else [])
        if past.trace.fallback:
            said = [
                trouble or _("It did fire, but the fallback was sent."),
                *map(shown, [past.trace.fallback, *unusable]),
            ]
            return " ".join(said)
        return trouble or _("It did fire.")
    other = rulebook.finder.contents.get(*end_ref(entry.because)) if entry.because else None
    about = getattr(other, "condition", "") or getattr(other, "title", "")
    return {
        "unjudged": _("The turn failed before it was judged: %(error)s"),
        "not_applicable": _("It was considered, and the model judged that it did not apply."),
        "out_of_scope": _("It holds only in the journey “%(journey)s”, which was not active."),
        "carried_out": _("It applied, but had already been carried out in this conversation."),
        "overridden": _("It applied, but was overridden by %(other)s."),
        "requirement_unmet": _("It applied, but it requires %(other)s, which did not hold."),
        "ambiguous": _("It was one of several meanings, so %(other)s asked the customer which."),
        "cut": _("It applied, but one reply follows at most %(limit)s, and others ranked higher."),
    }[entry.fate] % {
        "error": shown(past.trace.error),
        "journey": rule.journey if rule else "",
        "other": f"“{entry.because}” ({about})" if about else f"“{entry.because}”",
        "limit": rulebook.basics.agent.max_guidelines,
    }


def tool_trouble(trace: Trace, tools: Collection[str]) -> str:
    """Why one of a rule's tools did not do its work, if one did not."""
    sayings = {
        "failed": _("It applied, but its tool “%s” failed."),
        "unknown": _("It applied, but it is not known whether its tool “%s” worked."),
        "refused": _("It applied, but its tool “%s” was not allowed to run."),
    }
    for call in {call.tool: call for call in trace.tool_calls if call.tool in tools}.values():
        if saying := sayings.get(call.status):
            return f"{saying % call.tool} {shown(call.detail or call.refusal)}".strip()
    return ""


def unmet(entry: Considered, check: Check) -> str:
    text = _("It was left out, because it holds only if %s.") % shown(sentence(check))
    doubt = _("That could not be checked: %s") % shown(entry.doubt) if entry.doubt else ""
    return f"{text} {doubt}".strip()


def _out_of_scope(past: PastTurn, rule: GuidelineSpec) -> str:
    followed = past.trace.journey.key if past.trace.journey else ""
    if rule.journey and rule.journey != followed:
        text = _("It holds only in the journey “%(journey)s”, which was not active.")
        return text % {"journey": rule.journey}
    if rule.after_tools:
        text = _("It is judged only after one of these tools returns, and none did: %s.")
        return text % ", ".join(rule.after_tools)
    if past.turn.domain not in (None, rule.domain) and rule.key not in past.trace.also_shown:
        return _("The turn was limited to the domain “%s”.") % past.turn.domain
    return ""


def _shown(past: PastTurn, rule: GuidelineSpec) -> Reason:
    if past.trace.error and all(entry.fate == "unjudged" for entry in past.trace.candidates):
        return Reason("unjudged", _("The turn failed: %s") % shown(past.trace.error), rule)
    text = _("The model read its condition, and did not pick it as one that applied.")
    return Reason("not_applicable", text, rule)


def _left_out(past: PastTurn) -> str:
    trace = past.trace
    text = _(
        "It was left out for room: the model read %(shown)s conditions, and %(left_out)s more "
        "did not fit. An example helps the search to find it. To have it read in every turn, "
        "turn on “check on every message”."
    ) % {
        "shown": len({*trace.also_shown, *(entry.key for entry in trace.candidates)}),
        "left_out": trace.left_out,
    }
    return " ".join([text, *map(shown, trace.warnings)]) if trace.degraded else text


def _not_nominated(past: PastTurn, rulebook: StoredRulebook, rule: GuidelineSpec) -> str:
    try:
        rank = loop.run(_rank(Situation(past.turn, rulebook.basics, 0, past.trace), rulebook, rule))
    except Unavailable as error:
        return _("The search did not nominate it. Its rank cannot be worked out now: %s") % shown(
            error
        )
    if rank is None:
        text = _("The search did not nominate it: it is not among the nearest %(furthest)s.")
    elif rank <= recall.CANDIDATES:
        text = _(
            "The search did not nominate it, though it now ranks %(rank)s for that version. "
            "The search index may have been behind."
        )
    else:
        text = _(
            "The search did not nominate it: it ranked %(rank)s for this message, "
            "and only the best %(limit)s are judged."
        )
    return text % {"rank": rank, "limit": recall.CANDIDATES, "furthest": FURTHEST_RANK}


async def _rank(situation: Situation, rulebook: StoredRulebook, rule: GuidelineSpec) -> int | None:
    """Its place in the ranked pool or, beyond the pool, by similarity alone."""
    with_exits = situation.trace.reasoner == "local"
    query = recall.query_for(situation, understands=not with_exits)
    pool, _offers = await recall.recall(situation, rulebook, query, POOL, with_exits=with_exits)
    nearest = await rulebook.nominate(
        "guidelines", Query(query.texts[:1]), FURTHEST_RANK, situation.turn.domain
    )
    keys = list(dict.fromkeys([*(c.rule.key for c in pool), *(near.key for near in nearest)]))
    return keys.index(rule.key) + 1 if rule.key in keys else None
