"""Models in links and menus: those listed with the data, the visitor's own, and their relatives.

A link spells out any model that is not listed, so it needs no workspace to open.
"""

import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ppc_core.examples.dataset import ModelChoice
from ppc_core.language.syntax import quote_name
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Role
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.regression import Regression
from ppc_core.scenarios.fields import FAMILY, FORMULA, MODEL, NAME, PRIORS, SIGMA, Changes
from ppc_core.scenarios.query import Query

Menu = dict[str, ModelChoice]
CUSTOM = "custom"  # starts the key of a model that the visitor wrote
EDITED = "-edited"  # ends the key of a listed model with other priors
NEW = "new"  # the key of a model that becomes the visitor's own once it is chosen
LONGEST_LABEL = 60
RELATED_KINDS = {"real": ("real",), "positive": ("real", "positive"), "count": ("count",), "binary": ("binary",)}


def is_written(choice: ModelChoice) -> bool:
    return choice.key.startswith(CUSTOM)


def is_own(choice: ModelChoice) -> bool:
    """Whether it holds the visitor's work."""
    return is_written(choice) or choice.key.endswith(EDITED)


def new_key() -> str:
    return f"{CUSTOM}-{secrets.token_hex(3)}"


def spelled_model(query: Query, fallback: ModelChoice) -> ModelChoice:
    choice = ModelChoice(
        query.text(MODEL, CUSTOM),
        "",
        query.text(FORMULA, fallback.formula),
        query.choice(FAMILY, default=fallback.family),
        query.text(SIGMA),
        _priors(query),
        query.text(NAME)[:LONGEST_LABEL],
    )
    return replace(choice, label=_label(choice))


def listed_model(query: Query, listed: Sequence[ModelChoice]) -> ModelChoice:
    """One of those that come with a bundled data set, or the visitor's own in their place."""
    if query.text(MODEL).startswith(CUSTOM):
        return spelled_model(query, listed[0])
    by_key = {choice.key: choice for choice in listed}
    choice = by_key[query.choice(MODEL, by_key)]
    priors = {**choice.priors, **_priors(query)}
    if priors == choice.priors:
        return choice
    return replace(choice, key=choice.key + EDITED, label=f"{choice.label}, edited priors", priors=priors)


def link_of(choice: ModelChoice, listed: Sequence[ModelChoice]) -> Changes:
    """The values that make a link show this model."""
    original = original_of(choice, listed)
    if original:
        edits = {name: text for name, text in choice.priors.items() if original.priors.get(name) != text}
        return {MODEL: original.key, NAME: None, FORMULA: None, FAMILY: None, SIGMA: None, PRIORS: _as_text(edits)}
    return {
        MODEL: new_key() if choice.key == NEW else choice.key,
        NAME: choice.name,
        FORMULA: choice.formula,
        FAMILY: choice.family,
        SIGMA: choice.sigma,
        PRIORS: _as_text(dict(choice.priors)),
    }


def original_of(choice: ModelChoice, listed: Sequence[ModelChoice]) -> ModelChoice | None:
    """The listed model that this one is, apart from its priors."""
    return next((each for each in listed if each.key == choice.key.removesuffix(EDITED)), None)


def as_written(choice: ModelChoice) -> ModelChoice:
    """The model, ready for editing. Editing any but a written one leaves it as it was, and starts a copy."""
    return choice if is_written(choice) else replace(choice, key=NEW)


def as_copy(choice: ModelChoice) -> ModelChoice:
    copy = replace(choice, key=new_key())
    return replace(copy, label=_label(copy))


def with_family(choice: ModelChoice, family: str) -> ModelChoice:
    return replace(choice, family=family, sigma=choice.sigma if FAMILIES[family].has(Role.SPREAD) else "")


def variant(choice: ModelChoice, key: str) -> ModelChoice:
    """An unnamed model that is known by how it differs from one with the same formula."""
    return replace(choice, key=key, name="", label=_label(replace(choice, key=key, name="")))


def relatives(choice: ModelChoice, model: Regression) -> list[ModelChoice]:
    """The same formula with each family that suits the outcome, and with a spread that varies."""
    family, known_errors = model.family, Formula.parse(choice.formula).standard_errors
    kind: str = family.support
    if not model.design.discrete:
        kind = "positive" if (model.y > 0).all() and not known_errors else "real"
    plain = replace(choice, sigma="") if choice.key == "spread" else choice
    found = [
        variant(with_family(plain, other.name), other.name)
        for other in FAMILIES.values()
        if other.support in RELATED_KINDS[kind] and other.has_trials == family.has_trials
    ]
    predictors = [name for name in model.design.predictors if name not in model.design.groups]
    if family.has(Role.SPREAD) and predictors and not plain.sigma and not known_errors:
        found.append(variant(replace(plain, sigma=quote_name(predictors[0])), "spread"))
    return found


def menu_of(current: ModelChoice, listed: Iterable[ModelChoice], others: Iterable[ModelChoice]) -> Menu:
    """Models by key, with distinct labels. `current` is always there; unnamed twins among `others` are not."""
    models = {choice.key: choice for choice in listed}
    for choice in others:
        twin = any(each.definition == choice.definition for each in (*models.values(), current))
        if choice.key == current.key or choice.name or not twin:
            models[choice.key] = choice
    models[current.key] = current
    menu: Menu = {}
    for key, choice in models.items():
        labels, label, copies = {each.label for each in menu.values()}, choice.label, 1
        while label in labels:
            copies += 1
            label = f"{choice.label} ({copies})"
        menu[key] = replace(choice, label=label)
    return menu


def _label(choice: ModelChoice) -> str:
    if choice.name:
        return choice.name
    label = FAMILIES[choice.family].label
    if choice.sigma:
        label += f", spread by {choice.sigma}"
    if is_written(choice):
        label += f", own priors: {choice.formula}" if choice.priors else f": {choice.formula}"
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def _priors(query: Query) -> dict[str, str]:
    try:
        return {str(name): str(text) for name, text in json.loads(query.text(PRIORS, "{}")).items()}
    except (ValueError, AttributeError, RecursionError):
        query.complain(PRIORS, "the model's own")
        return {}


def _as_text(priors: dict[str, str]) -> str | None:
    return json.dumps(priors) if priors else None
