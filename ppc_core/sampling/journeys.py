"""The random part of each Hamiltonian proposal: a momentum, and the turns and kicks that carry it along."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from ppc_core.arrays import Array

JITTER_RANGE, JITTER_SKEW = (1.1, 0.05), 6
VALUES_AT_ONCE = 2**13


class Journey(NamedTuple):
    """Each step is a turn between two kicks. The journey is accepted if its error of energy is below `allowance`."""

    momentum: Array
    kinetic_energy: Array
    allowance: Array
    cos: Array
    sin: Array
    kick: Array


def journeys(rng: np.random.Generator, angle: Array, steps: int, shape: tuple[int, ...]) -> Iterator[Journey]:
    """For positions (block, walker, dimension), with `steps` turns of about each block's `angle`.

    They are drawn more and more at a time, since a small model spends its time on calls, not on arithmetic.
    """
    count, most = 1, max(1, VALUES_AT_ONCE // prod(shape))
    while True:
        angles = angle[:, None, None] * _jitter(rng, (count, *shape[:2], 1))
        momentum, allowance = rng.standard_normal((count, *shape)), rng.standard_exponential((count, *shape[:2]))
        cos, sin = np.cos(angles), np.sin(angles)
        kick = _lone_kick(cos, sin) if steps == 1 else angles / 2
        factors = np.repeat([cos, sin, kick], shape[-1], axis=-1)  # NumPy is slow to broadcast along a short axis
        yield from map(Journey, momentum, 0.5 * np.vecdot(momentum, momentum), allowance, *factors)
        count = min(4 * count, most)


def _jitter(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """Factors for the step, mostly near 1. They break resonances, and a rare short step frees a walker in a neck."""
    longest, shortest = JITTER_RANGE
    return longest - (longest - shortest) * rng.random(shape) ** JITTER_SKEW


def _lone_kick(cos: Array, sin: Array) -> Array:
    """For a journey of one step, the size that gives the least error of energy where the remainder is cubic.

    It is half the angle for a short step, as in a leapfrog, and falls to 0 at a quarter turn.
    """
    square = cos * cos
    return square * sin / (1 + cos * (3 * square - 2))
