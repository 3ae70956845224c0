"""Special functions that are needed for every row at every step, where SciPy's take most of a fit's time."""

import numpy as np
from scipy.special import bernoulli, digamma, gammaln, log_ndtr

from ppc_core.arrays import Array
from ppc_core.models.links import LOG_ROOT_TWO_PI

FEW_VALUES = 2500  # SciPy's two calls cost less than fifty of NumPy's
MOST_FACTORS, LARGEST = 30, 1e9  # a product of so many, each below that, is finite
_ORDERS = np.arange(2, 14, 2)
_OF_DIGAMMA = bernoulli(12)[_ORDERS] / _ORDERS
_OF_LOG_GAMMA = _OF_DIGAMMA / (_ORDERS - 1)


def log_gamma(x: Array) -> tuple[Array, Array]:
    """log Γ(x) and its derivative, for x above 0, within 1e-12 and 1e-9.

    By Stirling's series at x + 6, and Γ(x + 6) = x (x + 1) … (x + 5) Γ(x). Arithmetic in place takes half the time.
    """
    if x.size < FEW_VALUES or not x.max() < LARGEST:
        return gammaln(x), digamma(x)
    shifted = x + 6
    log_shifted, inverse = np.log(shifted), 1 / shifted
    square = inverse * inverse
    value = _power_series(_OF_LOG_GAMMA, square)
    value *= shifted  # the series is in odd powers
    value -= shifted
    shifted -= 0.5
    shifted *= log_shifted
    value += shifted
    value += LOG_ROOT_TWO_PI
    slope = log_shifted
    slope -= _power_series(_OF_DIGAMMA[:4], square)
    inverse *= 0.5
    slope -= inverse
    # The factors pair up as u (u + 4) (u + 6), where u = x (x + 5).
    u = x + 5
    by_x = u + x
    u *= x
    by_x *= _power_series((20, 3), u) + 24
    product = _power_series((24, 10, 1), u)
    by_x /= product
    slope -= by_x
    value -= np.log(product, out=product)
    return value, slope


def log_rising(x: Array, count: Array) -> tuple[Array, Array]:
    """log Γ(x + count) − log Γ(x) and its derivative in x. For small whole counts, that is the log of a product."""
    least, most = count.min(), count.max()
    if x.size < FEW_VALUES or most > MOST_FACTORS or not x.max() < LARGEST:
        (high, by_high), (low, by_low) = log_gamma(x + count), log_gamma(x)
        return high - low, by_high - by_low
    shape = np.broadcast_shapes(x.shape, count.shape)
    product, slope, factor = np.ones(shape), np.zeros(shape), np.empty(shape)
    for step in range(int(most)):
        if step < least:
            np.add(x, step, out=factor)
            slope *= factor
            slope += product
        else:  # rows that have had all their factors get a 1
            goes_on = (count > step).astype(float)
            np.multiply(x, goes_on, out=factor)
            factor += 1 + (step - 1) * goes_on
            slope *= factor
            slope += product * goes_on
        product *= factor
    slope /= product
    return np.log(product, out=product), slope


def log_one_plus_exp(x: Array) -> tuple[Array, Array]:
    """With its derivative, the logistic function."""
    lesser = np.exp(-np.abs(x))
    value = np.log1p(lesser)
    value += np.maximum(x, 0)
    return value, np.exp(x - value)


def log_normal_cdf(x: Array) -> tuple[Array, Array]:
    """With its derivative."""
    value = log_ndtr(x)
    return value, np.exp(-0.5 * x * x - LOG_ROOT_TWO_PI - value)


def _power_series(coefficients: Array | tuple[int, ...], x: Array) -> Array:
    """With coefficients for x, x², …, by Horner's rule."""
    total = coefficients[-1] * x
    for coefficient in coefficients[-2::-1]:
        total += coefficient
        total *= x
    return total
