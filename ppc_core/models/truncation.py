"""Draws from a distribution between bounds, for truncated outcomes, hurdles and bounded priors."""

from collections.abc import Callable

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.distribution import Distribution
from ppc_core.models.outcome import Outcome
from ppc_core.models.support import Support

MOST_ROUNDS, LEAST_YIELD = 40, 0.03  # of rejection, which is far cheaper than inversion while it lasts
MOST_DOUBLINGS, HALVINGS = 200, 40


def sample_between(
    distribution: Distribution,
    rng: np.random.Generator,
    y: Outcome,
    bounds: tuple[Array | float, Array | float],
    *parameters: Array,
) -> Array:
    """Values that miss the bounds are drawn again, and those that keep missing by inverting the distribution."""
    values = distribution.sample(rng, y, *parameters)
    places = np.nonzero((values < bounds[0]) | (values > bounds[1]))
    # Each row is one input, for the values that are still wanted.
    inputs = np.array(
        [np.broadcast_to(each, values.shape)[places] for each in (values, *bounds, y.trials, *parameters)]
    )
    found, wanted = np.empty(len(places[0])), np.arange(len(places[0]))
    for _ in range(MOST_ROUNDS):
        _, lower, upper, trials, *own = inputs
        found[wanted] = drawn = distribution.sample(rng, Outcome(lower, trials), *own)
        missed = (drawn < lower) | (drawn > upper)
        wanted, inputs = wanted[missed], inputs[:, missed]
        if not len(wanted) or 1 - missed.mean() < LEAST_YIELD:
            break
    is_above = inputs[0] < inputs[1]  # the bounds lie above the bulk, where upper tails are the exact ones
    for side, upper_tail in ((is_above, True), (~is_above, False)):
        if side.any():
            found[wanted[side]] = _by_inversion(distribution, rng, upper_tail, *inputs[:, side])
    values[places] = found
    return values


def _by_inversion(
    distribution: Distribution,
    rng: np.random.Generator,
    upper_tail: bool,
    miss: Array,
    lower: Array,
    upper: Array,
    trials: Array,
    *parameters: Array,
) -> Array:
    """Searches outward from the bound that is nearer to the bulk. `miss`, a rejected value, gives the scale."""
    is_whole = distribution.support.is_discrete
    lower = lower - 1 if is_whole else lower
    near, far = (lower, upper) if upper_tail else (upper, lower)
    if is_whole:
        far = np.maximum(far, -1)
    elif distribution.support is not Support.REAL:
        far = np.maximum(far, 0)

    def tail(values: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.nan_to_num(distribution.tail(Outcome(values, trials), upper_tail, *parameters))

    beyond = tail(far)
    level = beyond + rng.random(len(near)) * (tail(near) - beyond)
    step = np.maximum(np.abs(miss - near), 1 if is_whole else 0)
    near, far = _narrowed(lambda values: tail(values) <= level, near, far, step, is_whole)
    return np.maximum(near, far) if is_whole else (near + far) / 2


def _narrowed(
    is_past: Callable[[Array], Array], near: Array, limit: Array, step: Array, is_whole: bool
) -> tuple[Array, Array]:
    """Close neighbours between which `is_past` turns true, on the way from `near` to `limit`."""
    low, high = np.minimum(near, limit), np.maximum(near, limit)
    step = np.copysign(step, limit - near)
    for _ in range(MOST_DOUBLINGS):
        far = np.clip(near + step, low, high)
        is_short = ~is_past(far) & (far != limit)
        if not is_short.any():
            break
        near, step = np.where(is_short, far, near), np.where(is_short, 2 * step, step)
    for _ in range(HALVINGS):
        is_open = np.abs(far - near) > (1 if is_whole else 0)
        if not is_open.any():
            break
        middle = (near + far) // 2 if is_whole else (near + far) / 2
        past = is_past(middle)
        near, far = np.where(is_open & ~past, middle, near), np.where(is_open & past, middle, far)
    return near, far
