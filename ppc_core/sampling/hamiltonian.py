"""An emcee move in which all walkers take a Hamiltonian step at once."""

from typing import Any

import emcee
import numpy as np

from ppc_core.arrays import Array
from ppc_core.progress import repeat_progress
from ppc_core.sampling.approximation import Approximation
from ppc_core.sampling.journeys import journeys
from ppc_core.sampling.target import Target

# A quarter turn gives independent draws from a normal posterior. One that needs several steps gains from going further.
TRAVEL = 1.75
LONGEST_TRAVEL = 2.2
MOST_STEPS = 24
DIVERGENT_ENERGY = 1000
LONE_REJECTION = 2  # counts so many times in tuning, since single steps leave a long tail slowly


def as_coords(position: Array) -> Array:
    """(block, walker, dimension) as emcee's (walker, parameter)."""
    return position.swapaxes(0, 1).reshape(position.shape[1], -1)


def as_position(coords: Array, blocks: int) -> Array:
    return coords.reshape(len(coords), blocks, -1).swapaxes(0, 1)


class HamiltonianMove(emcee.moves.Move):
    """Split Hamiltonian Monte Carlo (Shahbaba, Lan, Johnson and Neal 2014), accepted block by block.

    Motion under the normal approximation is an exact rotation. Only the remainder of the density is integrated
    numerically, so a nearly normal posterior costs one gradient per independent draw. Each step starts from the state
    that it is given. Where that is the last step's result, its whitened positions and gradients are used again.
    """

    def __init__(self, target: Target, approximation: Approximation, white: Array, rng: np.random.Generator) -> None:
        self.target, self.approximation, self.rng = target, approximation, rng
        self.white = white
        self.log_density, self.gradient = self._evaluate(white)
        self._coords = self.state()[0]
        self.wanted_acceptance = target.acceptance
        self.set_step(np.full(len(white), 1.0))
        self.divergent, self.accepted = np.zeros((2, *white.shape[:2]), dtype=int)  # counts for (block, walker)
        self._error = np.zeros(white.shape[:2])  # of the last step's energy
        self._window: list[tuple[Array, Array]] = []
        self._steps_tried: list[Array] = []
        self._single_step_misses: list[float] = []

    def _evaluate(self, white: Array) -> tuple[Array, Array]:
        repeat_progress()
        log_density, gradient = self.target.density(self.approximation.position(white))
        return log_density, gradient @ self.approximation.axes.mT

    def state(self) -> tuple[Array, Array]:
        return as_coords(self.approximation.position(self.white)), self.log_density.sum(axis=0)

    @property
    def log_ratios(self) -> Array:
        """At each walker, the log density less that of the approximation, up to a constant."""
        return self.log_density + np.vecdot(self.white, self.white) / 2

    @property
    def misfit(self) -> float:
        """Of the approximation in the worst block: the sd of those ratios."""
        return float(self.log_ratios.std(axis=1, ddof=1).max())

    def set_step(self, step: Array) -> None:
        self.step = np.clip(step, 1e-4, TRAVEL)
        # Blocks share the number of steps, so the harder ones set it.
        hard = np.sort(self.step)[len(step) // 10]
        self.steps = min(MOST_STEPS, int(np.ceil(TRAVEL / hard - 0.05)))
        angle = np.minimum(self.step, LONGEST_TRAVEL / self.steps)
        self._journeys = journeys(self.rng, angle, self.steps, self.white.shape)

    def propose(self, model: Any, state: emcee.State) -> tuple[emcee.State, Array]:
        if state.coords.tobytes() != self._coords.tobytes():
            self._move_to(as_position(state.coords, len(self.white)))
        accepted = self._step()
        self._coords, log_prob = self.state()
        return emcee.State(self._coords.copy(), log_prob, random_state=state.random_state), accepted.any(axis=0)

    def _move_to(self, position: Array) -> None:
        """Takes up a state that came from elsewhere."""
        self._settle_at(position)

    def _settle_at(self, position: Array) -> None:
        self.white = self.approximation.whiten(position)
        self.log_density, self.gradient = self._evaluate(self.white)

    def _step(self) -> Array:
        """Moves the walkers, and says for (block, walker) which did."""
        momentum, kinetic_energy, allowance, cos, sin, kick = next(self._journeys)
        white = start = self.white
        push = kick * (self.gradient + start)
        for _ in range(self.steps):
            momentum += push
            white, momentum = cos * white + sin * momentum, cos * momentum - sin * white
            log_density, gradient = self._evaluate(white)
            push = kick * (gradient + white)
            momentum += push
        error = 0.5 * np.vecdot(momentum, momentum) - kinetic_energy + self.log_density - log_density
        error = np.fmin(error, np.inf)  # NaN counts as infinite
        accepted = error < allowance
        self.white = np.where(accepted[..., None], white, start)
        self.gradient = np.where(accepted[..., None], gradient, self.gradient)
        self.log_density = np.where(accepted, log_density, self.log_density)
        self._error = error
        self.divergent += error > DIVERGENT_ENERGY
        self.accepted += accepted
        return accepted

    def tune(self, state: emcee.State, accepted: Array) -> None:
        """emcee calls this after each warm-up step."""
        self._window.append((self.white, self.gradient))
        rejection = 1 - np.exp(-np.maximum(self._error, 0)).mean(axis=1)
        if self.steps == 1:
            rejection = np.minimum(LONE_REJECTION * rejection, 1)
        miss = 1 - rejection - self.wanted_acceptance
        if self.steps == 1:
            self._single_step_misses.append(miss.mean())
        self.set_step(self.step * np.exp(miss * 2 / len(self._window) ** 0.4))
        self._steps_tried.append(self.step)

    def end_window(self, refine: bool) -> emcee.State:
        """Settle the step and, with `refine`, learn the posterior's shape from the window's draws.

        Gives the state to go on from, in which stuck walkers have been replaced.
        """
        self.set_step(np.exp(np.log(self._steps_tried[len(self._steps_tried) // 2 :]).mean(axis=0)))
        # Two steps are accepted so often that tuning hovers at the border. One step must earn its place.
        if self._single_step_misses and np.mean(self._single_step_misses) < -0.05:
            self.set_step(np.minimum(self.step, 0.9 * TRAVEL))
        if refine:
            stuck = (self.white == self._window[0][0]).all(axis=-1)
            # A stuck walker is replaced, in the record and in the ensemble, by one that moves.
            walkers = stuck.shape[1]
            movers = np.argsort(stuck + self.rng.random(stuck.shape), axis=1)
            donors = np.take_along_axis(movers, np.arange(walkers) % np.maximum((~stuck).sum(axis=1), 1)[:, None], 1)
            chosen = np.arange(len(stuck))[:, None], np.where(stuck, donors, np.arange(walkers))
            white, gradient = (
                np.concatenate([values[chosen] for values in record], axis=1)
                for record in zip(*self._window, strict=True)
            )
            position = self.approximation.position(self.white[chosen])
            self.approximation = self.approximation.refined(white, gradient)
            self._settle_at(position)
        self._window, self._steps_tried, self._single_step_misses = [], [], []
        self._coords, log_prob = self.state()
        return emcee.State(self._coords.copy(), log_prob)
