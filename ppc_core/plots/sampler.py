"""How the sampler did, and what it found."""

from dataclasses import replace

import numpy as np

from ppc_core.checks.result import Check
from ppc_core.fitting import Fit
from ppc_core.formatting import number
from ppc_core.plots import figure as styles
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OTHER, Figure, Layer, Plot

POSTERIOR = Style("segment", OTHER, size=2)
MOST_PARAMETERS = 200


@Plot
def traces(fit: Fit) -> Figure:
    """Four walkers, one of them highlighted, for the slowest parameters. Good mixing looks like noise, not like
    paths."""
    table, walkers = fit.table(), len(next(iter(fit.posterior.values())))
    layers = []
    for at in np.argsort(fit.diagnostics.ess_bulk, kind="stable")[:3]:
        paths = table.iloc[:, at].to_numpy().reshape(walkers, -1)[:4, :100]
        steps, panel = np.arange(paths.shape[1]) + 1, str(table.columns[at])
        layers += [
            Layer(Style("line", NEUTRAL, opacity=0.4), x=steps, y=paths[1:], series=np.arange(3)[:, None], panel=panel),
            Layer(Style("line", OTHER, size=2), x=steps, y=paths[0], panel=panel),
        ]
    return Figure(layers, "Draw", layout=Layout(height=240, free_y=True))


@Plot
def parameters(fit: Fit) -> Figure:
    """Each parameter's posterior median, with its middle 50% and 90%."""
    table = fit.table()
    shown = table.iloc[:, :MOST_PARAMETERS]
    return interval_rows(
        list(shown.columns),
        shown.to_numpy(),
        "Value",
        f"The first {MOST_PARAMETERS} of {table.shape[1]} parameters." * (table.shape[1] > MOST_PARAMETERS),
    )


def interval_rows(names: list[str], draws: np.ndarray, title: str, note: str = "") -> Figure:
    """A row for each column of `draws`."""
    least, lower, median, upper, most = np.quantile(draws, [0.05, 0.25, 0.5, 0.75, 0.95], axis=0)
    at = np.arange(len(names))
    tips = [
        f"{number(mid)} ({number(low)} to {number(high)})" for low, mid, high in zip(least, median, most, strict=True)
    ]
    layers = [
        Layer(POSTERIOR, x=least, x2=most, y=at, y2=at, tip=tips),
        Layer(replace(POSTERIOR, size=5), x=lower, x2=upper, y=at, y2=at, tip=tips),
        Layer(Style("point", OTHER, size=90), x=median, y=at, tip=tips),
        Layer(styles.FRAME, x=median[0], y=[-0.4, len(names) - 0.6]),
    ]
    return Figure(layers, title, note=note, y_ticks=names, layout=Layout(height=80 + 22 * max(len(names), 3)))


@Plot
def p_by_walker(checks: dict[str, Check]) -> Figure:
    """Each small dot is p from one walker alone; the large one is p from all, ± 2 Monte Carlo errors. Slow mixing
    scatters them."""
    layers = [Layer(styles.FRAME, x=[0, 1], y=[-0.5, len(checks) - 0.5])]
    for at, found in enumerate(checks.values()):
        each = np.nan_to_num(found.scores, nan=found.p_value).reshape(found.chains, -1).mean(axis=1)
        low, high = np.clip(found.p_value + np.array([-2, 2]) * found.mcse, 0, 1)
        layers += [
            Layer(Style("point", NEUTRAL, opacity=0.6, size=30), x=each, y=at + np.linspace(-0.3, 0.05, len(each))),
            Layer(replace(POSTERIOR, size=4), x=low, x2=high, y=at + 0.25, y2=at + 0.25),
            Layer(Style("point", OTHER, size=90), x=found.p_value, y=at + 0.25, tip=found.p_text),
        ]
    return Figure(layers, "p-value", y_ticks=list(checks), layout=Layout(height=200))
