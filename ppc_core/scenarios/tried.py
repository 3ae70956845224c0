"""The models that a visitor has looked at, for the report."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import DATA, MODEL_FIELDS, NAME, Link, only
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.visit import FIRST_DATA, Visit
from ppc_core.scenarios.workspace import Workspace

MOST_REMEMBERED = 200
# By data set and version of a model, the values that show it. They end with their workspace.
_seen: WeakKeyDictionary[Workspace, dict[tuple[str, frozenset[tuple[str, str]]], Link]] = WeakKeyDictionary()


def note_model(visit: Visit) -> None:
    """Each edit makes a new version, but a new name does not."""
    query, seen = visit.query(), _seen.setdefault(visit.workspace, {})
    if len(seen) < MOST_REMEMBERED:
        values = only(query.values, MODEL_FIELDS)
        version = frozenset((key, text) for key, text in values.items() if key != NAME.key)
        seen[query.text(DATA, FIRST_DATA), version] = values


def forget_models(workspace: Workspace) -> None:
    _seen.pop(workspace, None)


def _can_be_built(scenario: Scenario, choice: ModelChoice) -> bool:
    try:
        scenario.sample.any_model(choice)
    except InputError:
        return False
    return True


def models_tried(visit: Visit) -> list[ModelChoice]:
    """On the data on show, in the order in which they were first seen, and with labels that differ."""
    scenario, kept = visit.scenario(), {choice.key: choice for choice in visit.kept_models()}
    dataset, seen = scenario.dataset, []
    latest = kept | {scenario.choice.key: scenario.choice}
    for (data, _), values in list(_seen.get(visit.workspace, {}).items()):
        if data != dataset.key:
            continue
        choice = Scenario.from_query(Query(values), {data: dataset}).choice
        if not values or not choices.is_own(choice):
            seen.append(choice)
        elif choice.key not in latest:  # it was removed
            continue
        elif choice.definition == latest[choice.key].definition:
            seen.append(latest[choice.key])
        elif _can_be_built(scenario, choice):  # a typing mistake that was put right is no model
            seen.append(choice)
    distinct: list[ModelChoice] = []
    for choice in (*seen, *kept.values(), scenario.choice):
        is_new = all(choice.definition != each.definition for each in distinct)
        if is_new and dataset.has_outcome_of(choice):
            distinct.append(scenario.choice if choice.definition == scenario.choice.definition else choice)
    # Two versions of one model share their key, so each gets its place instead.
    numbered = [replace(choice, key=str(at)) for at, choice in enumerate(distinct)]
    labelled = choices.menu_of(numbered[0], numbered, ()).values()
    return [replace(choice, label=twin.label) for choice, twin in zip(distinct, labelled, strict=True)]
