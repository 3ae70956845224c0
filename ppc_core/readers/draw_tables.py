"""Files of draws as tables with a row per draw, one table for each chain."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.errors import InputError
from ppc_core.limits import MAX_CELLS
from ppc_core.progress import report_progress, with_progress
from ppc_core.readers.delimited import find_separator
from ppc_core.readers.draw_names import is_parameter
from ppc_core.readers.files import PIECE_CHARACTERS, R_FILES, File
from ppc_core.readers.grid import ONE_COLUMN, SPACES
from ppc_core.readers.pairing import require_values
from ppc_core.readers.r_data import as_floats, axis_names, is_array, r_objects
from ppc_core.readers.values import MISSING

CODA_INDEX_LINE = re.compile(r"(\S+)[ \t]+(\d+)[ \t]+(\d+)\s*")
STAN_METHOD = re.compile(r"# *method *= *(\w+)")
UNQUOTED_MATRIX_ELEMENT = re.compile(r'(?<![^,\s])([^,\s"\[\]]+\[\d+(?:, ?\d+)+\])(?![^,\s])')
SAMPLE_ROWS = 3  # enough to tell the separator and the decimal mark
LEAST_FOR_RANGE = 10  # fewer draws say too little about where another may lie
OBJECT_NAME = "object"  # the key, in a table's attrs, of its name in an R workspace
STAGE = "Reading draws"
DENSITIES = ["lp__", "log_p__", "log_g__"]
APPROXIMATIONS = ("variational", "pathfinder", "laplace")


def read_chains(files: Sequence[File], notes: list[str]) -> list[pd.DataFrame]:
    """A table without a header has whole numbers for column labels; all others have text."""
    indexes = [file for file in files if file.extension not in R_FILES and _is_coda_index(file)]
    others = [file for file in files if file not in indexes]
    if len(indexes) > 1:
        raise InputError("There are several CODA index files. Give those of one run.")
    if indexes and all(file.extension in R_FILES for file in others):
        raise InputError("A CODA index needs its chain files. Give them all together.")
    chains: list[pd.DataFrame] = []
    for file in others:
        room = MAX_CELLS - sum(chain.size for chain in chains)
        with file.read_as("draws"):
            if file.extension in R_FILES:
                chains += _r_chains(file, notes)
            elif indexes:
                chains.append(_coda_chain(indexes[0].text(), file.text()))
            else:
                chains.append(_text_chain(file, notes, room))
        require_values(sum(chain.size for chain in chains))
    return chains


def _is_coda_index(file: File) -> bool:
    """Its lines give a variable's name with its first and last line, starting from 1."""
    text = file.text()
    first = CODA_INDEX_LINE.match(text.lstrip())
    if not first or first[2] != "1" or not re.search("[A-Za-z]", first[1]):
        return False
    return all(CODA_INDEX_LINE.fullmatch(line) for line in text.strip().splitlines())


def _coda_chain(index: str, chain: str) -> pd.DataFrame:
    values = pd.read_csv(io.BytesIO(chain.encode()), sep=r"\s+", header=None)[1].to_numpy(float)
    places = CODA_INDEX_LINE.findall(index)
    if max(int(last) for *_, last in places) != len(values):
        raise InputError(f"The CODA index does not match a chain file of {len(values):,} lines. Use files of one run.")
    runs = {name: values[int(first) - 1 : int(last)] for name, first, last in places}
    longest = max(map(len, runs.values()))
    require_values(longest * len(runs))
    table = np.full((len(runs), longest), np.nan)  # a variable may be thinned more than the others
    for row, run in zip(table, runs.values(), strict=True):
        row[: len(run)] = run
    return pd.DataFrame(table.T, columns=list(runs), copy=False)


def _text_chain(file: File, notes: list[str], room: int) -> pd.DataFrame:
    """`room` is the most values that it may hold."""
    name, lines = file.name, [line for line in file.text().splitlines() if line.strip(" ,;\t")]
    comments = "\n".join(line for line in lines if line.startswith("#"))
    warmed_up = next((at for at, line in enumerate(lines) if line.startswith("# Adaptation terminated")), 0)
    kept = [(at, line) for at, line in enumerate(lines) if not line.startswith(("#", "sep="))]
    rows = [line for at, line in kept[1:] if at > warmed_up]
    if not rows:
        raise InputError(f"{name} holds no draws, or only one.")
    if len(rows) < len(kept) - 1:
        notes.append("Dropped the saved warm-up.")
    table = _delimited(kept[0][1], rows, room)
    if all(str(name).isdigit() and isinstance(name, str) for name in table.columns):
        notes.append("Took the first row for the columns' numbers.")
    stated = STAN_METHOD.search(comments)
    method = stated[1] if stated else ""
    if method == "optimize" or ("lp__" in table and len(table) == 1):
        raise InputError(f"{name} holds the result of Stan's optimiser, not draws. Run the model with method=sample.")
    if method in APPROXIMATIONS:
        notes.append(f"These draws come from Stan's {method} approximation.")
    if all(name in table for name in DENSITIES) and not table[DENSITIES].iloc[0].any():
        notes.append("Dropped the first row, which holds the approximation's mean.")
        return table[1:]
    return table


