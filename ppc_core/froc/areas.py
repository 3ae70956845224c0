"""Areas under the AFROC curve, compared."""

from itertools import combinations

import numpy as np
import pandas as pd

from ppc_core.errors import InputError
from ppc_core.fitting import Fit, require_fit
from ppc_core.froc.model import Froc


def froc_model(fit: Fit) -> Froc:
    require_fit(fit)
    if not isinstance(fit.model, Froc):
        raise InputError("This needs the fit of a FROC model. For a regression, check the statistic chi_square(y).")
    return fit.model


def auc_draws(fit: Fit, axis: str = "modality") -> pd.DataFrame:
    """A column for each "modality" or "reader", averaged over the other; or for each "pair" of them."""
    study, auc = froc_model(fit).study, fit.draws["auc"]
    if axis == "modality":
        return pd.DataFrame(auc.mean(axis=2), columns=[f"Modality {name}" for name in study.modalities])
    if axis == "reader":
        return pd.DataFrame(auc.mean(axis=1), columns=[f"Reader {name}" for name in study.readers])
    if axis != "pair":
        raise InputError(f"axis is “{axis}”; choose modality, reader or pair.")
    return pd.DataFrame(auc.reshape(len(auc), -1), columns=[study.cell_name(*at) for at in np.ndindex(auc.shape[1:])])


def auc_differences(fit: Fit, axis: str = "modality") -> pd.DataFrame:
    """A − B for every two modalities or readers. Counts ignore that they saw the same cases."""
    rows = []
    for (first, a), (second, b) in combinations(auc_draws(fit, axis).items(), 2):
        gap = a.to_numpy() - b.to_numpy()
        rows.append((first, second, gap.mean(), *np.quantile(gap, [0.05, 0.95]), np.mean(gap > 0)))
    return pd.DataFrame(rows, columns=["A", "B", "difference", "5%", "95%", "Pr(A > B)"])
