"""Choosing, writing, naming and removing models. The workspace keeps every model that the visitor edits."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.shared import state, widgets
from ppc_core.examples.dataset import ModelChoice
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Role
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import FAMILY, FORMULA, MODEL, MODEL_FIELDS, NAME, SIGMA
from ppc_core.scenarios.regression import Scenario

FORMULA_HELP = (
    "As in R: `y ~ a * b + log(c) + I(d^2) + offset(log(t)) + (1 | group)`. For trials write `y | trials(n) ~ …`, "
    "for known standard errors `y | se(s) ~ …`. Put odd column names in backticks."
)


def choose(choice: ModelChoice) -> None:
    state.change(state.visit().scenario().link_to(choice))


def edit(edited: Callable[[ModelChoice], ModelChoice]) -> None:
    """Edits the model as it is by now, which may be newer than the one that was drawn."""
    choose(edited(choices.as_written(state.visit().scenario().choice)))


def copy() -> None:
    edit(lambda choice: replace(choice, key=choices.NEW, name=_copy_name(choice)))


def _copy_name(choice: ModelChoice) -> str:
    """Without a name, a copy would be taken for its original."""
    taken = {each.name for each in state.visit().kept_models()}
    names = (f"{choice.name or 'Model'} {number}" for number in range(2, len(taken) + 3))
    return next(name for name in names if name not in taken)


def write_own() -> None:
    edit(lambda choice: replace(choice, key=choices.NEW, name=""))


def remove() -> None:
    visit = state.visit()
    scenario = visit.scenario()
    removed, listed = scenario.choice, scenario.dataset.listed_models
    others = [each for each in scenario.models(visit.kept_models()).values() if each.key != removed.key]
    successor = choices.original_of(removed, listed) or next(
        (each for each in others if listed or choices.is_own(each)), None
    )
    visit.remove_model(removed.key, scenario.link_to(successor) if successor else dict.fromkeys(MODEL_FIELDS))


def menu(scenario: Scenario) -> None:
    models = scenario.models(state.visit().kept_models())
    options = {key: choice.label for key, choice in models.items()}
    if not scenario.dataset.imported:
        options[choices.NEW] = "Write your own…"
    widgets.menu(MODEL, options, scenario.choice.key, lambda key: choose(models[key]) if key in models else write_own())


def listed_menu(scenario: Scenario) -> None:
    """For a lesson, which has no room for the visitor's own."""
    widgets.menu(MODEL, {key: choice.label for key, choice in scenario.models().items()}, scenario.choice.key)


def is_editable(scenario: Scenario) -> bool:
    dataset = scenario.dataset
    return choices.is_written(scenario.choice) or not (dataset.listed_models or dataset.imported)


def label_style() -> dict[str, Any]:
    """A projector has no room for labels above the boxes."""
    return {"label_visibility": "collapsed" if state.projecting() else "visible"}


def formula_box(choice: ModelChoice, **style: Any) -> None:
    def retype(text: str) -> None:
        if text.strip():
            edit(lambda each: replace(each, formula=text.strip()))

    widgets.text(FORMULA, choice.formula, retype, help=FORMULA_HELP, **style)


def family_menu(choice: ModelChoice, labels: Mapping[str, str] = FAMILY.options, **style: Any) -> None:
    widgets.menu(
        FAMILY, labels, choice.family, lambda name: edit(lambda each: choices.with_family(each, name)), **style
    )


def spread_box(choice: ModelChoice, **style: Any) -> None:
    def retype(text: str) -> None:
        edit(lambda each: replace(each, sigma=text.strip()))

    if FAMILIES[choice.family].has(Role.SPREAD) or choice.sigma:
        widgets.text(SIGMA, choice.sigma, retype, placeholder="one spread", **style)


def keeping(choice: ModelChoice, **style: Any) -> None:
    def rename(text: str) -> None:
        edit(lambda each: replace(each, name=text.strip()))

    widgets.text(NAME, choice.name, rename, placeholder="optional", max_chars=choices.LONGEST_LABEL, **style)
    widgets.button("Copy", copy, help="Keep this model as it is, and go on with a copy. Compare shows them all.")
    widgets.button("Remove", remove, disabled=not choices.is_own(choice), help="Remove this model. Back restores it.")


def editor(scenario: Scenario) -> None:
    """In a row."""
    choice, style = scenario.choice, label_style()
    formula_box(choice, **style)
    family_menu(choice, width=210, **style)
    spread_box(choice, width=140, **style)
    with st.popover("Keep") if state.projecting() else nullcontext():
        keeping(choice, width=130)
