"""The columns of FROC files, under the names that people give them."""

import re
from collections.abc import Collection, Mapping

import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import Categories


def plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def rename_columns(
    table: pd.DataFrame, spellings: Mapping[str, str], optional: Collection[str], where: str
) -> pd.DataFrame:
    columns = {}
    for name, others in spellings.items():
        found = [column for column in table if plain(column) in (plain(name), *others.split())]
        # BayesianFROC's C, M and Q count what its c, m and q label.
        found = [column for column in found if not (str(column).isupper() and str(column).lower() in found)]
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


def numbers_of(table: pd.DataFrame, name: str) -> Array:
    values = pd.to_numeric(table[name].astype(object), errors="coerce")
    for text in table[name][values.isna() & table[name].notna()]:
        raise InputError(f"The column {name} holds “{text}”, which is no number.")
    return values.to_numpy(float, na_value=float("nan"))


def labels_of(column: pd.Series, name: str) -> Categories:
    """Labels in their natural order: reader 10 comes after reader 9."""
    if column.isna().any():
        raise InputError(f"Row {column.isna().argmax() + 1} has no {name}.")
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    if numbers.notna().all():
        return Categories.of(numbers.astype(float))
    labels = column.astype(str)
    order = sorted(labels.unique(), key=lambda label: re.sub(r"\d+", lambda run: run[0].zfill(12), label))
    return Categories(pd.Index(order).get_indexer(labels), tuple(order))
