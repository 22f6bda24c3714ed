"""The live rulebook beside a draft: which turns could differ, and what each side answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chat.concurrency import loop
from chat.engine import recall
from chat.engine import recall_journeys as journeys
from chat.engine.situation import Situation
from chat.engine.turn import UNATTACHED_RESPONSES
from chat.engine.values import Turn
from chat.engine.widening import widen
from chat.models import TurnRecord
from chat.runtime import reasoners
from chat.runtime.rulebook import StoredRulebook
from chat.workbench.impact.reach import reach_of
from chat.workbench.impact.replay import Answer, as_recorded, replay
from chat.workbench.impact.vectors import vectors_for
from chat.workbench.past import turn_of
from guidelines.contents import Contents
from guidelines.models.history import Draft
from guidelines.search.finder import Finder
from guidelines.search.ranking import POOL, Query
from guidelines.specs import Ref
from guidelines.writes.drafts import contents_of

MOST_IN_MEMORY = 5000  # guidelines; up to here an exact search is quicker than asking Milvus


@dataclass(frozen=True)
class Shown:
    """What a model is given in one turn."""

    items: list[Ref]
    details: list[Any]  # whatever else shapes its prompts
    further: list[Ref]  # rules whose conditions it reads beside those items


class Side(StoredRulebook):
    """A rulebook that is handed the vectors of the turns at hand."""

    def __init__(self, contents: Contents, exact: bool, vectors: dict[Any, Any]) -> None:
        super().__init__(Finder(contents, exact=exact))
        self._vectors = vectors
        self.reasoner = loop.run(reasoners.for_rulebook(self))

    def query(self, turn: Turn) -> Query:
        situation = Situation(turn, self.basics, 0)
        return recall.query_for(situation, understands=self.reasoner.understands)

    def pool(self, turn: Turn, query: Query) -> list[Ref]:
        """What the search nominates. Without a model, all of it sways each verdict."""
        return [
            item.ref
            for section, size in (("guidelines", POOL), ("journeys", journeys.POOL))
            for item in self.finder.nearest(section, self.vectors(query), size, turn.domain)
        ]

    async def shown_to_model(self, turn: Turn, query: Query) -> Shown:
        situation = Situation(turn, self.basics, 0)
        rules, offers = await recall.recall(
            situation, self, query, recall.CANDIDATES, with_exits=False
        )
        items = [
            *(candidate.rule for candidate in rules),
            *(offer.graph.journey for offer in offers),
            *await self.unattached_responses(query, UNATTACHED_RESPONSES),
        ]
        terms = await recall.recall_terms(situation, self, query)
        further = await widen(situation, self, rules, offers)
        is_whole = not situation.trace.left_out
        return Shown(
            [item.ref for item in items],
            [*(c.via for c in rules), *(t.dump() for t in terms), is_whole],
            [rule.ref for rule in further],
        )


class Comparison:
    def __init__(self, draft: Draft) -> None:
        stored = Contents(draft.agent)
        exact = stored.rows("guidelines").count() <= MOST_IN_MEMORY
        self._vectors: dict[Any, Any] = {}
        self.live = Side(stored, exact, self._vectors)
        self.draft = Side(contents_of(draft.agent, draft), exact, self._vectors)
        self.reach = reach_of(self.live, self.draft)

    @property
    def uses_model(self) -> bool:
        return self.live.reasoner.understands or self.draft.reasoner.understands

    def load(self, records: Sequence[TurnRecord], *, for_ranking: bool = True) -> list[Turn]:
        """Rebuild a batch of turns, and have their vectors ready."""
        turns = [turn_of(record) for record in records]
        queries = [self.live.query(turn) for turn in turns]
        self._vectors.clear()
        self._vectors.update(vectors_for(records, queries, for_ranking=for_ranking))
        return turns

    def could_differ(self, turn: Turn) -> bool:
        """False only if the turn would read the same under both rulebooks.

        Any edit to a large rulebook can swap the last few unchanged conditions that there is
        room for. That alone does not count, or every turn would be put to the model.
        """
        query = self.live.query(turn)
        if self.reach.everything or self.reach.is_open_in(turn.state):
            return True
        if self.reach.rereads and query != self.draft.query(turn):
            return True
        if not self.uses_model:
            pool = self.live.pool(turn, query)
            return not self.reach.items.isdisjoint(pool) or pool != self.draft.pool(turn, query)
        before, after = (loop.run(s.shown_to_model(turn, query)) for s in (self.live, self.draft))
        if (before.items, before.details) != (after.items, after.details):
            return True
        return not self.reach.items.isdisjoint([*before.items, *before.further, *after.further])

    async def answer(self, side: Side, record: TurnRecord, turn: Turn) -> Answer:
        return await replay(
            record, turn, side, side.reasoner, [self.live.finder, self.draft.finder]
        )

    async def answers(self, record: TurnRecord, turn: Turn) -> tuple[Answer, Answer]:
        """Live and draft. A draft that repeats what the live rules really said needs no more."""
        after = await self.answer(self.draft, record, turn)
        said = None if self.uses_model else as_recorded(record, self.live)
        if said and not said.differs_from(after):
            return said, after
        return await self.answer(self.live, record, turn), after
