"""What stays fixed between replicates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import date_columns, plain_table
from ppc_core.models.censoring import Censoring
from ppc_core.models.restating import restated_columns
from ppc_core.models.support import Support


class Rule(Protocol):
    def of(self, y: Array) -> Array:
        """A column's values, for data sets (data set, row)."""


@dataclass(frozen=True, eq=False)
class Design:
    """The other columns, and what checks and plots may know about the outcome."""

    data: pd.DataFrame
    name: str = "y"
    units: Mapping[str, str] = field(default_factory=dict)  # by column, the outcome included
    kind: Support = Support.REAL
    predictors: tuple[str, ...] = ()  # the columns to offer first
    groups: tuple[str, ...] = ()  # columns that label groups, even if they hold numbers
    dates: tuple[str, ...] = ()  # columns that count days since 1970
    trials: Array | None = None  # of a binomial outcome
    # Columns that only restate the outcome. They are never offered; the exact ones are computed from each replicate.
    restated: Mapping[str, Rule | None] = field(default_factory=dict)
    modelled: bool = True  # False where replicates came without their parameters, or the model has no moments
    levels: tuple[str, ...] = ()  # the labels of categories coded 1 to K, or of 0 and 1
    censoring: Censoring | None = None
    is_curved: bool = False  # by a basis, a smooth or a nonlinear formula
    is_truncated: bool = False
    series: Array | None = None  # where the model follows the past: for each row, the one before it, or −1

    @property
    def discrete(self) -> bool:
        return self.kind.is_discrete

    @property
    def label(self) -> str:
        return self.axis_label(self.name)

    def axis_label(self, name: str) -> str:
        return f"{name} ({self.units[name]})" if self.units.get(name) else name


def observed_values(y: ArrayLike) -> Array:
    try:
        values = np.array(y, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"y must be an array of numbers: {error}.") from None
    if values.ndim != 1 or not len(values):
        raise InputError(f"y needs one value for each observation, but has the shape {values.shape}.")
    if not np.isfinite(values).all():
        at = np.argmin(np.isfinite(values))
        raise InputError(f"Observation {at + 1} is {values[at]}. Leave it out, of any replicates too.")
    return values


def plain_design(y: ArrayLike, y_rep: Array, data: pd.DataFrame | None, name: str) -> Design:
    """Where no formula says what the outcome is like, or which columns matter. `y_rep` are a few replicates."""
    if isinstance(y, pd.Series) and isinstance(data, pd.DataFrame) and not y.index.equals(data.index):
        raise InputError("y and data have different indexes. Put their rows in one order, that of the replicates.")
    values = observed_values(y)
    data = pd.DataFrame(index=range(len(values))) if data is None else pd.DataFrame(data)
    if len(data) != len(values):
        raise InputError(f"data has {len(data):,} rows, but y has {len(values):,}.")
    others = plain_table(data).drop(columns=name, errors="ignore").reset_index(drop=True)
    kind, restated = Support.of(np.append(values, y_rep)), restated_columns(values, others)
    return Design(others, name, kind=kind, dates=date_columns(data), restated=restated, modelled=False)
