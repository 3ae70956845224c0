"""ArviZ's objects in and out, and leave-one-out for imported draws."""

import arviz_base
import arviz_stats
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import ppc_core as ppc
from ppc_core.plots import suitable_plots
from ppc_core.plots.summaries import pit_values
from ppc_core.readers.files import File
from tests.test_netcdf import GRID, Y, draws_of

RNG = np.random.default_rng(0)
OBSERVED = RNG.normal(size=20)
# The exact posterior of a normal mean, for a known sd of 1 and a flat prior.
MEANS = RNG.normal(OBSERVED.mean(), 20**-0.5, (2, 1000, 1))
Y_REP, LOG_LIKELIHOOD = RNG.normal(MEANS, size=(2, 1000, 20)), stats.norm.logpdf(OBSERVED, MEANS)
LEFT_OUT = stats.norm((OBSERVED.sum() - OBSERVED) / 19, np.sqrt(1 + 1 / 19))


def from_pymc(**changes):
    groups = {"posterior_predictive": Y_REP, "observed_data": OBSERVED, "log_likelihood": LOG_LIKELIHOOD} | changes
    return arviz_base.from_dict({group: {"y": values} for group, values in groups.items()})


def from_stan():
    return arviz_base.from_dict({"posterior": {"mu": MEANS[..., 0], "y_rep": Y_REP, "log_lik": LOG_LIKELIHOOD}})


def stan_csv():
    """Its columns are in the order of text, so that y_rep.10 comes before y_rep.2."""
    parts = {"y_rep": Y_REP, "log_lik": LOG_LIKELIHOOD}
    columns = {f"{name}.{at + 1}": each[..., at].ravel() for name, each in parts.items() for at in range(20)}
    return File("chain.csv", pd.DataFrame(columns).sort_index(axis=1).to_csv(index=False).encode())


class CmdStanMCMC:
    def draws_xr(self):
        return from_stan()["posterior"].to_dataset()


@pytest.mark.parametrize(
    "read",
    [
        lambda: ppc.read_draws(from_pymc()),
        lambda: ppc.read_draws(File("fit.nc", bytes(from_pymc().to_netcdf(engine="h5netcdf")))),
        lambda: ppc.read_draws(from_stan(), OBSERVED),
        lambda: ppc.read_draws(CmdStanMCMC(), OBSERVED),
        lambda: ppc.read_draws(stan_csv(), OBSERVED),
        lambda: ppc.Replicates(OBSERVED, Y_REP, log_likelihood=LOG_LIKELIHOOD),
    ],
)
def test_imported_draws_match_exact_leave_one_out(read):
    replicates = read()
    np.testing.assert_allclose(ppc.loo(replicates).pointwise, LEFT_OUT.logpdf(OBSERVED), atol=0.03)
    np.testing.assert_allclose(pit_values(replicates, leave_one_out=True), LEFT_OUT.cdf(OBSERVED), atol=0.04)
    assert "loo_pit" in suitable_plots(replicates)


@settings(max_examples=10)
@given(st.permutations(["chain", "draw", "rat", "week"]), st.permutations(range(3)), st.permutations(range(3)))
def test_the_log_likelihood_and_constants_pair_by_label(dimensions, rats, weeks):
    shuffled = GRID.isel(rat=rats, week=weeks)
    groups = {
        "posterior_predictive": {"y": draws_of(GRID)},
        "observed_data": {"y": GRID},
        "log_likelihood": {"y": draws_of(-shuffled).transpose(*dimensions)},
        "constant_data": {"dose": shuffled.sel(week=1, drop=True), "of_towns": Y},
    }
    found = ppc.read_draws(xr.DataTree.from_dict({name: xr.Dataset(each) for name, each in groups.items()}))
    assert np.array_equal(found.log_likelihood(np.arange(10)), -found.y_rep)
    assert found.design.data.to_dict("list") == {
        "rat": list("aaabbbccc"),
        "week": [1, 2, 3] * 3,
        "dose": [0, 0, 0, 3, 3, 3, 6, 6, 6],
    }


def test_replicates_of_a_thinned_posterior_get_their_own_draws_of_the_likelihood():
    tree = from_pymc()
    tree["posterior_predictive"] = tree["posterior_predictive"].isel(draw=slice(None, None, 5))
    assert np.array_equal(ppc.read_draws(tree).log_likelihood(np.arange(200)), LOG_LIKELIHOOD[0, ::5])


@pytest.mark.parametrize(
    ("tree", "y", "reason"),
    [
        (from_pymc(posterior_predictive=Y_REP[:, ::5]), None, "not of the same draws"),
        (from_pymc(log_likelihood=LOG_LIKELIHOOD[..., :5]), None, "do not match"),
        (from_pymc(log_likelihood=LOG_LIKELIHOOD * np.nan), None, "missing or infinite"),
        (from_pymc(), OBSERVED + 1, "y has other values"),
    ],
)
def test_a_log_likelihood_that_does_not_fit_is_set_aside(tree, y, reason):
    replicates = ppc.read_draws(tree, y)
    assert reason in replicates.summary
    with pytest.raises(ppc.InputError, match="must come with their log likelihood"):
        ppc.loo(replicates)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (arviz_base.from_dict({"posterior": {"mu": MEANS}}), "sample_posterior_predictive"),
        (from_stan(), "Give the observed values too"),
        (Y_REP, "For arrays, use Replicates"),
    ],
)
def test_objects_without_replicates_get_a_message(source, message):
    with pytest.raises(ppc.InputError, match=message):
        ppc.read_draws(source)


