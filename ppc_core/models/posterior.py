"""A regression's log posterior in the sampler's coordinates."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.limits import MAX_PARAMETERS
from ppc_core.models.bounds import Bound, Bounds
from ppc_core.models.linear import Likelihood
from ppc_core.models.model import Parameters
from ppc_core.models.predictor import Predictor
from ppc_core.models.terms.coefficients import joint_prior
from ppc_core.models.terms.term import Term
from ppc_core.models.terms.varying import Evaluation
from ppc_core.sampling.target import Density

ORDERING_ROUNDS = 20


class Coordinates:
    """A position holds each predictor's coefficients, and then each one's effects. `places` says where."""

    def __init__(self, predictors: Sequence[Predictor], ordered: Sequence[str] = (), with_priors: bool = True) -> None:
        """The parameters in `ordered` must rise. Without priors, it suits only models that have no effects."""
        self.predictors, self.with_priors = predictors, with_priors
        self.terms: list[Term] = [predictor.coefficients for predictor in predictors if predictor.coefficients]
        self.terms += [term for predictor in predictors for term in predictor.effects]
        self.size = sum(term.size for term in self.terms)
        require_size(self.size)
        self.places = dict(zip(self.terms, _slices([term.size for term in self.terms]), strict=True))
        self.rough = np.concatenate([term.start() for term in self.terms])
        self.ordered = [predictor for predictor in predictors if predictor.parameter.name in ordered]
        bounds = [self._rise(*pair) for pair in pairwise(self.ordered)]
        if with_priors:
            bounds += [
                each._replace(direction=self._placed(term, each.direction))
                for term in self.terms
                for each in term.bounds()
            ]
        self.bounds = Bounds(bounds, self.rough) if bounds else None

    def _placed(self, term: Term, values: Array) -> Array:
        placed = np.zeros(self.size)
        placed[self.places[term]] = values
        return placed

    def _rise(self, first: Predictor, second: Predictor) -> Bound:
        """That the second lies above the first, at the predictors' means."""
        shift, direction = 0.0, np.zeros(self.size)
        for sign, term in ((-1, first.coefficients), (1, second.coefficients)):
            assert term
            at_means = term.linear(term.design.values.mean(axis=0, keepdims=True))
            shift, direction = (
                shift + sign * at_means.base[0],
                direction + sign * self._placed(term, at_means.matrix[0]),
            )
        return Bound(shift, direction, 0, np.inf)

    def position(self, coordinates: Array) -> Array:
        """The sampler's position at these coordinates of the terms, or near them if they lie out of bounds."""
        return self.bounds.position(coordinates) if self.bounds else coordinates

    def parameters(self, positions: Array) -> Parameters:
        """For positions (draw, dimension)."""
        coordinates = self.bounds.coordinates(positions) if self.bounds else positions
        return in_order([term.parameters(coordinates[:, place]) for term, place in self.places.items()])

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        """Draws that are out of order are drawn again. Any that stay so are sorted, which is exact for like priors."""
        parameters = in_order([term.draw_prior(draws, rng) for term in self.terms])
        terms = [predictor.coefficients for predictor in self.ordered if predictor.coefficients]
        for _ in range(ORDERING_ROUNDS if terms else 0):
            centres = np.hstack(
                [term.contribution(parameters, term.design.values.mean(axis=0)[None]) for term in terms]
            )
            wrong = np.flatnonzero((np.diff(centres) <= 0).any(axis=1))
            for name, values in in_order([term.draw_prior(len(wrong), rng) for term in terms]).items():
                parameters[name][wrong] = values
        if terms and all(term.size == 1 for term in terms):
            names = [term.names[0] for term in terms]
            parameters |= dict(zip(names, np.sort([parameters[name] for name in names], axis=0), strict=True))
        return parameters

    def density(self, likelihood: Likelihood) -> Density:
        places, coefficients = self.places, [each.coefficients for each in self.predictors if each.coefficients]
        prior, leading = joint_prior(coefficients), slice(sum(term.size for term in coefficients))
        # Coefficients are their own weights, and come first among a predictor's.
        members = [
            (places[each.coefficients] if each.coefficients else slice(0, 0), each.effects) for each in self.predictors
        ]

        def density(position: Array) -> tuple[Array, Array]:
            evaluated = {term: term.evaluate(position[..., places[term]]) for _, effects in members for term in effects}
            weights = [_joined(position[..., own], [evaluated[term] for term in effects]) for own, effects in members]
            log_density, slopes = likelihood(weights)
            gradient = np.empty(position.shape)
            for (own, effects), slope in zip(members, slopes, strict=True):
                end = own.stop - own.start
                gradient[..., own] = slope[..., :end]
                for term in effects:
                    of_term, log_prior, pull_back = evaluated[term]
                    start, end = end, end + of_term.shape[-1]
                    log_density, gradient[..., places[term]] = log_density + log_prior, pull_back(slope[..., start:end])
            if self.with_priors:
                log_prior, by_prior = prior(position[..., leading])
                log_density = log_density + log_prior
                gradient[..., leading] += by_prior
            return log_density, gradient

        return self.bounds.density(density) if self.bounds else density


def require_size(parameters: int) -> None:
    if parameters > MAX_PARAMETERS:
        raise InputError(f"The model has {parameters:,} parameters; the limit is {MAX_PARAMETERS:,}. Merge groups.")


def in_order(parts: Sequence[Parameters]) -> Parameters:
    """Single numbers first, and then those with a value for each group."""
    return dict(sorted((item for part in parts for item in part.items()), key=lambda item: item[1].ndim))


def _slices(sizes: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def _joined(coefficients: Array, effects: Sequence[Evaluation]) -> Array:
    return np.concatenate([coefficients, *(each.weights for each in effects)], axis=-1) if effects else coefficients
