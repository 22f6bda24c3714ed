"""How the local reasoner moves through a journey: by buttons, listed words, values and examples."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from chat.engine.journey_offers import Move, Offer
from chat.engine.journeys.answers import Hearing
from chat.engine.journeys.questions import Questions
from chat.engine.situation import Situation
from chat.engine.values import Progress
from guidelines.search.ranking import Fit
from guidelines.text import cues, phrases
from guidelines.text.values import free_text
from journeys.specs import START, Transition

# An arrow that scores this much was a near miss, and not unrelated to the message.
PLAUSIBLE = 0.1
# A rule that scores less applies only by the benefit of the doubt, which an open question has too.
LIKELY = 0.75
# This many of its answers in one message start the nearest journey, and this many any journey.
FEW_ANSWERS, MANY_ANSWERS = 2, 3
FIRST_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Reading:
    move: Move | None = None
    # The message is nothing but an answer, whichever guidelines it happens to resemble.
    is_only_an_answer: bool = False


def read(situation: Situation, offers: Sequence[Offer], fits: Sequence[Fit]) -> Reading:
    """`fits` are those of the guidelines that would answer the message."""
    rule_fits = [fit for fit in fits if fit.applies]
    message, rule_applies = situation.turn.message, bool(rule_fits)
    wanted = [offer for offer in offers if offer.fit.applies and not _in_passing(message, offer)]
    best = max(wanted, key=lambda o: (o.graph.journey.priority, o.fit.score), default=None)
    active = next((offer for offer in offers if offer.is_active), None)
    if phrases.is_restart(message):
        latest = "".join([*situation.before.journeys][-1:])
        last = [o for o in offers if o.ended] + [o for o in offers if o.key == latest]
        if begun := active or next(iter(last), None):
            return Reading(Move(begun.key, restart=True), True)
    if active:
        elsewhere = best is not None and best is not active
        answering = _Answering(situation, active)
        if reading := answering.read(rule_applies or elsewhere):
            return reading
        if not elsewhere:
            is_guess = rule_applies and all(fit.score < LIKELY for fit in rule_fits)
            if is_guess and answering.may_be_unfit:
                return Reading(answering.stay, True)
            if is_guess and answering.may_be_words:
                return Reading(replace(answering.stay, is_answer=True), True)
            anew = best is active and phrases.corrects(message)  # "cancel a different order"
            return Reading(Move(active.key, restart=anew, aside=rule_applies and not anew))
    for offer in offers:
        if offer.ended and _corrects(situation, offer, offer.ended, rule_applies, best):
            return Reading(Move(offer.key, reopens=True), True)
    if best:
        goes_on = bool(cues.RESUME.search(phrases.plain(message)))
        if best.progress and not goes_on and (best.progress.was_left or phrases.corrects(message)):
            return Reading(Move(best.key, restart=True))
        resumed = best.progress and _Answering(situation, best).by_values()
        return Reading(resumed or Move(best.key))
    for offer in offers:
        # A bare answer to the question that a paused journey stopped at takes it up again.
        if offer.progress and not rule_applies:
            answering = _Answering(situation, offer)
            if answering.is_answered and (move := answering.by_values()):
                return Reading(move)
    asked_for = _asked_for_by_answers(situation, offers, fits)
    return Reading(Move(asked_for.key, restart=True), True) if asked_for else Reading()


def _corrects(
    situation: Situation, offer: Offer, ended: Progress, rule_applies: bool, best: Offer | None
) -> bool:
    """Told to phone for a party of 12, the customer writes "sorry, 6"."""
    hearing = Hearing(Questions(offer.graph, situation), ended.path[-1], ended.answers)
    other_subject = rule_applies or best not in (None, offer)
    return bool(hearing.changed) and (
        hearing.is_only_values or (hearing.corrects and not other_subject)
    )


def _asked_for_by_answers(
    situation: Situation, offers: Sequence[Offer], fits: Sequence[Fit]
) -> Offer | None:
    """Details make a request less like any example, though they are what the journey asks for."""
    if situation.before.needs or phrases.has_negation(situation.turn.message):
        return None
    best = max((fit.score for fit in [*fits, *(offer.fit for offer in offers)]), default=0)
    rule_applies, counts = any(fit.applies for fit in fits), {}
    for offer in offers:
        hearing = Hearing(questions := Questions(offer.graph, situation), START, {})
        given = (hearing.values | hearing.new_words).keys() & questions.declared.keys()
        # A rule that has only a day and an hour in common with the message does not answer it.
        if rule_applies and not hearing.is_only_values:
            continue
        is_nearest = offer.fit.score == best >= PLAUSIBLE
        if len(given) >= (FEW_ANSWERS if is_nearest else MANY_ANSWERS):
            counts[offer.key] = len(given)
    most = [offer for offer in offers if counts.get(offer.key) == max(counts.values(), default=1)]
    return most[0] if len(most) == 1 else None


def _in_passing(message: str, offer: Offer) -> bool:
    """Giving one's name asks for nothing, unless staff have said that it starts this journey."""
    if phrases.corrects(message) or not free_text.introduced(message):
        return False
    examples = offer.graph.journey.examples
    return not any(free_text.introduced(e) and not phrases.corrects(e) for e in examples) or (
        cues.has_greeting(message) and not any(map(cues.has_greeting, examples))
    )


