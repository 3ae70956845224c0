"""The posterior with pooled readers: a cell's value = the modality's + the reader's + the reader's in that modality.

The three normal parts are integrated out. Along orthogonal contrasts of the modalities and of the readers, the cells'
values are independent, with a variance that depends only on whether the contrast averages over each or compares.
"""

import numpy as np
from scipy.linalg import helmert

from ppc_core.arrays import Array
from ppc_core.froc.contrasts import Contrasts
from ppc_core.froc.likelihood import Likelihood
from ppc_core.froc.unpooled import Unpooled
from ppc_core.models.links import ExponentialScore
from ppc_core.models.model import Parameters
from ppc_core.sampling.target import Target

# The means of the sds' exponential priors: about their average over seven real reader studies.
SDS = {"sd(reader)": 0.4, "sd(reader:modality)": 0.125}
MEAN_SDS = np.array(list(SDS.values()))[:, None]
SD_LINK = ExponentialScore(MEAN_SDS)  # type: ignore[arg-type]


def _prior(scores: Array, contrasts: Array, variances: Array) -> tuple[Array, Array, Array, Array]:
    """The log density, and its gradient in each argument."""
    by_contrasts = -contrasts / variances
    squares = -by_contrasts * contrasts
    log_density = -((scores**2).sum(axis=(-2, -1)) + (squares + np.log(variances)).sum(axis=(-2, -1))) / 2
    return log_density, -scores, by_contrasts, (squares - 1) / (2 * variances)


class Pooled:
    """A position holds the normal scores of the two sds, and then the contrasts' coordinates, for each of a cell's
    values. Arrays are (..., contrast, value), but (..., 2, value) for the sds."""

    def __init__(self, separate: Unpooled, observed: Likelihood, modalities: int, readers: int) -> None:
        self.means, self.sds = separate.means, separate.sds
        self.basis = np.kron(helmert(modalities, full=True), helmert(readers, full=True))
        averages_modalities, averages_readers = np.indices((modalities, readers)).reshape(2, -1, 1) == 0
        self.reader_weight = modalities * averages_modalities
        self.modality_variance = readers * averages_readers * self.sds**2
        self.coordinates = Contrasts(separate, observed, self.basis)

    def _variances(self, sds: Array) -> Array:
        return self.modality_variance + self.reader_weight * sds[..., :1, :] ** 2 + sds[..., 1:, :] ** 2

    def _slope_in_sds(self, sds: Array, by_variances: Array) -> Array:
        return 2 * sds * np.stack([(by_variances * self.reader_weight).sum(axis=-2), by_variances.sum(axis=-2)], -2)

    def _split(self, position: Array) -> tuple[Array, Array]:
        position = position.reshape(*position.shape[:-1], -1, len(self.means))
        return position[..., : len(SDS), :], position[..., len(SDS) :, :]

    def _cells(self, contrasts: Array) -> Array:
        return self.means + self.basis.T @ contrasts

    def _with_sds(self, contrasts: Array, sds: Array) -> tuple[Array, Parameters]:
        return self._cells(contrasts), dict(zip(SDS, sds.swapaxes(0, 1), strict=True))

    def draws(self, positions: Array) -> tuple[Array, Parameters]:
        """The values (draw, cell, value), and the sds."""
        scores, of_contrasts = self._split(positions[:, 0])
        sds = SD_LINK.inverse(scores).value
        return self._with_sds(self.coordinates.change(of_contrasts, self._variances(sds)).contrasts, sds)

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

    def _likelihood(self, of_cells: Likelihood, contrasts: Array) -> tuple[Array, Array]:
        """Its log (data set, walker), and its gradient in the contrasts. To `of_cells`, each cell is a block."""
        datasets, walkers, cells, size = contrasts.shape
        log_likelihood, by_cells = of_cells(self._cells(contrasts).swapaxes(1, 2).reshape(-1, walkers, size))
        by_cells = by_cells.reshape(datasets, cells, walkers, size).swapaxes(1, 2)
        return log_likelihood.reshape(datasets, cells, walkers).sum(axis=1), self.basis @ by_cells

    def _start(self, likelihood: Likelihood) -> Array:
        cells = likelihood.start().reshape(-1, len(self.basis), len(self.means))
        scores = np.zeros((len(cells), len(SDS), len(self.means)))
        variances = self._variances(SD_LINK.inverse(scores).value)
        of_contrasts = self.coordinates.start(self.basis @ (cells - self.means), variances)
        return np.concatenate([scores, of_contrasts], axis=-2).reshape(len(cells), -1)

    def target(self, likelihood: Likelihood) -> Target:
        def density(position: Array) -> tuple[Array, Array]:
            scores, of_contrasts = self._split(position)
            sds = SD_LINK.inverse(scores)
            variances = self._variances(sds.value)
            contrasts, log_jacobian, pull_back = self.coordinates.change(of_contrasts, variances)
            log_likelihood, by_likelihood = self._likelihood(likelihood, contrasts)
            log_prior, by_scores, by_prior, by_variances = _prior(scores, contrasts, variances)

            by_coordinates, through_contrasts = pull_back(by_likelihood + by_prior)
            by_scores += sds.slope * self._slope_in_sds(sds.value, by_variances + through_contrasts)
            gradient = np.concatenate([by_scores, by_coordinates], axis=-2)
            return log_likelihood + log_prior + log_jacobian, gradient.reshape(position.shape)

        return Target(density, self._start(likelihood))
