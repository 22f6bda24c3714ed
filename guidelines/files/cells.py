"""The columns of a sheet, and their values to and from the text of a cell."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from guidelines.notices import notice

COLUMNS = (
    "key",
    "condition",
    "action",
    "domain",
    "priority",
    "examples",
    "counter_examples",
    "reply",
    "enabled",
)
LIST_COLUMNS = ("examples", "counter_examples")

_BY_LETTERS = {column.replace("_", ""): column for column in COLUMNS}
# What a list of frequent questions calls its columns.
_OTHER_NAMES = {
    "condition": ("question", "questions", "问题", "問題", "常见问题", "pertanyaan"),
    "reply": ("answer", "answers", "response", "答案", "回答", "回复", "jawaban", "balasan"),
}
# These count only where no heading is one of the above, and may have a colon or a remark.
_LOOSER_NAMES = {
    "condition": ("q", "问", "問", "标准问题", "标准问", "tanya"),
    "reply": ("a", "答", "标准答案", "jawab"),
}
_REMARK = re.compile(r"(?:\(.*\))?[:*?]*$")
_TRUE = {"", "true", "t", "yes", "y", "1", "on", "enabled", "是", "启用", "真", "ya", "benar"}
_TRUE |= {"aktif", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "✓", "✔", "√"}
_FALSE = {"false", "f", "no", "n", "0", "off", "disabled", "否", "禁用", "停用", "假", "tidak"}
_FALSE |= {"salah", "nonaktif", "falsch", "nein", "faux", "non", "falso"}
# Three zeros are left out: 1.000 and 1,000 may mean one or a thousand.
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,18})(?:[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"[+-]?[0-9](\.[0-9]{1,8})?e\+?0?[0-9]")
_LINE_BREAK = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class UnreadableCell:
    """A workbook cell that has no text we could trust."""

    cause: str


@dataclass(frozen=True)
class Formatted:
    """A number that the workbook shows in another form, such as 007 or 15%."""

    text: str


Cell = str | UnreadableCell | Formatted


def columns_in(header: Sequence[Cell]) -> list[str | None]:
    """Each heading's column. Beside a condition and an action, a "Question" is only a remark."""
    columns = [_BY_LETTERS.get(letters_of(cell)) for cell in header]
    if {"condition", "action"} <= set(columns):
        return columns
    exact = [letters_of(cell) for cell in header]
    for column, names in _OTHER_NAMES.items():
        if column in columns:
            continue
        loose = {*names, *_LOOSER_NAMES[column]} - (set() if "q" in map(_bare, exact) else {"a"})
        places = [at for at, name in enumerate(exact) if name in names]
        for at in places or [at for at, name in enumerate(exact) if _bare(name) in loose]:
            columns[at] = column
    return columns


def _bare(heading: str) -> str:
    return _REMARK.sub("", heading)


def letters_of(cell: Cell) -> str:
    """A heading without its letter case and spacing."""
    if not isinstance(cell, str) or len(cell) > 100:
        return ""
    return re.sub(r"[\s_\-\u200b\ufeff]", "", _folded(cell))


def column_meant(heading: str) -> str | None:
    """The column that an unknown heading misspells, if any."""
    return next(iter(get_close_matches(_folded(heading), COLUMNS, cutoff=0.8)), None)


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def read_cell(column: str, cell: Cell) -> Any:
    """Return the cell's value, or raise ValueError with the cause."""
    if isinstance(cell, UnreadableCell):
        raise ValueError(cell.cause)
    if isinstance(cell, Formatted):
        if column not in ("priority", "enabled"):
            raise ValueError(
                notice(
                    "cell_formatted",
                    "The number %(number)s is shown in a special format. "
                    "Format the cell as Text and type it again.",
                    number=cell.text,
                )
            )
        cell = cell.text
    if column == "priority":
        return _priority(cell)
    if column == "enabled":
        return _enabled(cell)
    if column in LIST_COLUMNS:
        return [item for line in _LINE_BREAK.split(cell) if (item := _unguard(line))]
    return _unguard(cell)


def write_cell(column: str, value: Any) -> str | int:
    if value is None:
        return ""
    if column == "priority":
        return int(value)
    if column == "enabled":
        return "true" if value else "false"
    if column in LIST_COLUMNS:
        # A line break inside an example would make two examples of it.
        return "\n".join(guarded(_LINE_BREAK.sub(" ", item)) for item in value)
    return guarded(str(value))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def _priority(cell: str) -> int:
    text = _folded(cell).removeprefix("'").replace("−", "-")
    if found := _WHOLE_NUMBER.fullmatch(text or "0"):
        return int(found[1])
    if _SCIENTIFIC.fullmatch(text) and float(text).is_integer():
        return int(float(text))
    raise ValueError(
        notice(
            "cell_not_whole",
            "“%(text)s” is not a whole number. Write digits only, such as 5.",
            text=cell[:40],
        )
    )


def _enabled(cell: str) -> bool:
    text = _folded(cell).removeprefix("'")
    if text in _TRUE or text in _FALSE:
        return text in _TRUE
    raise ValueError(
        notice("cell_not_flag", "“%(text)s” is neither true nor false.", text=cell[:40])
    )


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'")
    return bare.startswith(("=", "+", "-", "@")) or bare != bare.strip()


def guarded(text: str) -> str:
    """An apostrophe stops a spreadsheet from running the text, and us from trimming it."""
    return f"'{text}" if _needs_guard(text) else text


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_guard(text) else text.strip()
