"""Course folders: the template works, and every mistake is reported with its file and line."""

import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.course.folder import TEMPLATE, add_course, write_template
from ppc_core.examples import EXAMPLES, SHELVES
from ppc_core.examples.studies import BUNDLED_STUDIES, STUDIES
from ppc_core.export.froc import froc_script
from ppc_core.export.scripts import check_script, script_files
from ppc_core.lessons.guide import DEMOS, GUIDE, link_of, stops_around
from ppc_core.lessons.lesson import FOLDERS, all_lessons
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

LESSON = "lessons/1-empty-plots.md"
BEFORE = dict(EXAMPLES), list(SHELVES), list(DEMOS), list(FOLDERS)


def without_course():
    for key in set(EXAMPLES) - set(BEFORE[0]):
        del EXAMPLES[key]
    for key in set(STUDIES) - BUNDLED_STUDIES:
        del STUDIES[key]
    SHELVES[:], DEMOS[:], FOLDERS[:] = BEFORE[1:]


@pytest.fixture
def folder(tmp_path):
    write_template(tmp_path / "my course")
    yield tmp_path / "my course"
    without_course()


def edit(path, old, new):
    """Gives the line of the change."""
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
    return text[: text.index(old)].count("\n") + 1


def test_the_template_is_a_working_course(folder):
    add_course(folder)
    assert SHELVES[0] == EXAMPLES["weeds"].shelf == "My course"
    assert Scenario.from_query(Query({"data": "weeds"})).check().verdict == "failure"
    assert Scenario.from_query(Query({"data": "weeds", "model": "negative_binomial"})).check().verdict == "reasonable"
    lesson = list(all_lessons().values())[-1]
    assert lesson.fill(lesson.body).startswith("Weeds were counted in 80 simulated")
    assert [stop.page for stop in stops_around(len(GUIDE) + 1).values()] == ["check", "check", "compare"]


def test_the_script_of_course_data_runs_without_the_course(folder, tmp_path):
    edit(folder / "data.toml", 'rows_are = "plots"', 'rows = "sun > 3"')
    add_course(folder)
    scenario = Scenario.from_query(Query({"data": "weeds", "n": "50", "model": "negative_binomial"}))
    assert scenario.dataset.table["sun"].min() > 3
    for name, make in script_files(scenario).items():
        (tmp_path / name).write_bytes(make())
    (tmp_path / "check.py").write_text(check_script(scenario), encoding="utf-8")
    run = subprocess.run([sys.executable, tmp_path / "check.py"], capture_output=True, text=True, check=True)
    assert scenario.check().p_text in run.stdout


