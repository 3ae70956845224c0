"""A formula's variables as checked arrays."""

from collections.abc import Container, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.arguments import bind
from ppc_core.language.categories import LOGICAL_LEVELS, Categories
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import Node
from ppc_core.models.formulas.bases import ARGUMENTS, basis
from ppc_core.models.formulas.formula import BASES, Grouping
from ppc_core.progress import repeat_progress

LARGEST_VALUE = 1e100  # squares and their sums stay finite


def label(variable: Node) -> str:
    return variable.value if variable.is_name else variable.source


def group_label(grouping: Grouping) -> str:
    return ":".join(map(label, grouping.factors))


class Columns:
    """Evaluates a formula's variables on complete rows. Use it with NumPy's floating-point warnings off."""

    def __init__(self, data: pd.DataFrame, unit: str = "row", past: Container[str] = ()) -> None:
        """`past` names the columns that follow from earlier outcomes."""
        self.data, self.unit, self.scope, self.past = data, unit, Scope(data), past

    def follows_past(self, variable: Node) -> bool:
        return any(name in self.past for name in variable.names())

    def fixed_numbers(self, variable: Node, use: str) -> Array:
        if self.follows_past(variable):
            raise InputError(f"{use} cannot follow earlier outcomes, as {variable.source} does.")
        return self.numbers(variable)

    def require(self, holds: Array, variable: Node, values: Array, rule: str) -> None:
        if not holds.all():
            at = int(np.argmin(holds))
            raise InputError(
                f"{label(variable)} is {values[at]:.12g} in {self.unit} {self.data.index[at]}, but {rule}."
            )

    def numbers(self, variable: Node) -> Array:
        repeat_progress()
        values = self.scope.numbers(variable)[0]
        if len(values) not in (1, len(self.data)):
            raise InputError(f"{variable.source} must give one value for each of the {len(self.data)} rows.")
        values = np.broadcast_to(values, len(self.data))
        self.require(np.abs(values) < LARGEST_VALUE, variable, values, "a model needs finite numbers below 1e100")
        return values

    def variable(self, variable: Node) -> Array | Categories:
        value = self.scope.value(variable)
        if not isinstance(value, Categories):
            return self.numbers(variable)
        # One typing error turns a column of numbers into text, which would silently become a factor.
        words = pd.Index(value.levels)[pd.to_numeric(pd.Index(value.levels).str.replace(",", "."), "coerce").isna()]
        if variable.is_name and 0 < len(words) < 0.3 * len(value.levels):
            raise InputError(
                f"{label(variable)} holds numbers, but also “{words[0]}”. Correct that value, or write "
                f"factor({variable.source}) if they are labels."
            )
        return self.categories(variable)

    def predictor(self, variable: Node) -> Array | Categories:
        """As in R, a condition is a factor. A basis has several columns."""
        if variable.is_call(*BASES):
            x = bind(variable, ARGUMENTS[variable.value])["x"]
            return basis(variable, self.fixed_numbers(x, f"{variable.value}()"), self.scope)
        values = self.variable(variable)
        if isinstance(values, Categories) or self.scope.value(variable).dtype != bool:
            return values
        return self._varying(variable, Categories(values.astype(int), LOGICAL_LEVELS))

    def categories(self, variable: Node) -> Categories:
        groups = self.scope.argument("factor", variable)
        if len(groups.codes) != len(self.data) or (groups.codes < 0).any():
            raise InputError(f"{variable.source} must give one label for each of the {len(self.data)} rows.")
        return self._varying(variable, groups)

    def groups(self, factors: Sequence[Node]) -> Categories:
        """Each combination of these factors' levels that occurs."""
        if any(map(self.follows_past, factors)):
            raise InputError("Groups cannot follow earlier outcomes. Use the lag as a predictor instead.")
        return reduce(lambda outer, inner: inner.within(outer), map(self.categories, factors))

    def _varying(self, variable: Node, groups: Categories) -> Categories:
        if np.ptp(groups.codes) == 0:
            only = groups.levels[groups.codes[0]]
            raise InputError(f"{label(variable)} is “{only}” in every row used. Remove it from the model.")
        return groups

    def counts(self, variable: Node, rule: str, least: int = 0) -> Array:
        values = self.fixed_numbers(variable, "A count")
        whole = np.round(values)
        self.require((np.abs(values - whole) < 1e-8) & (whole >= least), variable, values, rule)
        self.require(whole <= 1e10, variable, values, "counts go up to 1e10. Try the lognormal family")
        return whole
