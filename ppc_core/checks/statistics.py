"""Which statistics suit the data, and statistics as users give them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import as_number, column, group_columns, numeric_columns, slope_columns
from ppc_core.checks.menu import MENU, OF_A_COLUMN, Need, Statistic
from ppc_core.language.categories import Categories
from ppc_core.language.syntax import quote_name, quote_text
from ppc_core.models.design import Design
from ppc_core.models.support import Support

StatisticLike = str | Statistic | Callable[..., float]
MOST_UNMODELLED = 6
MOST_CATEGORIES, MOST_CROSSED = 12, 4  # the commonest get a share; fewer are also examined by each predictor


def suitable_statistics(
    design: Design, y: Array, by: str | None = None, x: str | None = None, ordered: bool = False
) -> dict[str, Statistic]:
    """The menu's entries that suit the data, by key, for each of the model's predictors.

    Those of the columns `by` and `x`, by default the first that fit the part, have the menu's own keys. `ordered` says
    that the rows are a sequence.
    """
    whole = _Subject("", _offers(design, y, ordered), {"threshold": _threshold(y), "lowest": f"{y.min():.12g}"})
    groupings = [_of_grouping(design, name, x) for name in _examined(design, group_columns(design), by)]
    numbers = [_of_number(name) for name in _examined(design, numeric_columns(design), x)]
    found = {}
    for entry in MENU:
        kinds = [[whole]]
        if entry.needs & OF_A_COLUMN:
            kinds.append(numbers if Need.X in entry.needs else groupings)
        if Need.CATEGORY in entry.needs:
            kinds.append(_of_categories(design, y, MOST_CROSSED if len(kinds) > 1 else MOST_CATEGORIES))
        for at, subjects in enumerate(product(*kinds)):
            if entry.needs in reduce(Need.__or__, (each.offers for each in subjects)):
                names = ":".join(each.name for each in subjects).replace(",", ";")  # links list keys between commas
                words = {key: word for each in subjects for key, word in each.words.items()}
                texts = {text: getattr(entry, text).format(**words) for text in ("expression", "label", "plural")}
                key = entry.key + names if at else entry.key
                found[key] = replace(entry, key=key, **texts)
    return found


def _offers(design: Design, y: Array, ordered: bool) -> Need:
    kind = design.kind
    conditions = {
        Need.NUMBERS: kind is not Support.CATEGORICAL,
        Need.VARIED: kind not in (Support.BINARY, Support.CATEGORICAL),
        Need.WIDE: kind is not Support.BINARY and not kind.has_categories,
        Need.CONTINUOUS: not design.discrete,
        Need.DISCRETE: design.discrete,
        Need.COUNTS: kind is Support.COUNT,
        Need.BINARY: kind is Support.BINARY,
        Need.LABELS: kind is Support.CATEGORICAL,
        Need.ZEROS: kind in (Support.COUNT, Support.NON_NEGATIVE) and not (design.is_truncated and y.all()),
        Need.UNBOUNDED: kind is Support.REAL and (y > 0).all() and not design.is_truncated,
        Need.CENSORED: design.censoring,
        Need.TRUNCATED: design.is_truncated and y.all(),
        Need.MOMENTS: design.modelled,
        Need.CURVED: design.is_curved,
        Need.SEQUENCE: ordered or design.series is not None,
        Need.PAST: design.series is not None,
    }
    return reduce(Need.__or__, (need for need, holds in conditions.items() if holds))


class _Subject(NamedTuple):
    """A column or a category, the needs that it meets, and the words with which it fills an entry."""

    name: str
    offers: Need
    words: dict[str, str]


def _examined(design: Design, suitable: list[str], chosen: str | None) -> list[str]:
    """Without a model, any column may be a predictor."""
    predictors = (
        [name for name in suitable if name in design.predictors] if design.modelled else suitable[:MOST_UNMODELLED]
    )
    return list(dict.fromkeys([*([chosen] if chosen else suitable[:1]), *predictors]))


def _of_number(name: str) -> _Subject:
    return _Subject(name, Need.X, {"x": name, "x_name": quote_name(name)})


def _of_categories(design: Design, y: Array, most: int) -> list[_Subject]:
    if not design.kind.has_categories:
        return []
    counts = np.bincount(y.astype(int) - 1, minlength=len(design.levels))
    levels = (design.levels[at] for at in np.sort(np.argsort(-counts, kind="stable")[:most]))
    return [
        _Subject(level, Need.CATEGORY, {"level": level, "is_level": f"y == {quote_text(level)}"}) for level in levels
    ]


def _of_grouping(design: Design, name: str, x: str | None) -> _Subject:
    groups, words = Categories.of(column(design, name)), {"by": name, "by_name": quote_name(name)}
    if len(groups.levels) > 2:
        slope = next(iter(slope_columns(design, name, x)), None)
        if not slope:
            return _Subject(name, Need.GROUPS, words)
        return _Subject(
            name, Need.GROUPS | Need.SLOPES, words | {"slope": slope, "slope_name": as_number(design, slope)}
        )
    if len(groups.levels) < 2 or groups.sizes.min() < 2:
        return _Subject(name, Need.NOTHING, words)
    for place, level in zip(("first", "second"), groups.levels, strict=True):
        words |= {place: level, f"in_{place}": f"{quote_name(name)} == {quote_text(level)}"}
    return _Subject(name, Need.PAIR, words)


def _threshold(y: Array) -> str:
    """A round number near the 90% quantile."""
    decimals = int(np.ceil(-np.log10(y.std() or 1) + 0.4))
    return f"{round(float(np.quantile(y, 0.9)), decimals):.12g}"


def as_statistic(statistic: StatisticLike) -> Statistic:
    """Typed text that spells a menu entry gets that entry's words."""
    if isinstance(statistic, Statistic):
        return statistic
    if callable(statistic):
        name = getattr(statistic, "__name__", "statistic").strip("<>")
        return Statistic(name, "", name, function=statistic)
    text = str(statistic).strip()
    spelled = (
        entry for entry in MENU if entry.expression.replace(" ", "") == text.replace(" ", "") and "{" not in text
    )
    return next(spelled, Statistic(text, text, text))


def listed(statistics: StatisticLike | Iterable[StatisticLike]) -> list[StatisticLike]:
    """One or several, as a list. The keys of a mapping are their labels."""
    if isinstance(statistics, Mapping):
        return [replace(as_statistic(each), key=str(label), label=str(label)) for label, each in statistics.items()]
    return list(statistics) if isinstance(statistics, Iterable) and not isinstance(statistics, str) else [statistics]


def as_statistics(statistics: StatisticLike | Iterable[StatisticLike]) -> list[Statistic]:
    """Functions that share a name, as all lambdas do, are numbered."""
    chosen: dict[str, Statistic] = {}
    for statistic in dict.fromkeys(map(as_statistic, listed(statistics))):
        name, copies = statistic.label, 1
        while statistic.label in chosen:
            copies += 1
            statistic = replace(statistic, key=f"{name} {copies}", label=f"{name} {copies}")
        chosen[statistic.label] = statistic
    return list(chosen.values())
