"""What the sampler needs from a model."""

from collections.abc import Callable
from dataclasses import dataclass

from ppc_core.arrays import Array


@dataclass(frozen=True)
class Target:
    """Independent posteriors ("blocks") of one dimension, which are sampled together.

    `density` maps unconstrained positions (block, walker, dimension) to log densities (block, walker) and their
    gradients. `start` (block, dimension) should lie within a few units of a mode. Where there may be several,
    `other_starts` (block, start, dimension) are more places to search from.
    """

    density: Callable[[Array], tuple[Array, Array]]
    start: Array
    other_starts: Array | None = None
