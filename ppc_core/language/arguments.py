"""A call's arguments, matched by name and then by position, as in R."""

from collections.abc import Sequence

from ppc_core.errors import InputError, listing
from ppc_core.language.syntax import Node

SYNONYMS = {"lower": "lb", "upper": "ub", "gr": "by", "group": "by", "n": "k", "q": "probs"}


def bind(call: Node, names: Sequence[str], required: int = 1) -> dict[str, Node]:
    """The arguments that the call gives, in the order of `names`. The first `required` must be there."""
    bound: dict[str, Node] = {}
    for argument in call.children:
        if argument.kind == "argument":
            name = _matching(argument.value, call, names)
            if name in bound:
                raise InputError(f"{call.source} gives {name} twice.")
            bound[name] = argument.children[0]
    by_position = [argument for argument in call.children if argument.kind != "argument"]
    free = [name for name in names if name not in bound]
    bound |= dict(zip(free, by_position, strict=False))
    if len(by_position) > len(free) or not bound.keys() >= set(names[:required]):
        count = str(required) if required == len(names) else f"{required} to {len(names)}"
        noun = "argument" if len(names) == 1 else "arguments"
        raise InputError(f"{call.value}() takes {count} {noun} ({listing(names)}), not {call.source}.")
    return {name: bound[name] for name in names if name in bound}


def _matching(given: str, call: Node, names: Sequence[str]) -> str:
    """A name may be cut short, where that leaves no doubt."""
    for name in (given, SYNONYMS.get(given)):
        if name in names:
            return str(name)
    longer = [name for name in names if name.startswith(given)]
    if len(longer) != 1:
        hint = " To compare, write ==." if len(call.children) == 1 else ""
        raise InputError(f"{call.value}() has no argument “{given}”, only {listing(names)}.{hint}")
    return longer[0]
