"""Regression by formula."""

import copy
import warnings
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ppc_core.arrays import Array
from ppc_core.errors import MOST_LISTED, InputError, listing, require
from ppc_core.language.categories import date_columns
from ppc_core.language.evaluation import unknown
from ppc_core.models.building import build_predictors
from ppc_core.models.describing import outcome_notes, regression_design
from ppc_core.models.families import FAMILIES, family_named
from ppc_core.models.family import Family, Role
from ppc_core.models.formulas.columns import Columns
from ppc_core.models.formulas.design_matrix import INTERCEPT
from ppc_core.models.formulas.frame import ModelFrame
from ppc_core.models.formulas.response import applied, read_outcome
from ppc_core.models.likelihood import likelihood, stacked
from ppc_core.models.linear import Likelihood
from ppc_core.models.model import Model, Parameters, Predictive, off_centre
from ppc_core.models.outcome import Outcome
from ppc_core.models.posterior import Coordinates, in_order
from ppc_core.models.predictive import RowPredictive, SeriesPredictive
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.rows import Rows
from ppc_core.models.series import AtRows, Past
from ppc_core.models.starts import other_starts
from ppc_core.models.terms.coefficients import INTERCEPT_NOTE
from ppc_core.models.wrappers import Autoregressive
from ppc_core.progress import report_progress
from ppc_core.sampling.approximation import laplace
from ppc_core.sampling.target import CAREFUL_ACCEPTANCE, USUAL_ACCEPTANCE, Target


class RowsLeftOut(UserWarning):
    """Rows with missing values were left out of a model."""


