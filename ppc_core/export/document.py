"""One self-contained HTML page, and the sections that every report has."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from ppc_core.export import markup
from ppc_core.export.conversion import Convert, convert
from ppc_core.export.markup import Html, tag
from ppc_core.fitting import Fit
from ppc_core.formatting import sentences
from ppc_core.limits import MAX_ROWS
from ppc_core.models.model import Model
from ppc_core.plots import Figure, Plot
from ppc_core.progress import with_progress

LIBRARIES = ("ppc-explorer", "emcee", "numpy", "scipy", "pandas", "altair")
META = '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
PAGE_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #1c1e26; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin: 2rem 0 .5rem; break-after: avoid; } figure, .results { margin: 1rem 0; }
svg { max-width: 100%; height: auto; overflow: visible; }
.author { font-size: 1.2rem; margin-top: -.5rem; } .notes { white-space: pre-wrap; } h1, p { overflow-wrap: anywhere; }
figure, tr { break-inside: avoid; } * { print-color-adjust: exact; }
@media print { body { margin: 0; font-size: 11pt; }
  .results { overflow: visible; } .results td { white-space: normal !important; } }
"""


def picture(figure: Figure, form: str, zoom: float = 1.25, caption: str = "", convert: Convert = convert) -> bytes:
    """A figure as "svg" or "png", by default with type large enough for a slide."""
    seen = [layer for layer in figure.layers if not layer.style.clickable]  # the others only catch clicks
    chart = replace(figure, layers=seen, note=sentences(caption, figure.note)).chart(width=int(600 * zoom), zoom=zoom)
    datasets, chart.datasets = chart.datasets, {}  # Altair would look into every value
    spec = chart.to_dict(validate=False) | {"datasets": datasets}
    # The text is measured here and drawn by the reader's browser. These fonts share their widths; others get room.
    spec["config"]["font"] = "Liberation Sans, Arial, Helvetica, sans-serif"
    spec["config"]["legend"]["columnPadding"] = 40 * zoom
    spec["padding"] = 12 * zoom
    return convert(spec, form)


@dataclass
class Report:
    """`results` is the main table. Charts are drawn only when the HTML is asked for.

    The author's `notes` come first, and then `history`: sections on the models that came before this one. One
    that is slow to write can be a function, which is called when the HTML is asked for.
    """

    title: str
    results: pd.DataFrame
    sections: dict[str, Sequence[object]]
    figures: dict[str, tuple[Figure, str]] = field(default_factory=dict)
    caveat: str = ""  # goes with every chart
    author: str = ""
    notes: str = ""
    history: dict[str, Sequence[object] | Callable[[], Sequence[object]]] = field(default_factory=dict)

    def add(self, name: str, plot: Plot[Any], *arguments: object) -> None:
        self.figures[name] = plot.figure(*arguments), plot.reading

    def html(self, convert: Convert = convert) -> str:
        def svg(figure: Figure) -> Html:
            return Html(picture(figure, "svg", 1.1, self.caveat, convert).decode())

        charts = [
            tag("figure", tag("h3", name), svg(figure), tag("figcaption", reading))
            for name, (figure, reading) in with_progress(list(self.figures.items()), "Drawing the report's charts")
        ]
        versions = ", ".join(
            [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in LIBRARIES)]
        )
        body, sections = [tag("h1", self.title)], list(self.sections.items())
        sections.insert(2 if "Diagnosis" in self.sections else 1, ("Charts", charts))
        if self.author:
            body.append(tag("p", self.author, kind="author"))
        notes = [("Notes", [tag("p", self.notes, kind="notes")])] if self.notes else []
        history = [(heading, parts() if callable(parts) else parts) for heading, parts in self.history.items()]
        for heading, parts in [*notes, *history, *sections, ("Versions", [versions])]:
            body += [
                tag("h2", heading),
                *(part if isinstance(part, Html) else tag("p", part) for part in parts if part),
            ]
        head = [Html(META), tag("title", self.title), tag("style", Html(markup.STYLE + PAGE_STYLE))]
        return "<!doctype html>" + tag("html", tag("head", *head), tag("body", *body), lang="en")

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.html(), encoding="utf-8")

    def __repr__(self) -> str:
        return f"{self.title}\n{self.results.to_string(max_rows=40)}"


def bullets(lines: Sequence[str]) -> Html:
    return tag("ul", *(tag("li", line) for line in lines))


def sampling_section(fit: Fit) -> list[object]:
    chains, draws = next(iter(fit.posterior.values())).shape[:2]
    run = f"{chains} walkers × {draws:,} draws, seed {fit.seed}. {fit.diagnostics}"
    return [run, markup.estimates(fit.summary())]


def model_section(model: Model) -> list[object]:
    return [bullets(model.describe()), *model.notes(most=MAX_ROWS)]
