"""Tables from files that store each column's type: R, Stata, SPSS and Parquet."""

import pickle
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ppc_core.errors import InputError, listing, require_distinct
from ppc_core.language.categories import level_name
from ppc_core.language.evaluation import unknown
from ppc_core.language.rows import RowNames
from ppc_core.limits import MAX_CELLS, MAX_ROWS
from ppc_core.readers.column_types import NUMBERS, Choices, convert
from ppc_core.readers.files import PARQUET_FILES, R_FILES, STATA_FILES, File
from ppc_core.readers.grid import require_size
from ppc_core.readers.layout import ROW_NAMES, VECTOR
from ppc_core.readers.r_data import FREQUENCY, WAY_OUT, axis_names, is_array, matrix_columns, r_objects

SAVED_ROWS = "ppc_rows"  # among a Parquet file's attrs: what its rows were called in the table that was saved
READSTAT = Path(__file__).with_name("readstat.py")
READSTAT_SECONDS = 120  # far more than the largest file takes


def read_stored(
    file: File, frames: dict[str, pd.DataFrame], name: str | None, choices: Choices, notes: list[str]
) -> pd.DataFrame:
    """`frames` are the `r_tables` of an R file."""
    if file.extension in R_FILES:
        table = _r_table(frames, name, notes)
    elif file.extension in PARQUET_FILES:
        table = _parquet(file)
    else:
        table = _stata_or_spss(file, choices, notes)
    require_size(*table.shape)
    require_distinct([str(name) for name in table])
    left_out, saved_rows = list(table.attrs.get("left_out", [])), table.attrs.get(SAVED_ROWS)
    columns = {}
    for heading, column in table.reset_index(drop=True).items():
        plain = _plain(column)
        if plain is None:
            left_out.append(heading)
        else:
            columns[str(heading)] = plain
    if left_out:
        notes.append(f"Left out what is neither numbers, dates nor labels: column {listing(left_out)}.")
    table = pd.DataFrame(columns)
    if table.empty:
        raise InputError(f"The table in {file.name} is empty.")
    choices.check(list(table))
    texts = pd.DataFrame({name: _as_text(table[name]) for name in choices.types})
    for heading, column in convert(texts.set_axis(texts.index + 1), None, choices, notes).items():
        table[heading] = column
    table.attrs = {"notes": notes, "rows": _row_names(table, saved_rows)}
    return table


def _row_names(table: pd.DataFrame, saved: object) -> RowNames:
    """Those that were saved with the table, unless it has gained or lost rows. Otherwise they count from 1."""
    match saved:
        case {"names": list(names), "unit": "row" | "line" as unit, "sheet": str(sheet)} if len(names) == len(table):
            if all(isinstance(name, int | str) for name in names):
                return RowNames.of(table, pd.Index(names).to_numpy(), unit, sheet)
    return RowNames.of(table, np.arange(1, len(table) + 1), "row")


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype(object).map(level_name, na_action="ignore").fillna("").astype("str")


