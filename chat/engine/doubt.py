"""When the local reasoner is not sure what a message means, the customer picks a button."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from chat.engine import canned
from chat.engine.ports import Reply
from chat.engine.situation import Situation
from chat.engine.values import Doubt, Turn
from guidelines.search.ranking import Fit
from guidelines.specs import GuidelineSpec
from guidelines.text import phrases, templating

MOST_OFFERED = 3
NONE = ""  # in place of a rule's key


def may_ask(situation: Situation) -> bool:
    """A model asks in its own words. And only one question is open at a time."""
    before = situation.before
    return situation.trace.reasoner == "local" and not (before.journey or before.needs)


def offer(situation: Situation, rules: Sequence[tuple[GuidelineSpec, Fit]]) -> None:
    """Make the likeliest of these rules the options, unless the turn has an answer already."""
    if situation.ambiguous or any(r.canned_responses or r.tools for r in situation.active):
        return
    options: dict[str, GuidelineSpec] = {}
    for rule, fit in sorted(rules, key=lambda pair: -pair[1].score):
        if fit.is_possible and _can_be_offered(situation, rule):
            options.setdefault(phrases.plain(canned.option_label(rule)), rule)
    situation.ambiguous = list(options.values())[:MOST_OFFERED]
    situation.trace.offered = [rule.key for rule in situation.ambiguous]


def _can_be_offered(situation: Situation, rule: GuidelineSpec) -> bool:
    targets, held = situation.basics.targets, {each.key for each in situation.active}
    leads_on = targets("entails", rule.key) or targets("disambiguates", rule.key)
    return (
        bool(rule.label or rule.examples)  # nothing else about it is for customers to read
        and bool(leads_on or not rule.only_observes)
        and held.issuperset(targets("requires", rule.key))  # a button proves nothing else
        and not (rule.repeat == "once" and rule.key in situation.before.carried_out)
    )


def question(situation: Situation) -> Reply:
    """The options are in the text too, for chat windows that show no buttons."""
    situation.active = []
    for response in situation.basics.general_responses:
        if "options" in canned.obstacles_in(response.template):
            fields = canned.template_fields(situation, in_journey=False)
            try:
                return Reply(situation.render(response.template, fields), [response.key])
            except templating.Unusable as why:
                situation.trace.unusable_responses[response.key] = str(why)
    lines = [f"{n}. {label}" for n, label in enumerate(_labels(situation), start=1)]
    return Reply("\n".join([situation.phrase("unsure"), "", *lines]))


def _labels(situation: Situation) -> list[str]:
    return [canned.option_label(rule) for rule in situation.ambiguous]


def buttons(situation: Situation) -> list[str]:
    return [*_labels(situation), situation.phrase("none_of_these")]


def to_remember(situation: Situation) -> Doubt | None:
    if not situation.trace.offered:
        return None
    return Doubt(message=situation.turn.message, labels=_labels(situation))


def picked(turn: Turn) -> str | None:
    """The key of the option that the message picks, or NONE. None if it says something else."""
    if not (doubt := turn.state.doubt):
        return None
    said, keys = phrases.plain(turn.message), _keys(doubt, turn.state.choices)
    if said in keys:
        return keys[said]
    if len(doubt.labels) == 1 and phrases.is_yes(turn.message):
        return keys["1"]
    declining = [*phrases.PHRASES["none_of_these"].values(), *phrases.PHRASES["no"].values()]
    return NONE if said in map(phrases.plain, declining) else None


def _keys(doubt: Doubt, choices: Mapping[str, str]) -> dict[str, str]:
    by_number = {str(n): choices[label] for n, label in enumerate(doubt.labels, start=1)}
    return by_number | {phrases.plain(label): choices[label] for label in doubt.labels}


@contextmanager
def as_first_asked(situation: Situation) -> Iterator[None]:
    """The picked rule answers the message that was in doubt: that has the order number in it."""
    turn = situation.turn
    if turn.state.doubt and (key := picked(turn)):
        situation.trace.picked, message = key, turn.state.doubt.message
        state = turn.state.model_copy(update={"choices": {message: key}, "doubt": None})
        situation.turn = turn.model_copy(update={"message": message, "state": state})
    try:
        yield
    finally:
        situation.turn = turn