def test_arviz_agrees_with_us_on_a_fit_and_it_reads_back():
    data = ppc.example("sleepstudy").rename(columns={"Days": "draw"})
    fit = ppc.fit(ppc.Regression("Reaction ~ draw + I(draw^2 / 2) + (1 | Subject)", data[5:]), 2000)
    tree, ours = fit.to_arviz(), fit.summary()
    theirs = arviz_stats.summary(tree, round_to="none")
    assert theirs["mean"].to_numpy() == pytest.approx(ours["mean"].to_numpy())
    assert theirs["r_hat"].max() < 1.01
    assert tree.posterior["1|Subject"].sel(Subject="309").mean() == pytest.approx(ours["mean"]["1|Subject[309]"])
    assert tree.observed_data["Reaction"].sel(row=7) == data["Reaction"][7]
    assert arviz_stats.loo(tree).elpd == pytest.approx(ppc.loo(fit).elpd, abs=0.1)
    back = ppc.read_draws(File("fit.nc", bytes(tree.to_netcdf(engine="h5netcdf"))))
    assert np.array_equal(back.y_rep, fit.replicate().y_rep)
    assert ppc.compare({"here": fit, "there": back})["difference"].tolist() == pytest.approx([0, 0])


def test_the_trees_log_likelihood_is_scipys_and_counts_stay_whole():
    fit = ppc.fit(ppc.Regression("deaths ~ 1", ppc.example("horse_kicks"), "poisson"), 1000)
    tree = fit.to_arviz(thin=5)
    rates = np.exp(tree.posterior["Intercept"].to_numpy())[..., None]
    np.testing.assert_allclose(tree.log_likelihood["deaths"], stats.poisson.logpmf(fit.y, rates))
    assert tree.posterior_predictive["deaths"].dtype.kind == "i"


def test_a_froc_fit_has_its_readers_labels():
    study = ppc.FrocStudy([[[3, 4]], [[9, 8]]], [[[7, 9]], [[1, 2]]], 20, 10, ["CT"], ["Ann", "Bo"])
    fit = ppc.fit(ppc.Froc(study), 1000)
    tree = fit.to_arviz()
    counts = tree.observed_data["count"].set_xindex(["reader", "term"])
    assert sorted(counts.sel(reader="Bo", term="hits")) == [4, 8]
    assert tree.posterior_predictive["count"].groupby("reader").sum().sizes["reader"] == 2
    assert list(ppc.read_draws(tree).design.data) == list(fit.model.design.data)
    auc = tree.posterior["auc"]
    assert [auc[name].values.tolist() for name in auc.dims[2:]] == [["CT"], ["Ann", "Bo"]]


TABLE = pd.DataFrame({"y": OBSERVED, "x": np.arange(20.0) % 7, "z": np.arange(20.0)})
SHUFFLED, NAMES = TABLE.sample(frac=1, random_state=0), [f"r{at}" for at in range(20)]


def labelled(labels=range(20), name="y", observed=OBSERVED):
    along = {"row": list(labels)}
    groups = {
        "posterior_predictive": {name: draws_of(xr.DataArray(TABLE["z"], along))},  # each tells its observation
        "observed_data": {name: xr.DataArray(observed, along)},
        "constant_data": {"x": xr.DataArray(TABLE["x"], along)},
    }
    return xr.DataTree.from_dict({group: xr.Dataset(each) for group, each in groups.items()})


@pytest.mark.parametrize(
    ("tree", "y", "data"),
    [
        (labelled(), None, SHUFFLED),
        (labelled(), "y", TABLE[::-1]),
        (labelled(), None, SHUFFLED[["x", "z"]]),
        (labelled(), None, SHUFFLED[["z"]].rename_axis("row")),
        (labelled(), None, SHUFFLED[["z"]].reset_index(names="row")),
        (labelled(NAMES), None, SHUFFLED[["z"]].rename(index=NAMES.__getitem__)),
        (labelled(name="obs"), None, SHUFFLED[["y", "z"]]),
        (labelled(observed=OBSERVED > 0), None, SHUFFLED[["y", "z"]]),
        (labelled(), SHUFFLED["y"], SHUFFLED),
        # Fitted as it stands, by a program that numbers the rows afresh.
        (labelled(), None, TABLE.set_axis(SHUFFLED.index)),
        (labelled(), TABLE["y"].set_axis(SHUFFLED.index), TABLE.set_axis(SHUFFLED.index)),
        (labelled(observed=(OBSERVED * 3 + 1).astype("float32")), None, TABLE.assign(x=TABLE["x"] ** 2)),
        (labelled(observed=OBSERVED > 0), None, TABLE.assign(y=np.where(OBSERVED > 0, "dead", "well"))),
    ],
)
def test_a_tables_rows_pair_with_their_own_observations(tree, y, data):
    found = ppc.read_draws(tree, y, data=data)
    assert found.design.data["z"].tolist() == found.y_rep[0].tolist()


@pytest.mark.parametrize(
    ("tree", "y", "data", "cause"),
    [
        (labelled(), None, SHUFFLED.reset_index(drop=True), "column y of data holds .* in another order"),
        (labelled(), None, SHUFFLED[["x"]].reset_index(drop=True), "column x of data holds .* in another order"),
        (labelled(), OBSERVED, SHUFFLED, "column y of data holds .* in another order"),
        (labelled(name="log(z)", observed=np.log1p(TABLE["z"])), None, SHUFFLED.reset_index()[["z"]], "not match"),
        (labelled(), None, SHUFFLED[["z"]], "nothing tells which"),
        (labelled(), None, TABLE[1:], "19 rows"),
    ],
)
def test_a_table_whose_rows_may_be_others_is_refused(tree, y, data, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.read_draws(tree, y, data=data)
