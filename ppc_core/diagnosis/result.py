"""A diagnosis and its findings, in numbers and in words."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ppc_core.checks.checking import check
from ppc_core.checks.result import Check
from ppc_core.diagnosis.candidates import FITTED, SPLINE
from ppc_core.diagnosis.evidence import figure_of, replicates_for, statistic_of
from ppc_core.diagnosis.flaw import Flaw, regression_of
from ppc_core.diagnosis.kinds import OF_THE_MEAN, SEARCHED, Kind
from ppc_core.diagnosis.repairs import Repair, repair_of
from ppc_core.errors import listing
from ppc_core.formatting import counted, sentences, with_units
from ppc_core.lazy import lazy
from ppc_core.models.regression import Regression
from ppc_core.models.support import Support
from ppc_core.plots.figure import Figure

NEARLY_ALWAYS = 0.97
SMALL, SMALL_CHANCE = 0.1, 0.02  # in sds of the noise; as a probability
LENIENT = (
    "This ordinary check is too lenient to show it. The search allows for the model having been fitted to these same "
    "data, and for each row's own distribution."
)
CAUTION = (
    "A model chosen by looking at the data needs fresh data to confirm it, and adding a column can change what the "
    "other coefficients mean."
)


@dataclass(frozen=True, eq=False, repr=False)
class Finding(Flaw):
    """Its check, plot and repair are made when they are first asked for."""

    echo_of: "Finding | None" = None

    @property
    def sentence(self) -> str:
        outcome, names, is_up = self.replicates.design.name, self.columns, self.direction > 0
        first, last = (names[0], names[-1]) if names else ("", "")
        along = "with the prediction" if self.form == FITTED else f"with {first}"
        is_monotone = not names or (self.is_number(first) and self.form != SPLINE)
        grows, follows = ("grows", "follows") if is_up else ("shrinks", "goes against")
        return {
            Kind.OMITTED: f"{outcome} depends on {first}, which the model misses.",
            Kind.CURVE: f"The effect of {first} bends in a way that the model misses.",
            Kind.INTERACTION: f"The effect of {first} depends on {last}.",
            Kind.GROUPS: f"{outcome} differs from one {first} to another, more than the model allows.",
            Kind.SLOPES: f"The effect of {first} differs from one {last} to another.",
            Kind.UNEQUAL_SPREAD: f"The spread {grows if is_monotone else 'varies'} {along}.",
            Kind.AUTOCORRELATION: f"Each value {follows} the ones before it, more than the model allows.",
            Kind.HEAVY_TAILS: "The tails are too heavy: some values lie further out than the model can reach.",
            Kind.SKEW: f"The errors are skewed: their {'upper' if is_up else 'lower'} tail is longer than the model's.",
            Kind.TWO_PEAKS: "The errors gather at two peaks, or spread more evenly than the model's one peak.",
            Kind.OVERDISPERSION: f"The values of {outcome} vary more than the model allows.",
            Kind.UNDERDISPERSION: f"The values of {outcome} vary less than the model expects.",
            Kind.EXTRA_ZEROS: "There are more zeros than the model makes.",
        }[self.kind]

    @property
    def title(self) -> str:
        """A few words, as for a list."""
        names = "by prediction" if self.form == FITTED else " and ".join(self.columns)
        if self.kind is Kind.OMITTED:
            return f"the effect of {names}"
        return f"{SEARCHED[self.kind]} ({names})" if names else SEARCHED[self.kind]

    @property
    def is_small(self) -> bool:
        return self.size * self.noise < SMALL_CHANCE if self._is_chance else self.size < SMALL

    @property
    def _is_chance(self) -> bool:
        return self.replicates.design.kind in (Support.BINARY, Support.CATEGORICAL)

    @property
    def size_sentence(self) -> str:
        """How much it matters, in the outcome's units."""
        design = self.replicates.design
        opening = "It is real but small: it" if self.is_small else "It"
        whose = f" for a new {self.hidden_by}" if self.hidden_by else ""
        if self._is_chance:
            points = _roughly(100 * self.size * self.noise)
            return f"{opening} changes a typical chance{whose} by about {points} percentage points."
        units = design.units.get(design.name, "")
        shift, noise = (with_units(_roughly(value), units) for value in (self.size * self.noise, self.noise))
        what = "prediction" if self.kind in OF_THE_MEAN else "error"
        return f"{opening} changes a typical {what}{whose} by about {shift}, beside noise of {noise}."

    @lazy
    def check(self) -> Check:
        """The ordinary predictive check that is aimed at it."""
        return check(replicates_for(self), statistic_of(self))

    @property
    def check_note(self) -> str:
        """Why the check may pass all the same."""
        return LENIENT if self.check.verdict in ("reasonable", "uninformative") else ""

    @lazy
    def figure(self) -> tuple[Figure, str]:
        """The plot that shows it, and how to read that."""
        return figure_of(self)

    def plot(self) -> Any:
        """As an Altair chart."""
        return self.figure[0].chart()

    @lazy
    def remedy(self) -> Repair | None:
        return repair_of(self)

    @lazy
    def repair(self) -> Regression | None:
        """The model with this flaw mended, if one here can be."""
        model = regression_of(self.replicates)
        return model.revised(**self.remedy.changes) if model and self.remedy else None

    @property
    def repair_note(self) -> str:
        """What the repair costs in rows."""
        lost = len(self.replicates.y) - self.remedy.rows if self.remedy else 0
        return f"The repair leaves out {counted(lost, 'more row')} with a missing value." if lost > 0 else ""

    def __repr__(self) -> str:
        if self.echo_of:
            return f"{self.sentence} This is probably an echo of {self.echo_of.title}."
        repair = f"Repair: {self.remedy.words}." if self.remedy else ""
        return sentences(self.sentence, self.size_sentence, repair, self.repair_note)


