// Each replicate lies within about 0.03 of its observation, so a test can tell whether the two are paired rightly.
data {
  vector[6] y;
}
parameters {
  real mu;
}
model {
  y ~ normal(mu, 1);
}
generated quantities {
  vector[6] linpred = rep_vector(mu, 6);
  array[6] real y_ppc = normal_rng(y, 0.01);
  matrix[2, 3] grid = to_matrix(to_vector(y_ppc), 2, 3);
}
