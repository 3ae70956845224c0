"""What a distribution knows. It can then serve as a family's core and, if it is continuous, as a prior."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support

TINY = 1e-300
DIFFERENCE = 1e-5
LARGEST_RATE = 1e15  # NumPy cannot draw Poisson counts from much larger ones, which vague priors produce


class Distribution:
    """Parameters arrive unconstrained, such as a mean and a log sd, and broadcast against the rows of `y`.

    The first one shifts a real outcome, or the logarithm of a positive one.
    """

    support = Support.REAL
    has_tail = False  # whether it defines `tail`, which censoring, truncation and bounds on a prior need

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        """The log density less `constant`, and then its partial derivative in each parameter."""
        raise NotImplementedError

    def constant(self, y: Outcome) -> Array | float:
        """The part of the log density that no parameter changes."""
        return 0.0

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        """New values for the rows of `y`, in the shape of the first parameter."""
        raise NotImplementedError

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        """P(Y > y) if `upper`, or else P(Y ≤ y)."""
        raise NotImplementedError

    def log_tail(self, y: Outcome, upper: bool, *parameters: Array) -> Arrays:
        """The log of `tail` and its partial derivatives, by differences where no closed form takes their place."""
        if self.support is Support.COUNT and not y.values.any():
            at_zero = self.log_density(y, *parameters)
            return complement(*at_zero) if upper else at_zero
        tail, partials = self.tail(y, upper, *parameters), []
        for at, step in enumerate(self._steps(parameters)):
            before, after = parameters[:at], parameters[at + 1 :]
            ahead, behind = (self.tail(y, upper, *before, parameters[at] + each, *after) for each in (step, -step))
            partials.append((ahead - behind) / (2 * step * np.maximum(tail, TINY)))
        return np.log(tail), *partials

    def right_censored(self, y: Outcome, is_exact: Array, *parameters: Array) -> Arrays | None:
        """`log_density` where `is_exact` is 1 and the upper `log_tail` where it is 0, if one formula gives both."""
        return None

    def _steps(self, parameters: Arrays) -> list[Array | float]:
        """A real outcome's first parameter is in its units, of which the second is the log."""
        first = DIFFERENCE * np.exp(parameters[1]) if self.support is Support.REAL else DIFFERENCE
        return [first, *(DIFFERENCE for _ in parameters[1:])]

    def as_prior(self, values: Array, *parameters: Array) -> tuple[Array, Array]:
        """The log density of `values`, up to a constant, and its slope in them."""
        y = Outcome(values)
        log_density, by_shift, *_ = self.log_density(y, *parameters)
        if self.support is Support.REAL:
            return log_density, -by_shift
        return log_density + self.constant(y), (-1 - by_shift) / values


def complement(log_chance: Array, *partials: Array) -> Arrays:
    """From the log of a chance and its partial derivatives to those of one minus it."""
    rest = -np.expm1(log_chance)
    odds = np.exp(log_chance) / rest
    return np.log(rest), *(-odds * partial for partial in partials)


def draw_counts(rng: np.random.Generator, rate: Array) -> Array:
    return rng.poisson(np.fmin(rate, LARGEST_RATE)).astype(float)
