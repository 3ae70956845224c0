"""Replicates as a file gives them, and how they pair with observed values."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import level_name
from ppc_core.limits import MAX_CELLS
from ppc_core.readers.draw_names import suggests_replicates

NO_LOG_LIKELIHOOD = "The log likelihood is not used."


@dataclass
class Found:
    """One variable's draws, as an array (draw, observation) for each chain. The `log_likelihood` has the same form.

    That, `y` and other columns of `data` are there if the file holds them.
    """

    variable: str
    chains: list[Array]
    notes: list[str] = field(default_factory=list)
    y: Array | None = None
    outcome: str = ""
    log_likelihood: list[Array] = field(default_factory=list)
    data: pd.DataFrame | None = None

    def drop_log_likelihood(self, reason: str) -> None:
        """The replicates can still be checked."""
        if self.log_likelihood:
            self.log_likelihood = []
            self.notes.append(f"{NO_LOG_LIKELIHOOD} {reason}")


def require_values(count: int, room: int = MAX_CELLS) -> None:
    """`room` is what the other files of the run have left of the limit."""
    if count > room:
        raise InputError(
            f"The draws hold more values than the limit of {MAX_CELLS:,}. Save fewer draws, or only the replicates."
        )


def order_by_label(names: pd.Index, y: Any, data: pd.DataFrame | None, notes: list[str]) -> Array | None:
    """Where each observation is among `names`, if the index of y or a column of `data` holds exactly those labels."""
    if np.shape(y) != (len(names),):
        return None
    labels = pd.Index([level_name(name) for name in names.tolist()])
    variable = labels[0].partition("[")[0]
    if suggests_replicates(variable):  # as in y_rep[Jan]
        labels = labels.str.removeprefix(f"{variable}[").str.removesuffix("]")
    counting = pd.RangeIndex(len(labels))
    # Names that only count say nothing: a column of ranks would hold them too.
    only_count = labels[0].isdigit() and any(set(labels.tolist()) == set(map(str, counting + at)) for at in (0, 1))
    if only_count or not labels.is_unique:
        return None
    holders = {"the index of y": y.index} if isinstance(y, pd.Series) else {}
    if isinstance(data, pd.DataFrame):
        holders |= {f"column {name}": column for name, column in data.items()}
    orders = {}
    for holder, values in holders.items():
        if level_name(next(iter(values))) in labels and values.is_unique and not values.hasnans:
            order = labels.get_indexer([level_name(value) for value in values])
            if np.array_equal(np.sort(order), counting):
                orders[holder] = order
    if not orders:
        return None
    holder, order = next(iter(orders.items()))
    if any(not np.array_equal(order, other) for other in orders.values()):
        raise InputError(f"The draws' labels are in different orders in {listing(orders)}. Keep just one of these.")
    notes.append(f"Paired the draws with y by the labels in {holder}.")
    return order


def pair_with_vector(found: Found, indexes: Array, y: Array, by_columns: bool) -> None:
    """Orders the elements of a matrix, whose `indexes` are (element, axis), to match a vector.

    The vector may run down the matrix's columns or along its rows. It runs as its program has it, `by_columns` or not,
    unless the other way at least halves the squared distance between y and the replicates' means.
    """
    orders = {True: np.lexsort(indexes.T), False: np.lexsort(indexes.T[::-1])}
    if not np.array_equal(orders[True], orders[False]):
        with np.errstate(all="ignore"):
            means = found.chains[0].mean(axis=0)
            distance = {way: np.nansum((means[order] - y) ** 2) for way, order in orders.items()}
        if distance[not by_columns] < distance[by_columns] / 2:
            by_columns = not by_columns
        way = "first" if by_columns else "last"
        found.notes.append(f"{found.variable} has several indexes; paired with y so that the {way} runs fastest.")
    if np.array_equal(orders[by_columns], np.arange(len(y))):
        return
    found.chains = [chain[:, orders[by_columns]] for chain in found.chains]
    found.log_likelihood = [chain[:, orders[by_columns]] for chain in found.log_likelihood]


def likeliest_observed(table: pd.DataFrame, y_rep: Array) -> str:
    """The column of numbers that is most like a replicate: in its sorted values, and in its distance from the means.

    Neither would do alone. Two columns may share a distribution, and a predictor may be nearer the means than y is.
    """
    with np.errstate(all="ignore"):
        means, quantiles = y_rep.mean(axis=0), np.sort(y_rep, axis=1).mean(axis=0)
        usual = np.abs(y_rep - means).mean()
        distances = {
            str(name): np.abs(np.sort(values) - quantiles).mean() + abs(np.abs(values - means).mean() - usual)
            for name, values in zip(table, table.to_numpy(float, na_value=np.nan).T, strict=True)
        }
    return min(distances, key=lambda name: np.nan_to_num(distances[name], nan=np.inf))
