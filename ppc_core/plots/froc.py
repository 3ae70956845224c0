"""The FROC breakdown, curves and areas."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri

from ppc_core.arrays import Array
from ppc_core.fitting import Fit
from ppc_core.formatting import number
from ppc_core.froc.areas import auc_draws, froc_model
from ppc_core.froc.chi_square import ChiSquare
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OBSERVED, OTHER, REPLICATED, Figure, Layer, Plot
from ppc_core.plots.sampler import interval_rows

FULL_COLOUR = 10  # a term this large is rare under the model; the scale never stretches below it
MOST_CURVES = 12


@Plot
def heat_map(chi: ChiSquare, selected: int | None = None) -> Figure:
    """One tile per count. The stronger the colour, the more it adds to the total; + and − say which way it misses.

    A tile's series, like `selected`, is its row in `chi.table()`.
    """
    _, levels, modalities, readers = chi.contributions.shape
    term, level, modality, reader = np.indices(chi.contributions.shape).reshape(4, -1)
    x = modality * (readers + (readers > 1)) + reader
    y = term * (levels + 1) + levels - 1 - level
    size, observed, expected = chi.contributions.ravel(), chi.observed.ravel(), chi.expected[1].ravel()
    strength = 0.06 + 0.94 * np.minimum(size / max(FULL_COLOUR, np.quantile(size, 0.97)), 1) ** 0.8
    places = chi.table()
    tips = [
        f"Modality {row[2]}, reader {row[3]}, confidence {row[1]}: {row[4]} {row[0]}, {number(mean)} expected; "
        f"adds {number(part)}"
        for row, mean, part in zip(places.itertuples(index=False), expected, size, strict=True)
    ]

    def tiles(style: Style, at: Array | slice, **columns: object) -> Layer:
        return Layer(style, x=x[at] - 0.47, x2=x[at] + 0.47, y=y[at] - 0.46, y2=y[at] + 0.46, **columns)

    more, labelled = observed > expected, (size >= 4) | (x.max() < 8)
    texts = np.array(
        [
            ("+" if up else "−")
            + (f"{part:.1f}" if part < 4 else f"{part:.0f}" if part < 1000 else "≫") * int(x.max() < 40)
            for up, part in zip(more, size, strict=True)
        ]
    )
    layers = [
        tiles(Style("rect", OBSERVED, "More than expected", shaded=True), more, strength=strength[more]),
        tiles(Style("rect", REPLICATED, "Fewer than expected", shaded=True), ~more, strength=strength[~more]),
        *(
            Layer(Style("text", colour, size=11), x=x[labelled & at], y=y[labelled & at], text=texts[labelled & at])
            for colour, at in (("#111111", strength > 0.5), (NEUTRAL, strength <= 0.5))
        ),
        tiles(Style("outline", OTHER, size=3), np.array([] if selected is None else [selected], int)),
        tiles(Style("rect", NEUTRAL, opacity=0.001, clickable=True), slice(None), series=np.arange(len(x)), tip=tips),
    ]
    headings = np.arange(modalities) * (readers + (readers > 1)) + (readers - 1) / 2
    names = [f"Modality {name}" if modalities <= 6 and readers > 2 else name for name in chi.study.modalities]
    layers.append(Layer(replace(styles.TEXT, size=13), x=headings, y=-1, text=names if modalities > 1 else ""))
    x_ticks = ([*chi.study.readers, *[""] * (readers > 1)] * modalities)[: x.max() + 1]
    surest_first = [*reversed(chi.study.level_names), ""]
    y_ticks = [f"{name} {level}" if level else "" for name in ("Hits", "False alarms") for level in surest_first]
    layout = Layout(height=max(300, 130 + 19 * len(y_ticks)))
    return Figure(layers, "Reader", "Confidence level", x_ticks=x_ticks, y_ticks=y_ticks[:-1], layout=layout)


@Plot
def totals(chi: ChiSquare, axis: str = "reader") -> Figure:
    """The observed total of each slice against the range of 90% of its replicated totals."""
    checks = chi.totals(axis)
    at = np.arange(len(checks))
    low, high = np.array([found.interval for found in checks.values()]).T
    observed = [float(chi.typical(np.asarray(found.observed))) for found in checks.values()]
    layers = [
        Layer(styles.FRAME, x=0, y=[-0.5, len(at) - 0.5]),
        Layer(replace(styles.NARROW_INTERVAL, size=8, opacity=0.6), x=low, x2=high, y=at, y2=at),
        Layer(
            replace(styles.OBSERVED_DOTS, size=110), x=observed, y=at, tip=[found.p_text for found in checks.values()]
        ),
    ]
    names = [f"{label} (p {found.p_relation})" for label, found in checks.items()]
    title = f"{chi.statistic.label} by {axis}"
    return Figure(layers, title, y_ticks=names, layout=Layout(height=110 + 20 * max(len(at), 5)))


@Plot
def distribution(chi: ChiSquare) -> Figure:
    """The total for each draw of θ. Draws scatter around θ*, and most fit worse than it does, so their average lies
    above the value at θ*."""
    centre = float(chi.typical(chi.total))
    low, high = summaries.axis_range(np.array([centre, min(chi.at_posterior_mean, summaries.FINITE)]), chi.total)
    edges = np.linspace(low, high, 41)
    counts = summaries.bin_counts(chi.total[None], edges)[0]
    marks = (
        (chi.at_posterior_mean, NEUTRAL, "At the posterior mean θ*"),
        (centre, OTHER, f"Posterior {chi.centre}"),
    )
    layers = [Layer(replace(styles.OBSERVED_BARS, legend="", opacity=0.45), x=edges[:-1], x2=edges[1:], y=0, y2=counts)]
    for value, colour, name in marks:
        layers += [
            Layer(Style("vertical", colour, name, size=3, dashed=colour == NEUTRAL), x=value),
            Layer(Style("label", colour, size=13), x=value, text=number(value)),
        ]
    note = summaries.count_beyond(chi.total > high, "draws")
    return Figure(layers, f"{chi.statistic.label} of the observed data, given θ", "Draws", note)


def _cell_draws(fit: Fit, modality: int, reader: int) -> tuple[Array, Array, Array]:
    """z (draw, level), μ and σ (draw, 1) of one modality and reader."""
    draws = fit.draws
    step = max(1, len(draws["mu"]) // 400)
    z = draws["z"] if draws["z"].ndim == 2 else draws["z"][..., modality, reader]
    return z[::step], draws["mu"][::step, modality, reader, None], draws["sigma"][::step, modality, reader, None]


@Plot
def curves(fit: Fit, reader: int = 0, afroc: bool = False) -> Figure:
    """Lesions found against false alarms as the reader grows less strict, with a 90% band. Higher is better; the
    dots are the counts."""
    model = froc_model(fit)
    study, layers = model.study, []
    found = np.cumsum(study.hits[::-1], axis=0) / study.n_lesions
    rates = np.cumsum(study.false_alarms[::-1], axis=0) / model.exposure
    shares = np.linspace(0, 1, 60) ** 2
    x = shares if afroc else shares * 1.15 * max(rates[..., reader].max(), 0.05)
    thresholds = ndtri(1 - x if afroc else np.exp(-x))
    for modality, name in enumerate(study.modalities[:MOST_CURVES]):
        _, mu, sigma = _cell_draws(fit, modality, reader)
        lower, median, upper = summaries.quantiles(ndtr((mu - thresholds) / sigma), [0.05, 0.5, 0.95])
        seen = rates[:, modality, reader]
        panel = f"Modality {name}" * (len(study.modalities) > 1)
        layers += [
            Layer(replace(styles.REPLICATED_BAND, legend="Model"), x=x, y=lower, y2=upper).on(panel),
            Layer(replace(styles.REPLICATED_LINE, legend="Model"), x=x, y=median).on(panel),
            Layer(styles.OBSERVED_DOTS, x=-np.expm1(-seen) if afroc else seen, y=found[:, modality, reader]).on(panel),
        ]
    title = f"P(false alarm), per {model.per}" if afroc else f"False alarms per {model.per}"
    note = f"The first {MOST_CURVES} modalities." * (len(study.modalities) > MOST_CURVES)
    return Figure(layers, title, "Lesions found", note, layout=Layout(height=280, columns=5))


@Plot
def latent(fit: Fit, modality: int = 0, reader: int = 0) -> Figure:
    """A lesion's signal is drawn from the bell curve, and the thresholds cut it into confidence levels. False
    alarms thin out to the right."""
    levels = froc_model(fit).study.level_names
    z, mu, sigma = (np.median(draws, axis=0) for draws in _cell_draws(fit, modality, reader))
    x = np.linspace(min(z[0] - 1.5, (mu - 2.2 * sigma).item()), max(z[-1] + 1, (mu + 2.2 * sigma).item()), 300)
    noise = np.exp(-0.5 * x**2) / np.sqrt(2 * np.pi)
    signal = np.exp(-0.5 * ((x - mu) / sigma) ** 2) / np.sqrt(2 * np.pi) / sigma
    layers = [
        Layer(Style("band", NEUTRAL, "Strongest false alarm", opacity=0.3), x=x, y=0, y2=noise),
        Layer(Style("band", OTHER, "Lesion", opacity=0.45), x=x, y=0, y2=signal),
        Layer(Style("vertical", NEUTRAL, size=1.5, dashed=True), x=z),
        Layer(Style("label", NEUTRAL, size=11), x=z, text=levels),
    ]
    return Figure(layers, "Latent signal, with the thresholds of each confidence level", "Density")


@Plot
def auc(fit: Fit, axis: str = "modality") -> Figure:
    """The area under the AFROC curve, with its middle 50% and 90%. The larger, the better lesions stand out.
    Compare only areas with the same scaling of false alarms."""
    draws = auc_draws(fit, axis)
    return interval_rows(list(draws), draws.to_numpy(), f"AUC, with false alarms per {froc_model(fit).per}")
