"""Several effects for each group, correlated or not, such as varying intercepts and slopes.

Small matrices have their two axes first here. NumPy's own routines take them one at a time, which is far slower.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ppc_core.arrays import Array
from ppc_core.models.distribution import TINY
from ppc_core.models.links import ROOT_TWO_PI, Inverse
from ppc_core.models.model import Parameters
from ppc_core.models.priors import LKJ, Prior, Subject
from ppc_core.models.terms.term import Evaluation
from ppc_core.models.terms.varying import VaryingTerm

EM_STEPS = 12


class Slopes(VaryingTerm):
    """A group's effects ~ Normal(0, Σ). The coordinates are the sds' scores, those of the partial correlations, and
    then one for each effect.

    A group's effects are a guess at their posterior mean plus Wᵀ times its coordinates, where
    WᵀW = (Σ⁻¹ + information)⁻¹ guesses their posterior covariance. As in `Effects`, that is centred where the group has
    much data, and non-centred where it has little.
    """

    def _set_up(self, prefix: str, row_information: Array) -> None:
        varying, columns = self.varying, self.design.values.T
        assert varying.groups
        self.width, self.group_count = len(columns), len(varying.groups.levels)
        self.information = np.array(
            [columns * (column * row_information) @ varying.groups.indicators for column in columns]
        )
        self.evidence = self._evidence(self.estimates)
        self.pairs = np.tril_indices(self.width if varying.is_correlated else 0, -1)
        self.correlation_names = [
            f"{prefix}cor({varying.columns[first]},{varying.columns[second]}|{varying.label})"
            for second, first in zip(*self.pairs, strict=True)
        ]
        self.shared = self.width + len(self.correlation_names)  # coordinates that are not a group's own
        self.size = self.shared + self.width * self.group_count
        if varying.is_correlated:
            name = f"{prefix}cor({varying.label})"
            self.defaults.append(Subject(name, (name, "cor"), Prior(LKJ, (1,))))

    def _evidence(self, estimates: Array) -> Array:
        """(column, group): the information times the estimates."""
        return np.einsum("ijg,jg->ig", self.information, estimates.reshape(self.width, -1))

    @property
    def sds(self) -> list[Subject]:
        return self.subjects[: self.width]

    @property
    def _shapes(self) -> Array:
        """Under LKJ, the partial correlations are independent, with beta distributions of these shapes on ±1
        (Lewandowski, Kurowicka and Joe 2009)."""
        eta = self.subjects[-1].prior.arguments[0]
        return eta + (self.width - 2 - self.pairs[1]) / 2

    def _correlation_root(self, partials: Array, log_rests: Array) -> tuple[Array, Array]:
        """The Cholesky factor from partial correlations r and ½ log(1 − r²); and each entry's slope in its own r."""
        shape = (self.width, self.width, *partials.shape[1:])
        entries, logs = np.zeros(shape), np.zeros(shape)
        entries[np.diag_indices(self.width)], entries[self.pairs], logs[self.pairs] = 1, partials, log_rests
        remaining = np.exp(logs.cumsum(axis=1) - logs)
        return entries * remaining, remaining

    def _unpack(self, coordinates: Array) -> "_Point":
        first = np.moveaxis(coordinates[..., : self.shared], -1, 0)
        sds = [subject.link.inverse(score) for subject, score in zip(self.sds, first, strict=False)]
        scores = first[self.width :]
        below, above = ndtr(scores), ndtr(-scores)
        partials, log_rests = below - above, 0.5 * np.log(4 * below * above)
        root, remaining = self._correlation_root(partials, log_rests)
        factor = np.array([sd.value for sd in sds])[:, None] * root
        inverse = _inverse_root(np.einsum("ik...,jk...->ij...", factor, factor))
        precision = np.einsum("ki...,kj...->ij...", inverse, inverse)
        information = self.information.reshape(self.width, self.width, *[1] * (coordinates.ndim - 1), -1)
        widths = _inverse_root(precision[..., None] + information)
        standard = np.moveaxis(coordinates[..., self.shared :].reshape(*coordinates.shape[:-1], self.width, -1), -2, 0)
        means = np.einsum("ji...,j...->i...", widths, np.einsum("ij...g,jg->i...g", widths, self.evidence))
        effects = means + np.einsum("ji...,j...->i...", widths, standard)
        return _Point(
            sds, scores, partials, log_rests, root, remaining, factor, precision, widths, standard, means, effects
        )

    def evaluate(self, coordinates: Array) -> Evaluation:
        at, diagonal = self._unpack(coordinates), np.diag_indices(self.width)
        of_sds, by_scores = np.array(
            [subject.log_density(sd) for subject, sd in zip(self.sds, at.sds, strict=True)]
        ).swapaxes(0, 1)
        powers = 2 * (self._shapes - 1).reshape(-1, *[1] * (coordinates.ndim - 1))
        of_correlations = powers * at.log_rests - 0.5 * at.scores**2
        shrinkage = np.einsum("ij...,j...g->i...g", at.precision, at.effects)
        of_effects = (np.log(at.widths[diagonal]) - 0.5 * shrinkage * at.effects).sum(axis=-1)
        of_effects -= self.group_count * np.log(at.factor[diagonal])

        def pull_back(slope: Array) -> Array:
            by_effects = np.moveaxis(slope.reshape(*slope.shape[:-1], self.width, -1), -2, 0) - shrinkage
            by_standard = np.einsum("ij...,j...->i...", at.widths, by_effects)
            by_factor = self._by_factor(at, by_standard)
            by_logs = by_factor * at.factor
            by_sds = by_scores + by_logs.sum(axis=1) * np.array([sd.slope / sd.value for sd in at.sds])
            by_partials = (by_factor * np.array([sd.value for sd in at.sds])[:, None] * at.remaining)[self.pairs]
            by_log_rests = powers + (by_logs.sum(axis=1, keepdims=True) - by_logs.cumsum(axis=1))[self.pairs]
            stretch = 2 * np.exp(-0.5 * at.scores**2) / ROOT_TWO_PI
            by_correlations = (
                stretch * (by_partials - by_log_rests * at.partials * np.exp(-2 * at.log_rests)) - at.scores
            )
            return np.concatenate(
                [np.moveaxis(np.concatenate([by_sds, by_correlations]), 0, -1), *by_standard], axis=-1
            )

        log_prior = of_sds.sum(axis=0) + of_correlations.sum(axis=0) + of_effects.sum(axis=0)
        return Evaluation(np.concatenate(list(at.effects), axis=-1), log_prior, pull_back)

    def _by_factor(self, at: "_Point", by_standard: Array) -> Array:
        """The slope in Σ's Cholesky factor, through the groups' own factors (Murray 2016) and their density."""
        diagonal = np.diag_indices(self.width)
        inner = at.standard[:, None] * by_standard
        inner[np.triu_indices(self.width, 1)] = 0
        inner[diagonal] = (inner[diagonal] + 1) / 2
        through_widths = np.einsum("ji...g,jk...g->ik...", at.widths, np.einsum("ij...,jk...->ik...", inner, at.widths))
        through_means = np.einsum("i...g,j...g->ij...", np.einsum("ji...,j...->i...", at.widths, by_standard), at.means)
        through, squares = through_widths + through_means, np.einsum("i...g,j...g->ij...", at.effects, at.effects)
        doubled = through + through.swapaxes(0, 1) + squares  # minus twice the slope in the precision
        left = np.einsum("ij...,jk...->ik...", at.precision, doubled)
        by_factor = np.einsum("ij...,jk...->ik...", left, np.einsum("ij...,jk...->ik...", at.precision, at.factor))
        by_factor[diagonal] -= self.group_count / at.factor[diagonal]
        return by_factor

    def start(self, estimates: Array | None = None) -> Array:
        """With uncorrelated effects, whose sds come from a few steps of expectation-maximisation."""
        information = self.information.transpose(2, 0, 1)
        cross = (self.evidence if estimates is None else self._evidence(estimates)).T[..., None]
        sds = np.array([subject.link.inverse(np.zeros(1)).value[0] for subject in self.sds])
        for _ in range(EM_STEPS):
            covariances = np.linalg.inv(np.diag(sds**-2) + information)
            effects = (covariances @ cross)[..., 0]
            sds = np.maximum(np.sqrt(np.mean(effects**2 + covariances.diagonal(0, 1, 2), axis=0)), self.least_sds)
        roots = np.linalg.cholesky(np.diag(sds**-2) + information)
        scores = [subject.link(sd) for subject, sd in zip(self.sds, sds, strict=True)]
        return np.concatenate(
            [
                scores,
                np.zeros(len(self.correlation_names)),
                np.linalg.solve(roots, cross - self.evidence.T[..., None])[..., 0].T.ravel(),
            ]
        )

    def _named(self, sds: Sequence[Array], root: Array, effects: Array) -> Parameters:
        correlations = np.einsum("ik...,jk...->ij...", root, root)[self.pairs]
        names = [*(subject.name for subject in self.sds), *self.correlation_names, *self.names]
        return dict(zip(names, [*sds, *correlations, *effects], strict=True))

    def parameters(self, coordinates: Array) -> Parameters:
        at = self._unpack(coordinates)
        return self._named([sd.value for sd in at.sds], at.root, at.effects)

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        shapes = self._shapes[:, None]
        partials = 2 * rng.beta(shapes, shapes, (len(shapes), draws)) - 1
        root, _ = self._correlation_root(partials, 0.5 * np.log(np.maximum(1 - partials**2, TINY)))
        sds = [subject.prior.draw(rng, draws) for subject in self.sds]
        return self._named(sds, root, self._drawn(np.array(sds)[:, None] * root, rng))

    def covariance_root(self, parameters: Parameters) -> Array:
        sds = np.array([parameters[subject.name] for subject in self.sds])
        correlations = np.tile(np.eye(self.width), (sds.shape[1], 1, 1))
        for row, column, name in zip(*self.pairs, self.correlation_names, strict=True):
            correlations[:, row, column] = parameters[name]
        values, vectors = np.linalg.eigh(correlations, UPLO="L")  # which, unlike Cholesky's, allows ±1
        root = (vectors * np.sqrt(np.maximum(values, 0))[:, None]).transpose(1, 2, 0)
        return sds[:, None] * root

    def draw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        return dict(zip(self.names, self._drawn(self.covariance_root(parameters), rng), strict=True))

    def _drawn(self, factor: Array, rng: np.random.Generator) -> Array:
        return np.einsum("ijd,jdg->idg", factor, rng.standard_normal((*factor.shape[1:], self.group_count)))


class _Point(NamedTuple):
    """What follows from the coordinates. Σ = factor factorᵀ, and `root` is the same for the correlations."""

    sds: list[Inverse]
    scores: Array
    partials: Array
    log_rests: Array
    root: Array
    remaining: Array
    factor: Array
    precision: Array
    widths: Array
    standard: Array
    means: Array
    effects: Array


def _inverse_root(matrices: Array) -> Array:
    """The inverses of their Cholesky factors, row by row."""
    inverse = np.zeros(matrices.shape)
    inverse[0, 0] = 1 / np.sqrt(matrices[0, 0])
    for at in range(1, len(matrices)):
        done = inverse[:at, :at]
        row = np.einsum("ij...,j...->i...", done, matrices[:at, at])
        inverse[at, at] = 1 / np.sqrt(matrices[at, at] - (row * row).sum(axis=0))
        inverse[at, :at] = np.einsum("i...,ij...->j...", row, done) * -inverse[at, at]
    return inverse
