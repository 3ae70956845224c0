"""Mystery data: a case number gives a data set with one hidden flaw, or none."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ppc_core.checks.result import Check
from ppc_core.examples import EXAMPLES
from ppc_core.examples.dataset import Dataset
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.workload import shared
from ppc_core.streams import Stream, stream

ROWS = 250
NONE = "No flaw"
# Heavy tails and outliers share an answer, since no check can tell them apart.
ANSWERS = {
    "heavy_tails": "Heavy tails or outliers",
    "outliers": "Heavy tails or outliers",
    "skew": "Skew",
    "unequal_spread": "Unequal spread",
    "curve": "A missed curve",
    "overdispersion": "Overdispersion",
    "extra_zeros": "Extra zeros",
    "autocorrelation": "Autocorrelation",
}


@dataclass(frozen=True)
class Case:
    """`dataset` gives nothing away. `origin` is the simulated example that it came from."""

    dataset: Dataset
    origin: Dataset
    flawed: bool

    @property
    def answer(self) -> str:
        return ANSWERS[self.origin.key] if self.flawed else NONE

    @property
    def options(self) -> list[str]:
        """The flaws that such an outcome could have."""
        family = self.origin.models[0].family
        return [*dict.fromkeys(text for key, text in ANSWERS.items() if EXAMPLES[key].models[0].family == family), NONE]

    def scenario(self, query: Query | None = None) -> Scenario:
        return Scenario.from_query(query or Query({}), {self.dataset.key: self.dataset})

    def alarms(self) -> list[Check]:
        """The checks that raise doubt, the one aimed at the flaw first."""
        raised = [found for found in self.scenario().checks() if found.verdict in ("doubtful", "failure")]
        return sorted(raised, key=lambda found: found.statistic.key != self.origin.exposed_by)

    @property
    def explanation(self) -> str:
        if self.flawed:
            return self.origin.story.partition(" At dial")[0]
        return "The model made these data. Among so many checks, one or two may raise doubt by chance."

    @property
    def is_fair(self) -> bool:
        """A flaw makes the check aimed at it fail; without one, no check fails."""
        failed = [found.statistic.key for found in self.alarms() if found.verdict == "failure"]
        return self.origin.exposed_by in failed if self.flawed else not failed


def _draw(origin: Dataset, flawed: bool, rng: np.random.Generator) -> Case:
    table = origin.rows(ROWS, rng.uniform(0.6, 1) * flawed, int(rng.integers(2**32)))
    if origin.models[0].family == "normal":
        # A new level, slope and scale, so that none of them hints at the flaw.
        errors = table["y"] - np.polyval(np.polyfit(table["x"], table["y"], 1), table["x"])
        table["y"] = rng.uniform(1, 9) * (
            rng.uniform(15, 40) + rng.uniform(-0.2, 0.2) * table["x"] + errors / errors.std()
        )
    story = f"Simulated data: {ROWS} observations of y and x, in time order."
    dataset = replace(
        origin,
        key="mystery",
        title="Mystery data",
        story=story,
        models=origin.models[:1],
        table=table,
        truth=None,
        statistic="mean",
        exposed_by="",
        repair="",
        limit="",
    )
    return Case(dataset, origin, flawed)


@shared
def case(number: int) -> Case:
    """Cases are dealt from shuffled decks, so that any ten in a row bring variety."""
    deck = [*((key, True) for key in ANSWERS), ("curve", False), ("extra_zeros", False)]
    shuffle, place = divmod(number - 1, len(deck))
    key, flawed = deck[stream(Stream.MYSTERY_ORDER, shuffle).permutation(len(deck))[place]]
    origin, rng = EXAMPLES[key], stream(Stream.MYSTERY_DATA, number)
    return next(drawn for _ in count() if (drawn := _draw(origin, flawed, rng)).is_fair)
