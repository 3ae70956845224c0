"""Regression by formula."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import MOST_LISTED, InputError, listing, require
from ppc_core.language.categories import Categories, date_columns
from ppc_core.language.syntax import Node, parse
from ppc_core.lazy import lazy
from ppc_core.models.columns import Columns, label
from ppc_core.models.design import Design
from ppc_core.models.design_matrix import INTERCEPT
from ppc_core.models.families import Family, Outcome, family_named
from ppc_core.models.formula import Formula
from ppc_core.models.model import Parameters
from ppc_core.models.posterior import posterior
from ppc_core.models.prior_choice import INTERCEPT_NOTE, choose_priors
from ppc_core.models.priors import CONSTRAIN, UNCONSTRAIN, JointPrior, Prior
from ppc_core.models.restating import Restatement, restated_columns
from ppc_core.models.rows import complete_rows
from ppc_core.models.standardising import standardise
from ppc_core.models.starts import other_starts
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
        spread = parse(sigma.strip().removeprefix("~")).unquoted() if sigma else None
        used = list(dict.fromkeys([*parsed.columns, *(spread.names() if spread else ())]))
        if spread and set(spread.names()) & set(parsed.outcome.names()):
            raise InputError("sigma cannot depend on the outcome. Name a predictor or a group.")
        require(data, pd.DataFrame | Mapping, "A regression needs a table")
        whole = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
        data, self.rows = complete_rows(whole, parsed.outcome.names()[0], used)
        self.columns, self.left_out = used, self.rows.left_out
        with np.errstate(all="ignore"):
            outcome = (columns := Columns(data, self.rows.unit)).outcome(parsed, self.family)
            self.layout = standardise(parsed, self.family, spread, outcome, columns)
        labels = columns.scope.value(parsed.outcome)
        self._coding = (
            f"{label(parsed.outcome)} counts as 1 where it is “{labels.levels[1]}”."
            if isinstance(labels, Categories)
            else ""
        )
        self.y, self._trials = outcome.values.copy(), np.asarray(outcome.trials)
        self.priors, self._prior_matrix = choose_priors(self.layout, priors or {})
        design = self._design(parsed, spread, data.reset_index(drop=True))
        in_utc = dict.fromkeys(map(str, whole.select_dtypes("datetimetz")), "UTC")
        self.design = replace(design, units=in_utc | dict(units or {}), dates=date_columns(whole))
        if self.left_out:
            warnings.warn(self.notes()[0], RowsLeftOut, stacklevel=2)

    def with_priors(self, priors: Mapping[str, str]) -> "Regression":
        """The same model with these priors in place of the defaults."""
        model = copy.copy(self)
        model.priors, model._prior_matrix = choose_priors(self.layout, priors)
        return model

    def _design(self, formula: Formula, spread: Node | None, data: pd.DataFrame) -> Design:
        """Checks must not take the observed outcome, in any form, for a fixed column."""
        outcome, *in_outcome = formula.outcome.names()
        others = data.drop(columns=outcome)
        right = [*formula.predictors.names, *(spread.names() if spread else ())]
        trials = self._trials if self.family.has_trials else None
        restated = restated_columns(self.y, others, [*right, *formula.known_columns, *in_outcome], trials)
        if formula.failures and formula.failures.is_name:
            restated[formula.failures.value] = Restatement(self._trials, -1)
        elif formula.failures and outcome not in formula.failures.names():
            restated |= dict.fromkeys(formula.failures.names())
        return Design(
            others,
            label(formula.outcome),
            kind=self.family.kind,
            predictors=tuple(name for name in dict.fromkeys(right) if name in others),
            groups=tuple(map(label, formula.predictors.groups)),
            trials=trials,
            restated=restated,
        )

    def notes(self, most: int = MOST_LISTED) -> list[str]:
        notes = []
        if self.left_out:
            notes.append(self.rows.left_out_note(most))
        if self._coding:
            notes.append(self._coding)
        if self.layout.aliased:
            dropped = listing(self.layout.aliased, most)
            notes.append(f"No coefficient for {dropped}: the other terms cover every combination that has rows.")
        if INTERCEPT in self.priors and len(self.layout.parts[0].names) > 1:
            notes.append(INTERCEPT_NOTE)
        return notes

    @property
    def note(self) -> str:
        return " ".join(self.notes())

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """For each varying intercept, the levels in the order of its posterior's last axis."""
        return {effect.name: effect.groups.levels for effect in self.layout.effects}

    def axis_labels(self, parameter: str) -> list[Sequence[str]]:
        return [self.groups[parameter]] if parameter in self.groups else []

    def _target(self, datasets: Array, priors: list[Prior]) -> Target:
        prior = JointPrior(priors, self.layout.scale @ self._prior_matrix, self.layout.shift @ self._prior_matrix)
        return posterior(self.family, datasets, self._trials, self.layout, prior)

    def target(self, datasets: Array) -> Target:
        priors = list(self.priors.values())
        starts = other_starts(self.family, Outcome(datasets, self._trials), self.layout, priors, self._prior_matrix)
        return replace(self._target(datasets, priors), other_starts=starts)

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
        head = f"{self.formula} ({self.family.name}, {self.family.link} link{spread})"
        return [head, *(f"{name} ~ {prior}" for name, prior in self.priors.items())]

    def __repr__(self) -> str:
        return "\n".join([*self.describe(), *self.notes()])
