"""Flaws planted in simulated residuals, to say what a search could have missed."""

import numpy as np

from ppc_core.diagnosis.kinds import Kind
from ppc_core.diagnosis.probes import Probe, Spread, Trend
from ppc_core.diagnosis.residuals import Residuals

PLANTED_BEND, PLANTED_VARIANCE, PLANTED_DEGREES = 0.3, 1.5, 4


def planted(probe: Probe, simulated: Residuals) -> tuple[str, Residuals] | None:
    """A flaw of the probe's kind in words, and the residuals with it."""
    is_discrete = simulated.observed.is_discrete
    in_words = {Kind.OMITTED: "an effect of", Kind.CURVE: "a bend along", Kind.INTERACTION: "an interaction of"}
    if isinstance(probe, Spread) and isinstance(probe.pattern, Trend) and probe.columns and not is_discrete:
        column = probe.pattern.build()[:, 0]
        where = "one group" if len(np.unique(column)) == 2 else "the upper half"
        factors = np.where(column > np.median(column) if where != "one group" else column > 0, 2, 1)
        return f"a doubled spread in {where} of {probe.columns[0]}", simulated.changed(lambda values: values * factors)
    if isinstance(probe, Trend) and probe.kind in in_words:
        shape = simulated.projection.apart(probe.build()[:, :1] * simulated.projection.root_weights[:, None])[:, 0]
        words = f"{in_words[probe.kind]} {' and '.join(probe.columns)} that is {PLANTED_BEND:.0%} as large as the noise"
        return words, simulated.changed(lambda values: values + PLANTED_BEND * shape / shape.std())
    if probe.kind is Kind.OVERDISPERSION and is_discrete:
        return f"a variance {PLANTED_VARIANCE} times the model's", simulated.changed(
            lambda values: values * np.sqrt(PLANTED_VARIANCE)
        )
    if probe.kind is Kind.HEAVY_TAILS:
        widths = np.sqrt(PLANTED_DEGREES / np.random.default_rng(0).chisquare(PLANTED_DEGREES, simulated.score.shape))
        return f"tails like a Student-t's with {PLANTED_DEGREES} degrees of freedom", simulated.changed(
            lambda values: values * widths
        )
    return None
