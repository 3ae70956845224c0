"""The visitor's own FROC studies as values: a file, or counts as typed."""

import hashlib
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count

from ppc_core.examples.own import UPLOAD
from ppc_core.examples.studies import StudyExample
from ppc_core.formatting import sentences
from ppc_core.froc.draft import Draft
from ppc_core.froc.jafroc import is_jafroc
from ppc_core.froc.reading import read_froc
from ppc_core.froc.study import FrocStudy
from ppc_core.lazy import lazy
from ppc_core.readers.files import File
from ppc_core.scenarios.fields import OWN_STUDY, STUDY
from ppc_core.scenarios.reading import read_upload
from ppc_core.scenarios.sources import Source
from ppc_core.scenarios.workload import shared


def unused_name(name: str, taken: Collection[str]) -> str:
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in names if each not in taken)


class StudySource(Source):
    subject, token = STUDY, OWN_STUDY

    def study(self) -> FrocStudy:
        raise NotImplementedError

    def example(self) -> StudyExample:
        study = self.study()
        return StudyExample.real(repr(self), self.title, sentences("Your own counts.", study.level_note), "", study)


@dataclass(frozen=True)
class StudyFile(StudySource):
    """`levels` is how many confidence levels a JAFROC workbook's ratings go into; 0 is automatic."""

    key = UPLOAD
    file: File | None = None
    levels: int = 0

    @property
    def files(self) -> tuple[File, ...]:
        return (self.file,) if self.file else ()

    @property
    def listed_as(self) -> str:
        return "".join(self.digests)

    @shared
    def has_ratings(self) -> bool:
        return is_jafroc(self.files[0])

    @shared
    def study(self) -> FrocStudy:
        return read_upload(self.files, partial(read_froc, self.files[0], self.levels or None))


@dataclass(frozen=True, repr=False)
class TypedStudy(StudySource):
    """Entered from nothing, or edited. Each keeps its own place in the menu, under `listed_as`."""

    key = "edited"
    draft: Draft = field(default_factory=Draft)
    name: str = ""
    listed_as: str = ""

    @classmethod
    def new(cls, name: str, draft: Draft, taken: Collection[str]) -> "TypedStudy":
        return cls(draft, unused_name(name, taken), secrets.token_hex(5))

    @property
    def files(self) -> tuple[File, ...]:
        return ()

    @property
    def is_empty(self) -> bool:
        return not self.listed_as

    @property
    def title(self) -> str:
        return self.name

    @lazy
    def _digest(self) -> str:
        return hashlib.sha256(repr((self.draft, self.name, self.listed_as)).encode()).hexdigest()

    @property
    def digests(self) -> list[str]:
        return [self._digest]

    def __repr__(self) -> str:
        return f"TypedStudy({self._digest})"

    @shared
    def study(self) -> FrocStudy:
        return self.draft.study()


OwnStudy = StudyFile | TypedStudy
OWN_STUDIES: dict[str, type[OwnStudy]] = {kind.key: kind for kind in (StudyFile, TypedStudy)}
