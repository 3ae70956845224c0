"""The posterior with pooled readers: a cell's value = the modality's + the reader's + the reader's in that modality.

The three normal parts are integrated out. Along orthogonal contrasts of the modalities and of the readers, the cells'
values are independent, with a variance that depends only on whether the contrast averages over each or compares.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from ppc_core.arrays import Array
from ppc_core.froc.likelihood import Likelihood
from ppc_core.froc.unpooled import Unpooled
from ppc_core.models.links import ExponentialScore, Inverse
from ppc_core.models.model import Parameters
from ppc_core.sampling.approximation import DIFFERENCE, laplace
from ppc_core.sampling.target import Target

# The means of the sds' exponential priors: about their average over seven real reader studies.
SDS = {"sd(reader)": 0.4, "sd(reader:modality)": 0.125}
MEAN_SDS = np.array(list(SDS.values()))[:, None]
SD_LINK = ExponentialScore(MEAN_SDS)  # type: ignore[arg-type]


class Contrasts(NamedTuple):
    """Arrays are (..., contrast, value), but (..., 2, value) for the sds."""

    scores: Array
    sds: Inverse
    variances: Array
    prior_share: Array  # of each contrast's precision
    widths: Array  # a guess at each one's posterior sd
    values: Array


def _information(separate: Unpooled, observed: Likelihood) -> Array:
    """Roughly what a typical cell's counts tell about each of its values.

    The others are neither known nor unknown under pooling, so it lies between the two precisions.
    """
    with np.errstate(all="ignore"):
        mode = laplace(separate.target(observed))
    axes = (separate.values(mode.centre + DIFFERENCE * mode.axes) - separate.values(mode.centre)) / DIFFERENCE
    covariance = axes.mT @ axes
    marginal, conditional = 1 / np.linalg.diagonal(covariance), np.linalg.diagonal(np.linalg.inv(covariance))
    return np.maximum(np.median(np.sqrt(marginal * conditional), axis=0) - separate.sds**-2.0, 0)


class Pooled:
    """The coordinates are the scores of the two sds and then the contrasts, for each of a cell's values.

    A contrast is measured in a guess at its posterior sd, (1/variance + information)^-½, so that none funnels.
    """

    def __init__(self, separate: Unpooled, observed: Likelihood, modalities: int, readers: int) -> None:
        self.means, self.sds = separate.means, separate.sds
        self.basis = np.kron(helmert(modalities, full=True), helmert(readers, full=True))
        averages_modalities, averages_readers = np.indices((modalities, readers)).reshape(2, -1, 1) == 0
        self.reader_weight = modalities * averages_modalities
        self.modality_variance = readers * averages_readers * self.sds**2
        self.information = _information(separate, observed)

    def _variances(self, sds: Array) -> Array:
        return self.modality_variance + self.reader_weight * sds[..., :1, :] ** 2 + sds[..., 1:, :] ** 2

    def _contrasts(self, position: Array) -> Contrasts:
        position = position.reshape(*position.shape[:-1], -1, len(self.means))
        scores, standard = position[..., : len(SDS), :], position[..., len(SDS) :, :]
        sds = SD_LINK.inverse(scores)
        variances = self._variances(sds.value)
        prior_share = 1 / (1 + self.information * variances)
        widths = np.sqrt(variances * prior_share)
        return Contrasts(scores, sds, variances, prior_share, widths, widths * standard)

    def _cells(self, contrasts: Array) -> Array:
        return self.means + self.basis.T @ contrasts

    def _with_sds(self, contrasts: Array, sds: Array) -> tuple[Array, Parameters]:
        return self._cells(contrasts), dict(zip(SDS, sds.swapaxes(0, 1), strict=True))

    def draws(self, positions: Array) -> tuple[Array, Parameters]:
        """The values (draw, cell, value), and the sds."""
        contrasts = self._contrasts(positions[:, 0])
        return self._with_sds(contrasts.values, contrasts.sds.value)

    def draw_prior(self, draws: int, rng: np.random.Generator) -> tuple[Array, Parameters]:
        sds = rng.exponential(MEAN_SDS, (draws, len(SDS), len(self.means)))
        return self._with_sds(rng.normal(0, np.sqrt(self._variances(sds))), sds)

    def new_readers(self, values: Array, parameters: Parameters, rng: np.random.Generator) -> Array:
        """The modalities' own values are drawn given the cells', and as many new readers around them."""
        sds = np.stack([parameters[name] for name in SDS], axis=1)
        variances = self._variances(sds)
        share = self.modality_variance / variances
        of_modalities = rng.normal(
            share * (self.basis @ (values - self.means)), np.sqrt(share * (1 - share) * variances)
        )
        return self._cells(of_modalities + rng.normal(0, np.sqrt((1 - share) * variances)))

    def target(self, likelihood: Likelihood) -> Target:
        def density(position: Array) -> tuple[Array, Array]:
            scores, sds, variances, prior_share, widths, contrasts = self._contrasts(position)
            blocks, walkers, cells, size = contrasts.shape
            of_cells, by_cells = likelihood(self._cells(contrasts).swapaxes(1, 2).reshape(-1, walkers, size))
            log_likelihood = of_cells.reshape(blocks, cells, walkers).sum(axis=1)
            shrinkage = contrasts / variances
            squares = shrinkage * contrasts
            log_prior = ((np.log(prior_share) - squares).sum(axis=(2, 3)) - (scores**2).sum(axis=(2, 3))) / 2

            by_contrasts = self.basis @ by_cells.reshape(blocks, cells, walkers, size).swapaxes(1, 2) - shrinkage
            by_variances = (prior_share * (by_contrasts * contrasts + 1) + squares - 1) / (2 * variances)
            by_squared_sds = np.stack([(by_variances * self.reader_weight).sum(axis=2), by_variances.sum(axis=2)], 2)
            by_scores = by_squared_sds * 2 * sds.value * sds.slope - scores
            gradient = np.concatenate([by_scores, by_contrasts * widths], axis=2)
            return log_likelihood + log_prior, gradient.reshape(position.shape)

        cells = likelihood.start().reshape(-1, len(self.basis), len(self.means))
        start = np.zeros((len(cells), len(SDS) + len(self.basis), len(self.means)))
        guess = self._contrasts(start.reshape(len(cells), -1))
        start[:, len(SDS) :] = self.basis @ (cells - self.means) * (1 - guess.prior_share) / guess.widths
        return Target(density, start.reshape(len(cells), -1))
