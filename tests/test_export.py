import io
import os
import re
import subprocess
import sys
import warnings
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ppc_core as ppc
from ppc_core.export import scripts
from ppc_core.export.bundle import bundle
from ppc_core.export.csv import replicates_csv
from ppc_core.export.document import picture
from ppc_core.export.froc import froc_script
from ppc_core.language.syntax import quote_column
from ppc_core.readers.files import File
from ppc_core.scenarios.comparison import Comparison
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.sources import PASTED, DrawFiles, TableFile

MARKUP = "<img src=x onerror=alert(1)>'\"`"
ODD_FORMULA = f"{quote_column(MARKUP)} ~ `=1+1`"


def odd_table():
    rng = np.random.default_rng(0)
    return pd.DataFrame({MARKUP: rng.normal(size=40), "=1+1": ["<script>", "@b"] * 20})


def run(script, **names):
    exec(script, names)
    return names


def tags(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append((name, dict(attributes)))
    parser.feed(html)
    return found


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"data": "fev654", "n": "50", "seed": "9", "model": "spread_age", "stat": "sd_ratio"},
        {"data": "skew", "dial": "0.3", "source": "prior", "priors": '{"x": "normal(0, 1)"}'},
        {"data": "eight_schools", "model": "multilevel", "source": "new_groups", "move": "stretch"},
    ],
)
def test_the_script_reproduces_the_screen(values):
    scenario = Scenario.from_query(Query(values))
    assert np.array_equal(run(scripts.check_script(scenario))["check"].replicated, scenario.check().replicated)


def test_the_script_reproduces_an_upload_with_odd_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    odd_table().to_csv("it's.csv", index=False)
    link = {"n": "20", "stat": "sd_ratio", "model": "normal", "formula": ODD_FORMULA}
    scenario = Scenario.from_query(Query(link), {"upload": TableFile(File.open("it's.csv")).dataset()})
    assert run(scripts.check_script(scenario))["check"].p_value == scenario.check().p_value
    fits = run(scripts.comparison_script([scenario]))["fits"]
    assert ppc.loo(fits["Normal"]).elpd == scenario.loo().elpd


def test_a_pasted_table_is_in_its_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pasted = TableFile(File(PASTED, odd_table().to_csv(sep="\t", index=False, lineterminator="\r\n").encode()))
    scenario = Scenario.from_query(Query({}), {"upload": pasted.dataset()})
    assert not scripts.script_files(scenario)
    assert run(scripts.check_script(scenario))["check"].p_value == scenario.check().p_value


def test_files_of_one_name_or_with_folders_stay_apart_inside_the_zip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replicates = ppc.Replicates([1, 2, 4], np.random.default_rng(0).normal(2, size=(50, 3)))
    source = DrawFiles((File("a.csv", replicates_csv(replicates)),), TableFile(File("../..\\a.csv", b"y\n1\n2\n4")))
    scenario = Scenario.from_query(Query({}), {"draws": source.dataset()})
    archive = zipfile.ZipFile(io.BytesIO(bundle("check.py", "", scripts.script_files(scenario))))
    assert archive.namelist() == ["a.csv", "draws-a.csv", "check.py"]
    archive.extractall()
    np.testing.assert_allclose(run(scripts.check_script(scenario))["replicates"].y_rep, replicates.y_rep)


def test_the_compare_zip_runs_from_any_folder_and_prints_each_p_at_80_columns(tmp_path):
    upload = TableFile(File("light.csv", ppc.example("newcomb").to_csv(index=False).encode()))
    rivals = list(Comparison.of(Scenario.from_query(Query({}), {"upload": upload.dataset()})).rivals.values())
    made = bundle("check.py", scripts.comparison_script(rivals), scripts.script_files(rivals[0]))
    zipfile.ZipFile(io.BytesIO(made)).extractall(tmp_path)
    command, narrow = [sys.executable, tmp_path / "check.py"], os.environ | {"COLUMNS": "80"}
    printed = subprocess.run(command, env=narrow, capture_output=True, text=True, check=True).stdout
    p_values = [float(p) for p in re.findall(r"^\d+ .* (\d\.\d+) +[a-z ]+$", printed, re.MULTILINE)]
    assert p_values == pytest.approx([found.p_value for rival in rivals for found in rival.checks()], abs=1e-5)


def test_the_script_prints_every_p_value_and_label(capsys):
    scenario = Scenario.from_query(Query({"data": "newcomb"}))
    assert run(scripts.check_script(scenario))["check"].units == scenario.check().units != ""
    lines = capsys.readouterr().out.splitlines()[-len(scenario.checks()) :]
    for line, found in zip(lines, scenario.checks(), strict=True):
        assert found.statistic.label in line
        *_, p = line.removesuffix(found.label).split()
        assert float(p) == pytest.approx(found.p_value, abs=1e-5)


