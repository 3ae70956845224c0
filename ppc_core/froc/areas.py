"""Areas under the AFROC curve: the model's, the observed ones, and their differences."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.errors import InputError
from ppc_core.fitting import Fit
from ppc_core.froc.model import Froc, froc_model
from ppc_core.froc.study import FrocStudy
from ppc_core.streams import Stream, stream

MOST_PAIRED = 40  # more modalities or readers than this are each compared with the first alone
CHANCE = "Pr(A > B)"
INTERVAL = {"5%": 0.05, "95%": 0.95}


def observed_points(model: Froc) -> tuple[Array, Array]:
    """False alarms per lesion or image, and the share of lesions found, from the surest level down."""
    study = model.study
    return np.cumsum(study.false_alarms[::-1], axis=0) / model.exposure, np.cumsum(
        study.hits[::-1], axis=0
    ) / study.n_lesions


def observed_areas(model: Froc) -> Array:
    """(modality, reader): under straight lines from (0, 0) through the observed points to (1, 1)."""
    false_alarms, found = observed_points(model)
    x, y = (
        np.pad(each, ((1, 1), (0, 0), (0, 0)), constant_values=(0, 1)) for each in (-np.expm1(-false_alarms), found)
    )
    return np.trapezoid(y, x, axis=0)


def _averaged(areas: Array, study: FrocStudy, axis: str) -> pd.DataFrame:
    if axis == "modality":
        return pd.DataFrame(areas.mean(axis=2), columns=[f"Modality {name}" for name in study.modalities])
    if axis == "reader":
        return pd.DataFrame(areas.mean(axis=1), columns=[f"Reader {name}" for name in study.readers])
    if axis != "pair":
        raise InputError(f"axis is “{axis}”; choose modality, reader or pair.")
    names = [study.cell_name(*at) for at in np.ndindex(areas.shape[1:])]
    return pd.DataFrame(areas.reshape(len(areas), -1), columns=names)


def auc_draws(fit: Fit, axis: str = "modality", new_reader: bool = False, extrapolate: bool = True) -> pd.DataFrame:
    """A column for each "modality" or "reader", averaged over the other; or for each "pair" of them."""
    model, draws = froc_model(fit), fit.draws
    if new_reader and axis != "modality":
        raise InputError("For a new reader, only the modalities can be compared.")
    rng, areas = stream(Stream.NEW_GROUPS, fit.seed), np.empty_like(draws["auc"])
    for part in in_parts(len(areas), areas[0].size):
        some = {name: values[part] for name, values in draws.items()}
        if new_reader:
            some = model.redraw_groups(some, rng)
        is_whole = extrapolate or not model.kind.extrapolates
        areas[part] = some["auc"] if is_whole else model.kind.marked_area(model.thresholds_of(some), some)
    return _averaged(areas[:, :, :1] if new_reader else areas, model.study, axis)


def observed_auc(fit: Fit, axis: str = "modality") -> pd.Series:
    model = froc_model(fit)
    return _averaged(observed_areas(model)[None], model.study, axis).iloc[0]


def auc_table(fit: Fit, axis: str = "modality", extrapolate: bool = True) -> pd.DataFrame:
    """Each area's posterior mean and middle 90%, beside the observed area."""
    draws = auc_draws(fit, axis, extrapolate=extrapolate)
    interval = {name: draws.quantile(share) for name, share in INTERVAL.items()}
    return pd.DataFrame({"AUC": draws.mean(), **interval, "observed": observed_auc(fit, axis)})


def auc_differences(
    fit: Fit, axis: str = "modality", new_reader: bool = False, extrapolate: bool = True
) -> pd.DataFrame:
    """A − B for every two modalities or readers. Counts ignore that they saw the same cases.

    It is for the study's own readers, or for one `new_reader`. Without `extrapolate`, each curve stops at the least
    sure marks and goes straight on to (1, 1).
    """
    areas, observed = auc_draws(fit, axis, new_reader, extrapolate), observed_auc(fit, axis)
    names = list(areas)
    pairs = list(combinations(names, 2)) if len(names) <= MOST_PAIRED else [(names[0], name) for name in names[1:]]
    first, second = [a for a, _ in pairs], [b for _, b in pairs]
    summaries = np.empty((2 + len(INTERVAL), len(pairs)))
    for part in in_parts(len(pairs), len(areas)):
        gaps = areas[first[part]].to_numpy() - areas[second[part]].to_numpy()
        summaries[:, part] = gaps.mean(axis=0), *np.quantile(gaps, [*INTERVAL.values()], axis=0), np.mean(gaps > 0, 0)
    seen = observed[first].to_numpy() - observed[second].to_numpy()
    columns = dict(zip(("difference", *INTERVAL, CHANCE), summaries, strict=True))
    return pd.DataFrame({"A": first, "B": second, **columns, "observed": seen})


def is_clear(differences: pd.DataFrame) -> pd.Series:
    return (differences["5%"] > 0) | (differences["95%"] < 0)


@dataclass(frozen=True, eq=False)
class Areas:
    """What the page and the report say about the areas. Nothing that compares them rests on an extrapolation."""

    whole: pd.DataFrame
    marked: pd.DataFrame | None  # without the curve beyond the data, where the model has one
    differences: dict[str, pd.DataFrame]  # by whom they hold for

    @classmethod
    def of(cls, fit: Fit, axis: str) -> "Areas":
        model = froc_model(fit)
        compared = "reader" if axis == "reader" else "modality"
        whom = "in these modalities" if axis == "reader" else "for these readers"
        differences = {whom: auc_differences(fit, compared, extrapolate=False)}
        if model.thresholds == "pooled" and compared == "modality":
            differences["for a new reader"] = auc_differences(fit, new_reader=True, extrapolate=False)
        marked = auc_table(fit, axis, extrapolate=False) if model.kind.extrapolates else None
        return cls(auc_table(fit, axis), marked, {whom: table for whom, table in differences.items() if len(table)})

    @property
    def conclusion(self) -> str:
        return " ".join(_conclusion(whom, table) for whom, table in self.differences.items())


def _conclusion(whom: str, differences: pd.DataFrame) -> str:
    clear = differences[is_clear(differences)]
    if clear.empty:
        return f"No difference is clear {whom}."
    largest = clear.loc[clear["difference"].abs().idxmax()]
    better, worse = (largest["A"], largest["B"]) if largest["difference"] > 0 else (largest["B"], largest["A"])
    lead = f"{better} lies {abs(largest['difference']):.3f} above {worse}"
    if len(differences) == 1:
        return f"{lead} {whom}."
    count = f"{len(clear):,} of {len(differences):,} differences {'is' if len(clear) == 1 else 'are'} clear"
    return f"{whom.capitalize()}, {count}{': ' if len(clear) == 1 else '; the largest: '}{lead}."
