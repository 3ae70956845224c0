"""Several effects for each group, correlated or not, such as varying intercepts and slopes.

Arrays end in (group, point), and small matrices have their two axes first. NumPy's own routines take them one at a
time, which is far slower.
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
from ppc_core.models.terms.varying import Evaluation, VaryingTerm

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
        self.lower_half = (np.tri(self.width) - np.eye(self.width) / 2)[..., None, None]
        self.shared = self.width + len(self.correlation_names)  # coordinates that are not a group's own
        self.size = self.shared + self.width * self.group_count
        if varying.is_correlated:
            name = f"{prefix}cor({varying.label})"
            self.defaults.append(Subject(name, (name, "cor"), Prior(LKJ, (1,))))

    def _evidence(self, estimates: Array) -> Array:
        """(column, group): the information times the estimates."""
        return np.einsum("ijg,jg->ig", self.information, estimates.reshape(self.width, -1))

    @property
    def _shapes(self) -> Array:
        """Under LKJ, the partial correlations are independent, with beta distributions of these shapes on ±1
        (Lewandowski, Kurowicka and Joe 2009)."""
        eta = self.subjects[-1].prior.arguments[0]
        return eta + (self.width - 2 - self.pairs[1]) / 2

    def _correlation_root(self, partials: Array, rests: Array) -> tuple[Array, Array]:
        """The Cholesky factor from partial correlations r and √(1 − r²); and each entry's slope in its own r."""
        shape = (self.width, self.width, partials.shape[1])
        entries, remaining = np.zeros(shape), np.ones(shape)
        _diagonal(entries)[:], entries[self.pairs] = 1, partials
        remaining[:, 1:][self.pairs] = rests
        for column in range(2, self.width):
            remaining[:, column] *= remaining[:, column - 1]
        return entries * remaining, remaining

    def _unpack(self, coordinates: Array) -> "_Point":
        flat = coordinates.reshape(-1, self.size).T.copy()
        sd_scores, scores = flat[: self.width], flat[self.width : self.shared]
        sds, below, above = self.sd_link.inverse(sd_scores), ndtr(scores), ndtr(-scores)
        partials, rests = below - above, 2 * np.sqrt(below * above)
        root, remaining = self._correlation_root(partials, rests)
        factor = sds.value[:, None] * root
        inverse = _inverse_lower(factor)
        precision = np.einsum("kin,kjn->ijn", inverse, inverse)
        widths = _inverse_root(precision[:, :, None] + self.information[..., None])
        standard = flat[self.shared :].reshape(self.width, self.group_count, -1)
        offsets = np.einsum("ijgn,jg->ign", widths, self.evidence)  # Wᵀ takes them to the guess at the mean
        effects = np.einsum("jign,jgn->ign", widths, offsets + standard)
        correlations = _Correlations(scores, partials, rests, root, remaining)
        return _Point(sd_scores, sds, correlations, factor, inverse, precision, widths, standard, offsets, effects)

    def evaluate(self, coordinates: Array) -> Evaluation:
        at, leading = self._unpack(coordinates), coordinates.shape[:-1]
        scores, partials, rests, _, remaining = at.correlations
        of_sds, by_sd_scores = self.sd_prior(at.sd_scores, at.sds)
        powers, of_scores = 2 * (self._shapes[:, None] - 1), -0.5 * scores * scores
        shrinkage = np.einsum("ijn,jgn->ign", at.precision, at.effects)
        of_effects = (np.log(_diagonal(at.widths)) - 0.5 * shrinkage * at.effects).sum(axis=1)
        by_column = of_sds + of_effects - self.group_count * np.log(_diagonal(at.factor))
        log_prior = by_column.sum(axis=0) + (powers * np.log(rests) + of_scores).sum(axis=0)

        def pull_back(slope: Array) -> Array:
            by_effects = slope.reshape(len(log_prior), -1).T.reshape(shrinkage.shape) - shrinkage
            by_standard = np.einsum("ijgn,jgn->ign", at.widths, by_effects)
            by_factor = self._by_factor(at, by_standard)
            by_logs = (by_factor * at.factor).cumsum(axis=1)  # along each row of the factor, so far
            by_sds = by_sd_scores + by_logs[:, -1] * at.sds.slope / at.sds.value
            by_partials = (by_factor * at.sds.value[:, None] * remaining)[self.pairs]
            by_log_rests = powers + (by_logs[:, -1:] - by_logs)[self.pairs]
            stretch = np.exp(of_scores) * (2 / ROOT_TWO_PI)
            by_scores = stretch * (by_partials - by_log_rests * partials / (rests * rests)) - scores
            gradient = np.concatenate([by_sds, by_scores, by_standard.reshape(-1, len(log_prior))])
            return gradient.T.reshape(coordinates.shape)

        weights = at.effects.reshape(-1, len(log_prior)).T.reshape(*leading, -1)
        return Evaluation(weights, log_prior.reshape(leading), pull_back)

    def _by_factor(self, at: "_Point", by_standard: Array) -> Array:
        """The slope in Σ's Cholesky factor, through the groups' own factors (Murray 2016) and their density."""
        inner = (at.standard[:, None] * self.lower_half + at.offsets[:, None]) * by_standard
        _diagonal(inner)[:] += 0.5
        through = np.einsum("jign,jkgn->ikn", at.widths, np.einsum("ijgn,jkgn->ikgn", inner, at.widths))
        squares = np.einsum("ign,jgn->ijn", at.effects, at.effects)
        doubled = through + through.swapaxes(0, 1) + squares  # minus twice the slope in the precision
        by_factor = np.einsum("ijn,kjn->ikn", np.einsum("ijn,jkn->ikn", at.precision, doubled), at.inverse)
        _diagonal(by_factor)[:] -= self.group_count * _diagonal(at.inverse)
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
        return self._named(list(at.sds.value), at.correlations.root, at.effects.swapaxes(1, 2))

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        shapes = self._shapes[:, None]
        partials = 2 * rng.beta(shapes, shapes, (len(shapes), draws)) - 1
        root, _ = self._correlation_root(partials, np.sqrt(np.maximum(1 - partials**2, TINY)))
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


