"""How p-values behave over many data sets."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ppc_core.checks.calibration import Calibration
from ppc_core.checks.result import REASONABLE
from ppc_core.plots import figure as styles
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OBSERVED, OTHER, REPLICATED, Figure, Layer, Plot


@Plot
def p_values(calibration: Calibration) -> Figure:
    """p-values of data sets for which the model is true. If they huddle near 0.5, below the dashed uniform at both
    ends, the check can hardly fail."""
    edges, layers = np.linspace(0, 1, 21), []
    for name, found in calibration.checks.items():
        values = calibration.trusted(name)
        shares = np.histogram(values, edges)[0] / max(len(values), 1)
        layers += [
            layer.on(found.statistic.label)
            for layer in (
                Layer(
                    Style("rect", REPLICATED, "Simulated data sets", opacity=0.7),
                    x=edges[:-1] + 0.003,
                    x2=edges[1:] - 0.003,
                    y=0,
                    y2=shares,
                ),
                Layer(replace(styles.GUIDE, legend="Uniform"), x=[0, 1], y=1 / 20),
                Layer(styles.OBSERVED_RULE, x=found.p_value),
            )
        ]
    return Figure(layers, "p-value", "Share", layout=Layout(height=280, columns=4, free_y=True))


@Plot
def p_against_n(results: pd.DataFrame, sizes: list[int]) -> Figure:
    """Each dot is one random subsample, and the line their median. Outside the band, a check raises doubt."""
    layers = []
    for label, rows in results[results["converged"]].groupby("statistic", sort=False):
        at = np.searchsorted(sizes, rows["n"])
        medians = rows["p"].groupby(at).median()
        layers += [
            layer.on(str(label))
            for layer in (
                Layer(
                    Style("band", NEUTRAL, opacity=0.12), x=[-0.3, len(sizes) - 0.7], y=REASONABLE, y2=1 - REASONABLE
                ),
                Layer(styles.FRAME, x=0, y=[0, 1]),
                Layer(
                    Style("point", OBSERVED, opacity=0.5, size=30), x=at + 0.04 * (rows["sample"] % 7 - 3), y=rows["p"]
                ),
                Layer(Style("line", OBSERVED, size=2.5), x=medians.index, y=medians),
            )
        ]
    return Figure(
        layers or [Layer(styles.FRAME, x=0, y=[0, 1])],
        "Sample size",
        "p-value",
        x_ticks=[f"{n:,}" for n in sizes],
        layout=Layout(300, columns=4),
    )


@Plot
def power(results: pd.DataFrame, sizes: list[int]) -> Figure:
    """How often p falls outside 0.05 to 0.95, ± 2 simulation errors. A useful check lifts the upper line and keeps
    false alarms low."""
    layers = []
    for label, rows in results.groupby("statistic", sort=False):
        layers.append(Layer(styles.FRAME, x=[0, len(sizes) - 1], y=[0, 1]).on(str(label)))
        for flawed, colour, name in (
            (True, OTHER, "Model wrong: detections"),
            (False, NEUTRAL, "Model true: false alarms"),
        ):
            part = rows[rows["flawed"] == flawed].sort_values("n")
            at, rate, error = np.searchsorted(sizes, part["n"]), part["flagged"], 2 * part["error"]
            layers += [
                Layer(
                    Style("band", colour, name, opacity=0.2),
                    x=at,
                    y=(rate - error).clip(0, 1),
                    y2=(rate + error).clip(0, 1),
                ).on(str(label)),
                Layer(Style("line", colour, name, size=2.5, dashed=not flawed), x=at, y=rate).on(str(label)),
                Layer(Style("point", colour, name, size=40), x=at, y=rate).on(str(label)),
            ]
    return Figure(
        layers, "Sample size", "Share flagged", x_ticks=[f"{n:,}" for n in sizes], layout=Layout(300, columns=4)
    )
