"""Regression by formula."""

import copy
import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import Categories
from ppc_core.language.syntax import parse
from ppc_core.lazy import lazy
from ppc_core.models.columns import Columns, complete_rows, label
from ppc_core.models.families import Family, Outcome, family_named
from ppc_core.models.formula import Formula
from ppc_core.models.model import Design, Parameters
from ppc_core.models.posterior import posterior
from ppc_core.models.prior_choice import choose_priors
from ppc_core.models.priors import CONSTRAIN, UNCONSTRAIN, JointPrior, Prior
from ppc_core.models.standardising import standardise
from ppc_core.sampling.approximation import laplace
from ppc_core.sampling.target import Target


class RowsLeftOut(UserWarning):
    """Rows with missing values were left out of a model."""


@dataclass(frozen=True)
class RegressionPredictive:
    family: Family
    eta: Array
    trials: Array
    extras: list[Array]

    @lazy
    def _moments(self) -> tuple[Array, ...]:
        return self.family.moments(self.eta, self.trials, *self.extras)

    @property
    def expected(self) -> Array:
        return self._moments[0]

    def sample(self, rng: np.random.Generator) -> Array:
        return self.family.sample(rng, self.eta, self.trials, *self.extras)

    def residual(self, y: Array) -> Array:
        return (y - self.expected) / np.sqrt(np.maximum(self._moments[1], 1e-300))

    def deviance(self, y: Array) -> Array:
        """Minus twice the log density of each observation, on the scale of y."""
        outcome = Outcome(y, self.trials)
        return -2 * (self.family.kernel(outcome, self.eta, *self.extras)[0] + self.family.constant(outcome))


class Regression:
    """A generalised linear model, such as Regression("FEV ~ Age * Smoke", data).

    `sigma` names predictors of the spread. `priors` maps parameter names to text such as "normal(0, 10)";
    `.priors` lists those in force. `units` maps columns to their units, for charts and sentences.
    """

    def __init__(
        self,
        formula: str,
        data: pd.DataFrame,
        family: str = "normal",
        sigma: str | None = None,
        priors: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
    ) -> None:
        self.formula, self.family, self.sigma = formula, family_named(family), sigma
        parsed = Formula.parse(formula)
        spread = parse(sigma.strip().removeprefix("~")) if sigma else None
        used = list(dict.fromkeys([*parsed.columns, *(spread.names() if spread else ())]))
        if spread and set(spread.names()) & set(parsed.outcome.names()):
            raise InputError("sigma cannot depend on the outcome. Name a predictor or a group.")
        data, self.left_out = complete_rows(pd.DataFrame(data), used)
        with np.errstate(all="ignore"):
            outcome = (columns := Columns(data)).outcome(parsed, self.family)
            self.layout = standardise(parsed, self.family, spread, outcome, columns)
        labels = columns.scope.value(parsed.outcome)
        self._coding = (
            f"{label(parsed.outcome)} counts as 1 where it is “{labels.levels[1]}”."
            if isinstance(labels, Categories)
            else ""
        )
        self.y, self._trials = outcome.values.copy(), np.asarray(outcome.trials)
        self.priors, self._prior_matrix = choose_priors(self.layout, priors or {})
        # Checks must not take the observed outcome for a fixed column.
        others = data.drop(columns=parsed.outcome.names()[0]).reset_index(drop=True)
        self.design = Design(
            others,
            label(parsed.outcome),
            dict(units or {}),
            self.family.kind,
            tuple(name for name in used if name in others and name not in parsed.known_columns),
            tuple(map(label, parsed.predictors.groups)),
            self._matched(parsed),
        )
        if self.left_out:
            warnings.warn(self.note, RowsLeftOut, stacklevel=2)

    def with_priors(self, priors: Mapping[str, str]) -> "Regression":
        """The same model with these priors in place of the defaults."""
        model = copy.copy(self)
        model.priors, model._prior_matrix = choose_priors(self.layout, priors)
        return model

    @property
    def note(self) -> str:
        """Which rows were left out, and how an outcome of labels was coded."""
        count, rows = len(self.left_out), listing(self.left_out)
        left_out = f"{count:,} of {len(self.y) + count:,} rows have missing values and are left out: {rows}."
        return f"{left_out * bool(count)} {self._coding}".strip()

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """For each varying intercept, the levels in the order of its posterior's last axis."""
        return {effect.name: effect.groups.levels for effect in self.layout.effects}

    def _matched(self, formula: Formula) -> frozenset[str]:
        """The features of the data that fitting reproduces, so that checks of them can hardly fail."""
        if not (self.family.matches_mean and self.layout.has_intercept):
            return frozenset()
        by_terms = (f"mean by {label(term[0])}" for term in formula.predictors.terms if len(term) == 1)
        return frozenset(
            ["mean", *by_terms, *["spread"] * (self.family.name == "normal" and not formula.standard_errors)]
        )

    def _target(self, datasets: Array, priors: list[Prior]) -> Target:
        prior = JointPrior(priors, self.layout.scale @ self._prior_matrix, self.layout.shift @ self._prior_matrix)
        return posterior(self.family, datasets, self._trials, self.layout, prior)

    def target(self, datasets: Array) -> Target:
        return self._target(datasets, list(self.priors.values()))

    def maximum_likelihood(self) -> Parameters:
        """The best-fitting parameters, as a single draw."""
        if self.groups:
            raise InputError("A maximum-likelihood fit is offered only for models without varying intercepts.")
        with np.errstate(all="ignore"):
            return self.parameters(laplace(self._target(self.y[None], [])).centre)

    @lazy
    def _domains(self) -> dict[str, str]:
        return {name: prior.domain for name, prior in zip(self.layout.names, self.priors.values(), strict=True)}

    def _named(self, values: Array) -> Parameters:
        columns = zip(self._domains.items(), values.T, strict=True)
        return {name: CONSTRAIN[domain](column) for (name, domain), column in columns}

    def parameters(self, positions: Array) -> Parameters:
        values, effects = self.layout.values(positions[:, 0])
        return self._named(values) | dict(zip(self.groups, effects, strict=True))

    def predictive(self, parameters: Parameters) -> RegressionPredictive:
        layout = self.layout
        values = np.column_stack([UNCONSTRAIN[domain](parameters[name]) for name, domain in self._domains.items()])
        eta, *extras = (part.linear(values[:, own]) for part, own in zip(layout.parts, layout.of_parts, strict=True))
        for effect in layout.effects:
            eta += parameters[effect.name].take(effect.groups.codes, axis=1)
        return RegressionPredictive(self.family, eta, self._trials, self.family.constrain(extras))

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        values = np.column_stack([prior.draw(rng, draws) for prior in self.priors.values()])
        return self.redraw_groups(self._named(values @ np.linalg.inv(self._prior_matrix)), rng)

    def redraw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        redrawn = dict(parameters)
        for effect in self.layout.effects:
            sd = parameters[effect.sd_name][:, None]
            redrawn[effect.name] = sd * rng.standard_normal((len(sd), len(effect.information)))
        return redrawn

    def describe(self) -> list[str]:
        spread = f", spread by {self.sigma}" if self.sigma else ""
        head = f"{self.formula} ({self.family.name}, {self.family.link} link{spread}) {self._coding}".strip()
        return [head, *(f"{name} ~ {prior}" for name, prior in self.priors.items())]

    def __repr__(self) -> str:
        return "\n".join(self.describe())
