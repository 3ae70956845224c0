"""Statistics as R expressions in `y`, one data set, and `draw`, the number of its parameter draw."""

from collections.abc import Callable

import numpy as np

from ppc_core.checks.expressions import CENSORED, DEVIATION, MODEL_TERMS, SUMMED, DataColumns, is_outcome
from ppc_core.export.brms.table import NotInR, RTable, number
from ppc_core.language.arguments import bind
from ppc_core.language.categories import Categories, level_name
from ppc_core.language.evaluation import FACTOR, PI
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import COMPARISONS, INFIX, PREFIX, Node
from ppc_core.replicates import Replicates

# The functions that R lacks, or means otherwise.
HELPERS = {
    "value_range": "function(x) max(x) - min(x)",
    "skewness": "function(x) mean((x - mean(x))^3) / mean((x - mean(x))^2)^1.5",
    "kurtosis": "function(x) mean((x - mean(x))^4) / mean((x - mean(x))^2)^2 - 3",
    "bimodality": "function(x) 1 / (kurtosis(x) + 3 - skewness(x)^2)",
    "autocorrelation": "function(x, lag = 1) acf(as.numeric(x), lag, plot = FALSE)$acf[lag + 1]",
    "switches": "function(x) sum(diff(x) != 0)",
    "longest_run": "function(x) max(rle(x)$lengths)",
    "group_means": "function(x, by) as.vector(tapply(x, factor(by), mean))",
    "group_sds": "function(x, by) as.vector(na.omit(tapply(x, factor(by), sd)))",
    "between_share": "function(x, by) sum((ave(x + 0, by) - mean(x))[!is.na(by)]^2) / sum((x - mean(x))^2)",
    "group_slopes": "function(y, x, by) {\n"
    "  slope <- function(rows) cov(x[rows], y[rows]) / var(x[rows])\n"
    "  Filter(is.finite, sapply(split(seq_along(y), factor(by)), slope))\n"
    "}",
    "sort_along": "function(x, by = x) x[order(by)]",
    "center": "function(x) x - mean(x)",
    "standardise": "function(x) (x - mean(x)) / sd(x)",
}
NEEDS = {"bimodality": ("skewness", "kurtosis")}
RENAMED = {
    **{"range": "value_range", "sort": "sort_along", "scale": "standardise", "I": "identity"},
    **{"logit": "qlogis", "inv_logit": "plogis", "Phi": "pnorm"},
}
MAKE_GROUPS = (*FACTOR, "ntile", "interaction")
TERMS = {  # a value for each observation
    "expected": "expected(y, draw)",
    "residual": "residual(y, draw)",
    "chi_square": "(residual(y, draw)^2)",
    "freeman_tukey": "((sqrt(y) - sqrt(expected(y, draw)))^2)",
    CENSORED: "censored(y)",
    DEVIATION: "(y - fitted_means)",
}


def operation(node: Node, translate: Callable[[Node], str]) -> str:
    """An operator between its translated operands, in brackets where it binds as tightly as theirs or more."""

    def operand(child: Node, is_first: bool) -> str:
        if child.kind != "operator" or child.value == "[":
            return translate(child)
        is_chain = is_first and len(child.children) > 1 and node.value != "^"
        is_safe = _binding(child) > _binding(node) or (is_chain and _binding(child) == _binding(node))
        is_safe = is_safe and not (node.value in COMPARISONS and child.value in COMPARISONS)
        return translate(child) if is_safe else f"({translate(child)})"

    operands = [operand(child, at == 0) for at, child in enumerate(node.children)]
    if len(operands) == 1:
        return node.value + operands[0]
    return {"^": "^", "||": " | "}.get(node.value, f" {node.value} ").join(operands)


def _binding(node: Node) -> int:
    return (PREFIX if len(node.children) == 1 else INFIX)[node.value]


def arguments_of(call: Node) -> list[Node]:
    """In the order of their places."""
    function = FUNCTIONS[call.value]
    return list(bind(call, function.names, len(function.names) - function.optional).values())


