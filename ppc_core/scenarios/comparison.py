"""The models that can be compared on one data set."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from ppc_core.checks.leave_one_out import has_probabilities
from ppc_core.checks.menu import OF_A_COLUMN, Statistic
from ppc_core.checks.result import Check
from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.plots import Figure
from ppc_core.plots.scales import choose_scale
from ppc_core.plots.summaries import some_replicates
from ppc_core.scenarios.choices import CUSTOM
from ppc_core.scenarios.fields import MODEL_A, MODEL_B
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario


@dataclass(frozen=True)
class Comparison:
    """`rivals` are by key. `left_out` says why the other models are not among them."""

    rivals: dict[str, Scenario]
    left_out: list[str]
    written: str = ""  # the key of the current model, if the visitor wrote it
    refitted: str = ""
    about_priors: str = ""

    @classmethod
    def of(cls, scenario: Scenario, kept: Iterable[ModelChoice] = ()) -> "Comparison":
        """Those with the current model's outcome. They share its groups and predictor, so their checks match."""
        usable, left_out = {}, []
        for key, choice in scenario.models(kept).items():
            rival = replace(scenario, choice=choice, source="posterior")
            try:
                rival.model()
            except InputError as error:
                left_out.append(f"{choice.label} is left out. {error}")
            else:
                usable[key] = rival
        if not usable:
            raise InputError(" ".join(["No model suits these rows.", *left_out[:1]]))
        lead = usable.get(scenario.choice.key) or next(iter(usable.values()))
        outcome, rivals = lead.model().design.name, {}
        for key, rival in usable.items():
            if rival.model().design.name == outcome:
                rivals[key] = replace(rival, by=lead.columns.by, x=lead.columns.x)
        if others := [rival.choice.label for key, rival in usable.items() if key not in rivals]:
            left_out.append(f"Left out, since their outcome is not {outcome}: {'; '.join(others)}.")
        written = lead.choice.key if lead.choice.key.startswith(f"{CUSTOM}-") else ""
        return cls(rivals, left_out, written, about_priors=_about_priors(scenario, rivals))

    def on_shared_rows(self) -> "Comparison":
        """Predictions can be ranked only on the rows that every model can use."""
        models = [rival.sample.model(rival.choice) for rival in self.rivals.values()]
        if all(model.rows.labels.equals(models[0].rows.labels) for model in models):
            return self
        choices = tuple(rival.choice for rival in self.rivals.values())
        rivals = {key: replace(rival, shared_by=choices) for key, rival in self.rivals.items()}
        first = next(iter(rivals.values()))
        refitted = (
            f"The models use different rows, so all are refitted to the {len(first.model().y):,} of "
            f"{first.n:,} rows that they share."
        )
        return replace(self, rivals=rivals, refitted=refitted)

    def rankable(self) -> "Comparison":
        """A density cannot be ranked against a probability, so the largest set of models that count alike stays."""
        alike: dict[bytes, list[str]] = {}
        for key, rival in self.rivals.items():
            model = rival.model()
            alike.setdefault(model.y.tobytes() + has_probabilities(model).tobytes(), []).append(key)
        kept = max(alike.values(), key=len)
        if len(kept) == len(self.rivals):
            return self
        others = "; ".join(rival.choice.label for key, rival in self.rivals.items() if key not in kept)
        reason = f"Not ranked, since they differ in which values are counts, exact zeros or censored: {others}."
        return replace(self, rivals={key: self.rivals[key] for key in kept}, left_out=[*self.left_out, reason])

    def checks(self) -> dict[str, list[Check]]:
        """By label. Each model is checked on the others' predictors too, where it may well fail."""
        of_columns = {
            entry.expression: entry
            for rival in self.rivals.values()
            for entry in rival.columns.menu.values()
            if entry.needs & OF_A_COLUMN
        }
        return {rival.choice.label: rival.checks() + _further(rival, of_columns) for rival in self.rivals.values()}

    @property
    def labels(self) -> dict[str, str]:
        return {key: rival.choice.label for key, rival in self.rivals.items()}

    def pair(self, query: Query) -> list[Scenario]:
        """By default, the first model beside the visitor's own, or else its repair."""
        first, last = next(iter(self.rivals)), next(reversed(self.rivals))
        wishes = (self.written, self.rivals[first].dataset.repair)
        defaults = {MODEL_A: first, MODEL_B: next((key for key in wishes if key in self.rivals and key != first), last)}
        return [self.rivals[query.preference(side, self.rivals, key)] for side, key in defaults.items()]


def _further(rival: Scenario, statistics: Mapping[str, Statistic]) -> list[Check]:
    """Those, by expression, that its menu lacks. A key that means another statistic there gives way to the text."""
    menu = rival.columns.menu
    own = {entry.expression for entry in menu.values()}
    lacking = [
        replace(entry, key=expression) if entry.key in menu else entry
        for expression, entry in statistics.items()
        if expression not in own
    ]
    with suppress(InputError):
        return rival.simulation.further_checks(tuple(lacking))
    checks = []
    for entry in lacking:
        with suppress(InputError):  # its rows may lack a level
            checks += rival.simulation.further_checks((entry,))
    return checks


def _about_priors(scenario: Scenario, rivals: Mapping[str, Scenario]) -> str:
    """Names the relatives that do not share the priors which the visitor chose."""
    reset = [
        relative.label
        for relative in scenario.relatives()
        if relative.priors != scenario.choice.priors
        and relative.key in rivals
        and rivals[relative.key].choice.definition == relative.definition
    ]
    return (
        f"These are on another scale than your priors, so they have the defaults: {'; '.join(reset)}." if reset else ""
    )


def overlays(pair: list[Scenario], scale: str) -> tuple[Figure, str]:
    """Each model's replicates over the data, on one axis that suits both; and how to read them."""
    offer, options = next(iter(pair[0].plots().values())), {}
    if offer.has_scale:
        replicated = [some_replicates(rival.replicates(), 30) for rival in pair]
        options["scale"] = choose_scale(scale, pair[0].replicates().y, *replicated)
    figures = {rival.choice.label: rival.figure(offer.plot, **options) for rival in pair}
    return Figure.beside(figures), offer.plot.reading
