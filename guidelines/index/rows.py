"""Reads indexed rows for the worker, which holds no lock on them."""

from collections.abc import Iterator
from contextlib import contextmanager

from guidelines.index import outbox
from guidelines.models import Indexed
from guidelines.pace import paced
from guidelines.specs import Wording

Rows = dict[int, tuple[int, Wording]]  # by primary key: the agent's id, and the wording


def _read(model: type[Indexed], object_ids: set[int]) -> Rows:
    rows = paced(model.objects.filter(pk__in=object_ids))
    return {row.pk: (row.agent_id, wording) for row in rows if (wording := row.wording())}


@contextmanager
def reading(model: type[Indexed], object_ids: set[int]) -> Iterator[Rows]:
    """Those of the rows that exist. Any that changes meanwhile is queued again."""
    rows = _read(model, object_ids)
    yield rows
    # Another worker may have written a newer edit just before this one wrote the older.
    now = _read(model, object_ids)
    if raced := [pk for pk in object_ids if now.get(pk) != rows.get(pk)]:
        outbox.enqueue(model, [((now.get(pk) or rows[pk])[0], pk) for pk in raced], bulk=True)
