"""ruamel.yaml, set up to give plain JSON data within limits."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from math import isfinite
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, SafeConstructor, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.resolver import VersionedResolver

from guidelines.notices import joined, notice
from guidelines.pace import give_way

from .errors import MAX_BYTES, MAX_DEPTH, TOO_DEEP, FileError, at_line, problem

# What a number or a boolean becomes, given its spelling and its value.
Typed = Callable[[str, Any], Any]
# The line of each value, and those inside it, by name or index.
Outline = dict[str | int, tuple[int, "Outline"]]

SPARE_ALIAS_VALUES = 100_000
MAX_ALIAS_VALUES = 3_000_000
_CORE = "tag:yaml.org,2002:"
_TEXT = VersionedResolver.DEFAULT_SCALAR_TAG
_CODE = re.compile(r"\+|-?0[^.eE]|.*_")  # +62812, 007, 0x1F and 2024_01 are not amounts
_QUICKLY_REREAD = 300_000
_SLIPS = {
    r"^ *\t": notice("yaml_tabs", "Indent with spaces, not tabs."),
    r"^```": notice("yaml_fence", "Remove the ``` lines around the text."),
    r"(^ *|[:-])[\xa0\u3000]": notice(
        "yaml_space", "Replace the no-break or wide space here or just above."
    ),
    r"^[ -]*[a-z_]+：": notice(
        "yaml_colon", "Replace the wide colon here or just above with “: ”."
    ),
    "": notice(
        "yaml_quote", "Check the indentation, and quote text that holds “: ” or starts with a sign."
    ),
}


def load_yaml(text: str, typed: Typed) -> Any:
    return _read(text, lambda: _Constructor(len(text), typed).construct_object)


def outline_yaml(text: str) -> Outline:
    return _read(text, lambda: _outline)


def _read(text: str, builder: Callable[[], Callable[[Any], Any]]) -> Any:
    try:
        try:
            return _build(text, builder(), pure=False)
        except MarkedYAMLError as error:
            # The C parser is far quicker, but refuses some of YAML 1.2, such as [why?, 19:00].
            if len(text) > _QUICKLY_REREAD and not re.search("flow|plain", error.context or ""):
                raise
            return _build(text, builder(), pure=True)
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise _explained(error, text) from None


class _Built(ScalarNode):
    """Stands in for a finished item: its nodes take ten times the memory of its data."""


def _build(text: str, build: Callable[[Any], Any], *, pure: bool) -> Any:
    class Resolver(VersionedResolver):
        """Both parsers call it on entering and leaving each node."""

        processing_version = (1, 2)  # so yes, no and 19:00 are text, whatever the file declares
        resolve = lru_cache(VersionedResolver.resolve)  # names and flags repeat in every item
        level = 0

        def descend_resolver(self, parent: Any, index: Any) -> None:
            give_way()
            self.level += 1
            if self.level > MAX_DEPTH + 1:  # The C parser would overflow the stack.
                raise _at(parent, TOO_DEEP)
            in_section = self.level == 3 and isinstance(parent, SequenceNode)
            # A list that starts with an anchor keeps its nodes, for its aliases to be counted.
            if in_section and index and text[parent.start_mark.index] in "-[":
                item = parent.value[-1]
                parent.value[-1] = _Built(_TEXT, build(item), item.start_mark)

        def ascend_resolver(self) -> None:
            self.level -= 1

    yaml = YAML(typ="safe", pure=pure)
    yaml.Resolver = Resolver
    documents = (node for node in yaml.compose_all(text) if node.value != "")
    first = next(documents, None)
    if second := next(documents, None):
        cause = notice("yaml_second", "A second document starts here; a file may hold only one.")
        raise _at(second, cause)
    return first and build(first)


class _Constructor(SafeConstructor):
    def __init__(self, length: int, typed: Typed) -> None:
        super().__init__()
        self.typed, self.deep_construct = typed, True
        self.values_left = SPARE_ALIAS_VALUES + min(2 * length, length + MAX_ALIAS_VALUES)
        self.characters_left = MAX_BYTES + length

    def construct_object(self, node: Any, deep: bool = True) -> Any:
        """Nothing is cached, so each alias is a copy of its own and counts against the limits."""
        if type(node) is _Built:
            return node.value
        self.spend(node)
        if node.ctag is _TEXT and node.value.isascii():
            return node.value
        return self.construct_non_recursive_object(node)

    def spend(self, node: Any, values: int = 1) -> None:
        self.values_left -= values
        self.characters_left -= len(node.value)
        if self.values_left < 0 or self.characters_left < 0:
            raise _at(node, notice("yaml_aliases", "Aliases repeat this beyond the limit."))

    def flatten_mapping(self, node: Any) -> None:
        names = set()
        for name, _ in () if node.merge else node.value:
            if not isinstance(name, ScalarNode):
                cause = notice(
                    "yaml_name", "A name must be plain text. Quote text that starts with {{ or [."
                )
                raise _at(name, cause)
            if name.value in names:
                cause = notice(
                    "yaml_twice", "“%(name)s” appears twice in one item.", name=name.value
                )
                raise _at(name, cause)
            names.add(name.value)
            if name.value != "<<":
                name.ctag = _TEXT
        if "<<" in names:
            super().flatten_mapping(node)
        self.spend(node, len(node.merge or ()))

    def text(self, node: Any) -> str:
        # JSON writers escape an emoji as a pair of surrogates.
        return self.construct_scalar(node).encode("utf-16", "surrogatepass").decode("utf-16")

    def number(self, node: Any) -> Any:
        text = self.construct_scalar(node)
        with suppress(ValueError):
            if not _CODE.match(text) and isfinite(value := float(text)):
                return self.typed(text, int(text) if node.tag == f"{_CORE}int" else value)
        return text

    def word(self, node: Any) -> Any:
        text = self.construct_scalar(node)
        if text in ("", "~"):
            return None
        return self.typed(text, self.bool_values.get(text.lower()))

    yaml_constructors = {
        None: SafeConstructor.construct_undefined,
        f"{_CORE}map": SafeConstructor.construct_mapping,
        f"{_CORE}seq": SafeConstructor.construct_sequence,
        **dict.fromkeys([f"{_CORE}int", f"{_CORE}float"], number),
        **dict.fromkeys([f"{_CORE}bool", f"{_CORE}null"], word),
        **dict.fromkeys([_CORE + tag for tag in ("str", "timestamp", "value", "merge")], text),
    }


def _outline(node: Any) -> Outline:
    if isinstance(node, MappingNode):
        return {name.value: (name.start_mark.line + 1, _outline(v)) for name, v in node.value}
    if isinstance(node, SequenceNode):
        return {index: (v.start_mark.line + 1, _outline(v)) for index, v in enumerate(node.value)}
    return node.value if isinstance(node, _Built) else {}


def _at(node: Node, cause: str) -> FileError:
    return problem(at_line(node.start_mark.line + 1), cause)


def _explained(error: Any, text: str) -> FileError:
    place, detail, advice = "", str(error).partition("\n")[0], ""
    if mark := getattr(error, "problem_mark", None):
        place, detail = at_line(mark.line + 1), error.problem
        if error.context and error.context_mark:
            detail += f", {error.context} from line {error.context_mark.line + 1}"
        # A parser often notices a slip only a few lines after it.
        nearby = "\n".join(text.split("\n", mark.line + 1)[max(mark.line - 3, 0) : mark.line + 1])
        advice = next(say for slip, say in _SLIPS.items() if re.search(slip, nearby, re.M))
    elif isinstance(code := getattr(error, "character", None), int):
        place = at_line(text.partition(chr(code))[0].count("\n") + 1)
    cause = notice("yaml_invalid", "This is not valid YAML: %(detail)s.", detail=detail)
    return problem(place, joined(" ", [cause, advice]))
