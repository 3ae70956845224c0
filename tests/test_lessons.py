import re

import pytest

import ppc_core as ppc
from ppc_core.lessons import mystery
from ppc_core.lessons.guide import GUIDE
from ppc_core.lessons.lesson import Lesson, lesson_files
from ppc_core.lessons.placeholders import PLACEHOLDER
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

CONVENTIONS = {"0.01", "0.05", "0.95", "0.99"}


@pytest.mark.parametrize("name", lesson_files())
def test_the_right_answer_agrees_with_the_core_and_no_result_is_typed(name):
    lesson = Lesson.read(lesson_files()[name])
    assert [lesson.confirms(answer) for answer in lesson.answers if answer.holds] == [True]
    text = " ".join(
        [lesson.body, lesson.question, lesson.closing, *(each.text + each.feedback for each in lesson.answers)]
    )
    assert not re.search(r"\{\{|\bnan\b|undefined", lesson.fill(text))
    assert set(re.findall(r"\d+\.\d+|\d\d+", PLACEHOLDER.sub("", text))) <= CONVENTIONS


def test_a_broken_lesson_names_its_fault(tmp_path):
    (path := tmp_path / "mine.md").write_text("+++\ntitle = 'Mine'\n+++\nText")
    with pytest.raises(ppc.InputError, match=r"mine\.md.*figure"):
        Lesson.read(path)


@pytest.mark.parametrize("stop", GUIDE, ids=lambda stop: stop.title)
def test_the_guides_links_show_what_they_say(stop):
    query = Query(stop.values)
    found = (
        FrocScenario.from_query(query).breakdown().check()
        if stop.page == "froc"
        else Scenario.from_query(query).check()
    )
    assert found.verdict == stop.verdict
    assert not query.complaints


def test_the_guide_takes_twenty_minutes():
    assert sum(stop.minutes for stop in GUIDE) == 20


def test_every_flaw_occurs_and_is_detectable_from_the_data_alone():
    cases = [mystery.case(number) for number in range(1, 31)]
    assert {case.answer for case in cases} == {*mystery.ANSWERS.values(), mystery.NONE}
    for case in cases:
        assert case.answer in case.options
        assert case.origin.truth.flaw not in f"{case.dataset.title} {case.dataset.story} {case.dataset.key}"
        if case.flawed:
            rerun = case.scenario(Query({"seed": "2", "stat": case.origin.exposed_by, "draws": "1000"}))
            assert rerun.check().verdict in ("doubtful", "failure")
