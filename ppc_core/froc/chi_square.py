"""FROC's goodness of fit, term by term."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.checks.checking import compare_all
from ppc_core.checks.expressions import MODEL_TERMS, freeman_tukey
from ppc_core.checks.menu import Statistic
from ppc_core.checks.pareto import tail_index
from ppc_core.checks.result import REASONABLE, Check
from ppc_core.errors import InputError
from ppc_core.fitting import Fit, require_fit
from ppc_core.formatting import counted, number, sum_in_parts
from ppc_core.froc.counts import TERMS, g_squared, pearson
from ppc_core.froc.model import froc_model
from ppc_core.froc.study import FrocStudy
from ppc_core.froc.sums import Sums, sum_up
from ppc_core.language.evaluation import unknown
from ppc_core.lazy import lazy
from ppc_core.limits import MAX_FROC_TERMS
from ppc_core.replicates import Replicates

DISCREPANCIES = {
    statistic.key: statistic
    for statistic in (
        Statistic("chi_square", "chi_square(y)", "Chi-square", "chi-squares", "(observed − expected)² / expected"),
        Statistic(
            "deviance",
            "deviance(y)",
            "Deviance",
            "deviances",
            "2 [observed log(observed / expected) − observed + expected]",
        ),
        Statistic(
            "freeman_tukey", "freeman_tukey(y)", "Freeman–Tukey", "Freeman–Tukey sums", "(√observed − √expected)²"
        ),
    )
}
CELL_TERMS = {
    "chi_square": lambda y, mean: pearson(y, mean) ** 2,
    "deviance": g_squared,
    "freeman_tukey": freeman_tukey,
}
AXES = ("term", "confidence", "modality", "reader")
HEAVY_TAIL = 0.7
DECISIVE = ("chi_square", "deviance")  # a model must pass both before its areas are compared
WHOLLY_ABSORBED = 0.5


@dataclass(frozen=True, eq=False)
class ChiSquare:
    """Arrays are (term, confidence, modality, reader), unless they say otherwise. Term 0 is the hits.

    Of the terms under each draw it keeps only sums, and computes them again where those will not do.
    """

    study: FrocStudy
    statistic: Statistic
    replicates: Replicates
    sums: Sums
    terms_at_posterior_mean: Array
    expected: Array  # its 5%, 50% and 95% posterior quantiles
    is_saturated: bool = False  # the model has as many parameters as there are counts

    @property
    def converged(self) -> bool:
        return self.replicates.converged

    def _terms_under(self, draws: Array) -> Iterator[Array]:
        """The observed counts' terms, for a few draws at a time."""
        for part in in_parts(len(draws), len(self.replicates.y)):
            with np.errstate(all="ignore"):
                terms = MODEL_TERMS[self.statistic.key](self.replicates.predictive(draws[part]), self.replicates.y)
            yield terms.reshape(-1, *self.observed.shape)

    @lazy
    def terms(self) -> Array:
        """With the draw first."""
        draws, counts = self.replicates.draws, self.observed.size
        if draws * counts > MAX_FROC_TERMS:
            raise InputError(
                f"{counts:,} terms under each of {draws:,} draws would take too much memory. Use contributions or "
                f"check(), or fit at most {MAX_FROC_TERMS // counts:,} draws."
            )
        rows = chain.from_iterable(self._terms_under(np.arange(draws)))
        return np.fromiter(rows, np.dtype((float, self.observed.shape)), draws)

    @property
    def hit_term(self) -> Array:
        return self.terms[:, 0]

    @property
    def false_alarm_term(self) -> Array:
        return self.terms[:, 1]

    @property
    def total(self) -> Array:
        """χ²(D | θᵢ) for each draw."""
        return np.asarray(self._of_all.observed)

    @property
    def posterior_mean(self) -> float:
        """The average of `total`. It means little unless `mean_is_estimable`."""
        return float(self.total.mean())

    @property
    def median(self) -> float:
        return float(np.median(self.total))

    @property
    def at_posterior_mean(self) -> float:
        """χ²(D | θ*), at the posterior means of the parameters."""
        return float(self.terms_at_posterior_mean.sum())

    @lazy
    def pareto_k(self) -> float:
        return tail_index(self.total)

    @property
    def mean_is_estimable(self) -> bool:
        return self.pareto_k < HEAVY_TAIL

    @property
    def p_value(self) -> float:
        return self.check().p_value

    @lazy
    def labels(self) -> dict[str, tuple[str, ...]]:
        levels = self.study.level_names
        return dict(zip(AXES, (TERMS, levels, self.study.modalities, self.study.readers), strict=True))

    @property
    def titles(self) -> dict[str, tuple[str, ...]]:
        """The labels, for people to read."""
        return self.labels | {"confidence": self.study.level_titles}

    def check(self, **where: object) -> Check:
        """The check of all terms or of a slice, such as term="hits", reader=2 or confidence=1, by their labels."""
        if not where:
            return self._of_all
        places = {}
        for axis, label in where.items():
            if axis not in AXES:
                raise unknown("axis", axis, list(AXES))
            if str(label) not in self.labels[axis]:
                raise unknown(axis, str(label), list(self.labels[axis]))
            places[axis] = self.labels[axis].index(str(label))
        term, level, modality, reader = index = [places.get(axis, slice(None)) for axis in AXES]
        if places.keys() <= {"term", "confidence"}:
            return self._check_of(self.sums.by_level[term, level])
        if places.keys() <= {"modality", "reader"}:
            return self._check_of(self.sums.by_cell[modality, reader])
        rows = np.arange(self.observed.size).reshape(self.observed.shape)[tuple(index)].ravel()
        (found,) = compare_all(self.replicates, [self.statistic], rows)
        return self._check_of(np.array([found.observed, found.replicated]))

    @lazy
    def _of_all(self) -> Check:
        return self._check_of(self.sums.by_level)

    def _check_of(self, sums: Array) -> Check:
        """From (..., observed or replicated, draw)."""
        observed, replicated = sums.reshape(-1, *sums.shape[-2:]).sum(axis=0)
        absorbed = WHOLLY_ABSORBED if self.is_saturated else np.nan
        return Check(self.statistic, observed, replicated, self.replicates.chains, self.converged, absorbed=absorbed)

    @property
    def shows_misfit(self) -> bool:
        return self.converged and self.p_value < REASONABLE

    @property
    def centre(self) -> str:
        """The summary that leads."""
        return "mean" if self.mean_is_estimable else "trimmed mean"

    @lazy
    def _averaged(self) -> Array | slice:
        if self.mean_is_estimable:
            return slice(None)
        quarter = len(self.total) // 4
        return np.argsort(self.total)[quarter : len(self.total) - quarter]

    def typical(self, draws: Array) -> Array:
        """The mean over all draws, or where that is not estimable, over those with the middle half of the totals.

        Either way the same draws serve every part, so the parts add up, as medians would not.
        """
        return draws[self._averaged].mean(axis=0)

    @lazy
    def contributions(self) -> Array:
        if self.mean_is_estimable:
            return self.sums.mean_terms
        draws = np.arange(self.replicates.draws)[self._averaged]
        return reduce(np.add, (terms.sum(axis=0) for terms in self._terms_under(draws))) / len(draws)

    @lazy
    def observed(self) -> Array:
        return np.stack([self.study.hits, self.study.false_alarms])

    def table(self) -> pd.DataFrame:
        """A row for each count."""
        cells = pd.MultiIndex.from_product(list(self.labels.values()), names=AXES).to_frame(index=False)
        columns = {
            "observed": self.observed,
            **dict(zip(("expected 5%", "expected", "expected 95%"), self.expected, strict=True)),
            f"contribution ({self.centre})": self.contributions,
            "at posterior mean": self.terms_at_posterior_mean,
        }
        return cells.assign(**{name: values.ravel() for name, values in columns.items()})

    def explain(self, row: int) -> list[str]:
        """One count of `table()` in words: its name, its value and expectation, and its term with the numbers in."""
        at = np.unravel_index(row, self.observed.shape)
        term, level, modality, reader = (self.titles[axis][place] for axis, place in zip(AXES, at, strict=True))
        low, expected, high = self.expected.reshape(3, -1)[:, row]
        formula = self.statistic.detects.replace("observed", str(self.observed[at])).replace(
            "expected", number(expected)
        )
        with np.errstate(all="ignore"):
            value = CELL_TERMS[self.statistic.key](self.observed[at], expected)
        with_misses = ", with the term for the misses," if self.statistic.key == "deviance" and at[:2] == (0, 0) else ""
        return [
            f"{term.capitalize()} at confidence {level}: modality {modality}, reader {reader}",
            f"Observed {self.observed[at]}; expected {number(expected)} (90%: {number(low)} to {number(high)}).",
            f"{formula} = {number(float(value))}",
            f"Its {self.centre} over the draws{with_misses} is {number(self.contributions[at])}.",
        ]

    def totals(self, axis: str) -> dict[str, Check]:
        return {label: self.check(**{axis: label}) for label in self.labels[axis]}

    def parts(self, axis: str) -> Array:
        """The contributions of each label along an axis. They add up to the total."""
        along = np.moveaxis(self.contributions, AXES.index(axis), 0)
        return along.reshape(len(along), -1).sum(axis=1)

    @property
    def equation(self) -> str:
        total, (hits, alarms) = sum_in_parts(self.parts("term").tolist())
        name = "Posterior mean" if self.mean_is_estimable else "Trimmed mean"
        return f"{name} {total} = hits {hits} + false alarms {alarms}"

    @property
    def location(self) -> str:
        """One sentence on where the misfit lies."""
        verdict, parts = self.check().verdict, self.contributions
        if verdict == "unconverged":
            return self.check().sentence
        if self.check().can_hardly_fail:
            return "The model has as many parameters as there are counts, so this check can hardly fail."
        if verdict != "failure" and verdict != "doubtful":
            return "The counts lie about as far from their expectations as replicated counts do."
        if self.p_value > 0.5:
            return "The counts lie closer to their expectations than chance would put them."
        at = np.unravel_index(np.argmax(parts), parts.shape)
        named = {axis: self.titles[axis][place] for axis, place in zip(AXES, at, strict=True)}
        shares = {axis: self.parts(axis) / parts.sum() for axis in AXES if len(self.labels[axis]) > 1}
        # The slice whose share most exceeds an even one.
        axis = max(shares, key=lambda name: shares[name].max() - 1 / len(shares[name]))
        heaviest = self.titles[axis][int(shares[axis].argmax())]
        cell = f" in modality {named['modality']}, reader {named['reader']}" if parts[0, 0].size > 1 else ""
        count = counted(int(self.observed[at]), named["term"].removesuffix("s"))
        return (
            f"{shares[axis].max():.0%} of the total comes from {'the' if axis == 'term' else axis} {heaviest}; the "
            f"largest term is {count} against {number(self.expected[1][at])} expected, "
            f"at confidence {named['confidence']}{cell}."
        )

    @property
    def tail_note(self) -> str:
        if self.mean_is_estimable:
            return ""
        return (
            f"The mean is not estimable (Pareto k = {number(self.pareto_k)}): a count against a tiny expectation "
            "gives a few huge values. The trimmed mean is over the draws with the middle half of the totals."
        )

    def __repr__(self) -> str:
        found = self.check()
        lines = (
            f"{self.statistic.label}. {self.equation}.",
            self.tail_note,
            f"At the posterior mean of the parameters: {number(self.at_posterior_mean)}.",
            f"{found.p_text}, {found.label}. {self.location}",
        )
        return "\n".join(filter(None, lines))


