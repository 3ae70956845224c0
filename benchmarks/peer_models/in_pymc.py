"""The races' models for nutpie. Each takes the arrays of `peers.arrays_of`, inside a `pm.Model`."""

import numpy as np
import pymc as pm


def _linear(data):
    return data["X"] @ pm.Normal("beta", 0, 5, shape=data["k"])


def _effects(sd, count, centred):
    return pm.Normal("effect", 0, sd, shape=count) if centred else sd * pm.Normal("effect", shape=count)


def _normal(data, mean):
    pm.Normal("y", mean, pm.Exponential("sigma", 1), observed=data["y"])


def fev(data):
    _normal(data, _linear(data))


def roaches(data):
    mean = pm.math.exp(_linear(data) + data["offset"])
    pm.NegativeBinomial("y", mean, pm.LogNormal("phi", 0, 2), observed=data["y"])


def radon(data, centred):
    effects = _effects(pm.Exponential("sd", 1), int(data["group"].max()), centred)
    _normal(data, _linear(data) + effects[data["group"] - 1])


def slopes(data, centred):
    shape = int(data["group"].max()), data["k"]
    root, _, _ = pm.LKJCholeskyCov("root", n=data["k"], eta=1, sd_dist=pm.Exponential.dist(1), store_in_trace=False)
    if centred:
        effects = pm.MvNormal("effect", np.zeros(data["k"]), chol=root, shape=shape)
    else:
        effects = pm.Normal("effect", shape=shape) @ root.T
    _normal(data, _linear(data) + (effects[data["group"] - 1] * data["X"]).sum(axis=1))


def ordinal(data):
    start, ordered = np.linspace(-2, 2, int(data["y"].max()) - 1), pm.distributions.transforms.ordered
    cutpoints = pm.StudentT("cutpoints", 3, mu=0, sigma=2.5, shape=len(start), transform=ordered, initval=start)
    latent = data["X"][:, 1:] @ pm.Normal("beta", 0, 5, shape=data["k"] - 1)
    pm.OrderedLogistic("y", latent, cutpoints, compute_p=False, observed=data["y"].astype(int) - 1)


def censored(data):
    """Written out, which is faster than pm.Censored."""
    shape, is_event = pm.LogNormal("shape", 0, 1), np.isin(np.arange(data["n"]) + 1, data["plain"])
    log_hazard = shape * (np.log(data["y"]) - _linear(data) + pm.math.gammaln(1 + 1 / shape))
    pm.Potential("y", (is_event * (pm.math.log(shape) + log_hazard) - pm.math.exp(log_hazard)).sum())


def smooth(data, centred):
    _normal(data, _linear(data) + data["Z"] @ _effects(pm.Exponential("sd", 1 / 3), data["Z"].shape[1], centred))


def zip_(data):
    mean = pm.math.exp(_linear(data) + data["offset"])
    pm.ZeroInflatedPoisson("y", pm.Beta("counted", 1, 1), mean, observed=data["y"])


def zinb(data):
    mean, phi = pm.math.exp(_linear(data) + data["offset"]), pm.LogNormal("phi", 0, 2)
    pm.ZeroInflatedNegativeBinomial("y", pm.Beta("counted", 1, 1), mu=mean, alpha=phi, observed=data["y"])


MODELS = {
    each.__name__.rstrip("_"): each for each in (fev, roaches, radon, slopes, ordinal, censored, smooth, zip_, zinb)
}
