"""When a class is at work, the other cores take over the work behind a new overview."""

import threading
import time

from ppc_core.scenarios.regression import LARGE_N, Scenario
from ppc_core.scenarios.workers import Workers
from ppc_core.scenarios.workload import shared

CROWD, RECENT_SECONDS = 8, 15  # so many browsers, which clicked within this time
WORKERS = Workers()


class Attendance:
    def __init__(self) -> None:
        self._seen: dict[str, float] = {}
        self._lock = threading.Lock()

    def count_with(self, browser: str) -> int:
        now = time.monotonic()
        with self._lock:
            self._seen = {each: at for each, at in self._seen.items() if now - at < RECENT_SECONDS} | {browser: now}
            return len(self._seen)


ATTENDANCE = Attendance()


def spread_the_load(scenario: Scenario, browser: str) -> None:
    """Alone, a visitor is better off without: the server shows the first chart before it has done the rest."""
    dataset = scenario.dataset
    is_quick_to_send = bool(dataset.shelf) and (dataset.table is None or len(dataset.table) <= LARGE_N)
    if ATTENDANCE.count_with(browser) >= CROWD and is_quick_to_send and not scenario.has_overview:
        _offer(scenario)


@shared
def _offer(scenario: Scenario) -> bool:
    """Shared, so that those who open one link together wait for one worker."""
    return WORKERS.offer(scenario.prepare_overview)
