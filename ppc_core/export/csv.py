"""Tables as CSV that a spreadsheet opens safely."""

import pandas as pd

from ppc_core.replicates import Replicates

MOST_VALUES = 5_000_000


def _inert(cell: object) -> object:
    """Spreadsheets run a cell that starts with one of these signs as a formula. An apostrophe keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. An index of labels becomes the first column."""
    table = table if pd.api.types.is_integer_dtype(table.index) else table.reset_index(names="", allow_duplicates=True)
    safe = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_inert))
    return safe.rename(columns=_inert).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def exported_draws(replicates: Replicates) -> int:
    return min(replicates.draws, max(1, MOST_VALUES // len(replicates.y)))


def replicates_csv(replicates: Replicates) -> bytes:
    """A row per replicate, as `read_draws` reads it."""
    rows = replicates.subset(exported_draws(replicates)).tolist()
    header = ",".join(f"y_rep[{at + 1}]" for at in range(len(replicates.y)))
    return "\r\n".join([header, *(",".join(map(repr, row)) for row in rows), ""]).encode()
