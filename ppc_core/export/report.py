"""One self-contained HTML report."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ppc_core import plots
from ppc_core.checks.checking import check, check_all, check_table
from ppc_core.checks.leave_one_out import compare, high_k_advice
from ppc_core.checks.result import Check
from ppc_core.checks.statistics import StatisticLike, as_statistics
from ppc_core.diagnosis.result import CAUTION, Diagnosis
from ppc_core.diagnosis.search import diagnose, obstacle
from ppc_core.errors import require
from ppc_core.export import markup
from ppc_core.export.markup import Html, tag
from ppc_core.fitting import Fit
from ppc_core.formatting import sentences
from ppc_core.froc.areas import auc_differences, auc_draws, froc_model
from ppc_core.froc.binormal import Froc
from ppc_core.froc.chi_square import AXES, ChiSquare, chi_square
from ppc_core.limits import MAX_ROWS
from ppc_core.models.model import Model
from ppc_core.plots import Figure, Plot
from ppc_core.replicates import ModelReplicates, Replicates

LIBRARIES = ("ppc-explorer", "emcee", "numpy", "scipy", "pandas", "altair")
MOST_DIAGNOSIS_CHARTS = 3
AUC_CAVEAT = "The counts ignore that readers saw the same cases, so these differences leave out that pairing."
PAGE_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #1c1e26; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin: 2rem 0 .5rem; break-after: avoid; } figure, .results { margin: 1rem 0; }
 svg { max-width: 100%; height: auto; }
figure, tr { break-inside: avoid; } * { print-color-adjust: exact; }
@media print { body { margin: 0; font-size: 11pt; }
  .results { overflow: visible; } .results td { white-space: normal !important; } }
"""


def picture(figure: Figure, form: str, zoom: float = 1.25, caption: str = "") -> bytes:
    """A figure as "svg" or "png", by default with type large enough for a slide."""
    import vl_convert  # slow to import, and seldom needed

    figure = replace(figure, note=sentences(caption, figure.note))
    spec = figure.chart(width=int(600 * zoom), zoom=zoom).to_dict(validate=False)
    # The text is measured here and drawn by the reader's browser. These fonts share their widths; others get room.
    spec["config"]["font"] = "Liberation Sans, Arial, Helvetica, sans-serif"
    spec["config"]["legend"]["columnPadding"] = 40 * zoom
    if form == "png":
        return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


@dataclass
class Report:
    """`results` is the main table. Charts are drawn only when the HTML is asked for."""

    title: str
    results: pd.DataFrame
    sections: dict[str, Sequence[object]]
    figures: dict[str, tuple[Figure, str]] = field(default_factory=dict)
    caveat: str = ""  # goes with every chart

    def add(self, name: str, plot: Plot[Any], *arguments: object) -> None:
        self.figures[name] = plot.figure(*arguments), plot.reading

    def _svg(self, figure: Figure) -> Html:
        return Html(picture(figure, "svg", 1.1, self.caveat).decode())

    def html(self) -> str:
        charts = [
            tag("figure", tag("h3", name), self._svg(figure), tag("figcaption", reading))
            for name, (figure, reading) in self.figures.items()
        ]
        versions = ", ".join(
            [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in LIBRARIES)]
        )
        body, sections = [tag("h1", self.title)], list(self.sections.items())
        sections.insert(2 if "Diagnosis" in self.sections else 1, ("Charts", charts))
        for heading, parts in [*sections, ("Versions", [versions])]:
            body += [
                tag("h2", heading),
                *(part if isinstance(part, Html) else tag("p", part) for part in parts if part),
            ]
        head = [Html('<meta charset="utf-8">'), tag("title", self.title), tag("style", Html(markup.STYLE + PAGE_STYLE))]
        return "<!doctype html>" + tag("html", tag("head", *head), tag("body", *body), lang="en")

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.html(), encoding="utf-8")

    def __repr__(self) -> str:
        return f"{self.title}\n{self.results.to_string(max_rows=40)}"


def _lines(lines: Sequence[str]) -> Html:
    return tag("ul", *(tag("li", line) for line in lines))


def _sampling(fit: Fit) -> list[object]:
    chains, draws = next(iter(fit.posterior.values())).shape[:2]
    run = f"{chains} walkers × {draws:,} draws, seed {fit.seed}. {fit.diagnostics}"
    return [run, markup.estimates(fit.summary())]


def _data(replicates: Replicates, about: Sequence[str]) -> list[object]:
    design, y = replicates.design, pd.Series(replicates.y)
    if design.kind.has_categories:
        summary = pd.Series(np.bincount(y.astype(int) - 1, minlength=len(design.levels)), design.levels)
    else:
        summary = y.describe()
    return [*about, markup.frame(summary.to_frame(design.label).T)]


def _model(model: Model) -> list[object]:
    return [_lines(model.describe()), *model.notes(most=MAX_ROWS)]


def _diagnosis(found: Diagnosis) -> list[object]:
    causes = [tag("li", sentences(repr(cause), found.echoes_of(cause))) for cause in found.causes]
    caution = CAUTION if any(cause.remedy for cause in found.causes) else ""
    lead = tag("ol", *causes) if causes else markup.diagnosis_line(found.headline, False)
    return [lead, sentences(found.scope, *found.blind_spots), caution]


