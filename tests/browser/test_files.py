from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.test_froc_files import ALARMS, HITS, TRUTH
from tests.test_tables import workbook

FILES = Path(__file__).parents[1] / "files"


def test_a_refused_table_is_cured_on_the_page_and_the_script_follows(visit):
    rows = [f"0{day}/02/2026;{y:.2f}" for day, y in enumerate(np.random.default_rng(0).normal(size=9), 1)]
    text = "\n".join(["when;size", "day;weight", *rows, "later;9.5"])
    visitor = visit("your_data").upload("mice.csv", text.encode()).sees("Lines 1 and 2 both look like headers")
    visitor.type("Header row", "two").type("Header row", "2").sees("10 rows").sees("because of “later” in line 12")
    visitor.type("Last row", "11").sees("could have the day or the month first")
    visitor.choose("Separator", "semicolon").choose("Dates", "day first").sees("9 rows, 2 columns")
    visitor.reload().shows(**{"Header row": "2", "Dates": "day first", "Formula": "weight ~ 1"})
    visitor.click("Check this model").view("Export").sees("header=2, last_row=11, separator=';', day_first=True")
    visitor.go("Your data").upload("mice.csv", "\n".join(["Mice", "", "day;weight", *rows, *rows]).encode())
    visitor.sees("18 rows").sees("Skipped above the header: line 1 (“Mice”)")


def test_the_variable_is_asked_for_and_shown(visit):
    visitor = visit("your_data?view=draws").upload("y.txt", b"3\n1\n4\n1.5\n5\n9\n").sees("6 rows, 1 column.")
    chain = (FILES / "stan_advi.csv").read_bytes()
    visitor.upload("fit.csv", chain, which=1).sees("10 imported replicates").sees("read from y_ppc")
    visitor.upload("fit.csv", chain.replace(b"y_ppc", b"mine"), which=1).sees("Which variable holds the replicates?")
    visitor.choose("Variable", "mine").sees("read from mine").click("Check this model").sees("read from mine")


def test_a_level_count_belongs_to_one_workbook(visit):
    book = workbook(Truth=TRUTH, TP=HITS, FP=ALARMS).content
    visitor = visit("froc?view=counts").upload("first.xlsx", book).sees("The levels are the ratings 1, 3, 5")
    visitor.choose("Confidence levels", "2").sees("Ratings in level 1: 1 to 3; level 2: 5.")
    visitor.upload("second.xlsx", book).shows(**{"Confidence levels": "automatic"}).sees("the ratings 1, 3, 5")
    expect(visitor.page.get_by_test_id("stAlert")).to_have_count(0)
