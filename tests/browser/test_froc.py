import numpy as np
import pytest
from playwright.sync_api import expect

import ppc_core as ppc
from benchmarks.serving import CHART

ONE_READER = "froc?view=counts&study=chakraborty3"


def count(visitor, place):
    return visitor.page.locator(f"[data-at='count {place}']")


def paste(visitor, box, text):
    box.focus()
    box.evaluate(
        """(box, text) => {
            const clipboardData = new DataTransfer()
            clipboardData.setData("text/plain", text)
            box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }))
        }""",
        text,
    )
    return visitor.settled()


def test_the_offers_lead_from_a_failure_to_compared_areas(visit):
    visitor = visit("froc?study=unseen_lesions").sees("failure").sees_charts(1)
    visitor.page.locator(f"{CHART} path[opacity='0.001']").first.click(force=True)
    visitor.sees("Hits at confidence 1: modality A, reader 1").click("Try: separate thresholds")
    assert "Pr(A > B)" not in visitor.view("AUC").sees("they are not compared").text
    visitor.click("Try: the search model").sees("For these readers").shows(Model="Search")
    visitor.choose("Thresholds", "Pooled readers").sees("For a new reader")
    for view in ("p-value", "Curves", "Estimates", "Model and sampler", "Export"):
        visitor.view(view).sees_charts()
    assert b"For a new reader" in visitor.download("Report")
    assert visitor.download("Results").count(b"\n") == 201
    visitor.choose("Study", "Chakraborty, 4 levels").view("Compare models").sees("Best at predicting")
    visitor.click("Binormal, shared thresholds").shows(Model="Binormal").sees("Click another tile")


def test_a_study_from_nothing_is_kept_beside_edited_examples(visit):
    visitor = visit("froc?view=counts").click("Start a new study").sees("Enter the number of lesions")
    visitor.type("Lesions", "200").type("Name of reader 1", "<b>Senior</b>").sees("Still blank: 6 counts")
    paste(visitor, count(visitor, 0), "10\t50\n20\t30\n25\t9.7\n30\t5\n60\t2\n").sees("“9.7” is not a count")
    expect(visitor.verdict).to_have_count(0)
    count(visitor, 0).fill("11")
    visitor.view("Breakdown").sees("reader <b>Senior</b>, level 3").view("Enter or upload")
    expect(count(visitor, 0)).to_have_value("11")
    visitor.choose("Study", "Chakraborty, 3 levels").sees("reasonable")
    visitor.type("Lesions", "300").shows(Study="Edited: Chakraborty, 3 levels")
    visitor.reload().choose("Study", "New study").shows(**{"Number of levels": "5"})
    count(visitor, 5).fill("10")
    count(visitor, 5).press("Enter")
    study = ppc.FrocStudy(*([[[each]] for each in row] for row in ([11, 20, 25, 30, 60], [50, 30, 10, 5, 2])), 200, 0)
    visitor.sees(ppc.chi_square(ppc.fit(ppc.Froc(study))).check().p_text).reload()
    visitor.page.get_by_role("slider").press("ArrowLeft")
    visitor.sees("A random 150 of 200 lesions").shows(Lesions="200")


def test_fast_typing_loses_nothing(visit):
    visitor = visit("froc?view=counts&lesions=30")
    whole = ppc.example_study("odd_reader").table()
    count(visitor, 0).focus()
    visitor.page.keyboard.press("Control+a")
    visitor.page.keyboard.type("".join(f"{at}\n" for at in range(1, 13)), delay=25)
    visitor.settled().reload().shows(Lesions="150")
    assert [count(visitor, 2 * row).input_value() for row in range(13)] == [
        *map(str, range(1, 13)),
        str(whole.hits[12]),
    ]


def test_a_double_click_removes_one_reader_and_save_waits_for_the_last_edit(visit):
    visitor = visit("froc?view=counts")
    visitor.page.get_by_role("button", name="Remove reader 2").dblclick(delay=150)
    visitor.settled().shows(**{"Number of readers": "3", "Name of reader 2": "3"})
    count(visitor, 1).fill("777")
    assert b",777," in visitor.download("Save")


def test_an_upload_is_refused_by_name_and_a_paste_too(visit):
    visitor = visit("froc?view=counts")
    template = visitor.download("Template")
    paste(visitor, count(visitor, 0), "1\t1\n" * 7).sees("7 rows do not fit").shows(
        Study="Simulated: one reader differs"
    )
    visitor.upload("bad.csv", template.replace(b",97,", b",970,")).sees("more hits")
    visitor.upload("mine.csv", template).sees("reasonable").click("Add a reader").sees("Still blank")
    visitor.back().shows(Study="Yours: mine.csv", **{"Number of readers": "1"}).sees("reasonable")
    visit("froc?study=upload").sees("needs your own counts")


@pytest.mark.parametrize(("modalities", "readers", "width"), [(36, 1, 1366), (2, 9, 390)])
def test_every_name_shows_in_the_heat_map(visit, modalities, readers, width):
    names = [[f"A long name that several of them share, {at}" for at in range(size)] for size in (modalities, readers)]
    shape = (3, modalities, readers)
    study = ppc.FrocStudy(np.full(shape, 20), np.full(shape, 9), 100, 100, *names)
    visitor = visit("froc?view=counts", viewport={"width": width, "height": 800})
    visitor.upload("long.csv", ppc.to_csv(study.table())).view("Breakdown").sees_charts(1)
    labels = visitor.page.locator(f"{CHART} text").all_text_contents()
    assert all(any(label.endswith(f" {at}") for label in labels) for at in range(max(modalities, readers)))
    assert visitor.page.evaluate("document.querySelector('[data-testid=stMain]').scrollWidth") <= width
