"""A sheet of guidelines: find its header, then check every row."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from openpyxl.utils import get_column_letter

from guidelines.notices import joined, notice
from guidelines.pace import paced

from .cells import (
    COLUMNS,
    Cell,
    column_meant,
    columns_in,
    is_blank,
    letters_of,
    read_cell,
    write_cell,
)
from .delimited import readings, write_delimited
from .errors import FileError, at_row, problem
from .workbooks import MAX_COLUMNS, visible_sheets, write_workbook

MAX_TITLE_ROWS = 50
MAX_PROBLEMS = 200
_WIDTHS = {"condition": 45, "action": 45, "examples": 35, "counter_examples": 35, "reply": 45}

_Numbered = Iterator[tuple[int, Sequence[Cell]]]


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    values: dict[str, Any]


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    columns: list[str]
    notices: list[str]  # what was left out
    holds_questions: bool = False  # its conditions are in customers' words, and it has no actions


def read_delimited(text: str) -> Sheet:
    return _first_with_header(readings(text), padded=False)


def read_workbook(data: bytes) -> Sheet:
    return _first_with_header(visible_sheets(data), padded=True)


def write_sheet(rows: Iterable[Mapping[str, Any]], format: str) -> bytes:
    """Return guidelines as "csv", "tsv" or "xlsx"."""
    cells = ([write_cell(column, row.get(column)) for column in COLUMNS] for row in rows)
    if format == "xlsx":
        return write_workbook("Guidelines", {c: _WIDTHS.get(c, 14) for c in COLUMNS}, cells)
    if format in ("csv", "tsv"):
        return write_delimited(chain([COLUMNS], cells), "," if format == "csv" else "\t")
    raise ValueError(f"Unknown sheet format {format!r}.")


def _required(columns: Container[str | None]) -> tuple[str, str]:
    return "condition", "reply" if "reply" in columns and "action" not in columns else "action"


def _lacking(header: Sequence[Cell], named: set[str | None]) -> list[str]:
    """In the sheet's own terms: a list of questions lacks answers, not actions."""
    lacking = [column for column in _required(named) if column not in named]
    if (named & {"condition", "reply"}) - set(map(letters_of, header)):
        return ["question" if column == "condition" else "answer" for column in lacking]
    return lacking


def _first_with_header(tables: Iterable[Iterable[Sequence[Cell]]], *, padded: bool) -> Sheet:
    empty = near_miss = broken = None
    for table in tables:
        rows = (pair for pair in enumerate(table, 1) if not all(map(is_blank, pair[1])))
        header = None
        try:
            for number, cells in islice(rows, MAX_TITLE_ROWS):
                named = set(columns_in(cells)) - {None}
                missing = ", ".join(_lacking(cells, named))
                if not missing:
                    header = number, cells
                    break
                if named and near_miss is None:
                    cause = notice(
                        "sheet_column_missing", "The header has no column %(name)s.", name=missing
                    )
                    near_miss = problem(at_row(number), cause)
        except FileError as error:
            broken = broken or error  # The next separator may fit.
        if header:
            if (sheet := _Table(*header, padded).read(rows)).rows:
                return sheet
            cause = notice("sheet_no_rows", "There are no guidelines below the header.")
            empty = empty or problem(at_row(header[0]), cause)
    cause = notice(
        "sheet_no_header",
        "No header row was found. Name the columns question and answer, or condition and action.",
    )
    raise empty or near_miss or broken or problem("", cause)


