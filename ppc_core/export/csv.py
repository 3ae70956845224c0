"""Tables as CSV that a spreadsheet opens safely."""

import codecs
import io

import pandas as pd

from ppc_core.batches import in_parts
from ppc_core.progress import with_progress
from ppc_core.replicates import Replicates

MOST_VALUES = 5_000_000
CELLS_AT_ONCE = 2**16  # a tenth of a second
WRITING = "Writing the file"


def _inert(cell: object) -> object:
    """Spreadsheets run a cell that starts with one of these signs as a formula. An apostrophe keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def written(table: pd.DataFrame, start: bytes, line_end: str, missing: str = "") -> bytes:
    """Without the index, in UTF-8."""
    file = io.BytesIO()
    file.write(start + table[:0].to_csv(index=False, lineterminator=line_end).encode())
    for rows in with_progress(list(in_parts(len(table), table.shape[1], CELLS_AT_ONCE)), WRITING):
        file.write(table.iloc[rows].to_csv(index=False, header=False, na_rep=missing, lineterminator=line_end).encode())
    return file.getvalue()


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. An index of labels becomes the first column."""
    table = table if pd.api.types.is_integer_dtype(table.index) else table.reset_index(names="", allow_duplicates=True)
    safe = table.rename(columns=_inert)
    for at, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(at, table.iloc[:, at].map(_inert))
    return written(safe, codecs.BOM_UTF8, "\r\n")


def exported_draws(replicates: Replicates) -> int:
    return min(replicates.draws, max(1, MOST_VALUES // len(replicates.y)))


def replicates_csv(replicates: Replicates) -> bytes:
    """A row per replicate, as `read_draws` reads it."""
    y_rep, file = replicates.subset(exported_draws(replicates)), io.BytesIO()
    file.write((",".join(f"y_rep[{at + 1}]" for at in range(len(replicates.y))) + "\r\n").encode())
    for draws in with_progress(
        list(in_parts(len(y_rep), y_rep.shape[1], CELLS_AT_ONCE)), WRITING
    ):  # pandas is slow with so many columns
        file.write("".join(",".join(map(repr, row)) + "\r\n" for row in y_rep[draws].tolist()).encode())
    return file.getvalue()
