"""The cells of a text file or a sheet, before anything is known about the table among them."""

from dataclasses import dataclass

import pandas as pd

from ppc_core.errors import InputError
from ppc_core.limits import MAX_COLUMNS, MAX_ROWS

SPACES, ONE_COLUMN = " ", ""  # as separators
TOP_ROWS = 200  # the separator and the header are looked for among these
CLOSING_ROWS = 20  # and summaries and notes among these
MOST_GRID_ROWS = MAX_ROWS + TOP_ROWS + CLOSING_ROWS
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
ODD_SPACES = dict.fromkeys(map(ord, "\xa0\u2009\u202f\u3000"), ord(" "))


@dataclass(frozen=True, eq=False)
class Grid:
    """`cells` are text, indexed by the file's own line or row numbers. Empty rows are left out.

    Text files also have a `separator`, a count of the `fields` in each line, and perhaps `quoted` first fields.
    """

    cells: pd.DataFrame
    sheet: str = ""
    separator: str | None = None
    fields: pd.Series | None = None
    quoted: bool = False
    has_merged_cells: bool = False

    @property
    def unit(self) -> str:
        return "row" if self.separator is None else "line"

    def text_of(self, number: int) -> str:
        """A row's cells as one string, for messages and the preview."""
        cells = self.cells.loc[number]
        return (" " if self.separator == SPACES else ", ").join(cells[cells != ""])


def plain_cells(cells: pd.DataFrame) -> pd.DataFrame:
    """Without empty rows and columns."""
    cells = pd.DataFrame({column: as_typed_plainly(cells[column]) for column in cells}, index=cells.index)
    filled = cells.ne("")
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(cells) > MOST_GRID_ROWS or cells.shape[1] > MAX_COLUMNS:
        require_size(*cells.shape)
    return cells


def as_typed_plainly(cells: pd.Series) -> pd.Series:
    """Without outer spaces, and with ordinary spaces, letters and digits for no-break and full-width ones."""
    cells = cells.fillna("")
    if (unusual := ~cells.str.isascii()).any():
        cells = cells.mask(unusual, cells[unusual].str.normalize("NFC").str.translate(FULL_WIDTH | ODD_SPACES))
    return cells.str.strip()


def require_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are {MAX_ROWS:,} and {MAX_COLUMNS:,}."
        )
