"""A formula's variables as checked arrays, and its terms as a design matrix."""

from collections.abc import Sequence
from itertools import combinations, product
from math import prod

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import Categories, plain_table
from ppc_core.language.evaluation import Scope, unknown
from ppc_core.language.syntax import Node
from ppc_core.limits import MAX_DESIGN_CELLS, MAX_PARAMETERS, MAX_ROWS
from ppc_core.models.families import Family, Outcome
from ppc_core.models.formula import Formula, Term

INTERCEPT = "Intercept"
LARGEST_VALUE = 1e100  # squares and their sums stay finite


def complete_rows(data: pd.DataFrame, columns: Sequence[str]) -> tuple[pd.DataFrame, list[object]]:
    """The rows with a value in each of `columns`, and the names of the others."""
    if len(data) > MAX_ROWS:
        raise InputError(f"The table has {len(data):,} rows; the limit is {MAX_ROWS:,}. Take a sample.")
    data = plain_table(data)
    if data.index.equals(pd.RangeIndex(len(data))):  # rows are named by their labels, or else counted from 1
        data.index += 1
    for name in columns:
        if name not in data:
            raise unknown("column", name, list(data))
    missing = data[list(columns)].isna().to_numpy().any(axis=1)
    if np.sum(~missing) < 2:
        raise InputError(f"Fewer than two rows have a value in each of: {listing(columns)}.")
    return data[~missing], list(data.index[missing])


def label(variable: Node) -> str:
    return variable.value if variable.is_name else variable.source


class Columns:
    """Evaluates a formula's variables on complete rows. Use it with NumPy's floating-point warnings off."""

    def __init__(self, data: pd.DataFrame) -> None:
        self.data, self.scope = data, Scope(data)

    def require(self, holds: Array, variable: Node, values: Array, rule: str) -> None:
        if not holds.all():
            at = int(np.argmin(holds))
            raise InputError(f"{label(variable)} is {values[at]:.12g} in row {self.data.index[at]}, but {rule}.")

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

    def categories(self, variable: Node) -> Categories:
        groups = self.scope.argument("factor", variable)
        if len(groups.codes) != len(self.data) or (groups.codes < 0).any():
            raise InputError(f"{variable.source} must give one label for each of the {len(self.data)} rows.")
        if len(groups.levels) < 2:
            raise InputError(f"{label(variable)} is “{groups.levels[0]}” in every row used. Remove it from the model.")
        return groups

    def outcome(self, formula: Formula, family: Family) -> Outcome:
        variable, name = formula.outcome, f"the {family.name} family"
        values = self.variable(variable)
        if isinstance(values, Categories):
            if family.kind != "binary" or len(values.levels) != 2:
                raise InputError(
                    f"The outcome {label(variable)} is text ({listing(values.levels, 5)}). It must be numbers, "
                    "or two labels with the bernoulli family."
                )
            values = values.codes.astype(float)
        if family.kind == "positive":
            self.require(values > 0, variable, values, f"{name} needs values above 0. Try the normal family")
        elif family.kind == "binary":
            self.require(np.isin(values, (0, 1)), variable, values, f"{name} needs 0 or 1")
        elif family.kind == "count":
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
        if np.ptp(values) == 0 and np.ptp(trials) == 0:
            raise InputError(f"The outcome {label(variable)} is constant: {values[0]:g} in every row used.")
        return Outcome(values, trials)

    def counts(self, variable: Node, rule: str, least: int = 0) -> Array:
        values = self.numbers(variable)
        whole = np.round(values)
        self.require((np.abs(values - whole) < 1e-8) & (whole >= least), variable, values, rule)
        self.require(whole <= 1e10, variable, values, "counts go up to 1e10. Try the lognormal family")
        return whole

    def matrix(self, terms: Sequence[Term]) -> tuple[list[str], Array]:
        """Names and columns, with treatment contrasts against each factor's first level."""
        values = {variable: self.variable(variable) for term in terms for variable in term}
        sizes = {variable: len(value.levels) for variable, value in values.items() if isinstance(value, Categories)}
        codings = _codings(terms, sizes)
        width = sum(prod(map(len, coding.values())) for coding in codings)
        most = min(MAX_PARAMETERS, MAX_DESIGN_CELLS // len(self.data), len(self.data) - 1)
        if width > most:
            factors = (f" {label(variable)} is a factor with {size:,} levels." for variable, size in sizes.items())
            raise InputError(
                f"The formula needs {width:,} coefficients, but {len(self.data):,} rows allow at most {most:,}."
                + "".join(factors)
            )
        names: list[str] = []
        matrix: Array = np.ones((len(self.data), width), order="F")
        for coding in codings:
            for choice in product(*coding.values()):
                parts = []
                for variable, level in zip(coding, choice, strict=True):
                    value = values[variable]
                    if isinstance(value, Categories):
                        matrix[:, len(names)] *= value.codes == level
                        parts.append(f"{label(variable)}[{value.levels[level]}]")
                    else:
                        matrix[:, len(names)] *= value
                        parts.append(label(variable))
                names.append(":".join(parts) or INTERCEPT)
        return names, matrix


def _codings(terms: Sequence[Term], sizes: dict[Node, int]) -> list[dict[Node, range]]:
    """The levels of each variable that get a column, such that no term repeats what earlier ones span."""
    spanned: set[frozenset[Node]] = set()
    codings = []
    for term in terms:
        factors = [variable for variable in term if variable in sizes]
        if 2 ** len(factors) > MAX_PARAMETERS:
            raise InputError(
                f"An interaction of {len(factors)} factors needs more than {MAX_PARAMETERS:,} coefficients."
            )
        omissions = [
            omitted
            for count in range(len(factors), -1, -1)
            for omitted in combinations(factors, count)
            if frozenset(term).difference(omitted) not in spanned
        ]
        spanned.update(frozenset(term).difference(omitted) for omitted in omissions)
        # As in R, a factor whose margin is absent gets a column for every level.
        in_full = omissions.pop(0) if len(omissions) == 2 else ()
        for omitted in omissions:
            kept = (variable for variable in term if variable not in omitted)
            codings.append({v: range(v not in in_full, sizes[v]) if v in sizes else range(1) for v in kept})
    return codings


def orthonormalise(names: list[str], matrix: Array) -> tuple[Array, Array]:
    """`basis` with columns of mean square 1, and `back`, such that matrix @ back = basis. Refuses collinearity."""
    rows = len(matrix)
    lengths = np.linalg.norm(matrix, axis=0)
    basis, triangle = np.linalg.qr(matrix / np.where(lengths > 0, lengths, 1))
    for at in np.flatnonzero(np.abs(np.diag(triangle)) < 1e-11):
        weights = np.linalg.solve(triangle[:at, :at], triangle[:at, at])
        others = [name for name, weight in zip(names, weights, strict=False) if abs(weight) > 1e-7]
        if others in ([], [INTERCEPT]):
            raise InputError(f"{names[at]} is the same in every row used. Remove it from the formula.")
        raise InputError(f"{names[at]} is collinear with {listing(others)}: it adds nothing. Remove one of them.")
    return basis * np.sqrt(rows), np.linalg.inv(triangle) / lengths[:, None] * np.sqrt(rows)
