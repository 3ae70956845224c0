import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import ppc_core as ppc
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import parse, quote_name, quote_text

RNG = np.random.default_rng(1)
X, G = RNG.normal(size=30), np.array(["a", "b", "it's"] * 10)
DATA = pd.DataFrame({"x": X, "g": G, "Sepal.Length": X + 1, "FEV (L)": 2 * X, "y": X**2})
REPLICATES = ppc.Replicates(RNG.gamma(3, size=30), RNG.gamma(3, size=(20, 30)), DATA, name="out")


def longest_run(values):
    return max(
        map(len, "".join("x" if a == b else " x" for a, b in zip(values, [None, *values], strict=False)).split())
    )


TRUTH = {
    "mean(y)": np.mean,
    "median(out)": np.median,
    "sd(y)": lambda y: np.std(y, ddof=1),
    "var(y)": lambda y: np.var(y, ddof=1),
    "range(y)": np.ptp,
    "IQR(y)": stats.iqr,
    "quantile(y, 0.13)": lambda y: np.quantile(y, 0.13),
    "quantile(y, 1)": np.max,
    "skewness(y)": stats.skew,
    "kurtosis(y)": stats.kurtosis,
    "cor(y, Sepal.Length)": lambda y: stats.pearsonr(y, X)[0],
    "cor(y, `y`)": lambda y: stats.pearsonr(y, X**2)[0],
    "mean(y * `FEV (L)`)": lambda y: np.mean(2 * y * X),
    "autocorrelation(y)": lambda y: np.correlate(y - y.mean(), y - y.mean(), "full")[len(y)] / (len(y) * y.var()),
    "switches(y > 3)": lambda y: np.count_nonzero(np.diff(y > 3)),
    "longest_run(y > 3)": lambda y: longest_run(list(y > 3)),
    "sd(group_means(y, g))": lambda y: pd.Series(y).groupby(G).mean().std(),
    "max(group_sds(y, g))": lambda y: pd.Series(y).groupby(G).std().max(),
    "between_share(y, g)": lambda y: 1 / (1 + 27 / 2 / stats.f_oneway(*(y[g == G] for g in set(G)))[0]),
    "mean(y[g == \"it's\"]) - mean(y[g != 'a'])": lambda y: y[G == "it's"].mean() - y[G != "a"].mean(),
    "mean(y > 2 & y < 4 | x > 1)": lambda y: np.mean((y > 2) & (y < 4) | (X > 1)),
    "mean(!y > 2 & x > 0)": lambda y: np.mean(~(y > 2) & (X > 0)),
    "-mean(y)^2 + 2^3^2 * 2^-1": lambda y: -(y.mean() ** 2) + 256,
    "mean(y[y > median(y)])": lambda y: y[y > np.median(y)].mean(),
    "sum((y > 2) + (y > 3)) - y[1]": lambda y: (y > 2).sum() + (y > 3).sum() - y[0],
}


@pytest.mark.parametrize("text", TRUTH)
def test_expressions_agree_with_other_libraries(text):
    found = ppc.check(REPLICATES, text)
    assert found.observed == pytest.approx(TRUTH[text](REPLICATES.y))
    np.testing.assert_allclose(found.replicated, [TRUTH[text](row) for row in REPLICATES.y_rep], atol=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os').system('true')", "Cannot read"),
        ("eval('1')", "no function “eval”"),
        ("y.__class__", "no column"),
        ("sd(", "expected"),
        ("Sd(y)", "Did you mean sd"),
        ("y", "30 numbers"),
        ("mean(x)", "does not use the outcome"),
        ("mean(y[g = 'a'])", "write =="),
        ("mean(y[g == 'c'])", "a, b, it's"),
        ("mean(1 < y < 3)", "join two comparisons"),
        ("mean(y + g)", "is text"),
        ("cor(y[x > 0], x)", "differ in length"),
        ("quantile(y, 90)", "between 0 and 1"),
        ("mean(y) * 9^9^9^9", "infinite"),
        ("mean(y[x > 99])", "empty"),
        ("chi_square(y)", "without a model"),
        ("(" * 150 + "y" + ")" * 150, "limit"),
        ("y" * 10**6, "limit"),
        ("", "empty"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_expressions_are_refused_by_cause(text, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.check(REPLICATES, text)


ATOMS = st.sampled_from(["y", "y", "y", "x", "g", "'a'", "0", "1", "0.5", "1e400", "TRUE", "`y`"])
OPERATORS = st.sampled_from([*"+-*/^&|:~<", "==", "!="])
CALLS = st.sampled_from([*FUNCTIONS, "factor", "chi_square", "residual", "expected", "offset"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, OPERATORS, inner),
        st.builds("{}({})".format, CALLS, st.lists(inner, max_size=2).map(", ".join)),
        st.builds("{}[{}]".format, inner, inner),
        st.builds("{}{}".format, st.sampled_from("-!"), inner),
    ),
    max_leaves=8,
)
MODELLED = ppc.prior_predictive(ppc.Regression("out ~ x", DATA.assign(out=REPLICATES.y)), 8)


@given(st.one_of(EXPRESSIONS, EXPRESSIONS.map("mean({})".format), st.text()))
def test_any_text_gives_a_check_or_an_input_error(text):
    try:
        found = ppc.check(MODELLED, text)
    except ppc.InputError as error:
        assert str(error)
    else:
        assert found.replicated.shape == (8,)
        assert found.p_text in repr(found)


@given(st.text(min_size=1, max_size=30))
def test_any_name_or_label_can_be_quoted(name):
    assert parse(quote_name(name)).value == parse(quote_text(name)).value == name


@pytest.mark.parametrize(
    ("condition", "total"),
    [
        ("!(dose > 1)", 1),
        ("dose != 2", 1),
        ("!(arm == 'a')", 10),
        ("flag", 1),
        ("dose > 1 | y > 50", 110),
        ("!(dose > 1 & y < 50)", 101),
    ],
)
def test_a_missing_condition_keeps_a_row_out_of_a_subset(condition, total):
    data = pd.DataFrame({"dose": [1, 2, None], "arm": ["a", "b", None], "flag": pd.array([True, False, None])})
    assert ppc.check(ppc.Replicates([1, 10, 100], [[1, 2, 3]] * 4, data), f"sum(y[{condition}])").observed == total
