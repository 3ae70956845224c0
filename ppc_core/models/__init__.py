"""Models: each turns data into a density for the sampler, and parameters into new data."""
