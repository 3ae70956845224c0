"""A regression's log posterior in the sampler's coordinates."""

from itertools import accumulate, pairwise

import numpy as np
from scipy import linalg, sparse

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.limits import MAX_PARAMETERS
from ppc_core.models.families import Family, Normal
from ppc_core.models.likelihoods import GaussianLikelihood, Linear, RowLikelihood
from ppc_core.models.parts import GroupEffects, Part
from ppc_core.models.priors import JointPrior, Prior
from ppc_core.sampling.target import Target


class Coordinates:
    """The layout of a position: the mean's part, each extra's, each group's log sd, then each group's effects."""

    def __init__(self, parts: list[Part], effects: list[GroupEffects], unit: float) -> None:
        self.parts, self.effects, self.unit = parts, effects, unit
        sizes = [len(part.names) for part in parts] + [len(effect.information) for effect in effects]
        if sum(sizes) > MAX_PARAMETERS:
            raise InputError(f"The model has {sum(sizes):,} parameters; the limit is {MAX_PARAMETERS:,}. Merge groups.")
        slices = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        self.count = len(parts) - len(effects)
        self.of_linears, self.of_sds, self.of_effects = (
            slices[: self.count],
            slices[self.count : len(parts)],
            slices[len(parts) :],
        )
        self.shift = np.concatenate([part.shift for part in parts])
        self.scale = np.zeros((sum(sizes), len(self.shift)))
        self.scale[: len(self.shift)] = linalg.block_diag(*(part.scale for part in parts))

    def values(self, positions: Array) -> Array:
        """The unconstrained value of each named parameter."""
        return self.shift + positions @ self.scale

    def group_effects(self, positions: Array) -> list[Array]:
        return [
            self.unit * effect.widths(positions[..., sd])[0] * positions[..., own]
            for effect, sd, own in zip(self.effects, self.of_sds, self.of_effects, strict=True)
        ]

    def linears(self) -> list[Linear]:
        """eta, from the mean's coordinates followed by the group effects; then each extra."""
        mean, *extras = (part.in_coordinates() for part in self.parts[: self.count])
        if self.effects:
            blocks = [sparse.csr_array(mean.matrix), *(self.unit * effect.groups.indicators for effect in self.effects)]
            mean = Linear(mean.base, sparse.hstack(blocks, format="csr"))
        return [mean, *extras]


def posterior(
    family: Family,
    datasets: Array,
    trials: Array,
    coordinates: Coordinates,
    priors: list[Prior],
    prior_scale: Array,
    start: Array,
) -> Target:
    """`priors` apply to the parameters' unconstrained values times `prior_scale`."""
    linears = coordinates.linears()
    gaussian = isinstance(family, Normal) and len(linears[1].base) == 1
    likelihood = (GaussianLikelihood if gaussian else RowLikelihood)(family, datasets, trials, linears)
    prior = JointPrior(priors, coordinates.scale @ prior_scale, coordinates.shift @ prior_scale)
    groups = list(zip(coordinates.effects, coordinates.of_sds, coordinates.of_effects, strict=True))

    def density(position: Array) -> tuple[Array, Array]:
        coefficients = [position[..., own] for own in coordinates.of_linears]
        at = coefficients[0].shape[-1]
        widths = [effect.widths(position[..., sd]) for effect, sd, _ in groups]
        if groups:
            effects = [width * position[..., own] for (width, _), (*_, own) in zip(widths, groups, strict=True)]
            coefficients[0] = np.concatenate([coefficients[0], *effects], axis=-1)
        fit, slopes = likelihood(coefficients)
        height, gradient = prior(position)
        for own, slope in zip(coordinates.of_linears, slopes, strict=True):
            gradient[..., own] += slope[..., : own.stop - own.start]
        for (effect, sd, own), width in zip(groups, widths, strict=True):
            slope, at = slopes[0][..., at : at + own.stop - own.start], at + own.stop - own.start
            value, gradient[..., own], by_sd = effect.density(position[..., own], *width, slope)
            gradient[..., sd.start] += by_sd
            height += value
        return height + fit, gradient

    return Target(density, np.tile(start, (len(datasets), 1)))
