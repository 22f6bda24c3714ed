"""Stores planned edits: rows, links, revisions and outbox entries commit together."""

from collections.abc import Callable, Sequence
from typing import Any

from django.utils import timezone

from guidelines import sections
from guidelines.models import Agent, Link, Revision, versions
from guidelines.models.base import rows_changed
from guidelines.models.batches import batches
from guidelines.models.inserting import Insert
from guidelines.pace import paced
from guidelines.specs.agent import AGENT
from guidelines.writes.plan import Edit

Progress = Callable[[int, int], None]  # done, total


class Storing:
    """Making one needs no database, and takes most of the time. `run` needs the agent's lock."""

    def __init__(self, edits: Sequence[Edit], progress: Progress | None = None) -> None:
        self._settings = next((edit.after for edit in edits if edit.ref == AGENT), None)
        self._revisions = Insert(Revision)
        self._sections = {
            name: _Section(name)
            for name in dict.fromkeys(edit.ref.section for edit in edits if edit.ref != AGENT)
        }
        done = 0
        for batch in batches(edits):
            for edit in paced(batch):
                before, after = (spec and spec.dump() for spec in (edit.before, edit.after))
                self._revisions.add(before=before, after=after, **edit.ref._asdict())
                if edit.ref != AGENT:
                    self._sections[edit.ref.section].add(edit)
            done += len(batch)
            if progress:
                progress(done, len(edits))

    def run(self, agent: Agent, actor: Any, note: str) -> None:
        versions.advance(agent)
        if self._settings:
            for name, value in self._settings.dump().items():
                setattr(agent, name, value)
            agent.version = agent.rulebook_version
        agent.save()
        for section in self._sections.values():
            section.run(agent)
        self._revisions.run(
            agent=agent,
            version=agent.rulebook_version,
            actor=actor,
            actor_name=actor.get_username() if actor else "",
            note=note,
        )


class _Section:
    def __init__(self, name: str) -> None:
        self._name, self._model = name, sections.model_of(name)
        self._rows, self._links = Insert(self._model, unique=["agent", "key"]), Insert(Link)
        self._deleted: list[str] = []
        self._old: list[str] = []

    def add(self, edit: Edit) -> None:
        key = edit.ref.key
        if edit.before:
            self._old.append(key)
        if edit.after is None:
            self._deleted.append(key)
            return
        self._rows.add(**edit.after.dump() | {"key": key})
        for target in {target for _, target in edit.after.references()}:
            self._links.add(key=key, target_section=target.section, target_key=target.key)

    def run(self, agent: Agent) -> None:
        for keys in batches(self._deleted):
            self._model.objects.filter(agent=agent, key__in=keys).delete()
        stamps = {"version": agent.rulebook_version, "updated_at": timezone.now()}
        if pks := self._rows.run_for_keys(agent=agent, **stamps):
            rows_changed.send(self._model, rows=[(agent.pk, pk) for pk in pks])
        for keys in batches(self._old):
            Link.objects.filter(agent=agent, section=self._name, key__in=keys).delete()
        self._links.run(agent=agent, section=self._name)
