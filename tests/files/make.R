set.seed(1)
y <- c(3, 1, 4, 1.5, 5, 9)
kinds <- data.frame(
  y = y,
  count = c(1L, NA, 3L, 4L, 5L, 6L),
  flag = c(TRUE, FALSE, NA, TRUE, TRUE, FALSE),
  town = c("Köln", NA, "Oslo", "Oslo", "Köln", "Oslo"),
  grade = factor(c("low", "high", "mid", "low", NA, "high"), c("low", "mid", "high"), ordered = TRUE),
  site = addNA(factor(c("b", "a", NA, "b", "a", "a"), c("b", "a"))),
  day = as.Date("2026-03-01") + c(0:4, NA),
  time = as.POSIXct("2026-03-01 08:30", tz = "America/New_York") + 3600 * 0:5,
  wait = as.difftime(6 * 1:6, units = "hours")
)
kinds$z <- scale(y)
kinds$pair <- cbind(won = 1:6, lost = 6:1)
kinds$parts <- as.list(1:6)
saveRDS(kinds, "kinds.rds")

small <- data.frame(y = y, x = 1:6, row.names = c("ash", "elm", "fir", "gum", "oak", "yew"))
double_it <- eval(parse(text = "function(x) 2 * x", keep.source = TRUE))
attr(attr(double_it, "srcref"), "srcfile")$wd <- "."
save(double_it, small, file = "with_function.RData")
fit <- glm(y ~ x, Gamma, small)
save(fit, small, file = "with_model.RData", compress = "xz")

# Draws in the shapes that rstanarm, coda and rstan give them.
y_rep <- matrix(rnorm(120, rep(y, each = 20), 0.01), 20, dimnames = list(NULL, 1:6))
saveRDS(structure(y_rep, class = c("ppd", "matrix", "array")), "posterior_predict.rds")
named <- cbind(`colnames<-`(y_rep, sprintf("Yp[%d]", 1:6)), mu = 0)
chain <- structure(named, mcpar = c(1, 20, 1), class = "mcmc")
saveRDS(structure(list(chain, chain), class = "mcmc.list"), "mcmc_list.rds")
saveRDS(list(mu = rnorm(20), linpred = 0 * unname(y_rep), y_rep = unname(y_rep)), "extracted.rds")
axes <- list(iterations = NULL, chains = c("chain:1", "chain:2"), parameters = colnames(named))
saveRDS(array(named, c(10, 2, 7), axes), "draws_array.rds")
saveRDS(y, "observed.rds")
write.csv(y_rep, "posterior_predict.csv")
write.table(y_rep, "posterior_predict.txt")
