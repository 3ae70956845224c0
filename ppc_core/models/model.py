"""What every model provides."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.sampling.target import Target

Parameters = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Design:
    """What stays fixed between replicates, and what checks and plots may know about the outcome."""

    data: pd.DataFrame
    name: str = "y"
    units: Mapping[str, str] = field(default_factory=dict)  # by column, the outcome included
    kind: str = "real"  # or "positive", "count", "binary"
    predictors: tuple[str, ...] = ()  # the columns to offer first
    groups: tuple[str, ...] = ()  # columns that label groups, even if they hold numbers
    matched: frozenset[str] = field(default_factory=frozenset)  # "mean", "spread", "mean by <column>"
    modelled: bool = True  # False where replicates came without their parameters

    @property
    def discrete(self) -> bool:
        return self.kind in ("count", "binary")

    @property
    def label(self) -> str:
        return self.axis_label(self.name)

    def axis_label(self, name: str) -> str:
        return f"{name} ({self.units[name]})" if self.units.get(name) else name


class Predictive(Protocol):
    """The distribution of the data given each of several parameter draws. Arrays are (draw, observation)."""

    @property
    def expected(self) -> Array: ...

    def sample(self, rng: np.random.Generator) -> Array: ...

    def residual(self, y: Array) -> Array:
        """The signed terms whose squares sum to chi-square."""

    def deviance(self, y: Array) -> Array: ...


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

    def describe(self) -> list[str]:
        """The model and its priors, a line each."""
