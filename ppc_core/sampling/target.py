"""What the sampler needs from a model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ppc_core.arrays import Array

Density = Callable[[Array], tuple[Array, Array]]
DIFFERENCE = 1e-4
USUAL_ACCEPTANCE, CAREFUL_ACCEPTANCE = 0.8, 0.92  # the second keeps walkers from sticking where an sd is extreme


@dataclass(frozen=True)
class Target:
    """Independent posteriors ("blocks") of one dimension, which are sampled together.

    `density` maps unconstrained positions (block, walker, dimension) to log densities (block, walker) and their
    gradients. `start` (block, dimension) should lie within a few units of a mode. Where there may be several,
    `other_starts` (block, start, dimension) are more places to search from.
    """

    density: Density
    start: Array
    other_starts: Array | None = None
    plain_density: Callable[[Array], Array] | None = None  # where it is far cheaper without its gradient
    acceptance: float = USUAL_ACCEPTANCE  # of the Hamiltonian move, to which its step is tuned
    is_smooth: bool = True  # or else it may have jumps and edges

    @classmethod
    def without_gradient(
        cls, log_density: Callable[[Array], Array], start: Array, other_starts: Array | None = None
    ) -> "Target":
        """Differences stand in for the gradient. The Hamiltonian move stays exact, since it accepts by the density."""

        def density(position: Array) -> tuple[Array, Array]:
            at = log_density(position)
            ahead = np.stack([log_density(position + step) for step in DIFFERENCE * np.eye(start.shape[-1])], axis=-1)
            return at, np.nan_to_num((ahead - at[..., None]) / DIFFERENCE, posinf=0, neginf=0)

        return cls(density, start, other_starts, log_density, is_smooth=False)

    def log_density(self, position: Array) -> Array:
        return self.plain_density(position) if self.plain_density else self.density(position)[0]
