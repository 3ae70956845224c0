"""From a model to its posterior: sample, diagnose, and sample on until converged."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from math import ceil
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.batches import slices
from ppc_core.errors import InputError, require
from ppc_core.limits import MAX_DRAWS, MAX_POSTERIOR_VALUES
from ppc_core.models.model import Model, Parameters
from ppc_core.progress import Listener, report_progress, reporting_to
from ppc_core.replicates import ModelReplicates
from ppc_core.sampling.convergence import FULL, ROUGH, ConvergenceCriteria, Diagnostics
from ppc_core.sampling.diagnostics import rhat_and_ess
from ppc_core.sampling.ensemble import Ensemble, Run
from ppc_core.sampling.target import Target
from ppc_core.streams import Stream, stream
from ppc_core.threads import one_blas_thread

if TYPE_CHECKING:
    from xarray import DataTree

BUDGET = 32
MOST_STRETCHED = 12  # parameters; with more, the stretch move is too slow to fall back on
RETUNED_AT, LONGEST_WARM_UP = 8, 4  # a run this many times its length is tuned again, whatever its diagnostics
FULL_LENGTH = 4000  # a short run that has to go on keeps its draws up to this many, and thins beyond
FEW_ROWS, FEW_PARAMETERS = 400, 60
VALUES_AT_ONCE = 2**18


class Request(NamedTuple):
    """With the seed, the arguments of `fit` that give the same draws again."""

    draws: int = 4000
    move: str = "hamiltonian"
    budget: int = BUDGET


@dataclass(frozen=True, eq=False)
class Fit:
    """`posterior` maps each name to draws (chain, draw, ...) on the user's scale. A chain is one emcee walker."""

    model: Model
    y: Array
    posterior: Parameters
    diagnostics: Diagnostics
    seed: int
    request: Request = field(default_factory=Request)

    @property
    def draws(self) -> Parameters:
        """The posterior with its chains joined end to end."""
        return {name: values.reshape(-1, *values.shape[2:]) for name, values in self.posterior.items()}

    def _replicates(self, parameters: Parameters, source: str, seed: int | None) -> ModelReplicates:
        chains = len(next(iter(self.posterior.values())))
        seed = self.seed if seed is None else checked_seed(seed)
        return ModelReplicates(self.model, self.y, parameters, source, seed, chains, self.diagnostics.converged)

    def replicate(self, seed: int | None = None, new_groups: bool = False) -> ModelReplicates:
        """One data set per draw, with the observed design. `new_groups` draws fresh varying effects."""
        replicates = self._replicates(self.draws, "posterior", seed)
        if new_groups:
            replicates = replicates.of_new_groups()
        replicates.fit = self
        return replicates

    def plug_in(self, seed: int | None = None) -> ModelReplicates:
        """Data sets from the posterior mean alone, which ignores the parameters' uncertainty."""
        means = {name: np.broadcast_to(values.mean(axis=0), values.shape) for name, values in self.draws.items()}
        return self._replicates(means, "plug-in", seed)

    @property
    def _names(self) -> list[str]:
        return [
            f"{name}[{','.join(labels)}]" if labels else name
            for name in self.posterior
            for labels in product(*self.model.axis_labels(name))
        ]

    def table(self) -> pd.DataFrame:
        """A row per draw and a column per scalar parameter. Groups, readers and the like go by their labels."""
        values = np.hstack([each.reshape(len(each), -1) for each in self.draws.values()])
        return pd.DataFrame(values, columns=self._names, copy=False)

    def summary(self) -> pd.DataFrame:
        estimates, found = _of_each_scalar(_estimates, self.posterior), self.diagnostics
        columns = dict(zip(("mean", "sd", "5%", "median", "95%"), estimates, strict=True))
        columns |= {"R-hat": found.rhat, "bulk ESS": found.ess_bulk, "tail ESS": found.ess_tail}
        return pd.DataFrame(columns, index=self._names)

    def to_arviz(self, thin: int = 1) -> "DataTree":
        """The posterior, replicates, log likelihood and data, with labels. `thin` keeps one draw in so many."""
        from ppc_core.to_arviz import tree_of  # xarray is slow to import, and seldom needed

        return tree_of(self.replicate(), checked_count("thin", thin, MAX_DRAWS))

    def __repr__(self) -> str:
        table = self.summary().to_string(float_format="{:.4g}".format, max_rows=30)
        return "\n".join([self.model.describe()[0], *self.model.notes(), table, repr(self.diagnostics)])