class Regression(Model):
    """A model by formula, such as Regression("FEV ~ Age * Smoke", data).

    `sigma` and `zero_share` are formulas for those parameters of the family. `priors` maps parameter names to text such
    as "normal(0, 10)"; `.priors` lists those in force. `units` maps columns to their units, for charts and sentences.
    `subset` is a condition that filters the table. With `nonlinear`, the right side is arithmetic, in which names that
    are no columns are parameters. `only` is a mask of the rows to fit, like `.used`; lags may still reach the others.
    With `warn=False`, rows that are left out for a missing value are named only in `.note`.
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
        *,
        zero_share: str | None = None,
        link: str | None = None,
        subset: str | None = None,
        nonlinear: bool = False,
        only: Array | None = None,
        warn: bool = True,
    ) -> None:
        self.formula, self.sigma, self.zero_share, self.subset = formula, sigma, zero_share, subset
        self.link, self.nonlinear, self.only = link, nonlinear, only
        self.chosen_priors: Mapping[str, str] = {}
        plain, priors = family_named(family), {} if priors is None else priors
        require(data, pd.DataFrame | Mapping, "A regression needs a table")
        require(priors, Mapping, 'priors maps names to text, as in {"x": "normal(0, 1)"}')
        report_progress(0, "Building the model")
        self.table = whole = data.copy(deep=False) if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
        with np.errstate(all="ignore"):
            frame = self.frame()
            columns = Columns(frame.data, frame.rows.unit, frame.past)
            self.outcome = read_outcome(frame.formula, plain, columns)
            self.family, self.past = _with_past(applied(plain, link, self.outcome), frame, self.outcome)
            self.predictors = build_predictors(frame, self.family, self.outcome, columns, priors)
            self.y, self.rows, self.used = self.outcome.values.copy(), frame.rows, frame.used
            self.right = frame.formula.predictors
            self.columns, self.left_out = frame.columns, frame.rows.left_out
            self.coordinates = Coordinates(self.predictors, self.family.ordered)
            if priors:
                self._choose_priors(priors)
            if self.past:  # now, so that what cannot be drawn row by row is refused now
                self.predictive(self.parameters(self._start()[None, None])).given(self.y)
            design = regression_design(frame, self.family, self.outcome, self.past)
        self._notes = [*frame.notes, *outcome_notes(design.name, self.family, self.outcome)]
        in_utc = dict.fromkeys(map(str, whole.select_dtypes("datetimetz")), "UTC")
        self.design = replace(design, units=in_utc | dict(units or {}), dates=date_columns(whole))
        if self.left_out and warn:
            warnings.warn(self.notes()[0], RowsLeftOut, stacklevel=2)

    def frame(self) -> ModelFrame:
        """Its formulas and their rows. They are read anew, so that a model holds no second copy of its table."""
        texts = {Role.SPREAD: self.sigma, Role.ZERO_SHARE: self.zero_share}
        others = {role: text for role, text in texts.items() if text}
        with np.errstate(all="ignore"):
            return ModelFrame(self.formula, others, self.table, self.subset, self.only, self.nonlinear)

    def with_priors(self, priors: Mapping[str, str]) -> "Regression":
        """The same model with these priors in place of the defaults."""
        model = copy.copy(self)
        model._choose_priors(priors)
        return model

    def revised(self, **changes: Any) -> "Regression":
        """The same data with some arguments changed. It keeps the chosen priors that still mean the same."""
        names = ("formula", "sigma", "zero_share", "link", "subset", "nonlinear")
        arguments: dict[str, Any] = {name: getattr(self, name) for name in names}
        arguments |= {"family": self.family.name, **changes}
        of_curve = [subject.name for subject in self.predictors[0].terms[0].defaults] if self.nonlinear else []
        needed = {name: self.chosen_priors[name] for name in of_curve}
        arguments |= {"priors": needed, "units": self.design.units, "only": self.only}
        model = Regression(data=self.table, warn=False, **arguments)
        if len(model.left_out) > len(self.left_out):
            warnings.warn(model.notes()[0], RowsLeftOut, stacklevel=2)
        if not self.is_on_scale_of(model):
            return model
        unused = model.unused_priors(self.chosen_priors)
        return model.with_priors({name: text for name, text in self.chosen_priors.items() if name not in unused})

    def is_on_scale_of(self, other: "Regression") -> bool:
        """Whether their coefficients are on one scale. A lognormal's and a normal's are not, though their links are."""
        y = Outcome(np.array([0.5]))
        return self.family.link == other.family.link and bool(self.family.rough_mean(y) == other.family.rough_mean(y))

    def _choose_priors(self, chosen: Mapping[str, str]) -> None:
        if unused := self.unused_priors(chosen):
            raise unknown("parameter", unused[0], [subject.name for subject in self.subjects(chosen)])
        self.chosen_priors = dict(chosen)
        self.predictors = [predictor.with_priors(chosen) for predictor in self.predictors]
        self.coordinates = Coordinates(self.predictors, self.family.ordered)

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

    def notes(self, most: int = MOST_LISTED) -> list[str]:
        notes = []
        if self.left_out:
            notes.append(self.rows.left_out_note(most))
        notes += self._notes
        if aliased := [name for term in self.coordinates.terms for name in term.design.aliased]:
            dropped = listing(aliased, most)
            notes.append(f"No coefficient for {dropped}: the other terms cover every combination that has rows.")
        if self.has_uncentred_prior(self.priors):
            notes.append(INTERCEPT_NOTE)
        term = self.predictors[0].coefficients
        if term and term.mean and term.subjects[0].name == INTERCEPT and term.bounds():
            notes.append(f"The prior on Intercept is on the {self.family.link.name} scale. Name it mean if it is not.")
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
        return {name: levels for term in self.coordinates.terms for name, levels in term.groups.items()}

    def axis_labels(self, parameter: str) -> list[Sequence[str]]:
        return [term.labels[parameter] for term in self.coordinates.terms if parameter in term.labels]

    def axis_names(self, parameter: str) -> list[str]:
        terms = (term for predictor in self.predictors for term in predictor.effects if parameter in term.labels)
        return [term.varying.label if term.varying.groups else f"{term.varying.label} bend" for term in terms]

    def _start(self) -> Array:
        return self.coordinates.position(self.coordinates.rough)

    def _likelihood(self, datasets: Array) -> Likelihood:
        if self.past and self.past.columns:  # each data set has its own columns
            return stacked([self._given(y[None], self.past.history(y[None]).at(slice(None))) for y in datasets])
        return self._given(datasets, None)

    def _given(self, datasets: Array, scope: AtRows | None) -> Likelihood:
        row_maps = [predictor.row_map(scope) for predictor in self.predictors]
        return likelihood(self.family, self.outcome.at(datasets[:, None]), row_maps)

    def target(self, datasets: Array) -> Target:
        others = other_starts(self.family, self.outcome.at(datasets), self.coordinates)
        return Target(
            self.coordinates.density(self._likelihood(datasets)),
            np.tile(self._start(), (len(datasets), 1)),
            None if others is None else self.coordinates.position(others),
            acceptance=CAREFUL_ACCEPTANCE if self.groups else USUAL_ACCEPTANCE,
            is_smooth=not self.family.has_edge,
        )

    def mean_columns(self, draw: Parameters) -> tuple[Any, Array]:
        mean, *more_means = (each for each in self.predictors if each.parameter.role is Role.MEAN)
        columns = mean.columns_at(draw)
        if not mean.effects or more_means:
            return columns, np.zeros(0)
        matrices, effects = zip(*(term.standardised(draw) for term in mean.effects), strict=True)
        return sparse.hstack(list(map(sparse.csr_array, (columns, *matrices))), format="csr"), np.concatenate(effects)

    def typical_draw(self, draws: Parameters) -> int:
        """The spreads and shapes count most, since `mean_columns` can make up for the coefficients."""
        coefficients = self.predictors[0].coefficients
        names = coefficients.names if coefficients else []
        distances = (
            off_centre(values) / (len(names) ** 2 + 1 if name in names else 1) for name, values in draws.items()
        )
        return int(np.argmin(sum(distances)))

    def maximum_likelihood(self) -> Parameters:
        if any(predictor.effects for predictor in self.predictors):
            raise InputError("A maximum-likelihood fit is offered only for models without varying effects or smooths.")
        plain = Coordinates(self.predictors, with_priors=False)
        with np.errstate(all="ignore"):
            target = Target(plain.density(self._likelihood(self.y[None])), plain.rough[None])
            return self._completed(plain.parameters(laplace(target).centre[:, 0]))

    def parameters(self, positions: Array) -> Parameters:
        return self._completed(self.coordinates.parameters(positions[:, 0]))

    def _completed(self, parameters: Parameters) -> Parameters:
        """Cutpoints apply at the predictors' means. Other programs print them where all are 0, as Intercept[k]."""
        slopes = self.predictors[0].coefficients
        if self.family.has_intercept or not slopes:
            return parameters
        at_zero = slopes.contribution(parameters, np.eye(1, len(slopes.design.names)))[:, 0]
        uncentred = {f"{INTERCEPT}[{k}]": parameters[name] - at_zero for k, name in enumerate(self.family.ordered, 1)}
        return in_order([parameters, uncentred])

    def predictive(self, parameters: Parameters) -> Predictive:
        if not self.past:
            return RowPredictive(self.family, self.outcome, [each.values(parameters) for each in self.predictors])
        in_rows, draws = [each.in_rows(parameters) for each in self.predictors], len(next(iter(parameters.values())))
        return SeriesPredictive(self.family, self.outcome, self.past, in_rows, draws)

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        return self._completed(self.coordinates.draw_prior(draws, rng))

    def redraw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        redrawn = dict(parameters)
        for term in self.coordinates.terms:
            redrawn |= term.draw_groups(parameters, rng)
        return redrawn

    def describe(self) -> list[str]:
        options = described_options(self.sigma, self.zero_share, self.subset)
        details = [f"{self.family.name}, {self.family.link.name} link", *options]
        return [f"{self.formula} ({', '.join(details)})", *(f"{name} ~ {prior}" for name, prior in self.priors.items())]


def described_options(sigma: str | None, zero_share: str | None, subset: str | None) -> list[str]:
    given = {"spread by": sigma, "zeros by": zero_share, "where": subset}
    return [f"{words} {text}" for words, text in given.items() if text]


def _with_past(family: Family, frame: ModelFrame, y: Outcome) -> tuple[Family, Past | None]:
    earlier = frame.autoregression()
    if earlier is None and not frame.past:
        return family, None
    if y.censoring:
        raise InputError("A censored outcome cannot have lag(), past_sum() or ar(): its earlier values are not known.")
    if earlier is not None:
        if not family.has_additive_errors or y.lower is not None or y.upper is not None:
            able = [name for name, each in FAMILIES.items() if each.has_additive_errors]
            raise InputError(
                f"ar() needs errors that add to the mean: {listing(able)}, with their own link and no trunc(). For "
                f"others, use lag({frame.formula.outcome.source}) as a predictor."
            )
        family = Autoregressive(family, earlier, frame.starts_stationary)
    return family, Past(frame, y, 1 if family.support.has_categories else 0, earlier)
