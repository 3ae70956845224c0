"""What a distribution knows. It can then serve as a family's core and, if it is continuous, as a prior."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support

LARGEST_RATE = 1e15  # NumPy cannot draw Poisson counts from much larger ones, which vague priors produce


class Distribution:
    """Parameters arrive unconstrained, such as a mean and a log sd, and broadcast against the rows of `y`.

    The first one shifts a real outcome, or the logarithm of a positive one.
    """

    support = Support.REAL

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        """The log density less `constant`, and then its partial derivative in each parameter."""
        raise NotImplementedError

    def constant(self, y: Outcome) -> Array | float:
        """The part of the log density that no parameter changes."""
        return 0.0

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        """New values for the rows of `y`, in the shape of the first parameter."""
        raise NotImplementedError

    def as_prior(self, values: Array, *parameters: Array) -> tuple[Array, Array]:
        """The log density of `values`, up to a constant, and its slope in them."""
        y = Outcome(values)
        log_density, by_shift, *_ = self.log_density(y, *parameters)
        if self.support is Support.REAL:
            return log_density, -by_shift
        return log_density + self.constant(y), (-1 - by_shift) / values


def draw_counts(rng: np.random.Generator, rate: Array) -> Array:
    return rng.poisson(np.fmin(rate, LARGEST_RATE)).astype(float)