def _roughly(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.12g}"


class Power(NamedTuple):
    flaw: str
    chance: float


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`p_value` is that of the whole search. `findings` has the causes, the best explanation first, and then echoes.

    `searched` counts the tests of each kind. Without findings, `powers` say what could have been missed.
    """

    p_value: float
    findings: list[Finding]
    searched: dict[Kind, int]
    powers: list[Power]
    rows: int
    datasets: int

    @property
    def causes(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.echo_of]

    def echoes_of(self, cause: Finding) -> str:
        """A sentence that names them, if it has any."""
        titles = [finding.title for finding in self.findings if finding.echo_of is cause]
        return f"Probably its echoes, which should fade once it is mended: {listing(titles, 6)}." if titles else ""

    @property
    def p_text(self) -> str:
        is_smallest = self.p_value * (self.datasets + 1) < 1.5
        return f"p ≤ {self.p_value:.1g}" if is_smallest else f"p = {self.p_value:.{3 if self.p_value < 0.1 else 2}f}"

    @property
    def headline(self) -> str:
        if not self.findings:
            return f"The search found no misfit ({self.p_text})."
        first, *others = self.causes
        small = "It is small." if first.is_small else ""
        return sentences(first.sentence, small, f"{counted(len(others), 'more finding')}." if others else "")

    @property
    def scope(self) -> str:
        """What was searched."""
        if not self.searched:
            return "There was nothing to search: these data have no other columns, and their rows no order."
        kinds = listing((SEARCHED[kind] for kind in Kind if kind in self.searched), len(Kind))
        return (
            f"{counted(sum(self.searched.values()), 'test')} searched for {kinds}. One p-value covers them all "
            f"({self.p_text}): a true model raises an alarm in 5% of data sets."
        )

    @property
    def blind_spots(self) -> list[str]:
        def how_often(chance: float) -> str:
            return "nearly always" if chance > NEARLY_ALWAYS else f"{chance:.0%} of the time"

        return [f"At n = {self.rows:,}, {flaw} would be found {how_often(chance)}." for flaw, chance in self.powers]

    def __repr__(self) -> str:
        lines = [sentences(f"{at}. {cause!r}", self.echoes_of(cause)) for at, cause in enumerate(self.causes, 1)]
        caution = CAUTION if any(cause.remedy for cause in self.causes) else ""
        return "\n".join(filter(None, [*(lines or [self.headline]), self.scope, *self.blind_spots, caution]))