def check_report(
    replicates: Replicates,
    checks: Sequence[Check],
    fit: Fit | None = None,
    about: Sequence[str] = (),
    diagnosis: Diagnosis | None = None,
) -> Report:
    """The diagnosis leads, if there is one, and then the first check."""
    sections: dict[str, Sequence[object]] = {
        "Checks": [replicates.caveat, markup.verdict(checks[0]), markup.checks_table(checks)],
        "Data": _data(replicates, about),
        "Model and priors": [f"{replicates}."],
    }
    if isinstance(replicates, ModelReplicates):
        sections["Model and priors"] = [*_model(replicates.model), f"{replicates}, seed {replicates.seed}."]
    if fit:
        sections["Estimates"] = _sampling(fit)
    if diagnosis:
        sections = {"Diagnosis": _diagnosis(diagnosis), **sections}
    kind = "Prior predictive" if replicates.source == "prior" else "Predictive"
    made = Report(f"{kind} checks of {replicates.design.name}", check_table(checks), sections, caveat=replicates.caveat)
    for cause in diagnosis.causes[:MOST_DIAGNOSIS_CHARTS] if diagnosis else ():
        made.figures[cause.sentence] = cause.figure
    made.add(checks[0].title, plots.for_check(checks[0]), checks[0])
    offers = plots.suitable_plots(replicates)
    particular = [
        "survival",
        "reliability",
        *(() if replicates.design.series is None else ("series", "autocorrelations")),
    ]
    for key in dict.fromkeys([next(iter(offers)), *particular, "intervals", "pit"]):
        if key in offers:
            made.add(offers[key].title, offers[key].plot, replicates)
    return made


def froc_report(fit: Fit, chi: ChiSquare, about: Sequence[str] = (), checks: Sequence[Check] = ()) -> Report:
    """`checks` are of further statistics."""
    model = froc_model(fit)
    slices = [
        (f"{axis} {label}".removeprefix("term "), found.observed_text, markup.p_mark(found), markup.remark(found))
        for axis in AXES
        for label, found in chi.totals(axis).items()
    ]
    areas = auc_draws(fit).quantile([0.05, 0.5, 0.95]).T.set_axis(["5%", "median", "95%"], axis=1)
    differences = auc_differences(fit)
    sections: dict[str, Sequence[object]] = {
        "Check": [
            markup.verdict(chi.check(), chi.location),
            *repr(chi).splitlines()[:-1],
            markup.table(("Slice", "Observed (median)", "p", "Verdict"), slices),
        ],
        f"AUC, with false alarms per {model.per}": [
            markup.frame(areas),
            *([markup.differences(differences), AUC_CAVEAT] * (len(differences) > 0)),
        ],
        "Data": [*about, markup.frame(model.study.table(), 500)],
        "Model and priors": _model(model),
        "Estimates": _sampling(fit),
    }
    if checks:
        sections["Check"] = [*sections["Check"], *map(markup.verdict, checks)]
    made = Report("Posterior predictive check of a FROC study", chi.table(), sections)
    for found in checks:
        made.add(found.title, plots.for_check(found), found)
    made.add("Contributions", plots.froc.heat_map, chi)
    made.add("Observed against replicated", plots.discrepancy, chi.check())
    made.add("Over the posterior", plots.froc.distribution, chi)
    made.add(f"FROC curves, reader {model.study.readers[0]}", plots.froc.curves, fit)
    made.add("AUC", plots.froc.auc, fit)
    return made


def comparison_report(
    fits: Mapping[str, Fit],
    checks: Mapping[str, Sequence[Check]],
    ranking: pd.DataFrame,
    pair: Mapping[str, Check],
    about: Sequence[str] = (),
) -> Report:
    """`pair` holds the checks to draw side by side."""
    sections: dict[str, Sequence[object]] = {
        "Checks": [markup.grid(checks)],
        "Leave-one-out prediction": [markup.frame(ranking), high_k_advice(ranking)],
        "Data": _data(next(iter(fits.values())).replicate(), about),
        **{f"Model: {name}": [*_model(fit.model), *_sampling(fit)] for name, fit in fits.items()},
    }
    results = pd.concat({name: check_table(found) for name, found in checks.items()}, names=["model", None])
    made = Report("Comparison of models", results.reset_index(level=0).reset_index(drop=True), sections)
    made.add(next(iter(pair.values())).statistic.label, plots.side_by_side, pair)
    return made


def report(
    subject: Fit | Replicates | Mapping[str, Fit],
    statistics: StatisticLike | Sequence[StatisticLike] | None = None,
    diagnosis: Diagnosis | bool = True,
) -> Report:
    """A report on a fit, on replicates, or on several named fits. By default it checks every suitable statistic.

    That on one model opens with its diagnosis: the one given, or none if that is False.
    """
    require(subject, Fit | Replicates | Mapping, "A report needs a fit, replicates, or fits by name")
    chosen = as_statistics(statistics or ())

    def checks_of(replicates: Replicates) -> list[Check]:
        return [check(replicates, each) for each in chosen] if chosen else check_all(replicates)

    def diagnosis_of(replicates: Replicates) -> Diagnosis | None:
        if isinstance(diagnosis, Diagnosis):
            return diagnosis
        return diagnose(replicates) if diagnosis and not obstacle(replicates) else None

    if isinstance(subject, Replicates):
        return check_report(subject, checks_of(subject), diagnosis=diagnosis_of(subject))
    if isinstance(subject, Mapping):
        ranking = compare(subject)
        checks = {name: checks_of(fit.replicate()) for name, fit in subject.items()}
        return comparison_report(subject, checks, ranking, {name: found[0] for name, found in checks.items()})
    if isinstance(subject.model, Froc):
        return froc_report(subject, chi_square(subject), checks=checks_of(subject.replicate()) if chosen else ())
    return check_report(
        replicates := subject.replicate(), checks_of(replicates), subject, diagnosis=diagnosis_of(replicates)
    )
