"""Shared results of some rows: their models, fits and columns. Each is keyed by its arguments alone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppc_core.checks.groups import group_columns, numeric_columns, slopes_by
from ppc_core.checks.leave_one_out import Loo, loo
from ppc_core.checks.menu import Statistic
from ppc_core.checks.statistics import suitable_statistics
from ppc_core.errors import InputError
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.fitting import Fit
from ppc_core.models.curves import curve_parameters
from ppc_core.models.families import FAMILIES
from ppc_core.models.formulas.formula import PAST, Formula, right_side, sides
from ppc_core.models.formulas.lags import shifted_columns
from ppc_core.models.model import Model
from ppc_core.models.regression import Regression
from ppc_core.models.suiting import suggested_family, suitable_families
from ppc_core.scenarios import choices
from ppc_core.scenarios.sampling import Sampling
from ppc_core.scenarios.workload import shared


@dataclass(frozen=True)
class Columns:
    """What the data offer to statistics and plots."""

    groups: list[str]
    numbers: list[str]
    by: str
    x: str
    menu: dict[str, Statistic]
    slopes_by: str  # groups within which a predictor varies
    is_sequence: bool
    is_curved: bool

    @property
    def simplest(self) -> Statistic:
        """The mean or, for labels, the share of the first."""
        return self.menu.get("mean") or self.menu["share"]


@dataclass(frozen=True)
class Sample:
    """Which rows are fitted. Models that must be ranked use only the rows that all of `shared_by` can."""

    dataset: Dataset
    n: int
    dial: float
    seed: int
    shared_by: tuple[ModelChoice, ...] = ()
    in_order: bool = False

    def model_without_priors(self, choice: ModelChoice) -> Regression:
        """It can be built even while a prior is mistyped, unless a nonlinear formula rests on that prior."""
        return self._built(self.with_default_priors(choice))

    def with_default_priors(self, choice: ModelChoice) -> ModelChoice:
        """The parameters of a nonlinear formula have none, so they keep theirs."""
        needed = self.curve_parameters(choice)
        return replace(choice, priors={name: text for name, text in choice.priors.items() if name in needed})

    def curve_parameters(self, choice: ModelChoice) -> list[str]:
        if not choice.nonlinear:
            return []
        return curve_parameters(sides(choice.formula)[1], self._all_rows)

    @property
    def _all_rows(self) -> pd.DataFrame:
        table = self.dataset.table
        return self.dataset.rows(self.n, self.dial, self.seed) if table is None else table

    @shared
    def _built(self, choice: ModelChoice) -> Regression:
        in_order, only = self.is_in_order(choice), None
        if self.shared_by:
            alone = replace(self, shared_by=(), in_order=in_order)
            only = np.all([alone.model_without_priors(each).used for each in self.shared_by], axis=0)
        rows, units = self.dataset.rows(self.n, self.dial, self.seed, in_order), self.dataset.units
        if only is None and self.dataset.only is not None:
            only = np.asarray(self.dataset.only)[rows.index]
        return Regression(choice.formula, rows, priors=choice.priors, units=units, only=only, **choice.options)

    def is_in_order(self, choice: ModelChoice) -> bool:
        """Whether a smaller sample is the first rows. A random one would tear a model's lags apart."""
        if self.dataset.ordered or self.in_order:
            return True
        if self.n == self.dataset.largest_n or not self.dataset.takes_formulas:
            return False
        return any(_follows_rows(self.dataset, replace(each, priors={})) for each in (choice, *self.shared_by))

    @shared
    def families(self, formula: str) -> list[str]:
        """Those that suit the outcome."""
        try:
            return suitable_families(Formula.left_of(formula), self._all_rows)
        except InputError:  # the model's own message says why
            return list(FAMILIES)

    @shared
    def suggested_family(self, formula: str) -> str:
        try:
            return suggested_family(Formula.left_of(formula), self._all_rows)
        except InputError:
            return ""

    def with_formula(self, choice: ModelChoice, formula: str) -> ModelChoice:
        """The family follows the outcome, unless the visitor chose one that still suits it."""
        suggested, edited = self.suggested_family(formula), replace(choice, formula=formula)
        was_chosen = choice.family != self.suggested_family(choice.formula)
        if not suggested or (was_chosen and choice.family in self.families(formula)):
            return edited
        return choices.with_family(edited, suggested)

    def priors_in_use(self, choice: ModelChoice) -> dict[str, str]:
        """A model keeps the priors of parameters that it has lost, in case they come back."""
        if not choice.priors:
            return {}
        unused = self.model_without_priors(choice).unused_priors(choice.priors)
        return {name: text for name, text in choice.priors.items() if name not in unused}

    @shared
    def model(self, choice: ModelChoice) -> Regression:
        return self.model_without_priors(choice).with_priors(self.priors_in_use(choice))

    def any_model(self, choice: ModelChoice) -> Model:
        """A custom one from Python, or else the regression."""
        return self.dataset.custom or self.model(choice)

    @shared
    def fit(self, choice: ModelChoice, sampling: Sampling) -> Fit:
        """A fit from Python stands for itself, until something changes that it depends on."""
        dataset, given = self.dataset, self.dataset.given
        if given and given.fit and sampling == Sampling.of(given):
            is_whole = self.n == dataset.largest_n and not self.shared_by
            if is_whole and choice.definition == dataset.models[0].definition:
                return replace(given.fit, model=self.any_model(choice))  # whose rows have its rivals' labels
        return sampling.fit(self.any_model(choice))

    @shared
    def loo(self, choice: ModelChoice, sampling: Sampling) -> Loo:
        return loo(self.dataset.imported or self.fit(choice, sampling))

    @shared
    def columns(self, choice: ModelChoice, by: str, x: str) -> Columns:
        """Where `by` or `x` is blank or unfit, the data set's own takes its place."""
        dataset = self.dataset
        subject = dataset.imported or dataset.custom or self.model_without_priors(choice)
        groups, numbers = group_columns(subject.design), numeric_columns(subject.design)
        by = next((name for name in (by, dataset.by, *groups) if name in groups), "")
        x = next((name for name in (x, dataset.x, *numbers) if name in numbers), "")
        design = subject.design
        menu = suitable_statistics(design, subject.y, by, x, dataset.ordered)
        is_sequence = dataset.ordered or design.series is not None
        return Columns(groups, numbers, by, x, menu, slopes_by(design, by), is_sequence, design.is_curved)


@shared
def _follows_rows(dataset: Dataset, choice: ModelChoice) -> bool:
    """Whether it has lag(), past_sum() or ar(), or a column that is its outcome shifted."""
    assert dataset.table is not None
    try:
        trees = [
            sides(choice.formula)[1],
            *(right_side(text, "It") for text in (choice.sigma, choice.zero_share) if text),
        ]
        if any(node.is_call(*PAST, "ar") for tree in trees for node in tree.walk()):
            return True
        names = [name for tree in trees for name in tree.names() if name in dataset.table]
        with np.errstate(all="ignore"):
            return bool(shifted_columns(dataset.table, Formula.left_of(choice.formula).outcome, names))
    except InputError:  # building the model will say why
        return False
