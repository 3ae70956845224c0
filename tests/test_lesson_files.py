"""The format of a lesson, and of the settings that it starts with."""

import tomllib
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.lessons import lesson as lessons
from ppc_core.lessons.lesson import Lesson, lesson_files, lesson_named
from ppc_core.lessons.placeholders import FigureLine
from ppc_core.settings import Settings

FIRST_VERSION = sorted((Path(__file__).parent / "files" / "lessons_v1").glob("*.md"))
SOUND = """+++
title = "Zeros"
figure = "check"
state = "data=roaches&stat=zeros"
controls = ["model"]
page = "compare"
variants = { All = "", Few = "n=50" }
closing = '''
First line.
Then {{n}}.
'''

[[questions]]
text = "Enough?"
figure = "statistic"

[[questions.answers]]
text = "Yes."
feedback = "Only {{replicated model=zip}}."

[[questions.answers]]
text = "No."
feedback = "Right."
holds = "{{p}} < 0.01"
+++
Intro.

{{figure plot plot=rootogram}}
It was {{observed}}.
"""


def written(folder, text, name="mine.md"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('"Zeros"', "Zeros", 2, "not valid TOML"),
        ("{{n}}.\n'''", "{{n}}.", 8, "not valid TOML"),
        ('"Zeros"', "3", 2, "text in quotes"),
        ('title = "Zeros"', "", 3, "“title” is missing"),
        ("controls", "control", 5, "Did you mean controls"),
        ('["model"]', '"model"', 5, "a list"),
        ('["model"]', '[\n"model",\n"slider"]', 7, "no control “slider”"),
        ('["model"]', '["model", "n", "stat", "move"]', 5, "room for 3"),
        ('"check"', '"chek"', 3, "Did you mean check"),
        ('"compare"', '"home"', 6, "no page"),
        ("data=roaches", "dta=roaches", 4, "Did you mean data"),
        ("data=roaches", "data=roach", 4, "no data set"),
        ("stat=zeros", "stat=zeroes", 4, "Did you mean zeros"),
        ("stat=zeros", "stat=sd(y[senor == 1])", 4, "Did you mean senior"),
        ("stat=zeros", "study=none", 4, "no study"),
        ("stat=zeros", "zeros", 4, "has no value"),
        ("stat=zeros", "model=custom&formula=y ~ nothing", 4, "nothing"),
        ("n=50", "n=5000", 7, "n cannot be 5000"),
        ("{{n}}", "{{size}}", 10, "no quantity"),
        ('"statistic"', '"line_up"', 15, "for a question"),
        ("model=zip", "model=zap", 19, "no model"),
        ('feedback = "Right."', "", 21, "“feedback” is missing"),
        ('holds = "{{p}} < 0.01"', "", 14, "no right answer"),
        ('text = "Yes."', 'text = "Yes."\nholds = "1 < 2"', 25, "second right answer"),
        ("{{p}} < 0.01", "{{p}} <", 24, "condition"),
        ("{{p}} < 0.01", "p < 0.01", 24, "condition"),
        ("{{p}} < 0.01", "{{p}}", 24, "compares nothing"),
        ("=rootogram", "=root", 28, "no plot"),
        ("{{observed}}", "{{observed}", 29, "same line"),
        ("{{observed}}", "{{figure}}", 29, "line of its own"),
        ('"\n+++', '"', 1, "between two lines"),
    ],
)
def test_a_mistake_is_reported_with_its_line(old, new, line, words, tmp_path):
    assert SOUND.count(old) == 1
    with pytest.raises(ppc.InputError, match=rf"^mine\.md, line {line}: .*{words}"):
        Lesson.read(written(tmp_path, SOUND.replace(old, new)))


def test_a_file_from_windows_reads_the_same_unless_it_is_not_utf8(tmp_path):
    lesson = Lesson.read(written(tmp_path, SOUND))
    assert lesson.parts == ["Intro.", FigureLine("plot", "plot=rootogram"), "It was {{observed}}.", FigureLine()]
    assert Lesson.read(written(tmp_path, SOUND.replace("\n", "\r\n").encode("utf-8-sig"))) == lesson
    with pytest.raises(ppc.InputError, match="line 26: This is not UTF-8"):
        Lesson.read(written(tmp_path, SOUND.replace("Intro", "Café").encode("cp1252")))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, len(SOUND)), st.integers(0, 12), st.text("\"'[]{}=&\n.x1 ", max_size=3))
def test_any_damage_gives_a_lesson_or_a_line(tmp_path_factory, start, length, new):
    text = SOUND[:start] + new + SOUND[start + length :]
    try:
        assert Lesson.read(written(tmp_path_factory.getbasetemp(), text)).quiz
    except ppc.InputError as error:
        assert 1 <= int(str(error).removeprefix("mine.md, line ").partition(":")[0]) <= text.count("\n") + 1


@pytest.mark.parametrize("path", FIRST_VERSION, ids=lambda path: path.stem)
def test_a_lesson_of_the_first_version_opens_whole_and_its_link_finds_its_successor(path):
    _, toml, body = path.read_text(encoding="utf-8").split("+++")
    lesson, stored = Lesson.read(path), tomllib.loads(toml)
    (question,) = lesson.quiz
    assert [asdict(answer) for answer in question.answers] == [{"holds": ""} | each for each in stored.pop("answers")]
    assert {name: getattr(lesson, name) for name in stored} == stored
    assert lesson.parts == [body.strip(), FigureLine()]
    assert lesson_named(path.stem, lesson_files()).partition("-")[2] == path.stem.partition("-")[2]


def test_a_courses_lessons_follow_the_bundled_ones(tmp_path, monkeypatch):
    bundled = list(lesson_files())
    monkeypatch.setattr(lessons, "FOLDERS", [tmp_path])
    for name in ("10-late.md", "2-early.md", "_notes.md", "._2-early.md"):
        written(tmp_path, SOUND, name)
    assert list(lessons.all_lessons()) == [*bundled, "2-early", "10-late"]
    written(tmp_path, SOUND, f"{bundled[0]}.md")
    with pytest.raises(ppc.InputError, match="line 1: Another lesson has this file name"):
        lesson_files()


@dataclass
class Part:
    size: float
    names: dict[str, str] = field(default_factory=dict)


def test_settings_know_the_line_of_every_value():
    text = "[a]\nparts = [\n  { size = 1 },\n  { size = true },\n]\n\n"
    text += '[[b]]\nsize = 2\n\n[[b]]\nnames.x = """\nsize"""\nsize = 3'
    found = Settings.parse(text, "f.toml", first_line=11)
    places = found["a"], found["a"]["parts"], found["b"][1], found["b"][1]["names"]["x"], found["b"][1]["size"]
    assert [each.line() for each in places] == [11, 12, 20, 21, 23]
    assert found["b"].typed(list[Part]) == [Part(2.0), Part(3.0, {"x": "size"})]
    with pytest.raises(ppc.InputError, match=r"f\.toml, line 14: “size” must be a number, not true or false"):
        found["a"]["parts"].typed(list[Part])
