"""The simulated data of a mystery case."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from ppc_core.arrays import Array
from ppc_core.diagnosis.kinds import Kind
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.lessons.flaws import TRIALS
from ppc_core.models.families import FAMILIES

ROWS = 250
SITES = list("ABCDEFGH")
MEANINGS = {
    "y": "The outcome",
    "x": "A number",
    "z": "Another number",
    "arm": "One of two groups, A or B",
    "site": f"One of {len(SITES)} places",
}
COUNT_NOISE = 0.45  # about one sd of these counts, on the log scale
Generator = np.random.Generator


def with_one_predictor(origin: Dataset, is_flawed: bool, rng: Generator) -> Dataset:
    """From a simulated example. Links rely on the order of these random numbers to show the same case again."""
    dial = rng.uniform(0.6, 1)
    table = origin.rows(ROWS, dial if is_flawed else 0, int(rng.integers(2**32)))
    if origin.models[0].family == "normal":
        # A new level, slope and scale, so that none of them hints at the flaw.
        errors = table["y"] - np.polyval(np.polyfit(table["x"], table["y"], 1), table["x"])
        table["y"] = rng.uniform(1, 9) * (
            rng.uniform(15, 40) + rng.uniform(-0.2, 0.2) * table["x"] + errors / errors.std()
        )
    return _anonymous(table, origin.models[0])


def with_several_columns(kind: Kind | None, family: str, size: float, rng: Generator) -> Dataset:
    """At `size` 1 the flaw is plain to see."""
    table = pd.DataFrame(
        {
            "x": rng.uniform(0, 10, ROWS).round(2),
            "z": rng.normal(50, 10, ROWS).round(1),
            "arm": rng.choice(["A", "B"], ROWS),
            "site": rng.choice(SITES, ROWS),
        }
    )
    # Models with an intercept for each site come with any flaw, so that the formula does not hint at the slopes.
    is_multilevel = kind is Kind.SLOPES or (kind is not Kind.GROUPS and rng.random() < 0.4)
    x, z = (((table[name] - table[name].mean()) / table[name].std()).to_numpy() for name in "xz")
    arm, site = np.where(table["arm"] == "B", 0.5, -0.5), pd.factorize(table["site"])[0]
    levels, slopes = rng.standard_normal((2, len(SITES)))[:, site]
    missed = {
        Kind.CURVE: 0.7 * (x**2 - 1),
        Kind.OMITTED: 0.7 * z,
        Kind.INTERACTION: 1.3 * x * arm,
        Kind.GROUPS: 0.8 * levels,
        Kind.SLOPES: 0.8 * slopes * x,
    }
    signal = rng.uniform(-0.35, 0.35) * x + rng.uniform(-0.5, 0.5) * arm
    if is_multilevel:
        signal += 0.35 * levels
    if kind in missed:
        signal += size * rng.choice([-1, 1]) * missed[kind]
    if family == "normal":
        y = (rng.uniform(1, 9) * (rng.uniform(15, 40) + signal + _errors(kind, size, x, rng))).round(2)
    else:
        y = _counts(kind, size, rng.uniform(4, 6) * np.exp(COUNT_NOISE * signal), rng)
    formula = "y ~ x + arm + (1 | site)" if is_multilevel else "y ~ x + arm"
    model = ModelChoice(family, FAMILIES[family].label, formula, family)
    return replace(_anonymous(table.assign(y=y), model), by="site")


def _errors(kind: Kind | None, size: float, x: Array, rng: Generator) -> Array:
    errors, sign = rng.standard_normal(ROWS), rng.choice([-1, 1])
    if kind is Kind.HEAVY_TAILS:
        return rng.standard_t(2.5 / size, ROWS)
    if kind is Kind.SKEW:  # a skew-normal
        return 1.6 * sign * (np.abs(errors) + 0.17 / size * rng.standard_normal(ROWS))
    if kind is Kind.TWO_PEAKS:
        return errors + (1.2 + 1.3 * size) * rng.choice([-1, 1], ROWS)
    if kind is Kind.UNEQUAL_SPREAD:
        return errors * np.exp(0.5 * size * sign * x)
    if kind is Kind.AUTOCORRELATION:
        for row in range(1, ROWS):
            errors[row] += 0.6 * size * errors[row - 1]
    return errors


def _counts(kind: Kind | None, size: float, rate: Array, rng: Generator) -> Array:
    if kind is Kind.UNDERDISPERSION:
        return rng.binomial(TRIALS, special.expit(np.log(rate / 5) + 1.5 * size - 1))
    if kind is Kind.OVERDISPERSION:
        shape = 3 / size**2
        return rng.poisson(rate * rng.gamma(shape, 1 / shape, ROWS))
    if kind is Kind.EXTRA_ZEROS:
        return rng.poisson(rate) * (rng.random(ROWS) > 0.18 * size**2)
    return rng.poisson(rate)


def _anonymous(table: pd.DataFrame, model: ModelChoice) -> Dataset:
    return Dataset(
        "mystery",
        "Mystery data",
        f"Simulated data: {ROWS} observations, in time order.",
        "Simulated data.",
        (model,),
        table=table,
        x="x",
        ordered=True,
        statistic="mean",
        meanings={name: MEANINGS[name] for name in MEANINGS if name in table},
    )
