"""Shared results of a model's replicates. Each is keyed by its arguments alone, so none can go stale."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ppc_core.checks.checking import check, check_all, compare_all, require_defined
from ppc_core.checks.menu import Need, Statistic
from ppc_core.checks.result import Check
from ppc_core.diagnosis.result import Diagnosis
from ppc_core.diagnosis.search import diagnose, obstacle
from ppc_core.examples.dataset import ModelChoice
from ppc_core.fitting import Fit, bootstrap, prior_predictive
from ppc_core.plots import Figure, Plot, suitable_plots
from ppc_core.plots.demos import Steps
from ppc_core.replicates import ModelReplicates, Replicates
from ppc_core.scenarios.sample import Sample
from ppc_core.scenarios.sampling import Sampling
from ppc_core.scenarios.workload import shared, shared_briefly


@dataclass(frozen=True)
class Simulation:
    """All that the replicates depend on. The statistic is no part of it, so a new one never refits."""

    sample: Sample
    choice: ModelChoice
    sampling: Sampling
    source: str

    def fit(self) -> Fit:
        return self.sample.fit(self.choice, self.sampling)

    @property
    def replicates_seed(self) -> int | None:
        """That of replicates from Python, until the visitor samples otherwise. None stands for the fit's."""
        given = self.sample.dataset.given
        return given.replicates_seed if given and self.sampling == Sampling.of(given) else None

    def replicates(self) -> Replicates:
        return self.sample.dataset.imported or self._drawn()

    @shared_briefly
    def _drawn(self) -> ModelReplicates:
        model, draws, seed = self.sample.any_model(self.choice), self.sampling.draws, self.sampling.seed
        if self.source == "prior":
            return prior_predictive(model, draws, seed).hold()
        if self.source == "bootstrap":
            return bootstrap(model, draws, seed).hold()
        if self.source == "plug_in":
            return self.fit().plug_in().hold()
        new_groups = self.source == "new_groups" and bool(model.groups)
        return self.fit().replicate(self.replicates_seed, new_groups).hold()

    @shared
    def check(self, statistic: Statistic) -> Check:
        return check(self.replicates(), statistic)

    @shared
    def rough_check(self, statistic: Statistic, count: int) -> Check:
        """From only `count` replicates, to look at while all of them are drawn."""
        replicates = self._drawn()
        few = replicates.twins(np.linspace(0, replicates.draws - 1, count).astype(int))
        return require_defined(compare_all(few, [statistic]), statistic)

    @shared
    def checks(self, by: str, x: str) -> list[Check]:
        """Every statistic on the menu."""
        return check_all(self.replicates(), self.sample.columns(self.choice, by, x).menu.values())

    @shared
    def further_checks(self, statistics: tuple[Statistic, ...]) -> list[Check]:
        return check_all(self.replicates(), statistics) if statistics else []

    @shared
    def can_be_diagnosed(self) -> bool:
        return not obstacle(self.replicates())

    @shared_briefly
    def diagnosis(self) -> Diagnosis:
        """Its findings hold on to the replicates."""
        return diagnose(self.replicates(), self.sample.dataset.ordered)

    @shared
    def headline(self) -> tuple[str, bool]:
        """The diagnosis in a line, and whether it found anything."""
        return self.diagnosis().headline, bool(self.diagnosis().findings)

    @shared
    def plots(self) -> list[str]:
        return list(suitable_plots(self.replicates()))

    @shared
    def figure(self, plot: Plot[Any], **options: object) -> Figure:
        return plot.figure(self.replicates(), **options)

    @shared
    def steps(self, statistic: Statistic, x: str) -> Steps:
        replicates = self.replicates()
        order_matters = replicates.design.kind == "binary" or bool(statistic.needs & (Need.SEQUENCE | Need.PAST))
        return Steps.of(
            replicates, self.check(statistic), x, self.sample.columns(self.choice, "", x).is_sequence and order_matters
        )
