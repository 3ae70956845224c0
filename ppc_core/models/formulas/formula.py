"""What a model formula says: its outcome, how that was observed, and its terms, offsets and groups."""

from dataclasses import dataclass

from ppc_core.errors import InputError, require
from ppc_core.language.arguments import bind
from ppc_core.language.evaluation import FACTOR, unknown
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import Node, parse
from ppc_core.models.formulas.expansion import Interaction, expand, summands

ADDITIONS = {  # for each argument, the field of `Formula` that it fills
    "trials": {"x": "trials"},
    "se": {"x": "standard_errors"},
    "cens": {"x": "censoring"},
    "trunc": {"lb": "lower", "ub": "upper"},
}
BASES = ("poly", "bs", "ns")
PAST = ("lag", "past_sum")
SPECIALS = ("offset", "s", "ar")  # each stands by itself, and has no coefficient of its own
CALLS = [*SPECIALS, *BASES, *PAST, *ADDITIONS, "cbind", "prop", "c", *FACTOR, *FUNCTIONS]
BARS = ("|", "||")
# What people bring from other programs, and how it is written here.
ELSEWHERE = {
    "Surv": "time | cens(1 - event) ~ …",
    "censored": "y | cens(column) ~ …",
    "truncated": "y | trunc(lb = 1) ~ …",
    "ln": "log(x)",
    "pow": "x^2",
    "te": "s(x) + s(z)",
    "t2": "s(x) + s(z)",
    "gp": "s(x)",
    "rcs": "ns(x, df = 4)",
    "spline": "s(x)",
    "arma": "ar(p = 1)",
    "shift": "lag(x)",
    "cumsum": "past_sum(x)",
}


@dataclass(frozen=True)
class Grouping:
    """(terms | factors): the effects of the terms vary between the combinations of the factors."""

    terms: tuple[Interaction, ...]
    factors: Interaction
    is_correlated: bool


@dataclass(frozen=True)
class Predictors:
    """The right side of a formula. A nonlinear one is only its `curve`."""

    terms: tuple[Interaction, ...] = ()
    offsets: tuple[Node, ...] = ()
    groupings: tuple[Grouping, ...] = ()
    smooths: tuple[Node, ...] = ()
    autoregression: Node | None = None
    curve: Node | None = None

    @property
    def names(self) -> list[str]:
        """The columns of its terms and groups, and all names in its curve."""
        terms = [*self.terms, *(term for each in self.groupings for term in (*each.terms, each.factors))]
        variables = [*(variable for term in terms for variable in term), *filter(None, [self.curve])]
        return [name for variable in variables for name in variable.names()]

    @property
    def is_curved(self) -> bool:
        has_basis = any(variable.is_call(*BASES) for term in self.terms for variable in term)
        return bool(has_basis or self.smooths or self.curve)

    @property
    def known(self) -> list[Node]:
        """What enters without a coefficient."""
        return [*self.offsets, *filter(None, [self.autoregression])]

    @classmethod
    def of(cls, tree: Node) -> "Predictors":
        terms, has_intercept = expand(tree)
        for term in terms:
            if len(term) > 1 and (special := next(filter(_is_special, term), None)):
                raise InputError(f"{special.source} cannot be part of an interaction. Add it by itself.")
        specials = [term[0] for term in terms if _is_special(term[0])]
        plain = [term for term in terms if not _is_special(term[0])]
        smooths = tuple(each for each in specials if each.is_call("s"))
        # A smooth's straight line is not penalised, so it is an ordinary term.
        lines = dict.fromkeys((smooth_arguments(each)["x"],) for each in smooths)
        plain += [line for line in lines if line not in plain]
        series = [each for each in specials if each.is_call("ar")]
        if len(series) > 1:
            raise InputError("A formula takes one ar() term. For a longer memory, write ar(p = 2).")
        return cls(
            ((), *plain) if has_intercept else tuple(plain),
            tuple(bind(each, ("x",))["x"] for each in specials if each.is_call("offset")),
            tuple(grouping for each in specials if each.is_operator(*BARS) for grouping in _groupings(each)),
            smooths,
            series[0] if series else None,
        )


