"""What the server holds for one browser: its data and its models, in memory, for a limited time."""

import secrets
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.limits import MAX_FILE_BYTES, MAX_WORKSPACES_BYTES, WORKSPACE_HOURS
from ppc_core.scenarios.fields import Link
from ppc_core.scenarios.sources import Source
from ppc_core.scenarios.workload import CACHE

MOST_STEPS = 500
MOST_BYTES = 2 * MAX_FILE_BYTES  # beyond this, files that only Back would bring back are dropped
SECONDS_BETWEEN_SWEEPS = 60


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
        self.used = time.monotonic()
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
            self._listed.pop(key, None)

    @property
    def is_empty(self) -> bool:
        with self._lock:
            return not self._steps and not self._listed and not any(self._models.values())

    def forget(self) -> None:
        """Drops the data, the models, and the results computed from the data."""
        with self._lock:
            for token in list(self._steps):
                self._drop(token)
            for digest in (digest for source in self._listed.values() for digest in source.digests):
                CACHE.discard(digest)
            self.recent = {}
            self._latest.clear()
            self._listed.clear()
            self._models.clear()

    def size(self) -> int:
        with self._lock:
            return self._size()

    def _size(self) -> int:
        sources = [*(step.source for step in self._steps.values()), *self._listed.values()]
        files = {id(file): file for source in sources for file in source.files}
        return sum(len(file.content) for file in files.values())

    def _make_room(self) -> None:
        latest = set(self._latest.values())
        in_use = {id(file) for token in latest for file in self._steps[token].source.files}
        for token in [token for token in self._steps if token not in latest]:
            frees_bytes = any(id(file) not in in_use for file in self._steps[token].source.files)
            if len(self._steps) > MOST_STEPS or (frees_bytes and self._size() > MOST_BYTES):
                self._drop(token)

    def _drop(self, token: str) -> None:
        digests = set(self._steps.pop(token).source.digests)
        for step in reversed(self._steps.values()):
            digests -= set(step.source.digests)
            if not digests:
                return
        for digest in digests:
            CACHE.discard(digest)


class Workspaces:
    """Each browser's workspace, under a secret that only that browser knows."""

    def __init__(self, seconds: float = WORKSPACE_HOURS * 3600) -> None:
        self.seconds = seconds
        self._by_secret: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def of(self, secret: str) -> Workspace:
        with self._lock:
            workspace = self._by_secret.setdefault(secret, Workspace())
            workspace.used = time.monotonic()
            return workspace

    def require_room(self, size: int) -> None:
        """A full server refuses a new file rather than drop someone's work."""
        with self._lock:
            workspaces = list(self._by_secret.values())
        if sum(each.size() for each in workspaces) + size > MAX_WORKSPACES_BYTES:
            raise InputError(
                f"The server's {MAX_WORKSPACES_BYTES // 10**6:,} MB for uploads are taken. Use “Forget my data” to "
                "free yours, or try a smaller file."
            )

    def sweep(self) -> None:
        with self._lock:
            idle = [secret for secret, each in self._by_secret.items() if time.monotonic() - each.used > self.seconds]
            expired = [self._by_secret.pop(secret) for secret in idle]
        for workspace in expired:
            workspace.forget()

    def keep_sweeping(self) -> None:
        """For a thread of its own, so that data leave on time even when nobody visits."""
        while True:
            time.sleep(SECONDS_BETWEEN_SWEEPS)
            self.sweep()
