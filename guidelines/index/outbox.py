"""The queue of rows whose vectors may be out of date."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.apps import apps
from django.db import transaction
from django.db.models import F, Model, QuerySet
from django.utils import timezone

from guidelines.models import Generation, Indexed, IndexJob
from guidelines.models.batches import batches
from guidelines.models.inserting import Insert
from guidelines.models.notices import with_code
from guidelines.tasks import index_edits, update_index

BATCH = 128
UNPREPARED_BATCH = 200  # preparing needs no embedder, but holds SQLite's write lock
BULK_FROM = 20  # rows; smaller writes go ahead of larger ones
CLAIM = timedelta(seconds=60)
LONGEST_PAUSE = 30  # seconds


def kind_of(model: type[Model]) -> str:
    return model._meta.label_lower


def indexed_models() -> dict[str, type[Indexed]]:
    return {kind_of(model): model for model in apps.get_models() if issubclass(model, Indexed)}


def enqueue(
    model: type[Indexed],
    rows: Sequence[tuple[int, int]],
    *,
    bulk: bool = False,
    generation: int = IndexJob.LIVE,
) -> None:
    """Queue (agent id, primary key) pairs, inside the transaction that changes them."""
    bulk = bulk or len(rows) >= BULK_FROM
    same = {
        "kind": kind_of(model),
        "bulk": bulk,
        "generation": generation,
        "prepared": generation != IndexJob.LIVE,
    }
    jobs = Insert(IndexJob)
    for agent_id, pk in rows:
        jobs.add(agent_id=agent_id, object_id=pk)
    jobs.run(**same)
    (update_index if bulk else index_edits).wake()


def request_comparison() -> None:
    """Have each collection in use compared with SQL, unless that is waiting to be done."""
    building = Generation.objects.filter(state="building").values_list("pk", flat=True)
    for generation in [IndexJob.LIVE, *building]:
        same = {"kind": IndexJob.COMPARE_ALL, "generation": generation}
        # One that is under way may have read too early, so it does not count.
        unclaimed = IndexJob.objects.filter(**same).exclude(
            attempts=0, not_before__gt=timezone.now()
        )
        if not unclaimed.exists():
            IndexJob.objects.create(**same, bulk=True, prepared=True)
    update_index.wake()


def claim(*, edits_only: bool = False, skipping: Collection[int] = ()) -> list[IndexJob]:
    """Take the next few jobs that can be done together. If the worker dies, they come due again.

    `skipping` names generations whose services are down.
    """
    now = timezone.now()
    due = IndexJob.objects.filter(not_before__lte=now, bulk__in={False, not edits_only})
    due = due.exclude(prepared=True, generation__in=skipping)
    due = due.order_by("bulk", "prepared", "generation", "id")
    if not (first := due.first()):
        return []
    with transaction.atomic():
        size = BATCH if first.prepared else UNPREPARED_BATCH
        jobs = list(due.select_for_update(skip_locked=True)[:size])
        jobs = [job for job in jobs if _group(job) == _group(jobs[0])]
        renew(jobs)
    return jobs


def _group(job: IndexJob) -> tuple[object, ...]:
    return job.bulk, job.prepared, job.generation, job.kind == IndexJob.COMPARE_ALL


def renew(jobs: Sequence[IndexJob]) -> None:
    _these(jobs).update(not_before=timezone.now() + CLAIM)


@transaction.atomic
def mark_prepared(jobs: Sequence[IndexJob]) -> None:
    """They are due again at once, and a generation that is being built gets a copy of each."""
    # Locked, so that it cannot go live between here and the commit.
    building = Generation.objects.select_for_update().filter(state="building").first()
    _these(jobs).update(prepared=True, not_before=timezone.now())
    if building:
        same = {"generation": building.pk, "prepared": True, "bulk": True}
        IndexJob.objects.bulk_create(
            IndexJob(kind=job.kind, agent_id=job.agent_id, object_id=job.object_id, **same)
            for job in jobs
        )


def finish(jobs: Sequence[IndexJob]) -> None:
    for batch in batches(jobs):
        _these(batch).delete()


def postpone(jobs: Sequence[IndexJob], error: str) -> None:
    pause = timedelta(seconds=min(2 ** min(jobs[0].attempts, 10), LONGEST_PAUSE))
    for batch in batches(jobs):
        _these(batch).update(
            **with_code("error", error),
            attempts=F("attempts") + 1,
            not_before=timezone.now() + pause,
        )


def release_all() -> None:
    """For the only worker, when it starts: nobody else can hold a claim."""
    now = timezone.now()
    IndexJob.objects.filter(not_before__gt=now).update(not_before=now)


def retry_failed() -> None:
    IndexJob.objects.filter(attempts__gt=0).update(attempts=0, error="", not_before=timezone.now())


def for_generation(generation: int) -> QuerySet[IndexJob]:
    # Naming the other two columns lets the queue's own index be used.
    return IndexJob.objects.filter(
        bulk__in=[False, True], prepared__in=[False, True], generation=generation
    )


def waiting(kind: str, agent_id: int, limit: int) -> list[int]:
    """An agent's rows that a search may not show yet: single edits first, then the newest."""
    own = IndexJob.objects.filter(agent_id=agent_id, kind=kind, generation=IndexJob.LIVE)
    found = own.order_by("bulk", "-id").values_list("object_id", flat=True)[:limit]
    return list(dict.fromkeys(found))


def backlog() -> int:
    return IndexJob.objects.count()


def last_error() -> str:
    failed = IndexJob.objects.filter(attempts__gt=0).order_by("-attempts")
    return job.error if (job := failed.first()) else ""


def _these(jobs: Sequence[IndexJob]) -> QuerySet[IndexJob]:
    return IndexJob.objects.filter(pk__in=[job.pk for job in jobs])
