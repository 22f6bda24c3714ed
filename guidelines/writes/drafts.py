"""Reading drafts, and keeping edits in them. `guidelines.writes.write` decides when."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.utils import timezone

from guidelines import sections
from guidelines.contents import Contents
from guidelines.models import Agent
from guidelines.models.agent import new_stamp
from guidelines.models.batches import batches
from guidelines.models.history import Draft, DraftEdit
from guidelines.models.inserting import Insert
from guidelines.notices import notice
from guidelines.pace import paced
from guidelines.writes.merging import Merged, in_full, merge
from guidelines.writes.plan import Edit, read


def over_live(agent: Agent, edits: Iterable[DraftEdit]) -> dict[DraftEdit, Merged]:
    """Each of a draft's edits, merged with what has been done to its item live since."""
    edits = list(paced(edits))
    live = read(Contents(agent), [edit.ref for edit in edits])

    def merged(edit: DraftEdit) -> Merged:
        if edit.before is None and edit.ref not in live:  # most of a large import
            return Merged(edit.after, edit.after, None)
        base, ours = (in_full(edit.section, data) for data in (edit.before, edit.after))
        return merge(base, ours, live[edit.ref].dump() if edit.ref in live else None)

    return {edit: merged(edit) for edit in paced(edits)}


def contents_of(agent: Agent, draft: Draft | None) -> Contents:
    """The live rulebook with a draft's edits laid over it."""
    merged = over_live(agent, draft.edits.order_by("pk") if draft and draft.pk else [])
    ours = {e.ref: sections.stored_spec(e.section, both.ours) for e, both in paced(merged.items())}
    return Contents(agent, ours)


def own_drafts(actor: Any) -> Any:
    """The open drafts that a writer's next edit may join, latest first."""
    own = Draft.objects.filter(author=actor, status=Draft.Status.OPEN, is_rollback=False)
    return own.order_by("-updated_at")


def required_draft(agent: Agent, actor: Any) -> Draft | None:
    """Where this writer's edits go if the agent needs approval. It is unsaved until it has one."""
    if not (agent.pk and agent.requires_approval):
        return None
    title = (
        notice("edits_by", "Edits by %(user)s", user=actor.get_username())
        if actor
        else notice("edits_by_command", "Edits from the command line")
    )
    latest = own_drafts(actor).filter(agent=agent).first()
    return latest or Draft(agent=agent, author=actor, title=title)


def touch(draft: Draft, actor: Any) -> None:
    draft.stamp, draft.updated_at = new_stamp(), timezone.now()
    draft.save()
    if actor:
        draft.contributors.add(actor)


class Keeping:
    """Edits that are made ready to join a draft as it is now."""

    def __init__(self, draft: Draft, edits: Sequence[Edit]) -> None:
        self._draft = draft
        self._rows = Insert(DraftEdit, unique=["draft", "section", "key"])
        self._undone: list[int] = []
        for batch in batches(edits):
            keys = [edit.ref.key for edit in batch]
            held = over_live(draft.agent, draft.edits.filter(key__in=keys) if draft.pk else [])
            # The writer saw these merged with the live items, so that is what they now start from.
            earlier = {row.ref: (row.pk, merged.base) for row, merged in held.items()}
            for edit in paced(batch):
                pk, before = earlier.get(edit.ref, (None, edit.before and edit.before.dump()))
                after = edit.after and edit.after.dump()
                if pk and before == after:
                    self._undone.append(pk)
                else:
                    self._rows.add(before=before, after=after, **edit.ref._asdict())

    def run(self, actor: Any) -> None:
        touch(self._draft, actor)
        for batch in batches(self._undone):
            self._draft.edits.filter(pk__in=batch).delete()
        self._rows.run(draft=self._draft)


def keep(draft: Draft, edits: Sequence[Edit], actor: Any) -> None:
    Keeping(draft, edits).run(actor)
