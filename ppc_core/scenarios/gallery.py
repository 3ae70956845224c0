"""The plot that a link asks for. The screen and the exports both get it from here."""

from dataclasses import dataclass

from ppc_core.plots import Figure, Offer
from ppc_core.scenarios.fields import PLOT, SECOND, SPLIT
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

GROUPED_PLOTS = ("groups", "statistic")


@dataclass(frozen=True)
class ChosenPlot:
    scenario: Scenario
    key: str
    split: str
    second: str

    @classmethod
    def from_query(cls, scenario: Scenario, query: Query) -> "ChosenPlot":
        columns, key = scenario.columns, query.preference(PLOT, scenario.plots())
        split = query.preference(SPLIT, columns.groups, columns.by if key in GROUPED_PLOTS else "")
        contrast = "sd" if scenario.statistic.key != "sd" and "sd" in columns.menu else "mean"
        return cls(scenario, key, split, query.preference(SECOND, columns.menu, contrast))

    @property
    def offer(self) -> Offer:
        return self.scenario.plots()[self.key]

    @property
    def title(self) -> str:
        title = self.offer.title
        if "statistic" in self.offer.takes:
            title += f": {self.scenario.statistic.label}"
        return f"{title}, by {self.split}" if self.split else title

    def figure(self) -> Figure:
        scenario = self.scenario
        given = {"x": scenario.columns.x, "statistic": scenario.statistic, "second": scenario.columns.menu[self.second]}
        return scenario.figure(self.offer.plot, by=self.split, **{name: given[name] for name in self.offer.takes})