def fit(
    model: Model,
    draws: int = 4000,
    seed: int | None = 1,
    move: str = "hamiltonian",
    budget: int = BUDGET,
    progress: Listener | None = None,
) -> Fit:
    """At least `draws` posterior draws. The same seed gives the same draws; None takes a fresh one.

    An unconverged run goes on, to at most `budget` times its length. `move="stretch"` is emcee's own, much slower
    move. `progress` is called often with the share done and the stage.
    """
    require_model(model)
    criteria = replace(FULL, ess=max(FULL.ess, checked_count("draws", draws, MAX_DRAWS) / 8))
    with reporting_to(progress):
        (found,) = fit_datasets(model, model.y[None], draws, checked_seed(seed), criteria, move, budget)
    return replace(found, request=Request(int(draws), move, int(budget)))


def prior_predictive(model: Model, draws: int = 4000, seed: int | None = 1) -> ModelReplicates:
    """Data sets from the priors alone."""
    require_model(model)
    seed = checked_seed(seed)
    with np.errstate(all="ignore"):
        parameters = model.draw_prior(checked_count("draws", draws, MAX_DRAWS), stream(Stream.PRIOR, seed))
    return ModelReplicates(model, model.y, parameters, "prior", seed, chains=1, converged=True)


def bootstrap(model: Model, draws: int = 4000, seed: int | None = 1) -> ModelReplicates:
    """The frequentist counterpart, a parametric bootstrap: data sets from the maximum-likelihood estimate."""
    require_model(model)
    checked_count("draws", draws, MAX_DRAWS)
    estimate = {name: np.repeat(value, draws, axis=0) for name, value in model.maximum_likelihood().items()}
    return ModelReplicates(model, model.y, estimate, "bootstrap", checked_seed(seed), chains=1, converged=True)


