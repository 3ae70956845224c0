"""Prior distributions, written as text such as "normal(0, 2.5)"."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.arguments import bind
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import parse
from ppc_core.lazy import lazy
from ppc_core.models.distribution import TINY, Distribution
from ppc_core.models.families.beta import Beta
from ppc_core.models.families.exponential import Exponential
from ppc_core.models.families.gamma import Gamma
from ppc_core.models.families.lognormal import Lognormal
from ppc_core.models.families.normal import Normal
from ppc_core.models.families.student_t import StudentT
from ppc_core.models.links import IDENTITY, LOG, Identity, Inverse, Link
from ppc_core.models.outcome import Outcome
from ppc_core.models.support import Support
from ppc_core.models.truncation import sample_between

LOCATIONS = ("mean", "centre", "log_mean", "lb", "ub")  # arguments that may be 0 or below
BOUNDS = ("lb", "ub")
LARGEST_ARGUMENT = 1e100
LARGEST_LINKED = 700


class Flat(Distribution):
    def as_prior(self, values: Array, *parameters: Array) -> tuple[Array, Array]:
        return np.zeros(values.shape), np.zeros(values.shape)


class InverseGamma(Distribution):
    """The reciprocal has a gamma distribution."""

    support, has_tail, gamma = Support.POSITIVE, True, Gamma()

    def as_prior(self, values: Array, *parameters: Array) -> tuple[Array, Array]:
        log_density, slope = self.gamma.as_prior(1 / values, *parameters)
        return log_density - 2 * np.log(values), -(slope / values + 2) / values

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return 1 / np.maximum(self.gamma.sample(rng, y, *parameters), TINY)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        return self.gamma.tail(Outcome(1 / y.values), not upper, *parameters)


@dataclass(frozen=True)
class Form:
    """A way to write a prior. `parameters` turns its arguments into those of the distribution."""

    arguments: tuple[str, ...]
    distribution: Distribution
    parameters: Callable[..., tuple[float, ...]]
    lower: float = -np.inf
    upper: float = np.inf


FORMS = {
    "normal": Form(("mean", "sd"), Normal(), lambda mean, sd: (mean, np.log(sd))),
    "student_t": Form(("df", "centre", "scale"), StudentT(), lambda df, at, scale: (at, np.log(scale), np.log(df))),
    "cauchy": Form(("centre", "scale"), StudentT(), lambda at, scale: (at, np.log(scale), 0)),
    "exponential": Form(("rate",), Exponential(), lambda rate: (-np.log(rate),), 0),
    "gamma": Form(("shape", "rate"), Gamma(), lambda shape, rate: (np.log(shape / rate), np.log(shape)), 0),
    "lognormal": Form(("log_mean", "log_sd"), Lognormal(), lambda mean, sd: (mean, np.log(sd)), 0),
    "half_normal": Form(("scale",), Normal(), lambda scale: (0, np.log(scale)), 0),
    "inv_gamma": Form(
        ("shape", "scale"), InverseGamma(), lambda shape, scale: (np.log(shape / scale), np.log(shape)), 0
    ),
    "half_t": Form(("df", "scale"), StudentT(), lambda df, scale: (0, np.log(scale), np.log(df)), 0),
    "half_cauchy": Form(("scale",), StudentT(), lambda scale: (0, np.log(scale), 0), 0),
    "beta": Form(("a", "b"), Beta(), lambda a, b: (np.log(a / b), np.log(a + b)), 0, 1),
    "uniform": Form(BOUNDS, Flat(), lambda lower, upper: (lower, upper)),
}
LKJ, LKJ_FORM = "lkj", Form(("eta",), Distribution(), lambda eta: (eta,))  # of a correlation matrix
SPELLINGS = {
    **{"student": "student_t", "t": "student_t", "half_student_t": "half_t", "inverse_gamma": "inv_gamma"},
    **{"halfnormal": "half_normal", "halfcauchy": "half_cauchy", "lkj_corr": LKJ, "lkjcorr": LKJ},
}


@dataclass(frozen=True)
class Prior:
    """`lower` and `upper` cut its distribution off."""

    name: str
    arguments: tuple[float, ...]
    lower: float = -np.inf
    upper: float = np.inf

    @classmethod
    def parse(cls, text: str, parameter: str, forms: Mapping[str, Form] = FORMS) -> "Prior":
        tree = parse(text)
        name = tree.value.lower() if tree.kind == "call" else ""
        name = SPELLINGS.get(name, name)
        if name not in forms:
            raise InputError(f"“{text}” is no prior for {parameter}. Write one of: {spelled(forms)}.")
        roles = forms[name].arguments
        takes_bounds = forms[name].distribution.has_tail and any(each.kind == "argument" for each in tree.children)
        given = bind(tree, (*roles, *BOUNDS) if takes_bounds else roles, len(roles))
        with np.errstate(all="ignore"):
            values = {role: Scope(pd.DataFrame()).constant(node) for role, node in given.items()}
        for role, value in values.items():
            if not abs(value) < LARGEST_ARGUMENT or (role not in LOCATIONS and value < 1 / LARGEST_ARGUMENT):
                wanted = "a finite number" if role in LOCATIONS else "a finite number above 0"
                raise InputError(f"In the prior for {parameter}, the {role} is {value:g}; it must be {wanted}.")
        return cls(name, tuple(values[role] for role in roles), values.get("lb", -np.inf), values.get("ub", np.inf))

    @property
    def form(self) -> Form:
        return FORMS.get(self.name, LKJ_FORM)

    @property
    def distribution(self) -> Distribution:
        return self.form.distribution

    @lazy
    def parameters(self) -> Array:
        return np.array(self.form.parameters(*self.arguments), dtype=float)

    @property
    def range(self) -> tuple[float, float]:
        if self.form.arguments == BOUNDS:
            return max(self.lower, self.arguments[0]), min(self.upper, self.arguments[1])
        return max(self.lower, self.form.lower), min(self.upper, self.form.upper)

    def within(self, link: Link, parameter: str) -> "Prior":
        """Cut off where the parameter's own range ends, as in Stan."""
        lower, upper = self.range
        if not max(lower, link.lower) < min(upper, link.upper):
            raise InputError(f"The prior {self} leaves {parameter} no possible value. Look at its bounds.")
        cut = replace(self, lower=link.lower) if lower < link.lower else self
        return replace(cut, upper=link.upper) if upper > link.upper else cut

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        if self.form.arguments == BOUNDS:
            return rng.uniform(*self.range, size)
        parameters = (np.full(size, value) for value in self.parameters)
        return sample_between(self.distribution, rng, Outcome(np.zeros(1)), self.range, *parameters)

    def __str__(self) -> str:
        if self.form.arguments == BOUNDS:
            return "{}({:.4g}, {:.4g})".format(self.name, *self.range)
        bounds = [
            f"{name} = {at:.4g}" for name, at in zip(BOUNDS, (self.lower, self.upper), strict=True) if np.isfinite(at)
        ]
        return f"{self.name}({', '.join([*(f'{argument:.4g}' for argument in self.arguments), *bounds])})"


