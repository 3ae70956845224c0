"""Observed values, with what a density needs to know of their rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.lazy import lazy

Arrays = tuple[Array, ...]
ONE_TRIAL = np.ones(1)


@dataclass(eq=False)
class Outcome:
    """Rows lie along each array's last axis, which has length 1 for a value that all rows share.

    It keeps what densities would otherwise compute again at every step.
    """

    values: Array
    trials: Array = field(default_factory=lambda: ONE_TRIAL)

    @lazy
    def log(self) -> Array:
        return np.log(self.values)

    @lazy
    def _distinct(self) -> tuple[Array, Array]:
        return np.unique(self.values, return_inverse=True)

    def per_value(self, function: Callable[[Array, Array], Arrays], parameter: Array) -> Arrays:
        """function(values, parameter), computed once for each distinct value where that is less work."""
        distinct, index = self._distinct
        if parameter.shape[-1] > 1 or len(distinct) >= index.shape[-1]:
            return function(self.values, parameter)
        tables = function(distinct, parameter)
        if index.size == index.shape[-1]:
            return tuple(table.take(index.ravel(), axis=-1) for table in tables)
        return tuple(np.take_along_axis(table, index, axis=-1) for table in tables)

    @property
    def by_row(self) -> dict[str, Array]:
        """The arrays that differ from row to row."""
        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: values for name, values in arrays.items() if values is not None and values.shape[-1] > 1}

    def take(self, rows: Array) -> "Outcome":
        return replace(self, **{name: values.take(rows, axis=-1) for name, values in self.by_row.items()})

    def at(self, values: Array) -> "Outcome":
        """The same rows with other values."""
        return replace(self, values=values)


def of_rows(values: Array, rows: Array) -> Array:
    """Those rows of an array that may hold one value for all."""
    return values if values.shape[-1] == 1 else values[..., rows]
