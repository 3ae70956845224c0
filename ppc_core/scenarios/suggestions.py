"""A model to try when a check fails."""

from dataclasses import replace

from ppc_core.checks.menu import RAISES
from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.scenarios import choices
from ppc_core.scenarios.regression import Scenario


def suggestion(scenario: Scenario) -> ModelChoice | None:
    """One with a remedy for this statistic that the model lacks. The visitor's own model gains the remedy alone."""
    dataset, current = scenario.dataset, scenario.choice
    exceeded = {found.statistic.key for found in scenario.checks() if found.p_value < 0.5}
    remedies = {each for each in scenario.statistic.remedies.split() if each not in RAISES or RAISES[each] in exceeded}
    others = sorted(dataset.listed_models or scenario.relatives(), key=lambda other: other.key != dataset.repair)
    for other in others:
        gained = other.features - current.features
        is_repair = other.key == dataset.repair and scenario.statistic.key == dataset.exposed_by
        if not is_repair:
            gained &= remedies
        if not gained and not (is_repair and other.key != current.key):
            continue
        if not dataset.listed_models or not choices.is_own(current):
            return other
        repaired = _repaired(current, other, gained)
        try:
            scenario.sample.model(repaired)
        except InputError:  # the visitor's outcome may not suit the family
            continue
        return repaired
    return None


def _repaired(current: ModelChoice, other: ModelChoice, gained: set[str]) -> ModelChoice:
    if "sigma" in gained:
        return choices.variant(replace(current, sigma=other.sigma), choices.NEW)
    if other.family in gained:
        return choices.variant(choices.with_family(current, other.family), choices.NEW)
    return other
