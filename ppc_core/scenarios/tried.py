"""The models that a visitor has looked at, for the report."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from ppc_core.examples.dataset import ModelChoice
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import DATA, MODEL, MODEL_FIELDS, PRIORS, Link, only
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.visit import FIRST_DATA, Visit
from ppc_core.scenarios.workspace import Workspace

MOST_REMEMBERED = 200
# By data set, model and whether its priors were edited, the values that show it. They end with their workspace.
_seen: WeakKeyDictionary[Workspace, dict[tuple[str, str, bool], Link]] = WeakKeyDictionary()


def note_model(visit: Visit) -> None:
    query, seen = visit.query(), _seen.setdefault(visit.workspace, {})
    if len(seen) < MOST_REMEMBERED:
        key = query.text(DATA, FIRST_DATA), query.text(MODEL), bool(query.text(PRIORS))
        seen[key] = only(query.values, MODEL_FIELDS)


def forget_models(workspace: Workspace) -> None:
    _seen.pop(workspace, None)


def models_tried(visit: Visit) -> list[ModelChoice]:
    """On the data on show, in the order in which they were first seen, and with labels that differ."""
    scenario, kept = visit.scenario(), {choice.key: choice for choice in visit.kept_models()}
    dataset, seen = scenario.dataset, []
    for (data, *_), values in list(_seen.get(visit.workspace, {}).items()):
        if data == dataset.key:
            choice = Scenario.from_query(Query(values), {data: dataset}).choice
            was_removed = values and choices.is_own(choice) and choice.key not in (*kept, scenario.choice.key)
            if not was_removed:
                seen.append(kept.get(choice.key, choice) if values else choice)
    distinct: list[ModelChoice] = []
    for choice in (*seen, *kept.values(), scenario.choice):
        is_new = all(choice.definition != each.definition for each in distinct)
        if is_new and dataset.has_outcome_of(choice):
            distinct.append(scenario.choice if choice.definition == scenario.choice.definition else choice)
    # Two versions of one model share their key, so each gets its place instead.
    numbered = [replace(choice, key=str(at)) for at, choice in enumerate(distinct)]
    labelled = choices.menu_of(numbered[0], numbered, ()).values()
    return [replace(choice, label=twin.label) for choice, twin in zip(distinct, labelled, strict=True)]
