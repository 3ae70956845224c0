"""Observed data beside replicated data sets: all that checks and plots need."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.errors import InputError
from ppc_core.formatting import sentences
from ppc_core.lazy import lazy
from ppc_core.models.design import Design, observed_values, plain_design
from ppc_core.models.model import Model, Parameters, Predictive
from ppc_core.models.rows import MOST_COLUMNS, Rows
from ppc_core.progress import with_progress
from ppc_core.streams import Stream, stream
from ppc_core.threads import for_each

CHUNK_CELLS = 2**17
SERIES_CELLS = 2**22  # a series is drawn a row at a time, which pays only for many draws at once
THREADED_CELLS = 2**22  # a smaller pass is over before threads would pay
FITTED_DRAWS = 400
KEPT_CELLS = 2**24  # more values than this are drawn again for each use rather than held in memory
CAVEATS = {
    "prior": "Prior predictive: these replicates come from the priors alone, before any fitting.",
    "new-group": "These replicates are of new groups, not of the observed ones.",
}


@dataclass(frozen=True)
class Chunk:
    """Consecutive replicates, and the draws that they came from."""

    y_rep: Array
    draws: slice


class Replicates:
    """`y` (observation,) and `y_rep` (draw, observation), from any source.

    `data` holds other columns for statistics and plots to use. The draws are `chains` equal runs, one after another.
    `log_likelihood`, shaped like `y_rep`, is each observation's log density in each draw; leave-one-out needs it.
    """

    converged = True
    source = "imported"
    _log_likelihood: Array | None = None

    def __init__(
        self,
        y: ArrayLike,
        y_rep: ArrayLike,
        data: pd.DataFrame | None = None,
        name: str = "y",
        chains: int = 1,
        log_likelihood: ArrayLike | None = None,
    ) -> None:
        self.y, self._kept = observed_values(y), _numbers("y_rep", y_rep)
        if self._kept.ndim == 3:
            chains, self._kept = len(self._kept), np.concatenate(self._kept)
        if self._kept.shape[1:] != self.y.shape or not self._kept.size:
            raise InputError(
                f"y_rep needs a row per draw and a column per observation: y has the shape {self.y.shape}, "
                f"y_rep {self._kept.shape}."
            )
        self.draws = len(self._kept)
        if chains < 1 or self.draws % chains:
            raise InputError(f"{self.draws:,} draws cannot be {chains} chains of equal length.")
        self.chains = chains
        self.design: Design = plain_design(y, self.subset(50), data, name)
        if log_likelihood is not None:
            self._log_likelihood = _checked_log_likelihood(log_likelihood, self._kept.shape)

    @lazy
    def y_rep(self) -> Array:
        return self._kept

    @lazy
    def fitted(self) -> Array:
        """Each observation's mean over some of its replicates."""
        return self.subset(FITTED_DRAWS).mean(axis=0)

    def _blocks(self) -> list[slice]:
        """The draws whose replicates are made together."""
        return list(in_parts(self.draws, len(self.y), CHUNK_CELLS if self.design.series is None else SERIES_CELLS))

    def _block(self, draws: slice) -> Array:
        return self.y_rep[draws]

    def _chunks_of(self, block: slice) -> list[Chunk]:
        """Small enough that the dozens of arrays which statistics derive from one take little memory."""
        y_rep = self._block(block)
        parts = in_parts(len(y_rep), len(self.y), CHUNK_CELLS)
        return [Chunk(y_rep[part], slice(block.start + part.start, block.start + part.stop)) for part in parts]

    def chunks(self) -> Iterator[Chunk]:
        return (chunk for block in self._blocks() for chunk in self._chunks_of(block))

    @property
    def _suits_threads(self) -> bool:
        return self.draws * len(self.y) >= THREADED_CELLS

    def for_each_chunk(self, work: Callable[[Chunk], None], stage: str, is_thread_safe: bool = True) -> None:
        """In any order, and perhaps in several threads."""

        def in_block(block: slice) -> None:
            for chunk in self._chunks_of(block):
                work(chunk)

        for_each(in_block, self._blocks(), stage, is_thread_safe and self._suits_threads)

    def spread_out(self, count: int) -> Array:
        """The numbers of at most `count` draws that are cheap to get, evenly spaced where all are held."""
        return np.linspace(0, self.draws - 1, min(count, self.draws)).astype(int)

    def take(self, draws: Array) -> Array:
        return self.y_rep[draws]

    def subset(self, count: int) -> Array:
        return self.take(self.spread_out(count))

    def one_step_ahead(self, draws: Array) -> Array:
        """Like `take`, but in a series each value follows the observed ones before it, so that rows are independent."""
        if self.design.series is None:
            return self.take(draws)
        with np.errstate(all="ignore"):
            return self.predictive(draws).given(self.y).sample(np.random.default_rng(0))

    def predictive(self, draws: slice | Array) -> Predictive:
        raise InputError("This needs the model's parameters, and these replicates came without a model.")

    @property
    def rows(self) -> Rows | None:
        """Those that can be left out one at a time, if the draws are a posterior's with a likelihood for each."""
        if self._log_likelihood is None:
            return None
        return Rows(pd.RangeIndex(len(self.y)), self.design.data.iloc[:, :MOST_COLUMNS], [])

    def log_likelihood(self, draws: Array) -> Array:
        """(draw, observation), of the observed values."""
        if self._log_likelihood is None:
            raise InputError("These replicates came without a log likelihood.")
        return self._log_likelihood[draws]

    @property
    def caveat(self) -> str:
        """What a reader must know who takes them for ordinary posterior replicates."""
        return sentences(CAVEATS.get(self.source, ""), "" if self.converged else "The sampler has not converged.")

    def __repr__(self) -> str:
        return f"{self.draws:,} {self.source} replicates of {self.design.name}, {len(self.y):,} observations each"


