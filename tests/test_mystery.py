"""Mystery cases, what a student is told of them, and the score."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppc_core.diagnosis.kinds import Kind
from ppc_core.lessons import debrief, mystery
from ppc_core.lessons.flaws import FLAWS
from ppc_core.lessons.lesson import all_lessons
from ppc_core.lessons.mystery import DECKS, EASY, HARD, MEDIUM, NONE
from ppc_core.lessons.progress import FLAW, REPAIR, Attempt, Progress, case_key, question_key
from ppc_core.scenarios.sampling import Sampling


def first_deck(level):
    return [mystery.case(number, level) for number in range(1, len(DECKS[level]) + 1)]


def test_a_case_number_shows_the_same_data_as_in_the_first_version():
    sums = {2: 39457.8534, 4: 878.0, 8: 53330.6001, 12: 54958.6188, 15: 35333.0717, 137: 995.0}
    assert {number: mystery.case(number).dataset.table["y"].sum() for number in sums} == pytest.approx(sums)
    assert mystery.case(12).kind is Kind.AUTOCORRELATION


def test_every_flaw_occurs_shows_with_other_draws_and_yields_to_its_repair():
    cases = first_deck(MEDIUM)
    assert {case.answer for case in cases} == {*Kind, NONE}
    for case in [*cases, mystery.case(2, HARD), mystery.case(5, HARD)]:
        assert case.answer in case.options and case.answer in case.repairs
        assert (case.dataset.title, case.dataset.story) == (cases[0].dataset.title, cases[0].dataset.story)
        assert debrief.revealing_plot(case)[0].figure().layers
        if case.kind:
            statistic, fewer = case.aimed_at(case.kind).statistic, Sampling(draws=1000, seed=2)
            before, after = (replace(case.repaired(repair), sampling=fewer) for repair in (NONE, case.answer))
            assert abs(before.check_of(statistic).p_value - 0.5) > 0.45 > abs(after.check_of(statistic).p_value - 0.5)


def test_the_options_depend_on_the_model_alone():
    options = {}
    for case in first_deck(MEDIUM):
        assert options.setdefault((case.model.family, case.model.formula), case.options) == case.options


def test_the_reply_is_to_the_answer_that_was_given():
    cases = {case.answer: case for case in first_deck(MEDIUM)}
    zeros = cases[Kind.EXTRA_ZEROS]
    assert debrief.reply(zeros, Kind.EXTRA_ZEROS) == ""
    assert "it is an echo" in debrief.reply(zeros, Kind.OVERDISPERSION)
    assert "opposite direction" in debrief.reply(zeros, Kind.UNDERDISPERSION)
    unfounded = debrief.reply(cases[Kind.OMITTED], Kind.SKEW)
    assert unfounded.startswith("Skew would bow") and "raises no doubt" in unfounded
    assert FLAWS[Kind.EXTRA_ZEROS].echoes in debrief.why_red(zeros)
    assert "dispersion" in [found.statistic.key for found in debrief.other_reds(zeros)]


def test_a_repair_is_judged_by_fitting_it():
    cases = {case.answer: case for case in first_deck(EASY)}
    counts, curve = cases[Kind.OVERDISPERSION], cases[Kind.CURVE]
    assert counts.is_mended_by(Kind.OVERDISPERSION)
    assert not counts.is_mended_by(Kind.EXTRA_ZEROS) and not counts.is_mended_by(NONE)
    assert "predicts new rows better" in debrief.outcome_of(curve, Kind.CURVE)
    assert debrief.outcome_of(curve, Kind.HEAVY_TAILS).startswith("The flaw stays")
    assert cases[NONE].is_mended_by(NONE) and not cases[NONE].is_mended_by(cases[NONE].possible[0])


def test_the_diagnosis_says_whether_what_a_right_repair_leaves_is_chance():
    by_chance, with_a_finding = mystery.case(3, HARD), mystery.case(3)
    for text in (debrief.outcome_of(by_chance, by_chance.answer), debrief.why_red(by_chance)):
        assert "down to chance" in text and "finds nothing left" in text
    assert "repaired model finds skew" in debrief.what_is_left(with_a_finding, with_a_finding.answer)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 5), st.booleans())), st.text())
def test_only_first_answers_count_and_a_damaged_entry_costs_no_other(answers, damage):
    progress, firsts = Progress(), {}
    for time, (number, is_right) in enumerate(answers):
        progress = progress.after(case_key(FLAW, EASY, number), Attempt(str(time), is_right, time))
        firsts.setdefault(number, is_right)
    stored = {key: attempt.text for key, attempt in progress.attempts.items()}
    stored |= {"flaw.easy.7": damage, "flaw.easy.8": '{"answer": 1, "first_was_right": 1, "time": 1}'}
    assert Progress.read(stored) == progress
    assert progress.of_cases(FLAW) == (sum(firsts.values()), len(firsts))
    assert progress.next_case(EASY) == min({*range(1, 7)} - set(firsts))


def test_continue_leads_on_from_the_last_answer():
    lessons, progress = all_lessons(), Progress()
    names = list(lessons)

    def answered(progress, key):
        return progress.after(key, Attempt("0", True, len(progress.attempts) + 1))

    assert progress.next_lesson(lessons) == names[0]
    for question, then in zip(lessons[names[2]].quiz, names[2:4], strict=True):
        progress = answered(progress, question_key(question))
        assert progress.next_lesson(lessons) == then
    progress = answered(progress, question_key(lessons[names[-1]].quiz[0]))
    assert (progress.next_lesson(lessons), progress.case_in_hand(DECKS)) == (names[0], None)
    progress = answered(progress, case_key(FLAW, HARD, 4))
    assert progress.case_in_hand(DECKS) == (HARD, 4)
    assert answered(progress, case_key(REPAIR, HARD, 4)).case_in_hand(DECKS) == (HARD, 5)
