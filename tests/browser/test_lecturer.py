import re

from playwright.sync_api import expect
from scipy import stats

from benchmarks import serving
from ppc_core.course.folder import write_template
from ppc_core.lessons.guide import GUIDE
from tests.browser.conftest import Visitor

PHONE = {"viewport": {"width": 390, "height": 800}}


def tap(phone, panel):
    phone.page.get_by_role("button", name=str(panel), exact=True).click()
    return phone.sees(f"You picked panel {panel}")


def test_a_class_votes_once_each_and_only_the_lecturer_reveals(visit):
    lecturer = visit("?data=fev654&view=line_up&projector=1").click("Class vote").sees("0 votes").sees("--network")
    expect(lecturer.page.get_by_alt_text("QR code")).to_be_in_viewport(ratio=1)
    link = lecturer.page.locator(".invitation figcaption").inner_text().split("/", 3)[3]
    assert "round" not in lecturer.link
    phones = [tap(visit(link, **PHONE), panel) for panel in (2, 2, 7)]
    phones[0].reload().sees("You picked panel 2")
    assert phones[0].page.get_by_test_id("stMain").get_by_role("button", disabled=False).count() == 0
    lecturer.sees("3 votes").reload().sees("3 votes")
    assert "Reveal" not in visit(f"{link}&view=line_up&reveal=1").text
    lecturer.click("Reveal").sees("visual p")
    real = int(re.search(r"in panel (\d+)\.", lecturer.text)[1])
    right = [2, 2, 7].count(real)
    for screen in (lecturer, phones[2]):
        screen.sees(f"It got {right} of 3 votes: visual p = {stats.binom.sf(right - 1, 3, 1 / 12):.3f}")
    expect(lecturer.page.locator(".tally .real span")).to_have_text(str(real))
    lecturer.click("New round").sees("0 votes")
    tap(phones[1].sees("You have one vote"), 11)
    lecturer.sees("1 vote,").click("End the vote")
    phones[1].sees("No vote is open")


def test_a_vote_counts_only_for_the_panels_on_the_screen(visit):
    lecturer = visit("?view=line_up").click("Class vote")
    link = lecturer.page.locator(".invitation figcaption").inner_text().split("/", 3)[3]
    tap(visit(link, **PHONE), 3)
    late = visit(link, **PHONE)
    lecturer.choose("Model", "Lognormal").sees("paused at 1 vote")
    expect(late.sees("paused").page.get_by_role("button", name="3", exact=True)).to_be_disabled()
    lecturer.click("Back to the vote").shows(Model="Normal").sees("1 vote,")
    tap(late.sees("You have one vote"), 4)
    lecturer.new_tab("?view=line_up").sees("2 votes").click("New round")
    lecturer.settled().sees("0 votes")


def test_the_remote_outranks_the_control_in_focus(visit):
    visitor = visit(f"?{GUIDE[2].state}&stop=3")
    place = visitor.page.get_by_role("button", name="Next").bounding_box()
    visitor.page.get_by_role("slider").focus()
    visitor.page.keyboard.press("PageDown")
    visitor.sees(GUIDE[3].title).drawn()
    assert visitor.page.get_by_role("button", name="Next").bounding_box() == place


def test_next_and_previous_lead_through_the_demo(visit):
    visitor = visit("learn?view=guide&projector=1").click(GUIDE[0].title, role="link")
    for number, stop in enumerate(GUIDE, 1):
        visitor.sees(f"{number} of {len(GUIDE)}: {stop.title}").drawn()
        assert all(f"{key}=" in visitor.link for key in (*stop.values, "projector"))
        visitor.sees("failure") if stop.page == "compare" else visitor.sees_charts()
        if number < len(GUIDE):
            visitor.page.keyboard.press("PageDown") if number % 2 else visitor.page.get_by_role(
                "button", name="Next"
            ).click()
    visitor.page.get_by_role("button", name="Previous").click()
    visitor.sees(GUIDE[-2].title).drawn().view("Curves").click("All stops").sees("20 minutes")
    assert "projector=1" in visitor.link


def test_a_course_serves_its_links_lesson_and_demo(browser, tmp_path):
    write_template(tmp_path)
    with serving.server("--course", str(tmp_path)) as (address, _), browser.new_context() as context:
        visitor = Visitor(context.new_page(), address).open("?data=weeds&model=negative_binomial")
        visitor.shows(Data="Weeds in garden plots", Model="Negative binomial").sees("reasonable")
        visitor.open("learn?lesson=1-empty-plots").sees("80 simulated garden plots").sees_charts()
        visitor.view("For lecturers").click("Too few empty plots", role="link").sees("2 of 3").sees("failure")
