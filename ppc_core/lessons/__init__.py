"""Teaching material: lessons, mystery data, a glossary and a guide for lecturers."""

import tomllib
from pathlib import Path

FOLDER = Path(__file__).parent
GLOSSARY: dict[str, str] = tomllib.loads((FOLDER / "glossary.toml").read_text(encoding="utf-8"))
FROC_INTRODUCTION = (FOLDER / "_what_is_froc.md").read_text(encoding="utf-8")
FORMULA_REFERENCE = (FOLDER / "_formulas.md").read_text(encoding="utf-8")
