"""The parts of a regression. Each owns some sampler coordinates and the parameters that they stand for."""

from dataclasses import dataclass

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import Categories
from ppc_core.language.syntax import Node
from ppc_core.models.columns import Columns, label
from ppc_core.models.design_matrix import INTERCEPT, design_matrix
from ppc_core.models.formula import Predictors
from ppc_core.models.likelihoods import Linear
from ppc_core.models.priors import Prior


@dataclass(frozen=True)
class Part:
    """Named parameters, whose unconstrained values are `shift + coordinates @ scale`.

    `linear` takes those values to eta, or to an unconstrained extra, for each observation. `terms` are the names
    without their levels.
    """

    names: list[str]
    terms: list[str]
    priors: list[Prior]
    shift: Array
    scale: Array
    linear: Linear

    def in_coordinates(self) -> Linear:
        return Linear(self.linear(self.shift), self.linear.matrix @ self.scale.T)


def constant_part(name: str, prior: Prior, start: Array) -> Part:
    return Part([name], [name], [prior], start, np.eye(1), Linear(np.zeros(1), np.eye(1)))


def known_part(values: Array) -> Part:
    return Part([], [], [], np.zeros(0), np.eye(0), Linear(values, np.zeros((len(values), 0))))


def spread_part(constant: Part, tree: Node, columns: Columns) -> Part:
    """A spread for each group, or one whose logarithm is linear in centred predictors."""
    (spread,), (prior,), (start,), predictors = constant.names, constant.priors, constant.shift, Predictors.of(tree)
    terms = [term for term in predictors.terms if term]
    if predictors.groups or predictors.offsets:
        raise InputError("sigma takes plain predictors: name the column, without (1 | …) or offset().")
    if not terms:
        return constant
    zeros = np.zeros(len(columns.data))
    if len(terms) == len(terms[0]) == 1 and isinstance(groups := columns.predictor(terms[0][0]), Categories):
        linear, count = Linear(zeros, design_matrix(columns, terms).values), len(groups.levels)
        names = [f"{spread}[{level}]" for level in groups.levels]
        return Part(names, [spread] * count, [prior] * count, np.full(count, start), np.eye(count), linear)
    design = design_matrix(columns, [(), *terms])
    design.values[:, 1:] -= design.values[:, 1:].mean(axis=0)
    _, back = design.orthonormalised()
    slopes = [Prior("normal", (0, float(sd))) for sd in np.linalg.norm(back[1:], axis=1)]
    names, without_levels = (
        [spread if name == INTERCEPT else f"log {spread}: {name}" for name in each]
        for each in (design.names, design.terms)
    )
    shift = start * np.eye(len(names))[0]
    return Part(names, without_levels, [prior, *slopes], shift, back.T, Linear(zeros, design.values))


@dataclass(frozen=True)
class GroupEffects:
    """Varying intercepts, effect ~ Normal(0, sd), in multiples of the regression's unit.

    A group's coordinate is its effect over a guess at that effect's posterior sd, (1/sd² + information)^-½. That is
    the non-centred form for a group with little data and the centred form for one with much, so neither funnels.
    """

    variable: Node
    groups: Categories
    information: Array
    means: Array  # of the rough fit's residuals

    @property
    def name(self) -> str:
        return f"1|{label(self.variable)}"

    @property
    def sd_name(self) -> str:
        return f"sd({label(self.variable)})"

    def widths(self, log_sd: Array) -> tuple[Array, Array]:
        """effect / coordinate, and the share of that width's precision which is the prior's."""
        variance = np.exp(2 * log_sd)
        prior_share = 1 / (1 + self.information * variance)
        return np.sqrt(variance * prior_share), prior_share

    @staticmethod
    def density(coordinates: Array, widths: Array, prior_share: Array, slope: Array) -> tuple[Array, Array, Array]:
        """The effects' log prior; and the gradient in coordinates and log sd, given the likelihood's in the effects."""
        pull = prior_share * coordinates
        squares = pull * coordinates
        height = 0.5 * (np.log(prior_share) - squares).sum(axis=-1)
        by_width = slope * widths
        return height, by_width - pull, np.vecdot(by_width, pull) + np.vecdot(1 - prior_share, squares - 1)
