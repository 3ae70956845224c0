import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.readers.files import File
from ppc_core.scenarios.sources import DrawFiles, TableFile

FILES = Path(__file__).parent / "files"  # written by the real programs: see make.sh there
OBSERVED = np.array([3, 1, 4, 1.5, 5, 9])  # in those files, each replicate lies close to its observation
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
        in_text_order("y_rep_{}"),
        in_text_order("yrep{}"),
        in_text_order("{}"),
        csv(range(101, 113)),
        csv(np.arange(12) / 2 + 100),
        csv(None, np.column_stack([np.arange(1000, 1100, 5), Y_REP]), header=False),
        csv(["step", *"abcdefghijkl"], np.column_stack([np.arange(20), Y_REP])),
        csv(["chain", "draw", *"abcdefghijkl"], np.column_stack([np.zeros(20), np.arange(20), Y_REP])),
        csv([f"sim_{at}" for at in range(20)], Y_REP.T),
    ],
    ids=lambda text: text[:20],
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
    with pytest.raises(ppc.InputError, match="Only mu could"):
        read(means)
    assert np.array_equal(read(means, variable="mu").y_rep, Y_REP)
    with pytest.raises(ppc.InputError, match="Yp has 12"):
        read(in_text_order("Yp[{}]"), y=Y[:5])


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        ("linpred y_ppc", "y_ppc"),
        ("mu_pred y_pred log_lik", "y_pred"),
        ("Y Yp p", "Yp"),
        ("y_new yRep", "yRep"),
        ("mu weight_rep", "weight_rep"),
        ("linpred", None),
        ("y_hat", None),
        ("y_rep_mean", None),
        ("y_pred z", None),
        ("u_rep y_new", None),
        ("y_rep y_ppc", None),
    ],
)
def test_a_variable_is_chosen_only_when_certain(names, chosen):
    names = names.split()
    columns = [f"{name}[{at + 1}]" for name in names for at in range(12)]
    text = csv(columns, np.hstack([Y_REP + at for at in range(len(names))]).round(4))
    if chosen:
        found = read(text)
        assert (found.variable, f"from {chosen}" in repr(found)) == (chosen, True)
        assert np.allclose(found.y_rep, Y_REP + names.index(chosen))
    else:
        question = f"Name one of: {', '.join(names)}" if len(names) > 1 else f'variable="{names[0]}"'
        with pytest.raises(ppc.InputError, match=question):
            read(text)


