import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ppc_core as ppc
from ppc_core.diagnosis.kinds import Kind
from ppc_core.language.functions import FUNCTIONS
from ppc_core.lessons import FORMULA_REFERENCE
from ppc_core.lessons.lesson import QUANTITIES, Lesson
from ppc_core.models.families import FAMILIES
from ppc_core.models.priors import FORMS

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
NEEDS_OTHER_TOOLS = "other-tools.md"
LAYERS = [
    "language", "sampling", "models", "replicates", "fitting", "checks", "readers", "froc", "plots", "diagnosis",
    "examples", "scenarios", "export", "lessons", "course",
]  # fmt: skip


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def samples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)


@pytest.mark.parametrize("name", [name for name in PAGES if samples(name, "python") and name != NEEDS_OTHER_TOOLS])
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
    ("name", "listed"),
    [
        ("api.md", FUNCTIONS),
        ("methods.md", FAMILIES),
        ("methods.md", Kind),
        ("api.md", FORMS),
        ("teaching.md", QUANTITIES),
    ],
)
def test_reference_tables_are_complete(name, listed):
    assert [entry for entry in listed if f"`{entry}" not in text_of(name)] == []


@pytest.mark.parametrize("formula", re.findall(r"`([^`]*~[^`]*)`", FORMULA_REFERENCE.replace("\\|", "|")))
def test_every_formula_in_the_pages_reference_builds(formula):
    rng, options = np.random.default_rng(0), {}
    data = pd.DataFrame(rng.uniform(1, 2, (60, 5)), columns=list("abxts"))
    data = data.assign(y=rng.integers(1, 9, 60), n=9, g=np.arange(60) % 5, h=np.arange(60) % 3, id=np.arange(60))
    data = data.assign(lost=data.a > 1.8, r=["low", "mid", "high"] * 20)
    if "top" in formula:
        options = {"nonlinear": True, "priors": {"top": "normal(5, 5)", "half": "exponential(1)"}}
    if "." in formula:
        data = data.drop(columns=["n", "r"])
    family = "binomial" if "trials" in formula else "cumulative" if "ordered" in formula else "normal"
    assert len(ppc.Regression(formula, data, family, **options).y) > 50


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\(([^)#]+)", text_of(name))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []


def test_imports_run_one_way():
    only_in = {"streamlit": ("launcher", "serving"), "emcee": ("sampling",), "altair": ("plots",)}
    for path in (ROOT / "ppc_core").rglob("*.py"):
        part = path.relative_to(ROOT / "ppc_core").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package, inner, *_ = f"{getattr(node, 'module', None) or node.names[0].name}.".split(".")
                assert part in only_in.get(package, (part,)), path
                if package == "ppc_core" and part in LAYERS and inner in LAYERS:
                    assert LAYERS.index(inner) <= LAYERS.index(part), (path, inner)
