"""YAML and JSON as data, and where in the file each value stands."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from math import isfinite
from typing import Any

from guidelines.notices import notice
from guidelines.pace import give_way
from guidelines.text.unquoted import as_spelled

from .errors import MAX_DEPTH, TOO_DEEP, FileError, at_line, is_deeper, problem
from .yaml_dumping import dump_yaml
from .yaml_loading import Outline, Typed, load_yaml, outline_yaml

# Without these, JSON is YAML with the same lines.
_ONLY_JSON = re.compile(r"(?<=\\u)[dD]|[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]|(\\ud[89a-f])", re.I)


class Document:
    """A bundle. A value such as 12.50 keeps its spelling, in case it is for a text field."""

    def __init__(self, text: str, format: str) -> None:
        self.text, self.format = text, format
        self.data: dict[str, Any] = load_data(text, format, as_spelled)
        if not isinstance(self.data, dict):
            cause = notice(
                "bundle_shape",
                "A bundle must consist of named sections, such as `format` and `agent`.",
            )
            raise problem(at_line(1), cause)

    @cached_property
    def _outline(self) -> Outline:
        # Lines are needed only to report an error, so they cost nothing until then.
        with suppress(FileError):
            return outline_yaml(_as_yaml(self.text) if self.format == "json" else self.text)
        return {}

    def place(self, path: Sequence[str | int]) -> str:
        """Return "line N" for the deepest part of the path that exists, or "" if none does."""
        line, children = 0, self._outline
        for step in path:
            if step not in children:
                break
            line, children = children[step]
        return at_line(line) if line else ""


def load_data(text: str, format: str, typed: Typed = lambda spelling, value: value) -> Any:
    """Read "yaml" or "json", or raise FileError."""
    try:
        data = _load_json(text, typed) if format == "json" else load_yaml(text, typed)
    except RecursionError:
        raise problem("", TOO_DEEP) from None
    if is_deeper(data, MAX_DEPTH):
        raise problem("", TOO_DEEP)
    return data


def _load_json(text: str, typed: Typed) -> Any:
    def number(spelling: str) -> Any:
        if not isfinite(value := float(spelling)):
            return spelling
        return int(spelling) if spelling.lstrip("-").isdigit() else typed(spelling, value)

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        give_way()
        if len(fields := dict(pairs)) < len(pairs):
            load_yaml(_as_yaml(text), typed)  # raises, with the name and its line
            raise problem("", notice("json_name_twice", "A name appears twice in the same item."))
        return fields

    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        # Half an emoji is valid JSON, but no database can store it.
        if half := next((found for found in _ESCAPES.finditer(text) if found[1]), None):
            raise json.JSONDecodeError("This escape is half of a character", text, half.start())
        return json.loads(
            text, object_pairs_hook=unique, parse_int=number, parse_float=number, parse_constant=str
        )
    except json.JSONDecodeError as error:
        cause = notice(
            "json_invalid",
            "This is not valid JSON: %(detail)s (column %(column)s).",
            detail=error.msg,
            column=error.colno,
        )
        raise problem(at_line(error.lineno), cause) from None


def _as_yaml(json_text: str) -> str:
    return _ONLY_JSON.sub("0", json_text).replace("\t", " ")


def write_document(data: dict[str, Any], format: str) -> bytes:
    """Return JSON-compatible data as UTF-8 "yaml" or "json"."""
    if format == "yaml":
        return dump_yaml(data).encode()
    if format == "json":
        return (json.dumps(data, ensure_ascii=False, indent=2, allow_nan=False) + "\n").encode()
    raise ValueError(f"Unknown document format {format!r}.")
