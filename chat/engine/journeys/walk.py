"""Walks one journey for one turn. Whatever is proposed, it keeps to the graph's arrows."""

from collections import Counter
from itertools import pairwise
from typing import Any, Literal

from chat.engine import only_if
from chat.engine.journey_offers import Move, Offer
from chat.engine.journeys.answers import Hearing
from chat.engine.journeys.questions import Questions
from chat.engine.journeys.reuse import Reuse
from chat.engine.journeys.sourcing import establish
from chat.engine.situation import Situation
from chat.engine.values import Progress
from guidelines.text import phrases, templating
from journeys.inlining import Gate
from journeys.specs import END, START, State, Transition

# Where the walk has stopped: to speak, to run a tool, to have a branch judged, or for good.
Stop = Literal["chat", "tool", "branch", "end", "stuck"]
MOST_VISITS = 2  # of one state in one turn


class Walk:
    def __init__(self, situation: Situation, offer: Offer, move: Move, understands: bool) -> None:
        self.situation, self.graph, self.understands = situation, offer.graph, understands
        self.questions = Questions(offer.graph, situation)
        restarts = move.restart or phrases.is_restart(situation.turn.message)
        earlier = offer.progress or self._reopened(offer, move)
        self.progress = (not restarts and earlier) or Progress(key=offer.key)
        self.progress.asked &= offer.is_active
        self.progress.was_left = False
        situation.progress = self.progress
        self.reuse = Reuse(self.questions, self.progress)
        self.origin = self.here
        self.hearing = Hearing(self.questions, self.origin, dict(self.progress.answers))
        self.consent: list[str] = []  # the data-changing states that the customer agreed to
        self.visits: Counter[str] = Counter()
        self.ahead: list[str] = []  # what is left of the proposed path
        self.given: dict[str, Any] = {}  # the answers in this message
        self.spent: set[str] = set()  # those that a question has taken in this turn
        self.trail: dict[str, str] = {}  # after a correction, where each state led before
        self.remarks: list[State] = []  # said on the way
        if not move.aside:
            self._begin(move)

    def _reopened(self, offer: Offer, move: Move) -> Progress | None:
        """A journey that has just ended goes on only for an answer that has changed."""
        if not (ended := offer.ended) or not (move.reopens or self.understands):
            return None
        hearing = Hearing(self.questions, ended.path[-1], ended.answers)
        reported = hearing.checked(move.answers)
        is_changed = any(ended.answers.get(name, v) != v for name, v in reported.items())
        return ended if move.reopens or is_changed or hearing.changed else None

    @property
    def here(self) -> str:
        return self.progress.path[-1] if self.progress.path else START

    @property
    def state(self) -> State:
        return self.graph.states[self.here]

    @property
    def moved(self) -> bool:
        return bool(self.visits)

    @property
    def has_news(self) -> bool:
        return any(self.hearing.known.get(name) != value for name, value in self.given.items())

    def _begin(self, move: Move) -> None:
        graph, answers = self.graph, self.progress.answers
        wanted = self._wanted(move)
        self.given = self._answers_in(move, bool(wanted))
        changed = {n for n, v in self.given.items() if answers.get(n, v) != v} - self.hearing.asked
        places = {name: self._place_of(name) for name in changed}
        for name in [name for name, place in places.items() if self._is_settled(name, place)]:
            del self.given[name], places[name]
        answers |= self.given
        goes_back = (
            bool(wanted) and wanted[0] in self.progress.path and not self._is_next(wanted[0])
        )
        if earlier := [place for place in places.values() if place is not None]:
            self.reuse.reopen(places)
            self._correct_from(min(earlier))
            return
        if goes_back and (name := self._asked_again(wanted[0])):
            self.reuse.reopen([name])
            if name not in self.given:
                answers.pop(name, None)
            self._correct_from(self.progress.path.index(wanted[0]))
            return
        if goes_back:
            self._enter(wanted.pop(0))
        elif wanted and graph.route(self.here, wanted[0]) is None:
            goes_back = True
            self._back_to_reach(wanted[0])
        self.ahead = self._fill_gaps(wanted)
        if not goes_back and self.questions.named.get(self.here) in self.given:
            way = self._by_answer()
            if way and self.ahead[:1] != [way.target]:
                self.ahead = [way.target]
        if graph.kind(self.here) == "tool" and self.situation.declined and not changed:
            self.step_back()
        elif graph.confirms(self.here) and self.ahead:
            self._leave_confirmation(move, goes_back or bool(changed))
        answered = self.ahead and graph.kind(self.origin) == "chat" and not goes_back
        if answered and self.origin not in self.questions.named:
            answers[self.origin] = self.situation.turn.message

    def _asked_again(self, key: str) -> str:
        """The answer that going back to a state asks for."""
        if self.questions.was_passed(key, self.progress.path):
            name = self.hearing.named_for_change() or ""
            return name if name in self.questions.asked_only_within(key) else ""
        return self.questions.named.get(key, "")

    def _answers_in(self, move: Move, moves_on: bool) -> dict[str, Any]:
        hearing, named = self.hearing, set(self.questions.named.values())
        read = hearing.values | hearing.new_words
        if reported := hearing.checked(move.answers) if self.understands else {}:
            return {name: v for name, v in read.items() if name not in named} | reported
        if self.understands and not moves_on and phrases.is_question(hearing.message):
            return {name: v for name, v in read.items() if name not in named}
        if hearing.text and (move.is_answer or (self.understands and moves_on)):
            read[hearing.text_name] = hearing.text
        return read

    def _wanted(self, move: Move) -> list[str]:
        graph = self.graph
        wanted = [key for key in move.path if key in graph.states or key == END]
        if wanted[:1] == [self.here]:
            wanted = wanted[1:]
        # A model that reports a yes often names only the step after the change.
        changes = graph.confirms(self.here) if move.confirmed and self.understands else []
        if len(changes) == 1 and not (wanted and graph.route(self.here, wanted[0])):
            wanted.insert(0, changes[0])
        return wanted

    def _is_next(self, key: str) -> bool:
        return any(way.target == key for way in self.graph.exits(self.here))

    def _place_of(self, name: str) -> int | None:
        """Where in the path an answer was asked for, or else first used."""
        behind = list(enumerate(self.progress.path[:-1]))
        asking = self.questions.places_of(name, self.progress.path)
        tools = self.situation.basics.tools
        using = [
            n
            for n, key in behind
            if (tool := tools.get(self.graph.states[key].tool)) and name in tool.open_properties
        ]
        return next(iter(asking[-1:] + using), None)

    def _is_settled(self, name: str, place: int | None) -> bool:
        """What a change was made with stands. So does a proof, against a number said in passing."""
        since = [] if place is None else self.progress.path[place:-1]
        if any(map(self.graph.changes_data, since)):
            return True
        if not since or self.hearing.corrects or self.questions.is_personal(name):
            return False
        return self.graph.has_proved(since) or self.questions.was_passed(since[0], since)

    def _correct_from(self, place: int) -> None:
        """Walk on again from an earlier state, with the answers that still stand."""
        progress, graph = self.progress, self.graph
        undone = progress.path[place:]
        tools = [n for n, key in enumerate(undone) if graph.kind(key) == "tool"]
        first_tool = min(tools, default=len(undone))
        self.trail = dict(pairwise(undone[: first_tool + 1]))
        for n, key in enumerate(undone):
            progress.results.pop(graph.states[key].tool, None)
            for name in self.questions.asked_at(key):
                # What was asked after a look-up may have hung on its result.
                is_stale = n > first_tool and not self.questions.is_personal(name)
                if (is_stale and name not in self.given) or (
                    self.questions.is_polar(name) and graph.confirms(key)
                ):
                    progress.answers.pop(name, None)
        del progress.path[place:]
        self.situation.answer = "corrects"
        self._enter(undone[0])

    def _back_to_reach(self, target: str) -> None:
        """Another answer to an earlier question leads there."""
        for key in reversed(self.progress.path):
            if self.graph.kind(key) == "chat" and self.graph.route(key, target):
                self._enter(key)
                return
        if target == END:
            self._enter(END)

    def _fill_gaps(self, wanted: list[str]) -> list[str]:
        filled: list[str] = []
        for key in wanted:
            if (route := self.graph.route(filled[-1] if filled else self.here, key)) is None:
                break
            filled += route
        return filled

    def _leave_confirmation(self, move: Move, went_back: bool) -> None:
        graph = self.graph
        changes = filter(graph.changes_data, graph.before_next_question(self.ahead[0]))
        tools = self.situation.basics.tools
        if all(tools[graph.states[key].tool].confirm == "never" for key in changes):
            return
        was_asked = self.progress.asked and not self.situation.turn.is_out_of_turn
        vetoed = self.understands and phrases.is_refusal(self.situation.turn.message)
        if went_back or not was_asked or (vetoed and not move.confirmed):
            self.ahead = []
        elif move.confirmed and not vetoed:
            self.consent = graph.confirms(self.here)
        # Otherwise the tool is reached without consent, and the engine itself asks for a yes.

    def _enter(self, key: str) -> None:
        progress = self.progress
        if key in progress.path:
            for undone in progress.path[progress.path.index(key) :]:
                for name in {undone} | self.questions.asked_at(undone):
                    progress.answers.pop(name, None)
            del progress.path[progress.path.index(key) :]
            progress.answers |= {n: v for n, v in self.given.items() if n not in self.spent}
        progress.path.append(key)
        self.visits[key] += 1
        self.reuse.arrive(key)
        if self.graph.kind(key) == "chat":
            self.consent = []
        if key != END and not (self.state.tool or self.state.answer):
            establish(self.state, self.situation)

    def step_back(self) -> None:
        """To the latest question, or out of the journey if there was none."""
        path, graph = self.progress.path, self.graph
        questions = [
            key
            for place, key in enumerate(path)
            if graph.kind(key) == "chat"
            and not (graph.is_remark(key) or graph.has_proved(path[place:-1]))
        ]
        self.ahead = []
        self.spent |= {name for key in questions[-1:] for name in self.questions.asked_at(key)}
        self._enter(questions[-1] if questions else END)

    def take(self, way: Transition, *, has_failed: bool = False) -> None:
        if self.here != START and not has_failed:
            if self.state.tool or (self.state.answer and self._answer_here() is not None):
                establish(self.state, self.situation)
            self.spent |= self.questions.collected_by(way) if self.state.kind == "chat" else set()
        if self.ahead[:1] == [way.target]:
            self.ahead.pop(0)
        else:
            self.ahead = []
        self._enter(way.target)

    def advance(self) -> Stop:
        """Go on from a state that has just been entered, until something has to be done."""
        while self.here != END:
            if self.visits[self.here] > MOST_VISITS:
                return "stuck"
            kind = self.graph.kind(self.here)
            if kind == "tool":
                return "tool"
            if kind == "chat" and self._answer_here() is not None:
                kind, way = "fork", self._by_answer()
            else:
                way = self._past_question() if kind == "chat" else self.plain_exit()
            if way is None:
                return "chat" if kind == "chat" else "branch"
            self.take(way)
        return "end"

    def _usable(self) -> dict[str, Any]:
        """What an earlier question took in does not answer "please check the number"."""
        used = {name for key in self.progress.path[:-1] for name in self.questions.asked_at(key)}
        used = used - self.given.keys() | self.spent
        return {name: v for name, v in self.progress.answers.items() if name not in used}

    def _answer_here(self) -> Any:
        name = self.questions.named.get(self.here, "")
        if not (self.moved or name in self.given):
            return None
        # A yes that came too early or too late has been dropped from the path.
        if self.questions.is_polar(name) and self.graph.confirms(self.here) and not self.ahead:
            self.progress.answers.pop(name, None)
        return self._usable().get(name)

    def _proposed(self) -> Transition | None:
        """The arrow that a reasoner picked, or its twin if code has the say between them."""
        ways, every = self.open_exits(), self.graph.exits(self.here)
        picked = next((w for w in [*ways, *every] if self.ahead[:1] == [w.target]), None)
        if not picked or picked.on_failure:
            return None
        if picked.is_unconditional or picked.is_computed:
            plain = [way for way in [picked, *ways] if way.is_unconditional]
            return next(iter([*filter(self._holds, ways), *plain]), None)
        said = (picked.condition, picked.examples, picked.buttons)
        twins = [way for way in ways if (way.condition, way.examples, way.buttons) == said]
        return picked if picked in twins and not twins[0].only_if else next(iter(twins), None)

    def _by_answer(self) -> Transition | None:
        """The arrow out of a question whose answer is known, unless it has to be judged."""
        name, questions = self.questions.named[self.here], self.questions
        if way := next(filter(self._holds, self.open_exits()), None):
            return way
        ways = [way for way in self.open_exits() if not way.is_computed]
        if "enum" in questions.schemas.get(name, {}):
            value = self.progress.answers[name]
            if own := [way for way in ways if value in questions.values_on(way, name)]:
                return own[0]
            ways = [way for way in ways if not questions.values_on(way, name)] or ways
        if (proposed := self._proposed()) in ways:
            return proposed
        if not self.understands:
            ways = [way for way in ways if way.is_unconditional] or ways
            ways = [way for way in ways if questions.collected_by(way)] or ways
        if not ways:
            return Transition.model_construct(source=self.here, target=END)
        return ways[0] if len({way.target for way in ways}) == 1 else None

    def _past_question(self) -> Transition | None:
        """The arrow to take from a question that has no named answer yet, if any."""
        here, graph, way = self.here, self.graph, self._proposed()
        if graph.is_remark(here):
            self.remarks.append(self.state)
            return graph.exits(here)[0]
        if here in self.questions.named:
            if way and self.questions.collected_by(way) and self._needs_its_answer():
                return None
        elif self.moved and not way and (self.trail or not self.understands):
            earlier = [w for w in self.open_exits() if w.target == self.trail.get(here)]
            way = self.questions.way_for(here, self._usable())
            way = way if way in self.open_exits() and not way.is_computed else None
            if not (way or self.questions.asked_at(here)):
                way = next(iter(earlier), None)
        if not self.moved:
            return way
        # A confirmation has to be put, and so has the last word of a journey.
        if way and (graph.leads_to_change(way) or (way.target == END and graph.is_last(here))):
            return None
        return way

    def _needs_its_answer(self) -> bool:
        """In an older journey a model may fill in the argument later, unless a branch reads it."""
        field = f"journey.{self.questions.named[self.here]}"
        is_read = any(field in way.condition for way in self.graph.journey.transitions)
        return bool(self.state.answer) or is_read or not self.understands

    def plain_exit(self) -> Transition | None:
        """The arrow out of a fork or a finished tool state, unless it has to be judged."""
        if way := next(filter(self._holds, self.open_exits()), None):
            return way
        ways = [way for way in self.open_exits() if not way.is_computed]
        if not ways:
            return Transition.model_construct(source=self.here, target=END)
        is_alone = (
            sum(not (w.is_computed or w.on_failure) for w in self.graph.exits(self.here)) == 1
        )
        if is_alone or all(way.is_unconditional for way in ways):
            return ways[0]
        # What was proposed before a tool ran cannot have weighed its result.
        informed = not any(self.graph.kind(key) == "tool" for key in self.visits)
        return next((w for w in ways if informed and self.ahead[:1] == [w.target]), None)

    def open_exits(self) -> list[Transition]:
        return [way for way in self._allowed() if not way.on_failure]

    def failure_exit(self) -> Transition | None:
        return next((way for way in self._allowed() if way.on_failure), None)

    def _allowed(self) -> list[Transition]:
        ways = self.graph.exits(self.here)
        return [w for w in ways if only_if.judged(self.situation, w.only_if, in_journey=True)]

    def _holds(self, way: Transition) -> bool:
        """Whether this is an arrow that code decides, and it is to be taken."""
        if isinstance(way, Gate):
            return way.facts <= self.situation.facts.keys()
        if not way.condition:
            return way.is_computed  # by its check, which an open arrow has passed
        try:
            fields = self.situation.fields(in_journey=True)
            return way.is_computed and self.situation.render(way.condition, fields) == "True"
        except templating.Unusable:
            return False
