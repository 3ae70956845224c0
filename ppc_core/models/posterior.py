"""A regression's log posterior in the sampler's coordinates."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.coordinates import Coordinates
from ppc_core.models.families import Family, Normal
from ppc_core.models.likelihoods import GaussianLikelihood, RowLikelihood
from ppc_core.models.parts import GroupEffects
from ppc_core.models.priors import JointPrior
from ppc_core.sampling.target import Target


def posterior(family: Family, datasets: Array, trials: Array, layout: Coordinates, prior: JointPrior) -> Target:
    linears = layout.linears()
    gaussian = isinstance(family, Normal) and len(linears[1].base) == 1
    likelihood = (GaussianLikelihood if gaussian else RowLikelihood)(family, datasets, trials, linears)

    def with_effects(position: Array, effects: list[Array]) -> tuple[Array, Array, Array]:
        """The log density, its gradient, and its slope in the given group effects."""
        mean, *extras = (position[..., own] for own in layout.of_parts)
        fit, slopes = likelihood([np.concatenate([mean, *effects], axis=-1) if effects else mean, *extras])
        height, gradient = prior(position)
        for own, slope in zip(layout.of_parts, slopes, strict=True):
            gradient[..., own] += slope[..., : own.stop - own.start]
        return height + fit, gradient, slopes[0][..., mean.shape[-1] :]

    def single_level(position: Array) -> tuple[Array, Array]:
        return with_effects(position, [])[:2]

    def multilevel(position: Array) -> tuple[Array, Array]:
        straight, stretch, bend = layout.straighten(position)
        groups, sds = list(zip(layout.widths(straight), layout.of_effects, strict=True)), layout.of_sds
        height, gradient, by_effect = with_effects(straight, [width * position[..., own] for (width, _), own in groups])
        gradient[..., sds.stop :] = by_effect
        for at, (widths, own) in enumerate(groups, sds.start):
            value, gradient[..., own], by_sd = GroupEffects.density(position[..., own], *widths, gradient[..., own])
            gradient[..., at] += by_sd
            height += value
        gradient[..., sds] = gradient[..., sds] * stretch + bend
        return height + np.log(stretch).sum(axis=-1), gradient

    return Target(multilevel if layout.effects else single_level, np.tile(layout.start(), (len(datasets), 1)))
