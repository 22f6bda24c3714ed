"""Which answer each of a journey's questions collects, and what form that answer has."""

from collections import Counter
from functools import cached_property
from typing import Any

from chat.engine.extraction import Words, is_recognisable, kind_of, only_value
from chat.engine.schemas import types_of
from chat.engine.situation import Situation
from chat.engine.values import Progress
from guidelines.specs import ToolSpec
from guidelines.text import phrases
from guidelines.text.values.free_text import is_for_a_name
from journeys.graph import Graph
from journeys.specs import START, Answer, Transition

# A value in fewer of an arrow's examples than this was only mentioned in passing.
USUAL = 1 / 3
Schema = dict[str, Any]


def schema_of(answer: Answer) -> Schema:
    if answer.kind == "choice":
        return {"enum": answer.options}
    if answer.kind in ("number", "amount"):
        return {"type": "number"}
    if answer.kind == "code" and answer.pattern:
        return {"pattern": answer.pattern}
    return {"type": "string"} if answer.kind == "text" else {"format": answer.kind}


class Questions:
    """A step that names no answer may still ask for a tool's argument, as in older journeys."""

    def __init__(self, graph: Graph, situation: Situation) -> None:
        self.graph, self.situation = graph, situation
        self.declared = {s.answer.name: s.answer for s in graph.states.values() if s.answer}
        self._values: dict[str, dict[str, Any]] = {}

    def _tool_at(self, key: str) -> ToolSpec | None:
        return self.situation.basics.tools.get(self.graph.states[key].tool)

    @cached_property
    def _unsourced(self) -> dict[str, Schema]:
        return {
            name: schema
            for key, state in self.graph.states.items()
            if (tool := self._tool_at(key))
            for name, schema in tool.open_properties.items()
            if name not in state.arguments and name not in self.declared
        }

    @cached_property
    def schemas(self) -> dict[str, Schema]:
        """Of all that can be picked out of a message; free text cannot."""
        every = self._unsourced | {name: schema_of(a) for name, a in self.declared.items()}
        return {name: schema for name, schema in every.items() if is_recognisable(schema)}

    @cached_property
    def _whole_numbers(self) -> set[str]:
        """The answers that go to an integer argument."""
        return {
            source.field.removeprefix("journey.") if (source := state.arguments.get(name)) else name
            for key, state in self.graph.states.items()
            if (tool := self._tool_at(key))
            for name, schema in tool.open_properties.items()
            if types_of(schema) - {"null"} == {"integer"}
        }

    def span(self, name: str) -> tuple[str, str]:
        answer = self.declared.get(name)
        return answer.span(self.situation.now.date()) if answer else ("", "")

    def fault(self, name: str, value: Any) -> tuple[str, str] | None:
        """Why a value of the right kind will not do: the phrase that says so, and the limit."""
        if isinstance(value, str):
            return self._fault_in_span(name, value)
        if type(value) not in (int, float):
            return None
        if name in self._whole_numbers and value != int(value):
            return "unfit_number", ""
        if answer := self.declared.get(name):
            lowest = 0 if answer.minimum is None else answer.minimum
            if value < lowest:
                return "too_low", f"{lowest:,.15g}"
            if answer.maximum is not None and value > answer.maximum:
                return "too_high", f"{answer.maximum:,.15g}"
        return None

    def _fault_in_span(self, name: str, value: str) -> tuple[str, str] | None:
        first, last = self.span(name)
        is_early, is_late = value < first, value > last > ""
        if not (is_early or is_late):
            return None
        kind = self.declared[name].kind
        if kind == "time" and first > last > "" and not (is_early and is_late):
            return None  # from 18:00 to 02:00
        return (f"too_early_{kind}", first) if is_early else (f"too_late_{kind}", last)

    @cached_property
    def named(self) -> dict[str, str]:
        """The one answer that a state collects, by the state's key."""
        named = {}
        for key, state in self.graph.states.items():
            own = key.rpartition("/")[2]
            schema = self._unsourced.get(own)
            if state.answer:
                named[key] = state.answer.name
            elif state.kind == "chat" and schema is not None and not self.graph.is_last(key):
                can_be_said = is_recognisable(schema) or types_of(schema) <= {"string", "null"}
                if can_be_said:
                    named[key] = own
        return named

    def is_polar(self, name: str) -> bool:
        """A yes or no, which is good only for the question that was just put."""
        return any(phrases.is_yes(str(o)) for o in self.schemas.get(name, {}).get("enum", []))

    def sums_up(self, said: str, progress: Progress) -> bool:
        """Whether these words are the journey's last question, and repeat its answers."""
        graph, given = self.graph, self.declared.keys() & progress.answers.keys()
        here = progress.path[-1]
        ahead = set(graph.reachable([here])) - {here}
        if any(graph.kind(key) == "chat" and not graph.is_last(key) for key in ahead):
            return False
        shown = sum(
            self.declared[name].kind in ("date", "time", "amount")  # filters reword these
            or phrases.plain(str(progress.answers[name])) in phrases.plain(said)
            for name in given
        )
        has_change = any(map(graph.changes_data, [*progress.path, *ahead]))  # that has its own yes
        return shown >= min(2, len(given)) > 0 and not has_change

    def is_personal(self, name: str) -> bool:
        return kind_of(self.schemas.get(name, {})) in ("email", "phone") or is_for_a_name(name)

    def asked_within(self, step: str) -> set[str]:
        """The answers of the journey that a step runs; with no step, all of them."""
        return {name for key, name in self.named.items() if not step or key.startswith(f"{step}/")}

    def asked_only_within(self, step: str) -> set[str]:
        outside = {name for key, name in self.named.items() if not key.startswith(f"{step}/")}
        return self.asked_within(step) - outside

    def was_passed(self, step: str, path: list[str]) -> bool:
        """Whether a step did not run its journey, because the facts were known."""
        return f"{step}//done" in path and f"{step}/{START}" not in path

    def places_of(self, name: str, path: list[str]) -> list[int]:
        """Where an answer was asked for, or lent by a step that was passed."""
        return [
            place
            for place, key in enumerate(path[:-1])
            if name in self.asked_at(key)
            or (self.was_passed(key, path) and name in self.asked_only_within(key))
        ]

    def values_in(self, text: str) -> dict[str, Any]:
        if text not in self._values:
            words = Words(text, self.situation)
            found = {name: only_value(words.find(s)) for name, s in self.schemas.items()}
            self._values[text] = {name: v for name, v in found.items() if v is not None}
        return self._values[text]

    def asked_at(self, state: str) -> set[str]:
        if self.graph.kind(state) != "chat":
            return set()
        if state in self.named:
            return {self.named[state]}
        return {name for way in self.graph.exits(state) for name in self.collected_by(way)}

    def collected_by(self, way: Transition) -> set[str]:
        """What a customer gives by taking this arrow. One such as "I have none" gives nothing."""
        if way.on_failure:
            return set()
        if name := self.named.get(way.source):
            return set() if self._is_side_exit(way, name) else {name}
        if samples := way.buttons + way.examples:
            counts = Counter(name for sample in samples for name in self.values_in(sample))
            usual = {name for name, count in counts.items() if count >= USUAL * len(samples)}
            usual |= {name for button in way.buttons for name in self.values_in(button)}
            return usual - self.declared.keys()
        tools = map(self._tool_at, self.graph.before_next_question(way.target)[:1])
        required = {name for tool in filter(None, tools) for name in tool.required}
        guessed = self.schemas.keys() - self.declared.keys()
        return set() if self.graph.leads_to_change(way) else required & guessed

    def _is_side_exit(self, way: Transition, name: str) -> bool:
        ways = [w for w in self.graph.exits(way.source) if not w.on_failure]
        if way.is_unconditional or way.is_computed or self.values_on(way, name):
            return False
        main = [w for w in ways if w.is_unconditional or self.values_on(w, name)]
        declines = (phrases.is_refusal, phrases.is_unsure)
        main = main or [
            w for w in ways if not any(test(s) for test in declines for s in w.buttons + w.examples)
        ]
        return way.target not in {w.target for w in main[:1] + [w for w in main if w.buttons]}

    def values_on(self, way: Transition, name: str) -> list[Any]:
        """The values of an answer that an arrow's buttons, examples or condition show."""
        if way.is_computed or not (schema := self.schemas.get(name)):
            return []
        samples = way.buttons + way.examples
        texts = samples or ([way.condition] if "enum" in schema else [])
        return [value for text in texts for value in self.values_said(text, name)]

    def values_said(self, text: str, name: str) -> list[Any]:
        found = Words(text, self.situation).find(self.schemas[name], is_asked=self.is_polar(name))
        return [each.value for each in found if each.value is not None]

    def way_for(self, state: str, known: dict[str, Any]) -> Transition | None:
        """The arrow out of a chat state that these values answer, if just one does."""
        ways = [
            way
            for way in self.graph.exits(state)
            if (names := self.collected_by(way)) and names <= known.keys()
        ]
        if len({way.target for way in ways}) > 1:
            ways = [way for way in ways if self._shows(way, known)]
        return ways[0] if len({way.target for way in ways}) == 1 else None

    def _shows(self, way: Transition, known: dict[str, Any]) -> bool:
        found = map(self.values_in, way.buttons + way.examples)
        return any(values and all(known.get(k) == v for k, v in values.items()) for values in found)
