"""Finds an agent's items for a turn. Milvus nominates; SQL says what the items are now."""

import hashlib
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from functools import partial
from itertools import accumulate, groupby
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache, TTLCache

from guidelines import sections
from guidelines.contents import Contents
from guidelines.index import current, lite, outbox, vectors, words
from guidelines.index.embedders.base import Vectors
from guidelines.index.embedders.english import EnglishEmbedder
from guidelines.index.store import Store
from guidelines.models import Agent
from guidelines.models.batches import batches
from guidelines.search.ranking import Profile, nomination_vector
from guidelines.search.survey import Specimens, Survey
from guidelines.specs import Ref, Spec, Wording

T = TypeVar("T")
Scored = list[tuple[float, Spec]]

# Rows that wait to be indexed are searched in memory: the first by meaning, the rest by keyword.
MOST_WAITING = 500
WAITING_TEXTS = 300
WAITING_BY_WORDS = 10
FEW = 200  # items that can be compared one by one
MANY = 10_000  # items that make an agent a large part of its partition
SURVEYED = 1000  # rules; of a larger rulebook, Milvus picks as many
SURVEY_FOR = 600  # seconds
SHORT_BACKLOG = 50
REMEMBERED = 20_000
ANSWERS = 1000
ANSWERS_FOR = 60  # seconds
RECHECK_AFTER = 1.0  # seconds; only a repair adds jobs without a new version of the rulebook

_finders: LRUCache[int, "Finder"] = LRUCache(64)
_lock = threading.Lock()
_memory_only = ContextVar("memory_only", default=False)


class Unread(Exception):
    """A finder would have to ask the database."""


def from_memory(function: Callable[[], T]) -> T:
    """Run what reads through `remember` and `get` alone, or raise `Unread`."""
    token = _memory_only.set(True)
    try:
        return function()
    finally:
        _memory_only.reset(token)


def live_finder(agent: Agent) -> "Finder":
    """The shared finder for the version of the rulebook that this `agent` row was read at."""
    with _lock:
        finder = _finders.get(agent.pk)
        if finder is None or finder.agent.stamp != agent.stamp:
            finder = _finders[agent.pk] = Finder(Contents(agent))
        return finder


