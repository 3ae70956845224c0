"""What the pages share: navigation, state, controls and views."""

from ppc_core.serving.warming import wait_for_imports

wait_for_imports()
