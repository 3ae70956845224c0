"""Starting the app on someone's own data, from the command line or from Python."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin

from ppc_core.errors import InputError, listing
from ppc_core.readers.draws import is_netcdf
from ppc_core.readers.files import TABLE_FILES, File
from ppc_core.scenarios.fields import Link
from ppc_core.scenarios.sources import DrawFiles, Source, TableFile
from ppc_core.scenarios.study_sources import StudyFile
from ppc_core.scenarios.visit import address
from ppc_core.scenarios.workspace import HANDED_OVER, Step

KEY_BYTES = 16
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


def opening_of_file(path: str | os.PathLike[str]) -> Opening:
    """A file that needs a choice, such as its header row, opens on the page that offers it."""
    file = File.open(path)
    if is_netcdf(file):
        draws = DrawFiles((file,))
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
    return Opening("your_data", TableFile(file))
