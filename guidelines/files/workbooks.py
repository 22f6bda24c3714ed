"""XLSX workbooks as rows of cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter, range_boundaries

from guidelines.notices import notice
from guidelines.pace import paced

from .cells import Cell, Formatted, UnreadableCell
from .errors import MAX_BYTES, FileError, at_row, problem

MAX_UNPACKED_BYTES = 2 * MAX_BYTES
MAX_CELLS = 5_000_000
MAX_CELL_LENGTH = 32_767
MAX_COLUMNS = 16_384

# XML cannot hold these, so XLSX spells them _xHHHH_; text that looks like that is escaped too.
_CODE = r"x(00[01][0-9A-Fa-f]|005[Ff]|[Ff]{3}[EeFf])"
_TO_ESCAPE = re.compile(rf"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?={_CODE})")
_ESCAPED = re.compile(rf"_{_CODE}_")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})""")
_ROW = re.compile(rb"<(?:\w+:)?row[\s>/]")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_UNSAVED_FORMULA = UnreadableCell(
    notice(
        "cell_formula",
        "The formula has no saved value. Open the file in a spreadsheet and save it.",
    )
)
_DATE = UnreadableCell(
    notice("cell_date", "The cell holds a date or time. Format it as Text and type it again.")
)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except FileError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part causes.
        cause = notice(
            "workbook_damaged",
            "The file is damaged or is not an Excel workbook. Save it again as .xlsx.",
        )
        raise problem("", cause) from error


def visible_sheets(data: bytes) -> Iterator[list[list[Cell]]]:
    with _reading():
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _refuse_oversized(archive)
        book = _open(data, values=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            with _reading():
                rows = _rows(sheet, data)
            yield rows


def _refuse_oversized(archive: zipfile.ZipFile) -> None:
    # zipfile never unpacks more than the size that an entry declares.
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        cause = notice(
            "workbook_too_large",
            "The workbook unpacks to more than the limit of %(most)s MB.",
            most=MAX_UNPACKED_BYTES >> 20,
        )
        raise problem("", cause)
    # openpyxl holds a whole row in memory before we can count its cells.
    for name in archive.namelist():
        if "sheet" in name.lower() and name.lower().endswith(".xml"):
            with archive.open(name) as part:
                tags = 0
                while chunk := part.read(1 << 16):
                    tags = 0 if _ROW.search(chunk) else tags + chunk.count(b"<")
                    if tags > 16 * MAX_COLUMNS:  # a cell takes several tags
                        cause = notice(
                            "workbook_row_too_long",
                            "A row is longer than the limit of %(most)s cells.",
                            most=f"{MAX_COLUMNS:,}",
                        )
                        raise problem("", cause)


def _open(data: bytes, *, values: bool) -> Any:
    book = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=values, keep_links=False
    )
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some writers declare a size smaller than their data.
    return book


def _rows(sheet: Any, data: bytes) -> list[list[Cell]]:
    # Streaming mode shows neither merged cells nor, beside their values, formulas.
    with sheet._get_source() as source:
        xml = source.read()
    formulas: Iterable[Any] = repeat(())
    if _FORMULA.search(xml):
        formulas = _open(data, values=False)[sheet.title].iter_rows()
    rows = []
    count = 0
    for cells, sources in paced(zip(sheet.iter_rows(), formulas, strict=False)):
        count = _counted(count + len(cells) + 1)
        row = [_cell(cell) for cell in cells]
        for index, source in enumerate(sources):
            cell = cells[index]
            # A formula whose result is empty text keeps the type "str".
            if source.data_type == "f" and cell.value is None and cell.data_type != "str":
                row[index] = _UNSAVED_FORMULA
        rows.append(row)
    for reference in _MERGED.findall(xml):
        column, top, _, bottom = range_boundaries(reference.decode())
        # A cell merged downwards is shown on, and meant for, each of its rows.
        if 0 < top <= len(rows) and column <= len(rows[top - 1]):
            for row in rows[top:bottom]:
                count = _counted(count + column)
                if not all(cell == "" for cell in row):
                    row.extend([""] * (column - len(row)))
                    row[column - 1] = rows[top - 1][column - 1]
    return rows


def _counted(cells: int) -> int:
    if cells > MAX_CELLS:
        cause = notice(
            "sheet_too_large",
            "The sheet spans more than the limit of %(most)s cells.",
            most=f"{MAX_CELLS:,}",
        )
        raise problem("", cause)
    return cells


def _cell(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return UnreadableCell(
            notice("cell_error", "The cell shows the error %(error)s.", error=value)
        )
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        text = f"{value:.15g}"
        as_shown = cell.number_format in ("General", "@") or (
            cell.number_format == "0" and value == int(value)
        )
        return text if as_shown and "e" not in text else Formatted(text)
    return _DATE


def write_workbook(
    name: str, widths: Mapping[str, int], rows: Iterable[Sequence[str | int]]
) -> bytes:
    header, rows = list(widths), list(rows)
    for number, row in enumerate(rows, start=2):
        for column, value in zip(header, row, strict=True):
            if len(_escaped(str(value))) > MAX_CELL_LENGTH:
                cause = notice(
                    "cell_too_long",
                    "A cell holds at most %(most)s characters. Export as CSV.",
                    most=f"{MAX_CELL_LENGTH:,}",
                )
                raise problem(at_row(number, column), cause)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(name)
    sheet.freeze_panes = "A2"
    for index, column in enumerate(header, start=1):
        sheet.column_dimensions[get_column_letter(index)].width = widths[column]
    titles = [WriteOnlyCell(sheet, column) for column in header]
    for title in titles:
        title.font = Font(bold=True)
    sheet.append(titles)
    wrapped = Alignment(wrap_text=True)

    def written(value: str | int) -> Any:
        if not isinstance(value, str):
            return value
        if not value:
            return None
        cell = WriteOnlyCell(sheet, _escaped(value))
        cell.data_type = "s"  # openpyxl would take "#N/A" for an error.
        if "\n" in value:
            cell.alignment = wrapped
        return cell

    for row in rows:
        sheet.append([written(value) for value in row])
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def fitted(text: str) -> str:
    """As much of a text as one cell holds, ending in "…" if that is not all."""
    while (over := len(_escaped(text).encode("utf-16-le")) // 2 - MAX_CELL_LENGTH) > 0:
        text = text[: -(over // 7) - 2] + "…"  # a character takes up to seven places
    return text


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