def _plain(column: pd.Series) -> pd.Series | None:
    """With the types that a CSV file gives, or None for lists and the like."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "mM":
        return column
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    kind = pd.api.types.infer_dtype(column)
    if kind == "boolean":
        return column.astype("boolean" if column.hasnans else bool)
    if kind == "integer" and not column.hasnans:
        return column.astype("int64")
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return pd.Series(column.to_numpy(float, na_value=float("nan")))
    if kind in ("date", "datetime"):
        return pd.to_datetime(column)
    if kind == "time":
        return pd.to_timedelta(column.map(str, na_action="ignore"))
    if kind == "string":
        return column.astype("str").mask(column == "")
    return None


def r_tables(file: File) -> dict[str, pd.DataFrame]:
    """Its data frames and then its contingency tables, or else its vectors and matrices."""
    objects = r_objects(file)
    frames = [(name, found) for name, found in objects.items() if isinstance(found, pd.DataFrame)]
    if frames:
        return dict(sorted(frames, key=lambda pair: "is_contingency_table" in pair[1].attrs))
    arrays = {name: found for name, found in objects.items() if is_array(found) and found.size > 1}
    if not arrays:
        raise InputError(f"{file.name} holds no data frame. {WAY_OUT}")
    tables = {name: _matrix_table(found) for name, found in arrays.items() if found.ndim <= 2}
    if not tables:
        raise InputError(
            f"{file.name} holds an array of more than two dimensions. In R, save as.data.frame.table(x) with saveRDS."
        )
    return tables


def _matrix_table(matrix: Any) -> pd.DataFrame:
    table = pd.DataFrame(matrix_columns(VECTOR, matrix))
    names = axis_names(matrix, 0)
    if names and not all(map(str.isdigit, names)):
        table.insert(0, ROW_NAMES, names)
    return table


def _r_table(tables: dict[str, pd.DataFrame], name: str | None, notes: list[str]) -> pd.DataFrame:
    name = name or next(iter(tables))
    if name not in tables:
        raise unknown("data frame", str(name), list(tables))
    if len(tables) > 1:
        notes.append(f"Read the table {name}.")
    if "is_contingency_table" in tables[name].attrs:
        notes.append(f"Read the contingency table as a row for each cell, with its count in {FREQUENCY}.")
    return tables[name]


def _parquet(file: File) -> pd.DataFrame:
    from pyarrow import parquet  # slow to import, and seldom needed

    with file.read_as("Parquet"):
        stored = parquet.ParquetFile(pa.BufferReader(file.content))
        rows, columns = stored.metadata.num_rows, stored.metadata.num_columns
        require_size(rows, columns)
        groups = map(stored.metadata.row_group, range(stored.num_row_groups))
        file.require_unpacked(sum(group.total_byte_size for group in groups))
        table = stored.read().to_pandas(date_as_object=False)
        table.attrs = {SAVED_ROWS: table.attrs.get(SAVED_ROWS)}
        has_labels = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
        return table.reset_index(allow_duplicates=True) if has_labels else table


def _stata_or_spss(file: File, choices: Choices, notes: list[str]) -> pd.DataFrame:
    form, description = ("dta", "a Stata file") if file.extension in STATA_FILES else ("sav", "an SPSS file")
    # -P keeps this folder's modules from hiding libraries of the same name.
    command = [sys.executable, "-P", "-W", "ignore", str(READSTAT), form, str(MAX_ROWS), str(MAX_CELLS)]
    with file.read_as(description):
        try:
            run = subprocess.run(command, input=file.content, capture_output=True, timeout=READSTAT_SECONDS)
        except subprocess.TimeoutExpired:
            raise ValueError(f"reading it took more than {READSTAT_SECONDS} seconds.") from None
        if run.returncode:
            raise ValueError(run.stderr.decode(errors="replace"))
        table, labels, measures, is_complete = pickle.loads(run.stdout)
        if not is_complete:
            raise InputError(f"{file.name} is beyond the limits of {MAX_ROWS:,} rows and {MAX_CELLS:,} cells.")
        return _with_value_labels(table, labels, measures, choices, notes)


def _with_value_labels(
    table: pd.DataFrame,
    labels: Mapping[str, Mapping[Any, str]],
    measures: Mapping[str, str],
    choices: Choices,
    notes: list[str],
) -> pd.DataFrame:
    """A column whose values all have labels becomes those labels, in the order of their codes."""
    for name, by_code in labels.items():
        codes = sorted(table[name].dropna().unique())
        labelled = {code: by_code[code] for code in codes if code in by_code}
        if not labelled or choices.types.get(name) == NUMBERS:
            continue
        if len(labelled) < len(codes):
            meanings = listing(f"{level_name(code)} is “{label}”" for code, label in labelled.items())
            notes.append(f"Column {name} keeps its codes, since only some have labels: {meanings}.")
            continue
        if len(set(labelled.values())) < len(labelled):
            labelled = {code: f"{label} ({level_name(code)})" for code, label in labelled.items()}
        ordered = measures.get(name) == "ordinal"
        table[name] = pd.Categorical(table[name].map(labelled), list(labelled.values()), ordered)
    return table
