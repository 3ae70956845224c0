"""Bases for curves: R's poly(), bs() and ns(), and the penalised s() of mgcv and brms."""

from collections.abc import Mapping

import numpy as np
from scipy import linalg
from scipy.interpolate import BSpline

from ppc_core.arrays import Array
from ppc_core.batches import slices
from ppc_core.errors import InputError
from ppc_core.language.arguments import bind
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import Node
from ppc_core.limits import MAX_BASIS_COLUMNS
from ppc_core.models import tall

CUBIC = 3
USUAL_SMOOTH_SIZE = 10
MOST_KNOTS = 300  # of a smooth, before its basis is cut down to the leading eigenvectors
ROWS_AT_ONCE = 500
ARGUMENTS = {"poly": ("x", "degree", "raw"), "bs": ("x", "df", "knots", "degree"), "ns": ("x", "df", "knots")}


def basis(call: Node, x: Array, scope: Scope) -> Array:
    """(row, column), without a constant."""
    given = bind(call, ARGUMENTS[call.value])
    degree = whole_argument(given, "degree", 1 if call.value == "poly" else CUBIC, scope)
    if call.value == "poly":
        _require_distinct(call, x, degree)
        is_raw = "raw" in given and scope.constant(given["raw"])
        return x[:, None] ** np.arange(1, degree + 1) if is_raw else _orthogonal_polynomials(x, degree)
    without_knots = degree if call.value == "bs" else 1
    if "knots" in given:
        inner = np.sort([scope.constant(knot) for knot in scope.items(given["knots"])])
        if len(inner) > MAX_BASIS_COLUMNS or not ((x.min() < inner) & (inner < x.max())).all():
            raise InputError(f"The knots of {call.source} must lie inside the data, from {x.min():g} to {x.max():g}.")
    else:
        count = whole_argument(given, "df", without_knots, scope, least=without_knots) - without_knots
        inner = _quantile_knots(x, count)
    _require_distinct(call, x, len(inner) + without_knots)
    knots = np.concatenate([np.full(degree + 1, x.min()), inner, np.full(degree + 1, x.max())])
    splines = BSpline(knots, np.eye(len(knots) - degree - 1)[:, 1:], degree)
    if call.value == "bs":
        return splines(x)
    curvature = splines([x.min(), x.max()], nu=2)  # a natural spline has none at its ends
    return splines(x) @ linalg.qr(curvature.T)[0][:, 2:]


def smooth_basis(call: Node, x: Array, size: int) -> Array:
    """The bends of a thin-plate regression spline (Wood 2003), whose penalty is the sum of squared weights.

    The columns are orthogonal to each other and to a straight line. Weights of sd 1 give a curve of sd 1.
    """
    _require_distinct(call, x, 2)
    x = (x - x.mean()) / x.std()
    knots = np.unique(x)
    knots = knots[np.linspace(0, len(knots) - 1, min(len(knots), MOST_KNOTS)).round().astype(int)]
    values, vectors = linalg.eigh(np.abs(knots - knots[:, None]) ** 3)
    leading = np.argsort(-np.abs(values))[:size]
    values, vectors = values[leading], vectors[:, leading]
    bends = linalg.null_space(np.vander(knots, 2).T @ vectors)
    penalties, directions = linalg.eigh(bends.T * values @ bends)
    weights = vectors @ bends @ directions / np.sqrt(np.abs(penalties))
    columns = np.empty((len(x), weights.shape[1]))
    for rows in slices(len(x), ROWS_AT_ONCE):
        gaps = np.abs(x[rows, None] - knots)
        columns[rows] = gaps * gaps * gaps @ weights
    line = np.vander(x, 2)  # its columns are orthogonal, with mean square 1
    trend = line.T @ columns / len(x)
    for rows in slices(len(x), ROWS_AT_ONCE):
        columns[rows] -= line[rows] @ trend
    _, sizes, right = linalg.svd(tall.triangle(columns))
    return tall.times(columns, right.T * np.sqrt(len(x) / np.sum(sizes**2)))


def whole_argument(
    given: Mapping[str, Node], name: str, default: int, scope: Scope, least: int = 1, most: int = MAX_BASIS_COLUMNS
) -> int:
    value = scope.constant(given[name]) if name in given else default
    if not least <= value <= most or value % 1:
        raise InputError(f"{name} is {value:g}; it must be a whole number from {least} to {most:,}.")
    return int(value)


def _quantile_knots(x: Array, count: int) -> Array:
    """As in R, unless ties would make knots coincide; then at quantiles of the distinct values."""
    shares = np.linspace(0, 1, count + 2)
    knots = np.quantile(x, shares)
    return (knots if (np.diff(knots) > 0).all() else np.quantile(np.unique(x), shares))[1:-1]


def _orthogonal_polynomials(x: Array, degree: int) -> Array:
    """Of length 1, and rising at the right end."""
    columns = np.polynomial.legendre.legvander(2 * (x - x.min()) / np.ptp(x) - 1, degree)
    for _ in range(2):  # a second pass removes the first one's rounding
        triangle = tall.triangle(columns)
        columns = tall.times(columns, linalg.solve_triangular(triangle, np.diag(np.sign(triangle.diagonal()))))
    return columns[:, 1:]


def _require_distinct(call: Node, x: Array, columns: int) -> None:
    distinct = len(np.unique(x))
    if distinct <= columns:
        raise InputError(f"{call.source} needs more than {columns} different values, but there are {distinct}.")
