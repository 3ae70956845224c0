"""While the browser loads Streamlit, the server loads the libraries and works out the first screen."""

import gc
import threading

from threadpoolctl import threadpool_limits

_importing = threading.Lock()


def warm_up(for_a_class: bool) -> None:
    with _importing:
        gc.disable()  # the libraries make a great many objects, and no garbage
        try:
            from ppc_core.plots import for_check
            from ppc_core.scenarios.crowd import WORKERS
            from ppc_core.scenarios.visit import Visit
            from ppc_core.scenarios.workspace import Workspace
        finally:
            gc.enable()
        threadpool_limits(1)  # as the pages do. If they did it during the fit below, its end would undo that
    visit = Visit(Workspace())
    visit.arrive("check", {})
    scenario = visit.scenario()
    for_check(scenario.check()).figure(scenario.check()).spec()
    scenario.prepare_overview()
    if for_a_class:
        WORKERS.start()


def wait_for_imports() -> None:
    """Two threads that import the same libraries at once can each be handed half a module."""
    with _importing:
        pass
