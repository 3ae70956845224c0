"""Observed values, with what a density needs to know of their rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from ppc_core.arrays import Array
from ppc_core.lazy import lazy
from ppc_core.models.censoring import Censoring

Arrays = tuple[Array, ...]
ONE_TRIAL = np.ones(1)


@dataclass(eq=False)
class Outcome:
    """Rows lie along each array's last axis, which has length 1 for a value that all rows share.

    It keeps what densities would otherwise compute again at every step.
    """

    values: Array
    trials: Array = field(default_factory=lambda: ONE_TRIAL)
    lower: Array | None = None  # the bounds of a truncated outcome, which belong to its range
    upper: Array | None = None
    censored: Array | None = None  # like `values`: −1 on the left, 1 on the right, or 0
    censoring: Censoring | None = None
    levels: tuple[str, ...] = ()  # the labels of the values 1 to K, or of 0 and 1

    @lazy
    def log(self) -> Array:
        return np.log(self.values)

    @lazy
    def of_trials(self) -> "Outcome":
        return Outcome(self.trials)

    @lazy
    def is_zero(self) -> Array:
        return self.values == 0

    @lazy
    def sides(self) -> set[int]:
        """The values that `censored` takes."""
        return {0} if self.censored is None else set(np.unique(self.censored).tolist())

    @lazy
    def is_exact(self) -> Array:
        """1 for a value that is not censored, or else 0."""
        return np.asarray(self.censored == 0, float)

    @lazy
    def _distinct(self) -> tuple[Array, Array]:
        return np.unique(self.values, return_inverse=True)

    def per_value(self, function: Callable[[Array, Array], Arrays], parameter: Array) -> Arrays:
        """function(parameter, values), computed once for each distinct value where that is less work."""
        distinct, index = self._distinct
        if parameter.shape[-1] > 1 or len(distinct) >= index.shape[-1]:
            return function(parameter, self.values)
        tables = function(parameter, distinct)
        if len(distinct) == 1:
            return tables
        if index.size == index.shape[-1]:
            return tuple(table.take(index.ravel(), axis=-1) for table in tables)
        return tuple(np.take_along_axis(table, index, axis=-1) for table in tables)

    @property
    def by_row(self) -> dict[str, Array]:
        """The arrays that differ from row to row."""
        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
        return {
            name: values for name, values in arrays.items() if isinstance(values, np.ndarray) and values.shape[-1] > 1
        }

    def take(self, rows: Array) -> "Outcome":
        taken: dict[str, Any] = {name: values.take(rows, axis=-1) for name, values in self.by_row.items()}
        return replace(self, censoring=None, **taken)

    def at(self, values: Array) -> "Outcome":
        """The same rows with other values."""
        return replace(self, values=values, censored=self.censoring.of(values) if self.censoring else None)

    @lazy
    def without_zeros(self) -> "Outcome":
        """With 1 in their place, for a density that cannot take them."""
        return Outcome(np.where(self.is_zero, 1, self.values))


def of_rows(values: Array, rows: Array | slice) -> Array:
    """Those rows of an array that may hold one value for all."""
    return values if values.shape[-1] == 1 else values[..., rows]
