"""Checks: statistics of replicated data against those of the observed data."""
