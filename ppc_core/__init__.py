"""Posterior predictive checks: model → Fit → Replicates → Check → chart."""

import lazy_loader

# The public names are in __init__.pyi. They load on first use, so that the app's server can start before they do.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
