"""Finding and comparing items by their words alone, for when vectors cannot be had."""

import hashlib
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from django.db import connection, transaction

from guidelines.index.embedders.base import Vectors
from guidelines.index.rows import Rows
from guidelines.models import Keyword
from guidelines.pace import paced
from guidelines.specs.base import Wording, digest
from guidelines.text import keywords
from guidelines.text.spelling import split_words

MOST_STORED = 200  # words of one item
MOST_ASKED = 24  # words of one message
MOST_READ = 1000  # items for each word, so that a search costs the same in any rulebook
BUCKETS = 768


def _of_text(text: str) -> list[str]:
    return keywords.terms(text) or split_words(text)


def _whole(text: str) -> str:
    """An example quoted word for word is found even if each of its words is common."""
    return "=" + " ".join(split_words(text))


def _of_texts(texts: Sequence[str], most: int) -> list[str]:
    found = dict.fromkeys(word for text in texts for word in (_whole(text), *_of_text(text)))
    return list(found)[:most]


def asked(texts: Sequence[str]) -> list[str]:
    return _of_texts(texts, MOST_ASKED)


@lru_cache(maxsize=2000)
def _known(wording: Wording) -> frozenset[str]:
    return frozenset(_of_texts(wording.conditions + wording.examples, MOST_STORED))


def _number(kind: str, agent_id: int, word: str) -> int:
    data = f"{kind} {agent_id} {word}".encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


def save(kind: str, object_ids: Iterable[int], rows: Rows) -> None:
    # Plain SQL, since making a model instance for each word would take most of an import's time.
    table, kind_number = Keyword._meta.db_table, digest(kind)
    insert = f"INSERT INTO {table} (word, scope, kind, object_id) VALUES (%s, %s, %s, %s)"
    entries = []
    for pk, (agent_id, wording) in paced(rows.items()):
        scope = digest(wording.scope)
        for word in _known(wording) if wording.searchable else ():
            entries.append((_number(kind, agent_id, word), scope, kind_number, pk))
    with transaction.atomic(), connection.cursor() as cursor:
        Keyword.objects.filter(kind=kind_number, object_id__in=object_ids).delete()
        cursor.executemany(insert, sorted(entries))


def look_up(
    kind: str, agent_id: int, words: Sequence[str], limit: int, scope: str | None
) -> list[int]:
    """The primary keys of the rows that have the most of these words, rare ones counting more."""
    stored = Keyword.objects.filter(**{} if scope is None else {"scope": digest(scope)})
    owners = stored.values_list("object_id", flat=True)
    return _best([owners.filter(word=_number(kind, agent_id, w))[:MOST_READ] for w in words], limit)


def best_among(wordings: Sequence[Wording], words: Sequence[str], limit: int) -> list[int]:
    """The same for wordings in memory, by position."""
    known = [_known(wording) for wording in wordings]
    return _best([[n for n, own in enumerate(known) if word in own] for word in words], limit)


def _best(owners_by_word: Iterable[Iterable[int]], limit: int) -> list[int]:
    scores: Counter[int] = Counter()
    for owners in map(set, owners_by_word):
        scores.update(dict.fromkeys(owners, math.log(1 + MOST_READ / max(len(owners), 1))))
    return [owner for owner, _ in scores.most_common(limit)]


class WordCounter:
    """Gives ranking a text's words in place of its meaning. These vectors are never stored."""

    name = "words"
    dimensions = BUCKETS

    def embed(self, texts: Sequence[str]) -> Vectors:
        rows = np.zeros((len(texts), BUCKETS), np.float32)
        for row, text in zip(rows, texts, strict=True):
            for word in _of_text(text):
                number = zlib.crc32(word.encode(errors="replace"))
                row[number % BUCKETS] += 1 if number >> 31 else -1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1)
