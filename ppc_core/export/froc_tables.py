"""The tables of a FROC check as HTML, for the page and the report."""

from collections.abc import Sequence

import pandas as pd

from ppc_core.export import markup
from ppc_core.export.markup import Html, tag
from ppc_core.formatting import sentences, sum_in_parts
from ppc_core.froc.areas import CHANCE, Areas, is_clear
from ppc_core.froc.chi_square import AXES, ChiSquare
from ppc_core.scenarios.froc_comparison import FrocComparison

AXIS_NAMES = dict(zip(AXES, ("Term", "Confidence level", "Modality", "Reader"), strict=True))
PAIRING = (
    "Clear means that the 90% interval leaves out 0, as one in ten would by chance. The counts ignore that readers saw "
    "the same cases, so the intervals leave out that pairing."
)
BEYOND_THE_DATA = (
    "The binormal curve goes on beyond the least sure marks, where there are no data. “Within the data” joins its "
    "last point straight to (1, 1), as the observed area does, and only that is compared."
)
WAITING = "…"


def _name(text: str) -> Html:
    """However long, it wraps rather than push the numbers out of sight."""
    return tag("span", text, style="overflow-wrap: anywhere")


def varying_axes(chi: ChiSquare) -> list[str]:
    return [axis for axis in reversed(AXES) if len(chi.labels[axis]) > 1]


def totals(chi: ChiSquare, axis: str) -> Html:
    total, parts = sum_in_parts(chi.parts(axis).tolist())
    rows: list[Sequence[object]] = [
        (_name(label), part, found.interval_text, markup.p_mark(found), markup.remark(found))
        for label, found, part in zip(chi.titles[axis], chi.totals(axis).values(), parts, strict=True)
    ]
    whole = chi.check()
    rows.append(
        (tag("strong", "Total"), tag("strong", total), whole.interval_text, markup.p_mark(whole), markup.remark(whole))
    )
    return markup.table((AXIS_NAMES[axis], chi.centre.capitalize(), "Replicated (90%)", "p", "Verdict"), rows)


def _area(value: float) -> str:
    return f"{value:.3f}".replace("-", "−")


def _with_intervals(table: pd.DataFrame, column: str) -> list[Html]:
    return [
        tag(
            "span",
            f"{_area(value)} ",
            tag("span", f"({_area(low)} to {_area(high)})", kind="quiet", style="display: inline-block"),
            style="white-space: normal",
        )
        for value, low, high in zip(table[column], table["5%"], table["95%"], strict=True)
    ]


def areas(found: Areas) -> Html:
    columns = {"": list(map(_name, found.whole.index)), "AUC (90%)": _with_intervals(found.whole, "AUC")}
    if found.marked is not None:
        columns["Within the data"] = _with_intervals(found.marked, "AUC")
    return markup.table(
        [*columns, "Observed"], zip(*columns.values(), map(_area, found.whole["observed"]), strict=True)
    )


def _chance(p: float) -> str:
    """Draws cannot show a chance of exactly 0 or 1."""
    return "< 0.001" if p < 0.001 else "> 0.999" if p > 0.999 else f"{p:.3f}"


def differences(found: Areas) -> Html:
    """The clear ones are bold."""
    first = next(iter(found.differences.values()))
    columns: list[tuple[str, Sequence[object]]] = [
        ("A − B", [_name(f"{a} − {b}") for a, b in zip(first["A"], first["B"], strict=True)]),
        ("Observed", list(map(_area, first["observed"]))),
    ]
    for whom, table in found.differences.items():
        cells = zip(_with_intervals(table, "difference"), is_clear(table), strict=True)
        columns += [
            (whom.capitalize(), [tag("strong", cell) if clear else cell for cell, clear in cells]),
            (CHANCE, list(map(_chance, table[CHANCE]))),
        ]
    headings, cells_by_column = zip(*columns, strict=True)
    return markup.table(headings, zip(*cells_by_column, strict=True))


def why_not_compared(chi: ChiSquare, misfit: ChiSquare | None) -> str:
    """Blank if the areas may be compared."""
    if not chi.converged:
        return "The sampler has not converged, so the areas are not compared."
    if misfit:
        return (
            f"This model misses the counts ({misfit.statistic.label}: p {misfit.check().p_relation}), so its areas may "
            "be wrong, even in their order, and they are not compared."
        )
    return ""


def comparison(found: FrocComparison, current: str) -> Html:
    """A click gives the model's name."""
    ranking = found.ranking

    def checks(name: str) -> list[object]:
        result = found.checks[name]
        if not isinstance(result, list):
            return [WAITING if result is None else "too large"] * 3
        return [tag("span", markup.p_mark(each), markup.remark(each), kind="cell") for each in result]

    def score(name: str) -> object:
        if ranking is None or name not in ranking.index:
            return "too large" if isinstance(found.scores[name], str) else WAITING
        row = ranking.loc[name]
        gap = "best" if name == ranking.index[0] else f"{row['difference']:,.1f} ± {row['difference se']:,.1f}"
        elpd = sentences(f"{row['elpd']:,.1f}", "" if row["converged"] else "(rough)")
        parts = (tag("span", text.replace("-", "−")) for text in (elpd, f"({gap})"))
        return tag("span", *parts, kind="cell")

    rows = (
        (markup.pick(name, name, "Open this model's breakdown", name == current), *checks(name), score(name))
        for name in found.checks
    )
    return markup.table(
        ("Model", "Hits: p", "False alarms: p", "Total: p", "Leave-one-out elpd (difference ± se)"), rows
    )
