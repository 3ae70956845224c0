"""Tables as people save them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ppc_core.errors import InputError, listing
from ppc_core.language.categories import holds_numbers
from ppc_core.language.evaluation import unknown
from ppc_core.limits import MAX_COLUMNS, MAX_ROWS
from ppc_core.readers.delimited import find_separator, read_cells
from ppc_core.readers.files import R_FILES, WORKBOOKS, File, Source
from ppc_core.readers.values import as_typed_plainly, convert, is_missing, is_number

HEADER_WITHIN = 200
SUMMARY_ROW = r"(?i)(grand )?(totals?|sum|mean|average):?"


def read_table(source: Source, sheet: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Read CSV, TSV, a workbook or an R data file. `.attrs["notes"]` lists what was tidied.

    `sheet` picks a sheet or an R data frame; `decimal` settles numbers such as 1.234 where the file does not.
    """
    file = File.open(source)
    if file.extension in R_FILES:
        frames = _r_frames(file)
        if sheet is not None and sheet not in frames:
            raise unknown("data frame", sheet, list(frames))
        return _within_limits(frames[sheet or next(iter(frames))].rename(columns=str).reset_index(drop=True))
    if file.extension in WORKBOOKS:
        return tidy(file.sheet(sheet) if sheet else _only_table(file), "", decimal)
    text = file.text()
    with file.read_as("a table"):
        separator = find_separator(text)
        cells = read_cells(text, separator)
    return tidy(cells, separator, decimal)


def table_names(source: Source) -> list[str]:
    """The sheets or data frames to choose from."""
    file = File.open(source)
    if file.extension in R_FILES:
        return list(_r_frames(file))
    return file.sheet_names() if file.extension in WORKBOOKS else []


def retype(table: pd.DataFrame, types: Mapping[str, str]) -> pd.DataFrame:
    """Treat the named columns as "numbers", in which other text counts as missing, or as "labels"."""
    table = table.copy()
    for name, wanted in types.items():
        if name not in table:
            raise unknown("column", name, list(table))
        if wanted == "labels":
            table[name] = table[name].astype("category")
        elif wanted != "numbers":
            raise InputError(f"A column holds numbers or labels, not “{wanted}”.")
        elif not holds_numbers(table[name]):
            cells = table[[name]].astype("str").fillna("")
            table[name] = convert(cells.where(is_number(cells[name]), "", axis=0), ",", None, [])[name]
            if not holds_numbers(table[name]):
                raise InputError(f"Column {name} mixes decimal points and decimal commas. Use one of them.")
    return table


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


def tidy(cells: pd.DataFrame, separator: str = "", decimal: str | None = None) -> pd.DataFrame:
    """A grid of text, indexed by line number, as a typed table."""
    cells = pd.DataFrame({column: as_typed_plainly(cells[column]) for column in cells})
    cells = _within_limits(cells.loc[cells.ne("").any(axis=1), cells.ne("").any(axis=0)], HEADER_WITHIN)
    if cells.empty:
        raise InputError("The table is empty.")
    at = _header_position(cells[:HEADER_WITHIN])
    header, notes = cells.iloc[at], [f"Skipped the text above the header in line {cells.index[at]}."] * (at > 0)
    body = _without_footer(cells[at + 1 :], notes)
    body = body[~body.eq(header).all(axis=1)]  # the header again, where pages or files were joined
    body = body.loc[:, header.ne("") | body.ne("").any(axis=0)]
    body.columns = _names(header[body.columns], body, separator)
    table = convert(body, separator, decimal, notes).dropna(how="all").reset_index(drop=True)
    if table.empty:
        raise InputError("The table has a header but no rows.")
    if header.iloc[0] == "" and "row" in table and table["row"].dtype == np.int64 and table["row"].is_unique:
        table = table.drop(columns="row")
        notes.append("Dropped the unnamed column of row numbers.")
    table.attrs["notes"] = notes
    return _within_limits(table)


def _header_position(top: pd.DataFrame) -> int:
    """The header is the row of words, across the table's width, that comes last before the numbers."""
    filled = top.ne("").to_numpy()
    flat = pd.Series(top.to_numpy().ravel(), dtype="str")
    numbers, missing = (test(flat).to_numpy(bool).reshape(top.shape) for test in (is_number, is_missing))
    words = ~numbers & ~missing
    later = slice(len(top) // 2, None)
    numeric = numbers[later].sum(axis=0) > words[later].sum(axis=0)
    usual = filled[later].mean(axis=0) > 0.5
    # The first column may be unnamed row names.
    needed = usual & (np.arange(len(usual)) != np.argmax(usual)) if usual.sum() > 1 else usual
    wide = filled[:, needed].all(axis=1)
    if not numeric.any():
        return int(np.argmax(wide))
    worded = words[:, numeric].any(axis=1) & (words[:, numeric].sum(axis=1) >= numbers[:, numeric].sum(axis=1))
    is_data = ~worded & numbers[:, numeric].any(axis=1) & (filled.sum(axis=1) > 0.7 * usual.sum())
    before_data = np.arange(len(top)) < (np.argmax(is_data) if is_data.any() else len(top))
    headers = np.flatnonzero(worded & before_data & wide)
    if not len(headers):
        headers = np.flatnonzero(worded & before_data)[-1:]
    if not len(headers):
        raise InputError(f"Line {top.index[0]} holds numbers where column names should be. Add a header row.")
    lines = top.index[headers[-2:]]
    if usual.sum() > 1 and len(lines) == 2 and lines[1] - lines[0] == 1:
        if numbers[headers[-1]].any():
            return int(headers[-2])
        raise InputError(f"Lines {lines[0]} and {lines[1]} both look like headers. Keep one row of column names.")
    return int(headers[-1])


def _without_footer(body: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Leave out a closing row of totals, and notes below the table."""
    end = len(body)
    while end > max(1, len(body) - 20):
        cells = body.iloc[end - 1]
        cells = cells[cells != ""]
        wordy = not is_number(cells).any() and not is_missing(cells).any()
        set_apart = (np.diff(body.index[max(0, end - 6) : end]) > 1).any()
        is_note = len(cells) == 1 and wordy and (body.shape[1] > 2 or set_apart)
        if not is_note and not (
            cells[:1].str.fullmatch(SUMMARY_ROW).any() and (body[cells.index[0]] == cells.iloc[0]).sum() == 1
        ):
            break
        end -= 1
    if end < len(body):
        notes.append(f"Left out the totals or notes below the table, in line {listing(body.index[end:])}.")
    return body[:end]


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
