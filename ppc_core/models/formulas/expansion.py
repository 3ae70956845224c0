"""R's rules for expanding the right side of a formula into terms."""

from itertools import product

from ppc_core.errors import InputError
from ppc_core.language.syntax import COMPARISONS, Node
from ppc_core.limits import MAX_PARAMETERS

Interaction = tuple[Node, ...]  # variables multiplied together; the empty one is the intercept


def expand(tree: Node) -> tuple[list[Interaction], bool]:
    """The terms, main effects first, and whether there is an intercept."""
    expansion = _Expansion()
    return sorted(expansion.terms(tree), key=len), expansion.has_intercept


def summands(node: Node) -> list[tuple[bool, Node]]:
    """The parts of a sum, each with whether it is added or taken away. A later part in brackets stays whole."""
    if not node.is_operator("+", "-"):
        return [(True, node)]
    added = node.value == "+"
    if len(node.children) == 1:
        return [(added, node.children[0])]
    first, *others = node.children
    return [*summands(first), *((added, other) for other in others)]


class _Expansion:
    """R's rules for terms. The last 0 or 1 settles the intercept, and taking one away has the opposite effect."""

    def __init__(self) -> None:
        self.has_intercept = True

    def terms(self, node: Node, added: bool = True) -> list[Interaction]:
        if node.kind == "number" and node.value in (0, 1):
            self.has_intercept = added if node.value else not added
            return []
        if node.is_name or node.kind in ("call", "dot") or node.is_operator("|", "||", "&", "!", *COMPARISONS):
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
        is_single = len(base) == 1 and node.children[0].source != "."
        if is_single or power.kind != "number" or power.value not in range(1, 10):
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
