"""The numbers that a lesson can quote. Each is computed from the values of a link."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ppc_core.checks.calibration import Calibration
from ppc_core.checks.result import Check, flagged
from ppc_core.formatting import number
from ppc_core.froc.chi_square import ChiSquare
from ppc_core.plots.demos import width_ratio
from ppc_core.scenarios import experiments
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

CALIBRATION_DATASETS = 150
FALSE_ALARM_DATASETS = 50  # fewer, since every statistic is checked on each
Reading = tuple[float, str]  # the value, and how it reads
Quantity = Callable[[Query], Reading]


def calibration(scenario: Scenario) -> Calibration:
    return experiments.calibration(scenario, [scenario.stat], CALIBRATION_DATASETS).result()


def calibration_of_all(scenario: Scenario) -> Calibration:
    return experiments.calibration(scenario, list(scenario.columns.menu), FALSE_ALARM_DATASETS).result()


def _of_check(read: Callable[[Check], Reading]) -> Quantity:
    return lambda query: read(Scenario.from_query(query).check())


def _plain(measure: Callable[[Scenario], float], form: Callable[[float], str] = number) -> Quantity:
    return lambda query: ((value := measure(Scenario.from_query(query))), form(value))


def _of_study(measure: Callable[[ChiSquare], float]) -> Quantity:
    return lambda query: ((value := float(measure(FrocScenario.from_query(query).breakdown()))), number(value))


def _p(found: Check) -> Reading:
    return found.p_value, found.p_short


def _calibrated_p(scenario: Scenario) -> float:
    return calibration(scenario).calibrated(scenario.statistic.label)[0]


def calibration_in_words(scenario: Scenario) -> str:
    calibrated, error = calibration(scenario).calibrated(scenario.statistic.label)
    own = f"These data give p {scenario.check().p_relation}."
    if np.isnan(calibrated):
        return f"{own} It barely varies between data sets, so it cannot be calibrated."
    return f"{own} Calibrated, that is {calibrated:.2f} ± {error:.2f}."


def _share_with_an_alarm(scenario: Scenario) -> float:
    refits = calibration_of_all(scenario).refits
    return float(flagged(refits.p[refits.converged]).any(axis=1).mean())


def _alarms(scenario: Scenario) -> int:
    return sum(found.verdict in ("doubtful", "failure") for found in scenario.checks())


def _diagnosis_p(query: Query) -> Reading:
    found = Scenario.from_query(query).simulation.diagnosis()
    return found.p_value, found.p_text.removeprefix("p ").removeprefix("= ")


QUANTITIES: dict[str, Quantity] = {
    "p": _of_check(_p),
    "observed": _of_check(lambda found: (found.typical_observed, found.observed_text)),
    "replicated": _of_check(lambda found: (float(np.nanmedian(found.replicated)), found.interval_text)),
    "lowest": _of_check(lambda found: (found.interval[0], found.show(found.interval[0]))),
    "highest": _of_check(lambda found: (found.interval[1], found.show(found.interval[1]))),
    "mcse": _of_check(lambda found: (found.mcse, f"{found.mcse:.3f}")),
    "higher": _of_check(lambda found: (found.p_greater, f"{found.p_greater:.1%}")),
    "tied": _of_check(lambda found: (found.p_equal, f"{found.p_equal:.1%}")),
    "n": _plain(lambda scenario: scenario.n),
    "draws": _plain(lambda scenario: scenario.replicates().draws),
    "ess": _plain(lambda scenario: scenario.fit().diagnostics.min_ess, "{:,.0f}".format),
    "checks": _plain(lambda scenario: len(scenario.checks())),
    "alarms": _plain(_alarms),
    "diagnosis_p": _diagnosis_p,
    "widening": _plain(
        lambda each: width_ratio(each.check(), replace(each, source="plug_in").check()), "{:.2f}".format
    ),
    "bootstrap_p": lambda query: _p(replace(Scenario.from_query(query), source="bootstrap").check()),
    "flagged": _plain(lambda scenario: calibration(scenario).refits.flag_rate(0)[0], "{:.0%}".format),
    "any_flagged": _plain(_share_with_an_alarm, "{:.0%}".format),
    "calibrated_p": _plain(_calibrated_p, "{:.2f}".format),
    "froc_lesions": lambda query: ((lesions := FrocScenario.from_query(query).study.n_lesions), f"{lesions:,}"),
    "froc_p": lambda query: _p(FrocScenario.from_query(query).breakdown().check()),
    "froc_mean": _of_study(lambda chi: chi.posterior_mean),
    "froc_at_mean": _of_study(lambda chi: chi.at_posterior_mean),
    "froc_hits": _of_study(lambda chi: chi.hit_term.mean(axis=0).sum()),
    "froc_false_alarms": _of_study(lambda chi: chi.false_alarm_term.mean(axis=0).sum()),
}
