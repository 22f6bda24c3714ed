"""One turn's searches. They use one generation throughout, and go on when a service fails."""

import logging
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import groupby, zip_longest
from typing import Any

import numpy as np
from cachetools import LRUCache

from guidelines.index import current, english, vectors, words
from guidelines.index.embedders import Embedder, EmbeddingError
from guidelines.index.embedders.base import Vectors
from guidelines.index.embedders.english import side_by_side
from guidelines.index.embedders.local import LocalEmbedder
from guidelines.index.store import Store, StoreError
from guidelines.notices import notice
from guidelines.search.finder import Finder
from guidelines.search.ranking import Fit, Profile, Query, glossed, mended, rank
from guidelines.search.survey import Survey
from guidelines.specs import Spec, Wording
from guidelines.specs.base import digest

logger = logging.getLogger(__name__)

HITS = 20  # for each text of a conversation
REMEMBERED_TEXTS = 10_000

# A message is searched with again in each of the next few turns.
_said: LRUCache[tuple[str, int], Vectors] = LRUCache(REMEMBERED_TEXTS)
_lock = threading.Lock()


def _embedded(embedder: Embedder, query: Query) -> Vectors:
    texts = query.to_embed()
    names = {text: (embedder.name, digest(text)) for text in (*texts, *query.upcoming)}
    lasting = {query.earlier, *query.upcoming} & names.keys()
    with _lock:
        found = {text: _said[names[text]] for text in lasting if names[text] in _said}
    if new := [text for text in names if text not in found]:
        found |= zip(new, map(np.copy, embedder.embed(new)), strict=True)
    with _lock:
        _said.update({names[text]: found[text] for text in (texts[0], *lasting)})
    return query.vectors(found)


class Search:
    def __init__(self, finder: Finder, known: dict[Any, Vectors]) -> None:
        self.finder = finder
        self._vectors = known
        self._failure: EmbeddingError | StoreError | None = None

    @cached_property
    def _store(self) -> Store:
        return current.store()

    @property
    def warning(self) -> str:
        if not self._failure:
            return ""
        return notice(
            "search_degraded",
            "Search was degraded, so a guideline may have been missed. %(cause)s",
            cause=self._failure,
        )

    @property
    def _can_embed(self) -> bool:
        return not isinstance(self._failure, EmbeddingError)

    def embedded(self, query: Query) -> Vectors:
        if query.texts not in self._vectors:
            self._vectors[query.texts] = _embedded(self._store.prompt_embedder, query)
        return self._vectors[query.texts]

    def _note(self, error: EmbeddingError | StoreError) -> None:
        logger.warning("Search is degraded: %s", error)
        self._failure = error

    def nominate(
        self,
        section: str,
        query: Query,
        limit: int,
        scope: str | None = None,
        *,
        readings: int | None = None,
    ) -> list[Any]:
        """`readings` is how many of the query's texts to search with; by default all."""
        finder, texts = self.finder, query.texts[:readings]
        if not finder.has_any(section):
            return []
        if not self._failure:
            try:
                queries = self.embedded(query)[:readings]
                return finder.nearest(
                    section, queries, limit, scope, store=self._store, texts=texts
                )
            except (EmbeddingError, StoreError) as error:
                self._note(error)
        found = finder.by_words(section, texts, limit, scope)
        # A small section needs no index: whatever judges the rules can be shown most of it.
        rest = finder.if_few(section, scope)
        if rest and self._can_embed:
            with suppress(EmbeddingError):  # ranking will meet it too
                rest = finder.closest(rest, self.embedded(query)[:readings], limit, self._store)
        return list({spec.ref: spec for spec in [*found, *rest[:limit]]}.values())

    def worth_showing(
        self, texts: Mapping[str, float], limit: int, domain: str | None
    ) -> list[Any]:
        """Guidelines, the best first, for a conversation's texts and their weights."""
        survey, query = self._survey(domain), Query(tuple(texts), upcoming=tuple(texts))
        if survey and texts and self._can_embed:
            try:
                said = _embedded(self._store.prompt_embedder, query)
                self._vectors[query.texts] = said
                if not survey.is_whole:
                    known = {rule.key for rule in survey.rules}
                    hits = self.nominate("guidelines", query, HITS, domain)
                    hits = [rule for rule in hits if rule.key not in known]
                    survey = survey.plus(hits, self.finder.profiles(hits, self._store))
                return survey.ordered(said, list(texts.values()), limit)
            except EmbeddingError as error:
                self._note(error)
        by_words = self.finder.by_words("guidelines", query.texts, limit, domain)
        rest = (
            survey.without_messages(limit) if survey else self.finder.if_few("guidelines", domain)
        )
        return [rule for pair in zip_longest(by_words, rest) for rule in pair if rule][:limit]

    def _survey(self, domain: str | None) -> Survey | None:
        try:
            return self.finder.survey(domain, self._store, may_search=not self._failure)
        except (EmbeddingError, StoreError) as error:
            self._note(error)
            return None

    def rank(self, query: Query, items: Sequence[Spec | Wording]) -> list[Fit]:
        if self._can_embed:
            try:
                groups = [list(group) for _, group in groupby(items, type)]
                profiles = [p for group in groups for p in self.finder.profiles(group, self._store)]
                if reader := english.available():  # its vocabulary tells a typo from a word
                    query = mended(query, profiles, reader.knows)
                return self._rank_in_english(query, items) or self._rank_glossed(query, profiles)
            except EmbeddingError as error:
                self._note(error)
        counter = words.WordCounter()
        worded = [(None, self.finder.wording(item)) for item in items]
        return rank(query, counter.embed(query.texts), vectors.cached(counter, "", worded))

    def _rank_in_english(self, query: Query, items: Sequence[Spec | Wording]) -> list[Fit]:
        """Nothing, unless the ranking decides, and the message and the items are in English."""
        reader = None if query.is_shortlist else english.available()
        if not (reader and reader.reads_each(query.texts)):
            return []
        if not (profiles := self.finder.paired_profiles(items, reader, self._store)):
            return []
        if (key := (reader, query.texts)) not in self._vectors:
            self._vectors[key] = _embedded(reader, query)
        return rank(query, side_by_side(self.embedded(query), self._vectors[key]), profiles)

    def _rank_glossed(self, query: Query, profiles: Sequence[Profile]) -> list[Fit]:
        store, embedded = self._store, self.embedded(query)
        # A service would need several more calls for each turn.
        if isinstance(store.embedder, LocalEmbedder):
            query = glossed(query, embedded, profiles, partial(vectors.of_words, store.embedder))
        return rank(query, embedded, profiles)
