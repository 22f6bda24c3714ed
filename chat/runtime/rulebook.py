"""The engine's `Rulebook` port, over SQL and Milvus."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.db.models import Q

from chat.concurrency.loop import blocking, searching
from chat.engine.canned import OBSTACLES, obstacles_in
from chat.engine.situation import Basics
from guidelines.index.embedders.base import Vectors
from guidelines.models import Agent
from guidelines.search.finder import Finder, Unread, from_memory, live_finder
from guidelines.search.ranking import Fit, Query
from guidelines.search.searching import Search
from guidelines.specs import (
    AgentSpec,
    CannedSpec,
    GuidelineSpec,
    Ref,
    SafeguardSpec,
    Spec,
    ToolSpec,
    Wording,
)
from guidelines.text.masking.marks import taking_marks

P = ParamSpec("P")
T = TypeVar("T")


async def recalled(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `blocking`, for what a finder remembers. Most turns then need no thread."""
    try:
        return from_memory(partial(function, *args, **kwargs))
    except Unread:
        return await blocking(function, *args, **kwargs)


async def open_rulebook(agent: Agent) -> "StoredRulebook":
    """The live rulebook, as of when the `agent` row was read."""
    return await recalled(StoredRulebook, live_finder(agent))


class StoredRulebook:
    """Serves one turn. Give it a finder with an overlay to try a draft or an earlier version."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder
        self.basics = finder.remember("basics", self._read_basics)
        self._vectors: dict[Any, Vectors] = {}

    @cached_property
    def _search(self) -> Search:
        return Search(self.finder, self._vectors)

    def vectors(self, query: Query) -> Vectors:
        return self._search.embedded(query)

    def _read_basics(self) -> Basics:
        finder = self.finder
        contents = finder.contents
        always = contents.all("guidelines", always_check=True, enabled=True, journey="")
        named = Q(*(("template__contains", name) for name in OBSTACLES), _connector=Q.OR)
        stored = contents.rows("canned_responses").filter(template__contains="std").filter(named)
        keys = [*stored.values_list("key", flat=True)]
        keys += [ref.key for ref in contents.overlay if ref.section == "canned_responses"]
        responses = contents.many("canned_responses", keys).values()
        agent = contents.settings()
        safeguards: dict[str, list[SafeguardSpec]] = {}
        for safeguard in contents.all("safeguards", enabled=True):
            safeguards.setdefault(safeguard.tool, []).append(safeguard)
        return Basics(
            agent=agent,
            version=finder.agent.rulebook_version,
            has_journeys=finder.has_any("journeys"),
            condition_tokens=settings.CONDITION_TOKENS,
            always_checked=[rule for rule in always if not rule.after_tools],
            relations=contents.all("relations"),
            tools={tool.key: _taking_marks(tool, agent) for tool in contents.all("tools")},
            safeguards=safeguards,
            glossary=contents.all("glossary"),
            general_responses=self._unattached([r for r in responses if obstacles_in(r.template)]),
        )

    def _unattached(self, responses: Sequence[CannedSpec]) -> list[CannedSpec]:
        attached = self.finder.contents.referrers(response.ref for response in responses)
        return [response for response in responses if response.ref not in attached]

    @property
    def degraded(self) -> str:
        """For staff: what this turn had to do without, if anything."""
        return self._search.warning

    async def get(self, section: str, keys: Iterable[str]) -> dict[str, Any]:
        wanted = list(keys)
        return await recalled(self.finder.get, section, wanted) if wanted else {}

    async def referring_to(self, target: Ref) -> list[GuidelineSpec]:
        def read() -> list[GuidelineSpec]:
            contents = self.finder.contents
            refs = contents.referrers([target]).get(target, ())
            keys = sorted(ref.key for ref in refs if ref.section == "guidelines")
            return [rule for rule in contents.many("guidelines", keys).values() if rule.enabled]

        return await recalled(self.finder.remember, ("referring", target), read)

    async def nominate(
        self, section: str, query: Query, limit: int, domain: str | None = None
    ) -> list[Any]:
        return await searching(self._search.nominate, section, query, limit, domain)

    async def count_rules(self, domain: str | None) -> int:
        return await recalled(self.finder.count_rules, domain)

    async def every_rule(self, domain: str | None) -> list[GuidelineSpec]:
        return await recalled(self.finder.every_rule, domain)

    async def worth_showing(
        self, texts: Mapping[str, float], limit: int, domain: str | None
    ) -> list[GuidelineSpec]:
        return await searching(self._search.worth_showing, texts, limit, domain)

    async def unattached_responses(self, query: Query, limit: int) -> list[CannedSpec]:
        def search() -> list[CannedSpec]:
            nearest = self._search.nominate("canned_responses", query, limit * 8, readings=1)
            return self._unattached(nearest)[:limit]

        has_any = await recalled(self.finder.has_any, "canned_responses")
        return await searching(search) if has_any else []

    async def rank(self, query: Query, items: Sequence[Spec | Wording]) -> list[Fit]:
        return await searching(self._search.rank, query, items) if items else []


def _taking_marks(tool: ToolSpec, agent: AgentSpec) -> ToolSpec:
    parameters = taking_marks(tool.parameters, {*agent.mask, *agent.mask_patterns})
    return tool.model_copy(update={"parameters": parameters})
