"""Walkers that warm up and then sample, through `emcee.EnsembleSampler`."""

from collections.abc import Callable
from dataclasses import dataclass

import emcee
import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.sampling.approximation import scatter
from ppc_core.sampling.hamiltonian import TRAVEL, HamiltonianMove, as_position
from ppc_core.sampling.hopping import HoppingMove
from ppc_core.sampling.mode_search import find_modes
from ppc_core.sampling.target import Target

MOVES = ("hamiltonian", "stretch")
WINDOWS = (4, 6, 10, 16)
STRETCH_WARM_UP = 100
# With many rows, the first approximation leaves nothing to tune, and its draws need only a step or two to settle.
NEARLY_EXACT, SETTLING_STEPS = 0.1, 2
ENOUGH_DRAWS, DRAWS_PER_DIMENSION, FEW_STEPS = 400, 8, 3  # of a window, after which a longer one would not pay
ORDINARY_STEPS = 8
STUCK = 0.15  # of the typical walker's moves


@dataclass(frozen=True)
class Run:
    """Positions (walker, iteration, block, dimension); and per block, of all `proposals`, how many were what."""

    positions: Array
    proposals: int
    accepted: Array
    divergent: Array

    @property
    def stuck(self) -> Array:
        """For each block, how many walkers have hardly moved, compared with the others."""
        moves = (self.positions[:, 1:, :, 0] != self.positions[:, :-1, :, 0]).sum(axis=1)
        return (moves <= STUCK * np.median(moves, axis=0)).sum(axis=0)

    def followed_by(self, later: "Run") -> "Run":
        return Run(
            np.concatenate([self.positions, later.positions], axis=1),
            self.proposals + later.proposals,
            self.accepted + later.accepted,
            self.divergent + later.divergent,
        )


class SamplerForOwnMove(emcee.EnsembleSampler):
    """Our move has its own generator. Copying emcee's after each step would take a sixth of a small model's time."""

    random_state = None


class Ensemble:
    """Call its methods with NumPy's floating-point warnings off: a step that overflows is simply rejected."""

    def __init__(self, target: Target, walkers: int, move: str, rng: np.random.Generator) -> None:
        if move not in MOVES:
            raise InputError(f"There is no move “{move}”. Choose hamiltonian or stretch.")
        self.target = target
        if move == "stretch":
            walkers = max(walkers, 4 * (target.start.size // 2 + 1))  # it needs two walkers per parameter
        self.walkers = walkers
        self.modes = find_modes(target)
        if self.modes.count > 1:
            hamiltonian: HamiltonianMove = HoppingMove(target, self.modes, walkers, rng)
        else:
            approximation = self.modes.heaviest
            hamiltonian = HamiltonianMove(target, approximation, scatter(target, approximation, walkers, rng), rng)
        self.hamiltonian = hamiltonian if move == "hamiltonian" else None
        sampler = SamplerForOwnMove if self.hamiltonian else emcee.EnsembleSampler
        self.sampler = sampler(walkers, target.start.size, self._log_density, moves=self.hamiltonian, vectorize=True)
        coords, log_density = hamiltonian.state()  # the stretch move starts from the same places
        # Left alone, emcee would copy NumPy's global random state, which all threads share.
        random_state = np.random.RandomState(rng.integers(2**32)).get_state()
        self.state = emcee.State(coords, np.fmax(log_density, -np.inf), random_state=random_state)

    @property
    def cost(self) -> float:
        """How dear a step is, counting an ordinary one as 1, so that a budget bounds the waiting too."""
        return max(1, self.hamiltonian.steps / ORDINARY_STEPS) if self.hamiltonian else 1

    def _log_density(self, coords: Array) -> Array:
        return np.fmax(self.target.log_density(as_position(coords, len(self.target.start))).sum(axis=0), -np.inf)

    def _advance(self, iterations: int, tick: Callable[[int], None], **options: int) -> None:
        steps = self.sampler.sample(self.state, iterations=iterations, skip_initial_state_check=True, **options)
        for done, self.state in enumerate(steps, 1):
            tick(done)

    def warm_up(self, tick: Callable[[int], None], length: int = 1) -> None:
        """Tune the move. `length` stretches the windows, and asks for more careful steps, on a later attempt."""
        move = self.hamiltonian
        if move is None:
            self._advance(STRETCH_WARM_UP * length, tick, store=False)
            return
        if length == 1 and move.misfit < NEARLY_EXACT:
            move.set_step(np.full(len(self.target.start), TRAVEL))
            self._advance(SETTLING_STEPS, tick, store=False)
            return
        move.wanted_acceptance = 1 - (1 - self.target.acceptance) / length
        dimension = self.target.start.shape[1]
        for window in WINDOWS:
            self._advance(window * length, tick, tune=True, store=False)
            nearly_normal = move.steps == 1
            self.state = move.end_window(refine=True)
            if nearly_normal and move.steps == 1:
                break
            has_seen_enough = window * self.walkers >= max(ENOUGH_DRAWS, DRAWS_PER_DIMENSION * dimension)
            if length == 1 and has_seen_enough and move.steps <= FEW_STEPS:
                break
        self._advance(window * length, tick, tune=True, store=False)
        self.state = move.end_window(refine=False)

    def unvisited(self, run: Run) -> Array:
        """For each block, the weight of the modes that matter and that the run has missed."""
        _, _, blocks, dimension = run.positions.shape
        if self.modes.count == 1:
            return np.zeros(blocks)
        return self.modes.unvisited(run.positions.reshape(-1, blocks, dimension).swapaxes(0, 1))

    def run(self, iterations: int, thin: int, tick: Callable[[int], None]) -> Run:
        """Sample with the move frozen, keeping every `thin`-th step."""
        blocks = len(self.target.start)
        if move := self.hamiltonian:
            move.accepted[:] = move.divergent[:] = 0
        self._advance(iterations, tick, thin_by=thin)
        chain = np.ascontiguousarray(self.sampler.get_chain().swapaxes(0, 1))
        positions = chain.reshape(self.walkers, iterations, blocks, -1)
        proposals = self.walkers * iterations * thin
        accepted = np.full(blocks, self.sampler.acceptance_fraction.mean() * proposals)
        self.sampler.reset()
        if move:
            return Run(positions, proposals, move.accepted.sum(axis=1), move.divergent.sum(axis=1))
        return Run(positions, proposals, accepted, np.zeros(blocks, dtype=int))