def fit_datasets(
    model: Model,
    datasets: Array,
    draws: int,
    seed: int,
    criteria: ConvergenceCriteria,
    move: str = "hamiltonian",
    budget: int = BUDGET,
) -> list[Fit]:
    """Fit the model to each row of `datasets`, all in one ensemble."""
    checked_count("budget", budget, 4096)

    def stage(name: str, length: int = 0) -> Callable[[int], None]:
        return lambda done: report_progress(done / length if length else 0, name)

    def fits_of(run: Run) -> list[Fit]:
        return _assess(model, datasets, run, ensemble.unvisited(run), criteria, seed)

    with one_blas_thread(), _extreme_numbers_refused():
        report_progress(0, "Finding the mode")
        target, rng = model.target(datasets), np.random.default_rng(seed)
        _require_room(draws, target.start.size // len(datasets))
        ensemble = Ensemble(target, _walkers(criteria, target, len(model.y), draws, move), move, rng)
        iterations = max(ceil(draws / ensemble.walkers), criteria.least_iterations)
        ensemble.warm_up(stage("Warming up"))
        fits = fits_of(run := ensemble.run(iterations, 1, stage("Sampling", iterations)))
        length, thin = 1, 1
        while 2 * length * ensemble.cost <= budget:
            unsettled = [found.diagnostics for found in fits if not found.diagnostics.converged]
            if not unsettled:
                break
            length *= 2
            fits.clear()  # their draws may take hundreds of megabytes
            again = stage("Not converged yet: sampling on", iterations)
            if ensemble.hamiltonian and _may_have_met_an_edge(target, unsettled):
                ensemble = Ensemble(target, criteria.walkers, "stretch", rng)  # which edges and jumps do not trouble
            # More of the same will do for a near miss. Otherwise the move needs more careful tuning.
            if length == RETUNED_AT or any(found.needs_tuning for found in unsettled):
                del run
                ensemble.warm_up(stage("Not converged yet: tuning again"), min(length, LONGEST_WARM_UP))
                run = ensemble.run(iterations, thin, again)
            run = run.followed_by(ensemble.run(iterations, thin, again))
            if iterations * ensemble.walkers < FULL_LENGTH and criteria is not ROUGH:
                iterations *= 2
            else:
                run, thin = replace(run, positions=run.positions[:, 1::2].copy()), 2 * thin
            fits = fits_of(run)
    return fits


def _walkers(criteria: ConvergenceCriteria, target: Target, rows: int, draws: int, move: str) -> int:
    """A small model spends its time on calls, not on arithmetic, so twice the walkers get its draws far sooner."""
    doubled = 2 * criteria.walkers
    is_small = rows <= FEW_ROWS and target.start.size <= FEW_PARAMETERS and target.is_smooth
    has_room = draws >= FULL_LENGTH and draws % doubled == 0
    return doubled if is_small and has_room and move == "hamiltonian" else criteria.walkers


def _require_room(draws: int, parameters: int) -> None:
    most = max(MAX_POSTERIOR_VALUES // parameters, FULL_LENGTH)
    if draws > most:
        raise InputError(f"draws is {draws:,}, but with {parameters:,} parameters the limit is {most:,}.")


def _may_have_met_an_edge(target: Target, unsettled: list[Diagnostics]) -> bool:
    is_small = target.start.size <= MOST_STRETCHED
    return is_small and not target.is_smooth and any(found.diverging for found in unsettled)


@contextmanager
def _extreme_numbers_refused() -> Iterator[None]:
    """A step that overflows is simply rejected. If all of them do, the linear algebra or emcee gives up."""
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            "The posterior cannot be computed: its numbers overflow. Look for a prior that is extremely narrow, or "
            "extremely far from the data."
        ) from error


def _assess(
    model: Model, datasets: Array, run: Run, unvisited: Array, criteria: ConvergenceCriteria, seed: int
) -> list[Fit]:
    walkers, iterations, blocks, dimension = run.positions.shape
    count = len(datasets)
    positions = run.positions.reshape(walkers * iterations, count, blocks // count, dimension)
    posteriors = [_posterior(model, own, walkers) for own in positions.swapaxes(0, 1)]
    rhat, bulk, tail = _of_each_scalar(rhat_and_ess, *posteriors).reshape(3, count, -1)
    acceptance = run.accepted.reshape(count, -1).mean(axis=1) / run.proposals
    divergences, stuck, missed = (each.reshape(count, -1).max(axis=1) for each in (run.divergent, run.stuck, unvisited))
    diagnostics = [
        Diagnostics(
            rhat[at],
            bulk[at],
            tail[at],
            float(acceptance[at]),
            int(divergences[at]),
            run.proposals,
            criteria,
            int(stuck[at]),
            float(missed[at]),
        )
        for at in range(count)
    ]
    return [Fit(model, datasets[at], posteriors[at], diagnostics[at], seed + at) for at in range(count)]


def _posterior(model: Model, positions: Array, walkers: int) -> Parameters:
    """By name, as (chain, draw, ...). A model's working arrays may be many times the size of its positions."""
    posterior: Parameters = {}
    for draws in slices(len(positions), VALUES_AT_ONCE // positions[0].size):
        for name, values in model.parameters(positions[draws]).items():
            if name not in posterior:
                posterior[name] = np.empty((len(positions), *values.shape[1:]))
            posterior[name][draws] = values
    return {name: values.reshape(walkers, -1, *values.shape[1:]) for name, values in posterior.items()}


def _scalars(*posteriors: Parameters) -> list[Array]:
    """Each is a view (chain, draw)."""
    arrays = [values for posterior in posteriors for values in posterior.values()]
    return [scalar for values in arrays for scalar in values.reshape(*values.shape[:2], -1).transpose(2, 0, 1)]


def _of_each_scalar(summarise: Callable[[Array], Array], *posteriors: Parameters) -> Array:
    """`summarise` turns a few at a time, as (parameter, chain, draw), into (summary, parameter)."""
    scalars = _scalars(*posteriors)
    parts = slices(len(scalars), VALUES_AT_ONCE // scalars[0].size)
    return np.concatenate([summarise(np.array(scalars[part])) for part in parts], axis=1)


def _estimates(scalars: Array) -> Array:
    draws = scalars.reshape(len(scalars), -1)
    return np.array([draws.mean(axis=1), draws.std(axis=1, ddof=1), *np.quantile(draws, [0.05, 0.5, 0.95], axis=1)])


def require_model(model: object) -> None:
    require(model, Model, "This needs a model, such as Regression(formula, data)")


def require_fit(found: object) -> None:
    require(found, Fit, "This needs a fit, such as fit(model)")


def checked_count(name: str, value: int, most: int, least: int = 1) -> int:
    if not isinstance(value, Integral) or not least <= value <= most:
        raise InputError(f"{name} is {value!r}; it must be a whole number from {least:,} to {most:,}.")
    return int(value)


def checked_seed(seed: int | None) -> int:
    return int(np.random.default_rng().integers(2**32)) if seed is None else checked_count("seed", seed, 2**63, least=0)
