"""Teaching material: lessons, mystery data, a glossary and a guide for lecturers."""

from pathlib import Path

FOLDER = Path(__file__).parent
FROC_INTRODUCTION = (FOLDER / "_what_is_froc.md").read_text(encoding="utf-8")
