"""The same check as an R script, with brms and bayesplot."""
