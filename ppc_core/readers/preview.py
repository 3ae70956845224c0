"""What a preview says of a file and of the table read from it."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import pandas as pd

from ppc_core.errors import InputError
from ppc_core.language.categories import holds_numbers, is_logical
from ppc_core.readers.column_types import LABELS, NUMBERS, Choices
from ppc_core.readers.files import STORED_TABLES, WORKBOOKS, File, lines_of
from ppc_core.readers.tables import Tables

Item = TypeVar("Item")
ROWS_AT_EACH_END = 25
SHOWN_CHARACTERS = 200


def kind_of(column: pd.Series) -> str:
    if is_logical(column):
        return "true or false"
    if holds_numbers(column):
        return NUMBERS
    return {"M": "dates", "m": "durations"}.get(column.dtype.kind, LABELS)


def _outer_rows(tables: Tables, sheet: str | None) -> pd.Series:
    """The first and last rows that are not empty, as text under their own numbers. Lines need no separator for this."""
    if tables.file.extension in WORKBOOKS:
        grid = tables.grid(sheet)
        texts = {number: grid.text_of(number) for number in _ends(iter(grid.cells.index))}
        unit = grid.unit
    else:
        lines = enumerate(lines_of(tables.file.text()), 1)
        texts = dict(_ends((number, line) for number, line in lines if line.strip(" \t\n,;")))
        unit = "line"
    shortened = {number: text.rstrip().replace("\t", " ⇥ ")[:SHOWN_CHARACTERS] for number, text in texts.items()}
    return pd.Series(shortened, name="text", dtype="str").rename_axis(unit)


def _ends(items: Iterator[Item]) -> list[Item]:
    return [*islice(items, ROWS_AT_EACH_END), *deque(items, ROWS_AT_EACH_END)]


@dataclass(frozen=True, eq=False)
class Survey:
    """All that the page shows of a file. Its sheets and outer rows are known even if its table is refused."""

    sheets: list[str]
    table: pd.DataFrame | None
    refusal: str
    outer_rows: pd.Series | None


def survey(
    file: File,
    sheet: str = "",
    decimal: str | None = None,
    day_first: bool | None = None,
    types: Mapping[str, str] | None = None,
    **layout: Any,
) -> Survey:
    """Reads the file once, with the options of `read_table`. A sheet that it does not have stands for the first."""
    tables = Tables(File.open(file))
    chosen = sheet if sheet in tables.names else None
    table, refusal, rows = None, "", None
    if file.extension not in STORED_TABLES:
        with suppress(InputError):  # the table is refused for the same reason
            rows = _outer_rows(tables, chosen)
    try:
        table = tables.read(chosen, Choices(decimal, day_first, types or {}), **layout)
    except InputError as error:
        refusal = str(error)
    return Survey(tables.names, table, refusal, rows)


def row_uses(rows: pd.Series, table: pd.DataFrame) -> pd.DataFrame:
    """Whether each of the file's rows became the header or data, or was skipped."""
    uses = pd.Series("skipped", rows.index)
    uses[rows.index.isin(table.attrs["rows"].numbers)] = "data"
    uses[rows.index == table.attrs["header"]] = "header"
    return pd.DataFrame({"read as": uses, "text": rows})
