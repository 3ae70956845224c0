"""A finding's repair as one of the visitor's models, and what it changed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from ppc_core.checks.leave_one_out import compare
from ppc_core.checks.menu import Statistic
from ppc_core.checks.result import Check
from ppc_core.diagnosis.evidence import statistic_of
from ppc_core.diagnosis.result import Finding
from ppc_core.diagnosis.search import obstacle
from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.formatting import number, sentences
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Family
from ppc_core.scenarios import choices
from ppc_core.scenarios.choices import LONGEST_LABEL
from ppc_core.scenarios.comparison import Comparison
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.simulation import Simulation
from ppc_core.scenarios.workload import shared


def repaired(scenario: Scenario, finding: Finding, kept: Iterable[ModelChoice] = ()) -> ModelChoice | None:
    """A model that is on the menu already, or else a new one that is named for the repair."""
    if not finding.remedy:
        return None
    remedy = finding.remedy
    options: dict[str, Any] = remedy.formulas
    new = replace(scenario.choice, key=choices.NEW, family=remedy.family.name, priors=remedy.priors, **options)
    known = [*scenario.dataset.listed_models, *(each for each in kept if each.name)]
    if twin := next((each for each in known if each.definition == new.definition), None):
        return twin
    name = _name(scenario.choice, remedy.family, remedy.words, {each.label for each in known})
    return replace(new, key=choices.new_key(name), name=name, label=name)


def _name(old: ModelChoice, family: Family, words: str, taken: set[str]) -> str:
    """The old name and the change. A new family takes the place of the old one's name."""
    stem, change = old.name or old.label.partition(":")[0], words.removeprefix("change the family to ")
    first, _, rest = stem.partition(", ")
    names = [f"{stem}, {change}", f"{first}, …, {change}"]
    if family.name != old.family and any(first == each.label for each in FAMILIES.values()):
        others = change.removeprefix(family.label).removeprefix(", ")
        names.insert(0, ", ".join(filter(None, [family.label, rest, others])))
    numbered = f"Repair {sum(each.startswith('Repair ') for each in taken) + 1}: {change}"[:LONGEST_LABEL]
    return next((name for name in names if name not in taken and len(name) <= LONGEST_LABEL), numbered)


class Reason(NamedTuple):
    """A diagnosis in brief, with the checks that are aimed at its causes."""

    headline: str
    has_findings: bool
    statistics: tuple[Statistic, ...]


@shared
def reason_to_repair(simulation: Simulation) -> Reason | None:
    """Unlike the diagnosis, it holds no replicates, so that those of many models can be kept."""
    if obstacle(simulation.replicates()):
        return None
    found = simulation.diagnosis()
    # A flaw that the groups' own effects hide shows only in other replicates.
    statistics = tuple(statistic_of(cause) for cause in found.causes if not cause.hidden_by)
    return Reason(found.headline, bool(found.findings), statistics)


def before_and_after(before: Scenario, after: Scenario) -> dict[str, Check]:
    """The earlier model's check, on both."""
    return {"Before": before.check(), "After": replace(after, source=before.source).check_of(before.statistic)}


def mended_finding(before: Scenario) -> Finding | None:
    """The one whose check a scenario shows."""
    found = replace(before, source="posterior").simulation.diagnosis()
    return next((each for each in found.causes if statistic_of(each).expression == before.statistic.expression), None)


def outcome_of_repair(finding: Finding, after: Scenario) -> str:
    is_left = any(
        (each.kind, each.columns) == (finding.kind, finding.columns) for each in after.simulation.diagnosis().findings
    )
    return f"The search {'still' if is_left else 'no longer'} finds {finding.title}."


def prediction_gain(before: Scenario, after: Scenario) -> str:
    """By leave-one-out, on the rows that both models can use."""
    is_of_new_groups, before = before.source == "new_groups", replace(before, source="posterior")
    pair = Comparison({"before": before, "after": after}, []).on_shared_rows()
    try:
        ranking = compare({name: rival.loo() for name, rival in pair.rivals.items()})
    except InputError:
        return "One gives densities where the other gives probabilities, so leave-one-out cannot rank them."
    gain, error = ranking["elpd"]["after"] - ranking["elpd"]["before"], ranking["difference se"].max()
    if abs(gain) <= error:
        reading = "which could be chance"
    else:
        surely = "probably " if abs(gain) < 2 * error else ""
        reading = f"so the repair {surely}predicts new rows {'better' if gain > 0 else 'worse'}"
    doubt = "Some rows sway a fit too much for this estimate to be exact." if ranking["high k"].any() else ""
    known = "That is for groups already seen; the check is for new ones." if is_of_new_groups else ""
    result = f"Leave-one-out gain: {number(gain)} ± {number(error)} elpd, {reading}."
    return sentences(result, known, pair.refitted, doubt)
