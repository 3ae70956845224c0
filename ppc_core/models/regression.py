"""Regression by formula."""

import copy
import warnings
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import MOST_LISTED, InputError, listing, require
from ppc_core.language.categories import Categories, date_columns
from ppc_core.language.evaluation import unknown
from ppc_core.language.syntax import Node, parse
from ppc_core.models.building import build_predictors
from ppc_core.models.design import Design
from ppc_core.models.families import family_named
from ppc_core.models.family import Role
from ppc_core.models.formulas.columns import Columns, label
from ppc_core.models.formulas.design_matrix import INTERCEPT
from ppc_core.models.formulas.formula import Formula, Predictors
from ppc_core.models.likelihood import likelihood
from ppc_core.models.model import Model, Parameters
from ppc_core.models.posterior import Coordinates, in_order
from ppc_core.models.predictive import RowPredictive
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.restating import Restatement, restated_columns
from ppc_core.models.rows import Rows, complete_rows
from ppc_core.models.starts import other_starts
from ppc_core.models.terms.coefficients import INTERCEPT_NOTE
from ppc_core.sampling.approximation import laplace
from ppc_core.sampling.target import Target


class RowsLeftOut(UserWarning):
    """Rows with missing values were left out of a model."""


class Regression(Model):
    """A generalised linear model, such as Regression("FEV ~ Age * Smoke", data).

    `sigma` names predictors of the spread. `priors` maps parameter names to text such as "normal(0, 10)";
    `.priors` lists those in force. `units` maps columns to their units, for charts and sentences.
    """

    rows: Rows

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
            columns = Columns(data, self.rows.unit)
            self.outcome = columns.outcome(parsed, self.family)
            others = {Role.SPREAD: Predictors.of(spread)} if spread else {}
            self.predictors = build_predictors(parsed, others, self.family, self.outcome, columns)
        labels = columns.scope.value(parsed.outcome)
        self._coding = (
            f"{label(parsed.outcome)} counts as 1 where it is “{labels.levels[1]}”."
            if isinstance(labels, Categories)
            else ""
        )
        self.y = self.outcome.values.copy()
        self.coordinates = Coordinates(self.predictors)
        if priors:
            self._choose_priors(priors)
        design = self._design(parsed, spread, data.reset_index(drop=True))
        in_utc = dict.fromkeys(map(str, whole.select_dtypes("datetimetz")), "UTC")
        self.design = replace(design, units=in_utc | dict(units or {}), dates=date_columns(whole))
        if self.left_out:
            warnings.warn(self.notes()[0], RowsLeftOut, stacklevel=2)

    def with_priors(self, priors: Mapping[str, str]) -> "Regression":
        """The same model with these priors in place of the defaults."""
        model = copy.copy(self)
        model._choose_priors(priors)
        return model

    def _choose_priors(self, chosen: Mapping[str, str]) -> None:
        if unused := self.unused_priors(chosen):
            raise unknown("parameter", unused[0], [subject.name for subject in self.subjects(chosen)])
        self.predictors = [predictor.with_priors(chosen) for predictor in self.predictors]
        self.coordinates = Coordinates(self.predictors)

    def subjects(self, chosen: Mapping[str, str]) -> list[Subject]:
        """What the priors would be on if those were chosen, each with its default."""
        return [subject for term in self.coordinates.terms for subject in term.subjects_for(chosen)]

    def unused_priors(self, chosen: Mapping[str, str]) -> list[str]:
        """The keys that name no parameter."""
        usable = {key for subject in self.subjects(chosen) for key in subject.keys}
        return [key for key in chosen if key not in usable]

    @property
    def priors(self) -> dict[str, Prior]:
        return {subject.name: subject.prior for term in self.coordinates.terms for subject in term.subjects}

    def _design(self, formula: Formula, spread: Node | None, data: pd.DataFrame) -> Design:
        """Checks must not take the observed outcome, in any form, for a fixed column."""
        outcome, *in_outcome = formula.outcome.names()
        others = data.drop(columns=outcome)
        right = [*formula.predictors.names, *(spread.names() if spread else ())]
        trials = self.outcome.trials if self.family.has_trials else None
        restated = restated_columns(self.y, others, [*right, *formula.known_columns, *in_outcome], trials)
        if formula.failures and formula.failures.is_name:
            restated[formula.failures.value] = Restatement(self.outcome.trials, -1)
        elif formula.failures and outcome not in formula.failures.names():
            restated |= dict.fromkeys(formula.failures.names())
        return Design(
            others,
            label(formula.outcome),
            kind=self.family.support,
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
        if aliased := [name for term in self.coordinates.terms for name in term.design.aliased]:
            dropped = listing(aliased, most)
            notes.append(f"No coefficient for {dropped}: the other terms cover every combination that has rows.")
        if self.has_uncentred_prior(self.priors):
            notes.append(INTERCEPT_NOTE)
        return notes

    def has_uncentred_prior(self, names: Container[str]) -> bool:
        """Whether, among these priors, one is on an intercept that has predictors beside it."""
        coefficients = self.predictors[0].coefficients
        return INTERCEPT in names and bool(coefficients and coefficients.centre)

    @property
    def note(self) -> str:
        return " ".join(self.notes())

    @property
    def groups(self) -> dict[str, Sequence[str]]:
        """For each varying effect, the groups in the order of its posterior's last axis."""
        return {name: levels for term in self.coordinates.terms for name, levels in term.groups.items()}

    def axis_labels(self, parameter: str) -> list[Sequence[str]]:
        return [self.groups[parameter]] if parameter in self.groups else []

    def _target(self, datasets: Array, with_priors: bool) -> Target:
        row_maps = [predictor.row_map() for predictor in self.predictors]
        of_data = likelihood(self.family, self.outcome.at(datasets[:, None]), row_maps)
        starts = np.tile(self.coordinates.start(), (len(datasets), 1))
        return Target(self.coordinates.density(of_data, with_priors), starts)

    def target(self, datasets: Array) -> Target:
        starts = other_starts(self.family, self.outcome.at(datasets), self.coordinates)
        return replace(self._target(datasets, with_priors=True), other_starts=starts)

    def maximum_likelihood(self) -> Parameters:
        if self.groups:
            raise InputError("A maximum-likelihood fit is offered only for models without varying effects.")
        with np.errstate(all="ignore"):
            return self.parameters(laplace(self._target(self.y[None], with_priors=False)).centre)

    def parameters(self, positions: Array) -> Parameters:
        return self.coordinates.parameters(positions[:, 0])

    def predictive(self, parameters: Parameters) -> RowPredictive:
        return RowPredictive(self.family, self.outcome, [predictor.values(parameters) for predictor in self.predictors])

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        return in_order([term.draw_prior(draws, rng) for term in self.coordinates.terms])

    def redraw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        redrawn = dict(parameters)
        for term in self.coordinates.terms:
            redrawn |= term.draw_groups(parameters, rng)
        return redrawn

    def describe(self) -> list[str]:
        spread = f", spread by {self.sigma}" if self.sigma else ""
        head = f"{self.formula} ({self.family.name}, {self.family.link.name} link{spread})"
        return [head, *(f"{name} ~ {prior}" for name, prior in self.priors.items())]
