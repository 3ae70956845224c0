"""The Study menu: the examples, and every study that the visitor has typed or uploaded."""

from contextlib import suppress
from dataclasses import dataclass, field

from ppc_core.errors import InputError
from ppc_core.examples.studies import STUDIES
from ppc_core.scenarios.fields import LESIONS, STUDY
from ppc_core.scenarios.study_sources import OWN_STUDIES, OwnStudy, StudyFile, TypedStudy, unused_name
from ppc_core.scenarios.visit import Visit


@dataclass
class Written:
    """Each study as this tab last listed it. Any other version in the workspace is another tab's work."""

    studies: dict[str, OwnStudy] = field(default_factory=dict)


@dataclass(frozen=True)
class StudyMenu:
    visit: Visit
    written: Written

    @property
    def shown(self) -> OwnStudy | None:
        """The visitor's own study that the link shows, if this browser has it."""
        kind = OWN_STUDIES.get(self.visit.link.get(STUDY.key, ""))
        source = self.visit.source(kind) if kind else None
        return None if source is None or source.is_empty else source

    @property
    def own(self) -> dict[str, OwnStudy]:
        """By their places in the menu. The one on show may be an earlier version, after Back."""
        sources = [*self.visit.workspace.listed().values(), self.visit.source(StudyFile), self.shown]
        return {each.listed_as: each for each in sources if isinstance(each, OwnStudy) and not each.is_empty}

    @property
    def titles(self) -> dict[str, str]:
        titles = {key: example.title for key, example in STUDIES.items()}
        for key, source in self.own.items():
            titles[key] = unused_name(source.title, titles.values())
        return titles

    def choose(self, key: str) -> None:
        own = self.own
        self._leave()
        if key in own:
            self.visit.change({LESIONS: None}, own[key])
        else:
            self.visit.change({STUDY: key})

    def adopt(self, source: OwnStudy) -> None:
        """Shows and lists a new study, or a new version of the one on show. Another tab's version stays beside it."""
        self.visit.workspace.require_room_to_list(source)
        old, listed = self.shown, self.visit.workspace.listed().get(source.listed_as)
        if old is None or old.listed_as != source.listed_as:
            self._leave()
        elif isinstance(listed, TypedStudy) and listed not in (old, self.written.studies.get(source.listed_as)):
            self._list(TypedStudy.new(listed.name, listed.draft, self.titles.values()))
        self.visit.change({LESIONS: None}, source)
        self._list(source)

    def remove(self) -> None:
        source = self.shown
        if isinstance(source, StudyFile):
            self.visit.change({}, StudyFile())  # so that it is no longer the last file in use
        self.visit.change({STUDY: None})
        if source:
            self.visit.workspace.unlist(source.listed_as)

    def _leave(self) -> None:
        """The study is listed as it was last seen, so that an undo holds, unless another tab has gone on with it."""
        left = self.shown
        if left and self.visit.workspace.listed().get(left.listed_as) in (
            None,
            self.written.studies.get(left.listed_as),
        ):
            self._list(left)

    def _list(self, source: OwnStudy) -> None:
        with suppress(InputError):
            if isinstance(source, StudyFile):
                source.study()  # a file that is refused needs no lasting place
            self.visit.workspace.enlist(source.listed_as, source)
            self.written.studies[source.listed_as] = source
