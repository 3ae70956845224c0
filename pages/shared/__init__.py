"""What the pages share: navigation, state, controls and views."""

# The launcher may still be importing it. Waiting here, before any of its submodules, avoids an import deadlock.
import ppc_core  # noqa: F401
