"""Stage 1: gather the few rules and terms that are worth judging."""

from collections.abc import Iterable
from dataclasses import replace

from chat.engine import only_if
from chat.engine import recall_journeys as journeys
from chat.engine.doubt import may_ask
from chat.engine.journey_offers import Offer, wording_of
from chat.engine.ports import Candidate, Rulebook
from chat.engine.situation import Situation
from guidelines.search.ranking import POOL, SURE, Fit, Query, read_message
from guidelines.specs import GuidelineSpec, TermSpec
from guidelines.text.phrases import mentions, plain

CANDIDATES = 20
MOST_RELATED = 20
MOST_TERMS = 8
SIMILAR_TERMS = 3


def mentioned_terms(situation: Situation) -> list[TermSpec]:
    text = plain(situation.turn.message)
    return [term for term, names in situation.basics.term_names if _any_in(text, names)]


def _any_in(text: str, names: Iterable[str]) -> bool:
    return any(mentions(text, name) for name in names)


def query_for(situation: Situation, *, understands: bool = False) -> Query:
    synonyms = {term.name: term.synonyms for term in mentioned_terms(situation)}
    query = read_message(situation.turn.message, situation.turn.said_by_customer()[:-1], synonyms)
    sure = SURE[situation.agent.caution] if may_ask(situation) else query.sure
    return replace(query.as_shortlist() if understands else query, sure=sure)


async def recall_terms(situation: Situation, rulebook: Rulebook, query: Query) -> list[TermSpec]:
    glossary = situation.basics.glossary
    if len(glossary) > SIMILAR_TERMS:
        glossary = await rulebook.nominate("glossary", query, SIMILAR_TERMS)
    terms = {term.name: term for term in [*mentioned_terms(situation), *glossary]}
    return list(terms.values())[:MOST_TERMS]


async def recall(
    situation: Situation, rulebook: Rulebook, query: Query, limit: int, *, with_exits: bool
) -> tuple[list[Candidate], list[Offer]]:
    """The best `limit` rules and those that must be judged regardless, best first; and journeys."""
    offers = await journeys.nominate(situation, rulebook, query)
    offers = [offer for offer in offers if may_run(situation, offer)]
    begun = [offer for offer in offers if offer.progress]
    # Before ranking, or a rule that cannot hold would take the message from one that can.
    found = [
        (rule, via)
        for rule, via in await _gather(situation, rulebook, query, limit, begun)
        if only_if.is_worth_matching(situation, rule, understands=not with_exits)
    ]
    exits = journeys.answerable(offers) if with_exits else []
    # Ranked together, so that a message goes to whichever of them it fits best.
    fits = iter(
        await rulebook.rank(
            query,
            [
                *(rule for rule, _ in found),
                *(offer.graph.journey for offer in offers),
                *(wording_of(way) for _, way in exits),
            ],
        )
    )
    pool = [Candidate(rule, next(fits), via) for rule, via in found]
    for offer in offers:
        offer.fit = next(fits)
    for offer, way in exits:
        offer.exit_fits.append((way, next(fits)))
    offers = journeys.shortlist(offers)

    # The rules inside a journey hold from the message that starts it.
    rules = await journeys.own_rules(rulebook, [o for o in offers if not o.progress][:1])
    for rule, fit in zip(rules, await rulebook.rank(query, rules), strict=True):
        pool.append(Candidate(rule, Fit(fit.score / 2, False), _via(rule)))
    pool.sort(key=lambda candidate: -candidate.fit.score)
    kept = {c.rule.key: c for n, c in enumerate(pool) if n < limit or c.via != "search"}
    await _add_related(situation, rulebook, query, kept)
    return sorted(kept.values(), key=lambda candidate: -candidate.fit.score), offers


def may_run(situation: Situation, offer: Offer) -> bool:
    check, fates = offer.graph.journey.only_if, situation.trace.journeys
    return bool(offer.progress) or only_if.admits(situation, offer.key, check, fates)


def _via(rule: GuidelineSpec) -> str:
    return "always_check" if rule.always_check else "search"


async def _gather(
    situation: Situation, rulebook: Rulebook, query: Query, limit: int, begun: list[Offer]
) -> list[tuple[GuidelineSpec, str]]:
    domain, before = situation.turn.domain, situation.before
    # A model is shown the next nearest rules too, so ranking has none to rescue from far down.
    pool = CANDIDATES if query.is_shortlist and situation.basics.condition_tokens else POOL
    rules = await rulebook.nominate("guidelines", query, max(pool, limit), domain)
    found = {rule.key: (rule, "search") for rule in rules}
    inside = await journeys.own_rules(rulebook, [offer for offer in begun if offer.is_active])
    for rule in inside:
        few = len(inside) <= MOST_RELATED
        found[rule.key] = (rule, "journey" if few else _via(rule))
    for rule in situation.basics.always_checked:
        if domain is None or rule.domain in ("", domain):
            found[rule.key] = (rule, "always_check")
    open_keys = [*before.unfinished, *(n.rule for n in before.needs), *before.choices.values()]
    for rule in await _enabled(rulebook, open_keys):
        found[rule.key] = (rule, "unfinished")
    return list(found.values())


async def _enabled(rulebook: Rulebook, keys: list[str]) -> list[GuidelineSpec]:
    rules = await rulebook.get("guidelines", keys)
    return [rule for rule in rules.values() if rule.enabled]


async def _add_related(
    situation: Situation, rulebook: Rulebook, query: Query, kept: dict[str, Candidate]
) -> None:
    """A relation can hold only if both of its ends are judged."""
    basics = situation.basics
    if not basics.relations:
        return
    room, unvisited = MOST_RELATED, list(kept)
    while unvisited:
        key = unvisited.pop(0)
        companions = basics.targets("requires", key)
        if kept[key].fit.applies:
            companions = companions + basics.targets("disambiguates", key)
        rivals = basics.sources("overrides", key) + basics.sources("disambiguates", key)
        for rule in await _enabled(rulebook, companions + rivals):
            if rule.key not in kept and room and not rule.after_tools:
                kept[rule.key] = Candidate(rule, Fit(0, False), "relation")
                unvisited.append(rule.key)
                room -= 1
            if rule.key in kept and rule.key in companions and kept[key].fit.applies:
                # It is expected to hold beside the other, so it must not lose to it.
                [alone] = await rulebook.rank(query, [rule])
                fit = kept[rule.key].fit
                kept[rule.key] = replace(
                    kept[rule.key], fit=replace(fit, applies=fit.applies or alone.applies)
                )
