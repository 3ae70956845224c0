"""The Hamiltonian move for a posterior with several modes."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.sampling.approximation import Approximation, scatter
from ppc_core.sampling.hamiltonian import HamiltonianMove, as_coords
from ppc_core.sampling.modes import Modes
from ppc_core.sampling.target import Target

EVEN_PROPOSALS = 0.3  # this share of hops ignores the weights, which may undervalue a mode


class HoppingMove(HamiltonianMove):
    """Each walker travels in the local coordinates of one mode, and after each step may hop to the like place in
    another. The hop is a Metropolis step, so the modes get their true shares even where their weights are off."""

    def __init__(self, target: Target, modes: Modes, walkers: int, rng: np.random.Generator) -> None:
        self.modes, self.rng = modes, rng
        present = modes.weights > 0
        self.chances = (1 - EVEN_PROPOSALS) * modes.weights + EVEN_PROPOSALS * present / present.sum(1, keepdims=True)
        self.labels = self._drawn_labels(modes.weights, walkers)
        blocks, dimension = target.start.shape
        local = Target(lambda place: modes.local_density(target, place, self.labels), np.zeros((blocks, dimension)))
        standard = Approximation(local.start[:, None], np.tile(np.eye(dimension), (blocks, 1, 1)))
        super().__init__(local, standard, scatter(local, standard, walkers, rng), rng)

    def _drawn_labels(self, chances: Array, walkers: int) -> Array:
        uniform = self.rng.random((len(chances), walkers, 1))
        return (uniform > chances.cumsum(axis=1)[:, None, :-1]).sum(axis=-1)

    def state(self) -> tuple[Array, Array]:
        position = self.modes.position(self.approximation.position(self.white), self.labels)
        of_target = self.log_density - self.modes.label_density(position, self.labels)
        return as_coords(position), of_target.sum(axis=0)

    def _move_to(self, position: Array) -> None:
        local, self.labels = self.modes.located(position, self.rng)
        self._settle_at(local)

    def _step(self) -> Array:
        before = self.labels
        self._hop()
        return super()._step() | (self.labels != before)

    def _hop(self) -> None:
        before = self.labels
        self.labels = self._drawn_labels(self.chances, before.shape[1])
        log_density, gradient = self._evaluate(self.white)
        back, forth = (np.take_along_axis(self.chances, labels, axis=1) for labels in (before, self.labels))
        accepted = np.log(self.rng.random(before.shape)) < log_density - self.log_density + np.log(back / forth)
        self.labels = np.where(accepted, self.labels, before)
        self.log_density = np.where(accepted, log_density, self.log_density)
        self.gradient = np.where(accepted[..., None], gradient, self.gradient)
