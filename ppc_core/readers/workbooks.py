"""Spreadsheets as grids of cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from ppc_core.errors import InputError
from ppc_core.language.categories import level_name
from ppc_core.language.evaluation import unknown
from ppc_core.limits import MAX_SHEET_CELLS
from ppc_core.progress import report_progress
from ppc_core.readers.files import File
from ppc_core.readers.grid import TOP_ROWS, Grid, plain_cells
from ppc_core.readers.values import is_number

DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"')
DIMENSION_WITHIN = 4096  # bytes from the start of a sheet's XML
ROWS_BETWEEN_REPORTS = 100


class Workbook:
    def __init__(self, file: File) -> None:
        self.file = file
        with file.read_as("a workbook"):
            if zipfile.is_zipfile(io.BytesIO(file.content)):
                self._require_size(zipfile.ZipFile(io.BytesIO(file.content)))
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        self.names = self.visible + [sheet.name for sheet in sheets if sheet.name not in self.visible]

    def _require_size(self, archive: zipfile.ZipFile) -> None:
        self.file.require_unpacked(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            # A sheet is loaded as a full rectangle, so one far-off cell could exhaust the memory.
            with archive.open(name) as member:
                corner = DIMENSION.search(member.read(DIMENSION_WITHIN))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet of {self.file.name} reaches to cell {(corner[1] + corner[2]).decode()}, beyond the "
                    f"limit of {MAX_SHEET_CELLS:,} cells. Copy the table to a new workbook."
                )

    def grid(self, name: str) -> Grid:
        if name not in self.names:
            raise unknown("sheet", str(name), self.names)
        report_progress(0, "Opening the sheet")
        with self.file.read_as("a workbook"):
            try:
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
                ranges = sheet.merged_cell_ranges
            except MergedCellsNotSupported:  # in .ods
                sheet, ranges = self._book.get_sheet_by_name(name, load_merged_cells=False), []
            if sheet.height * sheet.width > MAX_SHEET_CELLS:  # its size was not stated
                raise InputError(f"The sheet {name} spans more than the limit of {MAX_SHEET_CELLS:,} cells.")
            rows = sheet.to_python(skip_empty_area=False)
            del sheet
        has_merged_cells = _fill_merged(rows, ranges)
        cells, _ = plain_cells(_as_texts(rows))
        return Grid(cells, sheet=name, has_merged_cells=has_merged_cells)

    def first_table(self) -> Grid:
        """The first visible sheet with a column of numbers, which passes over a cover sheet."""
        if not self.visible:
            raise InputError(f"{self.file.name} has no visible sheet of cells. Choose a sheet (sheet= in Python).")
        for name in self.visible:
            grid = self.grid(name)
            if any(is_number(column).sum() > 1 for _, column in grid.cells[:TOP_ROWS].items()):
                return grid
        return self.grid(self.visible[0])


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> bool:
    """Copies each merged cell's value through its range, and says whether that changed anything.

    An empty row stays empty. A value spreads sideways only beside a number, or a title would pass for the header.
    """
    is_changed = False
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        value = rows[top][left]
        for row in rows[top : bottom + 1]:
            if all(cell == "" for cell in row):
                continue
            has_number = any(isinstance(cell, int | float) for cell in row[:left] + row[right + 1 :])
            for column in range(left, min(right + 1, len(row)) if has_number else left + 1):
                is_changed |= row[column] != value
                row[column] = value
    return is_changed


def _as_texts(rows: list[list[Any]]) -> Iterator[tuple[int, list[str]]]:
    """Each with its number. It empties `rows` as it goes, so that the sheet is not held twice."""
    for at, row in enumerate(rows):
        if at % ROWS_BETWEEN_REPORTS == 0:
            report_progress(at / len(rows), "Reading rows")
        yield at + 1, list(map(_text, row))
        row.clear()


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(reversed(letters)))


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return level_name(cell)
