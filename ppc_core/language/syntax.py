"""Text to a syntax tree, with R's operators and precedence."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from ppc_core.errors import InputError
from ppc_core.lazy import lazy
from ppc_core.limits import MAX_EXPRESSION_CHARACTERS, MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_TOKENS

PLAIN_NAME = r"[^\W\d][\w.]*"
TOKEN = re.compile(
    rf"""(?P<date>[0-9]{{4}}-[01][0-9]-[0-3][0-9](?![0-9.]))
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<name>{PLAIN_NAME})
    | (?P<column>`(?:[^`\\]|\\.)*`)
    | (?P<text>'(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | [‘“][^’”]*[’”])
    | (?P<symbol>\*\*|[=!<>]=|&&|\|\||\S)""",
    re.VERBOSE | re.DOTALL,
)
SPELLINGS = {"**": "^", "&&": "&", "and": "&", "or": "|", "not": "!", "−": "-"}
TRUTH = {"TRUE": True, "True": True, "FALSE": False, "False": False}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
INFIX = {
    "~": 1,
    "|": 2,
    "||": 2,
    "&": 3,
    **dict.fromkeys(COMPARISONS, 5),
    "+": 6,
    "-": 6,
    "*": 7,
    "/": 7,
    ":": 8,
    "^": 10,
}
PREFIX = {"!": 4, "-": 9, "+": 9}


@dataclass(frozen=True)
class Node:
    """`kind` is number, text, name, column (a name in backticks), call, operator, dot, or argument (one that a
    call gives by name). Evaluation adds the kind moments, which no text can spell.

    A sum has all its summands as children, so that a long formula makes no deep tree.
    """

    kind: str
    value: Any
    children: tuple["Node", ...] = ()
    source: str = field(default="", compare=False)
    depth: int = field(default=1, compare=False)

    def __hash__(self) -> int:
        return self._hash

    @lazy
    def _hash(self) -> int:
        """Evaluation looks up every subtree, for each chunk of replicates."""
        return hash((self.kind, self.value, self.children))

    def __getstate__(self) -> dict[str, Any]:
        """Text has another hash in another process."""
        return {name: value for name, value in vars(self).items() if name != "_hash"}

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def names(self) -> list[str]:
        return [node.value for node in self.walk() if node.is_name]

    def unquoted(self) -> "Node":
        """The same tree for a formula, where a name means the same with backticks as without."""
        return self.rewritten(lambda node: replace(node, kind="name") if node.is_name else node)

    def rewritten(self, rewrite: Callable[["Node"], "Node"]) -> "Node":
        """With `rewrite` applied to each node, after its children."""
        return rewrite(replace(self, children=tuple(child.rewritten(rewrite) for child in self.children)))

    @property
    def is_name(self) -> bool:
        return self.kind in ("name", "column")

    def is_operator(self, *symbols: str) -> bool:
        return self.kind == "operator" and self.value in symbols

    def is_call(self, *functions: str) -> bool:
        return self.kind == "call" and self.value in functions


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def quote_column(name: str) -> str:
    """A column's name as it must be typed in a formula."""
    plain = re.fullmatch(PLAIN_NAME, name) and name not in (*SPELLINGS, *TRUTH)
    return name if plain else quote_text(name, "`")


def quote_name(name: str) -> str:
    """The same for a statistic. There plain `y` is the outcome, so a column called y needs backticks."""
    return "`y`" if name == "y" else quote_column(name)


def name_node(name: str) -> Node:
    return Node("name", name, source=quote_column(name))


def quote_text(text: str, mark: str = "'") -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def parse(text: str) -> Node:
    if not isinstance(text, str) or not text.strip():
        raise InputError("The expression is empty. Type one, such as sd(y).")
    if len(text) > MAX_EXPRESSION_CHARACTERS:
        raise InputError(f"The expression has {len(text):,} characters; the limit is {MAX_EXPRESSION_CHARACTERS:,}.")
    return _parse(text)


@lru_cache(maxsize=512)
def _parse(text: str) -> Node:
    parser = _Parser(text)
    tree = parser.expression()
    parser.expect("")
    return tree