def _numbers(name: str, values: ArrayLike) -> Array:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}.") from None


def _checked_log_likelihood(given: ArrayLike, shape: tuple[int, ...]) -> Array:
    values = _numbers("log_likelihood", given)
    if values.ndim == 3:
        values = values.reshape(-1, values.shape[-1])
    if values.shape != shape:
        raise InputError(f"log_likelihood has the shape {values.shape}, but y_rep has the shape {shape}.")
    if not np.isfinite(values).all():
        draw, observation = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"The log likelihood of observation {observation + 1} is {values[draw, observation]} in draw {draw + 1}."
        )
    return values


class ModelReplicates(Replicates):
    """One data set for each parameter draw. Each chunk has its own seed, so it can be drawn again at any time."""

    fit: Any = None  # the `Fit` that they came from, if any

    def __init__(
        self, model: Model, y: Array, parameters: Parameters, source: str, seed: int, chains: int, converged: bool
    ) -> None:
        self.model, self.y, self.parameters, self.design = model, y, parameters, model.design
        self.source, self.seed, self.chains, self.converged = source, seed, chains, converged
        self.draws = len(next(iter(parameters.values())))
        self.held = self.draws * len(y) <= KEPT_CELLS

    def predictive(self, draws: slice | Array) -> Predictive:
        with np.errstate(all="ignore"):
            return self.model.predictive({name: values[draws] for name, values in self.parameters.items()})

    @property
    def rows(self) -> Rows | None:
        return self.model.rows if self.source == "posterior" else None

    def log_likelihood(self, draws: Array) -> Array:
        values = np.empty((len(draws), len(self.y)))
        with np.errstate(all="ignore"):
            for part in with_progress(list(in_parts(len(draws), len(self.y))), "Weighing each observation"):
                values[part] = self.predictive(draws[part]).log_density(self.y)
        return values

    def _draw(self, draws: slice) -> Array:
        rng = np.random.Generator(np.random.SFC64([self.seed, draws.start]))
        with np.errstate(all="ignore"):
            return self.predictive(draws).sample(rng)

    @property
    def _suits_threads(self) -> bool:
        """A series is drawn by a loop in Python."""
        return super()._suits_threads and self.model.is_thread_safe and self.design.series is None

    @lazy
    def y_rep(self) -> Array:
        values = np.empty((self.draws, len(self.y)))

        def fill(block: slice) -> None:
            values[block] = self._draw(block)

        for_each(fill, self._blocks(), "Drawing replicates", self._suits_threads)
        return values

    def twins(self, draws: Array) -> "ModelReplicates":
        """A second, independent data set from each of these parameter draws."""
        parameters = {name: values[draws] for name, values in self.parameters.items()}
        seed = int(stream(Stream.TWINS, self.seed).integers(2**62))
        return ModelReplicates(self.model, self.y, parameters, self.source, seed, 1, self.converged)

    def of_new_groups(self) -> "ModelReplicates":
        """With fresh varying effects."""
        parameters = self.model.redraw_groups(self.parameters, stream(Stream.NEW_GROUPS, self.seed))
        return ModelReplicates(self.model, self.y, parameters, "new-group", self.seed, self.chains, self.converged)

    def hold(self) -> "ModelReplicates":
        """Draw now, rather than on first use, whatever will be held in memory."""
        if self.held:
            _ = self.y_rep
        return self

    def _block(self, draws: slice) -> Array:
        return self.y_rep[draws] if self.held else self._draw(draws)

    def for_each_chunk(self, work: Callable[[Chunk], None], stage: str, is_thread_safe: bool = True) -> None:
        self.hold()  # or each thread would draw them all
        super().for_each_chunk(work, stage, is_thread_safe)

    def spread_out(self, count: int) -> Array:
        return super().spread_out(count) if self.held else np.arange(min(count, self.draws))

    def take(self, draws: Array) -> Array:
        if self.held:
            return super().take(draws)
        blocks = self._blocks()
        numbers, rows = np.divmod(draws, blocks[0].stop)
        values = np.empty((len(draws), len(self.y)))

        def fill(number: int) -> None:
            values[numbers == number] = self._draw(blocks[number])[rows[numbers == number]]

        for_each(fill, np.unique(numbers).tolist(), "Drawing replicates", self._suits_threads)
        return values
