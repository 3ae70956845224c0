"""What every term provides."""

import copy
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.bounds import Bound
from ppc_core.models.formulas.design_matrix import DesignMatrix
from ppc_core.models.linear import Linear
from ppc_core.models.model import Parameters
from ppc_core.models.priors import Subject


class Term:
    """It turns `size` coordinates into weights, and adds a matrix times those to a predictor.

    `subjects` have the priors in force. Where a method takes `columns`, they are the design's values, or their
    like for another data set.
    """

    design: DesignMatrix
    size: int
    subjects: list[Subject]
    defaults: list[Subject]

    def start(self) -> Array:
        """The coordinates of a rough fit."""
        raise NotImplementedError

    def linear(self, columns: Array) -> Linear:
        """From the weights to what the term adds to each row."""
        raise NotImplementedError

    def parameters(self, coordinates: Array) -> Parameters:
        """By name and on the user's scale, for coordinates (draw, size)."""
        raise NotImplementedError

    def contribution(self, parameters: Parameters, columns: Array) -> Array:
        """What the term adds to each row, as (draw, row)."""
        raise NotImplementedError

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        raise NotImplementedError

    def draw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        """The effects of new groups, if it has groups."""
        return {}

    @property
    def groups(self) -> dict[str, Sequence[str]]:
        """For each parameter with a value for each group, the groups' labels."""
        return {}

    @property
    def labels(self) -> dict[str, Sequence[str]]:
        """The same for every parameter with several values."""
        return self.groups

    def bounds(self) -> list[Bound]:
        """Those that its priors set, on its own coordinates. By default, the first stand for the subjects."""
        return self._bounds(np.zeros(len(self.subjects)), np.eye(self.size, len(self.subjects)))

    def _bounds(self, shift: Array, scale: Array) -> list[Bound]:
        ranges = enumerate(subject.linked_range for subject in self.subjects)
        return [Bound(shift[at], scale[:, at], *ends) for at, ends in ranges if np.isfinite(ends).any()]

    def subjects_for(self, chosen: Mapping[str, str]) -> list[Subject]:
        """With their default priors. The keys that were `chosen` may decide what a prior is on."""
        return self.defaults

    def with_priors(self, chosen: Mapping[str, str]) -> Self:
        term = copy.copy(self)
        term.subjects = [subject.with_prior(chosen) for subject in self.subjects_for(chosen)]
        return term
