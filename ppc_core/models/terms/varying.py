"""The columns of effects that share a normal distribution."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ppc_core.arrays import Array
from ppc_core.language.categories import Categories
from ppc_core.lazy import lazy
from ppc_core.models.formulas.design_matrix import DesignMatrix


@dataclass(frozen=True, eq=False)
class Varying:
    """Each column of `design` has an effect for each of `groups`, which `label` names."""

    label: str
    design: DesignMatrix
    groups: Categories

    def matrix_for(self, columns: Array) -> Any:
        """(row, effect), with the first column's effects first."""
        return sparse.hstack([self.groups.indicators * column[:, None] for column in columns.T], format="csr")

    @lazy
    def matrix(self) -> Any:
        return self.matrix_for(self.design.values)

    def contribution(self, effects: list[Array], columns: Array) -> Array:
        """(draw, row), from each column's effects (draw, group)."""
        total = np.zeros(1)
        for of_column, column in zip(effects, columns.T, strict=True):
            total = total + of_column.take(self.groups.codes, axis=1) * column
        return total
