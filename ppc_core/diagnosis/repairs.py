"""The change to the user's own model that mends a flaw."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ppc_core.diagnosis.candidates import BY_GROUP, FITTED, SPLINE, SQUARE
from ppc_core.diagnosis.flaw import Flaw, regression_of
from ppc_core.diagnosis.kinds import OF_THE_MEAN, Kind
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import holds_numbers
from ppc_core.language.syntax import quote_column
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Family
from ppc_core.models.formulas.columns import group_label
from ppc_core.models.formulas.formula import BARS, BASES, Formula, ar_arguments, right_side
from ppc_core.models.formulas.parts import FormulaParts
from ppc_core.models.identifiers import is_named_like_id
from ppc_core.models.links import LOG
from ppc_core.models.regression import Regression
from ppc_core.models.support import Support
from ppc_core.progress import report_progress
from ppc_core.sampling.approximation import laplace

Changes = dict[str, str]  # arguments of `Regression`
Option = tuple[str, Changes]  # in words, and as arguments
FINE_SMOOTH = 20
MOST_CODES = 4  # with so few values, a level for each costs little more than a parabola
MOST_ROWS_TO_CHOOSE = 20_000  # above it, the first family that fits the outcome is taken untried
POSITIVE = ("lognormal", "gamma", "weibull")
# For each flaw, the families that may mend it, by the family that has it.
RIVALS: dict[Kind, dict[str, tuple[str, ...]]] = {
    Kind.HEAVY_TAILS: {
        **dict.fromkeys(("normal", "skew_normal"), ("student_t",)),
        **dict.fromkeys(("gamma", "weibull", "exponential"), ("lognormal",)),
        "hurdle_gamma": ("hurdle_lognormal",),
    },
    Kind.SKEW: {
        **dict.fromkeys(("normal", "student_t", "exponential", *POSITIVE), (*POSITIVE, "skew_normal")),
        **dict.fromkeys(("hurdle_gamma", "hurdle_lognormal"), ("hurdle_gamma", "hurdle_lognormal")),
    },
    Kind.TWO_PEAKS: dict.fromkeys(("normal", "student_t", "skew_normal", *POSITIVE), ("normal_mixture",)),
    Kind.OVERDISPERSION: {
        "poisson": ("negative_binomial",),
        "zero_inflated_poisson": ("zero_inflated_negative_binomial",),
        "hurdle_poisson": ("hurdle_negative_binomial",),
        "binomial": ("beta_binomial",),
        "exponential": ("weibull", "lognormal"),
    },
    Kind.UNDERDISPERSION: {"exponential": ("weibull", "gamma")},
    Kind.EXTRA_ZEROS: {
        "poisson": ("zero_inflated_poisson",),
        **dict.fromkeys(("negative_binomial", "nbinom1"), ("zero_inflated_negative_binomial",)),
        **dict.fromkeys(("normal", "student_t", "skew_normal"), ("hurdle_gamma", "hurdle_lognormal")),
    },
}
CLEAR_GAIN = 4  # in deviance, by which a later family must beat an earlier one


class Repair(NamedTuple):
    """It tells what the repaired model is without holding it, since each would hold a design matrix."""

    words: str
    changes: Changes
    family: Family
    formulas: dict[str, str]  # and the link
    priors: dict[str, str]
    rows: int


def repair_of(flaw: Flaw) -> Repair | None:
    """The first change that gives a model; or, of several families, the one that fits best."""
    model = regression_of(flaw.replicates)
    if not model:
        return None
    if flaw.kind in RIVALS:
        return _best_family(model, RIVALS[flaw.kind].get(model.family.name, ()))
    if flaw.form == FITTED and flaw.direction > 0 and model.family.support is Support.REAL:
        found = _best_family(model, POSITIVE[:2])
        if found:
            return found
    if model.nonlinear and flaw.kind in OF_THE_MEAN:
        return None  # its formula is no sum of terms
    options = {
        Kind.OMITTED: _for_a_column,
        Kind.CURVE: _for_a_curve,
        Kind.INTERACTION: _for_an_interaction,
        Kind.GROUPS: _for_groups,
        Kind.SLOPES: _for_slopes,
        Kind.AUTOCORRELATION: _for_memory,
        Kind.UNEQUAL_SPREAD: _for_the_spread,
    }[flaw.kind]
    return next(_built(model, options(flaw, model)), None)


def _built(model: Regression, options: Iterable[Option]) -> Iterator[Repair]:
    for words, changes in options:
        report_progress(0, "Finding a repair")
        try:
            new = model.revised(**changes)
        except InputError:  # the outcome may not suit the family, or the term may be there in another form
            continue
        formulas = {name: getattr(new, name) or "" for name in ("formula", "sigma", "zero_share", "link")}
        yield Repair(words, changes, new.family, formulas, dict(new.chosen_priors), len(new.y))


def _best_family(model: Regression, names: Sequence[str]) -> Repair | None:
    own = model.family
    options: list[Option] = []
    for family in (FAMILIES[name] for name in names if name != own.name):
        keeps_scale = family.link == own.natural_link and family.support is own.support
        if keeps_scale or not model.nonlinear:  # a curve's parameters would lose their meaning on another
            changes = {"family": family.name} if keeps_scale else {"family": family.name, "link": ""}
            options.append((f"change the family to {family.label}", changes))
    if len(model.y) > MOST_ROWS_TO_CHOOSE:
        return next(_built(model, options), None)
    repairs = list(_built(model, options))
    if len(repairs) < 2:
        return next(iter(repairs), None)
    deviances = [
        _deviance(model.revised(**repair.changes)) + CLEAR_GAIN * (at > 0) for at, repair in enumerate(repairs)
    ]
    return repairs[int(np.argmin(np.nan_to_num(deviances, nan=np.inf)))]


def _deviance(model: Regression) -> float:
    """At the posterior's mode, or near it."""
    with np.errstate(all="ignore"):
        mode = laplace(model.target(model.y[None])).centre
        return float(model.predictive(model.parameters(mode)).deviance(model.y).sum())