class RStatistics:
    """`used` are the functions that the translations so far call. `no_moments` says why there are no residuals."""

    def __init__(self, replicates: Replicates, table: RTable, no_moments: str) -> None:
        self.design, self.columns = replicates.design, DataColumns(replicates)
        self.table, self.no_moments = table, no_moments
        self.used: set[str] = set()

    def helpers(self) -> list[str]:
        needed = self.used.union(*(NEEDS.get(name, ()) for name in self.used))
        return [f"{name} <- {definition}" for name, definition in HELPERS.items() if name in needed]

    def code(self, node: Node) -> str:
        if is_outcome(node, self.design.name):
            return "y"
        if node.kind == "number":
            return number(node.value)
        if node == PI and PI.value not in self.design.data:
            return "pi"
        if node.is_name and node.value in self.columns.restated:
            raise NotInR(f"{node.value} would have to be computed again from each replicate")
        if node.is_name or node.is_call(*MAKE_GROUPS):
            return f"data${self._column(node)}"
        if node.is_call(*MODEL_TERMS, CENSORED, DEVIATION):
            return self._terms(node)
        if node.kind == "call":
            name = RENAMED.get(node.value, node.value)
            self.used.add(name)
            return f"{name}({', '.join(map(self.code, arguments_of(node)))})"
        if node.is_operator("["):
            whole, index = node.children
            code = self.code(whole)
            return f"{f'({code})' if whole.kind == 'operator' else code}[{self._index(index)}]"
        if node.is_operator(*COMPARISONS) and any(map(self._is_label, node.children)):
            return self._comparison(node)
        return operation(node, self.code)

    def _is_label(self, node: Node) -> bool:
        return not self.columns.uses_outcome(node) and not isinstance(self.columns.value(node), np.ndarray)

    def _column(self, node: Node) -> str:
        """One that is computed here, in place of in R."""
        if self.columns.uses_outcome(node):
            raise NotInR(f"{node.source} makes groups of the outcome")
        value = self.columns.value(node)
        values = value if isinstance(value, Categories) else value[0]
        if len(values.codes if isinstance(values, Categories) else values) != len(self.design.data):
            raise NotInR(f"{node.source} is of only some rows")
        return self.table.add(node.value if node.is_name else node.source, values)

    def _comparison(self, node: Node) -> str:
        """With a label, or with a date."""
        subject, given = node.children
        if subject.kind in ("text", "number"):
            subject, given = given, subject
        level = level_name(given.value)
        if self.columns.uses_outcome(subject):
            if given.kind != "text" or level not in self.design.levels:
                raise NotInR(f"{node.source} compares the outcome with a date")
            code = self.design.levels.index(level) + self.design.kind.has_categories
            return f"{self.code(subject)} {node.value} {code}"
        if subject.is_name and self._is_label(subject) and node.is_operator("==", "!="):
            column = self._column(subject)
            return f'data${column} {node.value} "{self.table.label(column, level)}"'
        return f"data${self._column(node)} == 1"

    def _index(self, node: Node) -> str:
        """A position, or a condition. As here, rows for which that is missing are left out."""
        code = self.code(node)
        if self.columns.uses_outcome(node):
            return f"which(as.logical({code}))"
        value = self.columns.value(node)
        if value.size == 1 or (value.dtype == bool and node.is_operator(*COMPARISONS, "&", "|", "!")):
            return code
        return f"which(as.logical({code}))"

    def _terms(self, call: Node) -> str:
        if call.value not in TERMS:
            raise NotInR("it needs the log likelihood of each replicate, which brms gives only for the data")
        if call.value in MODEL_TERMS and self.no_moments:
            raise NotInR(self.no_moments)
        self.used.add(call.value)
        code, (argument,) = TERMS[call.value], call.children
        if argument.is_operator("["):
            code = f"{code}[{self._index(argument.children[1])}]"
        elif call.value in SUMMED:
            code = code[1:-1]  # its brackets are needless inside those of sum()
        return f"sum({code})" if call.value in SUMMED else code
