"""Where else a regression's posterior may peak.

Heavy tails, a varying spread or extra zeros let a model fit some rows closely and write the others off. A prior far
from the data gives a choice too: believe the data, or believe the prior and widen the spread.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ppc_core.arrays import Array
from ppc_core.models.coordinates import Coordinates
from ppc_core.models.families import Family, Outcome
from ppc_core.models.priors import UNCONSTRAIN, Prior

MOST_ROWS = 500  # or ten for each coefficient
MOST_SUBSETS = 60
MOST_OPERATIONS = 1e9  # of one round of trimmed fits
CONCENTRATION_STEPS = 3
KEPT_SHARE = 0.4  # under half, so that the smaller of two rival sets of rows is found too
FEW_STARTS, MANY_STARTS, MANY_PARAMETERS = 2, 5, 30
CONFLICT = 2.5  # prior scales between a prior's centre and the rough estimate
RIDGE = 1e-8
SD_PER_TYPICAL_SIZE = 1.89  # of normal errors, the sd over the geometric mean of their sizes


def other_starts(
    family: Family, outcome: Outcome, layout: Coordinates, priors: Sequence[Prior], prior_matrix: Array
) -> Array | None:
    """Positions (data set, start, dimension), or None where the posterior has one mode."""
    spread_varies = family.has_spread and len(layout.parts[1].names) > 1
    may_split = family.has_rival_fits or spread_varies
    by_priors = _at_prior_centres(layout, priors, prior_matrix)
    if not may_split and not by_priors:
        return None
    rng, mean = np.random.default_rng(0), layout.parts[0].in_coordinates()
    rows, residuals = _some_rows(mean.matrix, rng), family.on_link_scale(outcome) - mean.base
    found = [np.tile(each, (len(residuals), 1, 1)) for each in by_priors]
    if may_split:
        count = MANY_STARTS if len(layout.scale) <= MANY_PARAMETERS else FEW_STARTS
        found.append(_trimmed_fits(mean.matrix[rows], residuals[:, rows], count, rng))
    if may_split and layout.effects:
        # Large group effects hide the rows that fit. The best fit so far tells roughly what they are.
        best = found[-1][:, 0] @ mean.matrix.T
        within = best + _group_medians(residuals - best, layout)[1]
        found.append(_trimmed_fits(mean.matrix[rows], within[:, rows], FEW_STARTS, rng))
    coefficients = np.concatenate(found, axis=1)
    starts = np.tile(layout.start(), (*coefficients.shape[:2], 1))
    errors = residuals[:, None, rows] - coefficients @ mean.matrix[rows].T
    for at in np.ndindex(starts.shape[:2]) if layout.effects else ():
        medians, _ = _group_medians((residuals[at[0]] - mean.matrix @ coefficients[at])[None], layout)
        starts[at] = layout.start([each[0] / layout.unit for each in medians])
        for effect, values in zip(layout.effects, layout.values(starts[at][None])[1], strict=True):
            errors[at] -= values[0, effect.groups.codes[rows]]
    starts[..., layout.of_parts[0]] = coefficients
    _fit_extras(starts, errors, rows, family, layout)
    return starts


def _group_medians(residuals: Array, layout: Coordinates) -> tuple[list[Array], Array]:
    """For each grouping in turn, the medians (data set, group) of the residuals; and what is left of those."""
    medians = []
    for effect in layout.effects:
        medians.append(pd.DataFrame(residuals.T).groupby(effect.groups.codes).median().to_numpy().T)
        residuals = residuals - medians[-1][:, effect.groups.codes]
    return medians, residuals


def robust_sd(basis: Array, residuals: Array) -> float:
    """The sd of the rows that the best trimmed fit keeps, as though they were the middle of a normal sample."""
    rng = np.random.default_rng(0)
    rows = _some_rows(basis, rng)
    fit = _trimmed_fits(basis[rows], residuals[None, rows], 1, rng)[0, 0]
    return float(np.quantile(np.abs(residuals - basis @ fit), KEPT_SHARE) / ndtri((1 + KEPT_SHARE) / 2))


def _some_rows(matrix: Array, rng: np.random.Generator) -> Array:
    return rng.permutation(len(matrix))[: max(MOST_ROWS, 10 * matrix.shape[1])]


def _at_prior_centres(layout: Coordinates, priors: Sequence[Prior], prior_matrix: Array) -> list[Array]:
    """The nearest coefficients that meet the priors which conflict with the data: all at once, and a few alone."""
    count = len(layout.parts[0].names)
    centres, scales = np.array([prior.arguments[-2:] for prior in priors[:count]]).T
    gaps = centres - (layout.shift @ prior_matrix)[:count]
    conflicts = np.flatnonzero(np.abs(gaps) > CONFLICT * scales)
    if not len(conflicts):
        return []
    subsets = [conflicts, *(conflicts[:MANY_STARTS, None] if len(conflicts) > 1 else ())]
    slopes = (layout.scale @ prior_matrix)[:count, :count]
    return [np.linalg.lstsq(slopes[:, subset].T, gaps[subset])[0] for subset in subsets]


def _trimmed_fits(matrix: Array, residuals: Array, count: int, rng: np.random.Generator) -> Array:
    """The `count` best distinct fits to a part of the rows, for each data set (Rousseeuw and Van Driessen 2006).

    Each starts from a few random rows, or from those of least leverage, and is refitted to the rows that it fits best.
    """
    rows, width = matrix.shape
    kept = min(rows, max(int(KEPT_SHARE * rows), width + 1))
    subsets = int(np.clip(MOST_OPERATIONS / (len(residuals) * rows * width**2), count, MOST_SUBSETS))
    chosen = rng.random((subsets, rows)).argsort().argsort() < width
    chosen[0] = np.vecdot(matrix, matrix).argsort().argsort() < kept
    chosen = np.tile(chosen, (len(residuals), 1, 1))
    ridge = RIDGE * np.mean(matrix**2) * np.eye(width)  # a coefficient without rows stays at the rough fit
    for _ in range(CONCENTRATION_STEPS + 1):
        weighted = matrix.T * chosen[..., None, :]
        fits = np.linalg.solve(weighted @ matrix + ridge, weighted @ residuals[:, None, :, None])[..., 0]
        sizes = np.abs(residuals[:, None] - fits @ matrix.T)
        reach = np.partition(sizes, kept - 1)[..., kept - 1]
        chosen = sizes <= reach[..., None]
    best, each = [], np.arange(len(fits))
    for _ in range(count):
        at = reach.argmin(axis=1)
        best.append(fits[each, at])
        apart = np.sqrt(np.mean(((fits - best[-1][:, None]) @ matrix.T) ** 2, axis=-1))
        reach = np.where(apart <= 2 * reach[each, at, None], np.inf, reach)
    return np.stack(best, axis=1)


def _fit_extras(starts: Array, errors: Array, rows: Array, family: Family, layout: Coordinates) -> None:
    """Sets each start's spread to suit its errors (data set, start, row), and makes its tails heavy."""
    sizes = np.abs(errors)
    floor = np.maximum(np.quantile(sizes, 0.15, axis=-1, keepdims=True), 1e-7 * layout.unit)
    sds = SD_PER_TYPICAL_SIZE * np.maximum(sizes, 0.1 if family.kind == "count" else floor)
    for extra, part, own in zip(family.extras, layout.parts[1:], layout.of_parts[1:], strict=True):
        if part.names:
            linear = part.in_coordinates().rows(rows)
            wanted = np.broadcast_to(UNCONSTRAIN[extra.domain]((extra.other_start or extra.start)(sds)), sds.shape)
            matrix = np.broadcast_to(linear.matrix, (len(rows), len(part.names)))
            starts[..., own] = (wanted - linear.base) @ np.linalg.pinv(matrix).T
