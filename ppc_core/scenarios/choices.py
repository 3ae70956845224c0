"""Models in links and menus: those listed with the data, the visitor's own, and their relatives.

A link spells out any model that is not listed, so it needs no workspace to open.
"""

import json
import secrets
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ppc_core.examples.dataset import ModelChoice
from ppc_core.examples.own import PYTHON
from ppc_core.language.syntax import quote_name
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Family, Role
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.regression import Regression
from ppc_core.models.support import Support
from ppc_core.models.wrappers import Autoregressive
from ppc_core.scenarios.fields import (
    FAMILY,
    FORMULA,
    LINK,
    MODEL,
    MODEL_FIELDS,
    NAME,
    NONLINEAR,
    PRIORS,
    SIGMA,
    SUBSET,
    ZERO_SHARE,
    Changes,
)
from ppc_core.scenarios.query import Query

Menu = dict[str, ModelChoice]
CUSTOM = "custom"  # starts the key of a model that the visitor wrote
EDITED = "-edited"  # ends the key of a listed model with other priors
NEW = "new"  # the key of a model that becomes the visitor's own once it is chosen
LONGEST_LABEL = 60


def is_written(choice: ModelChoice) -> bool:
    return choice.key.startswith(CUSTOM)


def is_own(choice: ModelChoice) -> bool:
    """Whether it holds the visitor's work."""
    return is_written(choice) or choice.key.endswith(EDITED)


def new_key(automatic_name: str = "") -> str:
    key = f"{CUSTOM}-{secrets.token_hex(3)}"
    return key + _mark_of(automatic_name) if automatic_name else key


def _mark_of(name: str) -> str:
    """Ends the key of a model that the app named. So a link carries that fact, and any other name undoes it."""
    return f"-auto{zlib.crc32(name.encode(errors='replace')):08x}"


def has_automatic_name(choice: ModelChoice) -> bool:
    return choice.key.endswith(_mark_of(choice.name))


def spelled_model(query: Query, fallback: ModelChoice) -> ModelChoice:
    choice = ModelChoice(
        query.text(MODEL, CUSTOM),
        "",
        query.text(FORMULA, fallback.formula),
        query.choice(FAMILY, default=fallback.family),
        query.text(SIGMA),
        _priors(query),
        query.text(NAME)[:LONGEST_LABEL],
        query.text(ZERO_SHARE),
        query.text(LINK),
        query.text(SUBSET),
        bool(query.text(NONLINEAR)),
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
        return dict.fromkeys(MODEL_FIELDS) | {MODEL: original.key, PRIORS: _as_text(edits)}
    return {
        MODEL: new_key() if choice.key == NEW else choice.key,
        NAME: choice.name,
        FORMULA: choice.formula,
        FAMILY: choice.family,
        SIGMA: choice.sigma,
        ZERO_SHARE: choice.zero_share,
        LINK: choice.link,
        SUBSET: choice.subset,
        NONLINEAR: 1 if choice.nonlinear else None,
        PRIORS: _as_text(dict(choice.priors)),
    }


def original_of(choice: ModelChoice, listed: Sequence[ModelChoice]) -> ModelChoice | None:
    """The listed model that this one is, apart from its priors."""
    return next((each for each in listed if each.key == choice.key.removesuffix(EDITED)), None)


def as_written(choice: ModelChoice) -> ModelChoice:
    """The model, ready for editing. Editing any but a written one leaves it as it was, and starts a copy."""
    return choice if is_written(choice) else replace(choice, key=NEW)


def after_edit(old: ModelChoice, new: ModelChoice) -> ModelChoice:
    """An automatic name describes one model. That model keeps it, and the edited one goes on as an unnamed copy."""
    if has_automatic_name(old) and (new.formula, new.options) != (old.formula, old.options):
        return replace(new, key=NEW, name="")
    return new


def as_copy(choice: ModelChoice) -> ModelChoice:
    copy = replace(choice, key=new_key(choice.name if has_automatic_name(choice) else ""))
    return replace(copy, label=_label(copy))


def with_family(choice: ModelChoice, name: str) -> ModelChoice:
    """It keeps formulas that the family cannot take, in case they are wanted again.

    A link stays only beside the same default.
    """
    family = FAMILIES[name]
    keeps_link = family.link == FAMILIES[choice.family].link and choice.link in (each.name for each in family.links)
    return replace(choice, family=name, link=choice.link if keeps_link else "")


def variant(choice: ModelChoice, key: str) -> ModelChoice:
    """An unnamed model that is known by how it differs from one with the same formula."""
    return replace(choice, key=key, name="", label=_label(replace(choice, key=key, name="")))


def relatives(choice: ModelChoice, model: Regression, suitable: Sequence[str]) -> list[ModelChoice]:
    """The same formula with the usual families among the `suitable` ones, and with a spread that varies."""
    family, known_errors = model.family, Formula.left_of(choice.formula).standard_errors
    plain = replace(choice, sigma="") if choice.key == "spread" else choice
    found = [
        variant(with_family(plain, name), name)
        for name in FAMILIES
        if name == family.name or (name in suitable and _can_be_ranked(FAMILIES[name], model))
    ]
    predictors = [
        name
        for name in model.design.predictors
        if name not in model.design.groups and name not in model.design.restated
    ]
    if family.has(Role.SPREAD) and predictors and not plain.sigma and not known_errors:
        found.append(variant(replace(plain, sigma=quote_name(predictors[0])), "spread"))
    return found


def _can_be_ranked(other: Family, model: Regression) -> bool:
    """Whether it is a usual rival that gives the outcome the same codes, and its values probabilities where it does."""
    family = model.family
    if not other.is_routine or other.has_trials != family.has_trials:
        return False
    if isinstance(family, Autoregressive) and not other.has_additive_errors:
        return False
    if family.support.has_categories:
        return other.support is Support.CATEGORICAL and len(set(model.y)) == len(model.design.levels)
    with_densities = (Support.REAL, Support.POSITIVE, Support.PROPORTION)
    return other.support in with_densities if family.support in with_densities else other.support is family.support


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
    if choice.key == PYTHON:
        return f"{FAMILIES[choice.family].label}, from Python"
    label = ", ".join([FAMILIES[choice.family].label, *choice.details])
    if is_written(choice):
        label += f", own priors: {choice.formula}" if choice.priors and not choice.nonlinear else f": {choice.formula}"
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def _priors(query: Query) -> dict[str, str]:
    try:
        return {str(name): str(text) for name, text in json.loads(query.text(PRIORS, "{}")).items()}
    except (ValueError, AttributeError, RecursionError):
        query.complain(PRIORS, "the model's own")
        return {}


def _as_text(priors: dict[str, str]) -> str | None:
    return json.dumps(priors) if priors else None
