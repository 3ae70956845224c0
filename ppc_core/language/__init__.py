"""The small R-like language of formulas, statistics and priors. It is parsed here and never run as Python."""
