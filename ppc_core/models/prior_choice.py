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
    """Priors by name, and the matrix that takes the unconstrained parameters to what those priors are on.

    The default prior is on the centre, eta at the predictors' means, unless the intercept is given one. A prior may be
    on the precision, 1/sigma², in place of sigma. A name without its [level] stands for all levels.
    """
    names, mean = list(layout.names), layout.parts[0]
    texts = dict.fromkeys(mean.names, chosen[COEFFICIENTS]) if COEFFICIENTS in chosen else {}
    texts |= {name: text for name, text in chosen.items() if name != COEFFICIENTS}

    def text_for(name: str) -> str | None:
        return texts.get(name, texts.get(name.partition("[")[0]))

    matrix = np.eye(len(names))
    if layout.has_intercept and len(mean.names) > 1 and INTERCEPT not in texts:
        names[0], matrix[: len(mean.names), 0] = CENTRE, mean.linear.matrix.mean(axis=0)
    for at, name in enumerate(names[len(mean.names) :], len(mean.names)):
        if (
            name.startswith("sigma")
            and text_for(precision := name.replace("sigma", PRECISION, 1))
            and name not in texts
        ):
            names[at], matrix[at, at] = precision, -2
    for key in texts.keys() - {*names, *(name.partition("[")[0] for name in names)}:
        raise unknown("parameter", key, names)
    priors = {
        name: default if (text := text_for(name)) is None else Prior.parse(str(text), name, default.domain)
        for name, default in zip(names, layout.default_priors, strict=True)
    }
    return priors, matrix
