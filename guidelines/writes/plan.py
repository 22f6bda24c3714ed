"""Works out what a set of changes really does, and refuses it if the result would be broken."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from guidelines import sections
from guidelines.contents import Contents, overlay_version
from guidelines.errors import Problem, Refused, Stale
from guidelines.models.batches import batches
from guidelines.notices import notice
from guidelines.pace import paced
from guidelines.specs import JOURNEY_PREFIX, AgentSpec, Ref, RelationSpec, Spec
from guidelines.specs.agent import AGENT

NEW = -1  # as `seen_version`: the item must not exist yet


@dataclass(frozen=True)
class Change:
    ref: Ref
    spec: Spec | None  # None deletes
    seen_version: int | None = None  # the version the writer read; None skips the check

    @classmethod
    def save(cls, spec: Spec, seen_version: int | None = None) -> "Change":
        return cls(spec.ref, spec, seen_version)

    @classmethod
    def delete(cls, ref: Ref, seen_version: int | None = None) -> "Change":
        return cls(ref, None, seen_version)


@dataclass(frozen=True)
class Edit:
    ref: Ref
    before: Spec | None
    after: Spec | None

    @property
    def verb(self) -> str:
        return "added" if self.before is None else "deleted" if self.after is None else "changed"


def by_section(refs: Iterable[Ref]) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for ref in paced(refs):
        keys[ref.section].append(ref.key)
    return keys


def read(contents: Contents, refs: Iterable[Ref]) -> dict[Ref, Spec]:
    return {
        Ref(section, key): spec
        for section, keys in by_section(refs).items()
        for key, spec in paced(contents.many(section, keys).items())
    }


def plan(contents: Contents, changes: Sequence[Change]) -> list[Edit]:
    """Return the edits that the changes amount to, knock-on edits included, or raise Refused."""
    changes = _name_journey_ends(contents, changes)
    wanted: dict[Ref, Spec | None] = {}
    for change in paced(changes):
        if change.ref in wanted:
            raise Refused([Problem(notice("twice", "This appears twice."), (), *change.ref)])
        wanted[change.ref] = change.spec
    _refuse_stale(contents, changes)
    _follow_deletions(contents, wanted)
    before = read(contents, wanted)
    edits = [
        Edit(ref, before.get(ref), after)
        for ref, after in paced(wanted.items())
        if _dumped(before.get(ref)) != _dumped(after)
    ]
    result = contents.with_changes({edit.ref: edit.after for edit in edits})
    if problems := list(_problems(result, [edit.after for edit in edits if edit.after])):
        raise Refused(problems)
    return edits


def _dumped(spec: Spec | None) -> object:
    return spec and spec.dump()


def _name_journey_ends(contents: Contents, changes: Sequence[Change]) -> list[Change]:
    """A relation may name a journey by its bare key when no guideline has that key."""
    relations = [change.spec for change in changes if isinstance(change.spec, RelationSpec)]
    if not relations:
        return list(changes)
    result = contents.with_changes({change.ref: change.spec for change in changes})
    ends = {end for relation in relations for end in (relation.source, relation.target)}
    journeys = result.many("journeys", ends - result.many("guidelines", ends).keys())

    def named(change: Change) -> Change:
        if not isinstance(change.spec, RelationSpec):
            return change
        both = {"source": change.spec.source, "target": change.spec.target}
        update = {name: JOURNEY_PREFIX + end for name, end in both.items() if end in journeys}
        return Change.save(change.spec.model_copy(update=update), change.seen_version)

    return [named(change) for change in changes]


def _refuse_stale(contents: Contents, changes: Sequence[Change]) -> None:
    new = [change.ref for change in changes if change.seen_version == NEW]
    if taken := read(contents, new):
        raise Refused(
            Problem(notice("exists", "One like this exists already."), (spec.key_field,), *ref)
            for ref, spec in taken.items()
        )
    seen = {c.ref: c.seen_version for c in changes if c.seen_version not in (None, NEW)}
    current = {AGENT: contents.agent.version}
    for section, keys in by_section(seen.keys() - {AGENT}).items():
        for batch in batches(keys):
            rows = contents.rows(section).filter(key__in=batch).values_list("key", "version")
            current |= {Ref(section, key): version for key, version in rows}
    drafted = {ref: overlay_version(spec) for ref in seen if (spec := contents.overlay.get(ref))}
    if stale := [
        r for r, version in seen.items() if version not in (current.get(r), drafted.get(r))
    ]:
        message = notice(
            "stale", "Someone else changed or deleted this after you opened it. Nothing was saved."
        )
        raise Stale(Problem(message, (), *ref) for ref in stale)


def _follow_deletions(contents: Contents, wanted: dict[Ref, Spec | None]) -> None:
    gone = [ref for ref, spec in wanted.items() if spec is None]
    while gone:
        result = contents.with_changes(wanted)
        referrers = result.referrers(gone)
        specs: dict[Ref, Spec | None] = dict(read(result, set().union(*referrers.values())))
        for target, sources in referrers.items():
            for source in sources:
                if spec := specs.get(source):
                    wanted[source] = specs[source] = spec.without(target)
        orphans = _unused_own_replies(contents, contents.with_changes(wanted), gone)
        wanted |= dict.fromkeys(orphans - wanted.keys())
        gone = [ref for ref, spec in specs.items() if spec is None]


def _unused_own_replies(before: Contents, after: Contents, gone: list[Ref]) -> set[Ref]:
    specs = read(before, gone).values()
    own = {Ref("canned_responses", key) for spec in specs for key in spec.own_replies()}
    return own - after.referrers(own).keys()


def _problems(result: Contents, changed: list[Spec]) -> Iterator[Problem]:
    targets = {target for spec in paced(changed) for _, target in spec.references()}
    existing = read(result, targets)
    for spec in paced(changed):
        section, key = spec.ref
        for problem in spec.problems():
            yield replace(problem, section=section, key=key)
        for path, target in spec.references():
            if target not in existing:
                message = notice(
                    "no_such_item",
                    "There is no “%(key)s” among this agent's %(section)s.",
                    key=target.key,
                    section=target.section,
                )
                yield Problem(message, path, section, key)
        if isinstance(spec, AgentSpec) and result.agent.slug not in ("", spec.slug):
            yield Problem(
                notice("slug_fixed", "An agent's slug cannot be changed."), ("slug",), section
            )
    for kind in sections.all_sections():
        own = [spec for spec in paced(changed) if spec.section == kind.name]
        if kind.check and own:
            yield from kind.check(result, own)
