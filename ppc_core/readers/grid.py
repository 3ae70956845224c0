"""The cells of a text file or a sheet, before anything is known about the table among them."""

from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_SHEET_CELLS
from ppc_core.progress import with_progress

SPACES, ONE_COLUMN = " ", ""  # as separators
TOP_ROWS = 200  # the separator and the header are looked for among these
CLOSING_ROWS = 20  # and summaries and notes among these
MOST_GRID_ROWS = MAX_ROWS + TOP_ROWS + CLOSING_ROWS
BATCH_CELLS = 500_000  # as Python's strings, all the cells at once would take ten times the file's size
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
ODD_SPACES = dict.fromkeys(map(ord, "\xa0\u2009\u202f\u3000"), ord(" "))
PLAIN_FORMS = FULL_WIDTH | ODD_SPACES
UNUSUAL = r"[^\x00-\x9f\xa1-\x{2ff}]"  # Latin letters, with their accents built in, are plain already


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


def plain_cells(rows: Iterable[tuple[int, list[str]]]) -> tuple[pd.DataFrame, pd.Series]:
    """The cells of numbered rows, without empty rows and columns; and how many fields each row had."""
    counts: dict[int, int] = {}
    batches, batch, total = [], [], 0
    for number, row in rows:
        # One flat list is much faster than a list for each row, which would keep the garbage collector busy.
        batch += row
        counts[number] = len(row)
        if len(batch) > BATCH_CELLS:
            total += len(batch)
            require_cells(total)
            batches.append(_as_typed_plainly(batch))
            batch = []
    batches.append(_as_typed_plainly([*batch, ""]))
    fields = pd.Series(np.fromiter(counts.values(), int), np.fromiter(counts, int))
    texts = pa.concat_arrays(batches)
    batches.clear()
    return _in_columns(texts, fields), fields


def _as_typed_plainly(cells: list[str]) -> pa.Array:
    """Without outer spaces, and with ordinary spaces, letters and digits for no-break and full-width ones."""
    texts = pa.array(cells, pa.large_string())
    if not compute.all(compute.string_is_ascii(texts)).as_py():
        unusual = compute.match_substring_regex(texts, UNUSUAL)
        plain = [normalize("NFC", text).translate(PLAIN_FORMS) for text in texts.filter(unusual).to_pylist()]
        texts = compute.replace_with_mask(texts, unusual, pa.array(plain, texts.type))
    return compute.utf8_trim_whitespace(texts)


def _in_columns(texts: pa.Array, fields: pd.Series) -> pd.DataFrame:
    """`texts` are the rows one after another, and then an empty cell, which pads the short ones."""
    counts, empty = fields.to_numpy(), len(texts) - 1
    width, starts = counts.max(initial=0), np.cumsum(counts) - counts
    if width * len(counts) - empty > MAX_SHEET_CELLS:  # one very long line could exhaust the memory
        raise InputError(f"Line {fields.idxmax()} has {width:,} fields, far more than the others.")
    columns, is_filled = {}, np.zeros(len(counts), bool)
    for at in with_progress(range(width), "Sorting cells into columns"):
        column = texts.take(np.where(at < counts, starts + at, empty))
        lengths: Array = compute.binary_length(column).to_numpy()
        if lengths.any():
            columns[at] = column
            is_filled |= lengths > 0
    if is_filled.sum() > MOST_GRID_ROWS or len(columns) > MAX_COLUMNS:
        require_size(is_filled.sum(), len(columns))
    cells = pd.DataFrame({at: pd.array(column, "str") for at, column in columns.items()}, fields.index, copy=False)
    return cells[is_filled]


def require_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"The table has more cells than the limit of {MAX_CELLS:,}. Leave out some columns or rows.")


def require_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are {MAX_ROWS:,} and {MAX_COLUMNS:,}."
        )
    require_cells(rows * columns)
