import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import ppc_core as ppc

MARKUP = "![x](/x.png) <img src=x> :red[secret]"


def test_experiments_stream_stop_and_resume(visit):
    visitor = visit("sample_size?n=30").sees("Finished").sees_charts(1)
    visitor.page.get_by_text("Power", exact=True).click()
    visitor.sees("Refining").sees_charts(1)
    visitor.page.get_by_role("button", name="Stop").click()
    visitor.settled().sees("Stopped")
    visitor.page.get_by_role("button", name="Resume").click()
    visitor.sees("Refining").page.get_by_text("FROC calibration").click()
    visitor.sees("Freeman–Tukey").sees_charts(1)


def test_upload_check_and_report_keep_text_private_and_inert(visit):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"FEV (L)": rng.gamma(9, size=60), MARKUP: ["<b>a</b>", "b"] * 30, "y": rng.normal(size=60)})
    table.loc[4, "FEV (L)"] = np.nan
    visitor = visit("your_data").upload("lungs.csv", table.to_csv(sep=";", decimal=",").encode("cp1252"))
    visitor.sees("60 rows, 3 columns").choose("Outcome", "FEV (L)").choose("Predictors", MARKUP)
    visitor.page.keyboard.press("Escape")
    visitor.sees("left out: line 6").click("Check this model").sees(f"Ratio of sds, {MARKUP}").sees_charts(3)
    visitor.choose("Statistic", "Type your own…").type("Your statistic", "sd(nothing)").sees("<img src=x>")
    visitor.type("Your statistic", "cor(y, `y`)").click("Pin")
    for view in ("Model and priors", "Sampler", "Export"):
        visitor.view(view).sees_charts()
        expect(visitor.page.locator("[data-testid=stMain] img")).to_have_count(0)
    assert b"&lt;img src=x&gt;" in visitor.download("Report")
    assert visitor.download("PNG").startswith(b"\x89PNG")
    assert not re.search("FEV|secret|cor|lungs", visitor.page.url)
    visit(visitor.link).sees("needs an uploaded file")
    visitor.go("Compare").sees("Lognormal").go("Your data").sees("60 rows")
    expect(visitor.page.get_by_role("textbox", name="Formula")).to_have_value(re.compile("secret"))


def test_draws_from_another_program(visit):
    rng = np.random.default_rng(0)
    y, y_rep = rng.normal(size=15), rng.normal(size=(200, 15))
    visitor = visit("your_data?view=draws").upload("y.csv", pd.DataFrame({"y": y}).to_csv(index=False).encode())
    draws = pd.DataFrame(y_rep, columns=[f"Yp[{at + 1}]" for at in range(15)]).to_csv(index=False).encode()
    visitor.upload("draws.csv", draws, which=1).click("Check this model")
    visitor.sees(ppc.check(ppc.Replicates(y, y_rep), "max(y)").p_text).sees_charts(3)
    for view in ("Plots", "Demos", "Line-up", "Export"):
        visitor.view(view).sees_charts()
