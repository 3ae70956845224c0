"""What the server holds for one browser: its data and its models, in memory, for a limited time."""

import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.limits import (
    LARGE_UPLOAD_BYTES,
    LARGE_UPLOAD_MINUTES,
    MAX_FILE_BYTES,
    MAX_WORKSPACES_BYTES,
    WORKSPACE_HOURS,
)
from ppc_core.scenarios.fields import Link
from ppc_core.scenarios.memory import release_memory
from ppc_core.scenarios.sources import Source
from ppc_core.scenarios.workload import CACHE

MOST_STEPS = 500
MOST_BYTES = 2 * MAX_FILE_BYTES  # beyond this, files that only Back would bring back are dropped
SECONDS_BETWEEN_SWEEPS = 10
SECONDS_TO_RETURN = 30  # more than a reload takes; a visitor with no tab for longer has left
IDLE_SECONDS = 600  # without a click; then a full server drops a visitor's results, which it can compute again


@dataclass(frozen=True)
class Step:
    """The part of a screen that its link must not show. A link names it by a random token, so Back can return to it."""

    source: Source
    values: Link = field(default_factory=dict)


# The data that the server was started on, by their secret keys. A visitor's first action copies the step.
HANDED_OVER: dict[str, Step] = {}


class Workspace:
    """Only the visitor's actions change it. Several tabs may share it."""

    def __init__(self) -> None:
        self.used = self.seen = time.monotonic()  # its last click, and when it last had a tab open
        self.tabs: set[str] = set()
        self.recent: Link = {}  # where its last tab stood, for the menu of a tab that is opened or reloaded
        self._steps: OrderedDict[str, Step] = OrderedDict()
        self._latest: dict[type[Source], str] = {}
        self._models: dict[str, dict[str, ModelChoice]] = {}
        self._listed: dict[str, Source] = {}  # those that stay in a menu beside the last in use
        self._lock = threading.Lock()  # never held while computing

    def step(self, token: str) -> Step | None:
        with self._lock:
            if token in self._steps:
                self._steps.move_to_end(token)
            return self._steps.get(token) or HANDED_OVER.get(token)

    def latest(self) -> dict[type[Source], str]:
        """For each kind of source, the token of the step that was last in use."""
        with self._lock:
            return dict(self._latest)

    def record(self, step: Step) -> str:
        with self._lock:
            token = next((token for token, old in self._steps.items() if old == step), secrets.token_hex(5))
            self._steps[token], self._latest[type(step.source)] = step, token
            self._steps.move_to_end(token)
            self._make_room()
            return token

    def models(self, data: str) -> dict[str, ModelChoice]:
        with self._lock:
            return dict(self._models.get(data, {}))

    def keep(self, data: str, choice: ModelChoice) -> None:
        with self._lock:
            self._models.setdefault(data, {})[choice.key] = choice

    def remove(self, data: str, key: str) -> None:
        with self._lock:
            self._models.get(data, {}).pop(key, None)

    def listed(self) -> dict[str, Source]:
        with self._lock:
            return dict(self._listed)

    def enlist(self, key: str, source: Source) -> None:
        with self._lock:
            self._listed[key] = source

    def unlist(self, key: str) -> None:
        with self._lock:
            if source := self._listed.pop(key, None):
                self._discard_results(source)

    def require_room_to_list(self, source: Source) -> None:
        """Listed files are never dropped to make room, so one too many is refused."""
        others = [each for each in self.listed().values() if each.digests != source.digests]
        if source.files and _bytes_of([*others, source]) > MOST_BYTES:
            raise InputError(
                f"Your studies would take more than the limit of {MOST_BYTES // 10**6:,} MB. Remove one from the "
                "Study menu first."
            )

    @property
    def is_empty(self) -> bool:
        with self._lock:
            return not self._steps and not self._listed and not any(self._models.values())

    def forget(self) -> None:
        """Drops the data, the models, and the results computed from the data."""
        self._keep_only(lambda source: False)
        with self._lock:
            self.recent = {}
            self._models.clear()

    def drop_files(self) -> None:
        """The models and typed studies stay."""
        self._keep_only(lambda source: not source.files)

    def _keep_only(self, stays: Callable[[Source], bool]) -> None:
        with self._lock:
            dropped = {digest for source in self._sources() if not stays(source) for digest in source.digests}
            self._steps = OrderedDict((token, step) for token, step in self._steps.items() if stays(step.source))
            self._latest = {kind: token for kind, token in self._latest.items() if token in self._steps}
            self._listed = {key: source for key, source in self._listed.items() if stays(source)}
        for digest in dropped:
            CACHE.discard(digest)

    def sources(self) -> list[Source]:
        with self._lock:
            return self._sources()

    def size(self) -> int:
        return _bytes_of(self.sources())

    def _sources(self) -> list[Source]:
        return [*(step.source for step in self._steps.values()), *self._listed.values()]

    def _make_room(self) -> None:
        latest = set(self._latest.values())
        kept = [*(self._steps[token].source for token in latest), *self._listed.values()]
        in_use = {id(file) for source in kept for file in source.files}
        for token in [token for token in self._steps if token not in latest]:
            frees_bytes = any(id(file) not in in_use for file in self._steps[token].source.files)
            if len(self._steps) > MOST_STEPS or (frees_bytes and _bytes_of(self._sources()) > MOST_BYTES):
                self._discard_results(self._steps.pop(token).source)

    def _discard_results(self, dropped: Source) -> None:
        """Unless another source here has the same data."""
        digests = set(dropped.digests)
        for source in reversed(self._sources()):
            digests -= set(source.digests)
            if not digests:
                return
        for digest in digests:
            CACHE.discard(digest)


