"""Works through the outbox until Milvus says what SQL says."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from django.conf import settings
from django.db import InterfaceError, OperationalError

from guidelines.index import current, english, generations, lite, outbox, vectors, words
from guidelines.index.comparison import drift, mend_drift
from guidelines.index.embedders import EmbeddingError
from guidelines.index.profile import nomination_vector
from guidelines.index.rows import reading
from guidelines.index.store import Entry, Store, StoreError
from guidelines.models import Generation, Indexed, IndexJob, Item
from guidelines.notices import notice
from guidelines.pace import giving_way
from guidelines.tasks import update_index

__all__ = ["drain", "drift", "mend_drift", "queue_rebuild", "sync"]

logger = logging.getLogger(__name__)
SETTLE_EVERY = 5.0  # seconds
# A Celery task ends this often, so that a worker can be stopped in the middle of an import.
TASK_SECONDS = 10


def drain_for_a_while() -> None:
    if not drain(seconds=TASK_SECONDS if settings.REDIS_URL else math.inf):
        update_index.wake()


def drain(
    progress: Callable[[], None] | None = None,
    *,
    seconds: float = math.inf,
    edits_only: bool = False,
) -> bool:
    """Do the jobs that are due; False if time ran out. One that fails keeps its cause and waits."""
    generations.follow_settings()
    run, until, in_time = IndexRun(), time.monotonic() + seconds, True
    while in_time and (jobs := outbox.claim(edits_only=edits_only, skipping=run.down)):
        with giving_way():
            run.work(jobs)
        in_time = time.monotonic() < until
        if progress:
            progress()
    run.settle(last=in_time)
    if not edits_only:
        generations.advance()
    return in_time


class IndexRun:
    """A job stays in the outbox until searches show its row, so turns know what to look past."""

    def __init__(self) -> None:
        self.down: set[int] = set()  # generations whose services failed
        self._written: dict[Store, list[IndexJob]] = defaultdict(list)
        self._unflushed: dict[Store, int] = defaultdict(int)
        self._settled_at = time.monotonic()

    def work(self, jobs: Sequence[IndexJob]) -> None:
        first = jobs[0]
        if not first.prepared:
            self._attempt(jobs, None)
        elif store := _store_for(first):
            self._attempt(jobs, store)
        else:
            outbox.finish(jobs)
        is_edit = first.prepared and not first.bulk
        if is_edit or time.monotonic() - self._settled_at > SETTLE_EVERY:
            self.settle()

    def _attempt(self, jobs: Sequence[IndexJob], store: Store | None) -> None:
        try:
            self._do(jobs, store)
        except (OperationalError, InterfaceError):
            raise  # the claim runs out
        except Exception as error:
            if store and _is_outage(store, error):
                self._give_up(jobs, error)
            elif len(jobs) > 1:
                # Halving finds the row at fault, and lets the others through.
                self._attempt(jobs[: len(jobs) // 2], store)
                self._attempt(jobs[len(jobs) // 2 :], store)
            else:
                expected = isinstance(error, EmbeddingError)
                logger.warning("Could not index %s: %s", jobs[0], error, exc_info=not expected)
                internal = notice(
                    "internal_error",
                    "Internal error: %(kind)s. See the log.",
                    kind=type(error).__name__,
                )
                outbox.postpone(jobs, str(error) if expected else internal)

    def _do(self, jobs: Sequence[IndexJob], store: Store | None) -> None:
        if not store:
            _prepare(jobs)
            return
        if not store.generation.dimensions:
            generations.note_dimensions(store.generation, store.embedder.dimensions)
        if jobs[0].kind == IndexJob.COMPARE_ALL:
            _notice_another_model(store)
            mend_drift(store, lambda: outbox.renew(jobs))
            english.queue_missing(store.embedder, lambda: outbox.renew(jobs))
            outbox.finish(jobs)
            return
        for model, object_ids in _by_model(jobs):
            sync(store, model, object_ids)
        self._written[store] += jobs
        self._unflushed[store] += len(jobs)

    def _give_up(self, jobs: Sequence[IndexJob], error: Exception) -> None:
        logger.warning("Indexing is waiting: %s", error)
        outbox.postpone(jobs, str(error))
        self.down.add(jobs[0].generation)

    def settle(self, *, last: bool = False) -> None:
        while self._written:
            store, jobs = self._written.popitem()
            try:
                store.settle()
            except StoreError as error:
                self._give_up(jobs, error)
                continue
            if any(job.bulk for job in jobs):
                generations.note_bulk_write(store.generation)
            outbox.finish(jobs)
        self._settled_at = time.monotonic()
        for store, rows in self._unflushed.items():
            if last and rows >= outbox.BATCH and not lite.in_use():
                with suppress(StoreError):  # Milvus does it by itself, later
                    store.flush()


def _store_for(job: IndexJob) -> Store | None:
    if job.generation == IndexJob.LIVE:
        return current.store_of(generations.live())
    in_use = Generation.objects.exclude(state=Generation.State.RETIRED)
    generation = in_use.filter(pk=job.generation).first()
    return current.store_of(generation) if generation else None


def _is_outage(store: Store, error: Exception) -> bool:
    """An embedder may also refuse just one text."""
    if isinstance(error, EmbeddingError):
        with suppress(EmbeddingError):
            store.embedder.embed(["hello"])
            return False
    return isinstance(error, EmbeddingError | StoreError)


def _notice_another_model(store: Store) -> None:
    """A service or a folder can come to hold a model of another size under the same name."""
    with suppress(EmbeddingError):
        if store.embedder.dimensions != store.dimensions:
            building = generations.building()
            if building in (None, store.generation):
                generations.begin(afresh=True)


def _by_model(jobs: Sequence[IndexJob]) -> Iterator[tuple[type[Indexed], set[int]]]:
    for kind, model in outbox.indexed_models().items():
        if object_ids := {job.object_id for job in jobs if job.kind == kind}:
            yield model, object_ids


def _prepare(jobs: Sequence[IndexJob]) -> None:
    """The part that needs neither the embedder nor Milvus."""
    for model, object_ids in _by_model(jobs):
        if issubclass(model, Item):
            with reading(model, object_ids) as rows:
                words.save(outbox.kind_of(model), object_ids, rows)
    outbox.mark_prepared(jobs)


def sync(store: Store, model: type[Indexed], object_ids: set[int]) -> None:
    kind = outbox.kind_of(model)
    with reading(model, object_ids) as rows:
        # Erasing comes first, so that it does not wait for an embedder that is down.
        vectors.forget(kind, list(object_ids - rows.keys()))
        searchable = {pk: row for pk, row in rows.items() if row[1].searchable}
        store.delete(kind, list(object_ids - searchable.keys()))
        afresh = store.generation.afresh and store.generation.state == Generation.State.BUILDING
        worded = [(None if afresh else pk, wording) for pk, (_, wording) in rows.items()]
        english.store_vectors(model, dict(zip(rows, worded, strict=True)))
        profiles = dict(zip(rows, vectors.build(store.embedder, kind, worded), strict=True))
        vectors.save(store.embedder, kind, profiles)
        store.upsert(
            [
                Entry(
                    kind, pk, agent, said.scope, said.fingerprint, nomination_vector(profiles[pk])
                )
                for pk, (agent, said) in searchable.items()
            ]
        )


def queue_rebuild() -> int:
    """Have every row embedded afresh, into a collection beside the live one."""
    outbox.retry_failed()
    generations.begin(afresh=True)
    return sum(model.objects.count() for model in outbox.indexed_models().values())
