#!/usr/bin/env bash
# Writes the files in this folder with the real programs. Needs Rscript, jags, and CmdStan in $CMDSTAN.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
LC_ALL=C.UTF-8 Rscript make.R

cd "$(mktemp -d)"
cp "$here"/model.* .
echo 'Y <- structure(c(3, 1, 4, 1.5, 5, 9), .Dim = c(2, 3))' >data.R
echo '".RNG.name" <- "base::Mersenne-Twister" ".RNG.seed" <- 1' >seed1.R
echo '".RNG.name" <- "base::Mersenne-Twister" ".RNG.seed" <- 2' >seed2.R
printf '%s\n' 'model in "model.jags"' 'data in "data.R"' 'compile, nchains(2)' 'parameters in "seed1.R", chain(1)' \
  'parameters in "seed2.R", chain(2)' initialize 'monitor mu' 'monitor Yp' 'update 10' 'coda *' exit >script
jags script

echo '{"y": [3, 1, 4, 1.5, 5, 9]}' >data.json
make -C "$CMDSTAN" "$PWD/model"
run() { ./model "${@:2}" data file=data.json random seed=1 output file="stan_$1.csv"; }
run chain1 sample num_warmup=20 num_samples=10 id=1
run chain2 sample num_warmup=20 num_samples=10 save_warmup=1 id=2
run unadapted sample num_warmup=20 num_samples=10 save_warmup=1 thin=3 adapt engaged=0
run advi variational output_samples=10
run pathfinder pathfinder num_paths=1 num_draws=10
run optimum optimize
run generated generate_quantities fitted_params=stan_chain1.csv
cp CODA*.txt stan_*.csv "$here"