def _bytes_of(sources: Iterable[Source]) -> int:
    files = {id(file): file for source in sources for file in source.files}
    return sum(len(file.content) for file in files.values())


class Workspaces:
    """Each browser's workspace, under a secret that only that browser knows. `is_open` tells whether a tab is."""

    def __init__(self, seconds: float = WORKSPACE_HOURS * 3600, is_open: Callable[[str], bool] = bool) -> None:
        self.seconds, self.is_open = seconds, is_open
        self._by_secret: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def of(self, secret: str, tab: str = "") -> Workspace:
        with self._lock:
            workspace = self._by_secret.setdefault(secret, Workspace())
            workspace.used = workspace.seen = time.monotonic()
            workspace.tabs = workspace.tabs | {tab}  # a new set, since a sweep may be going through the old one
            return workspace

    def size(self) -> int:
        """Of all files, and the tables and draws read from them."""
        return self._files_size() + CACHE.readings_size

    def require_room(self, size: int) -> None:
        """A full server frees what visitors who left had uploaded. It refuses a file rather than drop others' work."""
        present, left = self._present_and_left()
        if CACHE.readings_size + size > CACHE.readings_capacity:
            _keep_readings_of(each for each in present if time.monotonic() - each.used < IDLE_SECONDS)
        needed = size + sum(each.size() for each in present)
        if needed > MAX_WORKSPACES_BYTES or CACHE.readings_size + size > CACHE.readings_capacity:
            raise InputError(
                "The server's memory for uploads is taken. Use “Forget my data” to free yours, or try a smaller "
                "file, or try again when others have left."
            )
        for workspace in sorted(left, key=Workspace.size, reverse=True):
            if self._files_size() + size > MAX_WORKSPACES_BYTES:
                workspace.drop_files()

    def sweep(self) -> None:
        with self._lock:
            idle = [secret for secret, each in self._by_secret.items() if time.monotonic() - each.used > self.seconds]
            expired = [self._by_secret.pop(secret) for secret in idle]
        for workspace in expired:
            workspace.forget()
        present, left = self._present_and_left()
        _keep_readings_of(present)
        for workspace in left:
            if time.monotonic() - workspace.seen > LARGE_UPLOAD_MINUTES * 60 and workspace.size() > LARGE_UPLOAD_BYTES:
                workspace.drop_files()

    def keep_sweeping(self) -> None:
        """For a thread of its own, so that data leave on time even when nobody visits."""
        sizes = [0]
        while True:
            time.sleep(SECONDS_BETWEEN_SWEEPS)
            self.sweep()
            sizes = [*sizes[-2:], self.size()]
            # Once more after a change, since a page that was still being drawn held on to its data.
            if max(sizes) - min(sizes) > LARGE_UPLOAD_BYTES:
                release_memory()

    def _all(self) -> list[Workspace]:
        with self._lock:
            return list(self._by_secret.values())

    def _files_size(self) -> int:
        return sum(each.size() for each in self._all())

    def _present_and_left(self) -> tuple[list[Workspace], list[Workspace]]:
        present, left, now = [], [], time.monotonic()
        for workspace in self._all():
            if any(map(self.is_open, workspace.tabs)):
                workspace.seen = now
            if now - workspace.seen > SECONDS_TO_RETURN:
                left.append(workspace)
            else:
                present.append(workspace)
        return present, left


def _keep_readings_of(workspaces: Iterable[Workspace]) -> None:
    """Others are read again when they are wanted."""
    sources = [source for each in workspaces for source in each.sources()]
    sources += [step.source for step in HANDED_OVER.values()]
    CACHE.keep_readings_of({digest for source in sources for digest in source.digests})
