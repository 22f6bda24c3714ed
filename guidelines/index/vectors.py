"""Turns wordings into vectors, embedding only the texts that have none stored."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from guidelines.index.embedders import Embedder
from guidelines.index.embedders.english import side_by_side
from guidelines.index.profile import Profile
from guidelines.models import StoredVectors
from guidelines.models.batches import batches
from guidelines.models.inserting import Insert
from guidelines.pace import paced
from guidelines.specs.base import Wording, digest

# A row's primary key, or None for an item that is not stored, and what it says now.
Worded = tuple[int | None, Wording]
CACHED_TEXTS = 30_000
CACHED_WORDS = 20_000
MOST_LATE = 100  # texts that a turn embeds because the worker has not given them English vectors

_profiles: LRUCache[tuple[str, int], Profile] = LRUCache(CACHED_TEXTS, lambda p: len(p.texts))
_words: LRUCache[tuple[str, str], NDArray[np.float32]] = LRUCache(CACHED_WORDS)
_lock = threading.Lock()


class Behind(Exception):
    """Too many of the rows were indexed before there was an English model."""


def build(embedder: Embedder, kind: str, items: Sequence[Worded]) -> list[Profile]:
    return _build(embedder, _stored(embedder, kind, items), items)


def _build(embedder: Embedder, known: dict[int, NDArray], items: Sequence[Worded]) -> list[Profile]:
    digests = {text: digest(text) for _, wording in items for text in wording.texts}
    if missing := [text for text, number in digests.items() if number not in known]:
        # Rounded as they will be stored, so that a score does not shift once a rule is indexed.
        fresh = embedder.embed(missing).astype("<f2")
        known |= {digests[text]: vector for text, vector in zip(missing, fresh, strict=True)}
    return [
        Profile(
            wording.texts,
            np.array([known[digests[text]] for text in wording.texts], np.float32),
            conditions=len(wording.conditions),
            counters=len(wording.counter_examples),
        )
        for _, wording in items
    ]


def cached(embedder: Embedder, kind: str, items: Sequence[Worded]) -> list[Profile]:
    return _remembered(embedder.name, items, lambda missing: build(embedder, kind, missing))


def paired(
    embedder: Embedder, english: Embedder, kind: str, items: Sequence[Worded]
) -> list[Profile]:
    """Profiles with both models' vectors. Raises `Behind`."""

    def make(missing: list[Worded]) -> list[Profile]:
        known, in_english = _stored(embedder, kind, missing), _stored(english, kind, missing)
        if len(known.keys() - in_english.keys()) > MOST_LATE:
            raise Behind
        both = _build(embedder, known, missing), _build(english, in_english, missing)
        return [
            replace(first, vectors=side_by_side(first.vectors, second.vectors))
            for first, second in zip(*both, strict=True)
        ]

    return _remembered(f"{embedder.name} with {english.name}", items, make)


def _remembered(
    name: str, items: Sequence[Worded], make: Callable[[list[Worded]], list[Profile]]
) -> list[Profile]:
    keys = [(name, wording.fingerprint) for _, wording in items]
    with _lock:
        found = {key: _profiles[key] for key in keys if key in _profiles}
    missing = {key: item for key, item in zip(keys, items, strict=True) if key not in found}
    if missing:
        built = dict(zip(missing, make(list(missing.values())), strict=True))
        with _lock:
            _profiles.update(built)
        found |= built
    return [found[key] for key in keys]


def of_words(embedder: Embedder, words: Sequence[str]) -> NDArray[np.float32]:
    with _lock:
        found = {word: _words.get((embedder.name, word)) for word in words}
    if missing := [word for word, vector in found.items() if vector is None]:
        # Copied, or one word would keep its whole batch in memory.
        fresh = dict(zip(missing, map(np.copy, embedder.embed(missing)), strict=True))
        with _lock:
            _words.update({(embedder.name, word): vector for word, vector in fresh.items()})
        found |= fresh
    return np.array([found[word] for word in words])


def save(embedder: Embedder, kind: str, profiles: dict[int, Profile]) -> None:
    rows = Insert(StoredVectors, unique=["kind", "object_id", "embedder"])
    for pk, profile in paced(profiles.items()):
        rows.add(
            object_id=pk,
            digests=np.array([digest(text) for text in profile.texts], "<i8").tobytes(),
            vectors=profile.vectors.astype("<f2").tobytes(),
        )
    rows.run(kind=kind, embedder=embedder.name)


def keep_only(embedders: set[str]) -> None:
    unused = StoredVectors.objects.exclude(embedder__in=embedders).values_list("pk", flat=True)
    for batch in batches(list(unused)):
        StoredVectors.objects.filter(pk__in=batch).delete()


def forget(kind: str, object_ids: Sequence[int]) -> None:
    StoredVectors.objects.filter(kind=kind, object_id__in=object_ids).delete()


def _stored(embedder: Embedder, kind: str, items: Sequence[Worded]) -> dict[int, NDArray]:
    known: dict[int, NDArray] = {}
    rows = StoredVectors.objects.filter(kind=kind, embedder=embedder.name)
    for batch in batches([pk for pk, _ in items if pk]):
        for digests, data in rows.filter(object_id__in=batch).values_list("digests", "vectors"):
            numbers = np.frombuffer(digests, "<i8").tolist()
            vectors = np.frombuffer(data, "<f2").reshape(len(numbers), -1)
            # A service or a folder can hold another model under the same name.
            if vectors.shape[1] == embedder.dimensions:
                known.update(zip(numbers, vectors, strict=True))
    return known
