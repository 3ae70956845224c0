"""The terms whose sum is a predictor. Each owns some of the sampler's coordinates."""
