import re

import pytest
from playwright.sync_api import expect

from benchmarks.serving import CHART
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from tests.fresh import fresh_p


def test_a_deep_link_works_on_a_fresh_server(visit):
    visitor = visit("compare?data=newcomb").sees("Student-t")
    expect(visitor.page.get_by_role("link", name="Your data")).to_be_visible()


def test_controls_drive_the_check_and_the_link_and_back_undoes_them(visit):
    visitor = visit("?data=fev").sees(fresh_p())
    visitor.choose("Statistic", "Skewness").sees(fresh_p(stat="skewness")).click("Pin").choose("Model", "Lognormal")
    visitor.sees(fresh_p(stat="skewness")).sees(fresh_p(stat="skewness", model="lognormal")).click("Unpin")
    visitor.page.get_by_role("slider").press("ArrowLeft")
    smaller = fresh_p(stat="skewness", model="lognormal", n="300")
    visitor.settled().sees(smaller).sees_charts(3)
    expect(visit(visitor.link).verdict).to_contain_text(smaller)
    visitor.page.go_back()
    expect(visitor.verdict).to_contain_text(fresh_p(stat="skewness", model="lognormal"))
    visitor.page.get_by_role("button", name="Median").press("Enter")
    expect(visitor.verdict).to_contain_text("Median")
    visitor.go("Compare").go("Check")
    expect(visitor.verdict).to_contain_text(fresh_p(stat="median", model="lognormal"))


def test_rapid_clicks_end_on_the_last_one(visit):
    visitor = visit("?seed=11")
    for name in ("Median", "Maximum", "Range", "Skewness", "Excess kurtosis"):
        visitor.page.get_by_role("button", name=name, exact=True).click()
    expect(visitor.settled().verdict).to_contain_text(fresh_p(seed="11", stat="kurtosis"))


def test_own_statistic_formula_and_prior(visit):
    visitor = visit().choose("Statistic", "Type your own…").type("Your statistic", "max(y").sees("expected “)”")
    visitor.type("Your statistic", "mean(y^2)").sees(fresh_p(stat="mean(y^2)"))
    visitor.choose("Model", "Write your own…").type("Formula", "FEV ~ Height").sees("no column “Height”")
    visitor.type("Formula", "FEV ~ 1").view("Model and priors").type("Intercept", "normal(0").sees("Cannot read")
    visitor.type("Intercept", "normal(9, 0.001)").sees("failure").click("Restore the priors").sees("can hardly fail")


def test_the_stretch_move_gets_no_verdict_until_it_runs_longer(visit):
    visitor = visit("?view=sampler").view("emcee's stretch move").sees_charts(2).view("Overview").sees("unconverged")
    expect(visitor.click("Run longer").verdict).not_to_contain_text("unconverged")


@pytest.mark.parametrize("data", ["fev654", "roaches", "wells"])
def test_every_plot_draws_marks(visit, data):
    values = {"data": data, "n": "200"}
    scenario, visitor = Scenario.from_query(Query(values)), visit(f"?data={data}&n=200&view=plots")
    for offer in scenario.plots().values():
        visitor.choose("Plot", offer.title).sees(offer.plot.reading).sees_charts(1)
    visitor.choose("Split by", scenario.columns.by).sees(f"{scenario.columns.by}: ").sees_charts(1)
    for view in ("Demos", "Line-up", "Plug-in"):
        visitor.view(view).sees_charts()


def test_stepping_and_playback_never_blank(visit):
    visitor = visit("?view=steps&stat=max").sees_charts(3).click(re.compile("Step$")).sees("of 2 higher")
    visitor.page.evaluate(
        """selector => { window.blank = 0; const watch = () => {
            const charts = [...document.querySelectorAll(selector)]
            const drawn = charts.filter(chart => chart.querySelector('.role-mark path'))
            window.blank += drawn.length < 3; requestAnimationFrame(watch) }; watch() }""",
        CHART,
    )
    visitor.page.get_by_role("button", name="Play").click()
    visitor.sees(re.compile(r"of ([6-9]|\d\d) higher")).click("Pause")
    assert visitor.page.evaluate("window.blank") == 0
    visitor.page.locator(f"{CHART} path[cursor=pointer], {CHART} path[opacity='0.001']").first.click(force=True)
    visitor.sees("Draw 1 from").click("Reset").sees("of 1 higher")


def test_a_cell_of_the_grid_opens_its_check(visit):
    visitor = visit("compare?data=newcomb")
    visitor.page.locator("[data-pick='1 skewness']").click()
    visitor.settled().sees(fresh_p(data="newcomb", model="student_t", stat="skewness")).sees_charts()
    for view in ("pair", "loo", "export"):
        visitor.open(f"compare?data=newcomb&view={view}").sees_charts()
