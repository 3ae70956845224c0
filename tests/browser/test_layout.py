import pytest
from playwright.sync_api import expect

import ppc_core as ppc
from benchmarks.serving import CHART
from tests.fresh import fresh_p

PIN = "pin=data%3Dfev%26stat%3Dskewness"


def test_the_first_screen_explains_itself(visit):
    visitor = visit().sees("PPC Explorer").sees("data sets simulated from the fitted model").sees("FEV ~ Age * Smoke")
    expect(visitor.verdict).to_contain_text(fresh_p(stat="skewness"))
    expect(visitor.page.locator("tbody tr").first).to_contain_text("failure")
    assert "lecture" not in visitor.text
    expect(visitor.choose("Statistic", "Minimum").verdict.locator(".badge")).to_contain_text("borderline")
    visitor.click("lesson 1", "link").shows(Lesson="1. If the model fits, its data look like yours")


@pytest.mark.parametrize(
    "link",
    [
        "",
        "?projector=1",
        f"?projector=1&{PIN}&stat=skewness&model=custom",
        f"?projector=1&{PIN}&stat=max(y)&model=custom",
    ],
)
def test_the_picture_and_its_buttons_fit_a_projector(visit, link):
    page = visit(link).sees_charts().page
    for part in (page.locator(CHART).first, page.get_by_role("button", name="pin").first):
        expect(part).to_be_in_viewport(ratio=0.999)


def test_the_heat_map_fits_a_projector(visit):
    expect(visit("froc").sees_charts().page.locator(CHART).first).to_be_in_viewport(ratio=0.999)


def test_small_multiples_follow_the_window(visit):
    visitor = visit("?view=line_up", viewport={"width": 1024, "height": 768})
    for width in (1024, 820, 390, 1600):
        visitor.page.set_viewport_size({"width": width, "height": 768})
        # Drawn at its own size, neither cut off nor shrunk, and filling the page.
        visitor.page.wait_for_function(
            """selector => {
                const picture = document.querySelector(`${selector} canvas`), box = picture?.getBoundingClientRect()
                return box && box.right <= innerWidth && box.width > 0.8 * innerWidth
                    && Math.abs(box.width - picture.width) < 2
            }""",
            arg=CHART,
        )


def test_estimates_list_every_parameter(visit):
    expect(visit("?data=radon&model=multilevel&view=estimates").page.locator("tbody tr")).to_have_count(85 + 4)


def test_legends_in_a_report_do_not_overlap(browser):
    page = browser.new_page()
    page.set_content(ppc.report(ppc.fit(ppc.Froc(ppc.example_study("chakraborty3")))).html())
    gaps = page.evaluate(
        """() => [...document.querySelectorAll('.role-legend')].flatMap(legend => {
            const boxes = kind => [...legend.querySelectorAll(kind)].map(each => each.getBoundingClientRect())
            const labels = boxes('.role-legend-label')
            return boxes('.role-legend-symbol').slice(1).map((symbol, at) => symbol.left - labels[at].right)
        })"""
    )
    page.close()
    assert min(gaps) > 5
