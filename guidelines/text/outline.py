"""Nested data for people to read, without JSON's braces and quotes."""

import json
from collections.abc import Callable, Iterator
from typing import Any

NOTHING = "—"


def written(value: Any) -> str:
    if value is None or value in ("", [], {}):
        return NOTHING
    return value if isinstance(value, str) else json.dumps(value)


def on_one_line(
    value: Any, leaf: Callable[[Any], str] = written, caption: Callable[[str], str] = str
) -> str:
    def inner(part: Any, *, is_item: bool = False) -> str:
        is_group = isinstance(part, dict) or (is_item and isinstance(part, list))
        text = on_one_line(part, leaf, caption)
        return f"({text})" if is_group and part else text

    if isinstance(value, dict) and value:
        return ", ".join(f"{caption(name)}: {inner(part)}" for name, part in value.items())
    if isinstance(value, list) and value:
        return ", ".join(inner(part, is_item=True) for part in value)
    return leaf(value)


def on_lines(value: Any) -> str:
    return "\n".join(_lines(value))


def _lines(value: Any) -> Iterator[str]:
    if not _is_nested(value):
        yield on_one_line(value)
        return
    is_record = isinstance(value, dict)
    for name, part in value.items() if is_record else enumerate(value, start=1):
        head = f"{name}:" if is_record else f"{name}."
        if _is_nested(part):
            yield head
            yield from (f"    {line}" for line in _lines(part))
        else:
            yield f"{head} {on_one_line(part)}"


def _is_nested(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(part, dict | list) for part in value)
    return isinstance(value, dict) and bool(value)
