"""The R script, as far as plain R can run it. benchmarks/brms.py runs it with brms."""

import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import ppc_core as ppc
from ppc_core.export.brms.families import R_FAMILIES
from ppc_core.export.brms.script import r_script
from ppc_core.export.brms.table import NotInR, comment, plain, quoted
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import quote_column, quote_text
from ppc_core.models.families import FAMILIES

CODE = '"); stop("ran") #\n`; stop(1); `'
RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "x": RNG.normal(size=30),
        "g": RNG.choice(["NA", "+", "é", CODE], 30),
        CODE: RNG.uniform(0.1, 0.9, 30),
        "if": RNG.random(30) < 0.5,
        "gaps": np.where(RNG.random(30) < 0.2, np.nan, RNG.normal(size=30)),
        "day": pd.date_range("2024-01-01", periods=30),
        "size": pd.Categorical(RNG.choice(["S", "M", "L"], 30), ["S", "M", "L"], ordered=True),
    }
)
OF_ANY_NUMBERS = [
    "median", "sd", "var", "min", "max", "range", "IQR", "skewness", "kurtosis", "bimodality", "sum", "length",
    "autocorrelation", "switches", "longest_run"
]  # fmt: skip
OF_SHARES = [
    "abs", "sqrt", "exp", "expm1", "log2", "log10", "log1p", "floor", "sin", "cos", "tan", "asin", "acos", "atan",
    "tanh", "logit", "qlogis", "inv_logit", "plogis", "Phi", "pnorm", "I"
]  # fmt: skip
EXPRESSIONS = [
    *(f"{name}(y)" for name in OF_ANY_NUMBERS),
    *(f"mean({name}(0.1 + y / 50))" for name in OF_SHARES),
    "quantile(probs = 0.3, y) + autocorrelation(y, 3) + max(diff(y)) + sort(y)[2]",
    "cor(sort(y, by = x), scale(center(x))) - (y[1] - y[2]) / (2 * -3^2) - (-2)^2^1",
    f"mean(y[g == {quote_text(CODE)}]) - mean(y[g != 'NA' & !(x > 0 | if)]) + sum(y[if]) + sum(y[gaps > 0])",
    f"sd(group_means(y, g)) + sd(group_sds(y, g)) + between_share(y, size) + cor(y, {quote_column(CODE)})",
    "sd(group_slopes(y, x, g)) + max(group_means(y, ntile(x, 3))) + min(group_means(y, interaction(g, if)))",
    "mean(y[day > '2024-01-10']) + mean(y[size >= 'M']) + mean(y[y > 2]) + mean((y > 1)[x > 0]) + (y[1] > 2) + pi",
    "mean(round(log(y + 1, 3), 2) + pmin(y, 2) * pmax(y, x) + ifelse(x > 0, y, 1)) + mean(deviation(y) * 0)",
]
WITHOUT_PLOTS = "library <- function(...) NULL\nppc_stat <- function(...) quit()\n"


