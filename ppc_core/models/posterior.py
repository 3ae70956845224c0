"""A regression's log posterior in the sampler's coordinates."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.limits import MAX_PARAMETERS
from ppc_core.models.linear import Likelihood
from ppc_core.models.model import Parameters
from ppc_core.models.predictor import Predictor
from ppc_core.models.terms.term import Term
from ppc_core.sampling.target import Density


class Coordinates:
    """A position holds each predictor's coefficients, and then each one's effects. `places` says where."""

    def __init__(self, predictors: Sequence[Predictor]) -> None:
        self.predictors = predictors
        self.terms: list[Term] = [predictor.coefficients for predictor in predictors if predictor.coefficients]
        self.terms += [term for predictor in predictors for term in predictor.effects]
        self.size = sum(term.size for term in self.terms)
        require_size(self.size)
        self.places = dict(zip(self.terms, _slices([term.size for term in self.terms]), strict=True))

    def start(self) -> Array:
        return np.concatenate([term.start() for term in self.terms])

    def parameters(self, positions: Array) -> Parameters:
        """For positions (draw, dimension)."""
        return in_order([term.parameters(positions[:, place]) for term, place in self.places.items()])

    def density(self, likelihood: Likelihood, with_priors: bool = True) -> Density:
        """Without priors, it suits only models that have no effects."""
        members = [[(term, self.places[term]) for term in predictor.terms] for predictor in self.predictors]

        def density(position: Array) -> tuple[Array, Array]:
            evaluated = [[term.evaluate(position[..., place]) for term, place in own] for own in members]
            log_density, slopes = likelihood([_joined([each.weights for each in own], position) for own in evaluated])
            gradient = np.empty(position.shape)
            for own, evaluations, slope in zip(members, evaluated, slopes, strict=True):
                end = 0
                for (_, place), (weights, log_prior, pull_back) in zip(own, evaluations, strict=True):
                    start, end = end, end + weights.shape[-1]
                    if with_priors:
                        log_density, gradient[..., place] = log_density + log_prior, pull_back(slope[..., start:end])
                    else:
                        gradient[..., place] = slope[..., start:end]
            return log_density, gradient

        return density


def require_size(parameters: int) -> None:
    if parameters > MAX_PARAMETERS:
        raise InputError(f"The model has {parameters:,} parameters; the limit is {MAX_PARAMETERS:,}. Merge groups.")


def in_order(parts: Sequence[Parameters]) -> Parameters:
    """Single numbers first, and then those with a value for each group."""
    return dict(sorted((item for part in parts for item in part.items()), key=lambda item: item[1].ndim))


def _slices(sizes: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def _joined(weights: list[Array], position: Array) -> Array:
    if len(weights) == 1:
        return weights[0]
    return np.concatenate([position[..., :0], *weights], axis=-1)
