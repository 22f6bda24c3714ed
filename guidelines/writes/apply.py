"""Makes changes: plans them with no lock held, and stores them if nothing has moved meanwhile."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

from guidelines import access, sections
from guidelines.contents import Contents
from guidelines.errors import Forbidden, Problem, Refused
from guidelines.models import Agent, versions
from guidelines.models.batches import batches
from guidelines.models.history import Draft
from guidelines.notices import notice
from guidelines.pace import giving_way, paced
from guidelines.specs.agent import AGENT
from guidelines.writes import drafts, uses
from guidelines.writes.plan import Change, Edit, by_section, plan
from guidelines.writes.storing import Progress, Storing

# Changes that are made from stored items come as a function, which is called for each attempt.
Changes = Sequence[Change] | Callable[[], Sequence[Change]]
UNLOCKED_ATTEMPTS = 3


@dataclass(frozen=True)
class Written:
    edits: list[Edit]
    draft: Draft | None = None  # set if the edits wait there and are not live

    def summary(self) -> str:
        counts = Counter(edit.verb for edit in self.edits)
        text = ", ".join(f"{count} {verb}" for verb, count in counts.items()) or "nothing changed"
        return f"{text}, waiting in the draft “{self.draft}”" if self.draft else text


def write(
    agent: Agent,
    changes: Changes,
    *,
    actor: Any,
    note: str = "",
    draft: Draft | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Written:
    """Make all of the changes or none. An unsaved `agent` is created.

    `actor` is a user, or None for the command line. Changes to the rulebook go into `draft`, or
    into the actor's own draft if the agent needs approval. Raises `guidelines.errors.Refused`.
    """

    def attempt() -> _Attempt:
        return _Attempt(agent, changes, actor, draft, dry_run, progress)

    # On SQLite the lock stops every agent's chats, and planning an import takes seconds.
    for _ in range(0 if connection.in_atomic_block else UNLOCKED_ATTEMPTS):
        _refresh(agent, draft)
        with giving_way():
            planned = attempt()
        with transaction.atomic() if planned.stores else nullcontext():
            (lock if planned.stores else _refresh)(agent, draft)
            if planned.is_current():
                return planned.finish(note)
    with transaction.atomic():
        lock(agent, draft)
        return attempt().finish(note)


class _Attempt:
    """A write that has been worked out, up to the values of its rows."""

    def __init__(
        self,
        agent: Agent,
        changes: Changes,
        actor: Any,
        draft: Draft | None,
        dry_run: bool,
        progress: Progress | None,
    ) -> None:
        self._agent, self._actor, self._chosen_draft = agent, actor, draft
        self._draft = draft or drafts.required_draft(agent, actor)
        self._stamps = _stamps(agent, self._draft)
        changes = changes() if callable(changes) else changes
        self._record_keys = by_section(
            change.ref for change in paced(changes) if not sections.is_policy(change.ref.section)
        )
        self._records = self._read_records()
        self._refusal: Refused | None = None
        self._keeping: drafts.Keeping | None = None
        self._storing: Storing | None = None
        try:
            edits = self._plan(changes)
        except Refused as refusal:  # it may come of reading half of another's write
            edits, self._refusal = [], refusal
        held = [edit for edit in edits if self._draft and sections.is_policy(edit.ref.section)]
        live = [e for e in edits if not (self._draft and sections.is_policy(e.ref.section))]
        self._written = Written(edits, self._draft if held else None)
        if self._draft and held and not dry_run:
            self._draft.agent = agent
            self._keeping = drafts.Keeping(self._draft, held)
        if live and not dry_run:
            self._storing = Storing(live, progress)
        self.stores = bool(self._keeping or self._storing)

    def _plan(self, changes: Sequence[Change]) -> list[Edit]:
        contents = drafts.contents_of(self._agent, self._draft)
        edits = plan(contents, changes)
        uses.refuse_breaking(contents, edits)
        if self._actor:
            refuse_forbidden(self._agent, changes, edits, self._actor)
        return edits

    def _read_records(self) -> list[Any]:
        """Chats change customers, and leave the agent's stamp as it is."""
        return [
            list(Contents(self._agent).rows(section).filter(key__in=batch).order_by("pk").values())
            for section, keys in self._record_keys.items()
            if sections.find(section)
            for batch in paced(batches(keys))
        ]

    def is_current(self) -> bool:
        """The agent and the chosen draft must have been read afresh."""
        draft = self._chosen_draft or drafts.required_draft(self._agent, self._actor)
        return self._stamps == _stamps(self._agent, draft) and self._records == self._read_records()

    def finish(self, note: str) -> Written:
        if self._refusal:
            raise self._refusal
        with versions.raised_by_hand():
            if self._draft and self._keeping:
                self._draft.agent, self._draft.is_rollback = self._agent, False
                self._keeping.run(self._actor)
            if self._storing:
                self._storing.run(self._agent, self._actor, note)
        return self._written


def _stamps(agent: Agent, draft: Draft | None) -> tuple[object, ...]:
    return agent.stamp, draft and draft.pk and (draft.pk, draft.stamp, draft.title)


def lock(agent: Agent, draft: Draft | None) -> None:
    """Writers of one agent take turns; conversations that refer to it need not wait."""
    _refresh(agent, draft, Agent.objects.select_for_update(no_key=True))


def _refresh(agent: Agent, draft: Draft | None, agents: Any = None) -> None:
    if agent.pk:
        agent.refresh_from_db(from_queryset=agents)
    if draft and draft.pk:
        draft.refresh_from_db()
        if draft.status != Draft.Status.OPEN or draft.agent_id != agent.pk:
            raise Refused(
                [
                    Problem(
                        notice(
                            "draft_closed",
                            "The draft “%(draft)s” is no longer open.",
                            draft=draft.title,
                        )
                    )
                ]
            )


def refuse_forbidden(
    agent: Agent, changes: Sequence[Change], edits: Sequence[Edit], actor: Any
) -> None:
    """Knock-on edits need no right of their own: deleting a tool takes it off its guidelines."""
    asked = {change.ref for change in changes}
    actions = {"added": "add", "changed": "change", "deleted": "delete"}
    for edit in paced(edits):
        if edit.ref in asked or (edit.after and not edit.before):
            model = Agent if edit.ref == AGENT else sections.model_of(edit.ref.section)
            action = actions[edit.verb]
            if not access.may(actor, access.permission(action, model), agent.pk):
                kind = model._meta.verbose_name_plural
                message = {
                    "add": notice("no_add", "You may not add this agent's %(kind)s.", kind=kind),
                    "change": notice(
                        "no_change", "You may not change this agent's %(kind)s.", kind=kind
                    ),
                    "delete": notice(
                        "no_delete", "You may not delete this agent's %(kind)s.", kind=kind
                    ),
                }[action]
                raise Forbidden([Problem(message, (), *edit.ref)])


def store(agent: Agent, edits: list[Edit], actor: Any, note: str) -> None:
    """For a caller that holds the lock, and has planned the edits under it."""
    Storing(edits).run(agent, actor, note)