def spelled(forms: Mapping[str, Form]) -> str:
    return ", ".join(f"{name}({listing(form.arguments)})" for name, form in forms.items())


@dataclass(frozen=True)
class Subject:
    """What a prior is on. Any of `keys` sets it, the most specific first. The sampler sees it through `link`."""

    name: str
    keys: tuple[str, ...]
    prior: Prior
    link: Link = IDENTITY

    def chosen_text(self, chosen: Mapping[str, str]) -> str | None:
        return next((str(chosen[key]) for key in self.keys if key in chosen), None)

    def with_prior(self, chosen: Mapping[str, str]) -> "Subject":
        text = self.chosen_text(chosen)
        if text is None:
            return self
        return replace(self, prior=Prior.parse(text, self.name, self.forms).within(self.link, self.name))

    @property
    def is_located(self) -> bool:
        """Whether its prior's last two arguments are a centre and a scale of the linked value."""
        return self.link == IDENTITY and self.prior.form.arguments[-2:] in (("mean", "sd"), ("centre", "scale"))

    @property
    def is_normal(self) -> bool:
        """Whether its prior's arguments are the mean and sd of a normal distribution of the linked value."""
        return (self.prior.name, self.link) in (("normal", IDENTITY), ("lognormal", LOG))

    @property
    def forms(self) -> Mapping[str, Form]:
        return {LKJ: LKJ_FORM} if self.prior.name == LKJ else FORMS

    @property
    def linked_range(self) -> tuple[float, float]:
        """What the prior allows, on the link's scale."""
        lower, upper = self.prior.range
        return (
            float(self.link(np.array(lower))) if lower > self.link.lower else -np.inf,
            float(self.link(np.array(upper))) if upper < self.link.upper else np.inf,
        )

    def log_density(self, at: Inverse) -> tuple[Array, Array]:
        """Of the linked value, and its slope."""
        return _linked_density(self.prior.distribution, self.prior.parameters, at)

    def draw_linked(self, rng: np.random.Generator, size: int) -> Array:
        with np.errstate(divide="ignore"):
            return np.nan_to_num(self.link(self.prior.draw(rng, size)), posinf=LARGEST_LINKED, neginf=-LARGEST_LINKED)


def _linked_density(distribution: Distribution, parameters: Iterable[Array], at: Inverse) -> tuple[Array, Array]:
    log_density, slope = distribution.as_prior(at.value, *parameters)
    return log_density + at.log_jacobian, slope * at.slope + at.jacobian_slope


class JointPrior:
    """Independent priors on the linked values `shift + coordinates @ matrix`, evaluated a distribution at a time."""

    def __init__(self, subjects: Sequence[Subject], shift: Array, matrix: Array) -> None:
        normal = [at for at, subject in enumerate(subjects) if subject.is_normal]
        means, sds = np.reshape([subjects[at].prior.arguments for at in normal], (-1, 2)).T
        self.to_scores, self.scores_at_zero = matrix[:, normal] / sds, (shift[normal] - means) / sds
        self.from_scores = -self.to_scores.T
        places: dict[tuple[Distribution, Link], list[int]] = {}
        for at, subject in enumerate(subjects):
            if not subject.is_normal:
                places.setdefault((subject.prior.distribution, subject.link), []).append(at)
        self.batches = [
            (
                distribution,
                link,
                tuple(np.squeeze(each) for each in np.transpose([subjects[at].prior.parameters for at in own])),
                shift[own],
                matrix[:, own],
            )
            for (distribution, link), own in places.items()
        ]

    def __call__(self, coordinates: Array) -> tuple[Array, Array]:
        scores = coordinates @ self.to_scores + self.scores_at_zero
        total, gradient = -0.5 * np.vecdot(scores, scores), scores @ self.from_scores
        for distribution, link, parameters, shift, matrix in self.batches:
            linked = coordinates @ matrix + shift
            if isinstance(link, Identity):
                log_density, slope = distribution.as_prior(linked, *parameters)
            else:
                log_density, slope = _linked_density(distribution, parameters, link.inverse(linked))
            total += log_density.sum(axis=-1)
            gradient += slope @ matrix.T
        return total, gradient
