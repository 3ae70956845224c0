"""Tables as people save them."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral

import pandas as pd

from ppc_core.errors import InputError
from ppc_core.language.rows import RowNames
from ppc_core.lazy import lazy
from ppc_core.readers.column_types import Choices, convert
from ppc_core.readers.delimited import read_grid
from ppc_core.readers.files import R_FILES, STORED_TABLES, WORKBOOKS, File, Source
from ppc_core.readers.grid import Grid
from ppc_core.readers.layout import text_table
from ppc_core.readers.stored_tables import r_tables, read_stored
from ppc_core.readers.workbooks import Workbook

LAST_LINE = 10**9  # beyond any file within the limits


def read_table(
    source: Source,
    sheet: str | None = None,
    decimal: str | None = None,
    types: Mapping[str, str] | None = None,
    *,
    header: int | None = None,
    last_row: int | None = None,
    separator: str | None = None,
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read delimited text, a workbook, or an R, Stata, SPSS or Parquet file.

    `sheet` picks a sheet or an R data frame. `decimal` settles numbers such as 1.234, and `day_first` dates such as
    01/02/2024, where the file does not. `types` makes columns "labels", exactly as written, or "numbers", among which
    other text counts as missing. `header` and `last_row` are the file's own line or row numbers; `header=0` says that
    there is none. `separator` is one character; " " is any run of spaces and tabs, and "" reads one column.

    `.attrs["notes"]` lists what was skipped or tidied, and `.attrs["rows"]` says where in the file each row was.
    """
    return Tables(File.open(source)).read(sheet, Choices(decimal, day_first, types or {}), header, last_row, separator)


class Tables:
    """Those of one file. A workbook's sheet or an R file is unpacked once, whatever is asked of it."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._sheets: dict[str, Grid] = {}

    @lazy
    def _workbook(self) -> Workbook:
        return Workbook(self.file)

    @lazy
    def _frames(self) -> dict[str, pd.DataFrame]:
        return r_tables(self.file) if self.file.extension in R_FILES else {}

    @property
    def names(self) -> list[str]:
        """The sheets or data frames to choose from. Hidden sheets come last."""
        return self._workbook.names if self.file.extension in WORKBOOKS else list(self._frames)

    def read(
        self,
        sheet: str | None,
        choices: Choices,
        header: int | None = None,
        last_row: int | None = None,
        separator: str | None = None,
    ) -> pd.DataFrame:
        file = self.file
        _check_layout(header, last_row, separator)
        notes: list[str] = []
        if file.extension in STORED_TABLES:
            if (header, last_row, separator) != (None, None, None):
                raise InputError(f"{file.name} stores its own columns, so it takes no header, last row or separator.")
            return read_stored(file, self._frames, sheet, choices, notes)
        grid = self.grid(sheet, separator, header or 1, last_row)
        texts = text_table(grid, notes, header, to_end=last_row is not None)
        table = convert(texts, grid.separator, choices, notes)
        rows = RowNames.of(table, texts.index.to_numpy(), grid.unit, grid.sheet)
        table.attrs = {"notes": notes, "rows": rows, "header": texts.attrs["header"]}
        return table

    def grid(
        self, sheet: str | None = None, separator: str | None = None, first: int = 1, last: int | None = None
    ) -> Grid:
        """The cells of a text file or a sheet, from row `first` to row `last`."""
        if self.file.extension in WORKBOOKS:
            grid = self._sheet(sheet or "")
            grid = replace(grid, cells=grid.cells.loc[first:last])
        else:
            grid = read_grid(self.file.text(), separator, first, last)
        if grid.cells.empty and first > 1:
            raise InputError(f"The file has nothing in or below {grid.unit} {first}. Choose an earlier header.")
        return grid

    def _sheet(self, name: str) -> Grid:
        if name not in self._sheets:
            self._sheets[name] = self._workbook.grid(name) if name else self._workbook.first_table()
        return self._sheets[name]


def _check_layout(header: object, last_row: object, separator: object) -> None:
    for name, number, least in (("header", header, 0), ("last row", last_row, 1)):
        if number is not None and not (isinstance(number, Integral) and least <= int(number) <= LAST_LINE):
            raise InputError(f"The {name} is the number of a line or row, counted from 1, not “{number}”.")
    if isinstance(header, Integral) and isinstance(last_row, Integral) and int(last_row) <= int(header):
        raise InputError(f"The last row, {last_row}, must come after the header, {header}.")
    if separator is not None and (not isinstance(separator, str) or len(separator) > 1 or separator in tuple('"\r\n')):
        raise InputError(f"The separator is one character other than a quotation mark, not “{separator}”.")
