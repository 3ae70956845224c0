"""Censoring replicates as the data were censored (Davison and Hinkley 1997, section 3.5)."""

import numpy as np

from ppc_core.arrays import Array

LEFT, RIGHT = -1, 1


def kaplan_meier(times: Array, is_event: Array, ties_at_risk: bool = True) -> tuple[Array, Array]:
    """The distinct times of events, and the share that survives each.

    `ties_at_risk` says whether the other rows of the same time still count as at risk.
    """
    at, events = np.unique(times[is_event], return_counts=True)
    if ties_at_risk:
        at_risk = len(times) - np.searchsorted(np.sort(times), at, side="left")
    else:
        at_risk = len(times) - np.searchsorted(np.sort(times), at, side="right") + events
    return at, np.cumprod(1 - events / at_risk)


class _Side:
    """The limits on one side. Values are multiplied by `sign`, so that all limits lie above their rows."""

    def __init__(self, sign: int, y: Array, censored: Array) -> None:
        self.sign, self.values, self.is_own = sign, sign * y, censored == sign
        self.limits, self.beyond = kaplan_meier(self.values, self.is_own, ties_at_risk=False)
        first = np.searchsorted(self.limits, self.values, side="left")
        first[censored == -sign] = np.searchsorted(self.limits, self.values[censored == -sign], side="right")
        self.reached = np.append(1, self.beyond)[first]  # the chance that a limit lies at or beyond the row's value

    def draw_limits(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """A censored row keeps its own. Any other draws one from those that it could have had, or none."""
        places = np.searchsorted(-self.beyond, -self.reached * rng.random(shape), side="left")
        drawn = np.append(self.limits, np.inf)[np.where(self.reached > 0, places, len(self.limits))]
        return np.where(self.is_own, self.values, drawn)


class Censoring:
    """Of the observed `y`, which is `censored` on the LEFT, on the RIGHT, or not at all (0).

    A replicated value is censored just where it equals a limit, so a data set needs no second array.
    """

    def __init__(self, y: Array, censored: Array) -> None:
        self.y, self.censored = y, censored
        self.sides = [_Side(sign, y, censored) for sign in (LEFT, RIGHT) if (censored == sign).any()]

    def apply(self, rng: np.random.Generator, values: Array) -> Array:
        for side in self.sides:
            values = side.sign * np.minimum(side.sign * values, side.draw_limits(rng, values.shape))
        return values + 0.0  # no negative zeros

    def of(self, datasets: Array) -> Array:
        """How each value is censored. In the observed data, an uncensored value may tie with a limit."""
        found = np.zeros(datasets.shape, np.int8)
        for side in self.sides:
            values = side.sign * datasets
            is_possible = (values >= self.y * side.sign) & ((self.censored != -side.sign) | (datasets != self.y))
            found[np.isin(values, side.limits) & is_possible] = side.sign
        return np.where((datasets == self.y).all(axis=-1, keepdims=True), self.censored, found)
