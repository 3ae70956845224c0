"""How much a rival family would gain, in twice the log likelihood, with the mean's pattern held as it is."""

import numpy as np
from scipy import linalg, optimize

from ppc_core.arrays import Array
from ppc_core.diagnosis.residuals import Observed
from ppc_core.models.families import FAMILIES
from ppc_core.models.families.normal import Normal
from ppc_core.models.family import Family
from ppc_core.models.outcome import Outcome

MOST_ROWS = 5000  # a larger table's gain is scaled up from its order statistics, or from a part of its rows
SCORING_STEPS = 15
WIDEST_LOG = 6  # bounds each linked parameter, so that no component collapses
ZERO_SHARES = np.linspace(0, 0.99, 100)[:, None]
POISSON_LIKE = 1.2  # the largest ratio of variance to mean at which imported counts are taken as Poisson


def over_normal(rival: Family, values: Array, sign: int) -> tuple[float, int]:
    """For values with mean 0 and sd 1. `sign` is that of their skew."""
    some = np.sort(values)[np.linspace(0, len(values) - 1, min(len(values), MOST_ROWS)).round().astype(int)]
    starts = [np.hstack(guess) for guess in rival.guesses(some)]
    shapes = [each.link(np.array(each.usual * (3 * sign or 1), float)) for each in rival.parameters[2:]]
    gain = _best(rival, Outcome(some), 0, starts or [np.array([0, 0, *shapes])]) - _best(
        Normal(), Outcome(some), 0, [np.zeros(2)]
    )
    return gain * len(values) / len(some), len(rival.parameters) - 2


def of_overdispersion(observed: Observed) -> float | None:
    """None unless the counts are modelled as plain Poisson."""
    return _over(observed, "poisson", "negative_binomial") if _count_family(observed) == "poisson" else None


def of_extra_zeros(observed: Observed) -> float:
    if family := _count_family(observed):
        return _over(observed, family, f"zero_inflated_{family}")
    is_zero = observed.y == 0
    chances = observed.zero_chances if observed.is_discrete else np.full(len(is_zero), np.finfo(float).eps)
    of_zeros = np.log(ZERO_SHARES / chances[is_zero] + 1 - ZERO_SHARES).sum(axis=1)
    return 2 * float(np.max(of_zeros + np.sum(~is_zero) * np.log1p(-ZERO_SHARES[:, 0])))


def log_variances(squares: Array, columns: Array) -> Array:
    """Those of a normal model whose log variance is linear in the columns, by Fisher scoring."""
    basis, fitted = linalg.orth(np.column_stack([np.ones(len(squares)), columns])), np.zeros(len(squares))
    for _ in range(SCORING_STEPS):
        step = basis @ ((squares * np.exp(-fitted) - 1) @ basis)
        fitted += step / max(1, np.abs(step).max())
    return fitted


def _count_family(observed: Observed) -> str:
    """Poisson or negative binomial, where one of them stands for the model."""
    family = observed.family
    if not observed.is_discrete or observed.trials is not None:
        return ""
    if family is None:
        return "poisson" if observed.noise**2 < POISSON_LIKE * np.median(observed.fitted) else "negative_binomial"
    return family.name if family.name in ("poisson", "negative_binomial") else ""


def _over(observed: Observed, own: str, rival: str) -> float:
    rows = slice(None, None, len(observed.y) // MOST_ROWS + 1)
    y, log_means = Outcome(observed.y[rows]), np.log(np.maximum(observed.fitted[rows], np.exp(-WIDEST_LOG)))
    fits = (_best(FAMILIES[name], y, log_means, [np.zeros(len(FAMILIES[name].parameters))]) for name in (rival, own))
    return (next(fits) - next(fits)) * len(observed.y) / len(y.values)


def _best(family: Family, y: Outcome, offset: Array | float, starts: list[Array]) -> float:
    """Twice the highest log likelihood, with one value of each parameter, and `offset` added to the first."""

    def misfit(values: Array) -> tuple[float, Array]:
        first, *others = values[:, None]
        log_density, *partials = family.log_density(y, first + offset, *others)
        return -log_density.mean(), -np.array([each.mean() for each in partials])

    bounds = [(-WIDEST_LOG, WIDEST_LOG)] * len(family.parameters)
    least = min(optimize.minimize(misfit, start, jac=True, bounds=bounds).fun for start in starts)
    return 2 * len(y.values) * float(np.mean(family.constant(y)) - least)