def _delimited(first_line: str, rows: list[str], room: int) -> pd.DataFrame:
    first_line = UNQUOTED_MATRIX_ELEMENT.sub(r'"\1"', first_line)
    separator = find_separator("\n".join([first_line, *rows[:SAMPLE_ROWS]]))
    decimal = "," if separator != "," and "," in "".join(rows[:SAMPLE_ROWS]) else "."
    if separator == ONE_COLUMN:
        separator = SPACES
    if separator == SPACES:
        first_line = first_line.replace("\t", " ").strip()
    first = [field.strip() for field in next(csv.reader([first_line], delimiter=separator, skipinitialspace=True))]
    require_values(len(first) * len(rows), room)
    table = _values(rows, separator, decimal)
    if len(first) == table.shape[1] - 1:  # R's write.table gives row names no heading
        first = ["", *first]
    if len(first) != table.shape[1]:
        raise InputError(
            f"The draws' first line has {len(first):,} fields and the next has {table.shape[1]:,}. "
            "Start the file with the column names or the first draw."
        )
    if table.iloc[:, -1].isna().all() and not first[-1]:  # every line ends in a separator
        first, table = first[:-1], table.iloc[:, :-1]
    numbers = pd.to_numeric(pd.Series(first).str.replace(decimal, "."), errors="coerce").to_numpy(float)
    if _is_header(first, numbers, table):
        return table.set_axis(first, axis=1)
    top = [text if np.isnan(number) and text else number for text, number in zip(first, numbers, strict=True)]
    top = [np.nan if str(cell).lower() in MISSING else cell for cell in top]
    is_plain = not any(isinstance(cell, str) for cell in top)
    return pd.concat([pd.DataFrame(np.array([top]) if is_plain else [top]), table], ignore_index=True)


def _reported(rows: list[str]) -> Iterator[str]:
    step = max(1, PIECE_CHARACTERS // len(rows[0]))
    for start in with_progress(range(0, len(rows), step), STAGE):
        yield from rows[start : start + step]


def _values(rows: list[str], separator: str, decimal: str) -> pd.DataFrame:
    """NumPy reads plain numbers as one block. pandas takes anything, but makes an object of each column."""
    if decimal == ".":
        delimiter = None if separator == SPACES else separator
        lines = _reported(rows)
        with suppress(ValueError):
            return pd.DataFrame(
                np.loadtxt(lines, comments=None, delimiter=delimiter, quotechar='"', ndmin=2), copy=False
            )
    report_progress(0, STAGE)
    options: dict[str, Any] = {"sep": r"\s+" if separator == SPACES else separator, "decimal": decimal, "header": None}
    # In pieces, as by default, the time would grow with the square of the columns.
    stream = io.BytesIO("\n".join(rows).encode())
    return pd.read_csv(stream, skipinitialspace=True, low_memory=False, **options).copy()


def _is_header(first: list[str], numbers: np.ndarray, below: pd.DataFrame) -> bool:
    """It has a word above numbers, or numbers that count the columns or are unlike any draw."""
    numeric = np.array([dtype.kind in "iuf" for dtype in below.dtypes])
    words = np.isnan(numbers) & np.array([text.lower() not in MISSING for text in first])
    if not first[0] or (words & numeric).any() or words.all():
        return True
    numbers, values = numbers[numeric], below.loc[:, numeric].to_numpy(float)
    if len(numbers) < 2 or len(set(numbers)) < len(numbers) or (values[0] == numbers).all():
        return False
    with np.errstate(invalid="ignore"):
        is_whole = not (numbers % 1).any()
        low, high = values.min(axis=0), values.max(axis=0)
        is_far = (numbers < 2 * low - high) | (numbers > 2 * high - low)  # from its column, by the column's range
        alone_is_whole = is_whole and (values % 1).any(axis=1).all()
    in_order = (np.diff(numbers) > 0).all() or first == sorted(first)
    counts_up = is_whole and in_order and numbers.min() in (0, 1) and np.ptp(numbers) == len(numbers) - 1
    return bool(counts_up or alone_is_whole or (len(values) >= LEAST_FOR_RANGE and is_far.mean() > 0.5))


def _r_chains(file: File, notes: list[str]) -> list[pd.DataFrame]:
    objects = r_objects(file)
    matrices = [name for name, found in objects.items() if is_array(found) and found.ndim > 1]
    if len(objects) > 1 and len(matrices) == 1 and not is_parameter(matrices[0]):
        notes.append(f"Read {matrices[0]}, the workspace's only matrix.")
        objects = {matrices[0]: objects[matrices[0]]}
    chains = _from_r(next(iter(objects.values())) if len(objects) == 1 else objects)
    if not chains:
        raise InputError(
            f"{file.name} holds no matrix of draws. In R, save one with saveRDS(posterior_predict(fit), file)."
        )
    if len(objects) == 1:
        chains[0].attrs[OBJECT_NAME] = next(iter(objects))
    return chains


def _from_r(found: Any) -> list[pd.DataFrame]:
    if isinstance(found, pd.DataFrame):
        return [found]
    if isinstance(found, list):  # coda's mcmc.list
        return [chain for part in found for chain in _from_r(part)]
    if isinstance(found, dict):  # as from rstan::extract()
        arrays = [_elements(str(name), part) for name, part in found.items() if is_array(part) and part.ndim > 1]
        draws = max(map(len, arrays), default=0)
        return [pd.concat([part for part in arrays if len(part) == draws], axis=1)] if arrays else []
    if not is_array(found) or found.ndim < 2:
        return []
    if found.ndim == 2:
        return [pd.DataFrame(as_floats(found), axis_names(found, 0), axis_names(found, 1))]
    if found.ndim == 3 and (names := axis_names(found, 2)):  # (iteration, chain, variable), as from as.array()
        return [pd.DataFrame(chain, columns=names) for chain in as_floats(found).swapaxes(0, 1)]
    return [_elements("y_rep", found)]


def _elements(name: str, array: Any) -> pd.DataFrame:
    """An array whose first axis is the draw, with columns named as JAGS names them."""
    names = [f"{name}[{','.join(str(at + 1) for at in index)}]" for index in np.ndindex(array.shape[1:])]
    return pd.DataFrame(as_floats(array).reshape(len(array), -1), columns=names)
