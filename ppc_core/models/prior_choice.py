"""The user's priors in place of the defaults."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from ppc_core.arrays import Array
from ppc_core.language.evaluation import unknown
from ppc_core.models.coordinates import Coordinates
from ppc_core.models.design_matrix import INTERCEPT
from ppc_core.models.priors import Prior

CENTRE, COEFFICIENTS, PRECISION = RESERVED = ("centre", "coefficients", "precision")
LARGEST_REORDERED = 3
INTERCEPT_NOTE = (
    "The prior on Intercept applies where all predictors are 0. In brms and rstanarm it applies after centring, at "
    "their means; here that prior is named centre."
)


def choose_priors(layout: Coordinates, chosen: Mapping[str, str]) -> tuple[dict[str, Prior], Array]:
    """Priors by name, and the matrix that takes the unconstrained parameters to what those priors are on."""
    names, matrix = _subjects(layout, chosen)
    unused = unused_priors(layout, chosen)
    if unused:
        raise unknown("parameter", unused[0], names)
    texts = _chosen_texts(layout, chosen)
    priors = {
        name: Prior.parse(texts[name], name, default.domain) if name in texts else default
        for name, default in zip(names, layout.default_priors, strict=True)
    }
    return priors, matrix


def prior_texts(layout: Coordinates, chosen: Mapping[str, str]) -> dict[str, str]:
    """Every prior as it was typed, even if that cannot be read, or else its default."""
    names, _ = _subjects(layout, chosen)
    return dict(zip(names, map(str, layout.default_priors), strict=True)) | _chosen_texts(layout, chosen)


def _chosen_texts(layout: Coordinates, chosen: Mapping[str, str]) -> dict[str, str]:
    texts = {}
    for name, keys in _keys(layout, chosen).items():
        if given := [str(chosen[key]) for key in keys if key in chosen]:
            texts[name] = given[0]
    return texts


def unused_priors(layout: Coordinates, chosen: Mapping[str, str]) -> list[str]:
    """The keys that name no parameter."""
    usable = {key for keys in _keys(layout, chosen).values() for key in keys}
    return [key for key in chosen if key not in usable]


def _keys(layout: Coordinates, chosen: Mapping[str, str]) -> dict[str, list[str]]:
    """For each prior, the keys that set it, the most specific first. A term's name stands for all its levels."""
    keys = {}
    for at, name in enumerate(_subjects(layout, chosen)[0]):
        if name == CENTRE:
            keys[name] = [CENTRE]
        elif at < len(layout.parts[0].names):
            keys[name] = [name, *_spellings(layout.terms[at]), COEFFICIENTS]
        else:
            keys[name] = [name, layout.terms[at] if name == layout.names[at] else PRECISION]
    return keys


def _spellings(term: str) -> list[str]:
    """An interaction's variables may come in any order."""
    variables = term.split(":")
    return [term] if len(variables) > LARGEST_REORDERED else [":".join(order) for order in permutations(variables)]


def _subjects(layout: Coordinates, chosen: Mapping[str, str]) -> tuple[list[str], Array]:
    """What each prior is on, by name and as a matrix.

    The default prior is on the centre, eta at the predictors' means, unless the intercept is given one. A prior may be
    on the precision, 1/sigma², in place of sigma.
    """
    names, mean = list(layout.names), layout.parts[0]
    coefficients, matrix = len(mean.names), np.eye(len(names))
    if layout.has_intercept and coefficients > 1 and INTERCEPT not in chosen and COEFFICIENTS not in chosen:
        names[0], matrix[:coefficients, 0] = CENTRE, mean.linear.matrix.mean(axis=0)
    for at, name in enumerate(names[coefficients:], coefficients):
        precision = name.replace("sigma", PRECISION, 1)
        if layout.terms[at] == "sigma" and name not in chosen and (precision in chosen or PRECISION in chosen):
            names[at], matrix[at, at] = precision, -2
    return names, matrix
