"""One generation's Milvus collection."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from guidelines.index import lite, outbox
from guidelines.index.breaker import Breaker, PromptEmbedder
from guidelines.index.embedders import Embedder
from guidelines.index.tuning import EXACT, tuning
from guidelines.models import Generation
from guidelines.specs.base import digest

logger = logging.getLogger(__name__)
SEARCH_TIMEOUT = 3  # seconds
WRITE_TIMEOUT = 60
PARTITIONS = 16
# By default gRPC waits ever longer, up to two minutes, before it looks for a server again.
RECONNECTING = {"grpc.max_reconnect_backoff_ms": 2000}
# pymilvus pings an idle connection every 10 s, and Milvus Lite hangs up on that.
NO_PINGS = {"grpc.keepalive_time_ms": 2**31 - 1}

_opening = threading.Lock()


class StoreError(Exception):
    """Milvus could not be reached or refused a request."""


@dataclass(frozen=True)
class Entry:
    kind: str
    object_id: int
    agent_id: int
    scope: str
    fingerprint: int
    vector: NDArray[np.float32]


class Hit(NamedTuple):
    object_id: int
    score: float


class Store:
    def __init__(self, generation: Generation, embedder: Embedder) -> None:
        self.generation = generation
        self.embedder = embedder
        self.prompt_embedder = PromptEmbedder(embedder)
        self._breaker = Breaker("Milvus", StoreError)
        self._client: Any = None
        self._opened = ""

    @property
    def dimensions(self) -> int:
        return self.generation.dimensions or self.embedder.dimensions

    @property
    def name(self) -> str:
        made = self.generation
        model = re.sub(r"\W+", "_", made.embedder, flags=re.ASCII)[-80:]
        suffix = f"{digest(made.embedder, made.layout):x}"[:8]
        return f"{settings.MILVUS_PREFIX}_{model}_{self.dimensions}_{suffix}_{made.serial}"

    @contextmanager
    def _milvus(self) -> Iterator[Any]:
        import grpc
        from pymilvus import MilvusException

        try:
            yield self._client if self._opened == self.name else self._open()
        except (MilvusException, grpc.RpcError, grpc.FutureTimeoutError) as error:
            self._opened = ""  # the collection may have to be made or loaded again
            raise StoreError(f"Milvus failed: {error}") from error

    def _open(self) -> Any:
        from pymilvus import MilvusException

        if lite.out_of_reach():
            raise StoreError("Milvus Lite belongs to the serving process.")
        name = self.name
        with _opening:
            if self._opened != name:
                try:
                    self._client = self._connect()
                except MilvusException as error:
                    if not lite.is_ours():
                        raise
                    logger.warning("The vector files are unreadable, and are rebuilt: %s", error)
                    lite.discard()
                    self._client = self._connect()
                self._opened = name
        return self._client

    def _connect(self) -> Any:
        from pymilvus import MilvusClient

        client = MilvusClient(
            settings.MILVUS_ADDRESS,
            token=settings.MILVUS_TOKEN,
            timeout=self._patience,
            grpc_options=RECONNECTING | NO_PINGS if lite.in_use() else RECONNECTING,
        )
        if not client.has_collection(self.name, timeout=self._patience):
            self._create(client)
            outbox.request_comparison()
        # Whoever made the collection may have died before this.
        if not client.list_indexes(self.name, timeout=self._patience):
            index = client.prepare_index_params()
            index.add_index("vector", metric_type="IP", **self._layout)
            client.create_index(self.name, index, timeout=WRITE_TIMEOUT)
        client.load_collection(self.name, timeout=WRITE_TIMEOUT)
        if lite.in_use():  # some damage shows only on reading
            client.search(self.name, [[1.0] * self.dimensions], limit=1, timeout=WRITE_TIMEOUT)
        return client

    def _create(self, client: Any) -> None:
        from pymilvus import DataType

        schema = client.create_schema()
        schema.add_field("id", DataType.VARCHAR, is_primary=True, max_length=80)
        schema.add_field("agent", DataType.INT64, is_partition_key=not lite.in_use())
        schema.add_field("kind", DataType.INT64)
        schema.add_field("scope", DataType.INT64)
        schema.add_field("fingerprint", DataType.INT64)
        schema.add_field("vector", DataType.FLOAT_VECTOR, dim=self.dimensions)
        options = {} if lite.in_use() else {"num_partitions": PARTITIONS}
        client.create_collection(self.name, schema=schema, timeout=WRITE_TIMEOUT, **options)

    @property
    def _layout(self) -> dict[str, Any]:
        return EXACT if lite.in_use() else self.generation.layout

    @property
    def _patience(self) -> int:
        """Milvus Lite is in this process: it can be busy, but not away."""
        return WRITE_TIMEOUT if lite.in_use() else SEARCH_TIMEOUT

    def open(self) -> None:
        with self._milvus():
            pass

    def drop(self, collection: str) -> None:
        with self._milvus() as client:
            if client.has_collection(collection, timeout=self._patience):
                client.drop_collection(collection, timeout=WRITE_TIMEOUT)

    def upsert(self, entries: Sequence[Entry]) -> None:
        rows = [
            {
                "id": f"{entry.kind}:{entry.object_id}",
                "agent": entry.agent_id,
                "kind": digest(entry.kind),
                "scope": digest(entry.scope),
                "fingerprint": entry.fingerprint,
                "vector": entry.vector,
            }
            for entry in entries
        ]
        if not rows:
            return
        with self._milvus() as client:
            if lite.in_use():
                client.upsert(self.name, rows, timeout=WRITE_TIMEOUT)
            else:
                # Milvus 2.3.5 upserts into the wrong partition, where searches do not look
                # (milvus-io/milvus#30607). Turns cover the gap, as the rows' jobs still wait.
                client.delete(self.name, ids=[row["id"] for row in rows], timeout=WRITE_TIMEOUT)
                client.insert(self.name, rows, timeout=WRITE_TIMEOUT)

    def delete(self, kind: str, object_ids: Sequence[int]) -> None:
        if object_ids:
            with self._milvus() as client:
                ids = [f"{kind}:{pk}" for pk in object_ids]
                client.delete(self.name, ids=ids, timeout=WRITE_TIMEOUT)

    def settle(self) -> None:
        """Return once searches see all that was written, though they ask only for Bounded."""
        if lite.in_use():
            return self.flush()  # it searches unflushed rows twenty times more slowly
        with self._milvus() as client:
            client.query(self.name, 'id == ""', consistency_level="Strong", timeout=WRITE_TIMEOUT)

    def flush(self) -> None:
        """A server builds its index only over flushed rows, and scans the rest."""
        with self._milvus() as client:
            client.flush(self.name, timeout=WRITE_TIMEOUT)

    def search(
        self,
        kind: str,
        agent_id: int,
        vectors: NDArray[np.float32],
        limit: int,
        scope: str | None = None,
        *,
        narrow: bool = True,
    ) -> list[list[Hit]]:
        """The nearest rows for each vector, best first. Fails at once while Milvus is down."""
        # The filter holds only numbers, so no text that a user wrote can alter it.
        where = f"agent == {agent_id:d} and kind == {digest(kind)}"
        if scope is not None:
            where += f" and scope == {digest(scope)}"
        params = tuning().search_params(self._layout, limit, narrow=narrow)

        def search(some: NDArray[np.float32]) -> Any:
            with self._milvus() as client:
                return client.search(
                    self.name,
                    list(some),
                    filter=where,
                    limit=limit,
                    # Unless it is given a list, Milvus Lite sends every hit's vector too.
                    output_fields=["id"] if lite.in_use() else None,
                    search_params={"metric_type": "IP", "params": params},
                    consistency_level="Bounded",
                    timeout=self._patience,
                )

        found, size = [], tuning().vectors_a_search() or max(len(vectors), 1)
        for start in range(0, len(vectors), size):
            request = partial(search, vectors[start : start + size])
            found.extend(self._breaker.call(request, may_hang=not (self._opened or lite.in_use())))
        return [
            [
                Hit(int(row.rpartition(":")[2]), score)
                for row, score in zip(hits.ids, hits.distances, strict=True)
            ]
            for hits in found
        ]

    def fingerprints(self) -> dict[tuple[str, int], tuple[int, int]]:
        """The agent and fingerprint of everything in the collection, by kind and object id."""
        found = {}
        with self._milvus() as client:
            pages = client.query_iterator(
                self.name,
                batch_size=16000,
                output_fields=["agent", "fingerprint"],
                consistency_level="Strong",
                timeout=WRITE_TIMEOUT,
            )
            while page := pages.next():
                for row in page:
                    kind, _, pk = row["id"].rpartition(":")
                    found[kind, int(pk)] = (row["agent"], row["fingerprint"])
            pages.close()
        return found
