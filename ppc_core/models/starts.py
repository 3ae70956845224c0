"""Where else a regression's posterior may peak.

Heavy tails, a varying spread or extra zeros let a model fit some rows closely and write the others off. A prior far
from the data gives a choice too: believe the data, or believe the prior and widen the spread.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ppc_core.arrays import Array
from ppc_core.models.family import Family, Role
from ppc_core.models.outcome import Outcome, of_rows
from ppc_core.models.posterior import Coordinates
from ppc_core.models.predictor import Predictor
from ppc_core.models.support import Support
from ppc_core.models.terms.coefficients import Coefficients
from ppc_core.models.terms.varying import VaryingTerm
from ppc_core.progress import repeat_progress

MOST_ROWS = 500  # or ten for each coefficient
MOST_SUBSETS = 60
MOST_OPERATIONS = 1e9  # of one round of trimmed fits
CONCENTRATION_STEPS = 3
KEPT_SHARE = 0.4  # under half, so that the smaller of two rival sets of rows is found too
FEW_STARTS, MANY_STARTS, MANY_PARAMETERS = 2, 5, 30
CONFLICT = 2.5  # prior scales between a prior's centre and the rough estimate
RIDGE = 1e-8
SMALL_ERRORS, LEAST_ERROR, LEAST_COUNT_ERROR = 0.15, 1e-7, 0.1  # a quantile; of the residual sd; on the log scale
SD_PER_TYPICAL_SIZE = 1.89  # of normal errors, the sd over the geometric mean of their sizes


def other_starts(family: Family, y: Outcome, coordinates: Coordinates) -> Array | None:
    """Coordinates (data set, start, dimension), or None where the posterior has one mode."""
    means = [each for each in coordinates.predictors if each.parameter.role is Role.MEAN]
    term, rivals = means[0].coefficients, means[0].other_starts()
    if term is None:
        return None
    if rivals is not None:
        starts = np.tile(coordinates.rough, (len(y.values), len(rivals), 1))
        starts[..., coordinates.places[term]] = rivals
        return starts if len(rivals) else None
    if len(means) > 1:
        return _of_components(family, y, means, coordinates) if family.ordered else None
    return _of_rival_fits(family, y, term, coordinates)


def _of_components(family: Family, y: Outcome, means: list[Predictor], coordinates: Coordinates) -> Array:
    """The family's guesses, and its components along two rival lines."""
    rng, term = np.random.default_rng(0), means[0].coefficients
    assert term
    matrix = term.linear(term.design.values).matrix
    rows, fitted = _some_rows(matrix, rng), np.mean([each.at_start() for each in means], axis=0)
    residuals = y.values - fitted
    guesses = family.guesses(residuals)
    if term.size > 1:
        lines = list((_trimmed_fits(matrix[rows], residuals[:, rows], 2, rng) @ matrix[rows].T).swapaxes(0, 1))
        others = guesses[len(guesses) // 3][len(means) :]
        guesses += [[*lines, *others], [*lines[::-1], *others]]
    starts = np.tile(coordinates.rough, (len(residuals), len(guesses), 1))
    for start, guess in zip(starts.swapaxes(0, 1), guesses, strict=True):
        for predictor, value in zip(coordinates.predictors, guess, strict=True):
            wanted = value + (fitted[rows] if predictor in means else np.zeros(len(rows)))
            _start_near(start, wanted, rows, predictor, coordinates)
    return starts


def _of_rival_fits(family: Family, y: Outcome, term: Coefficients, coordinates: Coordinates) -> Array | None:
    mean, *others = coordinates.predictors
    spread_varies = any(each.parameter.role is Role.SPREAD and each.varies and each.terms for each in others)
    may_split = family.has_rival_fits or spread_varies
    by_priors = _at_prior_centres(term)
    if not may_split and not by_priors:
        return None
    rng, matrix = np.random.default_rng(0), term.linear(term.design.values).matrix
    rows, residuals = _some_rows(matrix, rng), family.rough_predictors(y)[0] - mean.at_start()
    found = [np.tile(each, (len(residuals), 1, 1)) for each in by_priors]
    if may_split:
        count = MANY_STARTS if coordinates.size <= MANY_PARAMETERS else FEW_STARTS
        found.append(_trimmed_fits(matrix[rows], residuals[:, rows], count, rng))
    if may_split and mean.effects:
        # Large group effects hide the rows that fit. The best fit so far tells roughly what they are.
        best = found[-1][:, 0] @ matrix.T
        within = best + _group_medians(residuals - best, mean)[1]
        found.append(_trimmed_fits(matrix[rows], within[:, rows], FEW_STARTS, rng))
    coefficients = np.concatenate(found, axis=1)
    starts = np.tile(coordinates.rough, (*coefficients.shape[:2], 1))
    starts[..., coordinates.places[term]] = coefficients
    errors = residuals[:, None, rows] - coefficients @ matrix[rows].T
    if mean.effects:
        for at in np.ndindex(starts.shape[:2]):
            repeat_progress()
            errors[at] -= _start_effects(starts[at], residuals[at[0]] - matrix @ coefficients[at], coordinates)[rows]
    least = LEAST_COUNT_ERROR if family.support is Support.COUNT else _least_error(errors, residuals)
    sds = SD_PER_TYPICAL_SIZE * np.maximum(np.abs(errors), least)
    for predictor in (each for each in others if each.parameter.name not in family.ordered):
        rival = predictor.parameter.rival_start or predictor.parameter.start(sds)
        _start_near(starts, predictor.parameter.link(np.broadcast_to(rival, sds.shape)), rows, predictor, coordinates)
    return starts


def _least_error(errors: Array, residuals: Array) -> Array:
    """Rows that a trimmed fit passes through must not start the spread at 0."""
    return np.maximum(np.quantile(np.abs(errors), SMALL_ERRORS, axis=-1, keepdims=True), LEAST_ERROR * residuals.std())


def _start_near(starts: Array, wanted: Array, rows: Array, predictor: Predictor, coordinates: Coordinates) -> None:
    """Sets the predictor's coefficients in each start, so that its values in `rows` come close to the `wanted` ones."""
    if term := predictor.coefficients:
        matrix = np.broadcast_to(term.linear(term.design.values).rows(rows).matrix, (len(rows), term.size))
        gaps = wanted - of_rows(predictor.at_start(), rows)
        starts[..., coordinates.places[term]] = gaps @ np.linalg.pinv(matrix).T


def _start_effects(start: Array, residuals: Array, coordinates: Coordinates) -> Array:
    """Sets the mean's group effects in this start from the groups' medians, and gives what they add to each row."""
    added = np.zeros(len(residuals))
    for term, medians in _group_medians(residuals[None], coordinates.predictors[0])[0].items():
        start[coordinates.places[term]] = own = term.start(medians[0])
        added += term.varying.matrix @ term.evaluate(own).weights
    return added


def _group_medians(residuals: Array, mean: Predictor) -> tuple[dict[VaryingTerm, Array], Array]:
    """For each grouping in turn, effects (data set, effect) with the residuals' medians as intercepts; and the rest."""
    medians = {}
    for term in mean.effects:
        if term.varying.groups and term.design.has_intercept:
            codes = term.varying.groups.codes
            intercepts = pd.DataFrame(residuals.T).groupby(codes).median().to_numpy().T
            medians[term] = np.pad(intercepts, ((0, 0), (0, len(term.estimates) - intercepts.shape[1])))
            residuals = residuals - intercepts[:, codes]
    return medians, residuals


def robust_sd(basis: Array, residuals: Array) -> float:
    """The sd of the rows that the best trimmed fit keeps, as though they were the middle of a normal sample."""
    rng = np.random.default_rng(0)
    rows = _some_rows(basis, rng)
    fit = _trimmed_fits(basis[rows], residuals[None, rows], 1, rng)[0, 0]
    return float(np.quantile(np.abs(residuals - basis @ fit), KEPT_SHARE) / ndtri((1 + KEPT_SHARE) / 2))


def _some_rows(matrix: Array, rng: np.random.Generator) -> Array:
    return rng.permutation(len(matrix))[: max(MOST_ROWS, 10 * matrix.shape[1])]


def _at_prior_centres(term: Coefficients) -> list[Array]:
    """The nearest coefficients that meet the priors which conflict with the data: all at once, and a few alone."""
    # Others lie at a bound, which the coordinates respect anyway.
    centres, scales = np.transpose(
        [each.prior.arguments[-2:] if each.is_located else (0, np.inf) for each in term.subjects]
    )
    gaps = centres - term.subject_shift
    conflicts = np.flatnonzero(np.abs(gaps) > CONFLICT * scales)
    if not len(conflicts):
        return []
    subsets = [conflicts, *(conflicts[:MANY_STARTS, None] if len(conflicts) > 1 else ())]
    return [np.linalg.lstsq(term.subject_scale[:, subset].T, gaps[subset])[0] for subset in subsets]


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
        repeat_progress()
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
