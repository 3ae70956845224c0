"""A formula's variables as checked arrays."""

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import LOGICAL_LEVELS, Categories
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import Node
from ppc_core.models.family import Family
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.outcome import Outcome
from ppc_core.models.support import Support

LARGEST_VALUE = 1e100  # squares and their sums stay finite


def label(variable: Node) -> str:
    return variable.value if variable.is_name else variable.source


class Columns:
    """Evaluates a formula's variables on complete rows. Use it with NumPy's floating-point warnings off."""

    def __init__(self, data: pd.DataFrame, unit: str = "row") -> None:
        self.data, self.unit, self.scope = data, unit, Scope(data)

    def require(self, holds: Array, variable: Node, values: Array, rule: str) -> None:
        if not holds.all():
            at = int(np.argmin(holds))
            raise InputError(
                f"{label(variable)} is {values[at]:.12g} in {self.unit} {self.data.index[at]}, but {rule}."
            )

    def numbers(self, variable: Node) -> Array:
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
        """As in R, a condition is a factor."""
        values = self.variable(variable)
        if isinstance(values, Categories) or self.scope.value(variable).dtype != bool:
            return values
        return self._varying(variable, Categories(values.astype(int), LOGICAL_LEVELS))

    def categories(self, variable: Node) -> Categories:
        groups = self.scope.argument("factor", variable)
        if len(groups.codes) != len(self.data) or (groups.codes < 0).any():
            raise InputError(f"{variable.source} must give one label for each of the {len(self.data)} rows.")
        return self._varying(variable, groups)

    def _varying(self, variable: Node, groups: Categories) -> Categories:
        if np.ptp(groups.codes) == 0:
            only = groups.levels[groups.codes[0]]
            raise InputError(f"{label(variable)} is “{only}” in every row used. Remove it from the model.")
        return groups

    def outcome(self, formula: Formula, family: Family) -> Outcome:
        variable, name = formula.outcome, f"the {family.name} family"
        values = self.variable(variable)
        if isinstance(values, Categories):
            if family.support is not Support.BINARY or len(values.levels) != 2:
                raise InputError(
                    f"The outcome {label(variable)} is text ({listing(values.levels, 5)}). It must be numbers, "
                    "or two labels with the bernoulli family."
                )
            values = values.codes.astype(float)
        if family.support is Support.POSITIVE:
            self.require(values > 0, variable, values, f"{name} needs values above 0. Try the normal family")
        elif family.support is Support.BINARY:
            self.require(np.isin(values, (0, 1)), variable, values, f"{name} needs 0 or 1")
        elif family.support is Support.COUNT:
            values = self.counts(variable, f"{name} needs whole numbers from 0 up")
        if family.has_trials != (formula.trials is not None):
            raise InputError(
                f"The {family.name} family needs the number of trials: write {variable.source} | trials(n) ~ …"
                if family.has_trials
                else "Only the binomial and beta_binomial families take a number of trials."
            )
        trials = np.ones(len(values))
        if formula.trials:
            trials = self.counts(formula.trials, "trials are whole numbers from 1 up", least=1)
            self.require(values <= trials, variable, values, "it cannot exceed the number of trials")
        # Equal counts out of known trials or exposures still say something about their rate.
        is_rate = family.has_trials or (family.support is Support.COUNT and formula.predictors.offsets)
        if np.ptp(values) == 0 and not is_rate:
            raise InputError(f"The outcome {label(variable)} is constant: {values[0]:g} in every row used.")
        return Outcome(values, trials)

    def counts(self, variable: Node, rule: str, least: int = 0) -> Array:
        values = self.numbers(variable)
        whole = np.round(values)
        self.require((np.abs(values - whole) < 1e-8) & (whole >= least), variable, values, rule)
        self.require(whole <= 1e10, variable, values, "counts go up to 1e10. Try the lognormal family")
        return whole
