"""A model's formulas and the rows that they use, as R's model.frame gives them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing, require
from ppc_core.formatting import counted
from ppc_core.language.categories import Categories
from ppc_core.language.evaluation import PI, Scope, unknown
from ppc_core.language.syntax import Node, name_node, parse
from ppc_core.lazy import lazy
from ppc_core.models.family import Role
from ppc_core.models.formulas.bases import whole_argument
from ppc_core.models.formulas.columns import label
from ppc_core.models.formulas.formula import PAST, Formula, Predictors, ar_arguments, right_side, sides
from ppc_core.models.formulas.lags import Lag, earlier_rows, series_of, shifted_columns, with_lag_columns
from ppc_core.models.identifiers import is_named_like_id
from ppc_core.models.restating import restated_columns
from ppc_core.models.rows import MOST_COLUMNS, Rows, named_rows

ARGUMENT_NAMES = {Role.SPREAD: "sigma", Role.ZERO_SHARE: "zero_share"}
MOST_AR_LAGS = 24


class ModelFrame:
    """`data` has the rows used, with a column for each lag. Call it with NumPy's floating-point warnings off.

    `subset` filters the table first. Of the rest, only rows in the mask `only` are used, but all can be earlier ones.
    """

    def __init__(
        self,
        formula: str,
        others: Mapping[Role, str],
        whole: pd.DataFrame,
        subset: str | None,
        only: Array | None,
        nonlinear: bool,
    ) -> None:
        table, unit, sheet = named_rows(whole)
        left, right = sides(formula)
        outcome = Formula.left_of(formula).outcome
        trees = {Role.MEAN: right} | {role: right_side(text, ARGUMENT_NAMES[role]) for role, text in others.items()}
        _require_columns([left, *(tree for tree in trees.values() if not (nonlinear and tree is right))], table)
        self.notes: list[str] = []
        in_subset = self._in_subset(subset, table, Formula.left_of(formula))
        self.table = table = table[in_subset].copy() if subset else table
        if not nonlinear:
            trees = {role: self._without_dot(tree, left, outcome) for role, tree in trees.items()}
        self.lags: dict[str, Lag] = {}
        trees = {role: with_lag_columns(tree, table, self.lags) for role, tree in trees.items()}
        self.formula = Formula.of(left, trees.pop(Role.MEAN), nonlinear)
        self.others = {role: Predictors.of(tree) for role, tree in trees.items()}
        self._require_plain_others()
        named = [*outcome.names(), *self.predictors, *self.formula.known_columns]
        named += [name for right in self.others.values() for node in right.known for name in node.names()]
        self.columns = [name for name in dict.fromkeys(named) if name in table]
        self._find_shifted_columns(outcome)
        self._note_series_across_groups()
        self.in_table, missing = self._usable(None if only is None else _mask(only, len(whole))[in_subset])
        self.data = table[self.in_table]
        self.used = np.zeros(len(whole), bool)
        self.used[np.flatnonzero(in_subset)[self.in_table]] = True
        sample = self.data.drop(columns=outcome.names()[0]).iloc[:, :MOST_COLUMNS]
        self.rows = Rows(whole.index[self.used], sample, table.index[missing].tolist(), unit, sheet)

    @property
    def right_sides(self) -> list[Predictors]:
        return [self.formula.predictors, *self.others.values()]

    @property
    def predictors(self) -> list[str]:
        return [name for right in self.right_sides for name in right.names]

    @lazy
    def past(self) -> dict[str, Lag]:
        """The lags that follow from the outcome, each after those that it is built on."""
        found: dict[str, Lag] = {}
        for name, lag in self.lags.items():
            if {self.formula.outcome.names()[0], *found}.intersection(lag.argument.names()):
                found[name] = lag
        return found

    def among_used(self, earlier: Array) -> Array:
        """From a row of the table for each of its rows, or −1, to the like among the rows used."""
        places = np.append(np.where(self.in_table, self.in_table.cumsum() - 1, -1), -1)
        return places[earlier[self.in_table]]

    @property
    def starts_stationary(self) -> bool:
        call = self.formula.predictors.autoregression
        given = ar_arguments(call) if call else {}
        return "cov" in given and bool(Scope(self.table).constant(given["cov"]))

    def autoregression(self) -> Array | None:
        """For each lag of ar(), the earlier row of each."""
        call, scope = self.formula.predictors.autoregression, Scope(self.table)
        if call is None:
            return None
        given = ar_arguments(call)
        series, times = series_of(given, self.table), scope.numbers(given["time"])[0] if "time" in given else None
        if times is not None and pd.DataFrame({"series": series, "time": times})[self.in_table].duplicated().any():
            raise InputError(f"In {call.source}, some rows of a series share their time. Name the series with by =.")
        lags = range(1, whole_argument(given, "p", 1, scope, most=MOST_AR_LAGS) + 1)
        return np.array([self.among_used(earlier_rows(series, steps, times)) for steps in lags])

    def _in_subset(self, subset: str | None, table: pd.DataFrame, left: Formula) -> Array:
        if not subset:
            return np.ones(len(table), bool)
        require(subset, str, 'subset takes a condition as text, such as "x > 0"')
        tree, outcome, is_truncated = parse(subset).unquoted(), left.outcome, left.lower or left.upper
        if "y" not in table:
            tree = tree.rewritten(lambda node: outcome if node.is_name and node.value == "y" else node)
        holds = Scope(table).numbers(tree)
        if holds.shape != (1, len(table)) or not np.isin(np.nan_to_num(holds), (0, 1)).all():
            raise InputError(f"The subset {subset} must be a condition on each row, such as x > 0.")
        kept = holds[0] == 1
        if not kept.any():
            raise InputError(f"No row meets the subset {subset}.")
        self.notes.append(f"The subset {subset} keeps {kept.sum():,} of {len(kept):,} rows.")
        if outcome.names()[0] in tree.names() and not is_truncated:
            self.notes.append("Replicates are not held to that condition; trunc() would do that.")
        return kept

    def _without_dot(self, tree: Node, left: Node, outcome: Node) -> Node:
        """`.` is every column that has no other part in the formula, and that does not just restate the outcome."""
        if not any(node.kind == "dot" for node in tree.walk()):
            return tree
        right, table = Predictors.of(tree), self.table
        apart = [left, *right.known, *(factor for each in right.groupings for factor in each.factors)]
        others = table.drop(columns=list({name for node in apart for name in node.names()}), errors="ignore")
        y = Scope(table).value(outcome)
        y = np.where(y.codes < 0, np.nan, y.codes) if isinstance(y, Categories) else Scope(table).numbers(outcome)[0]
        restated = restated_columns(y[np.isfinite(y)], others[np.isfinite(y)]) if np.isfinite(y).any() else {}
        left_out = [name for name in others if name in restated or (others[name].is_unique and is_named_like_id(name))]
        if left_out:
            self.notes.append(f"“.” leaves out what only names the rows or restates the outcome: {listing(left_out)}.")
        names = [name_node(name) for name in others if name not in left_out]
        if not names:
            raise InputError("“.” stands for the other columns, but there are none. Write y ~ 1.")
        every = Node("operator", "+", tuple(names), ".")
        return tree.rewritten(lambda node: every if node.kind == "dot" else node)

    def _require_plain_others(self) -> None:
        for role, right in self.others.items():
            if set(right.names) & set(self.formula.outcome.names()):
                raise InputError(f"{ARGUMENT_NAMES[role]} cannot depend on the outcome. Name a predictor or a group.")
            if right.autoregression:
                raise InputError(f"ar() belongs in the main formula, not in {ARGUMENT_NAMES[role]}.")

    def _find_shifted_columns(self, outcome: Node) -> None:
        """A predictor that is the outcome shifted becomes its lag. Any other such column is `shifted`."""
        names = [name for name in self.table if name not in self.lags and name not in outcome.names()]
        self.shifted: dict[str, Lag] = {}
        for form in dict.fromkeys([outcome, name_node(outcome.names()[0])]):
            self.shifted = shifted_columns(self.table, form, names) | self.shifted
        in_use = {*self.columns, *(name for lag in self.lags.values() for name in lag.argument.names())}
        for name in [name for name, lag in self.shifted.items() if name in in_use]:
            lag = self.shifted.pop(name)
            self.lags = {name: lag} | self.lags
            shift = f"{counted(abs(lag.steps), 'row')} {'up' if lag.steps > 0 else 'down'}"
            self.notes.append(
                f"{name} is {label(lag.argument)} {shift}, so it is taken as its lag. Replicates follow their own past."
            )

    def _note_series_across_groups(self) -> None:
        right, call = self.formula.predictors, self.formula.predictors.autoregression
        is_one_series = any(not lag.series.any() for name, lag in self.past.items() if name.startswith(PAST))
        if right.groupings and (is_one_series or (call and "by" not in ar_arguments(call))):
            group = right.groupings[0].factors[0].source
            self.notes.append(f"All rows are taken as one series. If each {group} has its own, add by = {group}.")

    def _usable(self, only: Array | None) -> tuple[Array, Array]:
        """Masks of the table's rows: those used, and those left out for a missing value."""
        lags = [name for name in self.columns if name in self.lags]
        present = [name for name in self.columns if name not in self.lags]
        is_complete, has_past = (self.table[names].notna().to_numpy().all(axis=1) for names in (present, lags))
        is_used = is_complete & has_past if only is None else is_complete & has_past & only
        if not is_used.any():
            raise InputError(f"No row has a value in each of: {listing(self.columns)}.")
        if starts := int(np.sum(is_complete & ~has_past)):
            serve = (
                "1 row has no earlier value, and only starts"
                if starts == 1
                else f"{starts:,} rows have no earlier value, and only start"
            )
            self.notes.append(f"{serve} the series.")
        return is_used, ~is_complete if only is None else ~is_complete & only


def _require_columns(trees: Sequence[Node], table: pd.DataFrame) -> None:
    for name in (name for tree in trees for name in tree.names()):
        if name not in table and name != PI.value:
            is_arithmetic = any(
                node.is_operator("/", "^") or node.is_call("exp") for tree in trees for node in tree.walk()
            )
            hint = (
                " If it is a parameter of a curve, make the formula nonlinear (on a page, under Options)."
                if is_arithmetic
                else ""
            )
            raise InputError(f"{unknown('column', name, list(table))}{hint}")


def _mask(only: Array, rows: int) -> Array:
    mask = np.asarray(only)
    if mask.dtype != bool or mask.shape != (rows,):
        raise InputError(f"only takes True or False for each of the {rows:,} rows.")
    return mask
