import os
import shutil
import subprocess

import arviz_base
import numpy as np
import pandas as pd
import pytest

import ppc_core as ppc
from ppc_core.readers.files import File

Y = np.arange(12.0)
Y_REP = (Y + np.random.default_rng(0).normal(size=(20, 12))).round(4)


def csv(names, values=Y_REP, **options):
    return pd.DataFrame(values, columns=names).to_csv(**{"index": False} | options)


def read(*texts, y=Y, **options):
    return ppc.read_draws([File(f"{at}.csv", text.encode()) for at, text in enumerate(texts)], y, **options)


def in_text_order(pattern):
    table = pd.DataFrame(Y_REP, columns=[pattern.format(at + 1) for at in range(12)]).assign(tau=1.0)
    return table[sorted(table)].to_csv(index=False)


@pytest.mark.parametrize(
    "text",
    [
        in_text_order("Yp[{}]"),
        in_text_order("Yp.{}."),
        csv(None),
        csv(None, header=False),
        csv(None, Y_REP.T, header=False, sep=" "),
        csv([f"V{at}" for at in range(1, 13)], index=True, sep=";", decimal=","),
    ],
    ids=["jags", "through R", "numbered", "bare", "transposed", "European"],
)
def test_columns_come_in_the_order_of_their_index(text):
    assert np.array_equal(read(text).y_rep, Y_REP)


def test_cmdstan_chains_lose_their_comments_and_warm_up():
    names = ["lp__", *(f"{name}.{at + 1}" for name in ("log_lik", "y_rep") for at in range(12))]
    header, *rows = csv(names, np.column_stack([np.ones(20), -Y_REP, Y_REP])).splitlines()
    chain = "\n".join(
        ["# model = m", header, *rows[:5], "# Adaptation terminated", "# 1, 1", *rows[5:], "# Elapsed Time"]
    )
    found = read(chain, chain)
    assert found.chains == 2
    assert np.array_equal(found.y_rep, np.tile(Y_REP[5:], (2, 1)))


def test_doubtful_variables_are_not_guessed():
    means = in_text_order("mu[{}]")
    with pytest.raises(ppc.InputError, match="Name one of: mu"):
        read(means)
    assert np.array_equal(read(means, variable="mu").y_rep, Y_REP)
    with pytest.raises(ppc.InputError, match="Yp has 12"):
        read(in_text_order("Yp[{}]"), y=Y[:5])


def test_netcdf_from_arviz(tmp_path):
    groups = {"posterior_predictive": {"fev": Y_REP.reshape(2, 10, 12)}, "observed_data": {"fev": Y}}
    arviz_base.from_dict(groups).to_netcdf(tmp_path / "fit.nc", engine="h5netcdf")
    found = ppc.read_draws(tmp_path / "fit.nc")
    assert (found.chains, found.design.name) == (2, "fev")
    assert np.array_equal(found.y, Y)
    assert np.array_equal(found.y_rep, Y_REP)


@pytest.mark.skipif(not shutil.which("jags") and not os.environ.get("CI"), reason="JAGS is not installed")
def test_coda_files_from_jags_give_our_own_p_value(tmp_path):
    data = ppc.example("fev", n=30)
    (tmp_path / "model").write_text(
        "model { for (i in 1:30) { Y[i] ~ dnorm(mu, tau)\n Yp[i] ~ dnorm(mu, tau) }\n"
        "mu ~ dnorm(0, 0.001)\n tau ~ dgamma(0.1, 0.1) }"
    )
    (tmp_path / "data").write_text(f"Y <- c({', '.join(map(str, data.FEV))})")
    for chain in (1, 2):
        (tmp_path / f"seed{chain}").write_text(f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {chain}')
    (tmp_path / "script").write_text(
        'model in "model"\ndata in "data"\ncompile, nchains(2)\nparameters in "seed1", chain(1)\n'
        'parameters in "seed2", chain(2)\ninitialize\nupdate 200\nmonitor Yp\nmonitor tau\nupdate 4000\ncoda *\nexit\n'
    )
    subprocess.run(["jags", "script"], cwd=tmp_path, check=True, capture_output=True)
    theirs = ppc.read_draws(sorted(tmp_path.glob("CODA*")), data.FEV)
    priors = {"Intercept": "normal(0, sqrt(1000))", "precision": "gamma(0.1, 0.1)"}
    ours = ppc.fit(ppc.Regression("FEV ~ 1", data, priors=priors), draws=8000).replicate()
    assert (theirs.chains, theirs.y_rep.shape) == (2, (8000, 30))
    for text in ("sd(y)", "max(y)"):
        assert ppc.check(theirs, text).p_value == pytest.approx(ppc.check(ours, text).p_value, abs=0.03)