def _adding(term: str, model: Regression) -> Option:
    return f"add {term}", {"formula": str(FormulaParts.of(model.formula).with_term(term))}


def _for_a_column(flaw: Flaw, model: Regression) -> Iterator[Option]:
    """Numbers that name a few groups need factor(), and so do labels such as 0, 1, 2+."""
    name, values = quote_column(flaw.columns[0]), flaw.replicates.design.data[flaw.columns[0]]
    is_bent = flaw.form == SQUARE
    are_codes = is_named_like_id(flaw.columns[0]) or (is_bent and values.nunique() <= MOST_CODES)
    if not (holds_numbers(values) and are_codes):
        yield _adding(f"{name} + I({name}^2)" if is_bent else name, model)
    yield _adding(f"factor({name})", model)


def _for_a_curve(flaw: Flaw, model: Regression) -> Iterator[Option]:
    (column,) = flaw.columns
    name, straight = quote_column(column), FormulaParts.of(model.formula).without_curve(column)
    if flaw.form == SQUARE:
        yield _adding(f"I({name}^2)", model)
    elif any(column in each.names() for each in model.right.smooths):
        yield f"a finer smooth of {column}", {"formula": str(straight.with_term(f"s({name}, k = {FINE_SMOOTH})"))}
    yield f"a smooth curve in {column}", {"formula": str(straight.with_term(f"s({name})"))}


def _for_an_interaction(flaw: Flaw, model: Regression) -> Iterator[Option]:
    yield _adding(":".join(_spelled(name, model) for name in flaw.columns), model)


def _for_groups(flaw: Flaw, model: Regression) -> Iterator[Option]:
    yield _adding(f"(1 | {_group_term(flaw.columns[0], model)})", model)


def _for_slopes(flaw: Flaw, model: Regression) -> Iterator[Option]:
    x, group = flaw.columns
    parts = FormulaParts.of(model.formula).with_slope(_spelled(x, model), _group_term(group, model))
    yield f"slopes of {x} that vary by {group}", {"formula": str(parts)}


def _group_term(name: str, model: Regression) -> str:
    """As the formula has it, if it has: a:b is no single column."""
    spelled = {group_label(each): ":".join(factor.source for factor in each.factors) for each in model.right.groupings}
    return spelled.get(name, quote_column(name))


def _spelled(name: str, model: Regression) -> str:
    """The column as the formula has it, such as log(dose) or factor(arm)."""
    own = [term[0] for term in model.right.terms if len(term) == 1 and term[0].names() == [name]]
    return own[0].source if len(own) == 1 and not own[0].is_call(*BASES) else quote_column(name)


def _for_memory(flaw: Flaw, model: Regression) -> Iterator[Option]:
    parts, call = FormulaParts.of(model.formula), model.right.autoregression
    outcome = Formula.left_of(model.formula).outcome
    by = f", by = {_group_term(model.design.groups[0], model)}" if model.design.groups else ""
    if call:
        order = sum(each.kind == "ar" for each in model.family.parameters) + 1
        kept = [f"{name} = {value.source}" for name, value in ar_arguments(call).items() if name in ("time", "by")]
        yield (
            "a longer memory",
            {"formula": str(parts.without("ar").with_term(f"ar({', '.join([*kept, f'p = {order}'])})"))},
        )
        return
    if not model.past:
        yield "autocorrelated errors", {"formula": str(parts.with_term(f"ar(p = 1{by}, cov = TRUE)"))}
    steps = max((len(model.past.columns) if model.past else 0) + 1, int(flaw.form))
    lag = f"lag({outcome.source}{f', {steps}' if steps > 1 else ''}{by})"
    is_on_log_scale = model.family.link == LOG or model.family.support in (Support.POSITIVE, Support.NON_NEGATIVE)
    if is_on_log_scale:
        lag = f"log({lag})" if model.y.min() > 0 and not model.design.discrete else f"log1p({lag})"
    yield f"add {lag}", {"formula": str(parts.with_term(lag))}


def _for_the_spread(flaw: Flaw, model: Regression) -> Iterator[Option]:
    names = flaw.columns or tuple(
        name for name in model.design.predictors if name not in (*model.design.groups, *model.design.restated)
    )
    form = {BY_GROUP: "(1 | {})", SPLINE: "s({})"}.get(flaw.form, "{}")
    terms = [form.format(_group_term(name, model)) for name in names]
    if model.sigma:
        present = {each.text for each in FormulaParts.of(f"y ~ {_own_spread(model)}").right}
        terms = [term for term in terms if f"+ {term}" not in present]
    if not terms:
        return
    changes = {"sigma": " + ".join(filter(None, [_own_spread(model), *terms]))}
    words = f"a spread that depends on {listing(names, 4)}"
    yield words, changes
    for name in RIVALS[Kind.OVERDISPERSION].get(model.family.name, ())[:1]:  # a family with a spread of its own
        yield f"change the family to {FAMILIES[name].label}, with {words}", changes | {"family": name}


def _own_spread(model: Regression) -> str:
    if not model.sigma:
        return ""
    tree = right_side(model.sigma, "sigma")
    return f"({tree.source})" if tree.is_operator(*BARS) else tree.source
