"""Reading an agent's items, as stored or with changes laid over them."""

from collections.abc import Iterable, Mapping
from typing import Any

from guidelines import sections
from guidelines.models import Agent, Link
from guidelines.models.batches import batches
from guidelines.pace import paced
from guidelines.specs import AgentSpec, Ref, Spec
from guidelines.specs.agent import AGENT
from guidelines.specs.base import digest

Overlay = Mapping[Ref, Spec | None]  # None hides the stored item


def overlay_version(spec: Spec) -> int:
    """Stands in for the version of an item that has no row, and changes when the item does."""
    return digest(spec.dump())


class Contents:
    def __init__(self, agent: Agent, overlay: Overlay | None = None) -> None:
        self.agent = agent
        self.overlay: dict[Ref, Spec | None] = dict(overlay or {})

    def with_changes(self, changes: Overlay) -> "Contents":
        return Contents(self.agent, {**self.overlay, **changes})

    def settings(self) -> AgentSpec:
        changed = self.overlay.get(AGENT)
        return changed if isinstance(changed, AgentSpec) else self.agent.spec()

    def rows(self, section: str) -> Any:
        """The stored rows, with no regard to the overlay."""
        return sections.model_of(section).objects.filter(agent_id=self.agent.pk or 0)

    def stored(self, section: str, pks: Iterable[int]) -> dict[int, Any]:
        """Stored items by primary key, with no regard to the overlay."""
        # Every search reads its hits here, and model instances would double the cost.
        spec_class = sections.spec_class_of(section)
        names = list(spec_class.model_fields)
        return {
            values["id"]: spec_class.from_stored({name: values[name] for name in names})
            for batch in batches(pks)
            for values in self.rows(section).filter(pk__in=batch).values()
        }

    def get(self, section: str, key: str) -> Any:
        return self.many(section, [key]).get(key)

    def many(self, section: str, keys: Iterable[str]) -> dict[str, Any]:
        if section == AGENT.section:
            return {AGENT.key: self.settings()} if self.agent.pk or self.overlay else {}
        found: dict[str, Any] = {}
        stored = []
        for key in paced(keys):
            if Ref(section, key) not in self.overlay:
                stored.append(key)
            elif spec := self.overlay[Ref(section, key)]:
                found[key] = spec
        if sections.find(section):
            for batch in batches(stored):
                rows = self.rows(section).filter(key__in=batch)
                found |= {row.key: row.spec() for row in paced(rows)}
        return found

    def all(self, section: str, **equal: Any) -> list[Any]:
        """The section's items in the order they were added, narrowed by field values."""
        if not sections.find(section):
            return []
        rows = self.rows(section).filter(**equal).order_by("pk")
        found = {row.key: row.spec() for row in rows.iterator(chunk_size=2000)}
        for ref, spec in self.overlay.items():
            if ref.section != section:
                continue
            if spec and all(getattr(spec, name) == value for name, value in equal.items()):
                found[ref.key] = spec
            else:
                found.pop(ref.key, None)
        return list(found.values())

    def referrers(self, targets: Iterable[Ref]) -> dict[Ref, set[Ref]]:
        """For each target that is referred to, the items that refer to it."""
        wanted = set(targets)
        found: dict[Ref, set[Ref]] = {}
        if not wanted:
            return found
        for section in {ref.section for ref in wanted}:
            links = Link.objects.filter(agent_id=self.agent.pk or 0, target_section=section)
            for batch in batches(ref.key for ref in wanted if ref.section == section):
                rows = links.filter(target_key__in=batch)
                for target, *source in rows.values_list("target_key", "section", "key"):
                    if Ref(*source) not in self.overlay:
                        found.setdefault(Ref(section, target), set()).add(Ref(*source))
        for ref, spec in self.overlay.items():
            for _, referred in spec.references() if spec else ():
                if referred in wanted:
                    found.setdefault(referred, set()).add(ref)
        return found
