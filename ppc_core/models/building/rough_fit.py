"""A least-squares fit, from which coordinates and default priors follow, so that data in any units sample alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import linalg

from ppc_core.arrays import Array
from ppc_core.models import tall
from ppc_core.models.family import Family
from ppc_core.models.formulas.design_matrix import DesignMatrix
from ppc_core.models.outcome import Outcome
from ppc_core.models.predictor import Predictor
from ppc_core.models.terms.varying import Varying

RIDGE = 1e-9
SIMULATED_VALUES, CURVATURE_STEP = 2000, 1e-3
ROWS_PER_EFFECT, SPARE_ROWS = 1.2, 2  # with fewer, taking effects out leaves too little to tell the noise by


class RoughFit:
    """Of `working`, the data as rough values of a predictor, on the design and then on each set of effects in turn.

    `residuals` are those of the design alone. `residual_sd` is without the effects too, where enough rows remain.
    """

    def __init__(self, working: Array, design: DesignMatrix, effects: Sequence[Varying]) -> None:
        self.working, rows = working, len(working)
        self.basis, self.back = design.orthonormalised
        projection = working @ self.basis / rows
        # A second pass removes the first one's rounding, which nearly collinear columns magnify.
        projection += (working - self.basis @ projection) @ self.basis / rows
        self.coefficients = self.back @ projection
        self.residuals = left = working - self.basis @ projection
        self.estimates, freedom = [], float(rows - len(projection))
        for varying in effects:
            estimates, rank = _least_squares(varying, left)
            self.estimates.append(estimates)
            if freedom > ROWS_PER_EFFECT * rank + SPARE_ROWS:
                left, freedom = left - varying.matrix @ estimates, freedom - rank
        self.residual_sd = float(np.sqrt(left @ left / max(freedom, 1)))


def _least_squares(varying: Varying, values: Array) -> tuple[Array, float]:
    """The effects, and how many of them the rows can tell apart."""
    matrix = varying.matrix
    gram, cross = tall.gram(matrix), values @ matrix
    sizes = np.where(gram.diagonal() > 0, gram.diagonal(), 1)
    if np.count_nonzero(gram) == np.count_nonzero(gram.diagonal()):
        return cross / sizes, float(np.count_nonzero(gram))
    factor = linalg.cho_factor(gram + RIDGE * np.diag(sizes))
    return linalg.cho_solve(factor, cross), float(np.trace(linalg.cho_solve(factor, gram)))


def row_information(family: Family, y: Outcome, predictors: Sequence[Predictor], unit: float) -> list[Array]:
    """Roughly what each row tells about each predictor.

    For a lone mean, that is the curvature at the value that fits the row best. For the others, it is Fisher's
    information at the rough fit, by simulation, and the same for all rows.
    """
    rows, (best, *more_means) = len(y.values), family.rough_predictors(y)
    starts = [predictor.at_start() for predictor in predictors]
    information = [np.zeros(rows)] * len(predictors)
    if more_means or any(predictor.varies for predictor in predictors[1:]):
        values = [np.broadcast_to(each, (SIMULATED_VALUES // rows + 1, len(each))) for each in starts]
        simulated = replace(y, values=family.sample(np.random.default_rng(0), y, *values), censored=np.zeros(1))
        information = [np.full(rows, np.nanmean(partial**2)) for partial in family.log_density(simulated, *values)[1:]]
    if not more_means:
        step = CURVATURE_STEP * unit
        below, above = (family.log_density(y, best + shift, *starts[1:])[1] for shift in (-step, step))
        information[0] = np.maximum(np.nan_to_num((below - above) / (2 * step)), 0)
    return information
