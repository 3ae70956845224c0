"""When a run counts as converged."""

from dataclasses import dataclass

from ppc_core.arrays import Array

MOST_DIVERGENT = 0.01
FAR_FROM_CONVERGED = 1.1  # R-hat


@dataclass(frozen=True)
class ConvergenceCriteria:
    """How a run is laid out and when it counts as converged."""

    walkers: int
    least_iterations: int
    ess: float
    rhat: float


FULL = ConvergenceCriteria(walkers=40, least_iterations=25, ess=400, rhat=1.01)
ROUGH = ConvergenceCriteria(
    walkers=8, least_iterations=25, ess=80, rhat=1.05
)  # for one p-value among hundreds of refits


@dataclass(frozen=True)
class Diagnostics:
    """`rhat`, `ess_bulk` and `ess_tail` have an entry for each scalar parameter, as in `Fit.summary()`."""

    rhat: Array
    ess_bulk: Array
    ess_tail: Array
    acceptance: float
    divergences: int
    steps: int
    criteria: ConvergenceCriteria
    stuck_walkers: int = 0
    unvisited: float = 0.0  # the weight of the modes that were found but not sampled

    @property
    def max_rhat(self) -> float:
        return float(self.rhat.max())

    @property
    def min_ess(self) -> float:
        return float(self.ess_bulk.min())

    @property
    def min_tail_ess(self) -> float:
        return float(self.ess_tail.min())

    @property
    def diverging(self) -> bool:
        return self.divergences > MOST_DIVERGENT * self.steps

    @property
    def needs_tuning(self) -> bool:
        """Whether more of the same would not do."""
        return self.max_rhat > FAR_FROM_CONVERGED or self.diverging or self.stuck_walkers > 0

    @property
    def problems(self) -> list[str]:
        ess, criteria = min(self.min_ess, self.min_tail_ess), self.criteria
        tests = {
            f"R-hat is {self.max_rhat:.3f}, above {criteria.rhat}": self.max_rhat <= criteria.rhat,
            f"the effective sample size is {ess:.0f}, below {criteria.ess:.0f}": ess >= criteria.ess,
            f"{self.divergences:,} of {self.steps:,} steps diverged": not self.diverging,
            f"walkers are stuck ({self.stuck_walkers})": not self.stuck_walkers,
            f"no walker visited a mode that holds about {self.unvisited:.0%} of the posterior": not self.unvisited,
        }
        return [problem for problem, passed in tests.items() if not passed]

    @property
    def converged(self) -> bool:
        return not self.problems

    @property
    def figures(self) -> str:
        return (
            f"R-hat {self.max_rhat:.3f}, bulk ESS {self.min_ess:,.0f}, tail ESS {self.min_tail_ess:,.0f}, "
            f"acceptance {self.acceptance:.0%}, divergent steps {self.divergences:,}."
        )

    def __repr__(self) -> str:
        state = "Converged" if self.converged else f"Not converged ({'; '.join(self.problems)})"
        return f"{state}. {self.figures}"