def test_a_course_has_reader_studies_too(folder, capsys):
    counts = ppc.example_study("chakraborty4", 100).table()
    (folder / "studies.toml").write_text('[ours]\ntitle = "Ours"\nfile = "counts.csv"\n', encoding="utf-8")
    counts.assign(hits=99).to_csv(folder / "data/counts.csv", index=False)
    with pytest.raises(ppc.InputError, match=r"^studies\.toml, line 3: .*more hits"):
        add_course(folder)
    without_course()
    counts.to_csv(folder / "data/counts.csv", index=False)
    add_course(folder)
    scenario = FrocScenario.from_query(Query({"study": "ours", "kind": "search"}))
    without_course()
    exec(froc_script(scenario), script := {})
    assert script["study"].hits.ravel().tolist() == counts["hits"].tolist()
    assert scenario.breakdown().check().p_text in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("course.toml", "version = 1", "version = 2", "version 1"),
        ("course.toml", "title =", "titel =", "titel"),
        ("data.toml", '"weeds.csv"', '"weed.csv"', "holds: weeds.csv"),
        ("data.toml", '"weeds.csv"', '"../course.toml"', "outside"),
        ("data.toml", 'by = "mulch"', 'by = "Mulch"', "Mulch"),
        ("data.toml", 'x = "sun"', 'x = "mulch"', "numeric predictor"),
        ("data.toml", '"zeros"', '"zeroes"', "zeroes"),
        ("data.toml", "{ sun =", "{ son =", "son"),
        ("data.toml", 'rows_are = "plots"', 'rows = "sun > 99"', "some rows meet"),
        ("data.toml", 'rows_are = "plots"', "rows = \"__import__('os').getcwd()\"", ""),
        ("data.toml", 'rows_are = "plots"', 'code = "print(1)"', "code"),
        ("data.toml", 'rows_are = "plots"', 'labels = ["plot"]', "plot"),
        ("data.toml", 'rows_are = "plots"', "rows_are = plots", "not valid TOML"),
        ("data.toml", "weeds ~ sun", "weeds ~ shade", "shade"),
        ("data.toml", 'family = "poisson"', 'family = "poison"', "poison"),
        ("data.toml", 'key = "negative_binomial"', 'key = "poisson"', "taken"),
        ("data.toml", "normal(0, 0.5)", "normal(0, -1)", "sd is -1"),
        ("demo.toml", "data=weeds&stat", "data=weed&stat", "weed"),
        ("demo.toml", '"compare"', '"comparison"', "comparison"),
        ("demo.toml", "view=line_up", "view=lineup", "lineup"),
        ("demo.toml", "view=line_up", "lesson=empty-plots", "no use for “lesson”"),
        ("demo.toml", "view=line_up", "pin=data%3Dweed", "weed"),
        ("demo.toml", "view=line_up", "model=custom&formula=weeds~sun+mulch", "%2B"),
        ("demo.toml", "data=weeds&view", "http://localhost:8501/?data=weeds&view", "only what follows"),
        ("demo.toml", 'state = "data=weeds&view=line_up"', 'state = "lesson=emty"\npage = "learn"', "emty"),
        ("demo.toml", '"My first lecture"', "“My first lecture”", "straight quotes"),
        ("demo.toml", "then reveal", r"then reveal $\theta$", "single quotes"),
        ("demo.toml", "then reveal", r"then reveal $\nu$", "single quotes"),
        ("demo.toml", "minutes = 2", 'minutes = "two"', "whole number"),
        (LESSON, 'figure = "check"', 'figure = "chek"', "chek"),
        (LESSON, "{{p}} < 0.01", "{{p}} > 0.5", "is false"),
        (LESSON, "{{n}}", "{{n model=gamma}}", "gamma"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(folder, file, old, new, words):
    line = edit(folder / file, old, new)
    with pytest.raises(ppc.InputError, match=f"^{file}, line {line}: .*{words}"):
        add_course(folder)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (LESSON, "1-empty-plots.md"),
        (LESSON, f"{LESSON}.txt"),
        (LESSON, "lessons/1-empty-plots.Rmd"),
        ("demo.toml", "demo.toml.txt"),
    ],
)
def test_a_misnamed_file_is_reported_unless_it_is_a_backup(folder, right, wrong):
    (folder / right).rename(folder / wrong)
    with pytest.raises(ppc.InputError, match=f"^{wrong}, line 1: .* {right}"):
        add_course(folder)
    shutil.copy(folder / wrong, folder / right)
    add_course(folder)


def test_rows_that_are_left_out_keep_the_files_line_numbers(folder):
    (folder / "data/weeds.csv").write_text(
        "weeds,sun,mulch\n1,1,no\n,4,no\n" + "0,5,no\n2,6,yes\n1,8,no\n4,9,yes\n" * 5
    )
    edit(folder / "data.toml", 'rows_are = "plots"', 'rows = "sun > 3"')
    (folder / LESSON).unlink()
    add_course(folder)
    assert Scenario.from_query(Query({"data": "weeds"})).model().left_out == [3]


def test_mistakes_in_the_folder_itself(folder):
    with pytest.raises(ppc.InputError, match="not empty"):
        write_template(folder)
    with pytest.raises(ppc.InputError, match=r"no course\.toml"):
        add_course(folder / "data")
    (folder / "data.toml").write_text((TEMPLATE / "data.toml").read_text().replace("[weeds", "[fev"))
    with pytest.raises(ppc.InputError, match="“fev” is taken"):
        add_course(folder)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["course.toml", "data.toml", "demo.toml"]),
    st.floats(0, 1),
    st.integers(1, 40),
    st.text('[]"=\n1x', max_size=2),
)
def test_any_damage_gives_a_course_or_a_line(folder, file, share, length, put):
    text = (TEMPLATE / file).read_text(encoding="utf-8")
    at = int(share * len(text))
    (folder / file).write_text(text[:at] + put + text[at + length :], encoding="utf-8")
    try:
        add_course(folder)
    except ppc.InputError as error:
        assert ", line " in str(error)
    finally:
        (folder / file).write_text(text, encoding="utf-8")
        without_course()


def test_a_mode_of_one_stop_does_not_reach_the_next(folder):
    edit(folder / "demo.toml", "view=line_up", "view=line_up&hide_diagnosis=1")
    add_course(folder)
    (first, stop), (second, later), _ = stops_around(len(GUIDE) + 1).items()
    link = link_of(second, later, link_of(first, stop, {"projector": "1", "n": "20"}))
    assert link == {"projector": "1", "data": "weeds", "stat": "zeros", "stop": str(second)}
