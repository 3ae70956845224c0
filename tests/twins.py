"""Each family as scipy.stats gives it, at known parameters. A new family needs an entry here."""

import numpy as np
import pandas as pd
from scipy import special, stats
from scipy.special import expit

import ppc_core as ppc
from ppc_core.models.families import FAMILIES

TRIALS = 12
OTHERS = {"sigma": 0.4, "nu": 5.0, "shape": 6.0, "phi": 3.0, "zero_share": 0.25, "alpha": 3.0}
CUTPOINTS = np.array([-1, 0.2, 1.5])


class Mixed:
    """Parts, each with its weight. None stands for a spike at 0."""

    def __init__(self, *parts):
        self.parts = parts

    def density(self, y):
        at_spike = (y == 0) & any(part is None for _, part in self.parts)
        total = 0
        for weight, part in self.parts:
            if part is None:
                total += weight * (y == 0)
            else:
                total += weight * (part.pmf(y) if hasattr(part, "pmf") else np.where(at_spike, 0, part.pdf(y)))
        return total

    def cdf(self, y):
        return sum(weight * ((y >= 0) if part is None else part.cdf(y)) for weight, part in self.parts)

    def stats(self):
        moments = [(weight, *part.stats()) for weight, part in self.parts if part is not None]
        mean = sum(weight * mean for weight, mean, _ in moments)
        return mean, sum(weight * (variance + own**2) for weight, own, variance in moments) - mean**2

    def rvs(self, random_state):
        draws = np.broadcast_arrays(
            *(0 if part is None else part.rvs(random_state=random_state) for _, part in self.parts)
        )
        return np.where(random_state.random(draws[0].shape) < self.parts[0][0], *draws)


class Table:
    """Chances (row, value) of the whole numbers from `first` up."""

    def __init__(self, chances, first):
        self.chances, self.values = chances / chances.sum(axis=1, keepdims=True), first + np.arange(chances.shape[1])

    def pmf(self, y):
        return (self.chances * (self.values == y[:, None])).sum(axis=1)

    def cdf(self, y):
        return (self.chances * (self.values <= y[:, None])).sum(axis=1)

    def stats(self):
        mean = self.chances @ self.values
        return mean, self.chances @ self.values**2 - mean**2

    def rvs(self, random_state):
        return self.values[random_state.multinomial(1, self.chances).argmax(axis=1)]


def with_zeros(part):
    return Mixed((0.25, None), (0.75, part))


def above_zero(counts):
    return Table(counts.pmf(np.arange(1, 400)[:, None]).T, 1)


def skew_normal(mean):
    offset, variance = stats.skewnorm(3).stats()
    scale = 0.4 / np.sqrt(variance)
    return stats.skewnorm(3, mean - scale * offset, scale)


TWINS = {
    "normal": lambda eta: stats.norm(eta, 0.4),
    "student_t": lambda eta: stats.t(5, eta, 0.4),
    "skew_normal": skew_normal,
    "normal_mixture": lambda eta: Mixed((0.3, stats.norm(eta, 0.4)), (0.7, stats.norm(eta + 3, 0.6))),
    "lognormal": lambda eta: stats.lognorm(0.4, scale=np.exp(eta)),
    "gamma": lambda eta: stats.gamma(6, scale=np.exp(eta) / 6),
    "exponential": lambda eta: stats.expon(scale=np.exp(eta)),
    "weibull": lambda eta: stats.weibull_min(6, scale=np.exp(eta) / special.gamma(1 + 1 / 6)),
    "beta": lambda eta: stats.beta(3 * expit(eta), 3 * expit(-eta)),
    "poisson": lambda eta: stats.poisson(np.exp(eta)),
    "negative_binomial": lambda eta: stats.nbinom(3, 3 / (3 + np.exp(eta))),
    "nbinom1": lambda eta: stats.nbinom(np.exp(eta) / 3, 1 / 4),
    "zero_inflated_poisson": lambda eta: with_zeros(TWINS["poisson"](eta)),
    "zero_inflated_negative_binomial": lambda eta: with_zeros(TWINS["negative_binomial"](eta)),
    "hurdle_poisson": lambda eta: with_zeros(above_zero(TWINS["poisson"](eta))),
    "hurdle_negative_binomial": lambda eta: with_zeros(above_zero(TWINS["negative_binomial"](eta))),
    "hurdle_gamma": lambda eta: with_zeros(TWINS["gamma"](eta)),
    "hurdle_lognormal": lambda eta: with_zeros(TWINS["lognormal"](eta)),
    "bernoulli": lambda eta: stats.bernoulli(expit(eta)),
    "binomial": lambda eta: stats.binom(TRIALS, expit(eta)),
    "beta_binomial": lambda eta: stats.betabinom(TRIALS, 3 * expit(eta), 3 * expit(-eta)),
    "cumulative": lambda eta: Table(np.diff(expit(CUTPOINTS - eta[:, None] + 1), prepend=0, append=1), 1),
    "categorical": lambda eta: Table(np.exp(np.column_stack([0 * eta, eta, 1.5 - eta])), 1),
}
OWN_TRUTHS = {
    "normal_mixture": {"mu1: Intercept": 1, "mu1: x": 0.5, "mu2: Intercept": 4, "mu2: x": 0.5}
    | {"sigma1": 0.4, "sigma2": 0.6, "theta": 0.3},
    "cumulative": {"x": 0.5} | {f"cutpoint[{k}|{k + 1}]": cut for k, cut in enumerate(CUTPOINTS, 1)},
    "categorical": {"2: Intercept": 1, "2: x": 0.5, "3: Intercept": 0.5, "3: x": -0.5},
}


def log_density(twin, y):
    if isinstance(twin, Mixed):
        return np.log(twin.density(y))
    return np.log(twin.pmf(y)) if hasattr(twin, "pmf") else twin.logpdf(y)


def truth_of(name):
    """The parameters of `y ~ x` at which the twin is given, where eta = 1 + x / 2."""
    if name in OWN_TRUTHS:
        return OWN_TRUTHS[name]
    return {"Intercept": 1.0, "x": 0.5} | {each.name: OTHERS[each.name] for each in FAMILIES[name].parameters[1:]}


def simulated(name, n):
    """A table from the twin, and that twin."""
    rng = np.random.default_rng(4)
    x = rng.normal(size=n).clip(-2.5, 2.5)
    x -= x.mean()
    twin = TWINS[name](1 + 0.5 * x)
    columns = {"x": x, "z": rng.uniform(1, 2, n), "n": TRIALS, "g": np.arange(n) % 5, "h": np.arange(n) % 3}
    return pd.DataFrame({"y": twin.rvs(random_state=rng), **columns}), twin


def model_of(name, data, right="x", additions=(), **options):
    additions = ["trials(n)", *additions] if FAMILIES[name].has_trials else additions
    left = f"y | {' + '.join(additions)}" if additions else "y"
    return ppc.Regression(f"{left} ~ {right}", data, name, **options)


def at_values(model, values, draws=1):
    return model.predictive({name: np.full(draws, float(value)) for name, value in values.items()})
