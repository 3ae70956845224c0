import re

from playwright.sync_api import expect

from benchmarks.serving import CHART
from ppc_core.lessons import mystery
from ppc_core.lessons.lesson import all_lessons
from ppc_core.lessons.progress import question_key
from tests.browser.conftest import NO_STORAGE

PHONE = {"viewport": {"width": 390, "height": 844}}


def answer(visitor, text, question=0):
    visitor.page.get_by_test_id("stRadio").get_by_text(text).click()
    visitor.settled().page.get_by_role("button", name="Check my answer").nth(question).click()
    return visitor.settled()


def scrolled(visitor):
    return visitor.page.get_by_test_id("stMain").evaluate("main => main.scrollTop")


def test_first_answers_are_kept_in_the_browser_until_they_are_cleared(visit):
    visitor = visit("learn")
    assert "fan out" not in visitor.text
    visitor.sees_charts().page.locator(CHART).first.click(position={"x": 300, "y": 100})
    visitor.shows(**{"Your pick": "Panel 2"}).click("Reveal").sees("fan out")
    other = visitor.new_tab("learn?lesson=replicate")
    answer(visitor, "longer on average").sees("Not quite")
    answer(visitor, "two clumps").sees("Right.").sees("Lessons: 0 of 1")
    answer(other, "Mostly through the noise").sees("Lessons: 1 of 2")
    visitor.sees("Lessons: 1 of 2").reload().sees("Right.").click("Continue: lesson 3")
    visitor.shows(Lesson="3. From a statistic to a p-value")

    damaged = f"ppc.1.progress.{question_key(all_lessons()['03-p-value'].quiz[0])}"
    visitor.page.evaluate("key => { localStorage[key] = '{'; localStorage['ppc.2.progress.x'] = 'newer' }", damaged)
    answer(visitor.reload(), "Near 1: the real maximum").sees("Lessons: 2 of 3")
    visitor.click("Lessons: ").click("Clear my progress").click("Keep them").sees("Lessons: 2 of 3")
    visitor.click("Clear my progress").click("Delete them").sees("Your progress")
    other.sees("Your progress")
    assert visitor.stored == {"ppc.2.progress.x": "newer"}


def test_without_storage_score_and_notes_last_as_long_as_the_tab(visit):
    visitor = answer(visit("learn", script=NO_STORAGE), "two clumps").sees("lost on a reload")
    visitor.go("Check").view("Export").sees("a reload will lose these")
    visitor.page.get_by_role("textbox", name="Notes").fill("Still here")
    assert b"Still here" in visitor.download("Report")
    visitor.go("Learn").sees("Lessons: 1 of 1").sees("Right.").back().shows(Notes="Still here")


def test_a_student_goes_from_the_last_lesson_to_a_case_on_a_phone(visit):
    visitor = visit("learn?lesson=replicate", **PHONE).click("Next step").click("Next step").sees("+ noise")
    assert visitor.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    visitor.click("Open this in the full page", "link")
    expect(visitor.page).to_have_url(re.compile(r"n=20.*view=steps"))
    visitor.open("learn?lesson=sample-size").click("Practise on mystery data").sees("What does the model miss?")
    assert scrolled(visitor) == 0
    case = mystery.case(1)
    assert "The truth" not in visitor.text
    answer(visitor, "Skew").sees("Skew would bow").sees(case.flaw.sign).sees("With the flaw mended")
    expect(visitor.page.get_by_text("The truth")).to_be_in_viewport()
    answer(visitor, case.flaw.repair, question=1).sees("Right.").sees_charts(4).click("Next case")
    assert (scrolled(visitor), "The truth" in visitor.text) == (0, False)
    visitor.back().sees("Skew would bow").sees("Cases: 0 of 1")
