"""R code that draws replicates from a brms fit as the app draws them, and gives their moments."""

import re

from ppc_core.export.brms.families import R_FAMILIES
from ppc_core.export.brms.model import RModel
from ppc_core.models.support import Support
from ppc_core.models.wrappers import Autoregressive

PARAMETERS = ("mu", "mu1", "mu2", "sigma", "sigma1", "sigma2", "theta1", "shape", "phi", "zi", "hu")
TRIES = 200  # brms draws truncated counts by rejection
CENSORING = """\
# brms does not censor its replicates. A censored row keeps its limit, and any other draws one from the
# Kaplan-Meier estimate of the limits, at or beyond its own value.
status <- data${censored}
for (side in intersect(c(-1, 1), status)) {{
  value <- side * y
  limits <- sort(unique(value[status == side]))
  events <- tabulate(match(value[status == side], limits))
  beyond <- cumprod(1 - events / (events + sapply(limits, function(limit) sum(value > limit))))
  chances <- c(-diff(c(1, beyond)), tail(beyond, 1))
  limits <- c(limits, Inf)
  for (row in seq_along(y)) {{
    possible <- chances * (limits > value[row] | (limits == value[row] & status[row] == 0))
    limit <- if (status[row] == side) value[row] else Inf
    if (status[row] != side && sum(possible) > 0) {{
      limit <- limits[sample.int(length(limits), nrow(yrep), replace = TRUE, prob = possible)]
    }}
    yrep[, row] <- side * pmin(side * yrep[, row], limit)
  }}
}}
censored <- function(values) {{
  if (all(values == y)) return(status != 0)
  (values %in% y[status == 1] & values >= y) | (values %in% y[status == -1] & values <= y)
}}"""
OWN_PAST = """\
# brms predicts each row from the observed ones before it. Here each replicate follows its own past.
centres <- posterior_linpred(fit, incl_autocor = FALSE)
memory <- as.matrix(fit, variable = "ar")
place <- function(steps) paste(data${series}, data${time} - steps)
earlier <- sapply(seq_len(ncol(memory)), function(steps) match(place(steps), place(0), nrow(data) + 1))
errors <- cbind(yrep - posterior_linpred(fit), 0)
for (row in order(data${time})) {{
  errors[, row] <- errors[, row] + rowSums(memory * errors[, earlier[row, ], drop = FALSE])
}}
yrep <- centres + errors[, seq_along(y)]"""
EXPECTED_IN_SERIES = """\
expected <- function(y, draw) {
  errors <- c(y - centres[draw, ], 0)
  centres[draw, ] + as.vector(matrix(errors[earlier], length(y)) %*% memory[draw, ])
}"""
OF_CODES = """\
chances <- posterior_epred(fit)
means <- apply(chances, 1:2, function(chance) sum(chance * seq_along(chance)))
variances <- apply(chances, 1:2, function(chance) sum(chance * seq_along(chance)^2)) - means^2"""
OF_LABELS = """\
chances <- posterior_epred(fit)
residual <- function(y, draw) sqrt(1 / chances[cbind(draw, seq_along(y), y)] - 1)"""
EXPECTED = "expected <- function(y, draw) means[draw, ]"
RESIDUAL = "residual <- function(y, draw) (y - expected(y, draw)) / sqrt(variances[draw, ])"


def _follows_own_past(model: RModel) -> bool:
    """Whether the script can rebuild each series from brms's predictions one step ahead."""
    family = model.family
    return isinstance(family, Autoregressive) and not family.is_stationary and family.name in ("normal", "student_t")


def replicates_code(model: RModel, new_groups: bool) -> str:
    lines, options = [], ""
    if new_groups:
        lines += ["fresh <- data", *(f'fresh${name} <- paste0("new", data${name})' for name in model.groups)]
        options += ', newdata = fresh, allow_new_levels = TRUE, sample_new_levels = "gaussian"'
    if model.model.design.is_truncated and model.family.support.is_discrete:
        options += f", ntrys = {TRIES}"
    lines.append(f"yrep <- posterior_predict(fit{options})")
    if _follows_own_past(model):
        if new_groups:
            model.differences.append("For new groups, brms predicts each row from the observed ones before it.")
        else:
            lines.append(OWN_PAST.format(series=model.series, time=model.time))
    if model.model.outcome.censoring:
        lines.append(CENSORING.format(censored=model.censored))
    return "\n".join(lines)


def why_no_moments(model: RModel, new_groups: bool) -> str:
    if new_groups:
        return "brms does not keep the effects of the new groups that each replicate came from"
    if isinstance(model.family, Autoregressive) and not _follows_own_past(model):
        return "brms gives no prediction one step ahead for this series"
    return ""


def moments_code(model: RModel) -> str:
    """It defines expected() and residual(). As in the app, they ignore censoring and truncation."""
    if model.family.support is Support.CATEGORICAL:
        return OF_LABELS
    if model.family.support is Support.ORDINAL:
        return "\n".join([OF_CODES, EXPECTED, RESIDUAL])
    family = R_FAMILIES[model.family.name]
    used, lines = set(re.findall(r"\w+", f"{family.mean} {family.variance}")), []
    by_row = "{} <- matrix(data${}, nrow(yrep), length(y), byrow = TRUE)"
    for name in (name for name in PARAMETERS if name in used):
        if name == "sigma" and model.frame.formula.standard_errors:
            lines.append(by_row.format(name, model.errors))
        elif name == "theta1":
            lines.append(f'{name} <- as.vector(as.matrix(fit, variable = "{name}"))')
        else:
            lines.append(f'{name} <- posterior_epred(fit, dpar = "{name}")')
    if "trials" in used:
        lines.append(by_row.format("trials", model.trials))
    lines += [f"means <- {family.mean}", f"variances <- {family.variance}"]
    return "\n".join([*lines, EXPECTED_IN_SERIES if _follows_own_past(model) else EXPECTED, RESIDUAL])
