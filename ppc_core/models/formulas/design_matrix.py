"""A formula's terms as columns of numbers, coded as R's model.matrix codes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import LOGICAL_LEVELS, Categories
from ppc_core.language.syntax import Node
from ppc_core.lazy import lazy
from ppc_core.limits import MAX_DESIGN_CELLS, MAX_PARAMETERS
from ppc_core.models import tall
from ppc_core.models.formulas.columns import Columns, label
from ppc_core.models.formulas.expansion import Interaction
from ppc_core.progress import repeat_progress

INTERCEPT = "Intercept"
ALIASED = 1e-11  # the part of a column of length 1 that earlier columns do not span, below which it adds nothing

PastFactors = tuple[tuple[Node, str | None], ...]  # each a variable, and for a factor the level that counts as 1


@dataclass(frozen=True)
class Coefficient:
    """`term` is the name without its levels. `is_cell` says that it belongs to an interaction with a factor.

    `past` are the factors of its column that follow from earlier outcomes.
    """

    name: str
    term: str
    is_cell: bool = False
    is_intercept: bool = False
    past: PastFactors = ()


@dataclass(frozen=True)
class DesignMatrix:
    """`aliased` names the columns that were dropped since the data cannot tell them from the others.

    Where some columns follow from earlier outcomes, `without_past` has 1 in place of those factors.
    """

    coefficients: list[Coefficient]
    values: Array
    factors: str = ""  # their sizes in words, for messages
    aliased: tuple[str, ...] = ()
    without_past: Array | None = None

    @classmethod
    def joined(cls, parts: Sequence["DesignMatrix"]) -> "DesignMatrix":
        coefficients = [each for part in parts for each in part.coefficients]
        fixed = np.hstack([part.fixed for part in parts]) if any(each.past for each in coefficients) else None
        return cls(coefficients, np.hstack([part.values for part in parts]), without_past=fixed)

    @property
    def fixed(self) -> Array:
        return self.values if self.without_past is None else self.without_past

    def values_for(self, multiplier: Callable[[PastFactors], Array] | None) -> Array:
        """For another data set, in which `multiplier` gives the product of those factors in each row."""
        if self.without_past is None or multiplier is None:
            return self.values
        return self.without_past * np.column_stack([multiplier(each.past) for each in self.coefficients])

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.coefficients]

    @property
    def has_intercept(self) -> bool:
        return bool(self.coefficients) and self.coefficients[0].is_intercept

    def require_at_most(self, most: int) -> None:
        _require_width(len(self.coefficients), most, len(self.values), self.factors)

    @lazy
    def lengths(self) -> Array:
        """Of the columns, with 1 for an empty one."""
        lengths = np.sqrt(np.einsum("ij,ij->j", self.values, self.values))
        return np.where(lengths > 0, lengths, 1)

    @lazy
    def triangle(self) -> Array:
        """R in the QR decomposition of the columns, each scaled to length 1."""
        return tall.triangle(self.values, self.lengths)

    @lazy
    def orthonormalised(self) -> tuple[Array, Array]:
        """`basis` with columns of mean square 1, and `back`, such that values @ back = basis."""
        back = np.linalg.inv(self.triangle) / self.lengths[:, None] * np.sqrt(len(self.values))
        return tall.times(self.values, back), back


ONE_VALUE = DesignMatrix([Coefficient(INTERCEPT, INTERCEPT, is_intercept=True)], np.ones((1, 1)))  # for all rows


def design_matrix(columns: Columns, terms: Sequence[Interaction]) -> DesignMatrix:
    """With treatment contrasts against each factor's first level, and with no column that others span."""
    rows = len(columns.data)
    values = {variable: columns.predictor(variable) for term in terms for variable in term}
    sizes = {variable: len(value.levels) for variable, value in values.items() if isinstance(value, Categories)}
    factors = "".join(f" {label(variable)} is a factor with {size:,} levels." for variable, size in sizes.items())
    widths = {
        variable: value.shape[1]
        for variable, value in values.items()
        if isinstance(value, np.ndarray) and value.ndim == 2
    }
    codings = _codings(terms, sizes, widths)
    width = sum(prod(map(len, coding.values())) for coding in codings)
    _require_width(width, min(MAX_PARAMETERS, MAX_DESIGN_CELLS // rows), rows, factors)
    coefficients: list[Coefficient] = []
    matrix: Array = np.ones((rows, width), order="F")
    without_past = matrix.copy() if any(map(columns.follows_past, values)) else None
    for coding in codings:
        term = ":".join(map(label, coding)) or INTERCEPT
        is_cell = len(coding) > 1 and any(variable in sizes for variable in coding)
        for backwards in product(*reversed(coding.values())):  # the first variable changes fastest
            repeat_progress()
            parts, past = [], []
            for (variable, levels), level in zip(coding.items(), reversed(backwards), strict=True):
                value = values[variable]
                matrix[:, len(coefficients)] *= _column(value, level)
                parts.append(_name(variable, value, level, len(levels)))
                if columns.follows_past(variable):
                    past.append((variable, value.levels[level] if isinstance(value, Categories) else None))
                elif without_past is not None:
                    without_past[:, len(coefficients)] *= _column(value, level)
            coefficients.append(Coefficient(":".join(parts) or INTERCEPT, term, is_cell, not coding, tuple(past)))
    return _without_aliased(DesignMatrix(coefficients, matrix, factors, without_past=without_past))


def _column(value: Array | Categories, level: int) -> Array:
    if isinstance(value, Categories):
        return value.codes == level
    return value[:, level] if value.ndim == 2 else value


def _require_width(width: int, most: int, rows: int, factors: str) -> None:
    if width > most:
        raise InputError(
            f"The formula needs {width:,} coefficients, but {rows:,} rows allow at most {most:,}.{factors}"
        )


def _name(variable: Node, value: Array | Categories, level: int, coded_levels: int) -> str:
    if not isinstance(value, Categories):
        return f"{label(variable)}[{level + 1}]" if value.ndim == 2 else label(variable)
    if value.levels is LOGICAL_LEVELS and coded_levels == 1:
        return label(variable)
    return f"{label(variable)}[{value.levels[level]}]"


def _codings(terms: Sequence[Interaction], sizes: dict[Node, int], widths: dict[Node, int]) -> list[dict[Node, range]]:
    """The levels of each factor, or the parts of each basis, that get a column.

    A factor loses its first level where an earlier term holds the rest of its term. Without an intercept, the first
    factor keeps all its levels.
    """
    codings = []
    lacks_intercept = () not in terms
    for at, term in enumerate(terms):
        coding = {variable: range(widths.get(variable, 1)) for variable in term}
        for factor in (variable for variable in term if variable in sizes):
            rest = set(term) - {factor}
            contrasted = not rest or any(rest <= set(earlier) for earlier in terms[:at])
            coding[factor] = range(1 if contrasted and not lacks_intercept else 0, sizes[factor])
            lacks_intercept = False
        codings.append(coding)
    return codings


def _without_aliased(design: DesignMatrix) -> DesignMatrix:
    """An empty cell of an interaction loses its column, as in lm. Any other collinearity is the formula's fault."""
    triangle = design.triangle
    if len(triangle) <= len(design.values) and (np.abs(np.diag(triangle)) > ALIASED).all():
        return design
    kept: list[int] = []
    basis = np.zeros((len(triangle), len(triangle)))  # of the kept columns, by Gram–Schmidt
    for at, column in enumerate(triangle.T):
        repeat_progress()
        rest = column - basis @ (column @ basis)
        rest -= basis @ (rest @ basis)  # a second pass removes the first one's rounding
        if np.linalg.norm(rest) > ALIASED:
            basis[:, len(kept)] = rest / np.linalg.norm(rest)
            kept.append(at)
        elif not design.coefficients[at].is_cell:
            if len(kept) == len(design.values):
                design.require_at_most(len(kept))
            weights = np.linalg.lstsq(triangle[:, kept], column)[0]
            raise _collinear(design.names[at], [design.names[each] for each in np.compress(abs(weights) > 1e-7, kept)])
    aliased = tuple(name for at, name in enumerate(design.names) if at not in set(kept))
    coefficients = [design.coefficients[at] for at in kept]
    without_past = None if design.without_past is None else design.without_past[:, kept]
    return DesignMatrix(coefficients, design.values[:, kept], design.factors, aliased, without_past)


def _collinear(name: str, others: list[str]) -> InputError:
    if others in ([], [INTERCEPT]):
        return InputError(f"{name} is the same in every row used. Remove it from the formula.")
    return InputError(f"{name} is collinear with {listing(others)}: it adds nothing. Remove one of them.")
