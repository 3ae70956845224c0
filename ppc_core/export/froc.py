"""The report and the script of a FROC check."""

from collections.abc import Callable, Sequence
from functools import partial

from ppc_core import plots
from ppc_core.checks.result import Check
from ppc_core.examples.studies import BUNDLED_STUDIES
from ppc_core.export import froc_tables, markup
from ppc_core.export.document import Report, model_section, sampling_section
from ppc_core.export.scripts import IMPORT
from ppc_core.fitting import Fit
from ppc_core.froc.areas import Areas
from ppc_core.froc.chi_square import ChiSquare, chi_square, first_misfit
from ppc_core.froc.model import froc_model
from ppc_core.froc.study import FrocStudy
from ppc_core.scenarios.froc import FrocScenario

CHART_WIDTH = 760  # pixels, with the axes


def study_section(study: FrocStudy, about: Sequence[str]) -> list[object]:
    table = study.table()
    return [*about, f"{study.size.capitalize()}.", markup.frame(table, len(table))]


def _area_section(found: Areas, withheld: str) -> list[object]:
    parts: list[object] = [froc_tables.areas(found), "" if found.marked is None else froc_tables.BEYOND_THE_DATA]
    if not found.differences:
        return parts
    if withheld:
        return [*parts, withheld]
    return [*parts, found.conclusion, froc_tables.differences(found), froc_tables.PAIRING]


def froc_report(
    fit: Fit,
    chi: ChiSquare,
    about: Sequence[str] = (),
    checks: Sequence[Check] = (),
    breakdown: Callable[[str], ChiSquare] | None = None,
    room: float = CHART_WIDTH,
) -> Report:
    """`checks` are of further statistics. `breakdown` gives those of other discrepancies, if they are at hand.
    With less `room`, in pixels, the heat map is laid out to suit."""
    model = froc_model(fit)
    study = model.study
    misfit = first_misfit(breakdown or partial(chi_square, fit), chi.statistic.key)
    sections: dict[str, Sequence[object]] = {
        "Check": [
            markup.verdict(chi.check(), chi.location),
            *repr(chi).splitlines()[:-1],
            *(froc_tables.totals(chi, axis) for axis in froc_tables.varying_axes(chi)),
            *map(markup.verdict, checks),
        ],
        f"AUC, with false alarms per {model.per}": _area_section(
            Areas.of(fit, "modality"), froc_tables.why_not_compared(chi, misfit)
        ),
        "Data": study_section(study, about),
        "Model and priors": model_section(model),
        "Estimates": sampling_section(fit),
    }
    made = Report("Posterior predictive check of a FROC study", chi.table(), sections)
    for found in checks:
        made.add(found.title, plots.for_check(found), found)
    made.add("Contributions", plots.froc.heat_map, chi, None, min(room, CHART_WIDTH))
    made.add("Observed against replicated", plots.discrepancy, chi.check())
    made.add("Over the posterior", plots.froc.distribution, chi)
    groups = plots.froc.modality_groups(fit)
    for group in groups:
        which = f", modalities {group[0] + 1} to {group[-1] + 1} of {len(study.modalities)}" if len(groups) > 1 else ""
        made.add(f"FROC curves{which}", plots.froc.curves, fit, None if len(study.readers) > 1 else 0, False, group)
    made.add("AUC", plots.froc.auc, fit)
    return made


def froc_script(scenario: FrocScenario) -> str:
    simulation = scenario.simulation
    bundled = f"ppc.example_study({scenario.name!r}, {simulation.lesions}, seed={simulation.sampling.seed})"
    options = f"kind={simulation.kind!r}, thresholds={simulation.thresholds!r}, per={simulation.per!r}"
    lines = [
        IMPORT,
        f"study = {bundled if scenario.name in BUNDLED_STUDIES else f'ppc.{scenario.study!r}'}",
        f"model = ppc.Froc(study, {options})",
        f"fit = {simulation.sampling.code}",
        f"chi = ppc.chi_square(fit, {scenario.measure!r})",
        "print(chi)",
        "print(chi.table().to_string())",
        "print(ppc.auc_table(fit).to_string())",
        "",
    ]
    return "\n".join(lines)
