"""Independent truth that several test files share."""

import numpy as np
from scipy import stats


def assert_gradient_matches(target, seed=0, tolerance=2e-5, spread=0.3):
    position = target.start[:, None] + spread * np.random.default_rng(seed).normal(
        size=(len(target.start), 3, target.start.shape[1])
    )
    _, gradient = target.density(position)
    for at, step in enumerate(1e-6 * np.eye(position.shape[-1])):
        slope = (target.density(position + step)[0] - target.density(position - step)[0]) / 2e-6
        np.testing.assert_allclose(gradient[..., at], slope, rtol=tolerance, atol=tolerance, equal_nan=False)


def conjugate_replicates(y, draws, rng):
    """Exact posterior predictive data sets of a normal model, flat in the mean and in log sigma."""
    n = len(y)
    sigma = np.sqrt((n - 1) * y.var(ddof=1) / rng.chisquare(n - 1, (draws, 1)))
    return rng.normal(rng.normal(y.mean(), sigma / np.sqrt(n)), sigma, (draws, n))


FLAT = {"coefficients": "normal(0, 1e5)", "precision": "gamma(1e-8, 1e-8)"}


class HalfT:
    def __init__(self, df, scale):
        self.whole = stats.t(df, 0, scale)

    def pdf(self, values):
        return 2 * self.whole.pdf(values) * (values >= 0)

    def logpdf(self, values):
        return np.log(self.pdf(values))

    def cdf(self, values):
        return 2 * self.whole.cdf(values) - 1

    def ppf(self, shares):
        return self.whole.ppf((1 + np.array(shares)) / 2)


PRIORS = {
    "normal": stats.norm,
    "student_t": stats.t,
    "cauchy": stats.cauchy,
    "exponential": lambda rate: stats.expon(scale=1 / rate),
    "gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "inv_gamma": lambda shape, scale: stats.invgamma(shape, scale=scale),
    "lognormal": lambda mean, sd: stats.lognorm(sd, scale=np.exp(mean)),
    "half_normal": lambda scale: stats.halfnorm(scale=scale),
    "half_t": HalfT,
    "half_cauchy": lambda scale: stats.halfcauchy(scale=scale),
    "beta": stats.beta,
    "uniform": lambda lower, upper: stats.uniform(lower, upper - lower),
}
