"""The pages without a browser: every view runs, and seeded random use of the controls breaks nothing."""

import os
import random
import re
import sys
from html import unescape
from pathlib import Path

import pyarrow as pa
import pytest
from streamlit.testing.v1 import AppTest

from pages.shared import lesson_figures
from ppc_core.lessons import mystery, parts
from ppc_core.lessons.lesson import lesson_files
from ppc_core.scenarios import experiments
from tests.fresh import fresh_p

WALKS = int(os.environ.get("WALKS", "1"))
TYPED = [
    "sd(y[Smoke == 'Yes'])",
    "mean(y > 1)",
    "max(",
    "y ~ 1",
    "FEV ~ Age + (1 | Smoke)",
    "normal(0, 1)",
    "x",
    "",
    "<b>",
]


@pytest.fixture(autouse=True)
def short_experiments(monkeypatch):
    real = experiments.Experiment
    monkeypatch.setattr(experiments, "Experiment", lambda jobs, combine: real(jobs[:3], combine))


@pytest.fixture(autouse=True)
def same_main_module(monkeypatch):
    """Streamlit makes the app the main module, which a later test's new processes would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


def opened(page, **values):
    app = AppTest.from_file(Path(__file__).parents[1] / "app.py", default_timeout=120)
    app.query_params.update(values)
    if page != "check":
        app.run().switch_page(f"pages/{page}.py")
        app.query_params.update(values)
    return sound(app.run())


def choose(widget, label):
    """AppTest takes an option's value, and shows only its label."""
    options = widget.format_func.__self__
    return widget.set_value(next(key for key in options if options[key] == label))


def use(widget, rng):
    if widget.type == "button":
        widget.click()
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type == "text_input":
        widget.set_value(rng.choice(TYPED))
    elif widget.type == "select_slider":
        text = rng.choice([widget.options[0], rng.choice(widget.options[:12])]).replace(",", "")
        widget.set_value(float(text) if "." in text else int(text))
    else:
        choose(widget, rng.choice(widget.options))


def link_of(app):
    return {key: value[-1] if isinstance(value, list) else value for key, value in app.query_params.items()}


def text_of(app):
    return " ".join(element.proto.body for element in app.get("html"))


def shown_p(app):
    """Of the last verdict, which is that of the current check."""
    return unescape("".join(re.findall("<strong>(.*?)</strong><small>(.*?)</small>", text_of(app))[-1]))


def sound(app):
    assert not app.exception, (link_of(app), app.exception[0].message, app.exception[0].stack_trace[-3:])
    for chart in app.get("vega_lite_chart"):
        assert pa.ipc.open_stream(chart.proto.datasets[0].data.data).read_all().num_rows, link_of(app)
    return app


@pytest.mark.parametrize(
    ("page", "values"),
    [
        *(("check", {"data": data}) for data in ("fev", "trials", "eight_schools", "rat_tumours", "extra_zeros")),
        ("check", {"source": "prior", "stat": "chi_square", "projector": "1"}),
        ("froc", {}),
        ("froc", {"study": "chakraborty3", "lesions": "10"}),
        ("compare", {"data": "newcomb"}),
        ("compare", {"data": "trials"}),
        ("sample_size", {"n": "30"}),
        ("learn", {}),
        ("your_data", {}),
    ],
)
def test_every_view_runs_without_a_message(page, values):
    app = opened(page, **values)
    for view in app.button_group[0].options:
        sound(choose(app.button_group[0], view).run())
        assert not app.error, (view, app.error[0].value)
        for demo in app.button_group[1].options if view == "Demos" else ():
            sound(choose(app.button_group[1], demo).run())
            assert not app.error, (demo, app.error[0].value)


def answered(app, question, answer):
    sound(choose(app.radio[question], answer).run())
    return sound([button for button in app.button if button.label == "Check my answer"][question].click().run())


def test_a_question_shows_the_diagnosis_only_once_it_is_answered():
    app = opened("learn", lesson="repair")
    assert "found no misfit" not in text_of(app)
    assert "found no misfit" in text_of(answered(app, 1, app.radio[1].options[0]))


@pytest.mark.parametrize("lesson", lesson_files())
def test_every_lesson_gives_feedback_and_scores_the_first_answer(lesson):
    app = opened("learn", lesson=lesson)
    assert not app.error and not app.toast
    assert not app.success and not app.warning
    assert "Model. " in text_of(app) or "Chakraborty" in text_of(app)
    rights = []
    for answer in app.radio[0].options:
        answered(app, 0, answer)
        assert len(app.success) + len(app.warning) == 1
        rights.append(len(app.success))
    assert sum(rights) == 1
    assert f"<td>{rights[0]} of 1</td>" in text_of(app)


def test_the_page_can_draw_all_that_a_lesson_may_name():
    assert (set(lesson_figures.FIGURES), set(lesson_figures.CONTROLS)) == (set(parts.FIGURES), set(parts.CONTROLS))


def test_lessons_of_the_first_version_show_in_a_course(monkeypatch, tmp_path):
    for path in (Path(__file__).parent / "files" / "lessons_v1").iterdir():
        (tmp_path / path.name).write_text(path.read_text(encoding="utf-8") + "<b>raw</b>", encoding="utf-8")
    monkeypatch.setattr("ppc_core.lessons.lesson.FOLDERS", [tmp_path])
    app = opened("learn", lesson="8-calibration")
    assert not app.error and len(app.get("vega_lite_chart")) == 2
    assert any("Split into two sides" in each.value for each in app.markdown)
    assert not any(each.allow_html for each in app.markdown)


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_case_tells_its_truth_only_after_the_answer(level):
    app, case = opened("learn", view="mystery", level=level, case="3"), mystery.case(3, level)
    assert case.flaw.sign not in text_of(app) and len(app.radio) == 1
    answered(app, 0, "No flaw")
    assert case.flaw.sign in text_of(app) and app.radio[0].disabled
    assert len(answered(app, 1, case.flaw.repair).success) == len(app.warning) == 1


def test_a_bad_link_falls_back_and_says_so():
    app = opened("check", data="nothing", n="-3", seed="x", priors="[1]", view="?")
    assert len(app.toast) == 5
    assert "1.46 L" in text_of(app)


def test_a_link_that_needs_an_upload_says_so():
    assert "uploaded file" in opened("check", data="upload").info[0].value
    assert "your own counts" in opened("froc", study="upload").info[0].value


def test_bad_text_gets_a_message_and_stays_in_its_box():
    app = opened("check", stat="sd(y[Smoke == 'Maybe'])")
    assert "No\\, Yes" in app.error[0].value
    assert app.text_input[0].value == "sd(y[Smoke == 'Maybe'])"


@pytest.mark.parametrize("seed", range(WALKS))
@pytest.mark.parametrize("page", ["check", "froc", "compare", "sample_size", "learn"])
def test_random_use_breaks_nothing_and_leaves_no_stale_number(page, seed):
    rng, app = random.Random(seed), opened(page)
    for _ in range(25):
        widgets = [
            *app.selectbox,
            *app.select_slider,
            *app.button_group,
            *app.button_group,
            *app.text_input,
            *app.button,
            *app.toggle,
        ]
        use(
            rng.choice(
                [
                    widget
                    for widget in widgets
                    if not widget.disabled and widget.label not in ("Random case", "Run longer", "Draws")
                ]
            ),
            rng,
        )
        link = link_of(sound(app.run()))
        if page == "check" and link.get("view", "overview") == "overview" and not app.error:
            assert shown_p(app) == fresh_p(**link or {"stat": "skewness"}), link
