"""Markov chain Monte Carlo through emcee. Nothing here knows a model: it sees a density and a starting point."""
