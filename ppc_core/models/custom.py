"""A model written in plain Python, as emcee's users write one: a log likelihood and a simulator, with no gradient."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import signature

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing, require
from ppc_core.limits import MAX_CUSTOM_PARAMETERS
from ppc_core.models.design import observed_values, plain_design
from ppc_core.models.links import IDENTITY, Between
from ppc_core.models.model import Model, Parameters, Predictive
from ppc_core.models.priors import JointPrior, Prior, Subject
from ppc_core.models.rows import MOST_COLUMNS, Rows
from ppc_core.sampling.target import Target

PRIOR_DRAWS, SEARCHES = 100, 4
WIDTHS = 2.0 ** np.arange(4, -41, -2)  # in prior widths: those tried for the posterior's
NARROW_ENOUGH = 2  # the fall in log density over one width
SAFE_LINKED = 10
SAME_FIT = 1.0  # posterior widths
ERRORS = (ArithmeticError, AttributeError, LookupError, NameError, TypeError, ValueError)


class Custom(Model):
    """`priors` maps each parameter's name to text such as "gamma(2, 1)". Both functions take one draw, by name.

    `log_likelihood(y, **parameters)` gives each observation's log density, and `simulate(rng, **parameters)` a new
    value for each. `data` holds other columns, for statistics and plots.
    """

    is_thread_safe = False  # nothing is known of the user's functions

    def __init__(
        self,
        y: ArrayLike,
        priors: Mapping[str, str],
        log_likelihood: Callable[..., ArrayLike],
        simulate: Callable[..., ArrayLike],
        data: pd.DataFrame | None = None,
    ) -> None:
        require(priors, Mapping, 'priors maps names to text, as in {"rate": "gamma(2, 1)"}')
        if not 1 <= len(priors) <= MAX_CUSTOM_PARAMETERS:
            raise InputError(
                f"A custom model takes priors for 1 to {MAX_CUSTOM_PARAMETERS} parameters, not {len(priors)}."
            )
        self.priors = {name: Prior.parse(str(text), name).within(IDENTITY, name) for name, text in priors.items()}
        self.subjects = [Subject(name, (name,), prior, Between(*prior.range)) for name, prior in self.priors.items()]
        self.functions = {"log_likelihood": log_likelihood, "simulate": simulate}
        for function, first in (("log_likelihood", "y"), ("simulate", "rng")):
            self._require_signature(function, first)
        self.y = observed_values(y)
        self.y.flags.writeable = False  # the user's function must not change it
        self._joint_prior = JointPrior(self.subjects, np.zeros(len(priors)), np.eye(len(priors)))
        with np.errstate(all="ignore"):
            self.centre, self.widths, self._rivals = self._rough_fit()
            simulated = self.predictive(self.parameters(np.zeros((3, 1, len(priors))))).sample(np.random.default_rng(0))
        name = str(y.name) if isinstance(y, pd.Series) and y.name is not None else "y"
        self.design = plain_design(y, simulated, data, name)
        labels = y.index if isinstance(y, pd.Series) else pd.RangeIndex(len(self.y))
        self.rows = Rows(labels, self.design.data.iloc[:, :MOST_COLUMNS], [])

    def _require_signature(self, name: str, first: str) -> None:
        wanted = f"{name} must be a function of ({listing([first, *self.priors], MAX_CUSTOM_PARAMETERS + 1)})"
        if not callable(self.functions[name]):
            raise InputError(f"{wanted}, not a {type(self.functions[name]).__name__}.")
        try:
            signature(self.functions[name]).bind(None, **self.priors)
        except TypeError as error:
            raise InputError(f"{wanted}, the names in priors: {error}.") from None

    def call(self, name: str, first: object, values: Array) -> Array:
        """One of the two functions at one draw, with its result checked."""
        draw = dict(zip(self.priors, values, strict=True))
        try:
            result = np.asarray(self.functions[name](first, **draw), dtype=float)
        except ERRORS as error:
            raise InputError(f"{name} failed at {_described(draw)}: {type(error).__name__}: {error}") from error
        if result.shape != self.y.shape:
            given = "one number" if result.ndim == 0 else f"the shape {result.shape}"
            raise InputError(
                f"{name} must return a value for each of the {len(self.y):,} observations, but gave {given}."
            )
        return result

    def checked(self, name: str, first: object, values: Array) -> Array:
        result = self.call(name, first, values)
        if np.isnan(result).any():
            draw = dict(zip(self.priors, values, strict=True))
            raise InputError(
                f"{name} gave NaN for observation {np.argmax(np.isnan(result)) + 1}, at {_described(draw)}. If the "
                "priors allow impossible values, bound them, as in normal(0, 1, lb = 0)."
            )
        return result

    def _values(self, linked: Array) -> Array:
        return np.stack([each.link.inverse(linked[..., at]).value for at, each in enumerate(self.subjects)], axis=-1)

    def _log_posterior(self, y: Array, linked: Array) -> Array:
        """For (draw, parameter). A NaN is the function's fault, unless the prior has all but ruled that draw out."""
        totals = self._joint_prior(linked)[0]
        is_plausible = ((linked > self._plausible[0]) & (linked < self._plausible[1])).all(axis=-1)
        for at, values in enumerate(self._values(linked)):
            if np.isfinite(totals[at]):
                evaluate = self.checked if is_plausible[at] else self._tolerant
                totals[at] += evaluate("log_likelihood", y, values).sum()
        return np.where(totals < np.inf, totals, -np.inf)

    def _tolerant(self, name: str, first: object, values: Array) -> Array:
        try:
            return self.call(name, first, values)
        except InputError:  # a trial step so far out that the function overflows
            return np.array(np.nan)

    def _rough_fit(self) -> tuple[Array, Array, Array]:
        """The best of several searches from the priors' draws, the posterior's widths there, and the others' ends."""
        rng = np.random.default_rng(0)
        draws = np.column_stack([subject.draw_linked(rng, PRIOR_DRAWS) for subject in self.subjects])
        low, middle, high = np.quantile(draws, [0.25, 0.5, 0.75], axis=0)
        self._plausible = np.clip(np.quantile(draws, [0.05, 0.95], axis=0), *self._safe_range())
        # Vague priors put nearly all their draws far out, so some starts lie near 0, or near 1 if positive.
        candidates = np.vstack([middle, draws, np.zeros(len(middle)), rng.normal(size=draws[:20].shape)])
        log_densities = self._log_posterior(self.y, candidates)
        if not np.isfinite(log_densities).any():
            self.checked("log_likelihood", self.y, self._values(middle))
            raise InputError("log_likelihood calls the data impossible (−∞) at every draw from the priors.")

        def misfit(linked: Array) -> float:
            return -float(self._log_posterior(self.y, linked[None])[0])

        starts = candidates[np.argsort(-log_densities)[: min(SEARCHES, np.isfinite(log_densities).sum())]]
        ends = [optimize.minimize(misfit, start, method="Nelder-Mead", options={"adaptive": True}) for start in starts]
        best, *others = (end.x for end in sorted(ends, key=lambda end: end.fun))
        widths = np.array([self._width(best, axis) for axis in np.diag(high - low)])
        rivals = [np.zeros(len(best))]
        for place in ((other - best) / widths for other in others):
            if min(np.linalg.norm(place - known) for known in rivals) > SAME_FIT:
                rivals.append(place)
        return best, widths, np.array(rivals)[1:]

    def _safe_range(self) -> tuple[Array, Array]:
        """Beyond it, a bounded parameter rounds to its bound, or overflows."""
        reach = np.array([SAFE_LINKED if np.isfinite(prior.range).any() else np.inf for prior in self.priors.values()])
        return -reach, reach

    def _width(self, centre: Array, axis: Array) -> float:
        """Along this axis, on the side where the density falls more slowly."""
        steps = WIDTHS[:, None] * axis
        sides = [self._log_posterior(self.y, centre + sign * steps) for sign in (1, -1)]
        falls = self._log_posterior(self.y, centre[None]) - np.maximum(*sides)
        return float(np.linalg.norm(steps[np.argmax(np.append(falls[:-1] < NARROW_ENOUGH, True))]))

    def target(self, datasets: Array) -> Target:
        datasets = datasets.view()
        datasets.flags.writeable = False

        def log_density(position: Array) -> Array:
            linked = self.centre + position * self.widths
            return np.array([self._log_posterior(y, own) for y, own in zip(datasets, linked, strict=True)])

        others = np.tile(self._rivals, (len(datasets), 1, 1)) if len(self._rivals) else None
        return Target.without_gradient(log_density, np.zeros((len(datasets), len(self.centre))), others)

    def parameters(self, positions: Array) -> Parameters:
        return dict(zip(self.priors, self._values(self.centre + positions[:, 0] * self.widths).T, strict=True))

    def predictive(self, parameters: Parameters) -> Predictive:
        return CustomPredictive(self, np.column_stack([parameters[name] for name in self.priors]))

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        return {name: prior.draw(rng, draws) for name, prior in self.priors.items()}

    def describe(self) -> list[str]:
        head = f"A custom model of {len(self.y):,} values of {self.design.name}"
        return [head, *(f"{name} ~ {prior}" for name, prior in self.priors.items())]


@dataclass(frozen=True)
class CustomPredictive(Predictive):
    model: Custom
    values: Array  # (draw, parameter)

    def sample(self, rng: np.random.Generator) -> Array:
        return np.array([self.model.checked("simulate", rng, draw) for draw in self.values])

    def deviance(self, y: Array) -> Array:
        y, values = np.atleast_2d(y), self.values
        count = max(len(y), len(values))
        pairs = zip(*(np.broadcast_to(each, (count, each.shape[1])) for each in (y, values)), strict=True)
        return -2 * np.array([self.model.call("log_likelihood", *pair) for pair in pairs])

    def expected(self, y: Array) -> Array:
        raise InputError("A custom model gives no expected values or residuals. deviance(y) uses its log likelihood.")

    def residual(self, y: Array) -> Array:
        return self.expected(y)


def _described(draw: Mapping[str, float]) -> str:
    return listing(f"{name} = {value:.4g}" for name, value in draw.items())
