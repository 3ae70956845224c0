"""Data sets with their stories and models, from TOML: the format of classic.toml and of a course's data.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ppc_core.errors import InputError
from ppc_core.examples.dataset import SMALLEST_N, Dataset, ModelChoice
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import parse


@dataclass(frozen=True)
class Entry:
    """`rows` is a condition that picks them, and `labels` are columns of numbers that only name things."""

    title: str
    file: str
    models: tuple[ModelChoice, ...]
    story: str = ""
    credit: str = ""
    shelf: str = ""
    sheet: str = ""
    rows: str = ""
    labels: tuple[str, ...] = ()
    rows_are: str = "rows"
    units: Mapping[str, str] = field(default_factory=dict)
    meanings: Mapping[str, str] = field(default_factory=dict)
    by: str = ""
    x: str = ""
    ordered: bool = False
    statistic: str = ""
    exposed_by: str = ""
    repair: str = ""
    limit: str = ""
    fewest: int = SMALLEST_N

    def chosen_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """They keep their labels, so that messages name the file's own lines."""
        if not self.rows:
            return table
        holds = np.nan_to_num(Scope(table).numbers(parse(self.rows)))
        if holds.shape != (1, len(table)) or not np.isin(holds, (0, 1)).all() or not holds.any():
            raise InputError(f"rows must be a condition that some rows meet, such as x > 0; it is {self.rows}.")
        return table[holds[0] == 1]

    def dataset(self, key: str, table: pd.DataFrame) -> Dataset:
        described = {
            name: value for name, value in vars(self).items() if name not in ("file", "sheet", "rows", "labels")
        }
        return Dataset(key, table=table, **described)
