"""One browser tab's way through the pages. The link is the screen; an action makes a new link."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlencode

from ppc_core.errors import InputError
from ppc_core.examples import EXAMPLES
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.language.syntax import parse
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import (
    DATA,
    FIELDS,
    FORMULA,
    MODES,
    OWN_DATA,
    REGRESSION,
    SCREENS,
    STAT,
    STUDY,
    VIEW,
    Changes,
    Field,
    Link,
    N,
    changed,
    only,
)
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.reading import are_large
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.sources import OWN_DATASETS, UPLOADS, DrawFiles, OwnData, Source, TableFile
from ppc_core.scenarios.study_sources import OWN_STUDIES
from ppc_core.scenarios.workspace import Step, Workspace

Kind = TypeVar("Kind", bound=Source)
NOTHING = "none"  # the token of no step
KINDS_BY_VIEW: dict[str, type[Source]] = {"table": TableFile, "draws": DrawFiles}  # of Your data
FIRST_DATA = next(iter(EXAMPLES))


class NoUpload(InputError):
    """The link is about data that this browser's workspace does not hold, or cannot read."""


def address(page: str, link: Link) -> str:
    """Relative to any page."""
    path = "./" if page == "check" else f"./{page}"
    return f"{path}?{urlencode(link)}" if link else path


def _names_in(formula: str) -> set[str]:
    try:
        return set(parse(formula).names())
    except InputError:
        return set()


def _is_same_table(old: TableFile, new: TableFile, formula: str) -> bool:
    """By its columns, for which it reads both."""
    columns, known = set(new.columns()), [set(old.columns()), _names_in(formula)]
    return not columns or not any(known) or any(names and names <= columns for names in known)


class Replacement(NamedTuple):
    """A large table that has started afresh, until it is read and may prove to be a correction of the old one."""

    old: TableFile
    new: TableFile  # with the old one's settings
    formula: str
    link_before: Link
    link_after: Link

    def is_correction(self) -> bool:
        return _is_same_table(self.old, self.new, self.formula)


