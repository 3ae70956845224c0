"""Every FROC model of one study, checked and then ranked."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any

import pandas as pd

from ppc_core.checks.leave_one_out import Loo, compare, loo
from ppc_core.checks.result import REASONABLE, Check
from ppc_core.errors import InputError
from ppc_core.formatting import sentences
from ppc_core.froc.counts import TERMS
from ppc_core.froc.model import KINDS, model_name, suitable_thresholds
from ppc_core.scenarios.experiments import Experiment
from ppc_core.scenarios.froc import FrocScenario, FrocSimulation
from ppc_core.scenarios.workload import shared


@dataclass(frozen=True)
class FrocComparison:
    """By the models' names, in the order of the menus. Text stands for a refusal, and None for work to come."""

    checks: dict[str, list[Check] | str | None]  # of the hits, the false alarms and the total
    scores: dict[str, Loo | str | None]

    @property
    def ranking(self) -> pd.DataFrame | None:
        """Once all are scored, since the best is not known before."""
        scored = {name: score for name, score in self.scores.items() if isinstance(score, Loo)}
        return compare(scored) if scored and None not in self.scores.values() else None

    @property
    def conclusion(self) -> str:
        ranking = self.ranking
        if ranking is None or len(ranking) < 2:
            return ""
        best, *others = ranking.index
        close = [name for name in others if -ranking["difference"][name] < 2 * ranking["difference se"][name]]
        rivals = f"Not clearly worse: {'; '.join(close)}." if close else "All others are clearly worse."
        found = self.checks[best]
        fails = isinstance(found, list) and found[-1].p_value < REASONABLE
        return sentences(f"Best at predicting: {best}.", rivals, "Even the best fails its check." if fails else "")


@shared
def _checks(simulation: FrocSimulation, measure: str) -> list[Check] | str:
    try:
        chi = simulation.breakdown(measure)
    except InputError as error:
        return str(error)
    return [*(chi.check(term=term) for term in TERMS), chi.check()]


@shared
def _score(simulation: FrocSimulation) -> Loo | str:
    try:
        return loo(simulation.fit())
    except InputError as error:
        return str(error)


def rivals(scenario: FrocScenario) -> dict[str, FrocSimulation]:
    """All the models that suit its study, by name."""
    return {
        model_name(kind, thresholds): replace(scenario.simulation, kind=kind, thresholds=thresholds)
        for kind in KINDS
        for thresholds in suitable_thresholds(scenario.study)
    }


def froc_comparison(scenario: FrocScenario) -> Experiment:
    models = rivals(scenario)
    jobs: list[partial[Any]] = [partial(_checks, simulation, scenario.measure) for simulation in models.values()]
    jobs += [partial(_score, simulation) for simulation in models.values()]

    def combine(results: list[Any]) -> FrocComparison:
        checks, scores = results[: len(models)], results[len(models) :]
        return FrocComparison(dict(zip_longest(models, checks)), dict(zip_longest(models, scores)))

    return Experiment(jobs, combine)
