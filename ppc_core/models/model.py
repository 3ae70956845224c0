"""What every model provides."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.design import Design
from ppc_core.sampling.target import Target

Parameters = dict[str, Array]


class Predictive(Protocol):
    """The distribution of the data given each of several parameter draws. Arrays are (draw, observation)."""

    @property
    def expected(self) -> Array: ...

    def sample(self, rng: np.random.Generator) -> Array: ...

    def residual(self, y: Array) -> Array:
        """The signed terms whose squares sum to chi-square."""

    def deviance(self, y: Array) -> Array: ...


@runtime_checkable
class Model(Protocol):
    y: Array
    design: Design

    def target(self, datasets: Array) -> Target:
        """The posteriors given each row of `datasets` in place of y. Each takes the same number of blocks."""

    def parameters(self, positions: Array) -> Parameters:
        """Sampler positions (draw, block, dimension) of one data set as named parameters on the user's scale."""

    def predictive(self, parameters: Parameters) -> Predictive: ...

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters: ...

    def redraw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        """The same parameters with the effects of new groups."""

    def axis_labels(self, parameter: str) -> list[Sequence[str]]:
        """For each axis of a parameter, beyond its draws, the labels along it."""

    def notes(self, most: int = ...) -> list[str]:
        """What a reader must know in order not to misread the model. A list in a note has at `most` so many items."""

    def describe(self) -> list[str]:
        """The model and its priors, a line each."""
