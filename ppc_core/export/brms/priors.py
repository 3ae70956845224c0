"""Priors as brms takes them."""

from dataclasses import dataclass, field

import numpy as np

from ppc_core.models.priors import Prior, Subject
from ppc_core.models.terms.coefficients import PRECISION

HALVES = {"half_normal": "normal", "half_t": "student_t", "half_cauchy": "cauchy"}
ON_PRECISION = "precision"
# Where brms has x and the prior is on another scale: the value on that scale, and the log of its slope in x.
SCALES = {
    "log": ("exp(x)", "x"),
    "logit": ("inv_logit(x)", "log_inv_logit(x) + log1m_inv_logit(x)"),
    "probit": ("Phi(x)", "-0.5 * square(x)"),
    "cloglog": ("inv_cloglog(x)", "x - exp(x)"),
    ON_PRECISION: ("1 / square(x)", "-3 * log(x)"),
    f"log_{ON_PRECISION}": ("exp(-2 * x)", "-2 * x"),
}


def _in_stan(prior: Prior) -> tuple[str, list[float]]:
    if prior.name in HALVES:
        *degrees, scale = prior.arguments
        return HALVES[prior.name], [*degrees, 0, scale]
    return prior.name, list(prior.range if prior.name == "uniform" else prior.arguments)


@dataclass
class RPriors:
    """`functions` are the Stan densities that its `calls` use. `differences` say what brms cannot take."""

    differences: list[str]
    calls: list[str] = field(default_factory=list)
    functions: dict[str, str] = field(default_factory=dict)

    def add(self, subject: Subject, place: dict[str, str], is_linked: bool = False, is_alone: bool = True) -> None:
        """`place` holds the arguments of set_prior that name the parameter. `is_linked` says that brms has it on the
        scale of the subject's link, and `is_alone` that no other shares its class, as a bound in brms requires."""
        name, arguments = _in_stan(subject.prior)
        scale = subject.link.name if is_linked and subject.link.name in SCALES else ""
        if PRECISION in subject.keys:
            scale = f"log_{ON_PRECISION}" if is_linked else ON_PRECISION
        if scale:
            name = self._rescaled(name, len(arguments), scale)
        bounds = self._bounds(subject, place, can_be_set=is_alone and not scale)
        if bounds and is_alone:
            place = {key: value for key, value in place.items() if key != "coef"}
        self.add_text(f"{name}({', '.join(f'{value:.7g}' for value in arguments)})", place, bounds)

    def add_text(self, text: str, place: dict[str, str], bounds: dict[str, float] | None = None) -> None:
        arguments = [f'"{text}"', *(f'{key} = "{value}"' for key, value in place.items() if value)]
        arguments += [f"{key} = {value:.7g}" for key, value in (bounds or {}).items()]
        self.calls.append(f"set_prior({', '.join(arguments)})")

    def _bounds(self, subject: Subject, place: dict[str, str], can_be_set: bool) -> dict[str, float]:
        lower, upper = subject.prior.range
        is_free = place["class"] in ("b", "Intercept") and can_be_set  # so brms gives it no range of its own
        least, most = (-np.inf, np.inf) if is_free else (subject.link.lower, subject.link.upper)
        if place["class"] == "ar":
            least, most = -1, 1
        bounds = {}
        if lower > least or place["class"] == "nu":  # brms would start nu at 1
            bounds["lb"] = lower
        if upper < most:
            bounds["ub"] = upper
        if bounds and not can_be_set:
            self.differences.append(f"brms cannot bound {subject.name} by itself, as {subject.prior} does.")
            return {}
        return bounds

    def _rescaled(self, distribution: str, count: int, scale: str) -> str:
        name, (value, log_slope) = f"{scale}_scale_{distribution}", SCALES[scale]
        letters = "abc"[:count]
        signature = ", ".join(f"real {letter}" for letter in f"x{letters}")
        density = f"{distribution}_lpdf({value} | {', '.join(letters)}) + ({log_slope})"
        self.functions[name] = f"real {name}_lpdf({signature}) {{ return {density}; }}"
        if scale == ON_PRECISION:  # brms asks for the tail above sigma's bound of 0
            self.functions[f"{name} tail"] = f"real {name}_lccdf({signature}) {{ return 0; }}"
        return name

    def code(self) -> str:
        calls = ",\n".join(f"  {call}" for call in self.calls)
        if not self.functions:
            return f"priors <- c(\n{calls}\n)"
        functions = "\n".join(f"  {text}" for text in self.functions.values())
        return (
            "# These carry a prior over to the scale on which brms has its parameter.\n"
            f'densities <- stanvar(block = "functions", scode = "\n{functions}\n")\n'
            f"priors <- c(\n{calls}\n)"
        )
