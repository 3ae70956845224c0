"""Models ranked by how well they predict."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ppc_core.checks.leave_one_out import Loo
from ppc_core.checks.pareto import reliable_k
from ppc_core.formatting import sentences
from ppc_core.plots import figure as styles
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OTHER, Figure, Layer, Plot
from ppc_core.plots.summaries import count_beyond, shown_note

MOST_POINTS = 300


@Plot
def differences(ranking: pd.DataFrame) -> Figure:
    """Each model's distance from the best, ± 2 standard errors. A bar that reaches 0 is not clearly worse."""
    at, gap, error = np.arange(len(ranking)), ranking["difference"], 2 * ranking["difference se"]
    layers = [
        Layer(styles.GUIDE, x=0, y=[-0.5, len(at) - 0.5]),
        Layer(Style("segment", OTHER, size=3), x=gap - error, x2=gap + error, y=at, y2=at),
        Layer(Style("point", OTHER, size=110), x=gap, y=at),
    ]
    return Figure(layers, "Difference in elpd", y_ticks=list(ranking.index), layout=Layout(height=230))


@Plot
def pareto_k(scores: Mapping[str, Loo]) -> Figure:
    """Each dot is an observation. Beyond the line, it sways the fit so much that its leave-one-out score is
    unreliable."""
    first = next(iter(scores.values()))
    layers = [Layer(styles.GUIDE, x=reliable_k(first.draws), y=[-0.5, len(scores) - 0.5])]
    for at, score in enumerate(scores.values()):
        highest = np.sort(score.pareto_k[np.isfinite(score.pareto_k)])[-MOST_POINTS:]
        jitter = np.random.default_rng(at).uniform(-0.25, 0.25, len(highest))
        layers.append(Layer(Style("point", NEUTRAL, opacity=0.6, size=25), x=highest, y=at + jitter))
    infinite = np.concatenate([score.pareto_k == np.inf for score in scores.values()])
    thinned = shown_note(MOST_POINTS, len(first.y)).replace("Showing", "Showing the highest")
    note = sentences(thinned, count_beyond(infinite, "values"))
    return Figure(layers, "Pareto k", note=note, y_ticks=list(scores), layout=Layout(height=230))