@dataclass(frozen=True)
class Formula:
    outcome: Node
    predictors: Predictors
    trials: Node | None = None
    failures: Node | None = None  # the second part of cbind
    standard_errors: Node | None = None
    censoring: Node | None = None
    lower: Node | None = None
    upper: Node | None = None

    @property
    def known_columns(self) -> list[str]:
        """Those that enter the model without a coefficient."""
        additions = self.trials, self.standard_errors, self.censoring, self.lower, self.upper
        return [name for node in (*additions, *self.predictors.known) if node for name in node.names()]

    @classmethod
    def parse(cls, text: str, nonlinear: bool = False) -> "Formula":
        return cls.of(*sides(text), nonlinear)

    @classmethod
    def left_of(cls, text: str) -> "Formula":
        """With only an intercept on the right."""
        return cls.of(sides(text)[0], parse("1"))

    @classmethod
    def of(cls, left: Node, right: Node, nonlinear: bool = False) -> "Formula":
        outcome, known = _left_side(left)
        if not outcome.names():
            raise InputError(f"The outcome, {outcome.source}, must be a column.")
        predictors = Predictors(curve=right) if nonlinear else Predictors.of(right)
        for part in (outcome, known.get("failures")):
            if part and part.is_name and part.value in present_names(right):
                raise InputError(
                    f"{part.value} is the outcome, so it cannot be a predictor too. For its value in the row before, "
                    f"write lag({part.source})."
                )
        return cls(outcome, predictors, **known)


def sides(text: str) -> tuple[Node, Node]:
    tree = parse(text).unquoted()
    if not tree.is_operator("~") or sum(node.is_operator("~") for node in tree.walk()) > 1:
        raise InputError(f"“{text}” is no formula. Write outcome ~ predictors, such as y ~ x, or y ~ 1 for none.")
    require_known_calls(tree)
    left, right = tree.children
    if right.is_operator(*BARS) and not text.rstrip().endswith(f"{right.source})"):
        raise InputError(f"Put a varying effect in brackets, as in y ~ x + (1 | group), not {right.source}.")
    return left, right


def right_side(text: str, parameter: str) -> Node:
    """The formula of a parameter beside the mean: "x", "~ x", or as in brms, "sigma ~ x"."""
    require(text, str, f'{parameter} takes a formula such as "x"')
    tree = parse(text.strip().removeprefix("~")).unquoted()
    require_known_calls(tree)
    return tree.children[1] if tree.is_operator("~") else tree


def require_known_calls(tree: Node) -> None:
    for node in tree.walk():
        if node.kind == "call" and node.value in ELSEWHERE:
            raise InputError(f"There is no function “{node.value}” here. Write {ELSEWHERE[node.value]}")
        if node.kind == "call" and node.value not in CALLS:
            raise unknown("function", node.value, CALLS)


def present_names(node: Node) -> list[str]:
    """Those whose value in the same row is used."""
    if node.is_call(*PAST):
        return []
    return [node.value] if node.is_name else [name for child in node.children for name in present_names(child)]


def ar_arguments(call: Node) -> dict[str, Node]:
    given = bind(call, ("time", "by", "p", "cov"), required=0)
    if "time" in given and given["time"].kind == "number":  # ar(2), as people say it
        given = {"p": given.pop("time")} | given
    return given


def smooth_arguments(call: Node) -> dict[str, Node]:
    if len([each for each in call.children if each.kind != "argument"]) > 1:
        raise InputError(f"A smooth takes one column, as in s(x) or s(x, k = 20), not {call.source}.")
    return bind(call, ("x", "k"))


def _left_side(left: Node) -> tuple[Node, dict[str, Node]]:
    """The outcome, and the other fields of `Formula` that the left side gives."""
    if left.is_call("cbind", "prop") and len(left.children) == 2:
        successes, other = left.children
        if left.value == "prop":
            return successes, {"trials": other}
        return successes, {"trials": Node("operator", "+", left.children, left.source), "failures": other}
    if not left.is_operator("|"):
        return left, {}
    outcome, additions = left.children
    known: dict[str, Node] = {}
    for added, call in summands(additions):
        if not added or not call.is_call(*ADDITIONS) or not call.children:
            raise InputError(
                "After the outcome, write | trials(column), | se(column), | cens(column) or | trunc(lb = 1), and join "
                f"several with +. Not {call.source}."
            )
        fields = ADDITIONS[call.value]
        known |= {fields[argument]: value for argument, value in bind(call, list(fields), required=0).items()}
    return outcome, known


def _is_special(variable: Node) -> bool:
    return variable.is_operator(*BARS) or variable.is_call(*SPECIALS)


def _groupings(bar: Node) -> list[Grouping]:
    """(1 | a/b) is (1 | a) + (1 | a:b)."""
    effects, groups = bar.children
    terms, has_intercept = expand(effects)
    if special := next((variable for term in terms for variable in term if _is_special(variable)), None):
        raise InputError(f"{special.source} cannot vary between groups. Take it out of ({bar.source}).")
    if not terms and not has_intercept:
        raise InputError(f"({bar.source}) has no effect to vary. Write (1 | group) or (0 + x | group).")
    if not all(node.is_name or node.is_operator(":", "/", "+") or node.is_call(*FACTOR) for node in groups.walk()):
        raise InputError(f"A group is a column, or columns as in a/b or a:b, not {groups.source}.")
    varying = ((), *terms) if has_intercept else tuple(terms)
    return [Grouping(varying, factors, bar.value == "|") for factors in expand(groups)[0]]
