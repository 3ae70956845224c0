"""Prior distributions, written as text such as "normal(0, 2.5)"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import parse

# From the sampler's unconstrained value u to the parameter, and back.
CONSTRAIN: dict[str, Callable[[Array], Array]] = {"real": np.positive, "positive": np.exp, "share": special.expit}
UNCONSTRAIN: dict[str, Callable[[Array], Array]] = {"real": np.positive, "positive": np.log, "share": special.logit}


def _normal(u: Array, mean: Array, sd: Array) -> tuple[Array, Array]:
    gap = mean - u
    slope = gap / (sd * sd)
    return -0.5 * gap * slope, slope


def _student_t(u: Array, df: Array | float, centre: Array, scale: Array) -> tuple[Array, Array]:
    gap = u - centre
    size = df * scale**2 + gap**2
    return -0.5 * (df + 1) * np.log(size), -(df + 1) * gap / size


def _gamma(u: Array, shape: Array | float, rate: Array) -> tuple[Array, Array]:
    scaled = rate * np.exp(u)
    return shape * u - scaled, shape - scaled


def _half_normal(u: Array, scale: Array) -> tuple[Array, Array]:
    square = np.exp(2 * u) / scale**2
    return u - square / 2, 1 - square


def _half_cauchy(u: Array, scale: Array) -> tuple[Array, Array]:
    square = np.exp(2 * u) / scale**2
    return u - np.log1p(square), (1 - square) / (1 + square)


def _beta(u: Array, a: Array, b: Array) -> tuple[Array, Array]:
    return a * u - (a + b) * np.logaddexp(0, u), a - (a + b) * special.expit(u)


@dataclass(frozen=True)
class Distribution:
    """`kernel` is the log density of u up to a constant, Jacobian included, and its slope. `draw` gives the
    parameter."""

    domain: str
    arguments: tuple[str, ...]
    kernel: Callable[..., tuple[Array, Array]]
    draw: Callable[..., Array]


LOCATIONS = ("mean", "centre", "log mean")
DISTRIBUTIONS = {
    "normal": Distribution("real", ("mean", "sd"), _normal, lambda rng, n, m, s: rng.normal(m, s, n)),
    "student_t": Distribution(
        "real", ("df", "centre", "scale"), _student_t, lambda rng, n, df, m, s: m + s * rng.standard_t(df, n)
    ),
    "cauchy": Distribution(
        "real",
        ("centre", "scale"),
        lambda u, m, s: _student_t(u, 1, m, s),
        lambda rng, n, m, s: m + s * rng.standard_cauchy(n),
    ),
    "exponential": Distribution(
        "positive", ("rate",), lambda u, rate: _gamma(u, 1, rate), lambda rng, n, rate: rng.exponential(1 / rate, n)
    ),
    "gamma": Distribution("positive", ("shape", "rate"), _gamma, lambda rng, n, a, rate: rng.gamma(a, 1 / rate, n)),
    "lognormal": Distribution("positive", ("log mean", "log sd"), _normal, lambda rng, n, m, s: rng.lognormal(m, s, n)),
    "half_normal": Distribution("positive", ("scale",), _half_normal, lambda rng, n, s: np.abs(rng.normal(0, s, n))),
    "half_cauchy": Distribution(
        "positive", ("scale",), _half_cauchy, lambda rng, n, s: s * np.abs(rng.standard_cauchy(n))
    ),
    "beta": Distribution("share", ("a", "b"), _beta, lambda rng, n, a, b: rng.beta(a, b, n)),
}


def prior_forms(domain: str) -> list[str]:
    return [f"{name}({listing(known.arguments)})" for name, known in DISTRIBUTIONS.items() if known.domain == domain]


@dataclass(frozen=True)
class Prior:
    name: str
    arguments: tuple[float, ...]

    @classmethod
    def parse(cls, text: str, parameter: str, domain: str) -> "Prior":
        tree = parse(text)
        name = tree.value.lower() if tree.kind == "call" else ""
        known = DISTRIBUTIONS.get(name)
        if known is None or known.domain != domain or len(tree.children) != len(known.arguments):
            raise InputError(f"“{text}” is no prior for {parameter}. Write one of: {listing(prior_forms(domain))}.")
        with np.errstate(all="ignore"):
            arguments = tuple(Scope(pd.DataFrame()).constant(child) for child in tree.children)
        for role, value in zip(known.arguments, arguments, strict=True):
            if not abs(value) < 1e100 or (role not in LOCATIONS and value < 1e-100):
                wanted = "a finite number" if role in LOCATIONS else "a finite number above 0"
                raise InputError(f"In the prior for {parameter}, the {role} is {value:g}; it must be {wanted}.")
        return cls(name, arguments)

    @property
    def domain(self) -> str:
        return DISTRIBUTIONS[self.name].domain

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """Unconstrained draws."""
        with np.errstate(divide="ignore"):
            values = UNCONSTRAIN[self.domain](DISTRIBUTIONS[self.name].draw(rng, size, *self.arguments))
        return np.nan_to_num(values, posinf=700, neginf=-700)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{argument:.4g}' for argument in self.arguments)})"


class JointPrior:
    """Independent priors on the values `position @ matrix + shift`, evaluated one distribution at a time."""

    def __init__(self, priors: Sequence[Prior], matrix: Array, shift: Array) -> None:
        self.parts = []
        for name in dict.fromkeys(prior.name for prior in priors):
            which = [index for index, prior in enumerate(priors) if prior.name == name]
            arguments = np.array([priors[index].arguments for index in which]).T
            self.parts.append((DISTRIBUTIONS[name].kernel, matrix[:, which], shift[which], arguments))

    def __call__(self, position: Array) -> tuple[Array, Array]:
        height, gradient = np.zeros(position.shape[:-1]), np.zeros(position.shape)
        for kernel, matrix, shift, arguments in self.parts:
            value, slope = kernel(position @ matrix + shift, *arguments)
            height += value.sum(axis=-1)
            gradient += slope @ matrix.T
        return height, gradient
