"""What every model provides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import MOST_LISTED, InputError
from ppc_core.models.design import Design
from ppc_core.models.rows import Rows
from ppc_core.sampling.target import Target

Parameters = dict[str, Array]


class Predictive:
    """The distribution of the data given each of several parameter draws. Arrays are (draw, observation)."""

    def sample(self, rng: np.random.Generator) -> Array:
        raise NotImplementedError

    def given(self, y: Array) -> "Predictive":
        """That of each observation, given the ones before it in the data set `y`."""
        return self

    def scores(self, y: Array) -> dict[str, Array]:
        """Each observation's slope of the log density in its mean, if that is known. Categories each have their own."""
        return {}

    def normal_errors(self, y: Array) -> Array | None:
        """The errors in sds, where they are exactly normal."""
        return None

    def chances(self, y: Array) -> Array:
        """For an outcome of categories, those of each, along a new first axis."""
        raise NotImplementedError

    def expected(self, y: Array) -> Array:
        """It depends on the data set `y` only where an observation follows earlier ones."""
        raise NotImplementedError

    def residual(self, y: Array) -> Array:
        """The signed terms whose squares sum to chi-square."""
        raise NotImplementedError

    def deviance(self, y: Array) -> Array:
        raise NotImplementedError

    def log_density(self, y: Array) -> Array:
        """Each observation's own. A model whose deviance is measured from a saturated fit must override this."""
        return self.deviance(y) / -2


class LeftOut(NamedTuple):
    """The log density of each part of the data, predicted by a refit to the rest."""

    pointwise: Array
    converged: bool = True


class Model:
    """`rows` is set where the likelihood is a product over the observations, so that one can be left out."""

    y: Array
    design: Design
    rows: Rows | None = None
    is_thread_safe = True

    def target(self, datasets: Array) -> Target:
        """The posteriors given each row of `datasets` in place of y. Each takes the same number of blocks."""
        raise NotImplementedError

    def parameters(self, positions: Array) -> Parameters:
        """Sampler positions (draw, block, dimension) of one data set as named parameters on the user's scale."""
        raise NotImplementedError

    def predictive(self, parameters: Parameters) -> Predictive:
        raise NotImplementedError

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        raise NotImplementedError

    def describe(self) -> list[str]:
        """The model and its priors, a line each."""
        raise NotImplementedError

    def mean_columns(self, draw: Parameters) -> tuple[Any, Array]:
        """How the mean changes with the parameters near one draw, as (row, column), and the draw's standard effects.

        The last columns are those of effects that have standard normal priors.
        """
        return np.ones((len(self.y), 1)), np.zeros(0)

    def typical_draw(self, draws: Parameters) -> int:
        """The one whose single numbers lie nearest to their medians."""
        return int(np.argmin(sum(map(off_centre, draws.values()))))

    def maximum_likelihood(self) -> Parameters:
        """The best-fitting parameters, as a single draw."""
        raise InputError(f"A bootstrap needs a regression model, not a {type(self).__name__}.")

    def redraw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        """The same parameters with the effects of new groups."""
        raise InputError("This model has no varying effects, so there are no new groups to draw.")

    def leave_one_out(self, fit: Any) -> LeftOut | None:
        """For a model that leaves its data out by exact refits. Without them, the `Fit`'s draws are reweighted."""
        return None

    @property
    def groups(self) -> dict[str, Sequence[str]]:
        """For each varying effect, the groups in the order of its posterior's last axis."""
        return {}

    def axis_labels(self, parameter: str) -> list[Sequence[str]]:
        """For each axis of a parameter, beyond its draws, the labels along it."""
        return []

    def axis_names(self, parameter: str) -> list[str]:
        """What those axes are called. Axes of one name have the same labels."""
        return [f"{parameter}_dim_{at}" for at in range(len(self.axis_labels(parameter)))]

    def notes(self, most: int = MOST_LISTED) -> list[str]:
        """What a reader must know in order not to misread the model. A list in a note has at `most` so many items."""
        return []

    def __repr__(self) -> str:
        return "\n".join([*self.describe(), *self.notes()])


def off_centre(draws: Array) -> Array:
    """Each draw's squared distance from the median, in ranks; 0 for a parameter with several values."""
    return (draws.argsort().argsort() / len(draws) - 0.5) ** 2 if draws.ndim == 1 else np.zeros(len(draws))