class _Table:
    def __init__(self, number: int, header: Sequence[Cell], padded: bool) -> None:
        self.padded = padded
        self.problems: list[tuple[str, str]] = []
        self.positions: dict[str, int] = {}
        self.named = {index for index, cell in enumerate(header) if not is_blank(cell)}
        self.key_rows: dict[str, int] = {}
        unknown: dict[int, str] = {}
        self.header = header
        columns = columns_in(header)
        for index in sorted(self.named):
            column, cell = columns[index], header[index]
            if column is None:
                unknown[index] = cell.strip()[:60] if isinstance(cell, str) else _letter(index)
            elif self.positions.setdefault(column, index) != index:
                cause = notice(
                    "sheet_column_twice", "The column %(name)s appears twice.", name=column
                )
                self.problems.append((at_row(number, _letter(index)), cause))
            if len(self.problems) >= MAX_PROBLEMS:
                break
        self.notices: list[str] = []
        for index, name in islice(unknown.items(), MAX_PROBLEMS):
            # Leaving out a misspelt column would lose what it was meant to import.
            if (meant := column_meant(name)) and meant not in self.positions:
                cause = notice(
                    "sheet_column_misspelt",
                    "Is “%(name)s” the column %(meant)s? Spell it so, or rename it.",
                    name=name,
                    meant=meant,
                )
                self.problems.append((at_row(number, _letter(index)), cause))
            self.notices.append(
                notice(
                    "sheet_column_left_out",
                    "The column “%(name)s” is left out. A sheet can have: %(known)s.",
                    name=name,
                    known=", ".join(COLUMNS),
                )
            )

    def read(self, rows: _Numbered) -> Sheet:
        found = []
        try:
            for number, cells in paced(rows):
                if len(self.problems) >= MAX_PROBLEMS:
                    cause = notice(
                        "sheet_stopped",
                        "Checking stopped here, after %(count)s problems.",
                        count=MAX_PROBLEMS,
                    )
                    raise problem(at_row(number), cause)
                if not self._is_filler(cells) and self._fits(number, cells):
                    found.append(Row(number, self._values(number, cells)))
        except FileError as error:
            self.problems += error.problems
        if self.problems:
            raise FileError(self.problems)
        asks = self._heading("condition") != "condition" and "action" not in self.positions
        return Sheet(found, list(self.positions), self.notices, asks)

    def _is_filler(self, cells: Sequence[Cell]) -> bool:
        """Whether the row repeats the header, or holds only remarks in columns left out."""
        own = {name: cells[at] if at < len(cells) else "" for name, at in self.positions.items()}
        if all(map(is_blank, own.values())):
            return all(is_blank(cell) or at in self.named for at, cell in enumerate(cells))
        return all(
            letters_of(own[name]) == letters_of(self.header[at])
            for name, at in self.positions.items()
        )

    def _fits(self, number: int, cells: Sequence[Cell]) -> bool:
        for index, cell in enumerate(cells):
            if index not in self.named and not is_blank(cell):
                cause = notice("sheet_no_heading", "This cell is under no heading.")
                if not self.padded:
                    advice = notice(
                        "sheet_quote", "Put quotation marks around text that holds the separator."
                    )
                    cause = joined(" ", [cause, advice])
                self.problems.append((at_row(number, _letter(index)), cause))
                return False
        # Workbooks drop empty cells at a row's end. In text, a short row may have lost any cell.
        last = max(self.positions[name] for name in _required(self.positions))
        if not self.padded and len(cells) <= last:
            cause = notice(
                "sheet_short_row",
                "The row has too few cells: it needs a condition, and an action or a reply.",
            )
            self.problems.append((at_row(number), cause))
            return False
        return True

    def _heading(self, column: str) -> str:
        given = self.header[self.positions[column]]
        return column if letters_of(given) == letters_of(column) else str(given).strip()

    def _values(self, number: int, cells: Sequence[Cell]) -> dict[str, Any]:
        values = {}
        for column, index in self.positions.items():
            try:
                values[column] = read_cell(column, cells[index] if index < len(cells) else "")
            except ValueError as error:
                self.problems.append((at_row(number, self._heading(column)), str(error)))
        if values.get("condition") == "":
            cause = notice("sheet_no_condition", "The condition is empty.")
            self.problems.append((at_row(number, self._heading("condition")), cause))
        if (key := values.get("key")) and self.key_rows.setdefault(key, number) != number:
            cause = notice(
                "sheet_key_twice",
                "The key “%(key)s” is already used in row %(row)s.",
                key=key,
                row=self.key_rows[key],
            )
            self.problems.append((at_row(number, "key"), cause))
        return values


def _letter(index: int) -> str:
    return get_column_letter(index + 1) if index < MAX_COLUMNS else str(index + 1)