def run(script, folder, before=""):
    """The observed value of each statistic, and its p."""
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("R is not on the PATH")
    for name, make in script.files.items():
        (folder / name).write_bytes(make())
    saving = 'write.csv(cbind(observed = sapply(values, function(v) v[1, 1]), p = results$p), "results.csv")\n'
    text = WITHOUT_PLOTS + before + script.text.replace("print(results", saving + "print(results")
    (folder / "check.R").write_text(text, encoding="utf-8")
    done = subprocess.run(["Rscript", "check.R"], cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return pd.read_csv(folder / "results.csv")


def text_of(formula, family="normal", data=DATA, **options):
    replicates = ppc.prior_predictive(ppc.Regression(formula, data, family, **options), 20)
    return r_script(replicates, ppc.check_all(replicates, ["max(y)", "deviance(y)"]), CODE).text


def test_r_gives_every_function_our_value_and_runs_no_text_of_the_user(tmp_path):
    replicates = ppc.Replicates(RNG.poisson(3, 30), RNG.poisson(3, (60, 30)), DATA, name=CODE + "y")
    checks = ppc.check_all(replicates, EXPRESSIONS) + ppc.check_all(replicates)
    script = r_script(replicates, checks, CODE)
    assert set(FUNCTIONS) <= set(re.findall(r"\w+", " ".join(found.statistic.expression for found in script.checks)))
    results = run(script, tmp_path)
    assert results["observed"].tolist() == pytest.approx([found.observed for found in checks])
    assert results["p"].tolist() == pytest.approx([found.p_value for found in checks])


def test_r_censors_replicates_as_we_do(tmp_path):
    """brms's part is played by the exponential posterior, in closed form."""
    data = ppc.example("lung_cancer")
    model = ppc.Regression("time | cens(censored) ~ 1", data, "exponential")
    checks = ppc.check_all(replicates := ppc.fit(model).replicate(), ["mean(censored(y))", "mean(y)", "median(y)"])
    brms = """bf <- set_prior <- brm <- exponential <- function(...) NULL
    posterior_predict <- function(fit) matrix(rexp(2000 * length(y), rgamma(2000, sum(!data$censored), sum(y))), 2000)
    """
    results = run(r_script(replicates, checks, ""), tmp_path, brms)
    assert results["p"].tolist() == pytest.approx([found.p_value for found in checks], abs=0.04)


def test_priors_go_by_brmss_names_and_on_its_scales():
    priors = {"x": "normal(1, 2)", "size": "cauchy(0, 3)", "sd": "half_normal(4)", "sigma": "gamma(2, 5)"}
    text = text_of("gaps ~ size:x + x + size + (1 | g)", data=DATA.dropna(), sigma="`if`", priors=priors)
    assert "bf(gaps ~ x + size + size:x + (1 | g), sigma ~ 0 + if_2)" in text
    for call in (
        '"normal(1, 2)", class = "b", coef = "x"',
        '"cauchy(0, 3)", class = "b", coef = "sizeL"',
        'coef = "x:sizeM"',
        '"normal(0, 4)", class = "sd", group = "g"',
        '"log_scale_gamma(2, 5)", class = "b", coef = "if_2TRUE", dpar = "sigma"',
    ):
        assert call in text
    assert "center = FALSE" in text_of("x ~ size", priors={"Intercept": "normal(0, 1)"})


@pytest.mark.parametrize(
    ("prior", "of_x"),
    [("sigma", stats.gamma(2, scale=1 / 5).cdf), ("precision", lambda x: stats.gamma(2, scale=1 / 5).sf(x**-2))],
)
@pytest.mark.parametrize("sigma", [None, "size"])
def test_a_prior_that_is_carried_to_another_scale_keeps_its_distribution(prior, of_x, sigma):
    density = re.search(r"_lpdf\(real.*return (.*);", text_of("x ~ 1", sigma=sigma, priors={prior: "gamma(2, 5)"}))
    x = np.linspace(-6, 4, 20_000) if sigma else np.linspace(0.01, 50, 20_000)
    names = {"x": x, "a": 2, "b": 5, "exp": np.exp, "log": np.log, "square": np.square}
    names["gamma_lpdf"] = lambda value, shape, rate: stats.gamma.logpdf(value, shape, scale=1 / rate)
    weights = np.exp(eval(density[1].replace("|", ",") if density else "gamma_lpdf(x, a, b)", names))
    np.testing.assert_allclose(weights.cumsum() / weights.sum(), of_x(np.exp(x) if sigma else x), atol=0.01)


@pytest.mark.parametrize(
    ("formula", "options", "part"),
    [
        ("x ~ lag(x)", {}, "keeps the lags at their observed values"),
        ("x ~ s(day)", {}, "the priors of a smooth"),
        ("x ~ size", {"priors": {"size": "half_normal(1)"}}, "cannot bound size[M]"),
        ("round(exp(x)) ~ 1", {"family": "nbinom1"}, "no negative binomial whose variance is linear"),
        ("round(abs(x)) | trials(9) ~ 1", {"family": "beta_binomial", "link": "log"}, "no log link"),
        ("x ~ 1", {}, "leaves out deviance(y)"),
    ],
)
def test_it_says_which_part_brms_cannot_make(formula, options, part):
    try:
        text = text_of(formula, **options).replace("\n# ", " ")
    except NotInR as reason:
        text = str(reason)
    assert part in text


def test_every_family_has_its_like_in_brms():
    assert set(R_FAMILIES) == set(FAMILIES)


@given(st.text())
def test_any_text_stays_a_name_a_comment_or_a_string(text):
    assert re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", plain(text, {"x"}))
    assert all(line.startswith("# ") for line in comment(text).splitlines())
    assert re.fullmatch(r'"[^"\\\n]*"', quoted(text))


def test_replicates_of_one_estimate_come_in_a_file_and_names_keep_their_letters():
    replicates = ppc.bootstrap(ppc.Regression("größe ~ 1", {"größe": DATA["x"]}), 100)
    script = r_script(replicates, [ppc.check(replicates, "max(y)")], "")
    assert "brm" not in script.text
    assert "replicates.csv" in script.files
    assert "y <- data$grosse" in script.text
