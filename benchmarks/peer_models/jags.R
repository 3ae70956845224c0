# Rscript jags.R model data.R draws.csv seed: prints the CPU seconds of warm-up and sampling.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(rjags))
load.module("glm", quiet = TRUE)
data <- dget(arguments[2])
seeds <- lapply(1:4, function(chain) list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 4 * as.integer(arguments[4]) + chain))
model <- suppressWarnings(jags.model(arguments[1], data, seeds, n.chains = 4, n.adapt = 0, quiet = TRUE))
watched <- intersect(c("beta", "tau", "phi", "effect", "precision"), variable.names(model))
seconds <- system.time({
  adapt(model, 250, end.adaptation = TRUE, progress.bar = "none")
  draws <- coda.samples(model, watched, 1000, progress.bar = "none")
})
write.csv(as.matrix(draws), arguments[3], row.names = FALSE)
cat(seconds[["user.self"]] + seconds[["sys.self"]])
