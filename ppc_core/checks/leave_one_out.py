"""Leave-one-out prediction by importance sampling (Vehtari, Gelman and Gabry 2017), on the scale of y."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.checks.pareto import reliable_k, smoothed_weights
from ppc_core.errors import InputError, listing, require
from ppc_core.fitting import Fit, require_fit
from ppc_core.models.model import Model
from ppc_core.models.rows import Rows
from ppc_core.models.support import Support
from ppc_core.replicates import CHUNK_CELLS, KEPT_CELLS, ModelReplicates, Progress, Replicates

NEEDS_A_LIKELIHOOD = "Leave-one-out needs the posterior of a model with a likelihood for each observation."


def supports_loo(replicates: Replicates) -> bool:
    return isinstance(replicates, ModelReplicates) and bool(replicates.model.rows) and replicates.source == "posterior"


def loo_weights(replicates: Replicates, draws: Array) -> Iterator[tuple[slice, Array, Array, Array]]:
    """For each run of observations: their place, log densities and weights (observation, draw), and Pareto k."""
    if not supports_loo(replicates):
        raise InputError(NEEDS_A_LIKELIHOOD)
    y = replicates.y
    log_density = np.empty((len(y), len(draws)))
    for part in np.array_split(np.arange(len(draws)), min(len(draws), log_density.size // CHUNK_CELLS + 1)):
        with np.errstate(all="ignore"):
            log_density[:, part[0] : part[-1] + 1] = replicates.predictive(draws[part]).deviance(y).T / -2
    step = max(1, 2 * CHUNK_CELLS // len(draws))
    for start in range(0, len(y), step):
        rows = slice(start, start + step)
        yield rows, log_density[rows], *smoothed_weights(-log_density[rows])


@dataclass(frozen=True, eq=False)
class Loo:
    """`pointwise` is each observation's log density, predicted from the others."""

    y: Array
    rows: Rows
    pointwise: Array
    pareto_k: Array
    draws: int
    converged: bool
    discrete: Array  # for each observation, whether it has a probability rather than a density

    @property
    def elpd(self) -> float:
        return float(self.pointwise.sum())

    @property
    def se(self) -> float:
        return _standard_error(self.pointwise)

    @property
    def unreliable(self) -> int:
        """How many observations sway the posterior too much to be left out by reweighting."""
        return int(np.sum(self.pareto_k > reliable_k(self.draws)))

    def __repr__(self) -> str:
        return f"elpd {self.elpd:.1f} ± {self.se:.1f}; Pareto k too high for {self.unreliable} of {len(self.y)}"


def loo(fit: Fit, progress: Progress | None = None) -> Loo:
    require_fit(fit)
    model, replicates = fit.model, fit.replicate()
    if not model.rows:
        raise InputError(NEEDS_A_LIKELIHOOD)
    draws = np.linspace(0, replicates.draws - 1, min(replicates.draws, KEPT_CELLS // len(fit.y))).astype(int)
    pointwise, pareto_k = np.empty((2, len(fit.y)))
    for rows, log_density, weights, k in loo_weights(replicates, draws):
        pareto_k[rows], peak = k, log_density.max(axis=-1)
        with np.errstate(divide="ignore"):
            pointwise[rows] = peak + np.log(np.vecdot(weights, np.exp(log_density - peak[:, None])))
        if progress:
            progress(rows.start / len(fit.y), "Leaving out each observation")
    return Loo(fit.y, model.rows, pointwise, pareto_k, len(draws), fit.diagnostics.converged, has_probabilities(model))


def compare(models: Mapping[str, Fit | Loo]) -> pd.DataFrame:
    """Models of the same observations, best predictions first, with each one's difference from the best."""
    require(models, Mapping, 'A comparison needs fits by name, as in {"simple": fit}')
    scores = {name: found if isinstance(found, Loo) else loo(found) for name, found in models.items()}
    if not scores:
        raise InputError("Give at least one model to compare.")
    ranked = sorted(scores, key=lambda name: -scores[name].elpd)
    best = scores[ranked[0]]
    for name, score in scores.items():
        if not score.rows.same_as(best.rows):
            raise InputError(
                f"{name} and {ranked[0]} were fitted to different rows, so they cannot be ranked. Fit both to the "
                "rows that have a value in every column of either, as from data.dropna(subset=columns); or pass each "
                "only=first.used & second.used."
            )
        if not np.array_equal(score.y, best.y):
            raise InputError(f"{name} and {ranked[0]} model different outcomes or rows, so they cannot be ranked.")
        if not np.array_equal(score.discrete, best.discrete):
            raise InputError(
                f"Of {name} and {ranked[0]}, one gives densities and one probabilities, as for counts, exact zeros or "
                "censored values: they cannot be ranked."
            )
    rows = {
        name: {
            "elpd": score.elpd,
            "se": score.se,
            "difference": score.elpd - best.elpd,
            "difference se": _standard_error(score.pointwise - best.pointwise),
            "largest k": float(score.pareto_k.max()),
            "high k": score.unreliable,
            "converged": score.converged,
        }
        for name, score in scores.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").loc[ranked]


def high_k_advice(ranking: pd.DataFrame) -> str:
    """What a ranking's high Pareto k values mean, if it has any."""
    counts = [f"{count:,} in {name}" for name, count in ranking["high k"].items() if count]
    if not counts:
        return ""
    return (
        f"Pareto k is too high for some observations: {listing(counts)}. Each sways its fit so much that leaving it "
        "out cannot be estimated, and the elpd is probably too good. They are often outliers that the model does not "
        "expect, or groups with few rows. Trust only large differences, and try heavier tails."
    )


def has_probabilities(model: Model) -> Array:
    design = model.design
    is_censored = design.censoring.censored != 0 if design.censoring else False
    return design.discrete | is_censored | ((model.y == 0) & (design.kind is Support.NON_NEGATIVE))


def _standard_error(terms: Array) -> float:
    with np.errstate(invalid="ignore"):
        return float(np.sqrt(len(terms) * terms.var(ddof=1)))
