"""The search model, after Edwards, Kupinski, Metz and Nishikawa 2002: a reader first finds places, then rates them."""

import numpy as np
from scipy.special import expit, ndtr, ndtri

from ppc_core.arrays import Array
from ppc_core.froc.kind import (
    CellParameter,
    Kind,
    Rates,
    cuts_of,
    interval_chances,
    lesion_ratings,
    matching_signal,
    normal_density,
    slope_in_cuts,
)
from ppc_core.models.links import IDENTITY, LOG, LOGIT

# The trapezoid rule on these cuts gives the area within 0.0001, for λ up to 100 and σ from the least that they resolve.
CUT_STEP, LEAST_SIGMA = 1 / 3, 0.25
CUTS = np.arange(-4, 5.1, CUT_STEP)


class Search(Kind):
    """A share ν of the lesions is marked, and λ false alarms per lesion or image, whose ratings are normal(0, 1)."""

    name = "search"
    first_threshold = (0, 2)
    cell_parameters = (
        CellParameter("mu", IDENTITY, (1, 2)),
        CellParameter("sigma", LOG, (0, 0.5)),
        CellParameter("nu", LOGIT, (1, 2)),
        CellParameter("lambda", LOG, (-1, 2)),
    )
    noise = "False alarm"
    equations = (
        r"p_c = \nu \left[\Phi\left(\tfrac{z_c - \mu}{\sigma}\right)"
        r" - \Phi\left(\tfrac{z_{c-1} - \mu}{\sigma}\right)\right], \quad z_0 = -\infty \\"
        r"F_c \sim \mathrm{Poisson}\big(N \lambda \, [\Phi(z_c) - \Phi(z_{c-1})]\big)"
    )

    def thresholds(self, levels: int) -> int:
        return levels - 1

    def rates(self, z: Array, linked: Array) -> Rates:
        mu, log_sigma, logit_nu, log_lambda = linked
        found, missed, rate = expit(logit_nu), expit(-logit_nu), np.exp(log_lambda)
        ratings, from_ratings = lesion_ratings(z, mu, log_sigma)
        false_alarms = rate * interval_chances(z)

        def pull_back(by_chances: Array, by_alarms: Array) -> tuple[Array, list[Array]]:
            by_z, by_mu, by_log_sigma = from_ratings(by_chances[1:] * found)
            by_z += slope_in_cuts(z, np.vecdot(by_alarms, rate)[..., None])
            by_found = (by_chances[1:] * ratings).sum(axis=0) - by_chances[0]
            return by_z, [by_mu, by_log_sigma, by_found * found * missed, (by_alarms * false_alarms).sum(axis=0)]

        return Rates(np.concatenate([missed[None], found * ratings]), false_alarms, pull_back)

    def start(self, lesions: Array, alarms: Array, exposure: Array) -> tuple[Array, list[Array]]:
        z = cuts_of(alarms.sum(axis=-1, keepdims=True))
        logit_nu = np.log((lesions[1:].sum(axis=0) + 0.5) / (lesions[0] + 0.5))
        log_lambda = np.log(((alarms + 0.5) / exposure).sum(axis=0))
        signal = matching_signal(z, cuts_of(lesions[1:])) if len(z) else np.zeros((2, *logit_nu.shape))
        return z, [*signal, logit_nu, log_lambda]

    def curve(self, cut: Array, values: dict[str, Array]) -> tuple[Array, Array]:
        return values["lambda"] * ndtr(-cut), values["nu"] * ndtr((values["mu"] - cut) / values["sigma"])

    def cut_at(self, false_alarms: Array, values: dict[str, Array]) -> Array:
        return -ndtri(np.minimum(false_alarms / values["lambda"], 1))

    def last_cut(self, z: Array) -> Array:
        return np.full(z.shape[1:], -np.inf)

    def auc(self, values: dict[str, Array]) -> Array:
        """A marked lesion adds the chance that there are false alarms, and all are rated below it.

        Were there at most one, that would have a closed form. The rest vanishes for far ratings, so few cuts sum it.
        """
        mu, sigma, nu, rate = (values[each.name] for each in self.cell_parameters)
        any_alarm, inverse_sigma = -np.expm1(-rate), 1 / np.maximum(sigma, LEAST_SIGMA)
        rest = np.zeros_like(mu)
        for cut, above in zip(CUTS, ndtr(-CUTS), strict=True):
            rest += normal_density((cut - mu) * inverse_sigma) * (np.expm1(-above * rate) + above * any_alarm)
        curved = nu * (any_alarm * ndtr(mu / np.hypot(1, sigma)) + CUT_STEP * inverse_sigma * rest)
        return curved + (1 - any_alarm) * (1 + nu) / 2
