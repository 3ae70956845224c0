"""Coordinates for the contrasts between pooled cells, in which none of them funnels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ppc_core.arrays import Array
from ppc_core.froc.likelihood import Likelihood
from ppc_core.froc.unpooled import Unpooled
from ppc_core.sampling.approximation import DIFFERENCE, Approximation, laplace


class Change(NamedTuple):
    """`pull_back` turns a gradient in the contrasts into those in the coordinates and in the prior's variances, and
    adds the log Jacobian's."""

    contrasts: Array
    log_jacobian: Array
    pull_back: Callable[[Array], tuple[Array, Array]]


def _information(separate: Unpooled, mode: Approximation) -> Array:
    """Roughly what a typical cell's counts tell about each of its values, and in the place of z₁ about its anchor.

    The others are neither known nor unknown under pooling, so it lies between the two precisions.
    """
    anchors = separate.coordinates
    ahead, at = (anchors.change(each).values for each in (mode.centre + DIFFERENCE * mode.axes, mode.centre))
    axes = (ahead - at) / DIFFERENCE
    covariance = axes.mT @ axes
    marginal, conditional = 1 / np.linalg.diagonal(covariance), np.linalg.diagonal(np.linalg.inv(covariance))
    precisions = np.sqrt(marginal * conditional)
    precisions[:, anchors.first] = 1 / np.sum(mode.axes[..., anchors.first] ** 2, axis=1)
    return np.maximum(np.median(precisions, axis=0) - separate.sds**-2.0, 0)


class Contrasts:
    """Each is measured in a guess at its posterior sd, (1/variance + information)^-½.

    The counts tie z₁ to the gaps, along a curve. So its contrasts are measured from where the gaps would put them,
    as far as the counts outweigh the prior. Arrays are (..., contrast, value).
    """

    def __init__(self, separate: Unpooled, observed: Likelihood, basis: Array) -> None:
        with np.errstate(all="ignore"):
            mode = laplace(separate.target(observed))
        self.basis, self.means, self.information = basis, separate.means, _information(separate, mode)
        self.first, self.log_gaps = separate.coordinates.first, separate.coordinates.log_gaps
        self.anchors = mode.centre[:, 0, self.first] - self.means[self.first]
        self.reach = separate.coordinates.alarms_reach[..., 0]

    def _widths(self, variances: Array) -> tuple[Array, Array]:
        """With the prior's share of each one's precision."""
        prior_share = 1 / (1 + self.information * variances)
        return np.sqrt(variances * prior_share), prior_share

    def _tied_first(self, contrasts: Array) -> tuple[Array, Array]:
        """Those of z₁ that keep each cell's anchor in place, given those of the gaps; and the gaps below it."""
        below = self.reach * np.exp(self.means[self.log_gaps] + self.basis.T @ contrasts[..., self.log_gaps])
        return self.basis @ (self.anchors - below.sum(axis=-1, keepdims=True)), below

    def change(self, position: Array, variances: Array) -> Change:
        widths, prior_share = self._widths(variances)
        scaled, counts_share = widths * position, 1 - prior_share[..., self.first]
        tied, below = self._tied_first(scaled)
        contrasts = scaled.copy()
        contrasts[..., self.first] += counts_share * tied

        def pull_back(by_contrasts: Array) -> tuple[Array, Array]:
            by_tied = by_contrasts[..., self.first] * counts_share
            by_scaled = by_contrasts.copy()
            by_scaled[..., self.log_gaps] -= self.basis @ (below * (self.basis.T @ by_tied).sum(-1, keepdims=True))
            # In the log variances, a log width has half the prior's share as its slope, and a log share all of it.
            by_logs = (by_scaled * scaled + 1) / 2
            by_logs[..., self.first] += by_tied * tied
            return by_scaled * widths, by_logs * prior_share / variances

        return Change(contrasts, np.log(widths).sum(axis=(-2, -1)), pull_back)

    def start(self, contrasts: Array, variances: Array) -> Array:
        """The position of about the posterior's centre, if the counts alone gave these contrasts."""
        widths, prior_share = self._widths(variances)
        untied = contrasts.copy()
        untied[..., self.first] -= self._tied_first(contrasts)[0]
        return untied * (1 - prior_share) / widths
