"""The vectors that past turns search and rank with, each embedded once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chat.models import TurnRecord
from chat.workbench.models import TurnVectors
from guidelines.index import current, english
from guidelines.index.embedders import Embedder
from guidelines.search.ranking import Query
from guidelines.specs.base import digest

Asked = Sequence[tuple[TurnRecord, Query]]


def vectors_for(
    records: Sequence[TurnRecord], queries: Sequence[Query], *, for_ranking: bool = False
) -> dict[Any, NDArray]:
    """Keyed as `Search` keeps its own. Only ranking needs the English model's."""
    asked = list(zip(records, queries, strict=True))
    found: dict[Any, NDArray] = dict(_kept(asked, current.embedder(), ["digest", "vectors"]))
    if for_ranking and (reader := english.available()):
        asked = [(r, q) for r, q in asked if not q.is_shortlist and reader.reads_each(q.texts)]
        kept = _kept(asked, reader, ["english_digest", "english_vectors"])
        found |= {(reader, texts): vectors for texts, vectors in kept.items()}
    return found


def _kept(asked: Asked, embedder: Embedder, columns: list[str]) -> dict[tuple[str, ...], NDArray]:
    digests = {
        q.texts: digest(embedder.name, embedder.dimensions, q.texts, q.to_embed()) for _, q in asked
    }
    stored = TurnVectors.objects.filter(pk__in=[record.pk for record, _ in asked])
    known = {number: bytes(data) for number, data in stored.values_list(*columns)}
    missing = [(record, q) for record, q in asked if digests[q.texts] not in known]
    if new := list(dict.fromkeys(text for _, query in missing for text in query.to_embed())):
        embedded = dict(zip(new, embedder.embed(new), strict=True))
        rows = []
        for record, query in missing:
            number = digests[query.texts]
            data = known[number] = query.vectors(embedded).astype("<f4").tobytes()
            values = dict(zip(columns, (number, data), strict=True))
            rows.append(TurnVectors(record=record, **values))
        TurnVectors.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["record"], update_fields=columns
        )
    return {
        texts: np.frombuffer(known[number], "<f4").reshape(len(texts), -1)
        for texts, number in digests.items()
    }
