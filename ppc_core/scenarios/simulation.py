"""Shared results of a regression. Each is keyed by its arguments alone, so none can go stale."""

from dataclasses import dataclass, replace
from typing import Any

from ppc_core.checks.checking import check, check_all
from ppc_core.checks.groups import group_columns, numeric_columns
from ppc_core.checks.leave_one_out import Loo, loo
from ppc_core.checks.menu import Need, Statistic
from ppc_core.checks.result import Check
from ppc_core.checks.statistics import suitable_statistics
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.fitting import Fit, bootstrap, prior_predictive
from ppc_core.models.regression import Regression
from ppc_core.plots import Figure, Plot, suitable_plots
from ppc_core.plots.demos import Steps
from ppc_core.replicates import ModelReplicates, Replicates
from ppc_core.scenarios.sampling import Sampling
from ppc_core.scenarios.workload import progress, shared, shared_briefly


@dataclass(frozen=True)
class Columns:
    """What the data offer to statistics and plots."""

    groups: list[str]
    numbers: list[str]
    by: str
    x: str
    menu: dict[str, Statistic]


@dataclass(frozen=True)
class Sample:
    """Which rows are fitted. Those with a missing value in any of the columns `complete` are not."""

    dataset: Dataset
    n: int
    dial: float
    seed: int
    complete: tuple[str, ...] = ()

    def model_without_priors(self, choice: ModelChoice) -> Regression:
        """It can be built even while a prior is mistyped."""
        return self._built(replace(choice, priors={}))

    @shared
    def _built(self, choice: ModelChoice) -> Regression:
        rows = self.dataset.rows(self.n, self.dial, self.seed)
        rows = rows.dropna(subset=list(self.complete)) if self.complete else rows
        return Regression(choice.formula, rows, choice.family, choice.sigma, units=self.dataset.units)

    def priors_in_use(self, choice: ModelChoice) -> dict[str, str]:
        """A model keeps the priors of parameters that it has lost, in case they come back."""
        if not choice.priors:
            return {}
        unused = self.model_without_priors(choice).unused_priors(choice.priors)
        return {name: text for name, text in choice.priors.items() if name not in unused}

    @shared
    def model(self, choice: ModelChoice) -> Regression:
        return self.model_without_priors(choice).with_priors(self.priors_in_use(choice))

    @shared
    def fit(self, choice: ModelChoice, sampling: Sampling) -> Fit:
        return sampling.fit(self.model(choice))

    @shared
    def loo(self, choice: ModelChoice, sampling: Sampling) -> Loo:
        return loo(self.fit(choice, sampling), progress)

    @shared
    def columns(self, choice: ModelChoice, by: str, x: str) -> Columns:
        """Where `by` or `x` is blank or unfit, the data set's own takes its place."""
        dataset = self.dataset
        subject = dataset.imported or self.model_without_priors(choice)
        groups, numbers = group_columns(subject.design), numeric_columns(subject.design)
        by = next((name for name in (by, dataset.by, *groups) if name in groups), "")
        x = next((name for name in (x, dataset.x, *numbers) if name in numbers), "")
        return Columns(groups, numbers, by, x, suitable_statistics(subject.design, subject.y, by, x, dataset.ordered))


@dataclass(frozen=True)
class Simulation:
    """All that the replicates depend on. The statistic is no part of it, so a new one never refits."""

    sample: Sample
    choice: ModelChoice
    sampling: Sampling
    source: str

    def fit(self) -> Fit:
        return self.sample.fit(self.choice, self.sampling)

    def replicates(self) -> Replicates:
        return self.sample.dataset.imported or self._drawn()

    @shared_briefly
    def _drawn(self) -> ModelReplicates:
        model, draws, seed = self.sample.model(self.choice), self.sampling.draws, self.sampling.seed
        if self.source == "prior":
            return prior_predictive(model, draws, seed).hold(progress)
        if self.source == "bootstrap":
            return bootstrap(model, draws, seed).hold(progress)
        if self.source == "plug_in":
            return self.fit().plug_in().hold(progress)
        return self.fit().replicate(new_groups=self.source == "new_groups" and bool(model.groups)).hold(progress)

    @shared
    def check(self, statistic: Statistic) -> Check:
        return check(self.replicates(), statistic, progress)

    @shared
    def checks(self, by: str, x: str) -> list[Check]:
        """Every statistic on the menu."""
        return check_all(self.replicates(), self.sample.columns(self.choice, by, x).menu.values(), progress=progress)

    @shared
    def further_checks(self, statistics: tuple[Statistic, ...]) -> list[Check]:
        return check_all(self.replicates(), statistics, progress=progress) if statistics else []

    @shared
    def plots(self) -> list[str]:
        return list(suitable_plots(self.replicates()))

    @shared
    def figure(self, plot: Plot[Any], **options: object) -> Figure:
        return plot.figure(self.replicates(), **options)

    @shared
    def steps(self, statistic: Statistic, x: str) -> Steps:
        replicates = self.replicates()
        order_matters = replicates.design.kind == "binary" or Need.SEQUENCE in statistic.needs
        return Steps.of(replicates, self.check(statistic), x, self.sample.dataset.ordered and order_matters)
