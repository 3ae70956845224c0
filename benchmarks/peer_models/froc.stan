// Shared thresholds, with the same priors as ppc_core.Froc.
data {
  int levels;
  int cells;
  real exposure;
  array[cells, levels + 1] int lesions;  // the misses, then the hits
  array[levels] int false_alarms;        // summed over the cells
}
parameters {
  real first;
  vector<lower=0>[levels - 1] gap;
  vector[cells] mu;
  vector<lower=0>[cells] sigma;
}
model {
  vector[levels] z = cumulative_sum(append_row(first, gap));
  vector[levels + 1] rate = append_row(-log(Phi(z)), 0);
  first ~ normal(0, 3);
  gap ~ lognormal(-0.7, 1);
  mu ~ normal(0, 5);
  sigma ~ lognormal(0.5, 1);
  false_alarms ~ poisson(cells * exposure * (rate[1:levels] - rate[2:]));
  for (cell in 1:cells) {
    vector[levels] below = Phi((z - mu[cell]) / sigma[cell]);
    target += dot_product(to_vector(lesions[cell]), log(append_row(below, 1) - append_row(0, below)));
  }
}
