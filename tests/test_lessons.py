import re
from collections import Counter

import numpy as np
import pytest

import ppc_core as ppc
from ppc_core.checks.menu import MENU
from ppc_core.checks.result import flagged
from ppc_core.export.markup import SIGNS
from ppc_core.lessons import FOLDER, GLOSSARY, glossary
from ppc_core.lessons.guide import GUIDE, proofread_demo
from ppc_core.lessons.lesson import all_lessons, lesson_named
from ppc_core.lessons.links import values_of
from ppc_core.lessons.placeholders import FIGURE_LINE, PLACEHOLDER, FigureLine, fill, holds
from ppc_core.lessons.quantities import calibration_of_all
from ppc_core.models.families import FAMILIES
from ppc_core.plots import GALLERY
from ppc_core.plots.making import Making, Stage
from ppc_core.scenarios.fields import MOVE
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

LESSONS = all_lessons()
QUESTIONS = [question for lesson in LESSONS.values() for question in lesson.quiz]
CONVENTIONS = {"0.01", "0.05", "0.95", "0.99", "10", "50", "90"}
NUMBER = re.compile(r"\d+\.\d+|\d\d+")
EVERYDAY_WORDS = {"draw", "hit", "power", "reader", "formula", "tie"}


def texts_of(lesson):
    """Each with the state that its numbers come from."""
    texts = [
        (FIGURE_LINE.sub("", lesson.body), lesson.state),
        (lesson.after_reveal, lesson.state),
        (lesson.closing, lesson.state),
    ]
    for question in lesson.quiz:
        answers = (f"{answer.text} {answer.feedback}" for answer in question.answers)
        texts.append((" ".join([question.text, *answers]), question.state))
    return texts


@pytest.mark.parametrize("name", LESSONS)
def test_claims_and_right_answers_agree_with_the_core_and_no_result_is_typed(name):
    lesson = LESSONS[name]
    assert [claim for claim in lesson.claims if not holds(claim, lesson.state)] == []
    assert all(lesson.confirms(answer) for question in lesson.quiz for answer in question.answers if answer.holds)
    settings = set(NUMBER.findall(" ".join([lesson.state, *lesson.variants.values()])))
    for text, state in texts_of(lesson):
        assert not re.search(r"\{\{|\bnan\b|undefined|= [<>≤]", fill(text, state))
        assert set(NUMBER.findall(PLACEHOLDER.sub("", text))) <= CONVENTIONS | settings


def test_no_lesson_uses_a_term_before_one_has_explained_it():
    """A term is explained where it is first in bold. Regression and two weeks of Bayes bring the first few."""
    known = EVERYDAY_WORDS | {"prior", "posterior", "quantile", "likelihood"}
    for name, lesson in LESSONS.items():
        text = PLACEHOLDER.sub("", " ".join(text for text, _ in texts_of(lesson))).replace("\n", " ")
        known |= set(glossary.terms_in(" | ".join(re.findall(r"\*\*(.+?)\*\*", text))))
        assert set(glossary.terms_in(text)) <= known, name


def test_every_question_is_about_a_picture_that_its_lesson_has_not_shown():
    def subject(state):
        return [values_of(state).get(key) for key in ("data", "study", "seed")]

    for lesson in LESSONS.values():
        figures = [part.changes for part in lesson.parts if isinstance(part, FigureLine)]
        shown = [subject(f"{lesson.state}&{changes}") for changes in (*figures, *lesson.variants.values())]
        assert all(question.figure and subject(question.state) not in shown for question in lesson.quiz), lesson.title


def test_neither_place_nor_length_nor_wording_gives_the_right_answer_away():
    places = Counter([bool(each.holds) for each in question.shuffled.values()].index(True) for question in QUESTIONS)
    assert all(0.15 < places[place] / len(QUESTIONS) < 0.5 for place in range(3))
    for pick in (max, min):
        by_length = [pick(question.answers, key=lambda answer: len(answer.text)) for question in QUESTIONS]
        assert np.mean([bool(answer.holds) for answer in by_length]) <= 0.5
    reasoned = [bool(each.holds) for question in QUESTIONS for each in question.answers if "because" in each.text]
    assert 0.2 < np.mean(reasoned) < 0.6


