"""What the names in a file of draws say: which element a column holds, and which variable holds the replicates."""

import re
from collections.abc import Sequence

from ppc_core.errors import InputError, listing

# A variable's name and its indexes, as programs write them.
INDEXED = (
    re.compile(r"(.+?)\[([\d, ]*\d) ?\]"),  # Yp[1] and Yp[1,2]
    re.compile(r"([^\d-].*?)((?:\.+\d+)+)\.?"),  # y_rep.1.2 from CmdStan; Yp.1.2. after R's make.names
)
NUMBERED = (re.compile(r"(.+?)((?:_\d+)+)"), re.compile(r"(\D*?) ?(\d+)"))  # y_rep_1; V1, or a bare 1
REPLICATE_WORDS = {"rep", "reps", "repl", "replicate", "replicates", "replicated", "p", "pp", "ppc", "ppd"}
# These may also be predictions for new data, or their means.
PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "predictive", "sim", "sims", "simulated", "new", "tilde"}
PARAMETER_WORDS = {
    *("mu", "eta", "theta", "lambda", "alpha", "beta", "sigma", "mean", "sd", "prob", "rate", "prior"),
    *("lin", "linpred", "epred", "fit", "fitted", "expected", "hat", "res", "resid", "residual"),
    *("lik", "loglik", "ll", "lp"),
}
# The headings of summaries from posterior, rstan, CmdStan, coda, brms, ArviZ and pandas.
STATISTIC = re.compile(
    r"(?i)mean|median|sd|std|stddev|mad|min|max|count|estimate|est\.error|(naive|time-series)[ .]se|se(_mean)?|"
    r"mcse.*|r_?hat|n[_.]eff.*|ess(_.*)?|(hdi|eti)[_\d].*|[\d.]+%|q(2\.5|0?5|25|50|75|95|97\.5)|lower|upper|fit|lwr|upr"
)


def split_name(column: str, patterns: Sequence[re.Pattern[str]] = (*INDEXED, *NUMBERED)) -> tuple[str, tuple[int, ...]]:
    """Yp[2,1] is Yp at (2, 1). A plain name has no indexes."""
    for pattern in patterns:
        if match := pattern.fullmatch(column):
            return match[1], tuple(map(int, re.findall(r"\d+", match[2])))
    return column, ()


def _words(name: str) -> list[str]:
    """y_rep, y.rep, yRep and Yrep are all y and rep."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if words and words[0].startswith("y") and words[0][1:] in REPLICATE_WORDS | PREDICTION_WORDS | PARAMETER_WORDS:
        return ["y", words[0][1:], *words[1:]]
    return words


def outcome_of(variable: str) -> str:
    """y for y_rep, Yp and y_hat."""
    return "".join(word for word in _words(variable) if word not in REPLICATE_WORDS | PREDICTION_WORDS | {"hat"})


def is_named_after(variable: str, outcome: str) -> bool:
    return outcome_of(variable) == "".join(word for word in _words(outcome) if word not in ("obs", "observed"))


def is_parameter(variable: str) -> bool:
    return variable == "p" or not PARAMETER_WORDS.isdisjoint(_words(variable))


def is_log_likelihood(variable: str) -> bool:
    return "".join(_words(variable)) in ("loglik", "loglikelihood")


def suggests_replicates(variable: str) -> bool:
    return not (REPLICATE_WORDS | PREDICTION_WORDS).isdisjoint(_words(variable))


def certain_variable(variables: Sequence[str], outcome: str) -> str | None:
    """Among variables with a value for each observation, leaving aside those named like parameters:

    the only one named as a replicate of the outcome, or else the only one left, if its name suggests predictions.
    """
    left = [name for name in variables if not is_parameter(name)]
    of_outcome = [name for name in left if outcome_of(name) in ("", "y") or is_named_after(name, outcome)]
    replicates = [name for name in of_outcome if not REPLICATE_WORDS.isdisjoint(_words(name))]
    if len(replicates) == 1:
        return replicates[0]
    if len(left) == 1 and (suggests_replicates(left[0]) or (of_outcome and len(variables) == 1)):
        return left[0]
    return None


def refuse_summary(names: Sequence[object]) -> None:
    """A model may have parameters called mean and sd, but they are few among its columns."""
    statistics = [name for name in names if isinstance(name, str) and STATISTIC.fullmatch(name)]
    if len(statistics) > len(names) / 2:
        raise InputError(
            f"This is a summary of draws ({listing(statistics)}), not the draws. Save the draws themselves, one row "
            "for each, as as_draws_df(fit) or posterior_predict(fit) gives them in R."
        )


def which_variable(variables: Sequence[str]) -> InputError:
    if len(variables) == 1:
        return InputError(
            f"Only {variables[0]} could hold the replicates, but its name does not say that it does. If it does, "
            f'choose it (variable="{variables[0]}" in Python).'
        )
    return InputError(f"Which variable holds the replicates? Name one of: {listing(variables)} (variable= in Python).")