def test_a_chain_column_sorts_the_draws_into_chains():
    counters = np.column_stack([np.arange(20) % 2, np.arange(20) // 2])
    found = read(csv([".chain", ".iteration", *range(12)], np.hstack([counters, Y_REP])))
    assert found.chains == 2
    assert np.array_equal(found.y_rep, np.vstack([Y_REP[::2], Y_REP[1::2]]))


@given(st.integers(0, 1000), st.integers(4, 8), st.booleans(), st.booleans(), st.sampled_from(",;\t "))
def test_counts_are_not_confused_with_counters_or_headers(seed, size, header, index, separator):
    counts = np.random.default_rng(seed).poisson(20, (15, size))
    text = pd.DataFrame(counts).to_csv(header=header, index=index, sep=separator)
    assert np.array_equal(read(text, y=counts[0]).y_rep, counts)


def test_a_counter_does_not_stand_in_for_a_missing_column():
    with pytest.raises(ppc.InputError, match="11 columns, but y has 12"):
        read(csv(None, Y_REP[:, 1:], header=False, index=True))
    with pytest.raises(ppc.InputError, match="V has 11"):
        read(csv([*(f"V{at}" for at in range(11)), "tau"]))


@pytest.mark.parametrize(
    ("names", "variable", "draws", "chains"),
    [
        ("stan_chain1.csv stan_chain2.csv", "y_ppc", 20, 2),
        ("stan_unadapted.csv", "y_ppc", 4, 1),
        ("stan_advi.csv", "y_ppc", 10, 1),
        ("stan_pathfinder.csv", "y_ppc", 10, 1),
        ("stan_generated.csv", "y_ppc", 10, 1),
        ("CODAchain1.txt CODAindex.txt CODAchain2.txt", "Yp", 20, 2),
        ("posterior_predict.rds", "the matrix", 20, 1),
        ("posterior_predict.csv", "the matrix", 20, 1),
        ("posterior_predict.txt", "the matrix", 20, 1),
        ("mcmc_list.rds", "Yp", 40, 2),
        ("extracted.rds", "y_rep", 20, 1),
        ("draws_array.rds", "Yp", 20, 2),
    ],
)
def test_files_from_the_real_programs(names, variable, draws, chains):
    found = ppc.read_draws([FILES / name for name in names.split()], OBSERVED)
    assert (found.variable, found.draws, found.chains) == (variable, draws, chains)
    assert np.allclose(found.y_rep, OBSERVED, atol=0.05)


def test_an_optimum_is_no_draw():
    with pytest.raises(ppc.InputError, match="optimiser"):
        ppc.read_draws(FILES / "stan_optimum.csv", OBSERVED)


@pytest.mark.parametrize(("pattern", "variable"), [("CODA*", "Yp"), ("stan_chain1.csv", "grid")])
def test_a_matrix_pairs_with_a_matrix_or_with_a_vector_in_either_order(pattern, variable):
    files, matrix = sorted(FILES.glob(pattern)), OBSERVED.reshape(2, 3, order="F")
    for y in (matrix, matrix.ravel("F"), matrix.ravel("C")):
        found = ppc.read_draws(files, y, variable)
        assert np.allclose(found.y_rep, found.y, atol=0.05)
    assert np.allclose(ppc.read_draws(files, np.zeros(6), variable).y_rep, OBSERVED, atol=0.05)
    with pytest.raises(ppc.InputError, match=r"shape \(2, 3\)"):
        ppc.read_draws(files, matrix.T, variable)


def test_matrix_elements_need_no_quotes():
    header = ",".join(f"Yp[{row},{column}]" for row in range(1, 4) for column in range(1, 5))
    assert np.array_equal(read(f"{header}\n{csv(None, header=False)}", y=Y.reshape(3, 4)).y_rep, Y_REP)


def test_an_r_file_without_draws_names_the_way_out(tmp_path):
    rdata.write_rds(tmp_path / "words.rds", np.array(["a", "b"]))
    with pytest.raises(ppc.InputError, match="saveRDS"):
        ppc.read_draws(tmp_path / "words.rds", Y)


def test_the_page_takes_the_column_that_the_replicates_resemble():
    rng = np.random.default_rng(0)
    x = rng.normal(size=60)  # nearer to the replicates' means than the scores are
    table = pd.DataFrame({"x": x, "shuffled": rng.normal(0, 2**0.5, 60), "score": rng.normal(x), "id": range(60)})
    draws = (File("draws.csv", csv(None, rng.normal(x, size=(100, 60))).encode()),)
    source = DrawFiles(draws, TableFile(File("data.csv", table.to_csv(index=False).encode())))
    assert source.observed_column() == "score"
    bare = DrawFiles(draws, TableFile(File("y.txt", table["score"].to_csv(index=False, header=False).encode())))
    assert np.array_equal(bare.dataset().imported.y, table["score"])


FIELDS = st.sampled_from(["", "1", "2", "0.5", "NA", "a", '"', "y[1]", "y[2]", "y.1.1", "chain", "lp__", "#", "inf"])


@given(st.lists(st.lists(FIELDS, max_size=4), max_size=5), st.sampled_from(",; "))
def test_any_file_gives_replicates_or_an_input_error(rows, separator):
    try:
        found = read("\n".join(map(separator.join, rows)), y=[0.0, 1.0])
    except ppc.InputError as error:
        assert str(error)
    else:
        assert found.y_rep.shape[1] == 2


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


def test_a_workspace_with_one_matrix_needs_no_choice(tmp_path):
    rdata.write_rda(tmp_path / "fit.RData", {"M": Y_REP, "y": Y})
    found = ppc.read_draws(tmp_path / "fit.RData", Y)
    assert np.array_equal(found.y_rep, Y_REP)
    assert "Read M" in found.notes[0]
    assert np.array_equal(ppc.read_draws(tmp_path / "fit.RData", Y, variable="M").y_rep, Y_REP)
    rdata.write_rda(tmp_path / "fit.RData", {"mu": Y_REP, "y": Y})
    with pytest.raises(ppc.InputError, match="Only mu could"):
        ppc.read_draws(tmp_path / "fit.RData", Y)


@pytest.mark.parametrize("headings", ["mean sd q5 q95", "Estimate Est.Error Q2.5 Q97.5", "mean sd hdi_3% r_hat"])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_a_summary_is_no_draws(headings, is_transposed):
    summary = pd.DataFrame(Y_REP[:4].T, [f"y_rep[{at + 1}]" for at in range(12)], headings.split())
    with pytest.raises(ppc.InputError, match="summary of draws"):
        read((summary.T if is_transposed else summary).to_csv())


MONTHS = list(pd.date_range("2026-01-01", periods=12, freq="MS").strftime("%b"))


@pytest.mark.parametrize("labels", [MONTHS, [f"P{12 - at}" for at in range(12)], list(range(112, 100, -1))])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_named_draws_pair_by_label(labels, is_transposed):
    draws = pd.DataFrame(Y_REP, columns=labels)[sorted(labels)]
    text = draws.T.to_csv() if is_transposed else draws.to_csv(index=False)
    by_index = read(text, y=pd.Series(Y, labels))
    assert np.array_equal(by_index.y_rep, Y_REP)
    assert "Paired the draws with y by the labels in the index of y." in by_index.notes
    observed = TableFile(File("y.csv", pd.DataFrame({"unit": labels, "y": Y}).to_csv(index=False).encode()))
    on_page = DrawFiles((File("draws.csv", text.encode()),), observed).replicates()
    assert np.array_equal(on_page.y_rep, Y_REP)
    assert "Paired the draws with y by the labels in column unit." in on_page.notes


def test_labels_pair_only_where_they_leave_no_doubt():
    data = pd.DataFrame({"home": MONTHS, "away": MONTHS[::-1], "rank": range(12, 0, -1)})
    with pytest.raises(ppc.InputError, match="different orders in column home, column away"):
        read(csv(MONTHS), data=data)
    assert np.array_equal(read(csv(range(1, 13)), data=data).y_rep, Y_REP)
    assert "by position" in read(csv(MONTHS)).notes[0]
    named = csv([f"y_rep[{month}]" for month in MONTHS])
    assert np.array_equal(read(named, data=data[["away"]]).y_rep, Y_REP[:, ::-1])
