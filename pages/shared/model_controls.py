"""Choosing, writing, naming and removing models. The workspace keeps every model that the visitor edits."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.shared import show, state, widgets
from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.lessons import FORMULA_REFERENCE
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Role
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import (
    FAMILY,
    FORMULA,
    LINK,
    MODEL,
    MODEL_FIELDS,
    NAME,
    NONLINEAR,
    SIGMA,
    SUBSET,
    ZERO_SHARE,
    Field,
)
from ppc_core.scenarios.regression import Scenario

MOST_CURVE_PRIORS = 24
NARROWEST_WITH_KEEPING = 1200  # pixels


def choose(choice: ModelChoice) -> None:
    state.change(state.visit().scenario().link_to(choice))


def edit(edited: Callable[[ModelChoice], ModelChoice]) -> None:
    """Edits the model as it is by now, which may be newer than the one that was drawn."""
    choice = choices.as_written(state.visit().scenario().choice)
    choose(choices.after_edit(choice, edited(choice)))


def copy() -> None:
    edit(lambda choice: replace(choice, key=choices.NEW, name=_copy_name(choice)))


def _copy_name(choice: ModelChoice) -> str:
    """Without a name, a copy would be taken for its original."""
    taken = {each.name for each in state.visit().kept_models()}
    stem = choice.name if choice.name and not choices.has_automatic_name(choice) else "Model"
    names = (f"{stem} {number}" for number in range(2, len(taken) + 3))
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
    if scenario.dataset.takes_formulas:
        options[choices.NEW] = "Write your own…"
    widgets.menu(MODEL, options, scenario.choice.key, lambda key: choose(models[key]) if key in models else write_own())


def listed_menu(scenario: Scenario) -> None:
    """For a lesson, which has no room for the visitor's own."""
    widgets.menu(MODEL, {key: choice.label for key, choice in scenario.models().items()}, scenario.choice.key)


def is_editable(scenario: Scenario) -> bool:
    dataset = scenario.dataset
    return dataset.takes_formulas and (choices.is_written(scenario.choice) or not dataset.listed_models)


def label_style() -> dict[str, Any]:
    """A projector has no room for labels above the boxes."""
    return {"label_visibility": "collapsed" if state.projecting() else "visible"}


def set_formula(formula: str) -> None:
    edit(lambda choice: state.visit().scenario().sample.with_formula(choice, formula))


def formula_box(choice: ModelChoice, **style: Any) -> None:
    def retype(text: str) -> None:
        if text.strip():
            set_formula(text.strip())

    widgets.text(FORMULA, choice.formula, retype, **style)


def reference() -> None:
    with st.popover("Examples", icon=":material/help:"):
        st.markdown(FORMULA_REFERENCE)


def family_menu(scenario: Scenario, marks_suggested: bool = False, **style: Any) -> None:
    """Those that suit the outcome."""
    choice = scenario.choice
    suitable = scenario.sample.families(choice.formula)
    labels = {name: label for name, label in FAMILY.options.items() if name in suitable or name == choice.family}
    if marks_suggested and (suggested := scenario.sample.suggested_family(choice.formula)) in labels:
        labels[suggested] += " (suggested)"
    widgets.menu(
        FAMILY, labels, choice.family, lambda name: edit(lambda each: choices.with_family(each, name)), **style
    )


def _text_box(field: Field, choice: ModelChoice, **style: Any) -> None:
    """For a field whose key is that of the model's attribute."""

    def retype(text: str) -> None:
        changes: dict[str, Any] = {field.key: text.strip()}
        edit(lambda each: replace(each, **changes))

    widgets.text(field, getattr(choice, field.key), retype, **style)


def parameter_boxes(choice: ModelChoice, **style: Any) -> None:
    """The formulas of the family's other parameters."""
    family = FAMILIES[choice.family]
    if family.has(Role.SPREAD):
        _text_box(SIGMA, choice, placeholder="one spread", **style)
    if family.has(Role.ZERO_SHARE):
        _text_box(ZERO_SHARE, choice, placeholder="one share of zeros", **style)


def rare_options(choice: ModelChoice) -> None:
    family = FAMILIES[choice.family]
    links = widgets.named([*(link.name for link in family.links), choice.link or family.link.name])

    def relink(name: str) -> None:
        edit(lambda each: replace(each, link="" if name == family.link.name else name))

    if len(links) > 1:
        widgets.menu(LINK, links, choice.link or family.link.name, relink)
    _text_box(SUBSET, choice, placeholder="age >= 10 & site != 'pilot'")
    explanation = "The right side is arithmetic, and names that are no columns are parameters, each with a prior."
    widgets.checkbox(
        NONLINEAR.label, choice.nonlinear, lambda on: edit(lambda each: replace(each, nonlinear=on)), help=explanation
    )


def set_prior(name: str, text: str) -> None:
    scenario = state.visit().scenario()
    choice = choices.as_written(scenario.choice) if is_editable(scenario) else scenario.choice
    priors = {key: value for key, value in {**choice.priors, name: text.strip()}.items() if value}
    choose(replace(choice, priors=priors))


def curve_priors(scenario: Scenario) -> None:
    """A nonlinear model cannot be built without these, so they stand by its formula."""
    with st.container(horizontal=True), suppress(InputError):  # the model's own message follows
        for name in scenario.sample.curve_parameters(scenario.choice)[:MOST_CURVE_PRIORS]:
            text, label = scenario.choice.priors.get(name, ""), f"Prior of {show.plain(name)}"
            style = {"label": label, "placeholder": "such as normal(0, 10)", "width": 200}
            widgets.text(f"curve prior of {name}", text, partial(set_prior, name), **style)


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
    reference()
    family_menu(scenario, width=210, **style)
    parameter_boxes(choice, width=140, **style)
    with st.popover("Options"):
        rare_options(choice)
    with st.popover("Keep") if state.projecting() or show.width() < NARROWEST_WITH_KEEPING else nullcontext():
        keeping(choice, width=130)
