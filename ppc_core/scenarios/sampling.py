"""The sampler's settings in a link."""

from dataclasses import asdict, dataclass, replace

from ppc_core.examples.dataset import Given
from ppc_core.fitting import BUDGET, Fit, fit
from ppc_core.models.model import Model
from ppc_core.sampling.ensemble import MOVES
from ppc_core.scenarios import fields
from ppc_core.scenarios.query import Query

DRAWS = (1000, 2000, 4000, 8000, 20000)


@dataclass(frozen=True)
class Sampling:
    draws: int = int(fields.DRAWS.default)
    seed: int = int(fields.SEED.default)
    move: str = MOVES[0]
    budget: int = BUDGET

    @classmethod
    def from_query(cls, query: Query, large: bool = False) -> "Sampling":
        """`large` data get fewer draws by default. The stretch move does not sample on, so that its slowness shows."""
        move = query.choice(fields.MOVE)
        return cls(
            query.whole(fields.DRAWS, DRAWS[0] if large else None),
            query.whole(fields.SEED),
            move,
            query.whole(fields.BUDGET, 1 if move == "stretch" else None),
        )

    @classmethod
    def of(cls, given: Given) -> "Sampling | None":
        """Those that a model from Python was drawn with, if it was."""
        return cls(seed=given.seed, **given.request._asdict()) if given.request else None

    def unless_in(self, query: Query) -> "Sampling":
        """These settings, but for any that the link has."""
        linked = asdict(self.from_query(query))
        return replace(self, **{key: value for key, value in linked.items() if key in query.values})

    def fit(self, model: Model) -> Fit:
        return fit(model, self.draws, self.seed, self.move, self.budget)

    @property
    def longer(self) -> int | None:
        """The budget of a longer run, if there is one."""
        largest = int(fields.BUDGET.most)
        return None if self.budget == largest else min(max(4 * self.budget, BUDGET), largest)

    @property
    def code(self) -> str:
        arguments = f"draws={self.draws}, seed={self.seed}"
        if (self.move, self.budget) != (MOVES[0], BUDGET):
            arguments += f", move={self.move!r}, budget={self.budget}"
        return f"ppc.fit(model, {arguments})"


def sizes_between(least: int, most: int) -> list[int]:
    """Round sample sizes to offer."""
    usual = (step * 10**power for power in range(1, 6) for step in (1, 1.5, 2, 3, 5, 7.5))
    return sorted({least, most, *(int(n) for n in usual if least < n < 0.93 * most)})
