"""A course's studies.toml: its FROC reader studies."""

from dataclasses import dataclass
from pathlib import Path

from ppc_core.course.entries import data_file, require_key
from ppc_core.examples.studies import STUDIES, StudyExample
from ppc_core.formatting import sentences
from ppc_core.froc.model import Froc
from ppc_core.froc.reading import read_froc
from ppc_core.scenarios.study_sources import OWN_STUDIES
from ppc_core.settings import Settings


@dataclass(frozen=True)
class StudyEntry:
    title: str
    file: str
    story: str = ""
    credit: str = ""


def read_studies(path: Path) -> dict[str, StudyExample]:
    settings = Settings.read(path)
    studies: dict[str, StudyExample] = {}
    for key in settings.value:
        require_key(settings[key], key, is_taken=key in (*STUDIES, *OWN_STUDIES))
        entry = settings[key].build(StudyEntry)
        if entry.title in (each.title for each in (STUDIES | studies).values()):
            raise settings[key]["title"].error("Another study has this title.")
        with settings[key]["file"].blamed():
            study = read_froc(data_file(path.parent, entry.file))
            Froc(study, "separate")  # refuses a study that no model can fit
        studies[key] = StudyExample.real(
            key, entry.title, sentences(entry.story, study.level_note), entry.credit, study
        )
    return studies
