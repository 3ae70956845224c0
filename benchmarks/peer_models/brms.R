# Rscript brms.R formula family data.csv folder seed ...: for each seed, writes the draws to the folder and prints the
# CPU seconds of warm-up and sampling. The priors and the sampler's settings are brms's own.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(brms))
formula <- bf(as.formula(arguments[1]), family = brmsfamily(arguments[2]))
data <- read.csv(arguments[3])
program <- rstan::stan_model(model_code = make_stancode(formula, data))
given <- make_standata(formula, data)
for (seed in as.integer(arguments[-(1:4)])) {
  seconds <- system.time(fit <- suppressWarnings(rstan::sampling(program, given, seed = seed, cores = 1, refresh = 0)))
  draws <- as.matrix(fit)
  watched <- grepl("^(b|bs|Intercept|sigma|shape|zi|sds?_.*|cor_.*|r_.*|s_.*)(\\[|$)", colnames(draws))
  write.csv(draws[, watched], file.path(arguments[4], paste0(seed, ".csv")), row.names = FALSE)
  cat("\nseconds", seconds[["user.self"]] + seconds[["sys.self"]], "\n")
}
