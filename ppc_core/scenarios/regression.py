"""A check of a regression: data, model, sample size and statistic."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ppc_core.checks.leave_one_out import Loo
from ppc_core.checks.menu import MENU, Need, Statistic
from ppc_core.checks.result import Check
from ppc_core.checks.statistics import as_statistic
from ppc_core.errors import InputError
from ppc_core.examples import EXAMPLES
from ppc_core.examples.dataset import USUAL_DIAL, Dataset, ModelChoice
from ppc_core.fitting import Fit
from ppc_core.formatting import sentences
from ppc_core.lazy import lazy
from ppc_core.models.model import Model
from ppc_core.models.regression import Regression
from ppc_core.plots import GALLERY, Figure, Offer, Plot
from ppc_core.replicates import KEPT_CELLS, Replicates
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import BY, DATA, DIAL, FORMULA, SOURCE, STAT, Changes, N, X
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.sample import Columns, Sample
from ppc_core.scenarios.sampling import Sampling
from ppc_core.scenarios.simulation import Simulation
from ppc_core.scenarios.workload import known

LARGE_N = 5000
ROUGH_COUNTS, ROUGH_SHARE = (30, 120, 480, 1920), 1 / 8  # of all replicates, at most
STATISTICS = {entry.key: entry for entry in MENU}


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
    shared_by: tuple[ModelChoice, ...] = ()  # models whose rows it must share

    @classmethod
    def from_query(cls, query: Query, datasets: Mapping[str, Dataset] = EXAMPLES) -> "Scenario":
        dataset = datasets[query.choice(DATA, datasets)]
        if dataset.listed_models:
            choice = choices.listed_model(query, dataset.models)
        elif query.text(FORMULA) and dataset.takes_formulas:
            choice = choices.spelled_model(query, dataset.models[0])
        else:
            choice = dataset.models[0]
        n = query.whole(N, dataset.usual_n, dataset.smallest_n, dataset.largest_n)
        as_given = Sampling.of(dataset.given) if dataset.given else None
        return cls(
            dataset,
            choice,
            n,
            query.number(DIAL) if dataset.truth else USUAL_DIAL,
            as_given.unless_in(query) if as_given else Sampling.from_query(query, large=n > LARGE_N),
            "posterior" if dataset.imported else query.choice(SOURCE),
            query.text(STAT),
            query.text(BY),
            query.text(X),
        )

    @lazy
    def sample(self) -> Sample:
        return Sample(self.dataset, self.n, self.dial, self.sampling.seed, self.shared_by)

    @lazy
    def simulation(self) -> Simulation:
        return Simulation(self.sample, self.choice, self.sampling, self.source)

    @lazy
    def columns(self) -> Columns:
        return self.sample.columns(self.choice, self.by, self.x)

    def model(self) -> Model:
        return self.sample.any_model(self.choice)

    def fit(self) -> Fit:
        return self.simulation.fit()

    def replicates(self) -> Replicates:
        return self.simulation.replicates()

    def loo(self) -> Loo:
        return self.sample.loo(self.choice, self.sampling)

    def figure(self, plot: Plot[Any], **options: object) -> Figure:
        return self.simulation.figure(plot, **options)

    @property
    def fitted(self) -> bool:
        """Whether the replicates come from a fit."""
        return not self.dataset.imported and self.source != "prior"

    @property
    def typed(self) -> bool:
        return bool(self.stat) and self.stat.partition(":")[0] not in STATISTICS

    @property
    def statistic(self) -> Statistic:
        menu = self.columns.menu
        if self.typed:
            return next((entry for entry in menu.values() if entry.expression == self.stat), as_statistic(self.stat))
        key, _, column = self.stat.partition(":")
        if key and self.stat not in menu and not STATISTICS[key].is_template:
            return STATISTICS[key]  # not offered for these data, but asked for by name
        # The key of a predictor's statistic loses its column's name once that column is the chosen one.
        wishes = (
            self.stat,
            key if column in (self.columns.by, self.columns.x) else "",
            self.dataset.statistic,
            self.dataset.exposed_by,
            "max",
            *menu,
        )
        return next(menu[key] for key in wishes if key in menu)

    @property
    def substitution(self) -> str:
        """Says so if the statistic on show is not the one asked for."""
        if not self.stat or self.typed or self.statistic.key in (self.stat, self.stat.partition(":")[0]):
            return ""
        return f"The statistic {self.stat} does not suit these data and this model, so this is {self.statistic.label}."

    def check(self) -> Check:
        return self.check_of(self.statistic)

    def check_of(self, statistic: Statistic) -> Check:
        return self._known_check(statistic) or self.simulation.check(statistic)

    def _known_check(self, statistic: Statistic) -> Check | None:
        """From the table of all statistics where that exists, so that the bulky replicates need not stay cached."""
        table = known(Simulation.checks, self.simulation, self.columns.by, self.columns.x) or ()
        in_table = next((found for found in table if found.statistic == statistic), None)
        return in_table or known(Simulation.check, self.simulation, statistic)

    @property
    def is_slow_to_check(self) -> bool:
        """Whether the check is still to be made, from more replicates than are held."""
        is_large = self.n * self.sampling.draws > KEPT_CELLS and not self.dataset.imported
        return is_large and not self._known_check(self.statistic)

    def sharpening(self) -> Iterator[Check]:
        """A slow check from a few replicates, and then from more. When it ends, the check itself is at hand."""
        for count in ROUGH_COUNTS:
            if count <= ROUGH_SHARE * self.sampling.draws:
                yield self.simulation.rough_check(self.statistic, count)
        if self.statistic in self.columns.menu.values():
            self.checks()  # drawing costs more than all the statistics, so they share one pass
        self.check()

    def checks(self) -> list[Check]:
        """Every statistic on the menu."""
        return self.simulation.checks(self.columns.by, self.columns.x)

    def led_checks(self) -> list[Check]:
        """The one on show, and then the rest of the menu."""
        lead = self.check()
        return [lead, *(found for found in self.checks() if found.statistic != lead.statistic)]

    def plots(self) -> dict[str, Offer]:
        """Those that suit the data. The first shows the whole distribution."""
        offers = {key: GALLERY[key] for key in self.simulation.plots() if key != "statistic" or self.columns.groups}
        return {key: offer for key, offer in offers.items() if self.columns.is_sequence or not offer.needs_sequence}

    def overview_plots(self) -> dict[str, dict[str, str]]:
        """Two plots with their options: the whole distribution, and the one that says most about this check."""
        offers, columns, needs = self.plots(), self.columns, self.statistic.needs
        wishes: list[tuple[str, object, dict[str, str]]] = [
            ("lines", Need.SLOPES in needs, {"by": columns.slopes_by, "x": columns.x}),
            ("autocorrelations", needs & (Need.SEQUENCE | Need.PAST), {}),
            ("survival", True, {}),
            ("ribbon", columns.is_curved, {"x": columns.x}),
            ("groups", columns.by, {"by": columns.by}),
            ("ribbon", True, {"x": columns.x}),
            ("reliability", True, {}),
            ("pit", True, {}),
        ]
        first, *others = offers
        return next({first: {}, key: options} for key, is_wanted, options in wishes if is_wanted and key in others)

    def overview_figures(self) -> dict[str, Figure]:
        return {key: self.figure(GALLERY[key].plot, **options) for key, options in self.overview_plots().items()}

    def prepare_overview(self) -> None:
        """Computes all that it shows."""
        self.checks()
        self.check()
        self.overview_figures()
        if self.simulation.can_be_diagnosed():
            self.simulation.headline()

    @property
    def is_fitted_already(self) -> bool:
        return bool(known(Sample.fit, self.sample, self.choice, self.sampling))

    def relatives(self) -> list[ModelChoice]:
        """For the visitor's own table, which comes with no list of models."""
        if not self.dataset.listed_models and self.dataset.takes_formulas:
            with suppress(InputError):
                model = self.sample.model_without_priors(self.choice)
                found = choices.relatives(self.choice, model, self.sample.families(self.choice.formula))
                return [self._with_fitting_priors(relative, model) for relative in found]
        return []

    def _with_fitting_priors(self, relative: ModelChoice, model: Regression) -> ModelChoice:
        """A prior that was chosen for a slope in metres says nothing of one in log metres."""
        with suppress(InputError):  # it is left out, or says why when it is chosen
            if relative.priors and not model.is_on_scale_of(self.sample.model_without_priors(relative)):
                return self.sample.with_default_priors(relative)
        return relative

    def models(self, kept: Iterable[ModelChoice] = ()) -> choices.Menu:
        """The models on offer, among them those that the visitor has `kept` for an outcome of these data."""
        usable = [choice for choice in kept if self.dataset.listed_models or self.dataset.has_outcome_of(choice)]
        listed = self.dataset.models if self.dataset.given else self.dataset.listed_models
        return choices.menu_of(self.choice, listed, [*usable, *self.relatives()])

    def link_to(self, choice: ModelChoice) -> Changes:
        return choices.link_of(choice, self.dataset.listed_models)

    @property
    def rows(self) -> str:
        """Which rows are on show, in words."""
        dataset = self.dataset
        if dataset.truth:
            return f"{self.n:,} simulated observations, with the dial at {self.dial}."
        if self.n == dataset.largest_n:
            return f"{self.n:,} {dataset.rows_are}."
        if self.sample.is_in_order(self.choice):
            return f"The first {self.n:,} {dataset.rows_are} of {dataset.largest_n:,}."
        return f"{self.n:,} {dataset.rows_are}, drawn at random from {dataset.largest_n:,}."

    def about(self, with_story: bool = True) -> list[str]:
        """The data in words, for a report. Their story gives their flaw away."""
        dataset = self.dataset
        return [
            f"{dataset.title}: {self.rows}",
            dataset.story if with_story and dataset.listed_models else "",
            dataset.credit,
        ]

    @property
    def title(self) -> str:
        """Tells this model and sample from any other of the same data."""
        choice = self.choice
        original = choices.original_of(choice, self.dataset.listed_models)
        details = [
            f"{name} ~ {text}"
            for name, text in choice.priors.items()
            if not original or original.priors.get(name) != text
        ]
        label = choice.label
        if not original and self.dataset.takes_formulas and (choice.name or choice.formula not in label):
            kind = choices.variant(choice, choice.family).label
            label = f"{choice.name} ({kind}: {choice.formula})" if choice.name else f"{kind}: {choice.formula}"
        parts = [f"{label} ({'; '.join(details)})" if details else label, f"n = {self.n:,}"]
        if self.dataset.truth:
            parts.append(f"dial {self.dial}")
        if self.sampling.seed != Sampling.seed:
            parts.append(f"seed {self.sampling.seed}")
        if self.sampling.move != Sampling.move:
            parts.append(f"{self.sampling.move} move")
        return ", ".join(parts)

    @property
    def caption(self) -> str:
        """For a picture that leaves the page."""
        return sentences(f"{self.dataset.title}; {self.title}.", self.replicates().caveat)
