import os

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks import serving

expect.set_options(timeout=20_000)
NO_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError') } })"


@pytest.fixture(scope="package")
def browser():
    if not serving.chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield serving.launch(playwright)


@pytest.fixture(scope="package")
def address(browser):
    with serving.server() as (address, _):
        yield address


class Visitor:
    def __init__(self, page, address):
        self.page, self.address, self.outside = page, address, []
        page.on(
            "request",
            lambda request: request.url.startswith((address, "data:", "blob:")) or self.outside.append(request.url),
        )

    def open(self, link=""):
        self.page.goto(f"{self.address}/{link}")
        return self.drawn()

    def new_tab(self, link):
        return Visitor(self.page.context.new_page(), self.address).open(link)

    def settled(self):
        self.page.bring_to_front()  # a tab in the background draws only once a second
        serving.settle(self.page)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        return self

    def choose(self, menu, option):
        serving.open_option(self.page, menu, option).click()
        return self.settled()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settled()

    def go(self, page):
        self.page.get_by_role("navigation").get_by_role("link", name=page, exact=True).click()
        expect(self.page.locator("nav [aria-current=page]")).to_have_text(page)
        return self.drawn()

    def back(self):
        self.page.go_back()
        return self.drawn()

    def reload(self):
        self.page.reload()
        return self.drawn()

    def drawn(self):
        self.page.wait_for_selector("[data-testid=stMain] button")
        return self if "sample_size" in self.page.url else self.settled()  # which works on for a while

    @property
    def link(self):
        return self.page.url.split("/", 3)[3]

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    @property
    def stored(self):
        """What the app keeps in the browser."""
        everything = self.page.evaluate("() => ({ ...localStorage })")
        return {key: text for key, text in everything.items() if key.startswith("ppc.")}

    def shows(self, **controls):
        """What these controls display."""
        for label, value in controls.items():
            if label == "Sample size":
                expect(self.page.get_by_test_id("stSliderThumbValue").first).to_have_text(value)
            else:
                named = {"name": label, "exact": True}
                control = self.page.get_by_role("combobox", **named).or_(self.page.get_by_role("textbox", **named))
                expect(control).to_have_value(value)
        return self

    def view(self, name):
        self.page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).first.click()
        return self.settled()

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.press("Enter")
        return self.settled()

    def upload(self, name, content, which=0):
        self.page.locator("input[type=file]").nth(which).set_input_files(
            {"name": name, "mimeType": "text/csv", "buffer": content}
        )
        self.page.wait_for_timeout(500)
        return self.settled()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_test_id("stDownloadButton").get_by_role("button", name=name).click()
        return download.value.path().read_bytes()

    def sees(self, text):
        expect(self.page.get_by_test_id("stMain")).to_contain_text(text)
        return self

    @property
    def verdict(self):
        return self.page.locator(".verdict").first

    def sees_charts(self, count=None):
        """Every chart has drawn visible marks."""
        charts = self.page.locator(serving.CHART)
        expect(charts).to_have_count(count) if count else expect(charts.first).to_be_visible()
        self.page.wait_for_function(
            """selector => [...document.querySelectorAll(selector)].every(chart =>
                chart.querySelector('canvas')?.toDataURL().length > 20000 ||
                [...chart.querySelectorAll('.role-mark path, .role-mark line')].some(mark => {
                    const box = mark.getBoundingClientRect()
                    return box.width + box.height > 3 && !(parseFloat(mark.getAttribute('opacity')) < 0.01)
                }))""",
            arg=serving.CHART,
        )
        return self


@pytest.fixture
def visit(browser, address):
    visitors = []

    def new_visitor(link="", script="", **options):
        page = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options).new_page()
        page.add_init_script(script)
        visitors.append(Visitor(page, address))
        return visitors[-1].open(link)

    yield new_visitor
    for visitor in visitors:
        visitor.page.context.close()
        assert not visitor.outside
