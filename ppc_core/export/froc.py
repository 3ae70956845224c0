"""The report and the script of a FROC check."""

from collections.abc import Sequence

from ppc_core import plots
from ppc_core.checks.result import Check
from ppc_core.examples.studies import STUDIES
from ppc_core.export import markup
from ppc_core.export.document import Report, model_section, sampling_section
from ppc_core.export.scripts import IMPORT
from ppc_core.fitting import Fit
from ppc_core.froc.areas import auc_differences, auc_draws, froc_model
from ppc_core.froc.chi_square import AXES, ChiSquare
from ppc_core.scenarios.froc import FrocScenario

AUC_CAVEAT = "The counts ignore that readers saw the same cases, so these differences leave out that pairing."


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
        "Model and priors": model_section(model),
        "Estimates": sampling_section(fit),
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


def froc_script(scenario: FrocScenario) -> str:
    simulation = scenario.simulation
    bundled = f"ppc.example_study({scenario.name!r}, {simulation.lesions}, seed={simulation.sampling.seed})"
    lines = [
        IMPORT,
        f"study = {bundled if scenario.name in STUDIES else f'ppc.{scenario.study!r}'}",
        f"model = ppc.Froc(study, thresholds={simulation.thresholds!r}, per={simulation.per!r})",
        f"fit = {simulation.sampling.code}",
        f"chi = ppc.chi_square(fit, {scenario.measure!r})",
        "print(chi)",
        "print(chi.table().to_string())",
        "",
    ]
    return "\n".join(lines)
