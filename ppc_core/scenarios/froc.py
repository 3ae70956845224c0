"""A check of a FROC study: study, size, model and discrepancy."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from ppc_core.checks.menu import Statistic
from ppc_core.checks.result import Check
from ppc_core.examples.studies import STUDIES, StudyExample
from ppc_core.fitting import Fit
from ppc_core.froc.areas import auc_differences
from ppc_core.froc.chi_square import ChiSquare, break_down
from ppc_core.froc.model import Froc
from ppc_core.froc.study import FrocStudy
from ppc_core.plots import Figure
from ppc_core.plots.froc import totals
from ppc_core.replicates import Replicates
from ppc_core.scenarios.fields import LESIONS, MEASURE, PER, SEED, STUDY, THRESHOLDS
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.sampling import Sampling
from ppc_core.scenarios.workload import progress, shared, shared_briefly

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
    thresholds: str
    per: str
    sampling: Sampling

    @property
    def study(self) -> FrocStudy:
        return _study(self.example, self.lesions, self.sampling.seed)

    @shared
    def fit(self) -> Fit:
        return self.sampling.fit(Froc(self.study, self.thresholds, self.per))

    @shared_briefly
    def replicates(self) -> Replicates:
        return self.fit().replicate().hold(progress)

    @shared
    def breakdown(self, measure: str) -> ChiSquare:
        return break_down(self.fit(), self.replicates(), measure, progress)

    def check(self, statistic: Statistic) -> Check:
        return self.breakdown(statistic.key).check()

    @shared
    def totals(self, measure: str, axis: str) -> Figure:
        return totals.figure(self.breakdown(measure), axis)

    @shared
    def auc_differences(self, axis: str) -> pd.DataFrame:
        return auc_differences(self.fit(), axis)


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
        large = _study(example, lesions, query.whole(SEED)).hits.size > LARGE_STUDY
        sampling = Sampling.from_query(query, large)
        simulation = FrocSimulation(example, lesions, query.choice(THRESHOLDS), query.choice(PER), sampling)
        return cls(name, simulation, query.choice(MEASURE))

    @property
    def study(self) -> FrocStudy:
        return self.simulation.study

    def fit(self) -> Fit:
        return self.simulation.fit()

    def breakdown(self) -> ChiSquare:
        return self.simulation.breakdown(self.measure)

    @property
    def size(self) -> str:
        """How much of the study is on show, in words."""
        example, study = self.simulation.example, self.study
        size = f"{study.n_lesions:,} lesions"
        if study.n_images:
            size += f" in {study.n_images:,} images"
        if example.is_real and study.n_lesions < example.lesions:
            return f"{size}, thinned at random from {example.lesions:,} lesions."
        return f"{size}."

    @property
    def caption(self) -> str:
        """For a picture that leaves the page."""
        simulation = self.simulation
        return f"{simulation.example.title}; {simulation.thresholds} thresholds; {self.size}"
