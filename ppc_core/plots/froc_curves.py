"""A FROC model's curves, latent ratings and areas."""

import math
from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.fitting import Fit, checked_count
from ppc_core.formatting import shortened
from ppc_core.froc.areas import auc_draws, observed_auc, observed_points
from ppc_core.froc.kind import normal_density
from ppc_core.froc.model import froc_model
from ppc_core.models.model import Parameters
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OTHER, Figure, Layer, Plot
from ppc_core.plots.sampler import interval_rows
from ppc_core.progress import with_progress

# Paul Tol's colours, which colour-blind readers can tell apart, less the two that mean observed and replicated.
MODALITY_COLOURS = ("#7766CC", "#44AA99", "#CC6677", "#B5A642", "#228833", "#85899A")
CURVE_DRAWS, CURVE_POINTS = 400, 40
LONGEST_LEGEND, LONGEST_TICK = 26, 24  # characters
PANEL_COLUMNS, PANEL_HEIGHT = 3, 215


def modality_groups(fit: Fit) -> list[range]:
    """As many in each as one chart has colours for."""
    count, step = len(froc_model(fit).study.modalities), len(MODALITY_COLOURS)
    return [range(first, min(first + step, count)) for first in range(0, count, step)]


def _cell_draws(fit: Fit, modality: int, reader: int) -> tuple[Array, Parameters]:
    """The thresholds (threshold, draw) and the other parameters (draw,) of one modality and reader."""
    model = froc_model(fit)
    _, modalities, readers = model.study.hits.shape
    at = checked_count("modality", modality, modalities - 1, 0), checked_count("reader", reader, readers - 1, 0)
    step = max(1, fit.posterior["mu"][:, :, 0, 0].size // CURVE_DRAWS)
    draws = {name: values[::step] for name, values in fit.draws.items()}
    z = model.thresholds_of(draws)
    z = np.broadcast_to(z, (len(z), *draws["mu"].shape))
    return z[..., *at], {each.name: draws[each.name][:, *at] for each in model.kind.cell_parameters}


def _curve(fit: Fit, modality: int, reader: int, afroc: bool, colour: str, legend: str) -> list[Layer]:
    """It is solid up to the least sure marks. An AFROC curve goes on from there, dashed."""
    model = froc_model(fit)
    z, values = _cell_draws(fit, modality, reader)
    marks_end = float(np.median(model.kind.curve(model.kind.last_cut(z), values)[0]))
    shares = np.linspace(0, 1, CURVE_POINTS)[:, None]

    def found_at(false_alarms: Array) -> Array:
        found = model.kind.curve(model.kind.cut_at(false_alarms, values), values)[1]
        return summaries.quantiles(found.T, [0.05, 0.5, 0.95])

    def across(false_alarms: Array) -> Array:
        return -np.expm1(-false_alarms) if afroc else false_alarms

    within = marks_end * shares**2
    lower, median, upper = found_at(within)
    x, seen, found = across(within[:, 0]), *(each[:, modality, reader] for each in observed_points(model))
    layers = [
        Layer(Style("band", colour, opacity=0.12), x=x, y=lower, y2=upper),
        Layer(Style("line", colour, legend, size=2), x=x, y=median),
        Layer(Style("point", colour, size=55), x=across(seen), y=found, tip=legend),
    ]
    if afroc:
        beyond = np.linspace(x[-1], 1, CURVE_POINTS if model.kind.extrapolates else 2)
        with np.errstate(divide="ignore"):
            y = found_at(-np.log1p(-beyond[:, None]))[1] if model.kind.extrapolates else [median[-1], 1]
        layers.append(Layer(Style("line", colour, opacity=0.6, size=1.5, dashed=True), x=beyond, y=y))
    return layers


@Plot
def curves(fit: Fit, reader: int | None = 0, afroc: bool = False, modalities: range | None = None) -> Figure:
    """Lesions found against false alarms as the reader grows less strict. Higher is better. Dots are the counts, and
    lines the model, with a 90% band; any dashes lie beyond the data.

    With `reader=None`, each reader has a panel. `modalities` is one of `modality_groups`, by default the first.
    """
    model, groups = froc_model(fit), modality_groups(fit)
    study, layers = model.study, []
    names, panels = shortened(study.modalities, LONGEST_LEGEND), shortened(study.readers, LONGEST_TICK)
    for each in with_progress(range(len(panels)) if reader is None else [reader], summaries.PLOTTING):
        for modality, colour in zip(modalities or groups[0], MODALITY_COLOURS, strict=False):
            drawn = _curve(fit, modality, each, afroc, colour, f"Modality {names[modality]}")
            layers += [layer.on(f"Reader {panels[each]}" if reader is None else "") for layer in drawn]
    title = f"P(false alarm), per {model.per}" if afroc else f"False alarms per {model.per}"
    note = f"The first {len(groups[0])} of {len(names)} modalities." if len(groups) > 1 and not modalities else ""
    height = 70 + PANEL_HEIGHT * math.ceil(len(panels) / PANEL_COLUMNS) if reader is None else 380
    layout = Layout(height=height, columns=PANEL_COLUMNS, wrap_legend=True)
    return Figure(layers, title, "Lesions found", note, layout=layout)


@Plot
def latent(fit: Fit, modality: int = 0, reader: int = 0) -> Figure:
    """Each mark has a hidden rating, drawn from one of these bell curves. The thresholds cut the ratings into
    confidence levels, each named at its lower end."""
    model = froc_model(fit)
    thresholds, values = _cell_draws(fit, modality, reader)
    z, mu, sigma = np.median(thresholds, axis=1), np.median(values["mu"]), np.median(values["sigma"])
    landmarks = [*(z - 1), *(z + 1), mu - 2.2 * sigma, mu + 2.2 * sigma, -2.5, 2.5]
    x = np.linspace(min(landmarks), max(landmarks), 300)
    layers = [
        Layer(Style("band", NEUTRAL, model.kind.noise, opacity=0.3), x=x, y=0, y2=normal_density(x)),
        Layer(Style("band", OTHER, "Lesion", opacity=0.45), x=x, y=0, y2=normal_density((x - mu) / sigma) / sigma),
        Layer(Style("vertical", NEUTRAL, size=1.5, dashed=True), x=z),
        Layer(Style("label", NEUTRAL, size=11), x=z, text=model.threshold_names),
    ]
    return Figure(layers, "Latent rating", "Density")


@Plot
def auc(fit: Fit, axis: str = "modality") -> Figure:
    """The area under the AFROC curve, with its middle 50% and 90%, and the area under the observed points. The
    larger, the better lesions stand out. Compare only areas with the same scaling of false alarms."""
    draws, observed = auc_draws(fit, axis), observed_auc(fit, axis)
    title = f"AUC, with false alarms per {froc_model(fit).per}"
    drawn = interval_rows(shortened(list(draws), LONGEST_TICK), draws.to_numpy(), title)
    points = Layer(styles.OBSERVED_DOTS, x=observed.to_numpy(), y=np.arange(len(observed)) - 0.25)
    return replace(drawn, layers=[*drawn.layers, points], layout=Layout(height=120 + 26 * max(len(observed), 3)))
