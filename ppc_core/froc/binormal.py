"""The binormal FROC model of BayesianFROC: one set of thresholds decides what is marked, and how surely."""

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from ppc_core.arrays import Array
from ppc_core.froc.kind import CellParameter, Kind, Rates, cuts_of, lesion_ratings, matching_signal, normal_density
from ppc_core.models.links import IDENTITY, LOG, ROOT_TWO_PI

LARGEST_STARTING_RATE = 500  # exp(−rate) must not underflow
NODES, WEIGHTS = np.polynomial.legendre.leggauss(24)
FAR_OUT = 5.5  # the normal density is negligible beyond this


class Binormal(Kind):
    name = "binormal"
    first_threshold = (0, 3)
    cell_parameters = (CellParameter("mu", IDENTITY, (0, 5)), CellParameter("sigma", LOG, (0.5, 1)))
    noise = "Strongest false alarm"
    equations = (
        r"p_c = \Phi\left(\tfrac{z_{c+1} - \mu}{\sigma}\right) - \Phi\left(\tfrac{z_c - \mu}{\sigma}\right) \\"
        r"F_c \sim \mathrm{Poisson}\big(N (\lambda_c - \lambda_{c+1})\big), \quad \lambda_c = -\log \Phi(z_c)"
    )
    alarms_follow_thresholds = True
    extrapolates = True

    def thresholds(self, levels: int) -> int:
        return levels

    def rates(self, z: Array, linked: Array) -> Rates:
        chances, from_chances = lesion_ratings(z, *linked)
        cumulative = -log_ndtr(z)
        false_alarms = cumulative.copy()
        false_alarms[:-1] -= cumulative[1:]

        def pull_back(by_chances: Array, by_alarms: Array) -> tuple[Array, list[Array]]:
            by_z, *by_linked = from_chances(by_chances)
            by_cumulative = by_alarms.copy()
            by_cumulative[1:] -= by_alarms[:-1]
            return by_z - by_cumulative * np.exp(cumulative - 0.5 * z * z) / ROOT_TWO_PI, by_linked

        return Rates(chances, false_alarms, pull_back)

    def start(self, lesions: Array, alarms: Array, exposure: Array) -> tuple[Array, list[Array]]:
        cumulative = np.cumsum(((alarms + 0.5) / exposure)[::-1], axis=0)[::-1]
        z = ndtri(np.exp(-np.minimum(cumulative, LARGEST_STARTING_RATE)))
        return z, list(matching_signal(z, cuts_of(lesions)))

    def curve(self, cut: Array, values: dict[str, Array]) -> tuple[Array, Array]:
        return -log_ndtr(cut), ndtr((values["mu"] - cut) / values["sigma"])

    def cut_at(self, false_alarms: Array, values: dict[str, Array]) -> Array:
        return ndtri(np.exp(-false_alarms))

    def last_cut(self, z: Array) -> Array:
        return z[0]

    def auc(self, values: dict[str, Array]) -> Array:
        return ndtr(values["mu"] / np.hypot(1, values["sigma"]))

    def marked_area(self, z: Array, values: dict[str, Array]) -> Array:
        start = np.clip(z[0], -FAR_OUT, FAR_OUT)
        half_range = (FAR_OUT - start) / 2
        area = ndtr(z[0]) * (1 + self.curve(z[0], values)[1]) / 2
        for node, weight in zip(NODES, WEIGHTS, strict=True):
            cut = start + half_range * (1 + node)
            area += weight * half_range * normal_density(cut) * ndtr((values["mu"] - cut) / values["sigma"])
        return area
