"""Stage 1 for a model: the further conditions that it reads beside the candidates."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from chat.engine import budget
from chat.engine import recall_journeys as journeys
from chat.engine.journey_offers import Offer
from chat.engine.ports import Candidate, Rulebook
from chat.engine.recall import MOST_RELATED
from chat.engine.recall_texts import weighted_texts
from chat.engine.situation import Basics, Situation
from guidelines.specs import GuidelineSpec

Rules = dict[str, GuidelineSpec]

MOST_HELD = 40
MOST_MISSES = 40  # groups that did not fit, after which the room counts as full


async def widen(
    situation: Situation,
    rulebook: Rulebook,
    candidates: Sequence[Candidate],
    offers: Sequence[Offer],
) -> list[GuidelineSpec]:
    """The rules, other than the candidates, whose conditions the model is to see. In key order."""
    domain, room = situation.turn.domain, situation.basics.condition_tokens
    if not room:
        return []
    count = await rulebook.count_rules(domain)
    given = _by_key(candidate.rule for candidate in candidates)
    own = await journeys.own_rules(rulebook, sorted(offers, key=lambda offer: not offer.is_active))
    scope = {"", *(offer.key for offer in offers)}
    general = await rulebook.every_rule(domain) if 0 < count * budget.SHORTEST <= room else []
    whole = given | _by_key([*general, *own])

    if len(general) == count and budget.fits_whole(whole.values(), room):
        groups = await _with_related(situation.basics, rulebook, whole, scope)
        added = _by_key(rule for group in groups for rule in group if rule.key not in given)
    else:
        wanted = await _by_worth(situation, rulebook, own)
        groups = await _with_related(situation.basics, rulebook, wanted, scope)
        # Many rules that are always checked must not crowd out all of the others.
        added = _fill(groups, given, max(room - budget.tokens(given.values()), room / 2))

    shown = given | added
    searchable = sum(_is_general(rule, domain) for rule in shown.values())
    situation.trace.left_out = max(0, count - searchable) + len(_by_key(own).keys() - shown.keys())
    situation.trace.also_shown = sorted(added)
    return [added[key] for key in sorted(added)]


async def texts_to_search(situation: Situation, rulebook: Rulebook) -> tuple[str, ...]:
    """What `widen` will search with, if the rulebook is likely too large to be shown whole."""
    domain, room = situation.turn.domain, situation.basics.condition_tokens
    is_large = room and not budget.usually_fit(await rulebook.count_rules(domain), room)
    return tuple(weighted_texts(situation.turn)) if is_large else ()


def _by_key(rules: Iterable[GuidelineSpec]) -> Rules:
    return {rule.key: rule for rule in rules}


def _can_be_judged(rule: GuidelineSpec) -> bool:
    return rule.enabled and not rule.after_tools


def _is_general(rule: GuidelineSpec, domain: str | None) -> bool:
    return _can_be_judged(rule) and not rule.journey and domain in (None, rule.domain)


async def _by_worth(situation: Situation, rulebook: Rulebook, own: list[GuidelineSpec]) -> Rules:
    """Those that held earlier, latest first; then the search's and the journeys', two to one."""
    turn = situation.turn
    keys = turn.state.held[::-1][:MOST_HELD]
    stored = await rulebook.get("guidelines", keys)
    held = [
        rule
        for rule in map(stored.get, keys)
        if rule and (_is_general(rule, turn.domain) or rule in own)
    ]
    most = situation.basics.condition_tokens // budget.SHORTEST
    found = await rulebook.worth_showing(weighted_texts(turn), most, turn.domain)
    mixed = (rule for row in zip_longest(own, found[::2], found[1::2]) for rule in row if rule)
    return _by_key([*held, *mixed])


async def _with_related(
    basics: Basics, rulebook: Rulebook, rules: Rules, scope: set[str]
) -> Iterable[list[GuidelineSpec]]:
    """Each rule, with those that must be judged for its relations to hold."""
    if not basics.relations:
        return ([rule] for rule in rules.values())
    ends = [_ends(basics, key) for key in rules]
    unread = sorted({key for keys in ends for key in keys} - rules.keys())
    others = (await rulebook.get("guidelines", unread)).values()
    known = rules | _by_key(r for r in others if _can_be_judged(r) and r.journey in scope)
    return [[known[key] for key in keys if key in known] for keys in ends]


def _ends(basics: Basics, first: str) -> list[str]:
    keys = [first]
    for key in keys:  # grows as it is walked
        others = [
            *basics.sources("overrides", key),
            *basics.targets("requires", key),
            *basics.sources("disambiguates", key),
            *basics.targets("disambiguates", key),
        ]
        keys += [k for k in dict.fromkeys(others) if k not in keys][: 1 + MOST_RELATED - len(keys)]
    return keys


def _fill(groups: Iterable[list[GuidelineSpec]], given: Rules, room: float) -> Rules:
    """A group goes in whole or not at all: a rule without its exception would fire wrongly."""
    added: Rules = {}
    misses = 0
    for group in groups:
        new = [rule for rule in group if rule.key not in given and rule.key not in added]
        if (cost := budget.tokens(new)) <= room:
            added |= _by_key(new)
            room -= cost
        else:
            misses += 1
        if room < budget.SHORTEST or misses == MOST_MISSES:
            break
    return added
