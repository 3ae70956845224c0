"""What to search: the columns that could explain a misfit, and the probes for each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import combinations, islice, product

import numpy as np
import pandas as pd
from scipy import stats

from ppc_core.arrays import Array
from ppc_core.checks.groups import on_offer
from ppc_core.diagnosis.kinds import Kind
from ppc_core.diagnosis.probes import Memory, Probe, Scatter, Spread, Trend
from ppc_core.diagnosis.residuals import Observed, has_spread
from ppc_core.diagnosis.shapes import Dispersion, Shape, Zeros
from ppc_core.language.categories import Categories, holds_numbers
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import parse
from ppc_core.models.design import Design
from ppc_core.models.distribution import TINY
from ppc_core.models.formulas.bases import basis
from ppc_core.models.formulas.columns import group_label
from ppc_core.models.formulas.formula import Predictors
from ppc_core.models.identifiers import is_id, may_be_codes
from ppc_core.models.support import Support
from ppc_core.progress import with_progress

FEWEST_GROUPS, MOST_LEVELS = 5, 8  # labels with that many values are groups; up to that many can interact
MOST_PAIRED = 45  # predictors, which make about a thousand pairs
MOST_SLOPES = 500
LARGEST_SCORE = 3.5  # sds; a further value of a predictor counts as this in products and squares
BENDS, FINE_BENDS = 5, 12  # columns of a spline, for a model without a curve and with one
SQUARE, SPLINE, FITTED, BY_GROUP = "square", "spline", "fitted", "by group"  # forms of probes


@dataclass(frozen=True, eq=False)
class Column:
    """`numbers` are standardised, and 0 where missing. Labels with two values have both those and `groups`."""

    name: str
    numbers: Array | None = None
    groups: Categories | None = None
    distinct: int = 0

    @property
    def is_factor(self) -> bool:
        return self.numbers is None

    def columns(self) -> Array:
        """As a term of a formula, centred, and without far values."""
        if self.numbers is not None:
            return np.clip(self.numbers, -LARGEST_SCORE, LARGEST_SCORE)[:, None]
        assert self.groups
        indicators = self.groups.indicators.toarray()[:, 1:]
        return indicators - indicators.mean(axis=0)

    def line(self) -> Array:
        return self.columns() if self.numbers is None else self.numbers[:, None]

    def parabola(self) -> Array:
        return np.hstack([self.line(), self.columns() ** 2])

    def square(self) -> Array:
        return self._bends(self.columns() ** 2)

    def spline(self, size: int) -> Array:
        """Along the ranks, so that each bend has as many rows."""
        assert self.numbers is not None
        rows, size = len(self.numbers), min(size, self.distinct - 1)
        if self.distinct < rows:
            return self._bends(_natural_spline(stats.rankdata(self.numbers), size))
        ranks = np.empty(rows, int)
        ranks[self.numbers.argsort()] = np.arange(rows)
        return self._bends(_spline_without_ties(rows, size).take(ranks, axis=1).T)

    def whole_spline(self) -> Array:
        return np.vstack([self.columns().T, self.spline(BENDS - 1).T]).T

    def _bends(self, columns: Array) -> Array:
        """Less their straight lines."""
        x, centered = self.line()[:, 0], columns.T - columns.mean(axis=0)[:, None]
        return (centered - (centered @ x / max(x @ x, TINY))[:, None] * x).T


def _natural_spline(x: Array, size: int) -> Array:
    return np.asfortranarray(basis(parse(f"ns(x, df = {size})"), x, Scope(pd.DataFrame())))


@lru_cache(maxsize=2)
def _spline_without_ties(rows: int, size: int) -> Array:
    """(column, rank), the same for every such predictor."""
    return _natural_spline(np.arange(1.0, rows + 1), size).T


@dataclass(frozen=True)
class Structure:
    """What the mean has already: its columns, and for each grouping the columns whose effects vary ("" for 1)."""

    predictors: frozenset[str]
    varying: Mapping[str, set[str]]

    @classmethod
    def of(cls, right: Predictors) -> "Structure":
        varying: dict[str, set[str]] = {}
        for grouping in right.groupings:
            names = (name for term in grouping.terms for variable in term for name in variable.names())
            varying.setdefault(group_label(grouping), set()).update(names, [""] if () in grouping.terms else [])
        return cls(frozenset(replace(right, groupings=()).names), varying)


def candidates(design: Design, observed: Observed, structure: Structure | None, ordered: bool) -> list[Probe]:
    """Without a `structure`, any column may or may not be in the model."""
    columns = [
        each for name in with_progress(on_offer(design), "Looking at the columns") if (each := _column(design, name))
    ]
    terms = [each for each in columns if each.numbers is not None or each.distinct <= MOST_LEVELS]
    used = [each for each in terms if not structure or each.name in structure.predictors]
    varying = structure.varying if structure else {}
    groupings = [each for each in columns if each.groups and (each.distinct >= FEWEST_GROUPS or each.name in varying)]
    probes = [
        *(probe for each in terms if each not in used or not structure for probe in _omitted(each, groupings)),
        *(probe for each in used for probe in _curves(each, design.is_curved)),
        *(_interaction(*pair) for pair in combinations(used[:MOST_PAIRED], 2)),
        *_between_groups(groupings, used, structure),
    ]
    if has_spread(design):
        probes += _spreads(
            [each for each in terms if not (each.is_factor and each in groupings)], groupings, design, observed
        )
    if ordered or design.series is not None:
        probes += _memories(design)
    return probes + _of_the_family(design, observed)


def _column(design: Design, name: str) -> Column | None:
    """None for one that is constant, mostly missing, or only names the rows."""
    values = design.data[name]
    numbers = values.to_numpy(float, na_value=np.nan) if holds_numbers(values) else None
    known = values.dropna() if numbers is None else pd.Series(numbers[np.isfinite(numbers)])
    distinct, rows = known.nunique() if numbers is None else len(np.unique(known)), len(values)
    if distinct < 2 or len(known) < rows / 2:
        return None
    repeats = distinct <= rows / 2
    if numbers is None:
        if not repeats:
            return None
        groups = Categories.of(values)
        codes = np.where(groups.codes >= 0, groups.codes, np.nan)
        return Column(name, _standardised(codes) if distinct == 2 else None, groups, distinct)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    is_used = name in design.predictors and name not in design.groups
    may_be_labels = not is_used and known.equals(known.round())
    if name in design.groups or (may_be_labels and is_id(name, pd.Series(numbers))):
        return Column(name, None, Categories.of(numbers), distinct) if repeats else None
    is_grouping = may_be_labels and repeats and may_be_codes(name, known)
    return Column(name, _standardised(numbers), Categories.of(numbers) if is_grouping else None, distinct)


def _standardised(values: Array) -> Array:
    """0 where they are NaN."""
    is_known = ~np.isnan(values)
    known = values[is_known]
    sd = known.std(ddof=1)
    return np.where(is_known, (values - known.mean()) / sd, 0) if sd > 0 else np.zeros(len(values))


def _omitted(column: Column, groupings: list[Column]) -> Iterator[Probe]:
    if column.is_factor and column in groupings:
        return
    yield Trend(Kind.OMITTED, (column.name,), build=column.line)
    if not column.is_factor and column.distinct > 2:
        yield Trend(Kind.OMITTED, (column.name,), SQUARE, build=column.parabola)


def _curves(column: Column, is_curved: bool) -> Iterator[Probe]:
    if not column.is_factor and column.distinct > 2:
        yield Trend(Kind.CURVE, (column.name,), SQUARE, build=column.square)
    if not column.is_factor and column.distinct > 3:
        yield Trend(
            Kind.CURVE, (column.name,), SPLINE, build=partial(column.spline, FINE_BENDS if is_curved else BENDS)
        )


def _interaction(first: Column, second: Column) -> Probe:
    def products() -> Array:
        return (first.columns()[:, :, None] * second.columns()[:, None]).reshape(len(first.line()), -1)

    return Trend(Kind.INTERACTION, (first.name, second.name), build=products)


def _between_groups(groupings: list[Column], used: list[Column], structure: Structure | None) -> Iterator[Probe]:
    varying = structure.varying if structure else {}
    for grouping in groupings:
        if grouping.groups and "" not in varying.get(grouping.name, ()):
            yield Scatter(Kind.GROUPS, (grouping.name,), groups=grouping.groups)
    # A factor with few levels that is in the model has its interactions instead.
    pairs = product((each for each in groupings if not (structure and each in used)), used)
    for grouping, x in islice(pairs, MOST_SLOPES):
        if grouping.groups and x is not grouping and not x.is_factor and x.name not in varying.get(grouping.name, ()):
            yield Scatter(Kind.SLOPES, (x.name, grouping.name), groups=grouping.groups, x=x.columns)


def _spreads(terms: list[Column], groupings: list[Column], design: Design, observed: Observed) -> Iterator[Probe]:
    kind = Kind.UNEQUAL_SPREAD
    for column in terms:
        yield Spread(kind, (column.name,), pattern=Trend(kind, build=column.columns))
        if not column.is_factor and column.distinct > BENDS and column.name in design.predictors:
            yield Spread(kind, (column.name,), SPLINE, pattern=Trend(kind, build=column.whole_spline))
    for grouping in groupings:
        if grouping.groups:
            yield Spread(kind, (grouping.name,), BY_GROUP, pattern=Scatter(kind, groups=grouping.groups))
    if len(design.predictors) > 1 or (not design.modelled and observed.fitted.std() > observed.noise / 4):
        fitted = Column("", _standardised(observed.fitted))
        yield Spread(kind, (), FITTED, pattern=Trend(kind, build=fitted.columns))


def _memories(design: Design) -> Iterator[Probe]:
    """A model that follows the past has taken up the nearest row, so it is asked about the one before too."""
    earlier = np.arange(len(design.data)) - 1 if design.series is None else design.series
    lags = [earlier] if design.series is None else [earlier, np.append(earlier, -1)[earlier]]
    for (lag, rows), sign in product(enumerate(lags, 1), (1, -1)):
        yield Memory(Kind.AUTOCORRELATION, form=str(lag), earlier=rows, sign=sign)


def _of_the_family(design: Design, observed: Observed) -> list[Probe]:
    if design.kind is Support.BINARY or design.kind.has_categories:
        return []
    probes: list[Probe] = [Dispersion(Kind.OVERDISPERSION, sign=1)]
    if observed.family:  # a model fitted elsewhere lies closer to its data than its replicates do, by unknown amounts
        probes.append(Dispersion(Kind.UNDERDISPERSION, sign=-1))
    y = observed.y
    commonest = np.unique(y[y != 0], return_counts=True)[1].max(initial=0)
    if design.kind is Support.COUNT or (y.min() == 0 and np.sum(y == 0) > 2 * commonest):
        probes.append(Zeros(Kind.EXTRA_ZEROS))
    if design.discrete:
        return probes
    return [
        *probes,
        Shape(Kind.HEAVY_TAILS, measure=lambda _, kurtosis: -1 / kurtosis, rival="student_t"),
        Shape(Kind.SKEW, measure=lambda skewness, _: skewness, rival="skew_normal", sign=1),
        Shape(Kind.SKEW, measure=lambda skewness, _: -skewness, rival="skew_normal", sign=-1),
        Shape(Kind.TWO_PEAKS, measure=lambda skewness, kurtosis: 1 / (kurtosis - skewness**2), rival="normal_mixture"),
    ]