def test_a_link_finds_its_lesson_with_any_number_or_none():
    assert {lesson_named(name, LESSONS) for name in ("4-lung-function", "lung-function")} == {"10-lung-function"}
    assert lesson_named("", LESSONS) is lesson_named("4-", LESSONS) is None


def test_the_glossary_defines_every_statistic_and_plot():
    assert set(glossary.STATISTICS) == {statistic.key for statistic in MENU}
    assert set(glossary.PLOTS) == set(GALLERY)
    whole = glossary.sections()
    assert (len(whole["Ideas"]), len(whole["Statistics"])) == (len(GLOSSARY), len(MENU))
    assert next(iter(glossary.sections(" KURTOSIS ")["Statistics"])) == "Excess kurtosis"
    assert glossary.sections("no such words") == {}


def test_the_glossary_finds_the_words_that_the_app_shows():
    families = [word for family in FAMILIES.values() for word in (family.label, f"{family.link.name} link")]
    others = ["posterior predictive check", "converged", "likelihood", "skew_normal", "Quantile residual"]
    verdicts = [label for label in SIGNS if label != "no verdict"]
    words = [*verdicts, *families, *MOVE.options.values(), *others]
    assert [word for word in words if "Ideas" not in glossary.sections(word)] == []


def test_the_cluster_of_false_alarms_that_the_text_names_is_in_its_picture():
    found = calibration_of_all(Scenario.from_query(Query(LESSONS["11-many-checks"].values)))
    labels = [each.statistic.label for each in found.checks.values()]
    alarms = dict(zip(labels, flagged(found.refits.p[found.refits.converged]).T, strict=True))
    assert ((alarms["Maximum"] | alarms["Minimum"]) & alarms["Skewness"] & alarms["Excess kurtosis"]).any()


def test_the_check_page_blames_height_as_the_lung_function_lesson_says():
    found = Scenario.from_query(Query(LESSONS["10-lung-function"].values)).simulation.diagnosis()
    assert found.causes[0].title == "the effect of Ht"
    assert "skew" in found.echoes_of(found.causes[0])


def test_a_step_never_calls_a_value_lower_than_one_that_reads_the_same():
    scenario = Scenario.from_query(Query(LESSONS["03-p-value"].values))
    steps = scenario.simulation.steps(scenario.statistic, "")
    for step in range(1, len(steps) + 1):
        value, side, observed = re.fullmatch(r"Median (\S+) ns: (\w+) .* (\S+)", steps.comparison(step)).groups()
        assert np.sign(float(value) - float(observed)) == {"lower": -1, "higher": 1}[side]


def test_a_prior_check_does_not_say_that_covering_the_data_is_enough():
    found = Scenario.from_query(Query(LESSONS["05-priors"].values)).check()
    assert "plausible" in ppc.plots.for_check(found).reading


def test_the_replicate_in_the_making_is_the_draws_line_plus_its_noise():
    data = ppc.example("fev654", n=100)
    replicates = ppc.fit(ppc.Regression("FEV ~ Age", data), draws=1000).replicate()
    made = Making.of(replicates, "Age", np.arange(7, 47))
    intercept, slope, sigma = (replicates.parameters[name][7:47, None] for name in ("Intercept", "Age", "sigma"))
    assert made.expected == pytest.approx(intercept + slope * np.sort(data["Age"]))
    assert np.std((made.y_rep - made.expected) / sigma) == pytest.approx(1, abs=0.04)
    table = made.table(Stage.ADD_NOISE)
    for draw in range(10):
        shown = Making.of(replicates, "Age", np.array([draw])).table(Stage.ADD_NOISE).round(2)
        assert list(shown["Expected"] + shown["+ noise"]) == pytest.approx(list(shown["= replicate"]))
    assert "Observed" not in table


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
    proofread_demo(FOLDER / "guide.toml")
    assert sum(stop.minutes for stop in GUIDE) == 20
