"""A predictor on its way, and what those of all parameters need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.building.effects import varying_term
from ppc_core.models.building.rough_fit import RoughFit
from ppc_core.models.formulas.columns import Columns
from ppc_core.models.formulas.design_matrix import DesignMatrix
from ppc_core.models.formulas.formula import Predictors
from ppc_core.models.predictor import Predictor
from ppc_core.models.terms.varying import Varying
from ppc_core.progress import repeat_progress


@dataclass(frozen=True)
class Spreads:
    """On the link's scale. `unit` is the size of one sampler step in the predictor."""

    total: float
    residual: float
    unit: float


ON_ITS_LINK = Spreads(1, 1, 1)  # of a log spread or of log odds


@dataclass(frozen=True)
class Draft:
    """A predictor whose effects wait for what the rows tell about it, which depends on the other parameters."""

    predictor: Predictor
    spreads: Spreads
    prefix: str = ""
    varying: Sequence[Varying] = ()
    rough: RoughFit | None = None

    def finished(self, information: Array, with_estimates: bool) -> Predictor:
        terms, spreads = [], self.spreads
        for at, varying in enumerate(self.varying):
            repeat_progress()
            estimates = self.rough.estimates[at] if self.rough and with_estimates else np.zeros(varying.matrix.shape[1])
            terms.append(varying_term(varying, self.prefix, information, estimates, spreads.total, spreads.unit))
        return replace(self.predictor, effects=tuple(terms))


def offset_of(right: Predictors, columns: Columns) -> Array:
    return sum((columns.fixed_numbers(node, "An offset") for node in right.offsets), np.zeros(len(columns.data)))


def centring_of(design: DesignMatrix) -> Array:
    """From a value at the columns' means, and slopes, to an intercept and those slopes."""
    centring = np.eye(len(design.names))
    centring[1:, 0] = -design.values[:, 1:].mean(axis=0)
    return centring
