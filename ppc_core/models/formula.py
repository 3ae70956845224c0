"""What a model formula says: its outcome, terms, offsets and groups."""

from dataclasses import dataclass
from itertools import product

from ppc_core.errors import InputError
from ppc_core.language.evaluation import FACTOR, unknown
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import Node, parse
from ppc_core.limits import MAX_PARAMETERS

CALLS = ["offset", "trials", "se", "cbind", "prop", *FACTOR, *FUNCTIONS]
Term = tuple[Node, ...]  # variables multiplied together; the empty term is the intercept


@dataclass(frozen=True)
class Predictors:
    """The right side of a formula."""

    terms: tuple[Term, ...]
    offsets: tuple[Node, ...]
    groups: tuple[Node, ...]

    @classmethod
    def of(cls, tree: Node) -> "Predictors":
        terms: list[Term] = [()]
        offsets, groups = [], []
        for added, part in summands(tree):
            if added and part.is_call("offset") and len(part.children) == 1:
                offsets.append(part.children[0])
            elif added and part.is_operator("|"):
                groups += _groups(part)
            elif part.kind == "number" and part.value == 0:
                terms = _without(terms, [()])
            else:
                terms = _distinct(terms + _expand(part)) if added else _without(terms, _expand(part))
        return cls(tuple(sorted(terms, key=len)), tuple(offsets), tuple(dict.fromkeys(groups)))


@dataclass(frozen=True)
class Formula:
    outcome: Node
    predictors: Predictors
    trials: Node | None
    standard_errors: Node | None
    columns: tuple[str, ...]

    @property
    def known_columns(self) -> list[str]:
        """Those that enter the model without a coefficient."""
        return [
            name
            for node in (self.trials, self.standard_errors, *self.predictors.offsets)
            if node
            for name in node.names()
        ]

    @classmethod
    def parse(cls, text: str) -> "Formula":
        tree = parse(text)
        if not tree.is_operator("~") or sum(node.is_operator("~") for node in tree.walk()) > 1:
            raise InputError(f"“{text}” is no formula. Write outcome ~ predictors, such as y ~ x, or y ~ 1 for none.")
        for node in tree.walk():
            if node.kind == "call" and node.value not in CALLS:
                raise unknown("function", node.value, CALLS)
        outcome, right = tree.children
        known: dict[str, Node] = {}
        if outcome.is_operator("|"):
            outcome, addition = outcome.children
            if not addition.is_call("trials", "se") or len(addition.children) != 1:
                raise InputError(f"After the outcome, write | trials(column) or | se(column), not {addition.source}.")
            known[addition.value] = addition.children[0]
        elif outcome.is_call("cbind", "prop") and len(outcome.children) == 2:
            total = Node("operator", "+", outcome.children, outcome.source)
            known["trials"] = total if outcome.value == "cbind" else outcome.children[1]
            outcome = outcome.children[0]
        if not outcome.names():
            raise InputError(f"The outcome, {outcome.source}, must be a column.")
        for name in set(outcome.names()) & set(right.names()) if outcome.is_name else ():
            raise InputError(f"{name} is the outcome, so it cannot be a predictor too.")
        columns = tuple(dict.fromkeys(tree.names()))
        return cls(outcome, Predictors.of(right), known.get("trials"), known.get("se"), columns)


def summands(node: Node, added: bool = True) -> list[tuple[bool, Node]]:
    """The parts of a sum, each with whether it is added or taken away."""
    if not node.is_operator("+", "-"):
        return [(added, node)]
    *left, right = node.children
    last = [(False, right)] if node.value == "-" else summands(right, added)
    return [*(summands(left[0], added) if left else []), *last]


def _groups(node: Node) -> list[Node]:
    effect, group = node.children
    if effect.kind != "number" or effect.value != 1 or not group.is_name:
        raise InputError(f"Only varying intercepts are supported: write (1 | group), in brackets, not {node.source}.")
    return [group]


def _expand(node: Node) -> list[Term]:
    if node.kind == "number" and node.value == 1:
        return [()]
    if node.is_name or node.kind == "call":
        return [(node,)]
    if node.is_operator("^"):
        base, power = _expand(node.children[0]), node.children[1]
        if len(base) == 1 or power.kind != "number" or power.value not in range(1, 10):
            raise InputError(f"For a power in a formula, write I({node.source}).")
        terms = base
        for _ in range(int(power.value) - 1):
            terms = _distinct(terms + _cross(terms, base))
        return terms
    if not node.is_operator("+", "-", ":", "*", "/") or len(node.children) != 2:
        raise InputError(f"{node.source} is no term of a formula. For arithmetic or a condition, wrap it in I().")
    left, right = map(_expand, node.children)
    if node.value == "-":
        return _without(left, right)
    if node.value == "/":
        return _distinct(left + _cross([tuple(variable for term in left for variable in term)], right))
    crossed = [] if node.value == "+" else _cross(left, right)
    return _distinct(crossed if node.value == ":" else left + right + crossed)


def _cross(left: list[Term], right: list[Term]) -> list[Term]:
    if len(left) * len(right) > MAX_PARAMETERS:
        raise InputError(f"The formula expands to more than {MAX_PARAMETERS:,} terms. Use fewer interactions.")
    return [tuple(dict.fromkeys(first + second)) for first, second in product(left, right)]


def _distinct(terms: list[Term]) -> list[Term]:
    first_spelling: dict[frozenset[Node], Term] = {}
    for term in terms:
        first_spelling.setdefault(frozenset(term), term)
    return list(first_spelling.values())


def _without(terms: list[Term], unwanted: list[Term]) -> list[Term]:
    dropped = set(map(frozenset, unwanted))
    return [term for term in terms if frozenset(term) not in dropped]