class Visit:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.page = "check"
        self.link: Link = {}
        self._recent = dict(workspace.recent)  # the last value of each field that the menu carries
        # A link without a token means these, not the newest, so that Back to it undoes an upload.
        self._at_start = workspace.latest()
        self._written: dict[str, ModelChoice] = {}  # by key, each model as this tab last edited it
        self._replacement: Replacement | None = None

    # Reading

    def arrive(self, page: str, link: Link) -> None:
        """At an address, by any route. The workspace stays as it is."""
        self.page, self.link = page, self._with_implied(page, link)
        in_use = self._recent.get(DATA.key)
        # A look at Your data does not put those data in use, unless no others were chosen.
        if page != "your_data" or in_use == self.link[DATA.key] or not (in_use or self.own_data().is_empty):
            self._note_recent()

    def disregard(self, fields: Iterable[Field]) -> None:
        """Leaves values that were not on offer out of the next link."""
        keys = {each.key for each in fields}
        self.link = {key: text for key, text in self.link.items() if key not in keys}
        self._recent = {key: text for key, text in self._recent.items() if key not in keys}

    def query(self, link: Link | None = None) -> Query:
        """The link's values, with those that the workspace holds for it."""
        link = self.link if link is None else link
        kind = OWN_DATASETS.get(link.get(DATA.key, ""))
        return Query((self._step(kind, link).values if kind else {}) | link)

    def source(self, kind: type[Kind], link: Link | None = None) -> Kind:
        """The link's own data of this kind if it shows any, and otherwise the last that were in use."""
        link = self.link if link is None else link
        if link.get(kind.subject.key) != kind.key:
            link = changed({}, self.showing(kind))
        source = self._step(kind, link).source
        assert isinstance(source, kind)
        return source

    def own_data(self, link: Link | None = None) -> OwnData:
        link = self.link if link is None else link
        return self.source(OWN_DATASETS.get(link[DATA.key], TableFile), link)

    def showing(self, kind: type[Source]) -> Changes:
        """The values that make a link show the last own data of this kind."""
        return {kind.subject: kind.key, kind.token: self.workspace.latest().get(kind, NOTHING)}

    def own_titles(self) -> dict[str, str]:
        sources = {key: self.source(kind) for key, kind in OWN_DATASETS.items()}
        return {key: source.title for key, source in sources.items() if not source.is_empty}

    def datasets(self, link: Link | None = None) -> dict[str, Dataset]:
        """Own data are read only for a link that shows them."""
        link = self.link if link is None else link
        if link.get(DATA.key) not in OWN_DATASETS:
            return EXAMPLES
        source = self.own_data(link)
        if source.is_empty and source.key not in UPLOADS:
            raise NoUpload("This link is about an object from Python. Open the address that ppc.explore printed.")
        if source.is_empty:
            raise NoUpload("This link needs an uploaded file, and links do not carry data.")
        try:
            return EXAMPLES | {source.key: source.dataset()}
        except InputError as error:
            raise NoUpload(f"Your upload cannot be used as it is. {error}") from None

    def scenario(self, link: Link | None = None) -> Scenario:
        return Scenario.from_query(self.query(link), self.datasets(link))

    def kept_models(self) -> list[ModelChoice]:
        return list(self.workspace.models(self.link.get(DATA.key, FIRST_DATA)).values())

    def as_pin(self, changes: Changes | None = None) -> str:
        """This check, or the one after `changes`."""
        return urlencode({DATA.key: FIRST_DATA} | only(self._after(changes) if changes else self.link, REGRESSION))

    def pinned(self, pin: str) -> Scenario:
        return self.scenario(dict(parse_qsl(pin)))

    def link_to(self, page: str) -> Link:
        """Where the menu leads."""
        link = only(self._recent, SCREENS[page].carried)
        if page == "your_data" and link.get(DATA.key) not in UPLOADS:
            return changed(link, self.showing(self._likelier_kind(self.workspace.latest())))
        return link

    # Acting

    def change(self, changes: Changes, source: Source | None = None) -> None:
        """`source` becomes the data on show."""
        self.link = self._with_implied(self.page, self._after(changes, source))
        self._note_recent()
        self.workspace.recent = self._recent

    def use_table(self, source: TableFile) -> None:
        """A corrected file keeps its settings and its model. Another table starts afresh."""
        old, formula = self.source(TableFile), self.query().text(FORMULA)
        if not source.file or not (are_large(old.files) or are_large(source.files)):
            keeps_settings = _is_same_table(old, source, formula)
        else:  # an action can neither show progress nor be stopped, so it must not read
            keeps_settings = source.file is old.file and source.sheet == old.sheet
        if keeps_settings:
            self.change({N: None}, source)
            return
        before = self.link
        fresh = TableFile(source.file) if source.file is not old.file else replace(source, swapped=())
        self.change({each: None for each in FIELDS.values() if DATA in each.follows and each is not OWN_DATA}, fresh)
        if formula or source != fresh:
            self._replacement = Replacement(old, source, formula, before, self.link)

    def is_on_unnoticed_correction(self) -> bool:
        """Whether the table that has just started afresh should have kept the settings. This may read large files."""
        found = self._replacement
        if found and found.link_after == self.link and found.is_correction():
            return True
        self._replacement = None
        return False

    def restore_settings(self) -> None:
        """Of such a table."""
        found, self._replacement = self._replacement, None
        if found and found.link_after == self.link:
            self.link = found.link_before
            self.change({N: None}, found.new)

    def use_draws(self, source: DrawFiles) -> None:
        self.change({N: None}, source)

    def open(self, link: Link) -> None:
        """Another link of the same page, in the same mode."""
        self._sealed(self.query().values)
        self.arrive(self.page, link | only(self.link, MODES))

    def leave_for(self, page: str, changes: Changes | None = None) -> str:
        """The address to go to. With `changes`, it shows what this screen would after them."""
        if changes is None:
            values = self.query().values
            self._sealed(values)
            model, data = self._own_model(values), values.get(DATA.key, FIRST_DATA)
            if model and model.key not in self.workspace.models(data):  # it came by a link
                self.workspace.keep(data, model)
            self.workspace.recent = self._recent
            return address(page, self.link_to(page))
        return address(page, only(self._after(changes), SCREENS[page].carried))

    def remove_model(self, key: str, changes: Changes) -> None:
        data = self.link.get(DATA.key, FIRST_DATA)
        self.workspace.remove(data, key)  # a version from another tab would make this one be kept beside it
        self.change(changes)
        self.workspace.remove(data, key)

    def forget(self) -> None:
        self.workspace.forget()
        self._recent, self._replacement = {}, None
        self.arrive(self.page, only(self.link, (VIEW, *MODES)))

    def _after(self, changes: Changes, source: Source | None = None) -> Link:
        before = self.query().values
        self._sealed(before)  # its data may have come by Back, and are now the last in use
        if source:
            changes = {**changes, source.subject: source.key}
        link = changed(before, changes)
        kind = OWN_DATASETS.get(link.get(DATA.key, ""))
        if kind and link.get(OWN_DATA.key) != before.get(OWN_DATA.key):
            link = self.query(link).values
        self._keep_models(before, link)
        return self._sealed(link, source)

    def _sealed(self, values: Link, source: Source | None = None) -> Link:
        """Puts own data, and the private values that go with them, in the workspace, and their token in the link."""
        link = dict(values)
        for kind in self._kinds(values):
            private = {}
            if kind.subject is DATA:
                private = {key: link.pop(key) for key in values if key in FIELDS and FIELDS[key].private}
            own = source if source and type(source) is kind else self._step(kind, values).source
            if source is own or not own.is_empty:
                link[kind.token.key] = self.workspace.record(Step(own, private))
        return link

    def _keep_models(self, before: Link, after: Link) -> None:
        """Keeps a model that is edited or left. The workspace may hold another version of it, from another tab, a link
        or before a Back; then both stay, unless this tab edits anew what it has undone."""
        old, new = self._own_model(before), self._own_model(after)
        old_data, new_data = (each.get(DATA.key, FIRST_DATA) for each in (before, after))
        is_same = bool(old and new and (old_data, old.key) == (new_data, new.key))
        if old and not is_same:
            self._keep_beside(old_data, old)
        if new and (not is_same or new != old):
            namesake = self.workspace.models(new_data).get(new.key)
            self.workspace.keep(new_data, new)
            if namesake and not (is_same and namesake in (old, self._written.get(new.key))):
                self._keep_beside(new_data, namesake)
            self._written[new.key] = new

    def _keep_beside(self, data: str, model: ModelChoice) -> None:
        kept = self.workspace.models(data)
        if not any((each.definition, each.name) == (model.definition, model.name) for each in kept.values()):
            self.workspace.keep(data, choices.as_copy(model) if model.key in kept else model)

    def _own_model(self, values: Link) -> ModelChoice | None:
        query = Query(values)
        data = query.text(DATA, FIRST_DATA)
        if self.page == "learn":  # a lesson's data are not in its link
            return None
        if data in EXAMPLES:
            model = choices.listed_model(query, EXAMPLES[data].models)
        elif query.text(FORMULA):
            model = choices.spelled_model(query, ModelChoice("", "", ""))
        else:
            return None
        return model if choices.is_own(model) else None

    def _step(self, kind: type[Source], link: Link) -> Step:
        step = self.workspace.step(link.get(kind.token.key, NOTHING))
        return step if step and type(step.source) is kind else Step(kind())

    def _kinds(self, link: Link) -> list[type[Source]]:
        kinds = OWN_DATASETS.get(link.get(DATA.key, "")), OWN_STUDIES.get(link.get(STUDY.key, ""))
        return [kind for kind in kinds if kind]

    def _with_implied(self, page: str, link: Link) -> Link:
        link = dict(link)
        if page == "check" and link == only(link, MODES):
            link[STAT.key] = EXAMPLES[FIRST_DATA].exposed_by  # a first look should show a check that fails
        if page == "your_data" and link.get(DATA.key) not in UPLOADS:
            kind = KINDS_BY_VIEW.get(link.get(VIEW.key, "")) or self._likelier_kind(self._at_start)
            link = changed(link, {DATA: kind.key})
        for each in self._kinds(link):
            link.setdefault(each.token.key, self._at_start.get(each, NOTHING))
        return link

    def _likelier_kind(self, tokens: Mapping[type[Source], str]) -> type[Source]:
        return DrawFiles if DrawFiles in tokens and TableFile not in tokens else TableFile

    def _note_recent(self) -> None:
        carried = SCREENS[self.page].carried
        others = {key: text for key, text in self._recent.items() if FIELDS[key] not in carried}
        self._recent = others | only(self.link, carried)
