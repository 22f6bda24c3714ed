"""Stages 1 to 3 together: from a message to the rules that are active and a journey's move."""

from collections.abc import Sequence
from dataclasses import replace

from chat.engine import consent, only_if, recall, staff_requests
from chat.engine.journey_fates import fates_of
from chat.engine.journey_offers import Move, Offer
from chat.engine.ports import Candidate, Matching, Ports, Verdict
from chat.engine.recall_journeys import offers_of
from chat.engine.resolve import Resolution, resolve
from chat.engine.situation import Situation
from chat.engine.terms import add_terms_in
from chat.engine.trace import Considered, Fate
from chat.engine.values import Answer
from chat.engine.widening import texts_to_search, widen
from guidelines.checks import tools_in
from guidelines.search.ranking import Fit
from guidelines.specs import JOURNEY_PREFIX, GuidelineSpec, Ref
from guidelines.text.phrases import plain

MOST_BINDING = 12
SHOWN = "shown"  # how a rule was considered that no search ranked
UNRANKED = Fit(0, False)


class Selection:
    """Keeps a turn's verdicts, since a tool's result can add to them.

    A journey takes part in relations as a rule whose key has the journey prefix.
    """

    def __init__(self, situation: Situation, ports: Ports) -> None:
        self.situation = situation
        self.ports = ports
        self.query = recall.query_for(situation, understands=ports.reasoner.understands)
        self.rules: dict[str, GuidelineSpec] = {}
        self.applying: dict[str, Verdict] = {}
        self.offers: dict[str, Offer] = {}
        self.move: Move | None = None
        self.candidates: list[Candidate] = []  # best first
        self._others: list[Candidate] = []
        situation.answer = consent.evident_answer(situation, understands=ports.reasoner.understands)
        self._withdrawn = staff_requests.evidently_withdrawn(
            situation, understands=ports.reasoner.understands
        )

    async def recall(self, limit: int = recall.CANDIDATES) -> None:
        situation, rulebook = self.situation, self.ports.rulebook
        understands = self.ports.reasoner.understands
        with situation.timed("recall"):
            if understands:
                self.query = replace(
                    self.query, upcoming=await texts_to_search(situation, rulebook)
                )
            self.candidates, offers = await recall.recall(
                situation, rulebook, self.query, limit, with_exits=not understands
            )
            if understands:
                situation.terms = await recall.recall_terms(situation, rulebook, self.query)
                add_terms_in(situation, [call.result for call in situation.before.calls])
                others = await widen(situation, rulebook, self.candidates, offers)
                others += await self._waiting_for([*situation.before.results])
                ranked = {candidate.rule.key for candidate in self.candidates}
                unique = {rule.key: rule for rule in others if rule.key not in ranked}
                self._others = [Candidate(rule, UNRANKED, SHOWN) for rule in unique.values()]
            else:
                situation.terms = recall.mentioned_terms(situation)
            self.candidates = self._worth_matching(self.candidates)
            self._others = self._worth_matching(self._others)
            situation.trace.terms = [term.name for term in situation.terms]
            self._note(self.candidates + self._others)
            self._offer(offers)
            await self._load(list(situation.before.choices.values()))

    def _worth_matching(self, candidates: list[Candidate]) -> list[Candidate]:
        situation, understands = self.situation, self.ports.reasoner.understands
        return [
            candidate
            for candidate in candidates
            if only_if.is_worth_matching(situation, candidate.rule, understands=understands)
        ]

    @property
    def needs_match(self) -> bool:
        return bool(self.candidates or self._others or self.offers) and not self._exact_answer()

    async def match(self) -> None:
        situation, candidates = self.situation, self.candidates + self._others
        matching = self._exact_answer() or Matching()
        if self.needs_match:
            with situation.timed("match"):
                offers = list(self.offers.values())
                matching = await self.ports.reasoner.match(situation, candidates, offers)
            staff_requests.withdraw(situation, matching.withdrawn)
            if matching.answer:
                matching = self._with_answer(matching, matching.answer)
        else:
            situation.trace.also_shown, situation.trace.left_out = [], 0
        staff_requests.withdraw(situation, self._withdrawn)
        active = situation.before.journey
        self.move = matching.move or (Move(active, aside=True) if active in self.offers else None)
        self._take(candidates, matching)
        self._settle_move(result := await self._resolve())
        situation.trace.journeys += fates_of(self.offers.values(), self.move, result)

    def _with_answer(self, matching: Matching, answer: Answer) -> Matching:
        """A yes in the customer's own words carries on just as the button would."""
        self.situation.answer = answer
        if not (self.situation.approved and (agreed := self._exact_answer())):
            return matching
        renewed = {key: verdict for key, verdict in agreed.applying.items() if verdict.new_cause}
        return Matching(agreed.applying | matching.applying | renewed, agreed.move or matching.move)

    async def take_in_results(self, situation: Situation, tools: Sequence[str]) -> None:
        """Look up the terms in these tools' results, and judge the rules that waited for them.

        The situation is the agent's, or that of the specialist who made the calls.
        """
        if tools and self.ports.reasoner.understands:
            add_terms_in(situation, [c.result for c in situation.calls if c.tool in tools])
        waiting = [
            rule
            for rule in await self._waiting_for(tools)
            if self._in_scope(rule) and (rule.key not in self.applying or self._is_spent(rule))
        ]
        waiting = [rule for rule in waiting if only_if.allows(situation, rule)]
        await self._match_again(tools)
        if waiting:
            fits = await self.ports.rulebook.rank(self.query, waiting)
            pairs = zip(waiting, fits, strict=True)
            candidates = [Candidate(rule, fit, "after_tools") for rule, fit in pairs]
            self._note(candidates)
            with situation.timed("match"):
                self._take(candidates, await self.ports.reasoner.judge(situation, candidates))
        if waiting or any(tools_in(rule.only_if) for rule in self.rules.values()):
            await self._resolve()
            if situation is not self.situation:
                own = [rule for rule in situation.active if rule not in self.rules.values()]
                situation.active = self.situation.active + own
                situation.holding = self.situation.holding
                situation.over_limit = self.situation.over_limit

    async def _match_again(self, tools: Sequence[str]) -> None:
        """The local reasoner was not asked about the rules that these results have now let in."""
        situation, rulebook = self.situation, self.ports.rulebook
        for tool in () if self.ports.reasoner.understands else dict.fromkeys(tools):
            for rule in await rulebook.referring_to(Ref("tools", tool)):
                entry = situation.trace.considered(rule.key)
                was_left_out = entry and entry.fate.startswith("only_if") and not rule.after_tools
                if (
                    was_left_out
                    and rule.key not in self.applying
                    and only_if.allows(situation, rule)
                ):
                    [fit] = await rulebook.rank(self.query, [rule])
                    self._note(again := [Candidate(rule, fit, "search")])
                    self._take(again, await self.ports.reasoner.judge(situation, again))

    async def _waiting_for(self, tools: Sequence[str]) -> list[GuidelineSpec]:
        rules = {
            rule.key: rule
            for tool in dict.fromkeys(tools)
            for rule in await self.ports.rulebook.referring_to(Ref("tools", tool))
            if tool in rule.after_tools
        }
        return list(rules.values())

    def _exact_answer(self) -> Matching | None:
        """A pressed button, or a plain yes to the engine's own question, needs no judging."""
        situation = self.situation
        if self._withdrawn:
            return Matching()
        choices = {plain(label): key for label, key in situation.before.choices.items()}
        key = choices.get(plain(situation.turn.message), "")
        if situation.approved:
            key = situation.approved.rule
            if key.startswith(JOURNEY_PREFIX):
                key = JOURNEY_PREFIX + situation.before.journey
        if key not in self.rules or not self.rules[key].enabled:
            return None
        # What held when the question was asked holds still.
        lasting = situation.before.in_force if self.ports.reasoner.understands else []
        verdicts = {k: Verdict(new_cause=False) for k in lasting if k in self.rules}
        keys = [key, *situation.basics.targets("requires", key)]
        verdicts |= {k: Verdict(situation.turn.message) for k in keys if k in self.rules}
        journey = key.removeprefix(JOURNEY_PREFIX)
        return Matching(verdicts, Move(journey) if journey != key else None)

    def _offer(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            self.offers[offer.key] = offer
            self.rules[JOURNEY_PREFIX + offer.key] = offer.as_rule()

    def _note(self, candidates: Sequence[Candidate]) -> None:
        trace = self.situation.trace
        for candidate in candidates:
            rule = self.rules[candidate.rule.key] = candidate.rule
            if candidate.via != SHOWN and not trace.considered(rule.key):
                score = round(candidate.fit.score, 4)
                trace.candidates.append(Considered(key=rule.key, score=score, via=candidate.via))

    def _journey(self) -> str:
        return self.move.journey if self.move and not self.move.leave else ""

    def _in_scope(self, rule: GuidelineSpec) -> bool:
        return rule.journey in ("", self._journey())

    def _take(self, candidates: Sequence[Candidate], matching: Matching) -> None:
        trace = self.situation.trace
        noted = {entry.key for entry in trace.candidates} | matching.applying.keys()
        for candidate in (c for c in candidates if c.rule.key in noted):
            key, in_scope = candidate.rule.key, self._in_scope(candidate.rule)
            verdict = matching.applying.get(key)
            if verdict and not trace.considered(key):
                trace.candidates.append(Considered(key=key, score=0, via=candidate.via))
            if entry := trace.considered(key):
                entry.fate = "not_applicable" if in_scope else "out_of_scope"
                if verdict and in_scope:
                    self.applying[key], entry.evidence = verdict, verdict.evidence

    async def _load(self, keys: Sequence[str]) -> None:
        """Rules and journeys that no search found."""
        rulebook, wanted = self.ports.rulebook, [key for key in keys if key not in self.rules]
        found = await rulebook.get("guidelines", wanted)
        self.rules |= {key: rule for key, rule in found.items() if self._in_scope(rule)}
        unknown = {key.removeprefix(JOURNEY_PREFIX) for key in wanted if key not in found}
        if unknown := unknown - self.offers.keys():
            journeys = await rulebook.get("journeys", unknown)
            offers = await offers_of(self.situation, rulebook, list(journeys.values()))
            self._offer([offer for offer in offers if recall.may_run(self.situation, offer)])

    async def _load_related(self, keys: list[str]) -> None:
        targets, seen = self.situation.basics.targets, set(keys)
        kinds = ("entails", "disambiguates")
        while keys := [
            t for k in keys for kind in kinds for t in targets(kind, k) if t not in seen
        ]:
            seen.update(keys)
            await self._load(keys)

    def _rival_journeys(self) -> list[str]:
        """A reasoner names one journey, though the message may fit another meaning as well."""
        targets = self.situation.basics.targets
        meanings = {key for source in self.applying for key in targets("disambiguates", source)}
        if self._exact_answer() or self.ports.reasoner.understands:
            return []
        fitting = [JOURNEY_PREFIX + o.key for o in self.offers.values() if o.fit.applies]
        return [key for key in fitting if key in meanings]

    def _is_spent(self, rule: GuidelineSpec) -> bool:
        if rule.repeat == "always" or rule.key not in self.situation.before.carried_out:
            return False
        return rule.repeat == "once" or not self.applying.get(rule.key, Verdict()).new_cause

    async def _resolve(self) -> Resolution:
        situation, journey = self.situation, self._journey()
        applying = [*self.applying, *([JOURNEY_PREFIX + journey] if journey else [])]
        applying = list(dict.fromkeys(applying + self._rival_journeys()))
        with situation.timed("resolve"):
            await self._load_related(applying)
            rules = {k: rule for k, rule in self.rules.items() if only_if.allows(situation, rule)}
            result = resolve(
                [key for key in applying if key in rules],
                rules,
                situation.basics,
                spent={key for key, rule in self.rules.items() if self._is_spent(rule)},
                # What a journey requires is checked when it starts, not at every step.
                begun={JOURNEY_PREFIX + key for key in situation.before.journeys},
            )
        fates: dict[str, tuple[Fate, str]] = dict.fromkeys(result.active, ("active", ""))
        for key, (fate, because) in (fates | result.dropped).items():
            if not key.startswith(JOURNEY_PREFIX):
                self._record(key, fate, because or result.entailed_by.get(key, ""))

        def ended(fate: Fate) -> list[GuidelineSpec]:
            return [self.rules[key] for key, (its, _) in result.dropped.items() if its == fate]

        situation.active = [
            self.rules[k] for k in result.active if not k.startswith(JOURNEY_PREFIX)
        ]
        held = [self.rules[key] for key in self.applying if key not in rules]
        situation.active += only_if.looking_up(situation, held)
        situation.ambiguous = ended("ambiguous")
        if self.ports.reasoner.understands:
            # Any of these may be a prohibition, which only a model can tell.
            situation.holding = self._with_entailed(ended("carried_out"), result)[:MOST_BINDING]
            situation.over_limit = ended("cut")[:MOST_BINDING]
        lasting = [rule for rule in situation.holding if rule.repeat != "once"]
        situation.trace.matched = [rule.key for rule in situation.active + lasting]
        return result

    def _with_entailed(
        self, holding: list[GuidelineSpec], result: Resolution
    ) -> list[GuidelineSpec]:
        """A request keeps its tools over many turns, so "confirm first" must last as long."""
        settled = {*result.active, *result.dropped}
        for rule in holding:  # grows while it is read
            for key in self.situation.basics.targets("entails", rule.key):
                lasts = key in self.situation.before.in_force and key in self.rules
                if lasts and key not in settled and self.rules[key].enabled:
                    settled.add(key)
                    holding.append(self.rules[key])
                    self._record(key, "carried_out", rule.key)
        return holding

    def _record(self, key: str, fate: Fate, because: str) -> None:
        trace = self.situation.trace
        if not (entry := trace.considered(key)):
            trace.candidates.append(entry := Considered(key=key, score=0, via="relation"))
        entry.fate, entry.because, entry.doubt = fate, because, ""

    def _settle_move(self, result: Resolution) -> None:
        """A relation can silence the journey for this turn, or bring another in."""
        keys = [key for key in result.active if key.startswith(JOURNEY_PREFIX)]
        journeys = [key.removeprefix(JOURNEY_PREFIX) for key in keys]
        current = self._journey()
        others = [key for key in journeys if key != current]
        if others and (current not in journeys or (self.move and self.move.aside)):
            self.move = Move(others[0])
        elif current and current not in journeys:
            self.move = None
