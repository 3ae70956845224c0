"""The binormal FROC model: multinomial hits and Poisson false alarms from one latent signal and its thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtr, ndtri, xlogy

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.lazy import lazy
from ppc_core.limits import MAX_PARAMETERS
from ppc_core.models.design import Design
from ppc_core.models.families import draw_counts
from ppc_core.models.model import Parameters
from ppc_core.models.study import FrocStudy
from ppc_core.sampling.target import Target

THRESHOLDS = ("shared", "separate")
SCALINGS = ("lesion", "image")
TERMS = ("hits", "false alarms")
# Mean and sd of the normal priors.
FIRST_THRESHOLD, LOG_GAP, MU, LOG_SIGMA = (0, 3), (-0.7, 1), (0, 5), (0.5, 1)
TINY = 1e-300
ROOT_TWO_PI = np.sqrt(2 * np.pi)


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


@dataclass(frozen=True)
class FrocPredictive:
    """Observations are the hits and then the false alarms, each flattened from (confidence, modality, reader)."""

    chances: Array  # (draw, miss and confidence, modality, reader)
    false_alarms: Array  # expected, (draw, confidence, modality, reader)
    n_lesions: int

    @lazy
    def expected(self) -> Array:
        return _flatten(self.n_lesions * self.chances[:, 1:], self.false_alarms)

    def sample(self, rng: np.random.Generator) -> Array:
        found = rng.multinomial(self.n_lesions, np.moveaxis(self.chances / self.chances.sum(1, keepdims=True), 1, -1))
        return _flatten(np.moveaxis(found, -1, 1)[:, 1:], draw_counts(rng, self.false_alarms))

    def residual(self, y: Array) -> Array:
        return pearson(y, self.expected)

    def deviance(self, y: Array) -> Array:
        """G². The misses have no observation of their own, so their term joins that of the least sure hits."""
        terms = g_squared(y, self.expected)
        hits = y.reshape(-1, 2, *self.false_alarms.shape[1:])[:, 0]
        misses = g_squared(self.n_lesions - hits.sum(axis=1), self.n_lesions * self.chances[:, 0])
        terms[:, : misses[0].size] += misses.reshape(len(terms), -1)
        return terms


def pearson(observed: Array, expected: Array) -> Array:
    """FROC's chi-square divides by the expectation, for hits too. 0/0 counts 0."""
    return (observed - expected) / np.sqrt(np.maximum(expected, TINY))


def g_squared(observed: Array, expected: Array) -> Array:
    return 2 * (xlogy(observed, observed / np.maximum(expected, TINY)) - observed + expected)


def _flatten(hits: Array, false_alarms: Array) -> Array:
    return np.concatenate([hits, false_alarms], axis=1).reshape(len(hits), -1)


