"""Results as HTML, for pages and reports alike. Every piece of text is escaped here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import pandas as pd

from ppc_core.checks.result import Check
from ppc_core.formatting import number

STYLE = (Path(__file__).parent / "results.css").read_text(encoding="utf-8")
SIGNS = {"reasonable": "✓", "doubtful": "?", "failure": "✕", "uninformative": "–", "unconverged": "…"}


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


def differences(data: pd.DataFrame) -> Html:
    """A table of `auc_differences`. Draws cannot show a chance of exactly 0 or 1."""
    chances = ["< 0.001" if p < 0.001 else "> 0.999" if p > 0.999 else f"{p:.3f}" for p in data["Pr(A > B)"]]
    return frame(data.assign(**{"Pr(A > B)": chances}), form=lambda value: f"{value:.3f}".replace("-", "−"))


def badge(found: Check, text: str = "") -> Html:
    """Sign, word and colour all carry the verdict."""
    if found.can_hardly_fail:
        return tag(
            "span",
            f"○ {text or 'can hardly fail'}",
            kind="badge uninformative",
            title="The model is fitted to this feature",
        )
    return tag("span", f"{SIGNS[found.verdict]} {text or found.verdict}", kind=f"badge {found.verdict}")


def verdict(found: Check, sentence: str = "", title: str = "", explanation: str = "") -> Html:
    heading = [
        tag("span", title or found.statistic.label),
        tag("strong", found.p_text, title=explanation),
        badge(found),
    ]
    return tag(
        "div",
        tag("div", *heading, kind="headline"),
        tag("p", sentence or found.sentence),
        kind="verdict",
        role="status",
    )


def pick(content: object, value: str, title: str = "", current: bool = False) -> Html:
    """A cell that a page can react to."""
    return tag("button", content, data_pick=value, title=title, aria_current=current and "true", type="button")


def checks_table(checks: Iterable[Check], current: str | None = None) -> Html:
    """With `current`, the key of the statistic on show, the names can be clicked."""

    def name(found: Check) -> object:
        entry = found.statistic
        return entry.label if current is None else pick(entry.label, entry.key, entry.detects, entry.key == current)

    rows = ((name(found), found.observed_text, found.p_short, badge(found)) for found in checks)
    return table(("Statistic", "Observed", "p", "Verdict"), rows)


def grid(checks: Mapping[str, Sequence[Check]], clickable: bool = False) -> Html:
    """Statistics down, models across. A click gives the model's place and the statistic's key."""
    columns = [{found.statistic.label: found for found in column} for column in checks.values()]

    def cell(place: int, found: Check | None) -> object:
        if found is None:
            return ""
        p = found.p_short + " higher" * (found.p_value in (0, 1))
        shown = badge(found, f"{p}, {'can hardly fail' if found.can_hardly_fail else found.verdict}")
        return pick(shown, f"{place} {found.statistic.key}", "Open this check") if clickable else shown

    labels = dict.fromkeys(label for column in columns for label in column)
    rows = ((label, *(cell(place, column.get(label)) for place, column in enumerate(columns))) for label in labels)
    return table(("Statistic", *checks), rows)
