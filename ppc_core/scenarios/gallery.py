"""The plot that a link asks for. The screen and the exports both get it from here."""

from dataclasses import dataclass

from ppc_core.checks.groups import MOST_GROUPS, Every, split
from ppc_core.checks.menu import Statistic
from ppc_core.language.syntax import parse
from ppc_core.plots import Figure, Offer
from ppc_core.plots.distributions import MOST_HISTOGRAM_GROUPS
from ppc_core.scenarios.fields import EVERY_GROUP, PLOT, SCALE, SECOND, SPLIT
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

GROUPED_PLOTS = ("groups", "statistic", "lines")


@dataclass(frozen=True)
class ChosenPlot:
    scenario: Scenario
    key: str
    split: str
    second: str
    scale: str
    every_group: bool

    @classmethod
    def from_query(cls, scenario: Scenario, query: Query) -> "ChosenPlot":
        columns, key = scenario.columns, query.preference(PLOT, scenario.plots())
        usual = columns.slopes_by if key == "lines" else columns.by
        split = query.preference(SPLIT, columns.groups, usual if key in GROUPED_PLOTS else "")
        contrast = next(
            each for each in ("sd", *columns.menu) if each in columns.menu and each != scenario.statistic.key
        )
        second = query.preference(SECOND, columns.menu, contrast)
        return cls(scenario, key, split, second, query.choice(SCALE), bool(query.text(EVERY_GROUP)))

    @property
    def offer(self) -> Offer:
        return self.scenario.plots()[self.key]

    @property
    def statistic(self) -> Statistic:
        """One that compares the groups says nothing within a group, so the simplest takes its place."""
        return self.scenario.columns.simplest if self.substitution else self.scenario.statistic

    @property
    def substitution(self) -> str:
        asked = self.scenario.statistic
        if "statistic" in self.offer.takes and self.split in parse(asked.expression).names():
            instead = self.scenario.columns.simplest.label.lower()
            return f"{asked.label} cannot be checked within each {self.split}, so this is the {instead}."
        return ""

    @property
    def has_more_groups(self) -> bool:
        """Than the plot shows unless it is asked for all."""
        most = MOST_HISTOGRAM_GROUPS if self.key == "histograms" else MOST_GROUPS
        return bool(self.split) and len(split(self.scenario.replicates().design, Every(self.split))) > most

    @property
    def title(self) -> str:
        title = self.offer.title
        if "statistic" in self.offer.takes:
            title += f": {self.statistic.label}"
        return f"{title}, by {self.split}" if self.split else title

    def figure(self) -> Figure:
        columns = self.scenario.columns
        given = {"x": columns.x, "statistic": self.statistic, "second": columns.menu[self.second]}
        options = {name: given[name] for name in self.offer.takes}
        if self.offer.has_scale:
            options["scale"] = self.scale
        by = Every(self.split) if self.split and self.every_group else self.split
        return self.scenario.figure(self.offer.plot, by=by, **options)
