"""What a model formula says: its outcome, terms, offsets and groups."""

from dataclasses import dataclass
from itertools import product

from ppc_core.errors import InputError
from ppc_core.language.evaluation import FACTOR, unknown
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import COMPARISONS, Node, parse
from ppc_core.limits import MAX_PARAMETERS

CALLS = ["offset", "trials", "se", "cbind", "prop", *FACTOR, *FUNCTIONS]
Interaction = tuple[Node, ...]  # variables multiplied together; the empty term is the intercept


@dataclass(frozen=True)
class Predictors:
    """The right side of a formula."""

    terms: tuple[Interaction, ...]
    offsets: tuple[Node, ...]
    groups: tuple[Node, ...]

    @property
    def names(self) -> list[str]:
        """The columns of its terms and groups."""
        variables = (*(variable for term in self.terms for variable in term), *self.groups)
        return [name for variable in variables for name in variable.names()]

    @classmethod
    def of(cls, tree: Node) -> "Predictors":
        expansion = _Expansion()
        terms = sorted(expansion.terms(tree.unquoted()), key=len)
        offsets, groups = [], []
        for term in terms:
            special = [variable for variable in term if _is_special(variable)]
            if special and len(term) > 1:
                raise InputError(f"{special[0].source} cannot be part of an interaction. Add it by itself.")
            if special and special[0].is_call("offset"):
                offsets.append(special[0].children[0])
            elif special:
                groups.append(_group(special[0]))
        plain = [term for term in terms if not _is_special(term[0])]
        return cls(((), *plain) if expansion.has_intercept else tuple(plain), tuple(offsets), tuple(groups))


@dataclass(frozen=True)
class Formula:
    outcome: Node
    predictors: Predictors
    trials: Node | None
    standard_errors: Node | None
    columns: tuple[str, ...]
    failures: Node | None = None  # the second part of cbind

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
        tree = parse(text).unquoted()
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
            if outcome.value == "cbind":
                known |= {"trials": total, "failures": outcome.children[1]}
            else:
                known["trials"] = outcome.children[1]
            outcome = outcome.children[0]
        if not outcome.names():
            raise InputError(f"The outcome, {outcome.source}, must be a column.")
        for part in (outcome, known.get("failures")):
            if part and part.is_name and part.value in right.names():
                raise InputError(f"{part.value} is the outcome, so it cannot be a predictor too.")
        columns = tuple(dict.fromkeys(tree.names()))
        return cls(outcome, Predictors.of(right), known.get("trials"), known.get("se"), columns, known.get("failures"))


def summands(node: Node) -> list[tuple[bool, Node]]:
    """The parts of a sum, each with whether it is added or taken away. A later part in brackets stays whole."""
    if not node.is_operator("+", "-"):
        return [(True, node)]
    added = node.value == "+"
    if len(node.children) == 1:
        return [(added, node.children[0])]
    first, *others = node.children
    return [*summands(first), *((added, other) for other in others)]


def _is_special(variable: Node) -> bool:
    return variable.is_operator("|") or (variable.is_call("offset") and len(variable.children) == 1)


def _group(node: Node) -> Node:
    effect, group = node.children
    if effect.kind != "number" or effect.value != 1:
        raise InputError(f"Only varying intercepts are supported: write (1 | group), in brackets, not {node.source}.")
    if not group.is_name:
        raise InputError(
            f"A group is one column, not {group.source}. For nested or combined groups, make a column that labels each "
            "combination. Put (1 | group) in brackets."
        )
    return group


class _Expansion:
    """R's rules for terms. The last 0 or 1 settles the intercept, and taking one away has the opposite effect."""

    def __init__(self) -> None:
        self.has_intercept = True

    def terms(self, node: Node, added: bool = True) -> list[Interaction]:
        if node.kind == "number" and node.value in (0, 1):
            self.has_intercept = added if node.value else not added
            return []
        if node.is_name or node.kind == "call" or node.is_operator("|", "&", "!", *COMPARISONS):
            return [(node,)]
        if node.is_operator("+", "-"):
            return self._sum(node, added)
        if node.is_operator("^"):
            return self._power(node, added)
        if not node.is_operator(":", "*", "/"):
            raise InputError(f"{node.source} is no term of a formula. For arithmetic, wrap it in I().")
        left, right = (self.terms(child, added) for child in node.children)
        if node.value == "/":
            return _distinct(left + _cross([tuple(variable for term in left for variable in term)], right))
        crossed = _cross(left, right)
        return _distinct(crossed if node.value == ":" else left + right + crossed)

    def _sum(self, node: Node, added: bool) -> list[Interaction]:
        terms: list[Interaction] = []
        for plus, part in summands(node):
            terms = terms + self.terms(part, added) if plus else _without(terms, self.terms(part, not added))
        return _distinct(terms)

    def _power(self, node: Node, added: bool) -> list[Interaction]:
        base, power = self.terms(node.children[0], added), node.children[1]
        if len(base) == 1 or power.kind != "number" or power.value not in range(1, 10):
            raise InputError(f"For a power in a formula, write I({node.source}).")
        terms = base
        for _ in range(int(power.value) - 1):
            terms = _distinct(_cross(base, terms))
        return terms


def _cross(left: list[Interaction], right: list[Interaction]) -> list[Interaction]:
    if len(left) * len(right) > MAX_PARAMETERS:
        raise InputError(f"The formula expands to more than {MAX_PARAMETERS:,} terms. Use fewer interactions.")
    return [tuple(dict.fromkeys(first + second)) for first, second in product(left, right)]


def _distinct(terms: list[Interaction]) -> list[Interaction]:
    first_spelling: dict[frozenset[Node], Interaction] = {}
    for term in terms:
        first_spelling.setdefault(frozenset(term), term)
    return list(first_spelling.values())


def _without(terms: list[Interaction], unwanted: list[Interaction]) -> list[Interaction]:
    dropped = set(map(frozenset, unwanted))
    return [term for term in terms if frozenset(term) not in dropped]
