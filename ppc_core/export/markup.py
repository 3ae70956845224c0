"""Results as HTML, for pages and reports alike. Every piece of text is escaped here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import pandas as pd

from ppc_core.checks.result import Check
from ppc_core.formatting import number

STYLE = (Path(__file__).parent / "results.css").read_text(encoding="utf-8")
# By label, those that need attention first.
SIGNS = {
    "failure": "✕",
    "doubtful": "?",
    "borderline": "≈",
    "unconverged": "…",
    "reasonable": "✓",
    "uninformative": "–",
    "can hardly fail": "○",
    "no verdict": "–",
}
QUIET = ("reasonable", "uninformative", "can hardly fail", "no verdict")


class Html(str):
    """Markup that is already safe."""


def tag(name: str, *content: object, **attributes: object) -> Html:
    """`kind` stands for class, and an underscore for a hyphen."""
    listed = "".join(
        f' {"class" if key == "kind" else key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value
    )
    return Html(
        f"<{name}{listed}>{''.join(part if isinstance(part, Html) else escape(str(part)) for part in content)}</{name}>"
    )


def table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    head = tag("thead", tag("tr", *(tag("th", heading, scope="col") for heading in headings)))
    return tag("div", tag("table", head, tag("tbody", *body)), kind="results")


def frame(data: pd.DataFrame, most: int = 60, form: Callable[[float], str] = number) -> Html:
    """An index of labels becomes the first column."""
    labelled = not pd.api.types.is_integer_dtype(data.index)
    rows = [
        [form(cell) if isinstance(cell, float) else cell for cell in row] for row in data[:most].itertuples(labelled)
    ]
    shown = table([""] * labelled + list(data.columns), rows)
    return (
        shown
        if len(data) <= most
        else tag("div", shown, tag("p", f"The first {most} of {len(data):,} rows.", kind="small"))
    )


def estimates(summary: pd.DataFrame) -> Html:
    """Every row of a fit's summary."""
    return frame(summary, most=len(summary))


def badge(found: Check) -> Html:
    """Sign, word and colour all carry the verdict."""
    return tag("span", f"{SIGNS[found.label]} {found.label}", kind=f"badge {found.label.replace(' ', '-')}")


def remark(found: Check) -> Html:
    """The verdict in a table, where only what needs attention gets colour."""
    return tag("span", found.label, kind="quiet") if found.label in QUIET else badge(found)


def p_mark(found: Check) -> Html:
    """p as a mark on a strip from 0 to 1, and as a number."""
    mark = tag("i", style=f"left: {found.p_value:.1%}") if found.defined else ""
    strip = tag("span", mark, kind=f"strip {'passing' if found.label in QUIET else found.label}", aria_hidden="true")
    return tag("span", strip, tag("span", found.p_short), kind="p", title=found.p_text)


def urgency(found: Check) -> tuple[int, ...]:
    """Sorts failures first, and leaves the passes in their order."""
    if found.label in QUIET:
        return (len(SIGNS),)
    return list(SIGNS).index(found.verdict), list(SIGNS).index(found.label)


def verdict(found: Check, sentence: str = "", title: str = "", explanation: str = "") -> Html:
    p, bracket, count = found.p_text.partition(" (")
    figures = tag("span", tag("strong", p), tag("small", bracket + count), title=explanation)
    heading = tag("div", tag("span", title or found.title), figures, badge(found), kind="headline")
    return tag("div", heading, tag("p", sentence or found.sentence), kind="verdict", role="status")


def verdict_to_come(rough: Check) -> Html:
    """So few replicates could give a wrong one."""
    heading = tag("div", tag("span", rough.title), tag("strong", "p = …"), kind="headline")
    sentence = f"A first look, from {len(rough.replicated)} replicates. The p-value waits for all of them."
    return tag("div", heading, tag("p", sentence), kind="verdict", role="status")


def check_line(found: Check, title: str = "") -> Html:
    """A verdict without its sentence."""
    return tag(
        "p", f"{title or found.title}: ", tag("strong", f"p {found.p_relation}"), " ", badge(found), kind="check"
    )


def diagnosis_line(headline: str, has_findings: bool, link: object = "") -> Html:
    kind = "diagnosis found" if has_findings else "diagnosis"
    return tag("p", tag("strong", "Diagnosis. "), headline, " ", link, kind=kind, role="status")


def pick(content: object, value: str, title: str = "", current: bool = False) -> Html:
    """A cell that a page can react to."""
    return tag("button", content, data_pick=value, title=title, aria_current=current and "true", type="button")


def checks_table(checks: Sequence[Check], current: str | None = None) -> Html:
    """With `current`, the key of the statistic on show, the names can be clicked."""

    def name(found: Check) -> object:
        entry = found.statistic
        return entry.label if current is None else pick(entry.label, entry.key, entry.detects, entry.key == current)

    if any(found.source == "prior" for found in checks):
        ranges = ((name(found), found.observed_text, found.interval_text) for found in checks)
        return table(("Statistic", "Observed", "The priors allow (90%)"), ranges)
    rows = ((name(found), found.observed_text, p_mark(found), remark(found)) for found in sorted(checks, key=urgency))
    return table(("Statistic", "Observed", "p, from 0 to 1", "Verdict"), rows)


def grid(checks: Mapping[str, Sequence[Check]], clickable: bool = False) -> Html:
    """Statistics down, models across. A click gives the model's place and the statistic's key."""
    columns = [{found.statistic.label: found for found in column} for column in checks.values()]

    def cell(place: int, found: Check | None) -> object:
        if found is None:
            return ""
        shown = tag("span", p_mark(found), "" if found.label == "reasonable" else remark(found), kind="cell")
        return pick(shown, f"{place} {found.statistic.key}", "Open this check") if clickable else shown

    def worst(label: str) -> list[tuple[int, ...]]:
        return sorted(urgency(column[label]) for column in columns if label in column)

    labels = sorted(dict.fromkeys(label for column in columns for label in column), key=worst)
    rows = ((label, *(cell(place, column.get(label)) for place, column in enumerate(columns))) for label in labels)
    return table(("Statistic", *checks), rows)
