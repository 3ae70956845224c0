"""The replicates among the columns of tables of draws."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing, require_distinct
from ppc_core.language.evaluation import unknown
from ppc_core.readers.draw_names import (
    INDEXED,
    certain_variable,
    is_log_likelihood,
    is_parameter,
    refuse_summary,
    split_name,
    suggests_replicates,
    which_variable,
)
from ppc_core.readers.draw_tables import OBJECT_NAME, read_chains
from ppc_core.readers.files import File
from ppc_core.readers.pairing import NO_LOG_LIKELIHOOD, Found, order_by_label, pair_with_vector

COUNTER = re.compile(r"(?i)[._]?(chain|draw|iter|iteration|sample|index|rep|replicate|sim|row)?|X|Unnamed: 0|\.\.\.1")
CHAIN = re.compile(r"(?i)[._]?chain")
AUTOMATIC_NAMES = ("", "V", "X")  # what R and pandas put before the numbers of unnamed columns
MATRIX = "the matrix"  # stands for the variable in a plain matrix
TRANSPOSED = "Read a column for each draw and a row for each observation."
Elements = dict[tuple[int, ...], Any]  # a variable's columns by their indexes


class DrawColumns:
    """Draws from text files or R files."""

    def __init__(self, files: Sequence[File]) -> None:
        self.notes: list[str] = []
        tables = read_chains(files, self.notes)
        self.object_name = tables[0].attrs.get(OBJECT_NAME) if tables else None
        self.tables = [self._without_counters(chain) for table in tables for chain in _split_chains(table)]
        self._first_variables = _variables(self.tables[0])

    def _without_counters(self, table: pd.DataFrame) -> pd.DataFrame:
        if table.empty:
            raise InputError("A table of draws is empty.")
        counters = [isinstance(name, str) and bool(COUNTER.fullmatch(name)) for name in table.columns.tolist()]
        first = table.iloc[:, 0]
        if not counters[0] and ((first.dtype.kind not in "biuf" and first.is_unique) or _counts_rows(first)):
            counters[0] = True
            self.notes.append("Dropped the first column, which counts or names the rows.")
        if any(counters):
            table = table.loc[:, ~np.array(counters)]
        if counters[0]:  # where a row is an observation, these are its labels
            table = table.set_axis(first.to_numpy())
        names = table.columns.tolist()
        refuse_summary(names)
        refuse_summary(table.index.tolist())
        require_distinct(names)
        return table

    def _variables_of(self, table: pd.DataFrame) -> dict[str, Elements]:
        """Chains nearly always have the same columns."""
        return self._first_variables if table.columns.equals(self.tables[0].columns) else _variables(table)

    def variables(self, count: int | None) -> list[str]:
        """Those with a value for each of `count` observations."""
        return [name or MATRIX for name, elements in self._first_variables.items() if len(elements) == count]

    def observed_variables(self) -> list[str]:
        return []

    def find(self, y: Any, variable: str | None, data: pd.DataFrame | None, outcome: str) -> Found:
        if y is None or isinstance(y, str):
            raise InputError("These files hold only draws. Give the observed values too.")
        if labelled := self._by_label(y, data):
            return labelled
        y = np.asarray(y, dtype=float)
        if not variable or (variable == self.object_name and variable not in self._first_variables):
            variable = self._choose(y.size, outcome)
        found = Found(variable, [], list(self.notes))
        if variable == MATRIX:
            found.chains = [_matrix(table, self._variables_of(table), y.size, found.notes) for table in self.tables]
            return found
        indexes = None
        for table in self.tables:
            elements = _elements(self._variables_of(table), variable, y.size)
            if indexes is not None and not np.array_equal(indexes, list(elements)):
                raise InputError(f"The files differ in the elements of {variable}. Use files of one run.")
            indexes = np.array(list(elements))
            found.chains.append(_numbers(table[list(elements.values())]))
        assert indexes is not None
        try:
            found.log_likelihood = self._log_likelihood(variable, indexes)
        except InputError as error:
            found.notes.append(f"{NO_LOG_LIKELIHOOD} {error}")
        if np.squeeze(y).ndim <= 1:
            pair_with_vector(found, indexes, y.ravel(), by_columns=True)
        elif indexes.shape[1] > 1 and (shape := tuple((np.ptp(indexes, axis=0) + 1).tolist())) != y.shape:
            raise InputError(f"{variable} has the shape {shape}, but y has the shape {y.shape}.")
        return found

    def _log_likelihood(self, variable: str, indexes: Array) -> list[Array]:
        name = next(filter(is_log_likelihood, self._first_variables), variable)
        if name == variable:
            return []
        chains = []
        for table in self.tables:
            elements = _elements(self._variables_of(table), name, len(indexes))
            if not np.array_equal(indexes, list(elements)):
                raise InputError(f"{name} and {variable} have different indexes.")
            chains.append(_numbers(table[list(elements.values())]))
        return chains

    def _by_label(self, y: Any, data: pd.DataFrame | None) -> Found | None:
        """A matrix whose columns, or else rows, are named by the observations' labels."""
        found = Found(MATRIX, [], list(self.notes))
        for table in self.tables:
            if (order := order_by_label(table.columns, y, data, found.notes)) is not None:
                found.chains.append(_numbers(table)[:, order])
            elif (order := order_by_label(table.index, y, data, found.notes)) is not None:
                found.notes.append(TRANSPOSED)
                found.chains.append(_numbers(table).T[:, order])
        if 0 < len(found.chains) < len(self.tables):
            raise InputError("The files differ in the labels of the observations. Use files of one run.")
        return found if found.chains else None

    def _choose(self, count: int, outcome: str) -> str:
        table, variables = self.tables[0], self._first_variables
        fitting = [name for name, elements in variables.items() if len(elements) == count]
        if certain := certain_variable([name for name in fitting if name], outcome):
            return certain
        if (len(fitting) == 1 and fitting[0] in AUTOMATIC_NAMES) or _is_plain_matrix(table, variables, count):
            return MATRIX
        if fitting:
            raise which_variable([name or MATRIX for name in fitting])
        sizes = listing(f"{name or MATRIX} has {len(elements):,}" for name, elements in variables.items())
        raise InputError(
            f"No variable has a value for each of the {count:,} observations: {sizes or 'all are single numbers'}."
        )