def chi_square(fit: Fit, discrepancy: str = "chi_square") -> ChiSquare:
    """The breakdown of a FROC fit. `discrepancy` may also be "deviance" or "freeman_tukey"."""
    require_fit(fit)
    return break_down(fit, fit.replicate(), [discrepancy])[discrepancy]


def break_down(fit: Fit, replicates: Replicates, discrepancies: Sequence[str]) -> dict[str, ChiSquare]:
    """All in one pass over the replicates."""
    model = froc_model(fit)
    study, is_saturated = model.study, model.parameter_count >= len(fit.y) and model.thresholds != "pooled"
    for discrepancy in discrepancies:
        if discrepancy not in DISCREPANCIES:
            raise unknown("discrepancy", discrepancy, list(DISCREPANCIES))
    shape = (len(TERMS), *study.hits.shape)
    with np.errstate(all="ignore"):
        sums, expected = sum_up(replicates, discrepancies, shape)
        at_mean = fit.plug_in().predictive(slice(1))
        terms_at_mean = {key: MODEL_TERMS[key](at_mean, fit.y).reshape(shape) for key in discrepancies}
    return {
        key: ChiSquare(study, DISCREPANCIES[key], replicates, sums[key], terms_at_mean[key], expected, is_saturated)
        for key in discrepancies
    }


def first_misfit(breakdown: Callable[[str], ChiSquare], chosen: str) -> ChiSquare | None:
    """Of the chosen discrepancy and the decisive ones, the first to show that the model misses the counts."""
    found = (breakdown(discrepancy) for discrepancy in dict.fromkeys((chosen, *DECISIVE)))
    return next((chi for chi in found if chi.shows_misfit), None)
