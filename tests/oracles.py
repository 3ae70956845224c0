"""Independent truth that several test files share."""

import numpy as np


def assert_gradient_matches(target, seed=0):
    position = target.start[:, None] + 0.3 * np.random.default_rng(seed).normal(
        size=(len(target.start), 3, target.start.shape[1])
    )
    _, gradient = target.density(position)
    for at, step in enumerate(1e-6 * np.eye(position.shape[-1])):
        slope = (target.density(position + step)[0] - target.density(position - step)[0]) / 2e-6
        np.testing.assert_allclose(gradient[..., at], slope, rtol=2e-5, atol=2e-5, equal_nan=False)


def conjugate_replicates(y, draws, rng):
    """Exact posterior predictive data sets of a normal model, flat in the mean and in log sigma."""
    n = len(y)
    sigma = np.sqrt((n - 1) * y.var(ddof=1) / rng.chisquare(n - 1, (draws, 1)))
    return rng.normal(rng.normal(y.mean(), sigma / np.sqrt(n)), sigma, (draws, n))


FLAT = {"coefficients": "normal(0, 1e5)", "precision": "gamma(1e-8, 1e-8)"}