class Froc:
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
        self.exposure = study.exposure(per)
        self.y = _flatten(study.hits[None], study.false_alarms[None])[0].astype(float)
        cells_table = study.table()[["modality", "reader", "confidence"]]
        data = pd.concat([cells_table.assign(term=term) for term in TERMS], ignore_index=True)
        self.design = Design(data, "count", kind="count", predictors=("term", "confidence"))

    def target(self, datasets: Array) -> Target:
        levels, cells, exposure = self.levels, self.cells_per_block, self.exposure
        # Working arrays are (level, block, walker, cell).
        counts = datasets.reshape(len(datasets), 2, levels, -1, cells).transpose(1, 2, 0, 3, 4)
        hits, false_alarms = counts.reshape(2, levels, -1, 1, cells)
        lesions = np.concatenate([self.study.n_lesions - hits.sum(axis=0, keepdims=True), hits])
        alarms = false_alarms.sum(axis=-1)
        prior_mean, prior_sd = np.array(
            [FIRST_THRESHOLD] + [LOG_GAP] * (levels - 1) + [MU] * cells + [LOG_SIGMA] * cells
        ).T

        def density(position: Array) -> tuple[Array, Array]:
            first, rise, lead, sigma = self._unpack(position)
            cuts = rise[..., None] / sigma - lead
            chances = np.maximum(interval_chances(cuts), TINY)
            ratios = lesions / chances
            by_cut = np.exp(-0.5 * cuts * cuts) * (ratios[:-1] - ratios[1:]) / ROOT_TWO_PI
            z = first + rise
            cumulative = -log_ndtr(z)
            rates = np.maximum(level_rates(cumulative), TINY)
            by_rate = alarms / rates
            by_rate[1:] -= by_rate[:-1].copy()
            by_rate[0] -= exposure * cells
            by_z = -by_rate * np.exp(cumulative - 0.5 * z * z) / ROOT_TWO_PI

            values = position.copy()
            values[..., levels:-cells] = first[..., None] + lead * sigma
            gradient = (prior_mean - values) / prior_sd**2
            height = (
                (lesions * np.log(chances)).sum(axis=0).sum(axis=-1)
                + (alarms * np.log(rates)).sum(axis=0)
                - exposure * cells * cumulative[0]
                + 0.5 * np.vecdot(gradient, values - prior_mean)
                + position[..., -cells:].sum(axis=-1)  # the Jacobian of μ
            )
            by_mu = gradient[..., levels:-cells].copy()
            by_rise = by_z + np.vecdot(by_cut, 1 / sigma)
            by_gap = np.cumsum(by_rise[:0:-1], axis=0)[::-1]
            gradient[..., 0] += by_z.sum(axis=0) + by_mu.sum(axis=-1)
            gradient[..., 1:levels] += by_gap.transpose(1, 2, 0) * np.exp(position[..., 1:levels])
            gradient[..., levels:-cells] = by_mu * sigma - by_cut.sum(axis=0)
            gradient[..., -cells:] += 1 + by_mu * lead * sigma - (by_cut * rise[..., None]).sum(axis=0) / sigma
            return height, gradient

        return Target(density, self._start(lesions[:, :, 0], alarms[:, :, 0]))

    def _start(self, lesions: Array, alarms: Array) -> Array:
        """Thresholds that match the false alarms, and a signal that matches the hits at both ends."""
        cumulative = np.cumsum(alarms[::-1] + 0.5, axis=0)[::-1] / (self.exposure * self.cells_per_block)
        z = ndtri(np.exp(-np.minimum(cumulative, 500)))
        gaps = np.maximum(np.diff(z, axis=0), 0.01)
        cuts = ndtri(np.cumsum(lesions + 0.5, axis=0)[:-1] / (lesions + 0.5).sum(axis=0))
        sigma = (gaps.sum(axis=0)[:, None] + 0.16) / (cuts[-1] - cuts[0] + 0.1)
        return np.column_stack([z[0], *np.log(gaps), -cuts[0], np.log(sigma)])

    def _unpack(self, position: Array) -> tuple[Array, Array, Array, Array]:
        """z₁; z − z₁ with the level first; (μ − z₁)/σ; σ."""
        levels, cells = self.levels, self.cells_per_block
        rise = np.zeros((levels, *position.shape[:-1]))
        np.cumsum(np.exp(position[..., 1:levels].transpose(2, 0, 1)), axis=0, out=rise[1:])
        return position[..., 0], rise, position[..., levels:-cells], np.exp(position[..., -cells:])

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

    def redraw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        raise InputError("A FROC model has no varying intercepts, so there are no new groups to draw.")

    def axis_labels(self, parameter: str) -> list[Sequence[str]]:
        cells: list[Sequence[str]] = [self.study.modalities, self.study.readers]
        if parameter != "z":
            return cells
        levels = self.study.level_names
        return [levels] if self.thresholds == "shared" else [levels, *cells]

    def notes(self, most: int = 0) -> list[str]:
        return []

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

    def __repr__(self) -> str:
        return "\n".join(self.describe())