class _Correlations(NamedTuple):
    """From the coordinates to `root`, their matrix's Cholesky factor."""

    scores: Array
    partials: Array
    rests: Array
    root: Array
    remaining: Array


class _Point(NamedTuple):
    """What follows from the coordinates. Σ = factor factorᵀ, and `inverse` is the factor's."""

    sd_scores: Array
    sds: Inverse
    correlations: _Correlations
    factor: Array
    inverse: Array
    precision: Array
    widths: Array
    standard: Array
    offsets: Array
    effects: Array


def _diagonal(matrices: Array) -> Array:
    """A view that can be written to."""
    return np.einsum("ii...->i...", matrices)


def _inverse_lower(matrices: Array) -> Array:
    """The inverses of lower triangular matrices, row by row."""
    inverse = np.zeros(matrices.shape)
    _diagonal(inverse)[:] = 1 / _diagonal(matrices)
    for at in range(1, len(matrices)):
        inverse[at, :at] = np.einsum("i...,ij...->j...", matrices[at, :at], inverse[:at, :at]) * -inverse[at, at]
    return inverse


def _inverse_root(matrices: Array) -> Array:
    """The inverses of their Cholesky factors, row by row."""
    inverse = np.zeros(matrices.shape)
    inverse[0, 0] = 1 / np.sqrt(matrices[0, 0])
    for at in range(1, len(matrices)):
        done = inverse[:at, :at]
        row = np.einsum("ij...,j...->i...", done, matrices[:at, at])
        inverse[at, at] = 1 / np.sqrt(matrices[at, at] - np.einsum("i...,i...->...", row, row))
        inverse[at, :at] = np.einsum("i...,ij...->j...", row, done) * -inverse[at, at]
    return inverse
