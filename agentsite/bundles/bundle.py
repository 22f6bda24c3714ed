"""Reads a bundle: an agent's settings and any of its sections."""

from typing import Any

from agentsite.bundles.parsed import Parsed
from guidelines import sections
from guidelines.errors import Path, Problem, Refused
from guidelines.files import Document, FileError
from guidelines.models import Agent
from guidelines.models.history import Draft
from guidelines.notices import notice
from guidelines.pace import paced
from guidelines.specs import AgentSpec, Ref
from guidelines.specs.agent import AGENT
from guidelines.writes import Change
from guidelines.writes.drafts import contents_of

FORMAT = 1
MOST_PROBLEMS = 100


def parse(document: Document, slug: str, draft: Draft | None) -> Parsed:
    data = document.data
    faults: list[tuple[Path, str]] = _outline_faults(data)
    changes: list[Change] = []
    paths: dict[Ref, Path] = {AGENT: ("agent",)}
    agent = Agent()
    if not faults:
        given = data["agent"] | ({"slug": slug} if slug else {})
        try:
            slug = AgentSpec.parse(given).slug
            agent = Agent.objects.filter(slug=slug).first() or agent
            # Settings that the file leaves out stay as they are.
            changes.append(Change.save(contents_of(agent, draft).settings().edited(**given)))
        except Refused as refused:
            faults += [(("agent", *problem.path), str(problem)) for problem in refused.problems]
        for section in sections.all_sections():
            for index, item in enumerate(paced(data.get(section.name) or [])):
                path = (section.name, index)
                try:
                    spec = section.model.spec_class.parse(item)
                except Refused as refused:
                    faults += [((*path, *p.path), str(p)) for p in refused.problems]
                    continue
                paths[spec.ref] = path
                changes.append(Change.save(spec))
    if faults:
        raise FileError([(document.place(path), why) for path, why in faults[:MOST_PROBLEMS]])

    def place(problem: Problem) -> str:
        path = paths.get(Ref(problem.section, problem.key), (problem.section,))
        return document.place((*path, *problem.path))

    return Parsed(agent, slug, changes, place)


def _outline_faults(data: dict[str, Any]) -> list[tuple[Path, str]]:
    if "format" not in data:
        cause = notice(
            "bundle_no_format",
            "“format” is required. Start the file with “format: %(format)s”.",
            format=FORMAT,
        )
        return [((), cause)]
    if str(data["format"]) not in (f"{FORMAT}", f"{FORMAT}.0"):
        cause = notice(
            "bundle_format",
            "This version reads format %(format)s, not %(given)s.",
            format=FORMAT,
            given=data["format"],
        )
        return [(("format",), cause)]
    faults: list[tuple[Path, str]] = []
    if not isinstance(data.get("agent"), dict):
        cause = notice("bundle_no_agent", "“agent” is required, with a slug and a name.")
        faults.append((("agent",), cause))
    known = [section.name for section in sections.all_sections()]
    for name, items in data.items():
        if name not in ("format", "agent", *known):
            cause = notice(
                "bundle_section",
                "“%(name)s” is not a section. Sections: %(known)s.",
                name=name,
                known=", ".join(known),
            )
            faults.append(((name,), cause))
        elif name in known and not isinstance(items, list | None):
            faults.append(((name,), notice("bundle_list", "“%(name)s” must be a list.", name=name)))
    return faults
