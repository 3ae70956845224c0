"""Parameters that enter a predictor linearly: coefficients, and values that all rows share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.linalg import block_diag

from ppc_core.arrays import Array
from ppc_core.models import tall
from ppc_core.models.bounds import Bound
from ppc_core.models.formulas.design_matrix import DesignMatrix
from ppc_core.models.linear import Linear
from ppc_core.models.model import Parameters
from ppc_core.models.priors import JointPrior, Subject
from ppc_core.models.terms.term import Term

CENTRE, COEFFICIENTS, PRECISION, MEAN_KEY = "centre", "coefficients", "precision", "mean"
RESERVED = (CENTRE, COEFFICIENTS, PRECISION)
INTERCEPT_NOTE = (
    "The prior on Intercept applies where all predictors are 0. In brms and rstanarm it applies after centring, at "
    "their means; here that prior is named centre."
)


class Coefficients(Term):
    """The parameters' linked values are `shift + coordinates @ scale`, and its weights are the coordinates.

    `mixing` takes the linked values to multiples of the design's columns, where those differ. With `centre`, the keys
    of the predictor at the columns' means, the first prior is on that, unless the intercept is given one. With `mean`,
    a prior under its keys is on the inverse link of a lone intercept.
    """

    def __init__(
        self,
        design: DesignMatrix,
        subjects: list[Subject],
        shift: Array,
        scale: Array,
        mixing: Array | None = None,
        centre: tuple[str, ...] = (),
        mean: Subject | None = None,
    ) -> None:
        self.design, self.defaults, self.size = design, subjects, len(subjects)
        self.shift, self.scale, self.centre, self.mean = shift, scale, centre, mean
        self.mixing = np.eye(self.size) if mixing is None else mixing
        self.names = [subject.name for subject in subjects]
        self._use(*self._subjects_and_matrix({}))

    def _use(self, subjects: list[Subject], matrix: Array) -> None:
        self.subjects, self.to_subjects = subjects, matrix
        self.subject_shift, self.subject_scale = self.shift @ matrix, self.scale @ matrix

    def _subjects_and_matrix(self, chosen: Mapping[str, str]) -> tuple[list[Subject], Array]:
        """What each prior is on, by name and as a matrix that takes the linked values to it."""
        subjects, matrix = list(self.defaults), np.eye(self.size)
        if self.centre and subjects[0].chosen_text(chosen) is None:
            subjects[0] = replace(subjects[0], name=self.centre[0], keys=self.centre)
            matrix[:, 0] = self.design.values.mean(axis=0)
        if self.mean and self.mean.chosen_text(chosen) is not None:
            subjects[0] = self.mean
        for at, subject in enumerate(subjects):
            precision = subject.name.replace("sigma", PRECISION, 1)  # 1 / sigma²
            if "sigma" in subject.keys and subject.name not in chosen and {precision, PRECISION} & chosen.keys():
                subjects[at], matrix[at, at] = replace(subject, name=precision, keys=(precision, PRECISION)), -2
        return subjects, matrix

    def subjects_for(self, chosen: Mapping[str, str]) -> list[Subject]:
        return self._subjects_and_matrix(chosen)[0]

    def with_priors(self, chosen: Mapping[str, str]) -> Self:
        term = super().with_priors(chosen)
        term._use(term.subjects, self._subjects_and_matrix(chosen)[1])
        return term

    def bounds(self) -> list[Bound]:
        return self._bounds(self.subject_shift, self.subject_scale)

    def start(self) -> Array:
        return np.zeros(self.size)

    def linear(self, columns: Array) -> Linear:
        return Linear(self.at_start(columns), tall.times(columns, (self.scale @ self.mixing).T))

    def at_start(self, columns: Array) -> Array:
        """What it adds to each row where its coordinates are 0."""
        return columns @ (self.shift @ self.mixing)

    def _named(self, linked: Array) -> Parameters:
        return {
            each.name: each.link.inverse(values).value for each, values in zip(self.defaults, linked.T, strict=True)
        }

    def parameters(self, coordinates: Array) -> Parameters:
        return self._named(self.shift + coordinates @ self.scale)

    def contribution(self, parameters: Parameters, columns: Array) -> Array:
        linked = np.column_stack([each.link(parameters[each.name]) for each in self.defaults])
        return linked @ self.mixing @ columns.T

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        linked = np.column_stack([subject.draw_linked(rng, draws) for subject in self.subjects])
        return self._named(linked @ np.linalg.inv(self.to_subjects))


def joint_prior(terms: Sequence[Coefficients]) -> JointPrior:
    """Of their coordinates, end to end. One for all costs a small model far less than one for each."""
    shift = np.concatenate([np.zeros(0), *(term.subject_shift for term in terms)])
    matrix = block_diag(np.zeros((0, 0)), *(term.subject_scale for term in terms))
    return JointPrior([subject for term in terms for subject in term.subjects], shift, matrix)
