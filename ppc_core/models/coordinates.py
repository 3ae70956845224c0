"""How a sampler position maps to a regression's parameters."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from scipy import linalg, sparse, special

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.limits import MAX_PARAMETERS
from ppc_core.models.design_matrix import INTERCEPT
from ppc_core.models.likelihoods import Linear
from ppc_core.models.parts import GroupEffects, Part
from ppc_core.models.priors import Prior

LEAST_STARTING_SD = 0.1  # units


class Coordinates:
    """A position holds the mean's part, each extra's, each grouping's sd, and then each grouping's effects.

    `unit` is the size of one step in eta, and `total_sd` the outcome's spread on the link scale. `aliased` names the
    coefficients that the formula has and the data cannot estimate.
    """

    def __init__(
        self, parts: list[Part], effects: list[GroupEffects], unit: float, total_sd: float, aliased: tuple[str, ...]
    ) -> None:
        self.aliased = aliased
        self.parts, self.effects, self.unit, self._reach = parts, effects, unit, total_sd / unit
        sizes = [*(len(part.names) for part in parts), len(effects), *(len(effect.information) for effect in effects)]
        if sum(sizes) > MAX_PARAMETERS:
            raise InputError(f"The model has {sum(sizes):,} parameters; the limit is {MAX_PARAMETERS:,}. Merge groups.")
        slices = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        self.of_parts, self.of_sds, self.of_effects = slices[: len(parts)], slices[len(parts)], slices[len(parts) + 1 :]
        self.names = [*(name for part in parts for name in part.names), *(effect.sd_name for effect in effects)]
        self.terms = [*(term for part in parts for term in part.terms), *(effect.sd_name for effect in effects)]
        self.default_priors = [prior for part in parts for prior in part.priors]
        self.default_priors += [Prior("exponential", (1 / total_sd,))] * len(effects)
        self.shift = np.concatenate([*(part.shift for part in parts), np.full(len(effects), np.log(unit))])
        self.scale = np.zeros((sum(sizes), len(self.shift)))
        self.scale[: len(self.shift)] = linalg.block_diag(*(part.scale for part in parts), np.eye(len(effects)))

    @property
    def has_intercept(self) -> bool:
        return self.names[0] == INTERCEPT

    def start(self, group_means: Sequence[Array] | None = None) -> Array:
        """The rough fit, on which the coordinates are centred, with each group at its shrunken mean.

        `group_means`, for each grouping and in units, replace the rough fit's own.
        """
        position = np.zeros(len(self.scale))
        for at, (effect, own) in enumerate(zip(self.effects, self.of_effects, strict=True)):
            means = effect.means if group_means is None else group_means[at]
            sd = max(means.std(), LEAST_STARTING_SD)
            widths, prior_share = effect.widths(np.log(sd))
            position[self.of_sds.start + at] = -special.ndtri_exp(-sd / self._reach)
            position[own] = (1 - prior_share) * means / widths
        return position

    def straighten(self, positions: Array) -> tuple[Array, Array, Array]:
        """Positions with log sds in place of the sds' coordinates; the slope of that map; and the slope of its log.

        An sd's coordinate is its normal score under the default prior. The log sd itself would have a long tail
        toward "no group differences", in which walkers lose time.
        """
        score, straight = positions[..., self.of_sds], positions.copy()
        sd = -special.log_ndtr(-score)
        hazard = np.exp(sd - 0.5 * score * score) / np.sqrt(2 * np.pi)
        straight[..., self.of_sds] = np.log(self._reach * sd)
        return straight, hazard / sd, hazard - score - hazard / sd

    def widths(self, straight: Array) -> list[tuple[Array, Array]]:
        return [effect.widths(straight[..., at, None]) for at, effect in enumerate(self.effects, self.of_sds.start)]

    def values(self, positions: Array) -> tuple[Array, list[Array]]:
        """The unconstrained value of each named parameter, and each grouping's effects."""
        straight = self.straighten(positions)[0]
        groups = zip(self.widths(straight), self.of_effects, strict=True)
        return self.shift + straight @ self.scale, [
            self.unit * width * straight[..., own] for (width, _), own in groups
        ]

    def linears(self) -> list[Linear]:
        """eta, from the mean's coordinates followed by the group effects; then each extra."""
        mean, *extras = (part.in_coordinates() for part in self.parts)
        if self.effects:
            blocks = [sparse.csr_array(mean.matrix), *(self.unit * effect.groups.indicators for effect in self.effects)]
            mean = Linear(mean.base, sparse.hstack(blocks, format="csr"))
        return [mean, *extras]
