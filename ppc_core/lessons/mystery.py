"""Mystery data: a level and a case number give a data set with one hidden flaw, or none."""

from dataclasses import dataclass, replace
from itertools import count

from ppc_core.checks.menu import Statistic
from ppc_core.checks.result import Check
from ppc_core.diagnosis.kinds import Kind
from ppc_core.examples import EXAMPLES
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.lessons import case_data
from ppc_core.lessons.flaws import CORRELATION_WITH_Z, FLAWS, SLOPE_DIFFERENCE, Flaw
from ppc_core.scenarios.fields import LEVEL
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.workload import shared
from ppc_core.streams import Stream, stream

NONE = "none"  # as an answer: there is no flaw, or nothing to repair
EASY, MEDIUM, HARD = LEVEL.options
SIZES = {MEDIUM: 1.0, HARD: 0.42}  # of the flaw
REPAIRS_OFFERED = 4
# Links rely on the order of these decks to show the same case again.
# Heavy tails and outliers share an answer, since no check can tell them apart.
EASY_DECK: list[tuple[str, Kind | None]] = [
    ("heavy_tails", Kind.HEAVY_TAILS),
    ("outliers", Kind.HEAVY_TAILS),
    ("skew", Kind.SKEW),
    ("unequal_spread", Kind.UNEQUAL_SPREAD),
    ("curve", Kind.CURVE),
    ("overdispersion", Kind.OVERDISPERSION),
    ("extra_zeros", Kind.EXTRA_ZEROS),
    ("autocorrelation", Kind.AUTOCORRELATION),
    ("curve", None),
    ("extra_zeros", None),
]
_OF_THE_MEAN = (Kind.CURVE, Kind.OMITTED, Kind.INTERACTION, Kind.GROUPS)
_OF_ERRORS = (Kind.HEAVY_TAILS, Kind.SKEW, Kind.TWO_PEAKS, Kind.UNEQUAL_SPREAD, Kind.AUTOCORRELATION)
_OF_COUNTS = (Kind.OVERDISPERSION, Kind.UNDERDISPERSION, Kind.EXTRA_ZEROS)
_MEDIUM_DECK: list[tuple[str, Kind | None]] = [
    *(("normal", kind) for kind in (*_OF_ERRORS, *_OF_THE_MEAN, Kind.SLOPES, None)),
    *(("poisson", kind) for kind in (*_OF_COUNTS, None)),
]
# In counts, a flaw of the mean looks like overdispersion too.
DECKS = {EASY: EASY_DECK, MEDIUM: _MEDIUM_DECK, HARD: [*_MEDIUM_DECK, *(("poisson", kind) for kind in _OF_THE_MEAN)]}
OF_OTHER_COLUMNS = (
    Statistic(CORRELATION_WITH_Z, CORRELATION_WITH_Z, "Correlation with z", "correlations with z"),
    Statistic(SLOPE_DIFFERENCE, SLOPE_DIFFERENCE, "Difference of slopes between arms", "differences of slopes"),
)


def raises_doubt(found: Check) -> bool:
    return found.verdict in ("doubtful", "failure")


