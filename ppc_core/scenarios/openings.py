"""Starting the app on someone's own data, from the command line or from Python."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urljoin

import pandas as pd

from ppc_core.errors import InputError, listing
from ppc_core.examples.dataset import Given
from ppc_core.examples.own import table_in_memory
from ppc_core.fitting import Fit, Request
from ppc_core.froc.draft import Draft
from ppc_core.froc.model import Froc
from ppc_core.froc.study import FrocStudy
from ppc_core.models.model import Model
from ppc_core.readers.draws import is_in_memory, is_netcdf, read_draws
from ppc_core.readers.files import TABLE_FILES, File
from ppc_core.replicates import ModelReplicates, Replicates
from ppc_core.scenarios.fields import BUDGET, DRAWS, KIND, PER, SEED, SOURCE, THRESHOLDS, Link, changed
from ppc_core.scenarios.sources import DrawFiles, FromPython, Source, TableFile
from ppc_core.scenarios.study_sources import StudyFile, TypedStudy
from ppc_core.scenarios.visit import address
from ppc_core.scenarios.workspace import HANDED_OVER, Step

KEY_BYTES = 16
STUDY_TITLE = "Counts from Python"
LARGEST_STUDY_BYTES = 5_000_000  # a larger file is not tried as a FROC study, which would double the wait


@dataclass(frozen=True)
class Opening:
    """A first screen. Others may reach the server too, so the data show only at an address that holds the `key`."""

    page: str
    source: Source
    link: Link = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_hex(KEY_BYTES))

    invitation = "PPC Explorer shows your data at this address, to anyone here who has it:"

    def hand_over(self) -> None:
        """To the server in this process."""
        HANDED_OVER[self.key] = Step(self.source)

    def url(self, server: str) -> str:
        link = {self.source.subject.key: self.source.key, **self.link, self.source.token.key: self.key}
        return urljoin(f"{server}/", address(self.page, link))


def opening_of_file(path: str | os.PathLike[str], ordered: bool = False) -> Opening:
    """A file that needs a choice, such as its header row, opens on the page that offers it."""
    file = File.open(path)
    if is_netcdf(file):
        draws = DrawFiles((file,), ordered=ordered)
        with suppress(InputError):
            draws.dataset()
            return Opening("check", draws)
        return Opening("your_data", draws)
    if file.extension not in TABLE_FILES:
        raise InputError(f"{file.name} is no kind of file that opens here: {listing([*TABLE_FILES, 'nc'], 20)}.")
    if len(file.content) <= LARGEST_STUDY_BYTES:
        with suppress(InputError):
            StudyFile(file).study()
            return Opening("froc", StudyFile(file))
    return Opening("your_data", TableFile(file, ordered=ordered))


def opening_of(subject: Any, y: Any, variable: str | None, data: pd.DataFrame | None, ordered: bool) -> Opening:
    """For anything that `explore` takes."""
    is_path, says_how_to_read = isinstance(subject, str | os.PathLike), any(x is not None for x in (y, variable, data))
    if is_in_memory(subject) or (says_how_to_read and (is_path or isinstance(subject, list | tuple))):
        subject = read_draws(subject, y, variable, data, name=str(getattr(y, "name", None) or "y"))
    elif says_how_to_read:
        raise InputError(f"y, variable and data go with draws from another program, not a {type(subject).__name__}.")
    elif is_path:
        return opening_of_file(subject, ordered)
    if isinstance(subject, pd.DataFrame | pd.Series):
        table = TableFile(
            table_in_memory(subject.to_frame() if isinstance(subject, pd.Series) else subject), ordered=ordered
        )
        table.dataset()  # so that a table with nothing to model is refused here
        return Opening("your_data", table)
    if isinstance(subject, FrocStudy):
        return Opening("froc", _typed(subject))
    if isinstance(subject, ModelReplicates) and subject.fit:
        link = {SOURCE.key: "new_groups"} if subject.source == "new-group" else {}
        own_seed = None if subject.seed == subject.fit.seed else subject.seed
        return _opening_of_model(replace(_given_fit(subject.fit), replicates_seed=own_seed), ordered, link)
    if isinstance(subject, ModelReplicates) and subject.source == "prior" and not isinstance(subject.model, Froc):
        given = Given(subject.model, request=Request(subject.draws), seed=subject.seed)
        return _opening_of_model(given, ordered, {SOURCE.key: "prior"})
    if isinstance(subject, Replicates):
        return Opening("check", FromPython(subject, ordered))
    if isinstance(subject, Fit | Model):
        return _opening_of_model(_given_fit(subject) if isinstance(subject, Fit) else Given(subject), ordered, {})
    raise InputError(
        "explore takes a fit, a model, replicates, a DataFrame, a FROC study, a file, or draws from ArviZ or "
        f"CmdStanPy, not a {type(subject).__name__}. For arrays, pass Replicates(y, y_rep)."
    )


def _typed(study: FrocStudy) -> TypedStudy:
    return TypedStudy.new(STUDY_TITLE, Draft.of(study), taken=())


def _given_fit(fit: Fit) -> Given:
    return Given(fit.model, fit, fit.request, fit.seed)


def _opening_of_model(given: Given, ordered: bool, link: Link) -> Opening:
    """The FROC page fits its study again, with the same settings as far as its link can hold them."""
    model = given.model
    if not isinstance(model, Froc):
        return Opening("check", FromPython(given, ordered), link)
    link = changed({}, {KIND: model.kind.name, THRESHOLDS: model.thresholds, PER: model.per})
    if given.request:
        settings = {SEED: given.seed, DRAWS: given.request.draws, BUDGET: given.request.budget}
        link = changed(link, {each: value for each, value in settings.items() if each.least <= value <= each.most})
    return Opening("froc", _typed(model.study), link)
