"""Building models on the pages, and diagnosing them."""

import ppc_core as ppc
from tests.fresh import fresh_p


def test_a_flaw_is_found_repaired_and_diagnosed_again(visit):
    visitor = visit("?data=sleepstudy").sees("The effect of Days differs from one Subject to another")
    visitor.click("See why, and repair it").sees_charts().click("Repair: slopes of Days")
    visitor.shows(Model="Varying slopes").sees("predicts new rows better").sees("The tails are too heavy")
    visitor.sees("The search no longer finds slopes that differ between groups")
    visitor.back().shows(Model="Varying intercepts").sees("1. The effect of Days")
    visitor.choose("Data", "Lung function, ages 10 and over").click("Repair: add Ht")
    visitor.shows(Formula="FEV ~ Age * Smoke + Ht").reload().sees("From “Normal” to “Normal, add Ht”")
    assert b"<h2>Diagnosis</h2>" in visitor.view("Export").download("Report")
    visitor.go("Compare").sees("Normal, add Ht").go("Check").view("Diagnosis").sees("From “Normal” to")


def test_a_link_hides_the_diagnosis_and_the_story_everywhere(visit):
    visitor = visit("?data=sleepstudy&hide_diagnosis=1&view=diagnosis").sees(fresh_p(data="sleepstudy"))
    assert b"slow down" not in (report := visitor.go("Compare").go("Check").view("Export").download("Report"))
    assert b"Diagnosis" not in report
    text = visitor.view("Overview").choose("Data", "Radon").text
    assert "Diagnosis" not in text
    assert "Counties differ" not in text


def test_a_survival_model_is_built_from_the_menus(visit):
    table = (
        ppc.example("lung_cancer").rename(columns={"time": "y"}).eval("died = 1 - censored").drop(columns="censored")
    )
    visitor = visit("your_data").upload("lung.csv", table.to_csv(index=False).encode())
    visitor.choose("Censored where", "died is 0 (63 rows)")
    visitor.shows(Formula="y | cens(died == 0) ~ 1", Family="Weibull (suggested)")
    visitor.click("Check this model").sees("Kaplan–Meier overlay").sees("Share censored")


def test_a_nonlinear_formula_asks_for_its_priors(visit):
    visitor = visit("?data=puromycin").choose("Model", "Write your own…").type("Formula", "rate ~ top * conc^power")
    visitor.sees("power is no column").type("Prior of power", "uniform(0, 1)").sees_charts().reload()
    visitor.shows(**{"Prior of power": "uniform(0, 1)", "Prior of top": "normal(200, 100)"})
