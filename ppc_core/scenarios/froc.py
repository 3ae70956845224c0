"""A check of a FROC study: study, size, model and discrepancy."""

from collections.abc import Mapping
from dataclasses import dataclass

from ppc_core.checks.chi_square import DISCREPANCIES, ChiSquare, break_down
from ppc_core.examples.studies import STUDIES, StudyExample
from ppc_core.fitting import Fit
from ppc_core.models.froc import SCALINGS, THRESHOLDS, Froc
from ppc_core.models.study import FrocStudy
from ppc_core.plots import Figure
from ppc_core.plots.froc import totals
from ppc_core.replicates import Replicates
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.sampling import Sampling
from ppc_core.scenarios.workload import progress, remember

KEYS = ("study", "lesions", "thresholds", "per", "measure", "draws", "seed", "budget")
FEWEST_LESIONS = 10
LARGE_STUDY = 600  # counts


@dataclass(frozen=True)
class FrocScenario:
    name: str
    example: StudyExample
    study: FrocStudy
    thresholds: str
    per: str
    measure: str
    sampling: Sampling

    @classmethod
    def from_query(cls, query: Query, studies: Mapping[str, StudyExample] = STUDIES) -> "FrocScenario":
        name = query.choice("study", studies)
        example = studies[name]
        lesions = query.number("lesions", example.lesions, min(FEWEST_LESIONS, example.lesions), example.most_lesions)
        study = example.make(lesions, Sampling.from_query(query).seed)
        return cls(
            name,
            example,
            study,
            query.choice("thresholds", THRESHOLDS),
            query.choice("per", SCALINGS),
            query.choice("measure", DISCREPANCIES),
            Sampling.from_query(query, large=study.hits.size > LARGE_STUDY),
        )

    @property
    def key(self) -> tuple[object, ...]:
        """All that the fit depends on."""
        return self.study, self.thresholds, self.per, self.sampling

    def fit(self) -> Fit:
        return remember(("fit", self.key), lambda: self.sampling.fit(Froc(self.study, self.thresholds, self.per)))

    def replicates(self) -> Replicates:
        return remember(("replicates", self.key), lambda: self.fit().replicate().hold(progress), cheap=True)

    def breakdown(self, measure: str | None = None) -> ChiSquare:
        measure = measure or self.measure
        return remember(
            ("breakdown", self.key, measure), lambda: break_down(self.fit(), self.replicates(), measure, progress)
        )

    def totals(self, axis: str) -> Figure:
        return remember(("totals", self.key, self.measure, axis), lambda: totals.figure(self.breakdown(), axis))
