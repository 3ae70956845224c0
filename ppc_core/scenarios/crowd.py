"""When a class is at work, the other cores take over the work behind a new overview."""

import threading
import time
from dataclasses import replace

from ppc_core.scenarios.regression import LARGE_N, Scenario
from ppc_core.scenarios.workers import Workers
from ppc_core.scenarios.workload import shared

# Of browsers that have clicked recently. Workers take seconds to start, so they do before they are needed.
GATHERING, CROWD = 4, 8
RECENT_SECONDS = 15
WORKERS = Workers()


class Attendance:
    def __init__(self) -> None:
        self._seen: dict[str, float] = {}
        self._lock = threading.Lock()

    def note(self, browser: str) -> None:
        now = time.monotonic()
        with self._lock:
            self._seen = {each: at for each, at in self._seen.items() if now - at < RECENT_SECONDS} | {browser: now}

    def __len__(self) -> int:
        return len(self._seen)


ATTENDANCE = Attendance()


def spread_the_load(scenario: Scenario, browser: str) -> None:
    ATTENDANCE.note(browser)
    if len(ATTENDANCE) >= GATHERING:
        WORKERS.start()
    dataset = scenario.dataset
    is_quick_to_send = bool(dataset.shelf) and (dataset.table is None or len(dataset.table) <= LARGE_N)
    if is_quick_to_send and not scenario.is_fitted_already:
        _delegate_in_a_crowd(replace(scenario, stat=""))


@shared
def _delegate_in_a_crowd(scenario: Scenario) -> None:
    """Shared, so that of those who open one link together, the first decides for all.

    A few visitors are better off without a worker: the server shows the first chart before it has done the rest.
    """
    if len(ATTENDANCE) >= CROWD and WORKERS.are_ready:
        WORKERS.do(scenario.prepare_overview)
