"""Regression by formula."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.evaluation import unknown
from ppc_core.language.syntax import Node, parse
from ppc_core.models.columns import INTERCEPT, Columns, complete_rows, label, orthonormalise
from ppc_core.models.families import Family, Outcome, family_named
from ppc_core.models.formula import Formula
from ppc_core.models.likelihoods import Linear
from ppc_core.models.model import Design, Parameters
from ppc_core.models.parts import GroupEffects, Part, constant_part, known_part, spread_part
from ppc_core.models.posterior import Coordinates, posterior
from ppc_core.models.priors import CONSTRAIN, UNCONSTRAIN, Prior
from ppc_core.sampling.approximation import laplace
from ppc_core.sampling.target import Target

CENTRE = "centre"  # the linear predictor at the predictors' means: a better home for a default prior than the intercept
PRIOR_WIDTH = 2.5


class RowsLeftOut(UserWarning):
    """Rows with missing values were left out of a model."""


@dataclass(frozen=True)
class RegressionPredictive:
    family: Family
    eta: Array
    trials: Array
    extras: list[Array]

    @cached_property
    def _moments(self) -> tuple[Array, ...]:
        return self.family.moments(self.eta, self.trials, *self.extras)

    @property
    def expected(self) -> Array:
        return self._moments[0]

    def sample(self, rng: np.random.Generator) -> Array:
        return self.family.sample(rng, self.eta, self.trials, *self.extras)

    def residual(self, y: Array) -> Array:
        return (y - self.expected) / np.sqrt(np.maximum(self._moments[1], 1e-300))

    def deviance(self, y: Array) -> Array:
        """Minus twice the log density of each observation, on the scale of y."""
        outcome = Outcome(y, self.trials)
        return -2 * (self.family.kernel(outcome, self.eta, *self.extras)[0] + self.family.constant(outcome))


class Regression:
    """A generalised linear model, such as Regression("FEV ~ Age * Smoke", data).

    `sigma` names predictors of the spread. `priors` maps parameter names to text such as "normal(0, 10)";
    `.priors` lists those in force. `units` maps columns to their units, for charts and sentences.
    """

    def __init__(
        self,
        formula: str,
        data: pd.DataFrame,
        family: str = "normal",
        sigma: str | None = None,
        priors: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
    ) -> None:
        self.formula, self.family, self.sigma = formula, family_named(family), sigma
        parsed = Formula.parse(formula)
        spread = parse(sigma.strip().removeprefix("~")) if sigma else None
        used = list(dict.fromkeys([*parsed.columns, *(spread.names() if spread else ())]))
        if spread and set(spread.names()) & set(parsed.outcome.names()):
            raise InputError("sigma cannot depend on the outcome. Name a predictor or a group.")
        data, self.left_out = complete_rows(pd.DataFrame(data), used)
        self.note = (
            f"{len(self.left_out):,} of {len(data) + len(self.left_out):,} rows have missing values and are left "
            f"out: {listing(self.left_out)}."
        ) * bool(self.left_out)
        if self.note:
            warnings.warn(self.note, RowsLeftOut, stacklevel=2)
        with np.errstate(all="ignore"):
            self._build(parsed, spread, Columns(data))
        self._choose_priors(priors or {})
        others = data.drop(columns=parsed.outcome.names()[0]).reset_index(drop=True)
        predictors = tuple(name for name in used if name in others and name not in self._known_columns(parsed))
        groups = tuple(map(label, parsed.predictors.groups))
        name, kind = label(parsed.outcome), self.family.kind
        self.design = Design(others, name, dict(units or {}), kind, predictors, groups, self._matched(parsed))

    def _build(self, formula: Formula, spread: Node | None, columns: Columns) -> None:
        """Centre and scale everything on a rough least-squares fit, so that any units sample alike."""
        family, predictors = self.family, formula.predictors
        outcome = columns.outcome(formula, family)
        self.y, self._trials = outcome.values.copy(), np.asarray(outcome.trials)
        offset = sum((columns.numbers(node) for node in predictors.offsets), np.zeros(len(self.y)))
        names, matrix = columns.matrix(predictors.terms)
        if not names:
            raise InputError("The formula has no term. Keep the intercept, as in y ~ 1.")
        basis, back = orthonormalise(names, matrix)
        working = family.on_link_scale(outcome) - offset
        projection = working @ basis / len(working)
        residuals, freedom = working - basis @ projection, len(working) - len(names)
        groupings, group_means = [columns.categories(variable) for variable in predictors.groups], []
        for groups in groupings:
            group_means.append(groups.means(residuals))
            if freedom > 1.2 * len(groups.levels) + 2:
                residuals, freedom = residuals - group_means[-1][groups.codes], freedom - len(groups.levels)
        total_sd, residual_sd = float(working.std(ddof=1)), float(np.sqrt(residuals @ residuals / freedom))
        if family.kind in ("count", "binary"):
            total_sd, residual_sd = 1.0, max(residual_sd, 0.01)
        elif residual_sd <= 1e-14 * np.abs(working).max() or total_sd < 1e-100:
            raise InputError(f"The predictors give {label(formula.outcome)} exactly, so there is no spread to model.")
        unit = 1.0 if family.kind in ("count", "binary") else residual_sd

        extras = self._extras(formula, spread, columns, total_sd, residual_sd)
        sds = [
            constant_part(f"sd({label(variable)})", Prior("exponential", (1 / total_sd,)), np.log(unit))
            for variable in predictors.groups
        ]
        # The sd of each column apart from the others, so that priors stay weak for correlated predictors.
        size = total_sd if names[0] == INTERCEPT else max(total_sd, float(np.sqrt(np.mean(working**2))))
        priors = [Prior("normal", (0, PRIOR_WIDTH * size * sd)) for sd in np.linalg.norm(back, axis=1)]
        self._has_intercept = predictors.terms[0] == ()
        if self._has_intercept:
            priors[0] = Prior("normal", (float(working.mean()), PRIOR_WIDTH * total_sd))
        taken = {CENTRE, INTERCEPT, "coefficients", "precision", *(name for part in extras for name in part.names)}
        names[self._has_intercept :] = [f"`{n}`" if n in taken else n for n in names[self._has_intercept :]]
        mean = Part(names, priors, back @ projection, unit * back.T, Linear(offset, matrix))

        information = unit**2 * self._curvature(outcome, mean, extras, 1e-3 * unit)
        effects = [
            GroupEffects(variable, groups, information @ groups.indicators)
            for variable, groups in zip(predictors.groups, groupings, strict=True)
        ]
        self._coordinates = Coordinates([mean, *extras, *sds], effects, unit)
        self._start = np.zeros(len(self._coordinates.scale))
        layout = self._coordinates
        for effect, means, sd, own in zip(effects, group_means, layout.of_sds, layout.of_effects, strict=True):
            self._start[sd] = np.log(max(means.std() / unit, 0.1))
            widths, prior_share = effect.widths(self._start[sd])
            self._start[own] = (1 - prior_share) * means / unit / widths

    def _extras(
        self, formula: Formula, spread: Node | None, columns: Columns, total_sd: float, residual_sd: float
    ) -> list[Part]:
        family = self.family
        settings = [
            (extra, extra.prior(total_sd, residual_sd), UNCONSTRAIN[extra.domain](np.array(extra.start(residual_sd))))
            for extra in family.extras
        ]
        parts = [constant_part(extra.name, prior, float(start)) for extra, prior, start in settings]
        if formula.standard_errors:
            if family.name not in ("normal", "student_t") or spread:
                raise InputError("Known standard errors, se(), go with the normal or student_t family and no sigma.")
            errors = columns.numbers(formula.standard_errors)
            columns.require(errors > 0, formula.standard_errors, errors, "standard errors are above 0")
            parts[0] = known_part(np.log(errors))
        elif spread:
            if not family.has_spread:
                raise InputError(f"The {family.name} family has no spread of its own, so it takes no sigma.")
            extra, prior, start = settings[0]
            parts[0] = spread_part(extra, prior, float(start), spread, columns)
        return parts

    def _curvature(self, outcome: Outcome, mean: Part, extras: list[Part], step: float) -> Array:
        """Roughly what each observation tells about its eta: the curvature at the value that fits it best."""
        values = self._constrained([part.linear(part.shift) for part in extras])
        eta = self.family.on_link_scale(outcome)
        below, above = (self.family.kernel(outcome, eta + shift, *values)[1] for shift in (-step, step))
        return np.maximum((below - above) / (2 * step), 0)

    def _constrained(self, extras: list[Array]) -> list[Array]:
        return [CONSTRAIN[extra.domain](value) for extra, value in zip(self.family.extras, extras, strict=True)]

    def _choose_priors(self, chosen: Mapping[str, str]) -> None:
        """Set `_priors`, which apply to the unconstrained parameters times `_prior_scale`."""
        parts = self._coordinates.parts
        self._names = [name for part in parts for name in part.names]
        names, priors = list(self._names), [prior for part in parts for prior in part.priors]
        self._domains = [prior.domain for prior in priors]
        coefficients = parts[0].names
        chosen = {
            **dict.fromkeys(coefficients if "coefficients" in chosen else (), chosen.get("coefficients", "")),
            **chosen,
        }
        chosen.pop("coefficients", None)
        self._prior_scale = np.eye(len(names))
        if self._has_intercept and len(coefficients) > 1 and INTERCEPT not in chosen:
            names[0] = CENTRE
            self._prior_scale[: len(coefficients), 0] = parts[0].linear.matrix.mean(axis=0)
        for at, name in enumerate(names):
            if re_named := name.startswith("sigma") and name.replace("sigma", "precision", 1):
                if self._domains[at] == "positive" and {re_named, "precision"} & set(chosen) and name not in chosen:
                    names[at], self._prior_scale[at, at] = re_named, -2
        for key in chosen:
            if not any(key in (name, name.partition("[")[0]) for name in names):
                raise unknown("parameter", key, names)
        self.priors = {}
        for name, default in zip(names, priors, strict=True):
            text = chosen.get(name, chosen.get(name.partition("[")[0]))
            self.priors[name] = default if text is None else Prior.parse(str(text), name, default.domain)

    @staticmethod
    def _known_columns(formula: Formula) -> list[str]:
        known = [formula.trials, formula.standard_errors, *formula.predictors.offsets]
        return [name for node in known if node for name in node.names()]

    def _matched(self, formula: Formula) -> frozenset[str]:
        """The features of the data that fitting reproduces, so that checks of them can hardly fail."""
        family, matched = self.family, set()
        if family.matches_mean and self._has_intercept:
            matched.add("mean")
            matched.update(f"mean by {label(term[0])}" for term in formula.predictors.terms if len(term) == 1)
        if family.name == "normal" and not formula.standard_errors and self._has_intercept:
            matched.add("spread")
        return frozenset(matched)

    def target(self, datasets: Array) -> Target:
        priors = list(self.priors.values())
        return posterior(self.family, datasets, self._trials, self._coordinates, priors, self._prior_scale, self._start)

    def maximum_likelihood(self) -> Parameters:
        """The best-fitting parameters, as a single draw."""
        if self.groups:
            raise InputError("A maximum-likelihood fit is offered only for models without varying intercepts.")
        flat = posterior(self.family, self.y[None], self._trials, self._coordinates, [], self._prior_scale, self._start)
        with np.errstate(all="ignore"):
            return self.parameters(laplace(flat).centre)

    def _named(self, values: Array) -> Parameters:
        return {
            name: CONSTRAIN[domain](column)
            for name, domain, column in zip(self._names, self._domains, values.T, strict=True)
        }

    def parameters(self, positions: Array) -> Parameters:
        layout = self._coordinates
        effects = zip(layout.effects, layout.group_effects(positions[:, 0]), strict=True)
        return self._named(layout.values(positions[:, 0])) | {effect.name: values for effect, values in effects}

    def predictive(self, parameters: Parameters) -> RegressionPredictive:
        layout = self._coordinates
        values = np.column_stack(
            [UNCONSTRAIN[domain](parameters[name]) for name, domain in zip(self._names, self._domains, strict=True)]
        )
        eta, *extras = (part.linear(values[:, own]) for part, own in zip(layout.parts, layout.of_linears, strict=False))
        for effect in layout.effects:
            eta += parameters[effect.name].take(effect.groups.codes, axis=1)
        return RegressionPredictive(self.family, eta, self._trials, self._constrained(extras))

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        values = np.column_stack([prior.draw(rng, draws) for prior in self.priors.values()])
        return self.redraw_groups(self._named(values @ np.linalg.inv(self._prior_scale)), rng)

    def redraw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        redrawn = dict(parameters)
        for effect in self._coordinates.effects:
            sd = parameters[effect.sd_name][:, None]
            redrawn[effect.name] = sd * rng.standard_normal((len(sd), len(effect.information)))
        return redrawn

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """For each varying intercept, the levels in the order of its posterior's last axis."""
        return {effect.name: effect.groups.levels for effect in self._coordinates.effects}

    def describe(self) -> list[str]:
        spread = f", spread by {self.sigma}" if self.sigma else ""
        head = f"{self.formula} ({self.family.name}, {self.family.link} link{spread})"
        return [head, *(f"{name} ~ {prior}" for name, prior in self.priors.items())]

    def equations(self) -> list[str]:
        """LaTeX. It holds no user's text: x, o and g stand for the formula's predictors, offset and groups."""
        family, layout = self.family, self._coordinates
        outcome, mean = family.equation, layout.parts[0]
        slopes = len(mean.names) - self._has_intercept
        terms = [r"\beta_0"] * self._has_intercept + [rf"\beta_{{{k}}} x_{{{k}i}}" for k in range(1, slopes + 1)]
        terms = terms if slopes < 4 else [*terms[:2], r"\cdots", terms[-1]]
        terms += ["o_i"] * bool(mean.linear.base.any()) + ["a_{g(i)}"] * bool(layout.effects)
        link = {"identity": "", "log": r"\log", "logit": r"\operatorname{logit}"}[family.link]
        lines = [rf"{link}\mu_i = {' + '.join(terms)}"]
        if layout.effects:
            lines.append(r"a_g \sim \mathrm{Normal}(0, \mathrm{sd})")
        if family.has_spread and len(layout.parts[1].linear.base) > 1:
            symbol = family.extras[0].symbol
            outcome = outcome.replace(symbol, f"{symbol}_i")
            known = not layout.parts[1].names
            lines.append(rf"{symbol}_i \text{{ known}}" if known else rf"\log{symbol}_i = z_i^\top \gamma")
        return [rf"y_i \sim {outcome}", *lines]

    @property
    def key_to_equations(self) -> str:
        slopes = self._coordinates.parts[0].names[self._has_intercept :]
        return listing(f"x{at} is {name}" for at, name in enumerate(slopes, 1))

    def __repr__(self) -> str:
        return "\n".join(self.describe())
