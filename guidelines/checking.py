"""The fields that an agent's checks can read, and the refusal of checks that name others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from guidelines.checks import known
from guidelines.checks.fields import CLOCK, Steps
from guidelines.checks.known import Known
from guidelines.checks.shape import EACH
from guidelines.contents import Contents
from guidelines.errors import Problem
from guidelines.notices import notice
from guidelines.pace import paced
from guidelines.specs import LookUp, SafeguardSpec, ToolSpec

# Other apps add values that they have seen, such as customers' details, with where they stand.
sightings: list[Callable[[Contents], Iterable[tuple[Steps, Any]]]] = []


def can_look_up(tool: ToolSpec) -> bool:
    return not tool.changes_data and tool.kind not in ("handoff", "subagent")


def known_fields(contents: Contents) -> Known:
    """As an `only_if` sees them."""
    root = Known(is_closed=True)
    for tool in contents.all("tools"):
        root.child("tools").child(tool.key).see(tool.sample, is_sample=True)
        for source in (tool.bind | tool.prefill).values():
            if source.startswith("customer."):
                root.child("customer").child(source.partition(".")[2])
    root.child("customer").see({"key": "", "name": ""})
    for variable in contents.all("variables"):
        root.child("variables").child(variable.key).see(variable.value)
    root.child("journey")
    root.child("now").fields = {name: Known(kind) for name, kind in CLOCK.items()}
    for source_of in sightings:
        for steps, value in source_of(contents):
            if steps[0] != "tools" or steps[1] in root.child("tools").fields:
                node = root
                for step in steps:
                    node = node.child(step)
                node.see(value)
    return root


def before_call(root: Known, tool: ToolSpec | None, look_ups: Sequence[LookUp]) -> Known:
    """As a safeguard sees them."""
    arguments = Known().declare({"properties": tool.properties if tool else {}})
    arguments.is_closed = tool is not None
    results = dict(root.child("tools").fields)
    for look_up in look_ups:
        result = root.find(("tools", look_up.tool))
        results[look_up.name] = Known("list", {EACH: result}) if look_up.for_each else result
    own = {"arguments": arguments, "tools": Known(fields=results)}
    return Known(fields=own | root.fields | own, is_closed=True)


def check_only_ifs(result: Contents, changed: Sequence[Any]) -> Iterator[Problem]:
    """For guidelines and journeys. One that stands as it was is not held to newer knowledge."""
    if not (checked := [spec for spec in paced(changed) if any(spec.checks())]):
        return
    root = known_fields(result)
    stored = Contents(result.agent).many(checked[0].section, [spec.key for spec in checked])
    for spec in checked:
        old = [check for _, check in stored[spec.key].checks()] if spec.key in stored else []
        for path, check in spec.checks():
            for fault in known.faults(check, root) if check not in old else ():
                yield Problem(fault, path, *spec.ref)


def check_safeguards(result: Contents, changed: Sequence[SafeguardSpec]) -> Iterator[Problem]:
    root, tools = known_fields(result), {tool.key: tool for tool in result.all("tools")}
    stored = Contents(result.agent).many("safeguards", [spec.key for spec in changed])
    for safeguard in changed:
        old = stored.get(safeguard.key)
        if old and old.model_copy(update={"enabled": False}).dump() == safeguard.dump():
            continue  # one that no longer fits its tool can still be turned off
        for problem in safeguard_problems(safeguard, root, tools):
            yield Problem(problem.message, problem.path, *safeguard.ref)


def safeguard_problems(
    safeguard: SafeguardSpec, root: Known, tools: dict[str, ToolSpec]
) -> Iterator[Problem]:
    fields = before_call(root, tools.get(safeguard.tool), safeguard.look_up)
    for index, look_up in enumerate(safeguard.look_up):
        if look_up.tool in tools and not look_up.fault():
            faults = [known.field_fault(steps, fields) for steps in look_up.fields_read()]
            for fault in filter(None, [_look_up_fault(look_up, tools[look_up.tool]), *faults]):
                yield Problem(fault, ("look_up", index))
    for fault in known.faults(safeguard.require, fields):
        yield Problem(fault, ("require",))


def _look_up_fault(look_up: LookUp, tool: ToolSpec) -> str:
    if not can_look_up(tool):
        return notice("look_up_acts", "“%(tool)s” does more than look something up.", tool=tool.key)
    for name in look_up.arguments.keys() - tool.properties.keys():
        return notice("no_parameter", "“%(name)s” is not one of the parameters.", name=name)
    for name in tool.required:
        is_given = name in look_up.arguments or name in tool.bind
        if not is_given and "default" not in tool.properties.get(name, {}):
            return notice(
                "look_up_lacks",
                "The look-up “%(tool)s” needs “%(name)s”. Say where it comes from.",
                tool=tool.key,
                name=name,
            )
    return ""
