"""What a kind of FROC model provides, and the normal ratings that both kinds cut into levels.

Arrays have the level, the threshold or the parameter first. The rest of their axes broadcast.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ppc_core.arrays import Array
from ppc_core.models.links import IDENTITY, LOG, ROOT_TWO_PI, Link

LOG_GAP = (-0.7, 1)  # the prior's mean and sd


class CellParameter(NamedTuple):
    """Each modality and reader has its own. `prior` is the mean and sd of a normal prior on its linked value."""

    name: str
    link: Link
    prior: tuple[float, float]

    @property
    def linked_name(self) -> str:
        return self.name if self.link is IDENTITY else f"{self.link.name} {self.name}"

    def describe(self) -> str:
        if self.link is LOG:
            return f"{self.name} ~ lognormal{self.prior}"
        return f"{self.linked_name} ~ normal{self.prior}"


class Rates(NamedTuple):
    """`pull_back` turns slopes in the first two into slopes in the thresholds and in the cell's linked values."""

    of_lesions: Array  # the chances of a miss, and of a hit at each level
    false_alarms: Array  # at each level, per lesion or image
    pull_back: Callable[[Array, Array], tuple[Array, list[Array]]]


class Kind:
    """The cell's parameters begin with μ and σ, of the lesions' ratings."""

    name: str
    first_threshold: tuple[float, float]  # the prior's mean and sd
    cell_parameters: tuple[CellParameter, ...]
    noise: str  # what has a standard normal rating
    equations: str  # in LaTeX, with N for the number of lesions or images
    alarms_follow_thresholds = False  # and nothing else, so that cells which share thresholds share their rates
    extrapolates = False  # its curve goes on beyond the least sure marks

    def thresholds(self, levels: int) -> int:
        raise NotImplementedError

    def rates(self, z: Array, linked: Array) -> Rates:
        raise NotImplementedError

    def start(self, lesions: Array, alarms: Array, exposure: Array) -> tuple[Array, list[Array]]:
        """Thresholds (threshold, block, 1) and linked values (block, cell) near counts (level, block, cell)."""
        raise NotImplementedError

    def curve(self, cut: Array, values: dict[str, Array]) -> tuple[Array, Array]:
        """The false alarms per lesion or image, and the share of the lesions, that are rated above `cut`."""
        raise NotImplementedError

    def cut_at(self, false_alarms: Array, values: dict[str, Array]) -> Array:
        """The inverse of `curve` in its first result."""
        raise NotImplementedError

    def last_cut(self, z: Array) -> Array:
        """Where the least sure marks end."""
        raise NotImplementedError

    def auc(self, values: dict[str, Array]) -> Array:
        raise NotImplementedError

    def marked_area(self, z: Array, values: dict[str, Array]) -> Array:
        """Under the AFROC curve up to the least sure marks, and from there straight to (1, 1), as the observed area.

        Only a kind that `extrapolates` needs it."""
        raise NotImplementedError


def interval_chances(cuts: Array) -> Array:
    """Standard normal chances below, between and above increasing cuts, exact in both tails."""
    if not len(cuts):
        return np.ones((1, *cuts.shape[1:]))
    above = cuts > 0
    signed_tail = np.copysign(ndtr(-np.abs(cuts)), np.where(above, -1.0, 1.0))  # Φ, less 1 above zero
    chances = np.zeros((len(cuts) + 1, *cuts.shape[1:]))
    chances[:-1] = signed_tail
    chances[1:] -= signed_tail
    chances[0] += above[0]
    chances[1:-1] += above[1:] > above[:-1]
    chances[-1] += ~above[-1]
    return chances


def normal_density(x: Array) -> Array:
    return np.exp(-0.5 * x * x) * (1 / ROOT_TWO_PI)


def slope_in_cuts(cuts: Array, by_chances: Array) -> Array:
    """From slopes in the `interval_chances`."""
    return normal_density(cuts) * (by_chances[:-1] - by_chances[1:])


def lesion_ratings(z: Array, mu: Array, log_sigma: Array) -> tuple[Array, Callable[[Array], tuple[Array, ...]]]:
    """The chances of normal(μ, σ) between the thresholds, and the way from slopes in them to those in z, μ, log σ."""
    inverse_sigma = np.exp(-log_sigma)
    cuts = (z - mu) * inverse_sigma

    def pull_back(by_chances: Array) -> tuple[Array, ...]:
        by_cuts = slope_in_cuts(cuts, by_chances)
        by_z = np.vecdot(by_cuts, inverse_sigma)[..., None]
        return by_z, -by_cuts.sum(axis=0) * inverse_sigma, -(by_cuts * cuts).sum(axis=0)

    return interval_chances(cuts), pull_back


def cuts_of(counts: Array) -> Array:
    """The standard normal cuts that give about these counts."""
    return ndtri(np.cumsum(counts + 0.5, axis=0)[:-1] / (counts + 0.5).sum(axis=0))


def matching_signal(z: Array, cuts: Array) -> tuple[Array, Array]:
    """μ and log σ that put the outer thresholds at the outer `cuts`. The constants keep a single one from 0/0."""
    sigma = (z[-1] - z[0] + 0.16) / (cuts[-1] - cuts[0] + 0.1)
    return z[0] - cuts[0] * sigma, np.log(sigma)
