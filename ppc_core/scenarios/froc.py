"""A check of a FROC study: study, size, model and discrepancy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ppc_core.checks.menu import Statistic
from ppc_core.checks.result import Check
from ppc_core.examples.studies import STUDIES, StudyExample
from ppc_core.fitting import Fit
from ppc_core.froc.areas import Areas
from ppc_core.froc.chi_square import DECISIVE, ChiSquare, break_down, first_misfit
from ppc_core.froc.model import Froc, model_name, next_to_try, suitable_thresholds
from ppc_core.froc.study import FrocStudy
from ppc_core.plots import Figure
from ppc_core.plots.figure import Plot
from ppc_core.replicates import Replicates
from ppc_core.scenarios.fields import KIND, LESIONS, MEASURE, PER, SEED, STUDY, THRESHOLDS
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.sampling import Sampling
from ppc_core.scenarios.workload import shared, shared_briefly

FEWEST_LESIONS = 10
LARGE_STUDY = 600  # counts


@shared
def _study(example: StudyExample, lesions: int, seed: int) -> FrocStudy:
    return example.make(lesions, seed)


@dataclass(frozen=True)
class FrocSimulation:
    """All that the fit depends on."""

    example: StudyExample
    lesions: int
    kind: str
    thresholds: str
    per: str
    sampling: Sampling

    @property
    def study(self) -> FrocStudy:
        return _study(self.example, self.lesions, self.sampling.seed)

    @shared
    def fit(self) -> Fit:
        return self.sampling.fit(Froc(self.study, self.thresholds, self.per, self.kind))

    @shared_briefly
    def replicates(self) -> Replicates:
        return self.fit().replicate().hold()

    def breakdown(self, measure: str) -> ChiSquare:
        """The page asks for the decisive ones together, and they cost less that way."""
        return self._breakdowns(DECISIVE if measure in DECISIVE else (measure,))[measure]

    @shared
    def _breakdowns(self, measures: tuple[str, ...]) -> dict[str, ChiSquare]:
        return break_down(self.fit(), self.replicates(), measures)

    def check(self, statistic: Statistic) -> Check:
        return self.breakdown(statistic.key).check()

    @shared
    def areas(self, axis: str) -> Areas:
        return Areas.of(self.fit(), axis)

    @shared
    def figure(self, plot: Plot[Any], **options: object) -> Figure:
        return plot.figure(self.fit(), **options)


@dataclass(frozen=True)
class FrocScenario:
    name: str
    simulation: FrocSimulation
    measure: str

    @classmethod
    def from_query(cls, query: Query, studies: Mapping[str, StudyExample] = STUDIES) -> "FrocScenario":
        name = query.choice(STUDY, studies)
        example = studies[name]
        lesions = query.whole(LESIONS, example.lesions, min(FEWEST_LESIONS, example.lesions), example.most_lesions)
        study = _study(example, lesions, query.whole(SEED))
        thresholds = thresholds_for(study, query)
        # Among the many parameters of separate thresholds, a short run always leaves some R-hat too high.
        sampling = Sampling.from_query(query, study.hits.size > LARGE_STUDY and thresholds != "separate")
        simulation = FrocSimulation(example, lesions, query.choice(KIND), thresholds, query.choice(PER), sampling)
        return cls(name, simulation, query.choice(MEASURE))

    @property
    def study(self) -> FrocStudy:
        return self.simulation.study

    def fit(self) -> Fit:
        return self.simulation.fit()

    def breakdown(self) -> ChiSquare:
        return self.simulation.breakdown(self.measure)

    def misfit(self) -> ChiSquare | None:
        return first_misfit(self.simulation.breakdown, self.measure)

    def next_to_try(self) -> tuple[str, str] | None:
        return next_to_try(self.study, self.simulation.kind, self.simulation.thresholds)

    @property
    def model_name(self) -> str:
        return model_name(self.simulation.kind, self.simulation.thresholds)

    @property
    def size(self) -> str:
        """How much of the study is on show, as a sentence."""
        return f"{self.study.size.capitalize()}."

    @property
    def caption(self) -> str:
        """For a picture that leaves the page."""
        return f"{self.simulation.example.title}. {self.model_name}. {self.size}"


def thresholds_for(study: FrocStudy, query: Query) -> str:
    """A choice that this study has no use for gives way to the one that means the same."""
    chosen, suitable = query.choice(THRESHOLDS), suitable_thresholds(study)
    return chosen if chosen in suitable else suitable[-1]