def _samples(way: Transition) -> list[str]:
    return way.buttons + way.examples


def _mostly(test: Callable[[str], bool], way: Transition) -> bool:
    return 2 * sum(map(test, _samples(way))) >= len(_samples(way)) > 0


def _opens_with_yes(text: str) -> bool:
    first = FIRST_WORD.search(text)
    return first is not None and any(map(phrases.is_yes, (first[0], re.split("[,，.!]", text)[0])))


class _Answering:
    """The message, read as an answer at the state that a journey stands on."""

    def __init__(self, situation: Situation, offer: Offer) -> None:
        self.situation, self.offer, self.graph = situation, offer, offer.graph
        self.message = situation.turn.message
        self.progress = offer.progress or Progress(key=offer.key)
        self.here = self.progress.path[-1] if self.progress.path else START
        self.questions = Questions(offer.graph, situation)
        self.hearing = Hearing(self.questions, self.here, self.progress.answers)
        exits = self.graph.exits(self.here) if self.graph.kind(self.here) == "chat" else []
        self.ways = [way for way in exits if not way.on_failure]
        self.stay = Move(offer.key)

    @property
    def is_answered(self) -> bool:
        return bool(self.hearing.asked & self.hearing.values.keys())

    @property
    def may_be_unfit(self) -> bool:
        """A few words that ask for nothing, in reply to a question that wants a value."""
        wants_value = self.progress.asked and self.hearing.asked & self.questions.schemas.keys()
        return bool(wants_value) and phrases.is_brief(self.message) and not self._asks

    @property
    def may_be_words(self) -> bool:
        """Words that ask for nothing, in reply to a question that wants free text."""
        return self._takes_words(other_subject=False) and not self._asks

    @cached_property
    def _wants_a_yes(self) -> bool:
        """Staff may draw one plain arrow out of "Is that right?", and never think of a no."""
        said = "".join(m.text for m in self.situation.turn.history[-1:] if m.role == "agent")
        is_plain = len(self.ways) == 1 and self.ways[0].is_unconditional and not self.hearing.asked
        is_closed = phrases.is_question(said) and not cues.ASKS_FOR_MORE.search(said)
        return is_plain and is_closed and self.questions.sums_up(said, self.progress)

    @property
    def _asks(self) -> bool:
        return phrases.is_question(self.message) or bool(cues.REQUEST.search(self.message))

    def read(self, other_subject: bool) -> Reading | None:
        message, hearing = self.message, self.hearing
        if move := self._exact():
            return Reading(move, True)
        asks = self._asks
        bare = phrases.is_brief(hearing.rest) and not phrases.is_question(message)
        if hearing.changed and (hearing.corrects or not (other_subject and asks)):
            move = replace(self.stay, is_answer=self._takes_words(other_subject))
            return Reading(move, hearing.corrects or bare)
        if hearing.fault and (hearing.corrects or hearing.is_only_values) and not hearing.values:
            return Reading(self.stay, True)  # "no, yesterday" is told why not, and declines nothing
        if hearing.is_in_other_unit and phrases.is_brief(message) and not asks:
            return Reading(self.stay, True)
        refusal = phrases.is_refusal(message)
        forbids = refusal and not phrases.opens_with_no(message)
        meant = bare or not other_subject or hearing.corrects or (self.is_answered and not asks)
        if (
            meant
            and (self.is_answered or not refusal)
            and not forbids
            and (move := self.by_values())
        ):
            is_answer = self._takes_words(other_subject)
            return Reading(replace(move, is_answer=is_answer), bare or hearing.corrects)
        if not (other_subject and asks) and (back := self._back_to_change()):
            return Reading(back, True)
        if phrases.is_unsure(message) and not (other_subject or refusal):
            ways = [way for way in self.ways if any(map(phrases.is_unsure, _samples(way)))]
            if ways or hearing.asked or self.graph.confirms(self.here) or self._wants_a_yes:
                return Reading(self._along(ways[0]) if ways else self.stay, True)
        if refusal and not (other_subject and forbids) and (move := self._declining()):
            return Reading(move, True)
        return self._by_wording(other_subject)

    def _by_wording(self, other_subject: bool) -> Reading | None:
        negated = phrases.has_negation(self.message)
        if not (negated or other_subject) and (move := self._loosely_agreed()):
            return Reading(move)
        if way := self._most_alike(negated):
            return Reading(replace(self._along(way), is_answer=self._collects(way)))
        if self._takes_words(other_subject):
            return Reading(replace(self.stay, is_answer=True), True)
        if negated and not (other_subject or self.hearing.asked) and (way := self._negative()):
            return Reading(self._along(way), True)
        if other_subject or self._asks_anew() or not self.progress.asked:
            return None
        way = next(iter(self._for_any_answer()), None) or self._only_way()
        return Reading(self._along(way)) if way else None

    def _for_any_answer(self) -> list[Transition]:
        ways = [] if self._wants_a_yes else self.ways
        return [way for way in ways if way.is_unconditional or way.is_computed]

    def _asks_anew(self) -> bool:
        """Asking for the journey again is no answer, unless it is also much like the answers."""
        plausible = any(fit.score >= PLAUSIBLE for _, fit in self.offer.exit_fits)
        return self.offer.fit.applies and not plausible

    def _takes_words(self, other_subject: bool) -> bool:
        """A rule that merely shares a word with the answer does not take it away."""
        hearing, message = self.hearing, self.message
        if not (hearing.text and self.progress.asked):
            return False
        if free_text.is_for_a_name(hearing.text_name) and free_text.introduced(message):
            return True
        asks = phrases.is_question(message) or cues.REQUEST.match(message)
        is_plain = phrases.is_brief(hearing.text) and hearing.text != message.strip() and not asks
        return is_plain or not (other_subject or self._asks_anew())

    def _only_way(self) -> Transition | None:
        """One arrow, for "the customer names an item", with no examples to compare with."""
        if len(self.ways) != 1 or _samples(self.ways[0]) or self.hearing.asked or self._wants_a_yes:
            return None
        tools = self.situation.basics.tools
        ahead = (self.graph.states.get(key) for key in self.graph.reachable([self.here]))
        wants_words = any(
            name not in self.questions.schemas
            for state in ahead
            if state and (tool := tools.get(state.tool))
            for name in tool.open_properties
        )
        is_open = wants_words and not self.graph.confirms(self.here)
        is_answer = free_text.read(self.message, "") and not phrases.is_question(self.message)
        return self.ways[0] if is_open and is_answer else None

    def _collects(self, way: Transition) -> bool:
        return bool(self.questions.collected_by(way))

    def _along(self, way: Transition) -> Move:
        return Move(self.offer.key, [way.target])

    def _exact(self) -> Move | None:
        said, message = phrases.plain(self.message), self.message
        for way in self.ways:
            if said in map(phrases.plain, _samples(way)):
                confirmed = not phrases.is_question(message)
                return replace(self._along(way), confirmed=confirmed, is_answer=self._collects(way))
        if self.is_answered and self.questions.is_polar(self.questions.named.get(self.here, "")):
            return replace(self.stay, confirmed=phrases.is_yes(message))
        if phrases.is_stop(message) and not self.is_answered:
            return replace(self.stay, leave=True)
        if phrases.is_yes(message) and self.here not in self.questions.named:
            agreeing = self._agreeing() + self._for_any_answer()
            return Move(self.offer.key, [way.target for way in agreeing[:1]], confirmed=True)
        return None

    def _agreeing(self) -> list[Transition]:
        ways = [way for way in self.ways if any(map(phrases.is_yes, _samples(way)))]
        ways += [way for way in self.ways if self._wants_a_yes or self.graph.leads_to_change(way)]
        return sorted(ways, key=lambda way: not _mostly(_opens_with_yes, way))

    def _loosely_agreed(self) -> Move | None:
        """ "Yes, I suppose" takes the arrow for yes. It is no consent to a change."""
        if not self.progress.asked or phrases.is_question(self.message):
            return None
        if not _opens_with_yes(self.message) or self.here in self.questions.named:
            return None
        if self._only_echoes() and (ways := self._agreeing()):
            return replace(self._along(ways[0]), confirmed=True)
        # "Yes, by post" and "yes, by email" have to be told apart by what follows.
        if any(fit.applies and _mostly(_opens_with_yes, w) for w, fit in self.offer.exit_fits):
            return None
        return next(map(self._along, self._agreeing()), None)

    def _only_echoes(self) -> bool:
        """ "Yes, book it" adds nothing to a yes but the name of the change."""
        tools = [self.graph.states[key].tool for key in self.graph.confirms(self.here)]
        own = phrases.plain(" ".join([self.graph.journey.title, *tools]).replace("_", " ")).split()
        words = phrases.plain(self.message).split()
        rest = [word for word in words if word not in (*own, "it", "the", "my")]
        return bool(tools) and phrases.is_yes(" ".join(rest))

    def _negative(self) -> Transition | None:
        """The arrow whose examples say no."""
        harmless = [way for way in self.ways if not self.graph.leads_to_change(way)]
        options = [way for way in harmless if any(map(phrases.has_negation, _samples(way)))]
        return self._likeliest([w for w in options if _mostly(phrases.has_negation, w)] or options)

    def _likeliest(self, ways: list[Transition]) -> Transition | None:
        scores = {id(way): fit.score for way, fit in self.offer.exit_fits}
        return max(ways, key=lambda way: scores.get(id(way), 0), default=None)

    def _declining(self) -> Move | None:
        if self.situation.declined:
            return self.stay
        if self._wants_a_yes:
            return replace(self.stay, leave=True)
        harmless = [way for way in self.ways if not self.graph.leads_to_change(way)]
        confirming = len(harmless) < len(self.ways) and self.here not in self.questions.named
        if way := self._negative() or self._likeliest(harmless if confirming else []):
            return self._along(way)
        takes_anything = any(way.is_unconditional for way in harmless) or self.hearing.asked
        if confirming or (phrases.opens_with_no(self.message) and not takes_anything):
            return replace(self.stay, leave=True)
        return None

    def by_values(self) -> Move | None:
        given = self.hearing.values
        if self.hearing.changed or (given and self.here in self.questions.named):
            return self.stay
        known = self.progress.answers | given
        if given and self.ways and (way := self.questions.way_for(self.here, known)):
            return self._along(way)
        # "Ana Lee, and make it Friday" may answer a free question as well.
        takes_words = not self.hearing.asked and any(map(_samples, self.ways))
        if (takes_words and not phrases.is_brief(self.message)) or _opens_with_yes(self.message):
            return None
        return self.stay if given else None

    def _back_to_change(self) -> Move | None:
        name = self.hearing.named_for_change()
        if not name or name in self.hearing.values:
            return None
        path = self.progress.path
        asking = [path[place] for place in self.questions.places_of(name, path)]
        return Move(self.offer.key, asking[:1]) if asking else None

    def _most_alike(self, negated: bool) -> Transition | None:
        fitting = [
            (fit.score, way)
            for way, fit in self.offer.exit_fits
            if fit.applies
            and not (negated and self.graph.leads_to_change(way))
            # "I'll take that one" is no choice while the value is missing and buttons offer it.
            and not (way.buttons and self._collects(way))
        ]
        return max(fitting, key=lambda pair: pair[0])[1] if fitting else None