def test_the_froc_script_reproduces_the_screen():
    scenario = FrocScenario.from_query(
        Query({"study": "chakraborty4", "lesions": "100", "per": "image", "measure": "deviance"})
    )
    assert np.array_equal(run(froc_script(scenario))["chi"].total, scenario.breakdown().total)
    assert repr(eval(f"ppc.{scenario.study!r}")) == repr(scenario.study)


def test_reports_are_self_contained_and_keep_text_as_text():
    fit = ppc.fit(ppc.Regression(ODD_FORMULA, odd_table()))
    study = ppc.FrocStudy([[[3, 4]], [[9, 8]]], [[[7, 9]], [[1, 2]]], 20, 10, [MARKUP], ["<script>", "b"])
    for subject in (fit, {MARKUP: fit, "b": fit}, ppc.fit(ppc.Froc(study))):
        html = ppc.report(subject).html()
        found = tags(html)
        assert "svg" in dict(found)
        assert not {"script", "img", "link", "iframe"} & set(dict(found))
        assert not [key for _, attributes in found for key in attributes if re.match("on|src|href", key)]
        assert all(word in html for word in ("&lt;img src=x", "seed 1", "R-hat", "emcee 3", "normal(0"))
    assert ppc.check(fit.replicate(), "max(y)").p_text in ppc.report(fit, ["max(y)"]).html()


def test_pictures(lecture):
    figure = ppc.plots.histogram.figure(ppc.check(lecture, "min(y)"))
    assert b"observed 1.46 L" in picture(figure, "svg")
    assert picture(figure, "png").startswith(b"\x89PNG")


def test_text_never_becomes_a_spreadsheet_formula():
    table = pd.DataFrame({"=a": ["+1", " @x", "fine"], "n": [-1.5, 2, 3]}, index=["-r", "s", "t"])
    back = pd.read_csv(io.BytesIO(ppc.to_csv(table)))
    assert back.to_numpy().tolist() == [["'-r", "'+1", -1.5], ["s", "' @x", 2], ["t", "fine", 3]]
    assert back.columns[1] == "'=a"


def test_exported_replicates_read_back():
    replicates = ppc.fit(ppc.Regression("time ~ 1", ppc.example("newcomb")), 1000).replicate()
    back = ppc.read_draws(File("replicates.csv", replicates_csv(replicates)), replicates.y)
    np.testing.assert_allclose(back.y_rep, replicates.y_rep, rtol=1e-12)


@pytest.mark.filterwarnings("ignore::ppc_core.models.regression.RowsLeftOut")
def test_left_out_rows_go_by_their_lines_on_screen_in_the_report_and_in_the_script(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lines = ["My trial", "", "x,y", *(f"{at},{'NA' if at % 3 == 0 else at**2 % 7}" for at in range(60))]
    Path("trial.csv").write_text("\n".join(lines))
    missing = [number for number, line in enumerate(lines, 1) if "NA" in line]
    datasets = {"upload": TableFile(File.open("trial.csv")).dataset()}
    for n in ("60", "30"):
        scenario = Scenario.from_query(Query({"n": n, "formula": "y ~ x", "family": "normal"}), datasets)
        model = scenario.model()
        assert set(model.left_out) == set(missing) if n == "60" else set(model.left_out) < set(missing)
        assert f"lines {', '.join(map(str, model.left_out))}." in str(ppc.report(scenario.fit(), "max(y)").sections)
        with warnings.catch_warnings(action="error"):  # it says so once, in the note
            assert run(scripts.check_script(scenario, with_diagnosis=True))["model"].left_out == model.left_out
        assert model.note in capsys.readouterr().out
    renumbered = ppc.read_table("trial.csv")[::-1].reset_index(drop=True)
    with pytest.warns(UserWarning, match="left out: rows 3, 6, 9"):
        ppc.Regression("y ~ x", renumbered)


def test_a_report_on_froc_fits_has_their_chi_squares():
    study = ppc.example_study("chakraborty3")
    fits = {kind: ppc.fit(ppc.Froc(study, kind=kind), 500) for kind in ("binormal", "search")}
    made = ppc.report(fits)
    assert made.results["statistic"].nunique() == 3
    for row in made.results.itertuples():
        assert row.p_value == pytest.approx(ppc.check(fits[row.model].replicate(), row.expression).p_value)
    assert "undefined" not in str(made.sections["Leave-one-out prediction"])
    with pytest.raises(ppc.InputError, match="needs a fit of each"):
        ppc.report({"replicates": fits["search"].replicate()})


def test_a_table_written_in_parts_reads_back(monkeypatch):
    monkeypatch.setattr("ppc_core.export.csv.CELLS_AT_ONCE", 4)
    table = pd.DataFrame({"a": [0.1, np.nan, 3, 4, 5], "b": list("vwxyé")})
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(ppc.to_csv(table))), table)
