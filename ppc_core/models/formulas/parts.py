"""A formula as the menus of Your data see it. Each edit changes one part, and leaves the rest as it was typed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ppc_core.language.arguments import bind
from ppc_core.language.categories import level_name
from ppc_core.language.evaluation import FACTOR, Scope
from ppc_core.language.syntax import Node, parse, quote_column
from ppc_core.models.formulas.columns import group_label
from ppc_core.models.formulas.expansion import summands
from ppc_core.models.formulas.formula import BARS, Formula, present_names
from ppc_core.models.formulas.response import with_levels


@dataclass(frozen=True)
class Summand:
    added: bool
    node: Node

    @property
    def is_group(self) -> bool:
        return self.node.is_operator(*BARS)

    @property
    def group(self) -> str:
        """The first column after its bar."""
        return self.node.children[1].names()[0] if self.is_group else ""

    @property
    def predictors(self) -> list[str]:
        return [] if self.is_group or self.node.is_call("offset", "ar") or not self.added else present_names(self.node)

    @property
    def text(self) -> str:
        loose = self.node.is_operator(*BARS, "+", "-")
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
        return next((each.group for each in self.right if each.is_group), "")

    def with_outcome(self, name: str) -> "FormulaParts":
        others = self.with_predictors([each for each in self.predictors if each != name])
        others = others.with_slopes([each for each in others.slopes if each != name])
        if others.group == name:
            others = others.with_group("")
        return replace(others, left=quote_column(name))

    def with_trials(self, name: str) -> "FormulaParts":
        return self._with_addition("trials", name and quote_column(name))

    @property
    def censoring(self) -> str:
        censoring = self._formula.censoring
        return censoring.source if censoring else ""

    def with_censoring(self, condition: str) -> "FormulaParts":
        return self._with_addition("cens", condition)

    def _with_addition(self, call: str, argument: str) -> "FormulaParts":
        left = parse(self.left)
        others = summands(left.children[1]) if left.is_operator("|") else []
        additions = [node.source for _, node in others if not node.is_call(call)]
        if argument:
            additions.append(f"{call}({argument})")
        outcome = self._formula.outcome.source
        return replace(self, left=f"{outcome} | {' + '.join(additions)}" if additions else outcome)

    @property
    def levels(self) -> list[str]:
        """The order that the formula gives the outcome's labels."""
        outcome = self._formula.outcome
        given = bind(outcome, ("x", "levels", "ordered")) if outcome.is_call(*FACTOR) else {}
        return [level_name(each.value) for each in Scope.items(given["levels"])] if "levels" in given else []

    def with_levels(self, levels: Sequence[str]) -> "FormulaParts":
        outcome = quote_column(self.outcome)
        return replace(self, left=with_levels(outcome, levels) if levels else outcome)

    @property
    def _varying(self) -> Summand | None:
        return next((each for each in self.right if each.is_group), None)

    @property
    def slopes(self) -> list[str]:
        """The columns whose effects vary with the first group."""
        return list(dict.fromkeys(present_names(self._varying.node.children[0]))) if self._varying else []

    def with_slopes(self, names: Sequence[str]) -> "FormulaParts":
        old = self._varying
        if not old or list(names) == self.slopes:
            return self
        effects = " + ".join(map(quote_column, names)) or "1"
        new = Summand(True, parse(f"{effects} {old.node.value} {old.node.children[1].source}"))
        return replace(self, right=tuple(new if each is old else each for each in self.right))

    def with_predictors(self, names: Sequence[str]) -> "FormulaParts":
        """A term goes with any of its columns. Its other columns stay, as plain terms."""
        kept = replace(self, right=tuple(each for each in self.right if set(each.predictors) <= set(names)))
        added = [Summand(True, parse(quote_column(name))) for name in names if name not in kept.predictors]
        groups = [each for each in kept.right if each.is_group]
        parts = replace(self, right=(*(each for each in kept.right if not each.is_group), *added, *groups))
        return parts.with_slopes([name for name in parts.slopes if name in names or name not in self.predictors])

    def with_term(self, text: str) -> "FormulaParts":
        """Before the varying effects, unless it is one."""
        added = [Summand(*each) for each in summands(parse(text))]
        at = next((at for at, each in enumerate(self.right) if each.is_group), len(self.right))
        at = len(self.right) if added[0].is_group else at
        return replace(self, right=(*self.right[:at], *added, *self.right[at:]))

    def without(self, call: str) -> "FormulaParts":
        return replace(self, right=tuple(each for each in self.right if not each.node.is_call(call)))

    def without_curve(self, name: str) -> "FormulaParts":
        """Without the terms that are this column alone, in whatever form."""
        return replace(self, right=tuple(each for each in self.right if set(each.predictors) != {name}))

    def with_slope(self, term: str, group: str) -> "FormulaParts":
        """It joins the effects that vary with this group, or comes by itself if the group is part of a nesting."""
        for at, each in enumerate(self.right):
            if each.is_group and each.node.children[1] == parse(group):
                effects = each.node.children[0].source
                varying = parse(f"{term if effects == '1' else f'{effects} + {term}'} {each.node.value} {group}")
                return replace(self, right=(*self.right[:at], Summand(True, varying), *self.right[at + 1 :]))
        known = {group_label(each) for each in Formula.parse(str(self)).predictors.groupings}
        return self.with_term(f"0 + {term} | {group}" if group.replace("`", "") in known else f"{term} | {group}")

    def with_group(self, name: str) -> "FormulaParts":
        others = [each for each in self.right if not (each.is_group and each.group in (self.group, name))]
        at = next((at for at, each in enumerate(others) if each.is_group), len(others))
        if name:
            effects = " + ".join(quote_column(each) for each in self.slopes if each != name) or "1"
            others.insert(at, Summand(True, parse(f"{effects} | {quote_column(name)}")))
        return replace(self, right=tuple(others))