class Finder:
    """Remembers what it reads, so it serves one version of one rulebook.

    With `exact`, every item is compared in memory and Milvus is left alone.
    """

    def __init__(self, contents: Contents, *, exact: bool = False) -> None:
        self.contents = contents
        self.agent = contents.agent
        self.exact = exact or lite.out_of_reach()
        self._memo: dict[Hashable, Any] = {}
        self._by_pk: dict[tuple[str, int], Spec | None] = {}
        self._pks: dict[Ref, int] = {}
        self._answers: TTLCache[Hashable, list[Any]] = TTLCache(ANSWERS, ANSWERS_FOR)
        self._surveys: TTLCache[Hashable, Survey] = TTLCache(16, SURVEY_FOR)
        self._caught_up: dict[str, float] = {}

    def remember(self, name: Hashable, read: Callable[[], T]) -> T:
        memo = self._memo = self._memo if len(self._memo) < REMEMBERED else {}
        if name not in memo:
            if _memory_only.get():
                raise Unread
            memo[name] = read()
        return memo[name]

    def all(self, section: str, **equal: Any) -> list[Any]:
        return self.remember(
            ("all", section, *equal.items()), lambda: self.contents.all(section, **equal)
        )

    def get(self, section: str, keys: Iterable[str]) -> dict[str, Any]:
        """Each item is read once, whichever others it is asked for with."""
        wanted = list(keys)
        known = self._by_key(section)
        if unread := [key for key in wanted if key not in known]:
            if _memory_only.get():
                raise Unread
            known.update(dict.fromkeys(unread) | self.contents.many(section, unread))
        return {key: known[key] for key in wanted if known[key]}

    def _by_key(self, section: str) -> dict[str, Any]:
        return self.remember(("by key", section), dict)

    def has_any(self, section: str) -> bool:
        return bool(sections.find(section)) and self.remember(
            ("any", section),
            lambda: bool(self._overlaid(section)) or self.contents.rows(section).exists(),
        )

    def count_rules(self, domain: str | None) -> int:
        """How many guidelines a search could find."""

        def count() -> int:
            rows = self.contents.rows("guidelines").filter(**_searchable_rules(domain))
            keys = (ref.key for ref in self._overlaid("guidelines"))
            hidden = sum(rows.filter(key__in=batch).count() for batch in batches(keys))
            return rows.count() - hidden + len(self._searchable(self._edits("guidelines"), domain))

        return self.remember(("count of rules", domain), count)

    def every_rule(self, domain: str | None) -> list[Any]:
        return self.remember(
            ("every rule", domain),
            lambda: self.contents.all("guidelines", **_searchable_rules(domain)),
        )

    def survey(self, domain: str | None, store: Store, *, may_search: bool = True) -> Survey | None:
        """None if it would take Milvus, and `may_search` is off."""
        is_behind = len(self._waiting("guidelines")) > SHORT_BACKLOG
        name = (domain, store, store.generation.revision, is_behind)
        with _lock:
            if survey := self._surveys.get(name):
                return survey
        # Reading every rule of a long backlog would embed them all while a customer waits.
        is_whole = self.count_rules(domain) <= SURVEYED and not is_behind
        if not (is_whole or may_search):
            return None
        specimens = Specimens(partial(vectors.of_words, store.prompt_embedder))
        if is_whole:
            rules = self.every_rule(domain)
        else:
            ways = specimens.directions()
            rules = self.nearest("guidelines", ways, SURVEYED // len(ways), domain, store=store)
        survey = Survey.of(rules, self.profiles(rules, store), specimens, is_whole=is_whole)
        with _lock:
            self._surveys[name] = survey
        return survey

    def nearest(
        self,
        section: str,
        queries: Vectors,
        limit: int,
        scope: str | None = None,
        *,
        store: Store | None = None,
        texts: Sequence[str] = (),
    ) -> list[Any]:
        """The `limit` nearest searchable items for each query vector, merged.

        With `texts`, which the vectors stand for, a long backlog is searched by keyword too.
        """
        if not self.has_any(section):
            return []
        store = store or current.store()
        if self.exact:
            return _merged(limit, self._in_memory(section, queries, limit, scope, store))
        # Asked before searching: an answer is kept only if the index had caught up by then.
        waiting = self._waiting(section)
        made = store.generation
        asked = (
            section,
            scope,
            limit,
            store,
            made.revision,
            hashlib.sha1(queries.tobytes()).digest(),
        )
        with _lock:
            answer = None if waiting else self._answers.get(asked)
        if answer is not None:
            return list(answer)
        specs = self._searchable(self._read(section, waiting).values(), scope)
        sizes = accumulate(len(self.wording(spec).texts) for spec in specs)
        embedded = specs[: max(1, sum(size <= WAITING_TEXTS for size in sizes))]
        answer = _merged(
            limit,
            self._from_milvus(section, queries, limit, scope, store),
            self._in_memory(section, queries, limit, scope, store),
            _scored(embedded, self._matrix(embedded, store), queries, limit),
        )
        if not waiting:
            with _lock:
                self._answers[asked] = list(answer)
        elif texts and (len(embedded) < len(specs) or len(waiting) == MOST_WAITING):
            answer += self.by_words(section, texts, WAITING_BY_WORDS, scope)
        return list({spec.ref: spec for spec in answer}.values())

    def by_words(
        self, section: str, texts: Sequence[str], limit: int, scope: str | None = None
    ) -> list[Any]:
        """The items that share most words with the texts. Needs only SQL."""
        asked = words.asked(texts)
        pks = words.look_up(self._kind(section), self.agent.pk or 0, asked, 3 * limit, scope)
        stored = self._read(section, [*pks, *self._waiting(section)]).values()
        specs = self._searchable([*stored, *self._edits(section)], scope)
        return [specs[n] for n in words.best_among([*map(self.wording, specs)], asked, limit)]

    def if_few(self, section: str, scope: str | None = None) -> list[Any]:
        """Every searchable item of a small section, and none of a large one."""
        is_small = not self._has_over(section, FEW)
        return self._searchable(self.all(section), scope) if is_small else []

    def closest(
        self, specs: Sequence[Spec], queries: Vectors, limit: int, store: Store
    ) -> list[Any]:
        return _merged(limit, _scored(specs, self._matrix(specs, store), queries, limit))

    def profiles(
        self, items: Sequence[Spec | Wording], store: Store | None = None
    ) -> list[Profile]:
        """What ranking needs to know of each item. The specs must be of one section."""
        return vectors.cached((store or current.store()).prompt_embedder, *self._worded(items))

    def paired_profiles(
        self, items: Sequence[Spec | Wording], reader: EnglishEmbedder, store: Store | None = None
    ) -> list[Profile]:
        """The same for items of any sections, with the English model's vectors added.

        None at all unless every item is in English and has, or can soon have, those vectors.
        """
        if not all(self._is_english(self.wording(item), reader) for item in items):
            return []
        embedder = (store or current.store()).prompt_embedder
        groups = [self._worded(list(group)) for _, group in groupby(items, type)]
        try:
            return [p for group in groups for p in vectors.paired(embedder, reader, *group)]
        except vectors.Behind:
            return []

    def _is_english(self, wording: Wording, reader: EnglishEmbedder) -> bool:
        name = ("english", reader.name, wording.fingerprint)
        return self.remember(name, lambda: reader.reads(wording.texts))

    def _worded(self, items: Sequence[Spec | Wording]) -> tuple[str, list[vectors.Worded]]:
        specs = [item for item in items if isinstance(item, Spec)]
        kind = self._kind(specs[0].section) if specs else ""
        if unknown := [spec.ref.key for spec in specs if spec.ref not in self._pks]:
            self._look_up_pks(specs[0].section, unknown)
        return kind, [
            (self._pks.get(item.ref) if isinstance(item, Spec) else None, self.wording(item))
            for item in items
        ]

    def wording(self, item: Spec | Wording) -> Wording:
        if isinstance(item, Wording):
            return item
        return self.remember(("wording", item.ref), lambda: item.wording() or Wording(("",)))

    def _look_up_pks(self, section: str, keys: list[str]) -> None:
        found = {Ref(section, key): 0 for key in keys}
        for batch in batches(keys):
            rows = self.contents.rows(section).filter(key__in=batch).values_list("key", "pk")
            found |= {Ref(section, key): pk for key, pk in rows}
        self._pks |= found

    def _kind(self, section: str) -> str:
        return outbox.kind_of(sections.model_of(section))

    def _has_over(self, section: str, count: int) -> bool:
        return self.remember(
            ("over", section, count), lambda: self.contents.rows(section)[count:].exists()
        )

    def _in_scope(self, spec: Spec, scope: str | None) -> bool:
        wording = self.wording(spec)
        return wording.searchable and scope in (None, wording.scope)

    def _searchable(self, specs: Iterable[Spec | None], scope: str | None) -> list[Spec]:
        return [spec for spec in specs if spec and self._in_scope(spec, scope)]

    def _overlaid(self, section: str) -> list[Ref]:
        return self.remember(
            ("overlaid", section),
            lambda: [ref for ref in self.contents.overlay if ref.section == section],
        )

    def _edits(self, section: str) -> list[Spec | None]:
        return [self.contents.overlay[ref] for ref in self._overlaid(section)]

    def _waiting(self, section: str) -> list[int]:
        if time.monotonic() < self._caught_up.get(section, 0):
            return []
        waiting = outbox.waiting(self._kind(section), self.agent.pk or 0, MOST_WAITING)
        if not waiting:
            self._caught_up[section] = time.monotonic() + RECHECK_AFTER
        return waiting

    def _from_milvus(
        self, section: str, queries: Vectors, limit: int, scope: str | None, store: Store
    ) -> list[Scored]:
        spare = min(len(self._overlaid(section)), 1000)  # for hits that the overlay hides
        narrow = scope is not None or not self._has_over(section, MANY)
        results = store.search(
            self._kind(section), self.agent.pk, queries, limit + spare, scope, narrow=narrow
        )
        specs = self._read(section, [hit.object_id for hits in results for hit in hits])
        usable = {pk: spec for pk, spec in specs.items() if spec and self._in_scope(spec, scope)}
        return [
            [(hit.score, usable[hit.object_id]) for hit in hits if hit.object_id in usable]
            for hits in results
        ]

    def _read(self, section: str, pks: Sequence[int]) -> dict[int, Spec | None]:
        """None stands for a row that is gone, or that the overlay hides."""
        if len(self._by_pk) >= REMEMBERED:
            self._by_pk, self._pks = {}, {}
        known = self._by_pk
        if unread := {pk for pk in pks if (section, pk) not in known}:
            fresh: dict[tuple[str, int], Spec | None] = {(section, pk): None for pk in unread}
            for pk, spec in self.contents.stored(section, unread).items():
                self._pks[ref := spec.ref] = pk
                if ref not in self.contents.overlay:
                    fresh[section, pk] = self._by_key(section)[ref.key] = spec
            known.update(fresh)
        return {pk: known[section, pk] for pk in pks}

    def _matrix(self, specs: Sequence[Spec], store: Store) -> Vectors:
        return np.array([nomination_vector(profile) for profile in self.profiles(specs, store)])

    def _in_memory(
        self, section: str, queries: Vectors, limit: int, scope: str | None, store: Store
    ) -> list[Scored]:
        """What Milvus is not asked about: the overlay, or with `exact` everything."""

        def read() -> tuple[list[Spec], Vectors]:
            specs = self._searchable(
                self.all(section) if self.exact else self._edits(section), scope
            )
            return specs, self._matrix(specs, store)

        return _scored(*self.remember(("in memory", section, scope, store), read), queries, limit)


def _searchable_rules(domain: str | None) -> dict[str, Any]:
    """What `GuidelineSpec.wording` calls searchable, as the values of fields."""
    anywhere = {"enabled": True, "journey": "", "after_tools": []}
    return anywhere if domain is None else anywhere | {"domain": domain}


def _scored(specs: Sequence[Spec], matrix: Vectors, queries: Vectors, limit: int) -> list[Scored]:
    if not specs:
        return [[] for _ in queries]
    return [
        [(float(scores[n]), specs[n]) for n in np.argsort(-scores)[:limit]]
        for scores in queries @ matrix.T
    ]


def _merged(limit: int, *sources: list[Scored]) -> list[Any]:
    """The best for each query in turn. A later source knows an item better than an earlier one."""
    merged: dict[Ref, Spec] = {}
    for for_query in zip(*sources, strict=True):
        scored = {spec.ref: (score, spec) for found in for_query for score, spec in found}
        best = sorted(scored.items(), key=lambda entry: -entry[1][0])[:limit]
        merged |= {ref: spec for ref, (_, spec) in best}
    return list(merged.values())
