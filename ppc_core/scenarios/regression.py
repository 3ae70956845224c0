"""A check of a regression: data, model, sample size and statistic."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ppc_core.checks.checking import check, check_all
from ppc_core.checks.groups import group_columns, numeric_columns
from ppc_core.checks.leave_one_out import Loo, loo
from ppc_core.checks.result import Check
from ppc_core.checks.statistics import MENU, RAISES, Statistic, as_statistic, suitable_statistics
from ppc_core.examples import EXAMPLES
from ppc_core.examples.dataset import USUAL_DIAL, Dataset, ModelChoice
from ppc_core.fitting import Fit, bootstrap, prior_predictive
from ppc_core.models.families import FAMILIES
from ppc_core.models.regression import Regression
from ppc_core.plots import GALLERY, Figure, Offer, Plot, suitable_plots
from ppc_core.replicates import ModelReplicates, Replicates
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.sampling import Sampling
from ppc_core.scenarios.workload import progress, recall, remember

CUSTOM = "custom"
LARGE_N = 5000
SOURCES = {"posterior": "Posterior", "prior": "Prior", "new_groups": "Posterior, new groups"}
MODEL_KEYS = ("model", "formula", "family", "sigma", "priors")
KEYS = ("data", *MODEL_KEYS, "n", "dial", "stat", "by", "x", "source", "draws", "seed", "move", "budget")


@dataclass(frozen=True)
class Columns:
    """What the data offer to statistics and plots."""

    groups: list[str]
    numbers: list[str]
    by: str
    x: str
    menu: dict[str, Statistic]


@dataclass(frozen=True)
class Scenario:
    """`stat` is a key of the menu or a typed expression. Blank `stat`, `by` and `x` mean the data set's own."""

    dataset: Dataset
    choice: ModelChoice
    n: int
    dial: float = USUAL_DIAL
    sampling: Sampling = field(default_factory=Sampling)
    source: str = "posterior"
    stat: str = ""
    by: str = ""
    x: str = ""

    @classmethod
    def from_query(cls, query: Query, datasets: Mapping[str, Dataset] = EXAMPLES) -> "Scenario":
        dataset = datasets[query.choice("data", datasets)]
        choices = {choice.key: choice for choice in dataset.models}
        if (key := query.choice("model", [*choices, CUSTOM])) == CUSTOM:
            first = dataset.models[0]
            family = query.choice("family", FAMILIES, first.family)
            choice = ModelChoice(
                CUSTOM, "Your formula", query.text("formula", first.formula), family, query.text("sigma")
            )
        else:
            choice = choices[key]
        n = query.number("n", dataset.usual_n, dataset.smallest_n, dataset.largest_n)
        return cls(
            dataset,
            replace(choice, priors={**choice.priors, **edited_priors(query)}),
            n,
            query.number("dial", USUAL_DIAL, 0, 1) if dataset.truth else USUAL_DIAL,
            Sampling.from_query(query, large=n > LARGE_N),
            query.choice("source", SOURCES),
            *(query.text(key) for key in ("stat", "by", "x")),
        )

    @property
    def _model_key(self) -> tuple[object, ...]:
        return self.dataset, self.choice, self.n, self.dial, self.sampling.seed

    @property
    def key(self) -> tuple[object, ...]:
        """All that the replicates depend on. The statistic is not in it, so a new one never refits."""
        return *self._model_key, self.sampling, self.source

    def model(self) -> Regression:
        def build() -> Regression:
            choice, rows = self.choice, self.dataset.rows(self.n, self.dial, self.sampling.seed)
            rows = rows.set_axis(rows.index + 1)  # so that a subsample's rows keep their numbers in the file
            return Regression(choice.formula, rows, choice.family, choice.sigma, choice.priors, self.dataset.units)

        return remember(("model", self._model_key), build)

    def fit(self) -> Fit:
        return remember(("fit", self._model_key, self.sampling), lambda: self.sampling.fit(self.model()))

    @property
    def fitted(self) -> bool:
        """Whether the replicates come from a fit."""
        return not self.dataset.imported and self.source != "prior"

    def replicates(self) -> Replicates:
        def draw() -> ModelReplicates:
            if self.source in ("prior", "bootstrap"):
                simulate = prior_predictive if self.source == "prior" else bootstrap
                return simulate(self.model(), self.sampling.draws, self.sampling.seed)
            if self.source == "plug_in":
                return self.fit().plug_in()
            return self.fit().replicate(new_groups=self.source == "new_groups" and bool(self.model().groups))

        return self.dataset.imported or remember(("replicates", self.key), lambda: draw().hold(progress), cheap=True)

    @cached_property
    def columns(self) -> Columns:
        def survey() -> Columns:
            dataset, subject = self.dataset, self.dataset.imported or self.model()
            groups, numbers = group_columns(subject.design), numeric_columns(subject.design)
            by = next((name for name in (self.by, dataset.by, *groups) if name in groups), "")
            x = next((name for name in (self.x, dataset.x, *numbers) if name in numbers), "")
            return Columns(
                groups, numbers, by, x, suitable_statistics(subject.design, subject.y, by, x, dataset.ordered)
            )

        return remember(("columns", self._model_key, self.by, self.x), survey)

    @property
    def typed(self) -> bool:
        return bool(self.stat) and self.stat not in {entry.key for entry in MENU}

    @property
    def statistic(self) -> Statistic:
        menu = self.columns.menu
        if self.typed:
            return next((entry for entry in menu.values() if entry.expression == self.stat), as_statistic(self.stat))
        wishes = (self.stat, self.dataset.statistic, self.dataset.exposed_by, "max", *menu)
        return next(menu[key] for key in wishes if key in menu)

    def check(self) -> Check:
        return self.check_of(self.statistic)

    def check_of(self, statistic: Statistic) -> Check:
        """From the table of all statistics where that exists, so that the bulky replicates need not stay cached."""
        for found in recall(self._table_key) or ():
            if found.statistic == statistic:
                return found
        return remember(("check", self.key, statistic), lambda: check(self.replicates(), statistic, progress))

    @property
    def _table_key(self) -> tuple[object, ...]:
        return "checks", self.key, self.columns.by, self.columns.x

    def checks(self) -> list[Check]:
        """Every statistic on the menu."""
        menu = self.columns.menu.values()
        return remember(self._table_key, lambda: check_all(self.replicates(), menu, progress=progress))

    def plots(self) -> dict[str, Offer]:
        """Those that suit the data. The first shows the whole distribution."""
        keys = remember(("plots", self.key), lambda: list(suitable_plots(self.replicates())))
        return {key: GALLERY[key] for key in keys if key != "statistic" or self.columns.groups}

    def loo(self) -> Loo:
        return remember(("loo", self._model_key, self.sampling), lambda: loo(self.fit(), progress))

    def figure(self, plot: Plot[Any], **options: object) -> Figure:
        return remember((plot, self.key, options), lambda: plot.figure(self.replicates(), **options))

    def suggestion(self) -> ModelChoice | None:
        """A model to try when the check fails: one with a remedy for this statistic that this model lacks."""
        dataset, statistic = self.dataset, self.statistic
        others = [choice for choice in dataset.models if choice.key != self.choice.key]
        if statistic.key == dataset.exposed_by and dataset.repair != self.choice.key:
            return next((choice for choice in others if choice.key == dataset.repair), None)
        exceeded = {found.statistic.key for found in self.checks() if found.p_value < 0.5}
        wanted = {remedy for remedy in statistic.remedies.split() if RAISES.get(remedy, "") in {*exceeded, ""}}
        wanted -= self.choice.features
        ranked = sorted(others, key=lambda choice: choice.key != dataset.repair)
        return next((choice for choice in ranked if choice.features.intersection(wanted)), None)

    @property
    def about(self) -> list[str]:
        """The data in words, for a report."""
        dataset = self.dataset
        drawn = (
            f"Simulated with the dial at {self.dial}."
            if dataset.truth
            else f"A subsample of {self.n:,} rows." * (self.n < dataset.largest_n)
        )
        return [dataset.title, dataset.story * (not dataset.code), dataset.credit, drawn]

    @property
    def title(self) -> str:
        source = f", {SOURCES[self.source].lower()}" if self.source != "posterior" else ""
        return f"{self.choice.label}, n = {self.n:,}{source}"


def edited_priors(query: Query) -> dict[str, str]:
    try:
        return {str(name): str(text) for name, text in json.loads(query.text("priors", "{}")).items()}
    except (ValueError, AttributeError, RecursionError):
        query.complain("priors", "the model's own")
        return {}
