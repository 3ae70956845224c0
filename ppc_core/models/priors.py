"""Prior distributions, written as text such as "normal(0, 2.5)"."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import parse
from ppc_core.lazy import lazy
from ppc_core.models.distribution import Distribution
from ppc_core.models.families.beta import Beta
from ppc_core.models.families.exponential import Exponential
from ppc_core.models.families.gamma import Gamma
from ppc_core.models.families.lognormal import Lognormal
from ppc_core.models.families.normal import Normal
from ppc_core.models.families.student_t import StudentT
from ppc_core.models.links import IDENTITY, Identity, Inverse, Link
from ppc_core.models.outcome import Outcome

LOCATIONS = ("mean", "centre", "log mean")  # arguments that may be 0 or below
LARGEST_ARGUMENT = 1e100
LARGEST_LINKED = 700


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
    "lognormal": Form(("log mean", "log sd"), Lognormal(), lambda mean, sd: (mean, np.log(sd)), 0),
    "half_normal": Form(("scale",), Normal(), lambda scale: (0, np.log(scale)), 0),
    "half_cauchy": Form(("scale",), StudentT(), lambda scale: (0, np.log(scale), 0), 0),
    "beta": Form(("a", "b"), Beta(), lambda a, b: (np.log(a / b), np.log(a + b)), 0, 1),
}


def prior_forms(link: Link) -> list[str]:
    fitting = {name: form for name, form in FORMS.items() if (form.lower, form.upper) == (link.lower, link.upper)}
    return [f"{name}({listing(form.arguments)})" for name, form in fitting.items()]


@dataclass(frozen=True)
class Prior:
    name: str
    arguments: tuple[float, ...]

    @classmethod
    def parse(cls, text: str, parameter: str, link: Link) -> "Prior":
        tree = parse(text)
        name = tree.value.lower() if tree.kind == "call" else ""
        form = FORMS.get(name)
        if (
            not form
            or (form.lower, form.upper) != (link.lower, link.upper)
            or len(tree.children) != len(form.arguments)
        ):
            raise InputError(f"“{text}” is no prior for {parameter}. Write one of: {listing(prior_forms(link))}.")
        with np.errstate(all="ignore"):
            arguments = tuple(Scope(pd.DataFrame()).constant(child) for child in tree.children)
        for role, value in zip(form.arguments, arguments, strict=True):
            if not abs(value) < LARGEST_ARGUMENT or (role not in LOCATIONS and value < 1 / LARGEST_ARGUMENT):
                wanted = "a finite number" if role in LOCATIONS else "a finite number above 0"
                raise InputError(f"In the prior for {parameter}, the {role} is {value:g}; it must be {wanted}.")
        return cls(name, arguments)

    @property
    def distribution(self) -> Distribution:
        return FORMS[self.name].distribution

    @lazy
    def parameters(self) -> Array:
        return np.array(FORMS[self.name].parameters(*self.arguments), dtype=float)

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        parameters = (np.full(size, value) for value in self.parameters)
        values = self.distribution.sample(rng, Outcome(np.zeros(1)), *parameters)
        return np.abs(values) if FORMS[self.name].lower == 0 else values

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{argument:.4g}' for argument in self.arguments)})"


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
        return self if text is None else replace(self, prior=Prior.parse(text, self.name, self.link))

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
        places: dict[tuple[Distribution, Link], list[int]] = {}
        for at, subject in enumerate(subjects):
            places.setdefault((subject.prior.distribution, subject.link), []).append(at)
        self.batches = [
            (
                distribution,
                link,
                tuple(np.transpose([subjects[at].prior.parameters for at in own])),
                shift[own],
                matrix[:, own],
            )
            for (distribution, link), own in places.items()
        ]

    def __call__(self, coordinates: Array) -> tuple[Array, Array]:
        parts = []
        for distribution, link, parameters, shift, matrix in self.batches:
            linked = coordinates @ matrix + shift
            if isinstance(link, Identity):
                log_density, slope = distribution.as_prior(linked, *parameters)
            else:
                log_density, slope = _linked_density(distribution, parameters, link.inverse(linked))
            parts.append((log_density.sum(axis=-1), slope @ matrix.T))
        return reduce(lambda first, second: (first[0] + second[0], first[1] + second[1]), parts)
