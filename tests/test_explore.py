"""`explore`: what it opens on, the scripts of such screens, and the life of its process."""

import io
import pickle
import socket
import subprocess
import sys
import threading
import urllib.request
import zipfile
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppc_core as ppc
from ppc_core.export import scripts
from ppc_core.export.bundle import bundle
from ppc_core.scenarios.choices import as_written
from ppc_core.scenarios.comparison import Comparison
from ppc_core.scenarios.fields import DRAWS, FORMULA, SEED, N
from ppc_core.scenarios.openings import opening_of
from ppc_core.scenarios.study_sources import TypedStudy
from ppc_core.scenarios.visit import Visit
from ppc_core.scenarios.workspace import Workspace
from tests.test_export import run

DATA = ppc.example("fev", n=60)


def custom_model():
    deaths = ppc.example("horse_kicks", n=40)
    return ppc.Custom(
        deaths.deaths,
        {"rate": "gamma(2, 1)"},
        lambda y, rate: stats.poisson.logpmf(y, rate),
        lambda rng, rate: rng.poisson(rate, len(deaths)),
        deaths,
    )


def visit_to(subject):
    """As the other process gets it."""
    opening = pickle.loads(cloudpickle.dumps(opening_of(subject, None, None, None, ordered=False)))
    opening.hand_over()
    visit = Visit(Workspace())
    visit.arrive(opening.page, dict(parse_qsl(urlsplit(opening.url("http://localhost")).query)))
    return visit


def run_as_downloaded(scenario, folder):
    script = scripts.check_script(scenario)
    zipfile.ZipFile(io.BytesIO(bundle("check.py", script, scripts.script_files(scenario)))).extractall(folder / "zip")
    return run((folder / "zip/check.py").read_text(encoding="utf-8"), __file__=str(folder / "zip/check.py"))


def a_fit():
    model = ppc.Regression("FEV ~ Age + (1 | Smoke)", DATA, "gamma", priors={"Age": "normal(0, 1)"}, only=DATA.Age > 10)
    return ppc.fit(model, 1500, seed=20240101)


