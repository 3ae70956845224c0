"""The columns of effects that share a normal distribution."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ppc_core.arrays import Array
from ppc_core.language.categories import Categories
from ppc_core.lazy import lazy
from ppc_core.models.formulas.design_matrix import DesignMatrix
from ppc_core.models.linear import Linear, PullBack
from ppc_core.models.links import ExponentialScore, Inverse
from ppc_core.models.model import Parameters
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.terms.term import Term

SMOOTH_REACH = 3  # a curve with several turns needs weights far larger than itself
LEAST_STARTING_SD = 0.1  # units


@dataclass(frozen=True, eq=False)
class Varying:
    """Each column of `design` has an effect for each of `groups`, which `label` names.

    Without groups, the columns are a smooth's bends, and have one effect each.
    """

    label: str
    design: DesignMatrix
    groups: Categories | None
    is_correlated: bool = False

    @property
    def columns(self) -> list[str]:
        """As a formula writes them."""
        return ["1" if each.is_intercept else each.name for each in self.design.coefficients]

    def names(self, prefix: str) -> list[str]:
        return [f"{prefix}{column}|{self.label}" for column in self.columns] if self.groups else [prefix + self.label]

    def usual_sds(self, total_sd: float) -> dict[str, float]:
        """By name. By default, each column's effects may explain about as much as the predictor varies in all."""
        if not self.groups:
            return {f"sd({self.label})": SMOOTH_REACH * total_sd}
        names = (f"sd({self.label})" if each == "1" else f"sd({each}|{self.label})" for each in self.columns)
        return dict(zip(names, map(float, total_sd / self.column_sizes), strict=True))

    @property
    def column_sizes(self) -> Array:
        """Their sds beside an intercept, and otherwise their root mean squares."""
        values = self.design.values
        sizes = np.sqrt(np.mean(values**2, axis=0))
        return np.append(1, values[:, 1:].std(axis=0)) if self.design.has_intercept else sizes

    def matrix_for(self, columns: Array) -> Any:
        """(row, effect), with the first column's effects first."""
        if not self.groups:
            return columns
        return sparse.hstack([self.groups.indicators * column[:, None] for column in columns.T], format="csr")

    def linear(self, columns: Array) -> Linear:
        return Linear(
            np.zeros(len(columns)), self.matrix if columns is self.design.values else self.matrix_for(columns)
        )

    @lazy
    def matrix(self) -> Any:
        return self.matrix_for(self.design.values)

    def contribution(self, effects: list[Array], columns: Array) -> Array:
        """(draw, row), from each column's effects (draw, group)."""
        if not self.groups:
            return effects[0] @ columns.T
        total = np.zeros(1)
        for of_column, column in zip(effects, columns.T, strict=True):
            total = total + of_column.take(self.groups.codes, axis=1) * column
        return total


class Evaluation(NamedTuple):
    """`pull_back` takes the log likelihood's slope in the weights, and gives the log posterior's in the coordinates."""

    weights: Array
    log_prior: Array
    pull_back: PullBack


class VaryingTerm(Term):
    """`row_information` is what each row tells about the predictor, and `estimates` are rough effects. `total_sd` is
    the predictor's spread, and `unit` a small step in it. `prefix` starts each name."""

    def __init__(
        self, varying: Varying, prefix: str, row_information: Array, estimates: Array, total_sd: float, unit: float
    ) -> None:
        self.varying, self.design, self.estimates = varying, varying.design, estimates
        self.names, means = varying.names(prefix), varying.usual_sds(total_sd)
        self.defaults = [
            Subject(prefix + name, (prefix + name, "sd"), Prior("exponential", (1 / mean,)), ExponentialScore(mean))
            for name, mean in means.items()
        ]
        self.sd_link = ExponentialScore(np.array([*means.values()])[:, None])  # of all at once
        self.least_sds = LEAST_STARTING_SD * unit / (varying.column_sizes if varying.groups else np.ones(1))
        self._set_up(prefix, row_information)
        self.subjects = self.defaults

    def _set_up(self, prefix: str, row_information: Array) -> None:
        """Sets `size`, and whatever else its kind needs."""
        raise NotImplementedError

    def start(self, estimates: Array | None = None) -> Array:
        """Each effect at its estimate, shrunken."""
        raise NotImplementedError

    def evaluate(self, coordinates: Array) -> Evaluation:
        """The log prior includes the Jacobian of the coordinates."""
        raise NotImplementedError

    @property
    def sds(self) -> list[Subject]:
        return self.subjects[: len(self.sd_link.mean)]

    def sd_prior(self, scores: Array, sds: Inverse) -> tuple[Array, Array]:
        """The log density of the sds' scores (sd, point), and its slope. By default, they are standard normal."""
        if all(map(operator.is_, self.sds, self.defaults)):
            return -0.5 * scores * scores, -scores
        each = (subject.log_density(Inverse(*at)) for subject, *at in zip(self.sds, *np.array(sds), strict=True))
        log_density, slope = np.swapaxes(list(each), 0, 1)
        return log_density, slope

    def covariance_root(self, parameters: Parameters) -> Array:
        """(column, column, draw): a matrix that turns standard normal values into a group's effects."""
        raise NotImplementedError

    def standardised(self, draw: Parameters) -> tuple[Any, Array]:
        """At one draw, the matrix for effects with a standard normal prior, and those effects."""
        root, effects = self.covariance_root(draw)[..., 0], np.vstack([draw[name] for name in self.names])
        columns = self.design.values @ root if self.groups else self.design.values * root
        return self.varying.matrix_for(columns), np.linalg.solve(root, effects).ravel()

    def linear(self, columns: Array) -> Linear:
        return self.varying.linear(columns)

    def contribution(self, parameters: Parameters, columns: Array) -> Array:
        return self.varying.contribution([parameters[name] for name in self.names], columns)

    @property
    def groups(self) -> dict[str, Sequence[str]]:
        return dict.fromkeys(self.names, self.varying.groups.levels) if self.varying.groups else {}
