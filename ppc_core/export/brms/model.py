"""A regression as brms's formula, family and priors."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.export.brms.families import R_FAMILIES, parameter_name
from ppc_core.export.brms.priors import RPriors
from ppc_core.export.brms.statistics import arguments_of, operation
from ppc_core.export.brms.table import NotInR, RTable, number, plain
from ppc_core.language.categories import Categories
from ppc_core.language.syntax import Node, name_node
from ppc_core.models.censoring import RIGHT
from ppc_core.models.family import Role
from ppc_core.models.formulas.columns import Columns, label
from ppc_core.models.formulas.design_matrix import INTERCEPT, DesignMatrix, design_matrix
from ppc_core.models.formulas.expansion import Interaction
from ppc_core.models.formulas.formula import Predictors, smooth_arguments
from ppc_core.models.predictor import Predictor
from ppc_core.models.priors import LKJ, Subject
from ppc_core.models.regression import Regression
from ppc_core.models.terms.coefficients import Coefficients
from ppc_core.models.terms.varying import VaryingTerm
from ppc_core.models.wrappers import Autoregressive

LARGEST_PHI = 1e6  # as good as a binomial. Far beyond, Stan's beta-binomial is only rounding, and traps chains
# A nonlinear formula must be both R and Stan. These are, in place of functions that are only one of them.
IN_A_CURVE = {
    "I": "({0})",
    "plogis": "inv_logit({0})",
    "qlogis": "logit({0})",
    "pnorm": "Phi({0})",
    "pmin": "((({0}) + ({1}) - abs(({0}) - ({1}))) / 2)",
    "pmax": "((({0}) + ({1}) + abs(({0}) - ({1}))) / 2)",
    "ifelse": "(({2}) + (({0}) != 0) * (({1}) - ({2})))",
}


class RModel:
    """`differences` say where brms's model is not ours. `groups` are the columns whose effects vary."""

    def __init__(self, model: Regression, table: RTable, outcome: str) -> None:
        self.model, self.family, self.table = model, model.family, table
        self.differences: list[str] = []
        self.priors, self.groups = RPriors(self.differences), list[str]()
        self.frame = model.frame()
        self.columns = Columns(self.frame.data)
        self.is_centred = True
        left = self._left_side(outcome)
        means = [each for each in model.predictors if each.parameter.role is Role.MEAN]
        self.formulas = self._curve(left, means[0]) if model.nonlinear else self._linear(left, means)
        for predictor in model.predictors[len(means) :]:
            self._other(predictor)

    def _dpar(self, predictor: Predictor) -> str:
        return parameter_name(self.family, predictor.parameter)

    def _every_row(self, values: Array) -> Array:
        return np.broadcast_to(values, len(self.model.y))

    def _left_side(self, outcome: str) -> str:
        y, formula, additions = self.model.outcome, self.frame.formula, []
        if formula.trials:
            self.trials = self.table.add("trials" if formula.failures else label(formula.trials), y.trials)
            additions.append(f"trials({self.trials})")
        if formula.standard_errors:
            self.errors = self.table.add(label(formula.standard_errors), self.columns.numbers(formula.standard_errors))
            additions.append(f"se({self.errors})")
        if y.censored is not None:
            self.censored = self.table.add("censored", y.censored)
            additions.append(f"cens({self.censored})")
            if self.family.support.is_discrete:  # for brms, a count that is censored on the right lies above its limit
                outcome = self.table.add(f"{outcome} less 1 where censored above", y.values - (y.censored == RIGHT))
        bounds = [
            f"{name} = {number(bound[0]) if len(bound) == 1 else self.table.add(name, bound)}"
            for name, bound in (("lb", y.lower), ("ub", y.upper))
            if bound is not None
        ]
        if bounds:
            additions.append(f"trunc({', '.join(bounds)})")
        return f"{outcome} | {' + '.join(additions)}" if additions else outcome

    def _linear(self, left: str, means: Sequence[Predictor]) -> list[str]:
        """Several means share the formula, and each has its own priors."""
        right = self.frame.formula.predictors
        for predictor in means:
            parts = self._right_side(predictor, right, self._dpar(predictor) if self._dpar(predictor) != "mu" else "")
        coefficients = means[0].coefficients
        self.is_centred = not (coefficients and _has_plain_intercept(coefficients))
        if isinstance(self.family, Autoregressive):
            parts.append(self._autoregression(self.family))
        if self.frame.past:
            self.differences.append(
                "brms keeps the lags at their observed values. In the app each replicate follows its own past, so "
                "the p-values differ, above all those of runs and autocorrelations."
            )
        return [f"{left} ~ {' + '.join(parts)}"]

    def _right_side(self, predictor: Predictor, right: Predictors, dpar: str) -> list[str]:
        parts = self._fixed(predictor.coefficients, right, dpar) if predictor.coefficients else ["1"]
        if right.offsets:
            meaning = " + ".join(map(label, right.offsets))
            parts.append(f"offset({self.table.add(meaning, predictor.offset)})")
        parts += [self._varying(term, dpar) for term in predictor.effects if term.varying.groups]
        bends = [term for term in predictor.effects if not term.varying.groups]
        for call, term in zip(right.smooths, bends, strict=True):
            x = smooth_arguments(call)["x"]
            parts.append(f"s({self.table.add(label(x), self.columns.numbers(x))}, k = {len(term.design.names) + 2})")
            difference = f"brms scales the basis of {call.source} otherwise, so its slope and sd keep brms's priors."
            if difference not in self.differences:
                self.differences.append(difference)
        return parts

    def _fixed(self, term: Coefficients, right: Predictors, dpar: str) -> list[str]:
        design = term.design
        in_smooths = {label(smooth_arguments(call)["x"]) for call in right.smooths}
        terms = [each for each in right.terms if each]
        as_terms = None if in_smooths else self._as_terms(terms, design)
        names = as_terms[1] if as_terms else self._as_columns(design)
        subjects = dict(zip(reversed(names), reversed(term.subjects), strict=False))  # cutpoints replace an intercept
        slopes = [name for name, each in zip(names, design.names, strict=True) if each not in in_smooths]
        if design.has_intercept:
            slopes.remove(INTERCEPT)
            if INTERCEPT in subjects and _has_plain_intercept(term):
                self.priors.add(subjects[INTERCEPT], {"class": "b", "coef": INTERCEPT, "dpar": dpar}, is_alone=False)
            elif INTERCEPT in subjects:
                self.priors.add(subjects[INTERCEPT], {"class": INTERCEPT, "dpar": dpar}, is_linked=True)
        is_alone = len(slopes) == 1 and not _has_plain_intercept(term) and not in_smooths
        for name in slopes:
            self.priors.add(subjects[name], {"class": "b", "coef": name, "dpar": dpar}, True, is_alone)
        parts = as_terms[0] if as_terms else slopes
        return (parts or ["1"]) if design.has_intercept else ["0", *parts]

    def _as_terms(self, terms: Sequence[Interaction], design: DesignMatrix) -> tuple[list[str], list[str]] | None:
        """The terms as R users write them, and their coefficients' names; unless R would code them otherwise."""
        values = {variable: self.columns.predictor(variable) for term in terms for variable in term}
        if design.aliased or any(not isinstance(each, Categories) and each.ndim > 1 for each in values.values()):
            return None
        columns = {variable: self.table.add(label(variable), value) for variable, value in values.items()}
        # R names an interaction's variables in the order in which the formula first has them.
        places = {name: at for at, name in enumerate(columns.values())}
        renamed = [tuple(name_node(columns[variable]) for variable in term) for term in terms]
        rebuilt = design_matrix(_Labelled(self.table.frame()), [(), *renamed] if design.has_intercept else renamed)
        names = [
            re.sub(r"[][]", "", ":".join(sorted(name.split(":"), key=lambda part: places.get(part.split("[")[0], 0))))
            for name in rebuilt.names
        ]
        if len(set(names)) < len(names) or not np.array_equal(rebuilt.values, design.values):
            return None
        return [":".join(variable.value for variable in term) for term in renamed], names

    def _as_columns(self, design: DesignMatrix) -> list[str]:
        return [
            INTERCEPT if each.is_intercept else self.table.add(each.name, values)
            for each, values in zip(design.coefficients, design.values.T, strict=True)
        ]

    def _varying(self, term: VaryingTerm, dpar: str) -> str:
        varying = term.varying
        assert varying.groups
        group, names = self.table.add(varying.label, varying.groups), self._as_columns(varying.design)
        if group not in self.groups:
            self.groups.append(group)
        is_alone = sum(each.varying.label == varying.label for p in self.model.predictors for each in p.effects) == 1
        for name, subject in zip(names, term.subjects, strict=False):
            place = {"class": "sd", "group": group, "coef": name, "dpar": dpar}
            self.priors.add(subject, place, is_alone=is_alone and len(names) == 1)
        if varying.is_correlated:
            self._correlation(term.subjects[-1], group)
        effects = ["1" if name == INTERCEPT else name for name in names]
        if not varying.design.has_intercept:
            effects.insert(0, "0")
        return f"({' + '.join(effects)} {'|' if varying.is_correlated or len(names) == 1 else '||'} {group})"

    def _correlation(self, subject: Subject, group: str) -> None:
        """brms takes one prior for all of a group's."""
        if not any(f'"cor", group = "{group}"' in call for call in self.priors.calls):
            self.priors.add_text(f"{LKJ}({number(subject.prior.arguments[0])})", {"class": "cor", "group": group})

    def _autoregression(self, family: Autoregressive) -> str:
        series, time = np.zeros((2, len(self.model.y)))
        for count, row in enumerate(np.flatnonzero(family.earlier[0] < 0), 1):
            step = 1
            while row >= 0:
                series[row], time[row] = count, step
                row, step = family.later[0, row], step + 1
        self.series, self.time = self.table.add("series", series), self.table.add("step", time)
        if self.family.name not in ("normal", "student_t"):
            self.differences.append(f"For the {family.name} family, brms puts ar() on further, latent errors.")
        elif family.is_stationary and family.name == "student_t":
            self.differences.append("With cov = TRUE, brms draws a whole series from one multivariate t.")
        stationary = ", cov = TRUE" if family.is_stationary else ""
        return f"ar({self.time}, {self.series}, p = {len(family.earlier)}{stationary})"

    def _curve(self, left: str, predictor: Predictor) -> list[str]:
        curve, names = self.frame.formula.predictors.curve, dict[str, str]()
        assert curve and predictor.coefficients
        fixed = {node: self._fixed_in_curve(node) for node in _parts_without(curve, set(predictor.coefficients.names))}
        taken = {*self.table.columns, "mu", *(self._dpar(each) for each in self.model.predictors)}
        for subject in predictor.coefficients.subjects:
            names[subject.name] = plain(subject.name, {*taken, *names.values()}, joint="")
            self.priors.add(subject, {"class": "b", "nlpar": names[subject.name]})

        def code(node: Node) -> str:
            if node in fixed:
                return fixed[node]
            if node.is_name:
                return names[node.value]
            if node.is_operator("&", "|", "!"):
                raise NotInR(f"A nonlinear formula of brms cannot hold {node.source}.")
            if node.kind != "call":
                return operation(node, code)
            arguments = list(map(code, arguments_of(node)))
            if node.value == "log" and len(arguments) == 2:
                return "(log({}) / log({}))".format(*arguments)
            return IN_A_CURVE.get(node.value, node.value + "({0})").format(*arguments)

        return [f"{left} ~ {code(curve)}", f"{' + '.join(names.values())} ~ 1"]

    def _fixed_in_curve(self, node: Node) -> str:
        values = self.columns.numbers(node)
        return self.table.add(label(node), values) if node.names() else number(values[0])

    def _other(self, predictor: Predictor) -> None:
        parameter, dpar = predictor.parameter, self._dpar(predictor)
        if not predictor.coefficients:  # known standard errors
            return
        subject = predictor.coefficients.subjects[0]
        if self.family.name == "nbinom1":
            self.differences.append(
                "brms has no negative binomial whose variance is linear in the mean. This is its usual one, with a "
                "quadratic variance and brms's own prior for the shape."
            )
        elif predictor.varies:
            parts = self._right_side(predictor, self.frame.others[parameter.role], dpar)
            self.formulas.append(f"{dpar} ~ {' + '.join(parts)}")
        elif parameter.kind == "cutpoints":
            place = {"class": INTERCEPT, "coef": str(self.family.ordered.index(parameter.name) + 1)}
            self.priors.add(subject, place, is_alone=False)
        elif parameter.kind == "ar":
            self._memory(subject)
        elif dpar == "theta" and subject.prior.name == "beta":
            self.priors.add_text("dirichlet({:.7g}, {:.7g})".format(*subject.prior.arguments), {"class": dpar})
        elif dpar == "theta":
            self.differences.append(f"brms takes only a Dirichlet prior for theta, not {subject.prior}.")
        elif self.family.name == "beta_binomial" and subject.prior.range[1] > LARGEST_PHI:
            self.priors.add(replace(subject, prior=replace(subject.prior, upper=LARGEST_PHI)), {"class": dpar})
        else:
            self.priors.add(subject, {"class": dpar})

    def _memory(self, subject: Subject) -> None:
        """brms takes one prior for all lags."""
        if subject.name == "ar[1]":
            self._first_lag = subject.prior
            self.priors.add(subject, {"class": "ar"})
        elif subject.prior != self._first_lag:
            self.differences.append(f"brms gives {subject.name} the prior of ar[1].")

    def _family_code(self) -> str:
        name, link = R_FAMILIES[self.family.name].name, self.family.link.name
        if (name, link) == ("beta_binomial", "log"):
            raise NotInR(f"brms has no log link for the {self.family.name} family.")
        one = f'{name}(link = "{link}")'
        if self.family.name != "normal_mixture":
            return one
        if self.is_centred:
            return f"mixture({one}, {one})"
        self.differences.append("With a prior on Intercept, brms cannot order the components, so they may swap.")
        return f'mixture({one}, {one}, order = "none")'

    def code(self, seed: int, only_priors: bool) -> str:
        options = []
        if self.model.nonlinear:
            options.append("nl = TRUE")
        if not self.is_centred:
            options.append("center = FALSE")
        arguments = ["formula", "data", f"family = {self._family_code()}", "prior = priors"]
        if self.priors.functions:
            arguments.append("stanvars = densities")
        has_smooths = any(right.smooths for right in self.frame.right_sides)
        if only_priors and has_smooths:
            raise NotInR("brms cannot draw from the priors of a smooth, since its own on the slope is flat.")
        if only_priors:
            arguments.append('sample_prior = "only"')
        if self.groups or has_smooths:
            arguments.append("control = list(adapt_delta = 0.95)")
        if self.family.link.name != "identity" and not self.model.nonlinear and not self.family.has_edge:
            arguments.append("init = 0")  # from random slopes, the means overflow
        arguments += [f"seed = {seed}", "refresh = 0"]
        formula = f"formula <- bf({', '.join([*self.formulas, *options])})"
        return "\n".join(
            [formula, self.priors.code(), "fit <- brm(\n  " + ",\n  ".join(arguments) + "\n)", "print(fit)"]
        )


class _Labelled(Columns):
    """Its factors are meant as such, however much their labels look like numbers."""

    def variable(self, variable: Node) -> Array | Categories:
        value = self.scope.value(variable)
        return value if isinstance(value, Categories) else value[0]


def _has_plain_intercept(term: Coefficients) -> bool:
    """Whether its first prior is on the value where all predictors are 0, which is not where brms puts it."""
    return bool(term.centre) and term.subjects[0].name != term.centre[0]


def _parts_without(node: Node, parameters: set[str]) -> list[Node]:
    """The largest parts of a curve that the columns alone decide."""
    if node.kind != "argument" and parameters.isdisjoint(node.names()):
        return [node]
    return [part for child in node.children for part in _parts_without(child, parameters)]