@pytest.mark.parametrize(
    "make",
    [
        lambda: a_fit().replicate(),
        lambda: a_fit().replicate(seed=5, new_groups=True),
        lambda: ppc.prior_predictive(ppc.Regression("FEV ~ Age", DATA), 500, seed=7),
        lambda: ppc.bootstrap(ppc.Regression("FEV ~ Age", DATA), 500),
        lambda: ppc.fit(custom_model(), 500).replicate(),
        lambda: ppc.Replicates([1, 2, 4], np.random.default_rng(0).normal(size=(50, 3))),
    ],
)
def test_the_app_and_its_script_show_the_very_same_replicates(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replicates = make()
    scenario = visit_to(replicates).scenario()
    assert np.array_equal(scenario.replicates().y_rep, replicates.y_rep)
    np.testing.assert_allclose(run_as_downloaded(scenario, tmp_path)["replicates"].y_rep, replicates.y_rep)


def test_a_fit_stands_until_something_changes_and_stays_on_the_menu():
    visit = visit_to(ppc.fit(ppc.Regression("FEV ~ Age", DATA, only=DATA.Age < 17), 1500, seed=5))
    given = visit.scenario().dataset.given.fit.posterior
    assert visit.scenario().fit().posterior is given
    visit.change(visit.scenario().link_to(visit.scenario().models()["gamma"]))
    rivals = Comparison.of(visit.scenario()).rivals
    assert ppc.compare({key: rivals[key].loo() for key in ("python", "gamma")})["difference"].min() < 0
    visit.change(visit.scenario().link_to(rivals["python"].choice))
    assert visit.scenario().fit().posterior is given
    visit.change({SEED: 6})
    assert (visit.scenario().fit().seed, visit.scenario().fit().request.draws) == (6, 1500)
    visit.change({SEED: None, N: 30})
    assert len(visit.scenario().fit().y) == sum(visit.scenario().dataset.rows(30, seed=5).Age < 17)


def test_a_fit_is_checked_on_its_rivals_groups_and_its_priors_stay_on_their_scale():
    priors = {"Days": "normal(5, 1)"}
    visit = visit_to(ppc.Regression("Reaction ~ Days", ppc.example("sleepstudy")[:60].astype(float), priors=priors))
    visit.change(visit.scenario().link_to(as_written(visit.scenario().choice)))
    visit.change({FORMULA: "Reaction ~ Days + (1 | Subject)", DRAWS: 1000})
    comparison = Comparison.of(visit.scenario())
    rivals = comparison.rivals
    assert [rivals[key].choice.priors for key in ("student_t", "gamma", "lognormal")] == [priors, {}, {}]
    assert "Gamma; Lognormal; Weibull" in comparison.about_priors
    pair = replace(comparison, rivals={key: rivals[key] for key in ("python", comparison.written)})
    given, with_groups = ({each.statistic.label: each.p_value for each in found} for found in pair.checks().values())
    assert given.keys() == with_groups.keys()
    assert given["Spread of Subject means"] < 0.01


@pytest.mark.filterwarnings("ignore::ppc_core.models.regression.RowsLeftOut")
@pytest.mark.parametrize("index", [np.arange(60) // 2 * 3, DATA.index.map("r{}".format)])
def test_left_out_rows_keep_their_names_in_the_app_and_in_its_script(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = DATA.assign(FEV=DATA.FEV.mask(np.isin(range(60), [0, 3]))).set_axis(index)
    for subject in (table, ppc.Regression("FEV ~ 1", table, only=np.arange(60) < 50)):
        scenario = visit_to(subject).scenario()
        assert scenario.model().left_out == [index[0], index[3]]
        assert run_as_downloaded(scenario, tmp_path)["model"].note == scenario.model().note


def test_a_table_keeps_its_kinds_of_column_and_a_study_its_counts():
    order = pd.Categorical(["lo", "hi", "lo"], ["lo", "hi"], ordered=True)
    table = pd.DataFrame({"y": [1.5, 2, 4], 7: order, "odd": [1, "a", None], "day": pd.date_range("2024", periods=3)})
    dataset = visit_to(table.assign(month=pd.period_range("2024-01", periods=3, freq="M"))).scenario().dataset
    shown = dataset.table
    assert (dataset.title, shown["month"][1]) == ("From Python: your DataFrame", pd.Timestamp("2024-02-01"))
    assert (shown["7"].array == order).all()
    assert shown["odd"].tolist()[:2] == ["1", "a"]
    assert shown["day"].tolist() == table["day"].tolist()
    study = ppc.FrocStudy([[[3, 4]], [[9, 8]]], [[[7, 9]], [[1, 2]]], 20, 10, ["CT"], ["Zoe", "Bo"])
    visit = visit_to(ppc.Froc(study, per="image", kind="search"))
    assert visit.link["kind"] == "search"
    assert (repr(visit.source(TypedStudy).study()), visit.link["per"]) == (repr(study), "image")


def test_bad_input_is_refused_before_anything_starts():
    lock, model = threading.Lock(), custom_model()
    model.functions["simulate"] = lambda rng, rate: lock
    with socket.create_server(("127.0.0.1", 0)) as busy:
        for subject, options, message in [
            (np.ones(3), {}, "not a ndarray"),
            (DATA, {"y": "FEV"}, "go with draws"),
            (DATA[:0], {}, "Your DataFrame is empty"),
            (model, {}, "cannot be copied"),
            (DATA, {"port": busy.getsockname()[1]}, "cannot listen on port"),
        ]:
            with pytest.raises(ppc.InputError, match=message):
                ppc.explore(subject, browser=False, **options)


KILLED = """
import os, sys, urllib.request
import ppc_core as ppc
app = ppc.explore(ppc.example("newcomb"), browser=False)
urllib.request.urlopen(app.url).close()
os._exit(0)  # with no chance to tidy up
"""


def test_the_app_ends_with_python_however_that_ends():
    # The app shares the pipe for errors, so this returns only once the app has ended too.
    done = subprocess.run([sys.executable, "-c", KILLED], capture_output=True, text=True, timeout=120)
    url = done.stdout.split()[-1]
    assert (url.startswith("http://127.0.0.1:"), done.stderr) == (True, "")
    with pytest.raises(OSError, match=r"refused|reset"):
        urllib.request.urlopen(url)
