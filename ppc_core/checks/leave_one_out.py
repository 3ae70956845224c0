"""Leave-one-out prediction by importance sampling (Vehtari, Gelman and Gabry 2017), on the scale of y."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.checks.pareto import reliable_k, smoothed_weights
from ppc_core.errors import InputError, listing, require
from ppc_core.fitting import Fit
from ppc_core.models.model import Model
from ppc_core.models.rows import Rows
from ppc_core.models.support import Support
from ppc_core.progress import with_progress
from ppc_core.replicates import KEPT_CELLS, Replicates

NEEDS_A_LIKELIHOOD = (
    "Leave-one-out needs the posterior of a model with a likelihood for each observation. Draws from another program "
    "must come with their log likelihood: a log_likelihood group in ArviZ, or a variable called log_lik."
)
FEWEST_DRAWS = 25  # with fewer, there is no tail to smooth


def supports_loo(replicates: Replicates) -> bool:
    return replicates.rows is not None and replicates.draws >= FEWEST_DRAWS


def loo_weights(replicates: Replicates, draws: Array) -> Iterator[tuple[slice, Array, Array, Array]]:
    """For each run of observations: their place, log densities and weights (observation, draw), and Pareto k."""
    _rows_of(replicates)
    log_likelihood = replicates.log_likelihood(draws)
    for rows in with_progress(list(in_parts(len(replicates.y), len(draws))), "Leaving out each observation"):
        log_density = np.ascontiguousarray(log_likelihood[:, rows].T)
        yield rows, log_density, *smoothed_weights(-log_density)


def _rows_of(replicates: Replicates) -> Rows:
    rows = replicates.rows
    if rows is None:
        raise InputError(NEEDS_A_LIKELIHOOD)
    if replicates.draws < FEWEST_DRAWS:
        raise InputError(f"Leave-one-out needs at least {FEWEST_DRAWS} draws, not {replicates.draws}.")
    return rows


@dataclass(frozen=True, eq=False)
class Loo:
    """`pointwise` is each observation's log density, predicted from the others. Exact refits have no `pareto_k`: it
    is NaN."""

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
        score = f"elpd {self.elpd:.1f} ± {self.se:.1f}"
        if np.isnan(self.pareto_k).all():
            return f"{score}; by refitting"
        return f"{score}; Pareto k too high for {self.unreliable} of {len(self.y)}"


def loo(fit: Fit | Replicates) -> Loo:
    """Of a fit, or of replicates that came with a log likelihood."""
    require(fit, Fit | Replicates, "This needs a fit, such as fit(model), or replicates with a log likelihood")
    if isinstance(fit, Replicates):
        return _by_reweighting(fit)
    replicates, refits = fit.replicate(), fit.model.leave_one_out(fit)
    if refits is None:
        return _by_reweighting(replicates)
    rows = fit.model.rows or Rows(pd.RangeIndex(len(fit.y)), fit.model.design.data, [])
    no_k, converged = np.full(len(refits.pointwise), np.nan), fit.diagnostics.converged and refits.converged
    return Loo(fit.y, rows, refits.pointwise, no_k, replicates.draws, converged, has_probabilities(replicates))


def _by_reweighting(replicates: Replicates) -> Loo:
    y, used = replicates.y, _rows_of(replicates)
    draws = np.linspace(0, replicates.draws - 1, min(replicates.draws, KEPT_CELLS // len(y))).astype(int)
    pointwise, pareto_k = np.empty((2, len(y)))
    for rows, log_density, weights, k in loo_weights(replicates, draws):
        pareto_k[rows], peak = k, log_density.max(axis=-1)
        with np.errstate(divide="ignore"):
            pointwise[rows] = peak + np.log(np.vecdot(weights, np.exp(log_density - peak[:, None])))
    return Loo(y, used, pointwise, pareto_k, len(draws), replicates.converged, has_probabilities(replicates))


def compare(models: Mapping[str, Fit | Replicates | Loo]) -> pd.DataFrame:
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


def has_probabilities(subject: Model | Replicates) -> Array:
    design = subject.design
    is_censored = design.censoring.censored != 0 if design.censoring else False
    return design.discrete | is_censored | ((subject.y == 0) & (design.kind is Support.NON_NEGATIVE))


def _standard_error(terms: Array) -> float:
    with np.errstate(invalid="ignore"):
        return float(np.sqrt(len(terms) * terms.var(ddof=1)))