class _Parser:
    """Precedence climbing. It bounds the depth of the tree, and so that of every recursion over it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [
            Token("symbol", SPELLINGS[match[0]], *match.span())
            if match[0] in SPELLINGS
            else Token(str(match.lastgroup), match[0], *match.span())
            for match in TOKEN.finditer(text)
        ]
        if len(self.tokens) > MAX_EXPRESSION_TOKENS:
            raise InputError(f"The expression has {len(self.tokens):,} parts; the limit is {MAX_EXPRESSION_TOKENS:,}.")
        self.tokens.append(Token("end", "", len(text), len(text)))
        self.at = self.nesting = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def accept(self, symbol: str) -> bool:
        found = self.next.text == symbol
        self.at += found
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.surprise(f"“{symbol}”" if symbol else "an operator or the end")

    def surprise(self, wanted: str) -> InputError:
        token = self.next
        found = f"“{token.text}” at character {token.start + 1}" if token.text else "the end"
        hint = {
            "=": " To compare, write ==.",
            "'": " A quotation mark is not closed.",
            '"': " A quotation mark is not closed.",
            "`": " A backtick is not closed.",
        }.get(token.text, " Put a column name with spaces or signs in `backticks`." if token.text else "")
        return InputError(f"Cannot read “{self.text}”: expected {wanted} but found {found}.{hint}")

    def require_depth(self, depth: int) -> None:
        if depth > MAX_EXPRESSION_DEPTH:
            raise InputError(f"The expression nests signs or brackets beyond the limit of {MAX_EXPRESSION_DEPTH}.")

    def node(self, start: int, kind: str, value: Any, *children: Node) -> Node:
        depth = 1 + max((child.depth for child in children), default=0)
        self.require_depth(depth)
        return Node(kind, value, children, self.text[start : self.tokens[self.at - 1].end], depth)

    def expression(self, tighter_than: int = 0) -> Node:
        self.nesting += 1
        self.require_depth(self.nesting)
        start = self.next.start
        left = self.operand()
        while self.accept("["):
            index = self.expression()
            self.expect("]")
            left = self.node(start, "operator", "[", left, index)
        while INFIX.get(symbol := self.next.text, 0) > tighter_than:
            self.at += 1
            binding = INFIX[symbol] - 1 if symbol == "^" else INFIX[symbol]  # only ^ groups from the right
            operands = [left, self.expression(binding)]
            while symbol == "+" and self.accept("+"):
                operands.append(self.expression(binding))
            left = self.node(start, "operator", symbol, *operands)
            if symbol in COMPARISONS and self.next.text in COMPARISONS:
                raise InputError(f"Cannot read “{self.text}”: join two comparisons with &, as in 1 < y & y < 3.")
        self.nesting -= 1
        return left

    def operand(self) -> Node:
        kind, text, start, _ = self.next
        if kind in ("symbol", "end") and text not in (*PREFIX, "(", "."):
            raise self.surprise("a name, a number or “(”")
        self.at += 1
        if text in PREFIX:
            return self.node(start, "operator", text, self.expression(PREFIX[text]))
        if text == ".":
            return self.node(start, "dot", text)
        if text == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if kind == "number" or text in TRUTH:
            return self.node(start, "number", TRUTH[text] if text in TRUTH else float(text))
        if kind == "date":  # rather than two subtractions
            return self.node(start, "text", text)
        if kind in ("text", "column"):
            return self.node(start, kind, re.sub(r"\\(.)", r"\1", text[1:-1], flags=re.DOTALL))
        if not self.accept("("):
            return self.node(start, "name", text)
        arguments = [] if self.next.text == ")" else [self.argument()]
        while self.accept(","):
            arguments.append(self.argument())
        self.expect(")")
        return self.node(start, "call", text, *arguments)

    def argument(self) -> Node:
        kind, name, start, _ = self.next
        if kind != "name" or self.tokens[self.at + 1].text != "=":
            return self.expression()
        self.at += 2
        return self.node(start, "argument", name, self.expression())
