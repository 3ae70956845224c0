"""The columns of FROC files, under the names that people give them."""

import re
from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import Categories, level_name
from ppc_core.readers.column_types import LABELS, Choices, convert
from ppc_core.readers.grid import TOP_ROWS, Grid
from ppc_core.readers.layout import text_table

SORTED_DIGITS = 20  # numbers within labels are padded to this width, so that they sort by size


def plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def column_called(heading: object, spellings: Mapping[str, str], headings: Iterable[object]) -> str:
    """The name that a heading stands for, if any. BayesianFROC's C, M and Q only count what its c, m and q label."""
    if str(heading).isupper() and str(heading).lower() in headings:
        return ""
    return next((name for name, others in spellings.items() if plain(heading) in (plain(name), *others.split())), "")


def rename_columns(
    table: pd.DataFrame, spellings: Mapping[str, str], optional: Collection[str], where: str
) -> pd.DataFrame:
    columns = {}
    meanings = [(column, column_called(column, spellings, table.columns)) for column in table]
    for name in spellings:
        found = [column for column, meaning in meanings if meaning == name]
        if len(found) > 1:
            raise InputError(f"{where} has more than one column for {name}: {listing(found)}. Keep one.")
        if found:
            columns[name] = table[found[0]]
        elif name not in optional:
            raise InputError(
                f"{where} has no column {name}. It needs "
                f"{listing(name for name in spellings if name not in optional)}, "
                f"and has {listing(table.columns)}."
            )
    return pd.DataFrame(columns)


def read_columns(
    grid: Grid, spellings: Mapping[str, str], optional: Collection[str], labels: Collection[str]
) -> pd.DataFrame:
    """Indexed by the file's own numbers. `labels` stay as written, so readers 1.1 and 1.10 stay apart."""
    where = f"Sheet {grid.sheet}" if grid.sheet else "The table"
    texts = rename_columns(text_table(grid, [], _header(grid, spellings, optional)), spellings, optional, where)
    choices = Choices(types={name: LABELS for name in labels if name in texts})
    table = convert(texts, grid.separator, choices, [])
    table = table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))
    return table.set_axis(texts.index).rename_axis(grid.unit)


def _header(grid: Grid, spellings: Mapping[str, str], optional: Collection[str]) -> int | None:
    """The first row that names every required column. Labels such as NA or 1,5 cannot mislead this search."""
    required = [{plain(name), *others.split()} for name, others in spellings.items() if name not in optional]
    for number, *cells in grid.cells[:TOP_ROWS].itertuples():
        names = set(map(plain, cells))
        if all(names & accepted for accepted in required):
            return int(number)
    return None


def numbers_of(table: pd.DataFrame, name: str) -> Array:
    values = pd.to_numeric(table[name].astype(object), errors="coerce")
    words = table[name][values.isna() & table[name].notna()]
    if len(words):
        raise InputError(f"The column {name} holds “{words.iloc[0]}”, which is no number.")
    return values.to_numpy(float, na_value=float("nan"))


def labels_of(column: pd.Series) -> Categories:
    """Labels in their natural order: reader 10 comes after reader 9."""
    labels = column.astype(object).map(level_name)
    order = sorted(labels.unique(), key=lambda label: re.sub(r"\d+", lambda run: run[0].zfill(SORTED_DIGITS), label))
    sizes = pd.to_numeric(pd.Series(order, order), errors="coerce")
    if sizes.notna().all():
        order = list(sizes.sort_values(kind="stable").index)
    return Categories(pd.Index(order).get_indexer(labels), tuple(order))
