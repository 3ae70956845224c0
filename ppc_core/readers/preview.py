"""What a preview says of a file and of the table read from it."""

import io
from typing import TypeVar

import pandas as pd

from ppc_core.language.categories import holds_numbers, is_logical
from ppc_core.readers.column_types import LABELS, NUMBERS
from ppc_core.readers.files import WORKBOOKS, File
from ppc_core.readers.tables import grid_of

Item = TypeVar("Item")
ROWS_AT_EACH_END = 25
SHOWN_CHARACTERS = 200


def kind_of(column: pd.Series) -> str:
    if is_logical(column):
        return "true or false"
    if holds_numbers(column):
        return NUMBERS
    return {"M": "dates", "m": "durations"}.get(column.dtype.kind, LABELS)


def outer_rows(file: File, sheet: str) -> pd.Series:
    """The first and last rows that are not empty, as text under their own numbers. Lines need no separator for this."""
    if file.extension in WORKBOOKS:
        grid = grid_of(file, sheet)
        texts = {number: grid.text_of(number) for number in _ends(list(grid.cells.index))}
        unit = grid.unit
    else:
        lines = enumerate(io.StringIO(file.text(), newline=None), 1)
        texts = dict(_ends([(number, line) for number, line in lines if line.strip(" \t\n,;")]))
        unit = "line"
    shortened = {number: text.rstrip().replace("\t", " ⇥ ")[:SHOWN_CHARACTERS] for number, text in texts.items()}
    return pd.Series(shortened, name="text", dtype="str").rename_axis(unit)


def _ends(items: list[Item]) -> list[Item]:
    return items[:ROWS_AT_EACH_END] + items[ROWS_AT_EACH_END:][-ROWS_AT_EACH_END:]


def row_uses(rows: pd.Series, table: pd.DataFrame) -> pd.DataFrame:
    """Whether each of the file's rows became the header or data, or was skipped."""
    uses = pd.Series("skipped", rows.index)
    uses[rows.index.isin(table.attrs["rows"].numbers)] = "data"
    uses[rows.index == table.attrs["header"]] = "header"
    return pd.DataFrame({"read as": uses, "text": rows})
