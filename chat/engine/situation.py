"""What is known so far in a turn. Each stage reads it and adds to it."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from chat.engine.trace import JourneyStatus, ToolCall, Trace
from chat.engine.values import Answer, Need, Progress, StaffRequest, State, Turn
from guidelines.specs import (
    AgentSpec,
    CannedSpec,
    GuidelineSpec,
    RelationSpec,
    SafeguardSpec,
    TermSpec,
    ToolSpec,
)
from guidelines.text import phrases, templating
from guidelines.text.formats import Locale


@dataclass(frozen=True)
class Basics:
    """The parts of a rulebook that no search is needed for."""

    agent: AgentSpec
    version: int = 0
    has_journeys: bool = False
    condition_tokens: int = 0  # the room for conditions in a prompt; with none, only candidates
    always_checked: list[GuidelineSpec] = field(default_factory=list)
    relations: list[RelationSpec] = field(default_factory=list)
    tools: dict[str, ToolSpec] = field(default_factory=dict)
    safeguards: dict[str, list[SafeguardSpec]] = field(default_factory=dict)  # by tool
    glossary: list[TermSpec] = field(default_factory=list)
    # Canned responses that belong to no rule and use a field such as std.missing_params.
    general_responses: list[CannedSpec] = field(default_factory=list)

    @cached_property
    def changing_tools(self) -> set[str]:
        return {key for key, tool in self.tools.items() if tool.changes_data}

    @cached_property
    def meanings(self) -> dict[str, str]:
        return {term.name: term.description for term in self.glossary}

    @cached_property
    def term_names(self) -> list[tuple[TermSpec, list[str]]]:
        return [(t, [phrases.plain(name) for name in (t.name, *t.synonyms)]) for t in self.glossary]

    @cached_property
    def _relations_by_end(self) -> dict[str, list[RelationSpec]]:
        found: dict[str, list[RelationSpec]] = {}
        for relation in self.relations:
            found.setdefault(relation.source, []).append(relation)
            found.setdefault(relation.target, []).append(relation)
        return found

    def targets(self, kind: str, source: str) -> list[str]:
        related = self._relations_by_end.get(source, ())
        return [r.target for r in related if r.kind == kind and r.source == source]

    def sources(self, kind: str, target: str) -> list[str]:
        related = self._relations_by_end.get(target, ())
        return [r.source for r in related if r.kind == kind and r.target == target]


@dataclass(frozen=True)
class Response:
    """A canned response with its fields filled in."""

    key: str
    text: str
    rule: str = ""  # empty when it belongs to none


@dataclass
class Situation:
    turn: Turn
    basics: Basics
    deadline: float  # on time.monotonic()
    trace: Trace = field(default_factory=Trace)
    terms: list[TermSpec] = field(default_factory=list)
    active: list[GuidelineSpec] = field(default_factory=list)
    holding: list[GuidelineSpec] = field(default_factory=list)  # carried out, and still applying
    over_limit: list[GuidelineSpec] = field(default_factory=list)  # applying, but not carried out
    ambiguous: list[GuidelineSpec] = field(default_factory=list)  # the customer must pick one
    weighed_tools: set[str] = field(default_factory=set)  # put to the reasoner already
    needs: list[Need] = field(default_factory=list)
    responses: list[Response] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # for the model, on its earlier answers
    outer_calls: list[ToolCall] = field(default_factory=list)  # for a specialist: the agent's
    is_guess: bool = False  # `active` holds the likely rules, as the match is still running
    is_unprompted: bool = False  # the agent speaks first, and `active` is the news alone
    handoff: str = ""  # why a person must take over
    # Specialists share these three with the agent.
    must_say: list[str] = field(default_factory=list)  # sent to the customer word for word
    new_requests: list[StaffRequest] = field(default_factory=list)
    withdrawn: set[int] = field(default_factory=set)  # numbers of `before.requests`
    answer: Answer = "unclear"  # to `awaiting_yes`
    # Judges the rules that waited for these tools, on the results that a situation holds.
    take_in_results: Callable[["Situation", Sequence[str]], Awaitable[None]] | None = None

    progress: Progress | None = None  # of the journey that this turn follows
    journey_status: JourneyStatus = "active"
    is_correctable: bool = False  # it has finished, but nothing was done with its answers
    journey_tools: frozenset[str] = frozenset()
    steps: list[GuidelineSpec] = field(default_factory=list)  # its states that direct the reply
    buttons: list[str] = field(default_factory=list)
    step_tool: str = ""  # the tool of the state being carried out
    step_arguments: dict[str, Any] = field(default_factory=dict)  # from that state's sources
    consented: bool = False  # and whether its confirmation has just been agreed to
    hint: str = ""  # why its question is put again
    hint_options: list[str] = field(default_factory=list)  # those that the hint refers to
    silent_end: bool = False  # it ended, or was left, with no state to say so

    @property
    def directives(self) -> list[GuidelineSpec]:
        """All that the reply must follow."""
        return self.active + self.steps

    @property
    def binding(self) -> list[GuidelineSpec]:
        """What the turn must not go against, though it has nothing of theirs to say."""
        return self.holding + self.over_limit

    @property
    def in_force(self) -> list[GuidelineSpec]:
        return self.directives + self.binding

    @property
    def calls(self) -> list[ToolCall]:
        """All of this turn's."""
        return self.outer_calls + self.trace.tool_calls

    @cached_property
    def now(self) -> datetime:
        return self.turn.now or datetime.now(UTC)

    def tell(self, text: str) -> None:
        if text not in self.must_say:
            self.must_say.append(text)

    def warn(self, warning: str) -> None:
        if warning not in self.trace.warnings:
            self.trace.warnings.append(warning)

    @property
    def agent(self) -> AgentSpec:
        return self.basics.agent

    @property
    def before(self) -> State:
        return self.turn.state

    @cached_property
    def facts(self) -> dict[str, Any]:
        """What journeys have established in this conversation."""
        return dict(self.before.facts)

    @cached_property
    def fact_answers(self) -> dict[str, dict[str, Any]]:
        return dict(self.before.fact_answers)

    @cached_property
    def language(self) -> str:
        return self.agent.language or phrases.language_of(self.turn.said_by_customer())

    @property
    def locale(self) -> Locale:
        return Locale(self.language, self.now.tzinfo or UTC)

    def render(self, template: str, fields: dict[str, Any]) -> str:
        """With amounts and dates as this customer reads them. Raises `templating.Unusable`."""
        return templating.render(template, fields, self.locale)

    def phrase(self, name: str, **fields: str) -> str:
        return phrases.PHRASES[name][self.language].format(**fields)

    @cached_property
    def awaiting_yes(self) -> Need | None:
        return next((need for need in self.before.needs if not need.missing), None)

    @property
    def approved(self) -> Need | None:
        """The call that the customer was asked about and has now agreed to."""
        agrees = self.answer == "agrees" and not self.turn.is_out_of_turn
        return self.awaiting_yes if agrees else None

    @property
    def declined(self) -> Need | None:
        return self.awaiting_yes if self.answer == "declines" else None

    def last_call(self, tool: str) -> ToolCall | None:
        return next((call for call in reversed(self.trace.tool_calls) if call.tool == tool), None)

    def succeeded(self, tool: str) -> bool:
        return any(call.tool == tool and call.status == "ok" for call in self.trace.tool_calls)

    def results(self) -> dict[str, Any]:
        """This turn's results, and earlier ones of tools that this turn was not meant to use."""
        due = {tool for rule in self.directives for tool in rule.tools}
        earlier = {tool: data for tool, data in self.before.results.items() if tool not in due}
        return earlier | {c.tool: c.result for c in self.trace.tool_calls if c.status == "ok"}

    def fields(self, *, in_journey: bool = False) -> dict[str, Any]:
        """The facts that templates read. A journey's own results outlast a side question's."""
        record, progress = self.turn.customer.record(), self.progress
        return {
            "std": {
                "agent": {"name": self.agent.name},
                "customer": record | {"metadata": record},
                "glossary": self.basics.meanings,
                "variables": self.turn.variables,
                "memories": self.turn.memories or None,
            },
            "tools": self.results() | (progress.results if progress and in_journey else {}),
            "journey": (progress.answers if progress else {}) | self.facts,
        }

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            spent = time.perf_counter() - began
            self.trace.timings[stage] = round(self.trace.timings.get(stage, 0) + spent, 4)
