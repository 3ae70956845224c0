"""Tables as people save them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ppc_core.errors import InputError
from ppc_core.language.categories import level_name
from ppc_core.language.evaluation import unknown
from ppc_core.limits import MAX_COLUMNS, MAX_ROWS
from ppc_core.readers.delimited import find_separator, read_cells
from ppc_core.readers.files import R_FILES, WORKBOOKS, File, Source
from ppc_core.readers.margins import HEADER_WITHIN, header_position, without_footer
from ppc_core.readers.values import as_typed_plainly, convert, is_number


def read_table(
    source: Source, sheet: str | None = None, decimal: str | None = None, types: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Read CSV, TSV, a workbook or an R data file. `.attrs["notes"]` lists what was tidied.

    `sheet` picks a sheet or an R data frame; `decimal` settles numbers such as 1.234 where the file does not. `types`
    makes columns "labels", exactly as written, or "numbers", among which other text counts as missing.
    """
    file, types = File.open(source), types or {}
    if file.extension in R_FILES:
        frames = _r_frames(file)
        if sheet is not None and sheet not in frames:
            raise unknown("data frame", sheet, list(frames))
        table = _within_limits(frames[sheet or next(iter(frames))].rename(columns=str).reset_index(drop=True))
        texts = table.filter(types).astype(object).map(level_name, na_action="ignore").fillna("").astype("str")
        return table.assign(**convert(texts, "", None, types, [])) if types else table
    if file.extension in WORKBOOKS:
        return tidy(file.sheet(sheet) if sheet else _only_table(file), "", decimal, types)
    text = file.text()
    with file.read_as("a table"):
        separator = find_separator(text)
        cells = read_cells(text, separator)
    return tidy(cells, separator, decimal, types)


def table_names(source: Source) -> list[str]:
    """The sheets or data frames to choose from."""
    file = File.open(source)
    if file.extension in R_FILES:
        return list(_r_frames(file))
    return file.sheet_names() if file.extension in WORKBOOKS else []


def _r_frames(file: File) -> dict[str, pd.DataFrame]:
    frames = {name: found for name, found in file.r_objects().items() if isinstance(found, pd.DataFrame)}
    if not frames:
        raise InputError(f"{file.name} holds no data frame. In R, save one with saveRDS(as.data.frame(x), file).")
    return frames


def _only_table(file: File) -> pd.DataFrame:
    """The first sheet with a column of numbers, which passes over a cover sheet."""
    names = file.sheet_names()
    for name in names:
        cells = file.sheet(name)
        if any(is_number(cells[column][:HEADER_WITHIN]).sum() > 1 for column in cells):
            return cells
    return file.sheet(names[0])


def _within_limits(table: pd.DataFrame, spare_rows: int = 0) -> pd.DataFrame:
    rows, columns = table.shape
    if rows > MAX_ROWS + spare_rows or columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are {MAX_ROWS:,} and {MAX_COLUMNS:,}."
        )
    return table


def tidy(
    cells: pd.DataFrame, separator: str = "", decimal: str | None = None, types: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A grid of text, indexed by line number, as a typed table."""
    cells = pd.DataFrame({column: as_typed_plainly(cells[column]) for column in cells})
    cells = _within_limits(cells.loc[cells.ne("").any(axis=1), cells.ne("").any(axis=0)], HEADER_WITHIN)
    if cells.empty:
        raise InputError("The table is empty.")
    at = header_position(cells[:HEADER_WITHIN])
    header, notes = cells.iloc[at], [f"Skipped the text above the header in line {cells.index[at]}."] * (at > 0)
    body = without_footer(cells[at + 1 :], notes)
    body = body[~body.eq(header).all(axis=1)]  # the header again, where pages or files were joined
    body = body.loc[:, header.ne("") | body.ne("").any(axis=0)]
    body.columns = _names(header[body.columns], body, separator)
    table = convert(body, separator, decimal, types or {}, notes).dropna(how="all").reset_index(drop=True)
    if table.empty:
        raise InputError("The table has a header but no rows.")
    if header.iloc[0] == "" and "row" in table and table["row"].dtype == np.int64 and table["row"].is_unique:
        table = table.drop(columns="row")
        notes.append("Dropped the unnamed column of row numbers.")
    table.attrs["notes"] = notes
    return _within_limits(table)


def _names(header: pd.Series, body: pd.DataFrame, separator: str) -> list[str]:
    names = [" ".join(name.split()) for name in header]
    if separator and not names[-1] and len(names) > 1:
        line = body.iloc[:, -1].ne("").idxmax()
        raise InputError(
            f"Line {line} has more fields than the header has names. Name every column, and put quotes around "
            "values that hold the separator."
        )
    names = [name or (f"column {at + 1}" if at else "row") for at, name in enumerate(names)]
    for name in pd.Index(names)[pd.Index(names).duplicated()]:
        raise InputError(f"Two columns are called {name}. Rename one.")
    return names
