"""Reports on a check, and on a comparison of models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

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
from ppc_core.export.document import Report, model_section, sampling_section
from ppc_core.export.froc import froc_report, study_section
from ppc_core.export.markup import tag
from ppc_core.fitting import Fit
from ppc_core.formatting import sentences
from ppc_core.froc.chi_square import DECISIVE, break_down, chi_square
from ppc_core.froc.counts import TERMS
from ppc_core.froc.model import Froc
from ppc_core.replicates import ModelReplicates, Replicates

MOST_DIAGNOSIS_CHARTS = 3


def _data(replicates: Replicates, about: Sequence[str]) -> list[object]:
    design, y = replicates.design, pd.Series(replicates.y)
    if design.kind.has_categories:
        summary = pd.Series(np.bincount(y.astype(int) - 1, minlength=len(design.levels)), design.levels)
    else:
        summary = y.describe()
    return [*about, markup.frame(summary.to_frame(design.label).T)]


def _chi_squares(fit: Fit) -> list[Check]:
    """Of a FROC fit: the total, and then those of the hits and the false alarms."""
    chi = chi_square(fit)
    checks = [chi.check()]
    for term in TERMS:
        found = chi.check(term=term)
        label, expression = f"{found.statistic.label} of the {term}", f"chi_square(y[term == {term!r}])"
        checks.append(replace(found, statistic=replace(found.statistic, label=label, expression=expression)))
    return checks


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
        sections["Model and priors"] = [*model_section(replicates.model), f"{replicates}, seed {replicates.seed}."]
    if fit:
        sections["Estimates"] = sampling_section(fit)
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


def comparison_report(
    fits: Mapping[str, Fit],
    checks: Mapping[str, Sequence[Check]],
    ranking: pd.DataFrame,
    pair: Mapping[str, Check],
    about: Sequence[str] = (),
) -> Report:
    """`pair` holds the checks to draw side by side."""
    first = next(iter(fits.values()))
    data = study_section(first.model.study, about) if isinstance(first.model, Froc) else _data(first.replicate(), about)
    shown = ranking
    if ranking["largest k"].isna().all():  # the scores are of exact refits
        shown = ranking.drop(columns=["largest k", "high k"])
    sections: dict[str, Sequence[object]] = {
        "Checks": [markup.grid(checks)],
        "Leave-one-out prediction": [markup.frame(shown), high_k_advice(ranking)],
        "Data": data,
        **{f"Model: {name}": [*model_section(fit.model), *sampling_section(fit)] for name, fit in fits.items()},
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

    def checks_of_rival(fit: Fit) -> list[Check]:
        if not isinstance(fit.model, Froc):
            return checks_of(fit.replicate())
        further = checks_of(fit.replicate()) if chosen else []
        return [*_chi_squares(fit), *further]

    def diagnosis_of(replicates: Replicates) -> Diagnosis | None:
        if isinstance(diagnosis, Diagnosis):
            return diagnosis
        return diagnose(replicates) if diagnosis and not obstacle(replicates) else None

    if isinstance(subject, Replicates):
        return check_report(subject, checks_of(subject), diagnosis=diagnosis_of(subject))
    if isinstance(subject, Mapping):
        for each in subject.values():
            require(each, Fit, "A report on several models needs a fit of each")
        ranking = compare(subject)
        checks = {name: checks_of_rival(fit) for name, fit in subject.items()}
        return comparison_report(subject, checks, ranking, {name: found[0] for name, found in checks.items()})
    if isinstance(subject.model, Froc):
        decisive = break_down(subject, subject.replicate(), DECISIVE)
        checks_chosen = checks_of(subject.replicate()) if chosen else ()
        return froc_report(subject, decisive["chi_square"], checks=checks_chosen, breakdown=decisive.__getitem__)
    return check_report(
        replicates := subject.replicate(), checks_of(replicates), subject, diagnosis=diagnosis_of(replicates)
    )
