"""Flaws planted in simulated residuals, to say what a search could have missed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ppc_core.arrays import Array
from ppc_core.diagnosis.kinds import Kind
from ppc_core.diagnosis.probes import Probe, Spread, Trend
from ppc_core.diagnosis.residuals import Residuals

PLANTED_BEND, PLANTED_VARIANCE, PLANTED_DEGREES = 0.3, 1.5, 4


class Planted(NamedTuple):
    """A flaw in words, and how to give it to some simulated residuals."""

    words: str
    plant: Callable[[Residuals], Residuals]


def _scaled(factors: Array | float) -> Callable[[Residuals], Residuals]:
    return lambda simulated: simulated.changed(lambda values: values * np.float32(factors))


def planted(probe: Probe, residuals: Residuals) -> Planted | None:
    """A flaw of the probe's kind."""
    is_discrete, projection = residuals.observed.is_discrete, residuals.projection
    in_words = {Kind.OMITTED: "an effect of", Kind.CURVE: "a bend along", Kind.INTERACTION: "an interaction of"}
    if isinstance(probe, Spread) and isinstance(probe.pattern, Trend) and probe.columns and not is_discrete:
        column = probe.pattern.build()[:, 0]
        where = "one group" if len(np.unique(column)) == 2 else "the upper half"
        factors = np.where(column > np.median(column) if where != "one group" else column > 0, 2, 1)
        return Planted(f"a doubled spread in {where} of {probe.columns[0]}", _scaled(factors))
    if isinstance(probe, Trend) and probe.kind in in_words:
        shape = projection.apart(probe.build()[:, :1] * projection.root_weights[:, None])[:, 0]
        shift = (PLANTED_BEND * shape / shape.std()).astype(np.float32)
        words = f"{in_words[probe.kind]} {' and '.join(probe.columns)} that is {PLANTED_BEND:.0%} as large as the noise"
        return Planted(words, lambda simulated: simulated.changed(lambda values: values + shift))
    if probe.kind is Kind.OVERDISPERSION and is_discrete:
        return Planted(f"a variance {PLANTED_VARIANCE} times the model's", _scaled(np.sqrt(PLANTED_VARIANCE)))
    if probe.kind is Kind.HEAVY_TAILS:
        rng = np.random.default_rng(0)

        def widened(simulated: Residuals) -> Residuals:
            return _scaled(np.sqrt(PLANTED_DEGREES / rng.chisquare(PLANTED_DEGREES, simulated.score.shape)))(simulated)

        return Planted(f"tails like a Student-t's with {PLANTED_DEGREES} degrees of freedom", widened)
    return None
