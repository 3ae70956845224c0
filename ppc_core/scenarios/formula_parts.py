"""A formula as the menus of Your data see it. Each edit changes one part, and leaves the rest as it was typed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ppc_core.language.syntax import Node, parse, quote_column
from ppc_core.models.formulas.expansion import summands
from ppc_core.models.formulas.formula import Formula


@dataclass(frozen=True)
class Summand:
    added: bool
    node: Node

    @property
    def is_group(self) -> bool:
        return self.node.is_operator("|")

    @property
    def predictors(self) -> list[str]:
        return [] if self.is_group or self.node.is_call("offset") or not self.added else self.node.names()

    @property
    def text(self) -> str:
        loose = self.node.is_operator("|", "+", "-")
        return f"{'+' if self.added else '-'} {f'({self.node.source})' if loose else self.node.source}"


@dataclass(frozen=True)
class FormulaParts:
    left: str
    right: tuple[Summand, ...]

    @classmethod
    def of(cls, text: str) -> "FormulaParts":
        Formula.parse(text)
        left, right = parse(text).children
        return cls(left.source, tuple(Summand(*each) for each in summands(right)))

    def __str__(self) -> str:
        right = " ".join(each.text for at, each in enumerate(self.right) if at or each.text != "+ 1")
        if not right.startswith("+"):
            right = f"1 {right}"
        return f"{self.left} ~ {right.removeprefix('+ ')}".strip()

    @property
    def _formula(self) -> Formula:
        return Formula.parse(f"{self.left} ~ 1")

    @property
    def outcome(self) -> str:
        return self._formula.outcome.names()[0]

    @property
    def trials(self) -> str:
        """The column, or the expression, that counts them."""
        trials = self._formula.trials
        if not trials:
            return ""
        return trials.value if trials.is_name else trials.source

    @property
    def predictors(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.right for name in each.predictors))

    @property
    def group(self) -> str:
        """The first, if there are several."""
        return next((each.node.names()[0] for each in self.right if each.is_group), "")

    def with_outcome(self, name: str) -> "FormulaParts":
        others = self.with_predictors([each for each in self.predictors if each != name])
        if others.group == name:
            others = others.with_group("")
        return replace(others, left=quote_column(name))

    def with_trials(self, name: str) -> "FormulaParts":
        outcome = self._formula.outcome.source
        return replace(self, left=f"{outcome} | trials({quote_column(name)})" if name else outcome)

    def with_predictors(self, names: Sequence[str]) -> "FormulaParts":
        """A term goes with any of its columns. Its other columns stay, as plain terms."""
        kept = replace(self, right=tuple(each for each in self.right if set(each.predictors) <= set(names)))
        added = [Summand(True, parse(quote_column(name))) for name in names if name not in kept.predictors]
        groups = [each for each in kept.right if each.is_group]
        return replace(self, right=(*(each for each in kept.right if not each.is_group), *added, *groups))

    def with_group(self, name: str) -> "FormulaParts":
        others = [each for each in self.right if not (each.is_group and each.node.names()[0] in (self.group, name))]
        at = next((at for at, each in enumerate(others) if each.is_group), len(others))
        if name:
            others.insert(at, Summand(True, parse(f"1 | {quote_column(name)}")))
        return replace(self, right=tuple(others))
