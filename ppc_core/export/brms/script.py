"""The whole R script of a screen, with the files that it reads."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from ppc_core.checks.expressions import DEVIATION, MODEL_TERMS, uses_parameters
from ppc_core.checks.result import Check
from ppc_core.export.brms.model import RModel
from ppc_core.export.brms.replicating import moments_code, replicates_code, why_no_moments
from ppc_core.export.brms.statistics import RStatistics
from ppc_core.export.brms.table import DATA_FILE, NotInR, RTable, comment, quoted, vector
from ppc_core.export.csv import replicates_csv
from ppc_core.language.syntax import parse
from ppc_core.models.regression import Regression
from ppc_core.models.support import Support
from ppc_core.replicates import ModelReplicates, Replicates

REPLICATES_FILE = "replicates.csv"
DRAWN_BY_BRMS = ("posterior", "prior", "new-group")  # plug-in and bootstrap replicates are of one estimate
LARGEST_SEED = 2**31 - 1
COMPARING = """\
# p is the share of replicates whose statistic is higher than the data's, with half the ties.
values_of <- function(statistic) {
  draws <- seq_len(nrow(yrep))
  observed <- sapply(draws, function(draw) statistic(y, draw))
  replicated <- sapply(draws, function(draw) statistic(yrep[draw, ], draw))
  signif(cbind(observed = observed + 0, replicated = replicated + 0), 12)
}
p_of <- function(values) {
  higher <- values[, "replicated"] > values[, "observed"]
  tied <- values[, "replicated"] == values[, "observed"]
  mean(higher + tied / 2, na.rm = TRUE)
}
values <- lapply(statistics, values_of)
results <- data.frame(statistic = names(values), p = sapply(values, p_of), p_in_app, row.names = NULL)
print(results, digits = 3, right = FALSE)"""
TITLE = "ggplot2::ggtitle(names(statistics)[1])"
OF_DISCREPANCY = f"print(mcmc_scatter(values[[1]], alpha = 0.3, size = 1) + abline_01() + {TITLE})"
OF_STATISTIC = f'lead <- function(y) statistics[[1]](y, NA) + 0\nprint(ppc_stat(y, yrep, stat = "lead") + {TITLE})'


class RScript(NamedTuple):
    """It makes `checks`, but for its `differences` from the app. `files` make those that it reads, by name."""

    text: str
    checks: list[Check]
    differences: list[str]
    files: dict[str, Callable[[], bytes]]


def r_script(replicates: Replicates, checks: Iterable[Check], title: str) -> RScript:
    """It refits a regression with brms. Other replicates come in a file, and need only bayesplot.

    The first check leads. Raises NotInR for a model that brms cannot take at all.
    """
    with np.errstate(all="ignore"):
        table, design = RTable(), replicates.design
        outcome = table.add(design.name, replicates.y)
        files: dict[str, Callable[[], bytes]] = {DATA_FILE: table.csv}
        model, seed = None, 1
        is_bayesian = replicates.source in DRAWN_BY_BRMS
        if is_bayesian and isinstance(replicates, ModelReplicates) and isinstance(replicates.model, Regression):
            model, seed = RModel(replicates.model, table, outcome), replicates.seed % LARGEST_SEED
            new_groups = replicates.source == "new-group"
            drawing = [model.code(seed, replicates.source == "prior"), replicates_code(model, new_groups)]
            statistics, differences = (
                RStatistics(replicates, table, why_no_moments(model, new_groups)),
                model.differences,
            )
        else:
            files[REPLICATES_FILE] = partial(replicates_csv, replicates)
            origin = comment(f"The app's own {replicates.source} replicates. Nothing is fitted here.")
            drawing = [f'{origin}\nyrep <- unname(as.matrix(read.csv("{REPLICATES_FILE}")))']
            statistics, differences = RStatistics(replicates, table, "the model is not in R"), []
        listed, made = _listed(checks, statistics, differences)
    if model and statistics.used & MODEL_TERMS.keys():
        drawing.append(moments_code(model))
    if DEVIATION in statistics.used:
        drawing.append("fitted_means <- colMeans(yrep)")
    codes = ", ".join(f"{code} is {level}" for code, level in enumerate(design.levels, design.kind.has_categories))
    parts = [
        "\n".join(map(comment, [title, f"Run this in the folder that holds {' and '.join(files)}."])),
        "\n".join(comment(f"Unlike the app: {difference}") for difference in differences),
        f"library(brms)\nlibrary(bayesplot)\nset.seed({seed})" if model else "library(bayesplot)",
        f"{table.code()}\ny <- data${outcome}" + (f"\n{comment(f'In y, {codes}.')}" if codes else ""),
        *drawing,
        "\n".join(statistics.helpers()),
        listed,
        COMPARING,
        "\n".join([OF_DISCREPANCY if _is_discrepancy(made[0]) else OF_STATISTIC, _overlay(design.kind)]),
    ]
    return RScript("\n\n".join(filter(None, parts)) + "\n", made, differences, files)


def _listed(checks: Iterable[Check], statistics: RStatistics, differences: list[str]) -> tuple[str, list[Check]]:
    """The code of the statistics and of their p in the app; and the checks that are among them."""
    functions = []
    made, left_out = [], dict[str, list[str]]()
    for found in checks:
        try:
            code = statistics.code(parse(found.statistic.expression))
        except NotInR as reason:
            left_out.setdefault(str(reason), []).append(found.statistic.expression)
            continue
        functions.append(f"  {quoted(found.statistic.label)} = function(y, draw) {code}")
        made.append(found)
    differences += [f"It leaves out {'; '.join(names)}, since {reason}." for reason, names in left_out.items()]
    if not made:
        raise NotInR(" ".join(differences))
    entries = ",\n".join(functions)
    p_values = vector("NA" if np.isnan(found.p_value) else f"{found.p_value:.3f}" for found in made)
    return f"statistics <- list(\n{entries}\n)\np_in_app <- {p_values}", made


def _is_discrepancy(found: Check) -> bool:
    return uses_parameters(parse(found.statistic.expression))


def _overlay(kind: Support) -> str:
    if kind is Support.COUNT:
        return "print(ppc_ecdf_overlay(y, head(yrep, 50), discrete = TRUE))"
    if kind.is_discrete:
        return "print(ppc_bars(y, yrep))"
    return "print(ppc_dens_overlay(y, head(yrep, 50)))"
