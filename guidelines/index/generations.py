"""A new embedding model or index type is built beside the live collection, then replaces it."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from guidelines.index import current, english, outbox, vectors
from guidelines.index.store import StoreError
from guidelines.models import Generation, IndexJob

logger = logging.getLogger(__name__)
LIVE, BUILDING, RETIRED = Generation.State
RECIPE = ("embedder", "model", "address", "layout")
GRACE = timedelta(seconds=60)  # beyond the longest turn, which may still be searching it

_announced: list[object] = []


def live() -> Generation:
    wanted = current.configured()
    defaults = {name: getattr(wanted, name) for name in RECIPE}
    return Generation.objects.get_or_create(state=LIVE, defaults=defaults)[0]


def building() -> Generation | None:
    return Generation.objects.filter(state=BUILDING).first()


def follow_settings() -> None:
    """Ask for what this process was configured with.

    Only once, or during a rolling restart old and new workers would undo each other's work.
    """
    wanted = current.configured()
    if _announced == [wanted.embedder, wanted.layout]:
        return
    with transaction.atomic():
        now, next_one = _locked()
        if _alike(wanted, now):
            if next_one and not _alike(next_one, now):
                _retire(next_one)
        elif not (next_one and _alike(wanted, next_one)):
            begin(wanted)
    _announced[:] = [wanted.embedder, wanted.layout]


def _alike(one: Generation, other: Generation) -> bool:
    return (one.embedder, one.layout) == (other.embedder, other.layout)


def _locked() -> tuple[Generation, Generation | None]:
    """The live generation and the one being built. Whoever changes either takes this lock."""
    while not (now := Generation.objects.select_for_update().filter(state=LIVE).first()):
        live()
    return now, building()


@transaction.atomic
def begin(like: Generation | None = None, *, afresh: bool = False) -> None:
    """Start a generation, by default one like the newest, in place of any unfinished one."""
    now, unfinished = _locked()
    recipe = {name: getattr(like or unfinished or now, name) for name in RECIPE}
    if unfinished:
        _retire(unfinished)
    serial = Generation.objects.aggregate(last=Max("serial"))["last"] + 1
    made = Generation.objects.create(state=BUILDING, serial=serial, afresh=afresh, **recipe)
    outbox.request_comparison()
    if not now.dimensions:  # its embedder never worked, so there is nothing to go on with
        _promote(made, now)


def note_dimensions(generation: Generation, dimensions: int) -> None:
    generation.dimensions = dimensions
    generation.save(update_fields=["dimensions"])


def note_bulk_write(generation: Generation) -> None:
    Generation.objects.filter(pk=generation.pk).update(revision=F("revision") + 1)


def advance() -> None:
    """Switch to a generation that is complete, and drop those that nobody can still be using."""
    for generation in Generation.objects.exclude(state=LIVE):
        if generation.state == BUILDING:
            _switch_if_complete(generation)
        elif timezone.now() - generation.since > GRACE + timedelta(seconds=settings.TURN_SECONDS):
            _drop(generation)
    current.store(reread=True)


def _switch_if_complete(generation: Generation) -> None:
    if not outbox.for_generation(generation.pk).exists():
        with transaction.atomic():
            now, next_one = _locked()
            if next_one == generation:
                _promote(generation, now)


def _promote(generation: Generation, previous: Generation) -> None:
    _retire(previous)
    Generation.objects.filter(pk=generation.pk).update(state=LIVE, since=timezone.now())
    outbox.for_generation(generation.pk).update(generation=IndexJob.LIVE)
    outbox.retry_failed()  # the old embedder may be what they failed on


def _retire(generation: Generation) -> None:
    Generation.objects.filter(pk=generation.pk).update(state=RETIRED, since=timezone.now())
    outbox.for_generation(generation.pk).delete()


def _drop(generation: Generation) -> None:
    try:
        if generation.dimensions:
            current.store().drop(current.store_of(generation).name)
    except StoreError as error:
        logger.warning("An old collection will be dropped later: %s", error)
        return
    others = Generation.objects.exclude(pk=generation.pk)
    in_use = set(others.values_list("embedder", flat=True))
    vectors.keep_only(in_use | {second.name} if (second := english.configured()) else in_use)
    generation.delete()