def _split_chains(table: pd.DataFrame) -> list[pd.DataFrame]:
    for at, name in enumerate(table.columns.tolist()):
        if isinstance(name, str) and CHAIN.fullmatch(name) and len(table):
            return [chain for _, chain in table.groupby(table.iloc[:, at], dropna=False)]
    return [table]


def _counts_rows(column: pd.Series) -> bool:
    """Whole numbers that rise in equal steps, or do so again for each chain. Random draws never do for long."""
    if column.dtype.kind not in "iuf" or split_name(str(column.name), INDEXED)[1]:
        return False
    values = column.to_numpy(float)
    if len(values) < 3 or not np.isfinite(values).all() or (values % 1).any():
        return False
    run = values[: int(np.argmax(np.append(np.diff(values) <= 0, True))) + 1]
    return len(run) > 2 and np.ptp(np.diff(run)) == 0 and np.array_equal(np.resize(run, len(values)), values)


def _variables(table: pd.DataFrame) -> dict[str, Elements]:
    """Each variable's columns in the order of their indexes, the last running fastest."""
    variables: dict[str, Elements] = {}
    for column in table.columns.tolist():
        name, index = split_name(column) if isinstance(column, str) else ("", ())
        if index:
            variables.setdefault(name, {})[index] = column
    # Bare numbers may be R's row names, in the order of the data, so only the order of sorted text is put right.
    numbers = list(variables.get("", {}).values())
    keeps_order = numbers != sorted(numbers)
    return {
        name: elements if keeps_order and not name else dict(sorted(elements.items()))
        for name, elements in variables.items()
        if len({len(index) for index in elements}) == 1
    }


def _is_plain_matrix(table: pd.DataFrame, variables: dict[str, Elements], count: int) -> bool:
    """Whether its columns are observations or draws, whatever they are called, and not a model's variables."""
    names = [name for name in table.columns.tolist() if isinstance(name, str)]
    if any(name.endswith("__") or split_name(name, INDEXED)[1] for name in names):
        return False
    sets = [name for name, elements in variables.items() if len(elements) > 1]
    if any(map(is_parameter, sets)) or any(name in ("mu", "sigma", "deviance") for name in names):
        return False
    is_one_set = len(variables) == 1 and len(next(iter(variables.values()))) == len(names)
    if is_one_set:
        return count in table.shape or next(iter(variables)) in AUTOMATIC_NAMES
    if any(len(variables[name]) > len(names) / 2 for name in sets):  # the few other columns are something else
        return False
    return not any(map(suggests_replicates, sets)) and count not in map(len, variables.values())


def _matrix(table: pd.DataFrame, variables: dict[str, Elements], count: int, notes: list[str]) -> Array:
    numbered = {name: elements for name, elements in variables.items() if len(elements) == count}
    if numbered:
        return _numbers(table[list(numbered[min(numbered, key=len)].values())])
    if table.shape[1] == count:
        if isinstance(table.columns[0], str):
            notes.append("Paired the columns with y by position: no column of the data holds just their names.")
        return _numbers(table)
    if len(table) == count:
        notes.append(TRANSPOSED)
        return _numbers(table).T
    raise InputError(f"The draws have {len(table):,} rows and {table.shape[1]:,} columns, but y has {count:,} values.")


def _elements(variables: dict[str, Elements], variable: str, count: int) -> Elements:
    if variable not in variables:
        raise unknown("variable", str(variable), list(filter(None, variables)))
    if len(variables[variable]) != count:
        raise InputError(f"{variable} has {len(variables[variable]):,} values in each draw, but y has {count:,}.")
    return variables[variable]


def _numbers(table: pd.DataFrame) -> Array:
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        words = column[pd.to_numeric(column.astype(object), errors="coerce").isna() & column.notna()]
        if len(words):
            label = name if isinstance(name, str) else int(name) + 1
            raise InputError(f"Column {label} of the draws holds “{words.iloc[0]}”, which is no number.")
    return table.to_numpy(float, na_value=np.nan)
