"""The user's priors in place of the defaults."""

from collections.abc import Mapping

import numpy as np

from ppc_core.arrays import Array
from ppc_core.language.evaluation import unknown
from ppc_core.models.columns import INTERCEPT
from ppc_core.models.coordinates import Coordinates
from ppc_core.models.priors import Prior

CENTRE, COEFFICIENTS, PRECISION = RESERVED = ("centre", "coefficients", "precision")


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
    for name in _subjects(layout, chosen)[0]:
        keys = [*_keys_of(name), COEFFICIENTS] if name in layout.parts[0].names else _keys_of(name)
        if given := [str(chosen[key]) for key in keys if key in chosen]:
            texts[name] = given[0]
    return texts


def unused_priors(layout: Coordinates, chosen: Mapping[str, str]) -> list[str]:
    """The keys that name no parameter."""
    names, _ = _subjects(layout, chosen)
    keys = {COEFFICIENTS, *(key for name in names for key in _keys_of(name))}
    return [key for key in chosen if key not in keys]


def _keys_of(name: str) -> list[str]:
    """A name without its [level] stands for all levels."""
    return [name, name.partition("[")[0]]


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
        if name.startswith("sigma") and name not in chosen and any(key in chosen for key in _keys_of(precision)):
            names[at], matrix[at, at] = precision, -2
    return names, matrix