@dataclass(frozen=True)
class Case:
    """`dataset` gives nothing away. `kind` is its flaw."""

    dataset: Dataset
    kind: Kind | None
    level: str
    number: int

    @property
    def flaw(self) -> Flaw | None:
        return FLAWS[self.kind] if self.kind else None

    @property
    def answer(self) -> str:
        return self.kind or NONE

    @property
    def model(self) -> ModelChoice:
        return self.dataset.models[0]

    @property
    def possible(self) -> list[Kind]:
        """The flaws that a case of this level with this model could have."""
        family, is_multilevel = self.model.family, "site" in self.model.formula
        if self.level == EASY:
            kinds = {kind for key, kind in EASY_DECK if EXAMPLES[key].models[0].family == family}
        else:
            kinds = {kind for key, kind in DECKS[self.level] if key == family}
        return [kind for kind in FLAWS if kind in kinds - {Kind.GROUPS if is_multilevel else Kind.SLOPES}]

    @property
    def options(self) -> dict[str, str]:
        return {**{str(kind): FLAWS[kind].answer for kind in self.possible}, NONE: "No flaw"}

    @property
    def repairs(self) -> dict[str, str]:
        """The right one among a few others, in an order of the case's own."""
        rng = stream(Stream.MYSTERY_REPAIRS, self.number)
        # A mixture is no decoy: on data with one peak, its sampler wanders for many seconds.
        others = [Kind(kind) for kind in rng.permutation(self.possible) if kind not in (self.kind, Kind.TWO_PEAKS)]
        kinds = [self.kind, *others] if self.kind else others
        offered = rng.permutation(kinds[:REPAIRS_OFFERED])
        return {**{str(kind): FLAWS[Kind(kind)].repair for kind in offered}, NONE: "Leave the model as it is"}

    def scenario(self, query: Query | None = None) -> Scenario:
        return Scenario.from_query(query or Query({}), {self.dataset.key: self.dataset})

    def repaired(self, repair: str) -> Scenario:
        scenario = self.scenario()
        if repair == NONE:
            return scenario
        assert self.dataset.table is not None
        return replace(scenario, choice=FLAWS[Kind(repair)].mend(self.model, int(self.dataset.table["y"].max())))

    def checks(self, repair: str = NONE) -> dict[str, Check]:
        """By key: those of the menu, and of the columns that it leaves aside."""
        scenario = self.repaired(repair)
        statistics = (*self.scenario().columns.menu.values(), *(() if self.level == EASY else OF_OTHER_COLUMNS))
        return {found.statistic.key: found for found in scenario.simulation.further_checks(statistics)}

    def aimed_at(self, kind: Kind, repair: str = NONE) -> Check:
        return self.checks(repair)[FLAWS[kind].statistic]

    def points_to(self, kind: Kind) -> bool:
        """Whether the check aimed at this flaw raises doubt, on the side that the flaw would push it to."""
        found = self.aimed_at(kind)
        return raises_doubt(found) and FLAWS[kind].side in ("either", "low" if found.p_value < 0.5 else "high")

    def is_mended_by(self, repair: str) -> bool:
        """Another repair than the intended one counts too, if it leaves nothing to find."""
        if repair == self.answer:
            return True
        if not self.kind or repair == NONE or self.aimed_at(self.kind, repair).verdict != "reasonable":
            return False
        return not self.repaired(repair).simulation.diagnosis().findings


def _easy_case(number: int, example: str, kind: Kind | None) -> Case:
    """A flaw makes its example's check fail; without one, no check fails."""
    origin, rng = EXAMPLES[example], stream(Stream.MYSTERY_DATA, number)

    def is_fair(drawn: Case) -> bool:
        failed = [key for key, found in drawn.checks().items() if found.verdict == "failure"]
        return origin.exposed_by in failed if kind else not failed

    cases = (Case(case_data.with_one_predictor(origin, bool(kind), rng), kind, EASY, number) for _ in count())
    return next(filter(is_fair, cases))


def _can_be_solved(drawn: Case) -> bool:
    """The diagnosis names the flaw and nothing else, and the check aimed at the flaw shows it."""
    if drawn.kind and not drawn.points_to(drawn.kind):
        return False
    if not drawn.kind and any(found.verdict == "failure" for found in drawn.checks().values()):
        return False
    causes = [cause.kind for cause in drawn.scenario().simulation.diagnosis().causes]
    return causes == ([drawn.kind] if drawn.kind else [])


@shared
def case(number: int, level: str = EASY) -> Case:
    """Cases are dealt from shuffled decks, so that those in a row bring variety."""
    deck, rank = DECKS[level], list(DECKS).index(level)
    shuffle, place = divmod(number - 1, len(deck))
    if level == EASY:
        return _easy_case(number, *deck[stream(Stream.MYSTERY_ORDER, shuffle).permutation(len(deck))[place]])
    family, kind = deck[stream(Stream.MYSTERY_ORDER, shuffle, rank).permutation(len(deck))[place]]
    rng = stream(Stream.MYSTERY_DATA, number, rank)
    cases = (
        Case(case_data.with_several_columns(kind, family, SIZES[level], rng), kind, level, number) for _ in count()
    )
    return next(filter(_can_be_solved, cases))
