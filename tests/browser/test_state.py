"""Off the straight path: the controls must display what the results show, and no work may be lost."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import ppc_core as ppc
from benchmarks.serving import CHART
from tests.fresh import fresh_p

FORMULA = "FEV ~ Age + Ht"


def test_controls_follow_the_check_by_menu_back_and_reload(visit):
    visitor = visit("?data=roaches&n=100&stat=max&model=zip")
    shown = {"Data": "Roaches", "Sample size": "100"}
    visitor.go("Compare").shows(**shown).sees("Negative binomial").sees("100 apartments")
    visitor.go("FROC").go("Learn").go("Your data").go("Sample size").shows(**shown, Model="Zero-inflated Poisson")
    visitor.go("Check").shows(**shown, Statistic="Maximum").choose("Data", "Radon").shows(Model="Pooled")
    visitor.back().shows(**shown).sees(fresh_p(data="roaches", n=100, stat="max", model="zip"))
    for _ in range(5):
        visitor.back()
    assert "/compare" in visitor.page.url
    visitor.shows(**shown).reload().shows(**shown).back().shows(**shown, Model="Zero-inflated Poisson")


def test_a_lesson_opens_its_own_check_in_the_full_page(visit):
    visitor = visit("?data=radon").go("Learn").choose("Lesson", "3. From a statistic to a p-value")
    visitor.choose("Statistic", "Median").click("Open this in the full page", "link")
    visitor.shows(Data="Newcomb's speed of light", Statistic="Median").sees(fresh_p(data="newcomb", stat="median"))
    visitor.back().shows(Lesson="3. From a statistic to a p-value", Statistic="Median")


def test_a_typed_formula_survives_copy_compare_and_back(visit):
    visitor = visit().choose("Model", "Write your own…").type("Formula", FORMULA).click("Pin")
    visitor.view("Model and priors").shows(precision="gamma(0.1, 0.1)").view("Overview")
    visitor.click("Copy").choose("Family", "Lognormal").shows(Formula=FORMULA, Family="Lognormal")
    visitor.go("Compare").shows(Formula=FORMULA).sees(f"Normal, own priors: {FORMULA}")
    visitor.page.locator("[data-pick='2 max']").click()
    visitor.settled().shows(Model="Gamma", Statistic="Maximum").sees(fresh_p(model="gamma", stat="max")).sees("Pinned")
    visitor.back().shows(Formula=FORMULA, Family="Lognormal").go("Check").sees("Pinned")
    visitor.choose("Data", "Radon").choose("Data", "Lung function, ages 10 and over")
    visitor.choose("Model", f"Normal, own priors: {FORMULA}").shows(Formula=FORMULA, Family="Normal")


def test_text_that_is_left_by_a_click_elsewhere_still_counts(visit):
    visitor = visit("?model=custom")
    visitor.page.get_by_role("textbox", name="Formula").fill(FORMULA)
    visitor.go("Compare").shows(Formula=FORMULA)


def test_models_are_named_copied_compared_and_removed(visit):
    visitor = visit("?data=newcomb").choose("Model", "Write your own…").type("Name", "Plain").shows(Model="Plain")
    visitor.click("Copy").type("Name", "Robust").choose("Family", "Student-t").reload().go("Compare")
    expect(visitor.page.locator("th")).to_have_text(["Statistic", "Normal", "Student-t", "Plain", "Robust"])
    visitor.click("Remove")
    expect(visitor.page.locator("th")).to_have_text(["Statistic", "Normal", "Student-t", "Plain"])
    visitor.back().shows(Name="Robust", Family="Student-t")


def test_the_exported_plot_follows_the_statistic(visit):
    visitor = visit("?stat=max&view=plots").choose("Plot", "The statistic by group").view("Export")
    visitor.choose("Chart for a slide", "The statistic by group: Maximum, by Smoke").choose("Statistic", "Skewness")
    visitor.shows(**{"Chart for a slide": "The statistic by group: Skewness, by Smoke"})
    expect(visitor.page.locator(CHART)).to_contain_text("Skewness")
    assert b"Maximum" not in visitor.download("SVG")
    assert b"Maximum (L)" not in visitor.download("Report")
    assert b"ppc.check(replicates, 'skewness(y)')" in visitor.download("Script")
    visitor.page.locator(CHART).hover()
    toolbar = visitor.page.get_by_test_id("stElementToolbar").first.bounding_box()
    png = visitor.page.get_by_test_id("stDownloadButton").get_by_role("button", name="PNG").bounding_box()
    assert toolbar["y"] >= png["y"] + png["height"]


def test_the_line_up_starts_afresh_with_new_replicates(visit):
    visitor, panels = visit("?view=line_up&n=30"), set()
    for model in ("Lognormal", "Gamma", "Normal, spread by age", "Normal", "Normal, spread by smoking"):
        visitor.choose("Your pick", "Panel 3").click("Reveal")
        panel = re.search(r"in panel \d+", visitor.text)[0]
        panels.add(panel)
        visitor.reload().sees(panel).choose("Model", model).shows(**{"Your pick": "Which is real?"})
        assert "real data are in" not in visitor.text
    assert len(panels) > 1
    visitor.open("?view=line_up&reveal=1&guess=10").sees("panel 10. You found it")


def test_a_prior_check_says_so_everywhere(visit):
    visitor = visit("?model=lognormal&view=model").click("Check the priors alone")
    for view in ("Plots", "Demos", "Line-up", "Overview", "Export"):
        visitor.view(view).sees("Prior predictive")
    assert b"<h1>Prior predictive" in visitor.download("Report")
    assert set(pd.read_csv(io.BytesIO(visitor.download("Results")))["source"]) == {"prior"}
    assert b"Prior predictive" in visitor.download("SVG")
    assert "Prior predictive" not in visitor.click("Back to the posterior").text


def test_edited_priors_change_the_models_name(visit):
    visitor = visit().click("Pin").view("Model and priors").type("Age", "normal(1, 0.01)").view("Overview")
    visitor.shows(Model="Normal, edited priors").sees("Age ~ normal(1, 0.01)")
    visitor.choose("Model", "Normal").sees(fresh_p(stat="skewness")).choose("Model", "Normal, edited priors")
    visitor.view("Model and priors").shows(Age="normal(1, 0.01)").click("Restore the priors").shows(Model="Normal")


def test_every_view_warns_of_an_unconverged_fit(visit):
    visitor = visit("?move=stretch&view=steps")
    for view in ("Step through", "Plug-in", "Line-up", "Plots", "Estimates", "Export"):
        visitor.view(view).sees("Not converged")


def test_a_mistyped_statistic_leaves_the_pin_in_view(visit):
    visitor = visit("?stat=max").click("Pin").choose("Statistic", "Type your own…").type("Your statistic", "max(y")
    visitor.sees("Cannot read").sees(fresh_p(stat="max")).sees_charts()
    visitor.type("Your statistic", "zeros").shows(Statistic="Share of zeros").sees("uninformative")


def test_a_running_experiment_shows_nothing_of_the_last_view(visit):
    visitor = visit("sample_size?data=horse_kicks&stats=zeros&n=30").sees("Finished")
    visitor.page.get_by_text("Power", exact=True).click()
    visitor.sees("Refining").sees("Size of the misfit").sees_charts(1)
    expect(visitor.page.get_by_role("combobox", name="Data", exact=True)).to_have_count(0)
    expect(visitor.page.get_by_test_id("stAlert")).to_have_count(0)
    assert "Refining" in visitor.text and "Calibrated p" not in visitor.text
    expect(visitor.page.get_by_role("button", name="Stop")).to_have_count(1)


def study(seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"weight": rng.gamma(9, size=48), "dose": rng.normal(size=48), "cage": list("abcdef") * 8})


def workbook(table):
    with pd.ExcelWriter(content := io.BytesIO()) as book:
        pd.DataFrame({"pilot": [1.5, 2.5, 4], "day": [1, 2, 3]}).to_excel(book, sheet_name="Pilot", index=False)
        table.to_excel(book, sheet_name="Main", index=False)
    return content.getvalue()


def own_p(table, formula, statistic):
    model = ppc.Regression(formula, ppc.read_table(ppc.readers.files.File("t.xlsx", workbook(table)), "Main"))
    return ppc.check(ppc.fit(model).replicate(), statistic).p_text


def test_an_own_spreadsheet_goes_through_every_page(visit):
    typed = "weight ~ dose + I(dose^2)"
    formula = f"{typed} + (1 | cage)"
    visitor = visit("your_data").upload("mice.xlsx", workbook(study(0))).choose("Sheet", "Main").type("Formula", typed)
    visitor.choose("Group", "cage").shows(Formula=formula).click("Check this model")
    visitor.sees(own_p(study(0), formula, "max(y)")).choose("Statistic", "Median").back().shows(Statistic="Maximum")
    visitor.reload().shows(Data="Yours: mice.xlsx", Formula=formula).sees("48 rows of Main").type("Formula", typed)
    for page in ("Compare", "Sample size", "Your data"):
        visitor.go(page).shows(Formula=typed).reload().shows(Formula=typed)
    visitor.upload("mice.xlsx", b"not a workbook").sees("cannot be read").go("Check").sees("cannot be read")
    visitor.click("Upload your data").upload("mice.xlsx", workbook(study(1))).shows(Sheet="Main", Formula=typed)
    visitor.click("Check this model").sees(own_p(study(1), typed, "max(y)"))
    link = visitor.link
    visit(link).sees("needs an uploaded file")
    visitor.go("Your data").click("Remove file").go("Check").sees("needs an uploaded file")
    visitor.back().back().sees("48 rows").click("Forget my data").open(link).sees("needs an uploaded file")


def test_imported_replicates_stay_when_your_data_is_opened(visit, tmp_path):
    arviz = pytest.importorskip("arviz_base")
    rng = np.random.default_rng(0)
    y, y_rep = rng.normal(size=48), rng.normal(size=(2, 100, 48))
    tree = arviz.from_dict({"posterior_predictive": {"score": y_rep}, "observed_data": {"score": y}})
    tree.to_netcdf(tmp_path / "fit.nc", engine="h5netcdf")
    table = study(0).to_csv(index=False).encode()
    visitor = visit("your_data").upload("mice.csv", table).view("Check draws from another program")
    visitor.upload("mice.csv", table).upload("fit.nc", (tmp_path / "fit.nc").read_bytes(), which=1)
    visitor.shows(**{"Observed column": "as in the netCDF file"}).click("Remove file").click("Check this model")
    p = ppc.check(ppc.Replicates(y, y_rep), "max(y)").p_text
    visitor.sees(p).go("Your data").sees("fit.nc").view("Fit a model to your table").sees("mice.csv").go("Check")
    visitor.shows(Data="Yours: fit.nc").sees(p).choose("Data", "Yours: mice.csv").shows(Formula="weight ~ 1")


def test_an_own_froc_study_goes_through_every_page(visit):
    counts = ppc.example_study("chakraborty4")
    p = ppc.chi_square(ppc.fit(ppc.Froc(counts, per="image"))).check().p_text
    visitor = visit("froc?view=counts&per=image").upload("mine.csv", ppc.to_csv(counts.table())).sees(p)
    visitor.view("Breakdown").reload().shows(Study="Yours: mine.csv").sees(p).go("Check").go("Sample size")
    visitor.page.get_by_text("FROC calibration").click()
    visitor.shows(Study="Yours: mine.csv").go("FROC").shows(Study="Yours: mine.csv").sees(p).view("Enter or upload")
    lesions = visitor.page.get_by_role("textbox", name="Lesions")
    lesions.fill("20")
    lesions.press("Enter")
    visitor.settled().sees("more hits").shows(Study="Edited: mine.csv")
    assert p not in visitor.text
    visitor.back().shows(Study="Yours: mine.csv").sees(p)
    expect(lesions).to_have_value("397")
    visitor.choose("Study", "Chakraborty, 3 levels")
    lesions.fill("300")
    lesions.press("Enter")
    visitor.settled().shows(Study="Edited: Chakraborty, 3 levels").choose("Study", "Edited: mine.csv")
    expect(lesions).to_have_value("20")
    visitor.upload("mine.csv", b"hits\n1\n2\n").view("Breakdown")
    expect(visitor.verdict).to_have_count(0)


def test_an_answer_stays_after_back(visit):
    visitor = visit("learn")
    visitor.page.get_by_text("two clumps").click()
    visitor.settled().click("Check my answer").sees("Right.").click("Next: ").back().sees("Right.")
