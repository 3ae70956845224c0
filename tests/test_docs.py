import ast
import re
from pathlib import Path

import pytest

from ppc_core.language.functions import FUNCTIONS
from ppc_core.lessons.lesson import QUANTITIES, Lesson
from ppc_core.models.families import FAMILIES

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
LAYERS = [
    "language",
    "sampling",
    "models",
    "replicates",
    "fitting",
    "checks",
    "readers",
    "froc",
    "plots",
    "diagnosis",
    "examples",
    "scenarios",
    "export",
    "lessons",
]


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def samples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)


@pytest.mark.parametrize("name", [name for name in PAGES if samples(name, "python")])
def test_code_samples_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(samples(name, "python")), {})
    assert "failure" in capsys.readouterr().out


def test_the_sample_lesson_works(tmp_path):
    (path := tmp_path / "lesson.md").write_text(samples("teaching.md", "markdown")[0], encoding="utf-8")
    lesson = Lesson.read(path)
    assert lesson.fill(lesson.body).startswith("In 262 apartments, the share of empty traps was 0.35")
    assert lesson.confirms(lesson.answers[1])


@pytest.mark.parametrize(
    ("name", "listed"), [("api.md", FUNCTIONS), ("methods.md", FAMILIES), ("teaching.md", QUANTITIES)]
)
def test_reference_tables_are_complete(name, listed):
    assert [entry for entry in listed if f"`{entry}" not in text_of(name)] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\(([^)#]+)", text_of(name))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []


def test_imports_run_one_way():
    only_in = {"streamlit": "launcher", "emcee": "sampling", "altair": "plots"}
    for path in (ROOT / "ppc_core").rglob("*.py"):
        part = path.relative_to(ROOT / "ppc_core").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package, inner, *_ = f"{getattr(node, 'module', None) or node.names[0].name}.".split(".")
                assert only_in.get(package, part) == part, path
                if package == "ppc_core" and part in LAYERS and inner in LAYERS:
                    assert LAYERS.index(inner) <= LAYERS.index(part), (path, inner)
