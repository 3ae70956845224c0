"""The binormal FROC model: multinomial hits and Poisson false alarms from one latent signal and its thresholds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtr, ndtri

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.froc.counts import TERMS, FrocPredictive, flatten
from ppc_core.froc.study import FrocStudy
from ppc_core.limits import MAX_PARAMETERS
from ppc_core.models.design import Design
from ppc_core.models.distribution import TINY
from ppc_core.models.families.normal import Normal
from ppc_core.models.links import ROOT_TWO_PI
from ppc_core.models.model import Model, Parameters
from ppc_core.models.support import Support
from ppc_core.sampling.target import Target

THRESHOLDS = ("shared", "separate")
SCALINGS = ("lesion", "image")
# Mean and sd of the normal priors.
FIRST_THRESHOLD, LOG_GAP, MU, LOG_SIGMA = (0, 3), (-0.7, 1), (0, 5), (0.5, 1)


def interval_chances(cuts: Array) -> Array:
    """Standard normal chances below, between and above increasing cuts (first axis), exact in both tails."""
    above = cuts > 0
    signed_tail = np.copysign(ndtr(-np.abs(cuts)), np.where(above, -1.0, 1.0))  # Φ, less 1 above zero
    chances = np.zeros((len(cuts) + 1, *cuts.shape[1:]))
    chances[:-1] = signed_tail
    chances[1:] -= signed_tail
    chances[0] += above[0]
    chances[1:-1] += above[1:] > above[:-1]
    chances[-1] += ~above[-1]
    return chances


def level_rates(cumulative: Array) -> Array:
    rates = cumulative.copy()
    rates[:-1] -= cumulative[1:]
    return rates


class Signal(NamedTuple):
    first: Array  # z₁
    rise: Array  # z − z₁, with the level first
    lead: Array  # (μ − z₁)/σ, with the cell last
    sigma: Array


def _hits(signal: Signal, lesions: Array) -> tuple[Array, Array, Array, Array]:
    """The log likelihood of the misses and hits, and its slopes in the rise, the lead and log σ."""
    scaled = signal.rise[..., None] / signal.sigma
    cuts = scaled - signal.lead
    chances = np.maximum(interval_chances(cuts), TINY)
    by_chance = lesions / chances
    by_cut = np.exp(-0.5 * cuts * cuts) * (by_chance[:-1] - by_chance[1:]) / ROOT_TWO_PI
    log_likelihood = (lesions * np.log(chances)).sum(axis=0).sum(axis=-1)
    return log_likelihood, np.vecdot(by_cut, 1 / signal.sigma), -by_cut.sum(axis=0), -(by_cut * scaled).sum(axis=0)


def _false_alarms(z: Array, alarms: Array, exposure: int) -> tuple[Array, Array]:
    """Their log likelihood, and its slope in each threshold."""
    cumulative = -log_ndtr(z)
    rates = np.maximum(level_rates(cumulative), TINY)
    by_cumulative = alarms / rates
    by_cumulative[1:] -= by_cumulative[:-1].copy()
    by_cumulative[0] -= exposure
    log_likelihood = (alarms * np.log(rates)).sum(axis=0) - exposure * cumulative[0]
    return log_likelihood, -by_cumulative * np.exp(cumulative - 0.5 * z * z) / ROOT_TWO_PI


class Froc(Model):
    """`thresholds` are "shared" by all modalities and readers or "separate"; false alarms are `per` "lesion" or
    "image".

    A block's coordinates are z₁, the log gaps, then (μ − z₁)/σ and log σ for each of its cells. Shared thresholds
    make one block of all cells; separate ones make a block of each.
    """

    def __init__(self, study: FrocStudy, thresholds: str = "shared", per: str = "lesion") -> None:
        for name, value, options in (("thresholds", thresholds, THRESHOLDS), ("per", per, SCALINGS)):
            if value not in options:
                raise InputError(f"{name} is “{value}”; choose {' or '.join(options)}.")
        self.study, self.thresholds, self.per = study, thresholds, per
        self.levels, cells = len(study.hits), study.hits[0].size
        self.cells_per_block = cells if thresholds == "shared" else 1
        if self.levels + 2 * self.cells_per_block > MAX_PARAMETERS:
            raise InputError(f"Shared thresholds need more than {MAX_PARAMETERS:,} parameters. Use separate ones.")
        priors = np.array([FIRST_THRESHOLD, LOG_GAP, MU, LOG_SIGMA])
        means, sds = priors.repeat([1, self.levels - 1, self.cells_per_block, self.cells_per_block], axis=0).T
        self._prior_parameters = means, np.log(sds)
        self.exposure = study.exposure(per)
        self.y = flatten(study.hits[None], study.false_alarms[None])[0].astype(float)
        cells_table = study.table()[["modality", "reader", "confidence"]]
        data = pd.concat([cells_table.assign(term=term) for term in TERMS], ignore_index=True)
        self.design = Design(data, "count", kind=Support.COUNT, predictors=("term", "confidence"))

    def target(self, datasets: Array) -> Target:
        levels, cells, exposure = self.levels, self.cells_per_block, self.exposure
        # Working arrays are (level, block, walker, cell).
        counts = datasets.reshape(len(datasets), 2, levels, -1, cells).transpose(1, 2, 0, 3, 4)
        hits, false_alarms = counts.reshape(2, levels, -1, 1, cells)
        lesions = np.concatenate([self.study.n_lesions - hits.sum(axis=0, keepdims=True), hits])
        alarms = false_alarms.sum(axis=-1)

        def density(position: Array) -> tuple[Array, Array]:
            signal = self._unpack(position)
            of_hits, by_rise, by_lead, by_log_sigma = _hits(signal, lesions)
            of_alarms, by_z = _false_alarms(signal.first + signal.rise, alarms, exposure * cells)
            of_prior, gradient = self._prior(position, signal)
            by_gap = np.cumsum((by_rise + by_z)[:0:-1], axis=0)[::-1]  # a gap lifts every threshold above it
            gradient[..., 0] += by_z.sum(axis=0)
            gradient[..., 1:levels] += by_gap.transpose(1, 2, 0) * np.exp(position[..., 1:levels])
            gradient[..., levels:-cells] += by_lead
            gradient[..., -cells:] += by_log_sigma
            return of_hits + of_alarms + of_prior, gradient

        return Target(density, self._start(lesions[:, :, 0], alarms[:, :, 0]))

    def _prior(self, position: Array, signal: Signal) -> tuple[Array, Array]:
        """The log prior of the coordinates, and its gradient. The priors are on z₁, the log gaps, μ and log σ."""
        of_mu, of_sigma = slice(self.levels, -self.cells_per_block), slice(-self.cells_per_block, None)
        values = position.copy()
        values[..., of_mu] = signal.first[..., None] + signal.lead * signal.sigma
        log_density, gradient = Normal().as_prior(values, *self._prior_parameters)
        by_mu = gradient[..., of_mu].copy()
        gradient[..., 0] += by_mu.sum(axis=-1)
        gradient[..., of_mu] *= signal.sigma
        gradient[..., of_sigma] += 1 + by_mu * signal.lead * signal.sigma
        log_jacobian = position[..., of_sigma].sum(axis=-1)  # of μ
        return log_density.sum(axis=-1) + log_jacobian, gradient

    def _start(self, lesions: Array, alarms: Array) -> Array:
        """Thresholds that match the false alarms, and a signal that matches the hits at both ends."""
        cumulative = np.cumsum(alarms[::-1] + 0.5, axis=0)[::-1] / (self.exposure * self.cells_per_block)
        z = ndtri(np.exp(-np.minimum(cumulative, 500)))
        gaps = np.maximum(np.diff(z, axis=0), 0.01)
        cuts = ndtri(np.cumsum(lesions + 0.5, axis=0)[:-1] / (lesions + 0.5).sum(axis=0))
        sigma = (gaps.sum(axis=0)[:, None] + 0.16) / (cuts[-1] - cuts[0] + 0.1)
        return np.column_stack([z[0], *np.log(gaps), -cuts[0], np.log(sigma)])

    def _unpack(self, position: Array) -> Signal:
        levels, cells = self.levels, self.cells_per_block
        rise = np.zeros((levels, *position.shape[:-1]))
        np.cumsum(np.exp(position[..., 1:levels].transpose(2, 0, 1)), axis=0, out=rise[1:])
        return Signal(position[..., 0], rise, position[..., levels:-cells], np.exp(position[..., -cells:]))

    def _named(self, z: Array, mu: Array, sigma: Array) -> Parameters:
        """z arrives as (level, draw, block)."""
        shape = (len(mu), *self.study.hits.shape[1:])
        z = z.swapaxes(0, 1)
        z = z[..., 0] if self.thresholds == "shared" else z.reshape(len(z), *self.study.hits.shape)
        mu, sigma = mu.reshape(shape), sigma.reshape(shape)
        return {"z": z, "mu": mu, "sigma": sigma, "auc": ndtr(mu / np.hypot(1, sigma))}

    def parameters(self, positions: Array) -> Parameters:
        first, rise, lead, sigma = self._unpack(positions)
        return self._named(first + rise, first[..., None] + lead * sigma, sigma)

    def predictive(self, parameters: Parameters) -> FrocPredictive:
        z, mu, sigma = parameters["z"].swapaxes(0, 1), parameters["mu"], parameters["sigma"]
        z = z[..., None, None] if self.thresholds == "shared" else z
        chances = interval_chances((z - mu) / sigma).swapaxes(0, 1)
        alarms = self.exposure * level_rates(-log_ndtr(z)).swapaxes(0, 1)
        return FrocPredictive(chances, np.broadcast_to(alarms, chances[:, 1:].shape), self.study.n_lesions)

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        cells = self.study.hits[0].size
        size = (draws, cells // self.cells_per_block)
        steps = [rng.normal(*FIRST_THRESHOLD, size), *rng.lognormal(*LOG_GAP, (self.levels - 1, *size))]
        mu, sigma = rng.normal(*MU, (draws, cells)), rng.lognormal(*LOG_SIGMA, (draws, cells))
        return self._named(np.cumsum(steps, axis=0), mu, sigma)

    def axis_labels(self, parameter: str) -> list[Sequence[str]]:
        cells: list[Sequence[str]] = [self.study.modalities, self.study.readers]
        if parameter != "z":
            return cells
        levels = self.study.level_names
        return [levels] if self.thresholds == "shared" else [levels, *cells]

    def describe(self) -> list[str]:
        levels, modalities, readers = self.study.hits.shape
        return [
            f"FROC, {self.thresholds} thresholds, false alarms per {self.per}; modalities: {modalities}, readers: "
            f"{readers}, levels: {levels}, lesions: {self.study.n_lesions}, "
            f"images: {self.study.n_images or 'not given'}",
            f"z₁ ~ normal{FIRST_THRESHOLD}",
            f"each gap between thresholds ~ lognormal{LOG_GAP}",
            f"mu ~ normal{MU}",
            f"sigma ~ lognormal{LOG_SIGMA}",
        ]
