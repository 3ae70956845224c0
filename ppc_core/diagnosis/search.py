"""The search: every probe on every data set, one p-value for them all, and the findings ranked as explanations."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.special import log_ndtr

from ppc_core.arrays import Array
from ppc_core.checks.groups import on_offer
from ppc_core.diagnosis.candidates import BY_GROUP, SQUARE, Structure, candidates
from ppc_core.diagnosis.flaw import regression_of
from ppc_core.diagnosis.kinds import OF_THE_FAMILY, Kind
from ppc_core.diagnosis.planting import Planted, planted
from ppc_core.diagnosis.probes import Probe, Spread, Trend, statistics_of
from ppc_core.diagnosis.residuals import PRODUCT_CELLS, SEARCHING, SIMULATED_CELLS, Residuals, residuals_of
from ppc_core.diagnosis.result import Diagnosis, Finding, Power
from ppc_core.errors import InputError, require
from ppc_core.fitting import Fit
from ppc_core.formatting import counted
from ppc_core.limits import MAX_DIAGNOSIS_CATEGORY_CELLS, MAX_DIAGNOSIS_CELLS
from ppc_core.models.design import Design
from ppc_core.models.support import Support
from ppc_core.progress import with_progress
from ppc_core.replicates import ModelReplicates, Replicates
from ppc_core.threads import one_blas_thread

ALARM = 0.05
FEWEST_ROWS, FEWEST_IMPORTED = 5, 39  # with fewer replicates, no p-value could lie clearly below 0.05
MOST_RANKED = 8  # of each kind's significant probes, the strongest
ZEROS_AS_ECHO = 0.5  # extra zeros that gain less than this share of another cause's gain are taken for its echo
PARABOLA_DISCOUNT = 0.8  # a new column enters as a line, unless that misses much of it
MOST_POWERS = 3
FEWEST_PLANTED, MOST_PLANTED = 40, 200  # data sets; with many rows, few are needed, since nearly all raise the alarm
RANKING = "Ranking the findings"


@dataclass(frozen=True, eq=False)
class Test:
    """A probe of one set of residuals. `reference` is its statistic for every data set.

    Evidence is minus the log of a rough p-value, less that of `rivals`, the number of tests of its kind. So each kind
    has the same chance of a false alarm, however many columns it searches.
    """

    probe: Probe
    channel: int
    reference: Array
    rivals: int

    def evidence(self, statistics: Array) -> Array:
        scores = np.nan_to_num(self.probe.normal_score(statistics, self.reference), nan=-np.inf)
        return -log_ndtr(-scores) - np.log(self.rivals)


class Search:
    """`strongest` is each data set's best evidence over all tests (Westfall and Young 1993)."""

    def __init__(self, replicates: Replicates, ordered: bool) -> None:
        self.replicates, self.channels = replicates, residuals_of(replicates)
        model = regression_of(replicates)
        structure = Structure.of(model.right) if model else None
        probes = candidates(replicates.design, self.channels[0].observed, structure, ordered)
        counts = Counter(probe.kind for probe in probes)
        by_channel = [statistics_of(probes, residuals) for residuals in self.channels]
        self.tests = [
            Test(probe, channel, reference, counts[probe.kind])
            for probe, *references in zip(probes, *by_channel, strict=True)
            for channel, reference in enumerate(references)
        ]
        self.evidence = {test: test.evidence(test.reference) for test in with_progress(self.tests, SEARCHING)}
        self.strongest = reduce(np.maximum, self.evidence.values(), np.full(len(self.channels[0].score), -np.inf))
        self._simulated = np.sort(self.strongest[1:])

    def p_value(self, evidence: Array | float) -> Array:
        """That a true model would show evidence so strong anywhere."""
        return (len(self.strongest) - np.searchsorted(self._simulated, evidence)) / len(self.strongest)

    def _is_significant(self, test: Test, observed: Residuals) -> bool:
        return bool(self.p_value(test.evidence(test.probe.statistic(observed)))[0] <= ALARM)

    def findings(self) -> list[Finding]:
        """The best explanation is a cause. What it explains is its echo, and the rest is ranked again without it."""
        original = observed = [each.pick(slice(1)) for each in self.channels]
        remaining, causes, echoes = self._strongest_tests(), [], []
        while remaining:
            gains = {test: _net_gain(test, observed[test.channel]) for test in with_progress(remaining, RANKING)}
            # A column belongs in the mean before it is blamed for the spread, which often follows the mean.
            omitted = {test.probe.columns for test in remaining if test.probe.kind is Kind.OMITTED}
            waits = {test: isinstance(test.probe, Spread) and test.probe.columns in omitted for test in remaining}
            best, *others = sorted(remaining, key=lambda test: (waits[test], -gains[test]))
            cause = self._finding(best, observed[best.channel])
            causes.append(cause)
            observed, remaining = [best.probe.removed(each) for each in with_progress(observed, RANKING)], []
            for test in with_progress([each for each in others if _subject(each) != _subject(best)], RANKING):
                is_explained = _is_echo_by_kind(test, best, gains)
                if is_explained or not self._is_significant(test, observed[test.channel]):
                    echoes.append(replace(self._finding(test, original[test.channel]), echo_of=cause))
                else:
                    remaining.append(test)
        distinct: dict[object, Finding] = {}
        for finding in (*causes, *echoes):
            distinct.setdefault((finding.kind, finding.columns), finding)
        return list(distinct.values())

    def _strongest_tests(self) -> list[Test]:
        significant = [test for test in self.tests if self.p_value(self.evidence[test][0]) <= ALARM]
        significant.sort(key=lambda test: -self.evidence[test][0])
        kinds = dict.fromkeys(test.probe.kind for test in significant)
        return [
            test for kind in kinds for test in [each for each in significant if each.probe.kind is kind][:MOST_RANKED]
        ]

    def _finding(self, test: Test, observed: Residuals) -> Finding:
        probe = test.probe
        finding = Finding(
            probe.kind,
            probe.columns,
            float(self.p_value(self.evidence[test][0])),
            probe.size(observed),
            observed.observed.noise,
            probe.direction(observed),
            probe.form,
            observed.level,
            self.replicates,
        )
        if isinstance(probe, Trend) and finding.hidden_by:
            return replace(finding, size=probe.size_for_new_groups(observed))
        return finding

    def powers(self) -> list[Power]:
        """How often some flaws, planted in the simulated data sets, would be found by the test aimed at each."""
        aimed: dict[Kind, tuple[Test, Planted]] = {}
        for test in self.tests:
            if test.probe.kind in aimed or not np.ptp(np.nan_to_num(test.reference)) > 0:
                continue
            if flaw := planted(test.probe, self.channels[test.channel]):
                aimed[test.probe.kind] = test, flaw
        return [self._power(test, flaw) for test, flaw in list(aimed.values())[-MOST_POWERS:]]

    def _power(self, test: Test, flaw: Planted) -> Power:
        count = int(np.clip(SIMULATED_CELLS // len(self.replicates.y), FEWEST_PLANTED, MOST_PLANTED))
        simulated = self.channels[test.channel].pick(slice(1, 1 + count))
        statistics = simulated.in_parts(lambda part: test.probe.statistic(flaw.plant(part)), PRODUCT_CELLS)
        return Power(flaw.words, float(np.mean(self.p_value(test.evidence(statistics)) <= ALARM)))


def diagnose(subject: Fit | Replicates, ordered: bool = False) -> Diagnosis:
    """Search a fit, or its replicates, for every kind of misfit. `ordered` says that the rows are a sequence."""
    require(subject, Fit | Replicates, "A diagnosis needs a fit or replicates")
    replicates = subject.replicate() if isinstance(subject, Fit) else subject
    if reason := obstacle(replicates):
        raise InputError(reason)
    with one_blas_thread(), np.errstate(all="ignore"):
        search = Search(replicates, ordered)
        findings = search.findings()
        powers = [] if findings else search.powers()
    searched = Counter(test.probe.kind for test in search.tests)
    p_value = float(search.p_value(search.strongest[0]))
    return Diagnosis(p_value, findings, dict(searched), powers, len(replicates.y), len(search.strongest) - 1)


def obstacle(replicates: Replicates) -> str:
    """Why these cannot be diagnosed, if they cannot."""
    if replicates.source not in ("posterior", "imported"):
        return f"A diagnosis needs the posterior, not {replicates.source} replicates. Use the fit itself."
    if isinstance(replicates, ModelReplicates) and not replicates.model.rows:
        return "A diagnosis needs independent rows. For a FROC study, use chi_square(fit)."
    if not replicates.converged:
        return "The sampler has not converged, so a diagnosis would mislead. Run it longer first."
    if len(replicates.y) < FEWEST_ROWS:
        return f"A diagnosis needs at least {FEWEST_ROWS} observations, not {len(replicates.y)}."
    if replicates.source == "imported" and replicates.draws < FEWEST_IMPORTED:
        return f"A diagnosis needs at least {FEWEST_IMPORTED} replicates, not {replicates.draws}."
    return _excess(replicates.design)


def _excess(design: Design) -> str:
    """What would take too much memory."""
    rows, columns = len(design.data), len(on_offer(design))
    if rows * columns > MAX_DIAGNOSIS_CELLS:
        most = counted(MAX_DIAGNOSIS_CELLS // rows, "column")
        return (
            f"With {rows:,} rows, a diagnosis can search {most}, and the table has "
            f"{columns:,}. Use fewer rows or columns."
        )
    if design.kind is Support.CATEGORICAL and rows * len(design.levels) > MAX_DIAGNOSIS_CATEGORY_CELLS:
        most_rows = MAX_DIAGNOSIS_CATEGORY_CELLS // len(design.levels)
        return f"With {len(design.levels)} categories, a diagnosis can take {most_rows:,} rows, not {rows:,}."
    return ""


def _subject(test: Test) -> tuple[Kind, tuple[str, ...]]:
    return test.probe.kind, test.probe.columns


def _net_gain(test: Test, observed: Residuals) -> float:
    """Less Schwarz's price for its parameters, and one for having been picked from among many."""
    gain, parameters = test.probe.gain(observed)
    if test.probe.kind is Kind.OMITTED and test.probe.form == SQUARE:
        gain *= PARABOLA_DISCOUNT
    return float(np.nan_to_num(gain - parameters * np.log(observed.score.size) - 2 * np.log(test.rivals)))


def _is_echo_by_kind(test: Test, cause: Test, gains: Mapping[Test, float]) -> bool:
    """For flaws that cannot be taken out of the residuals."""
    kind, of_cause = test.probe.kind, cause.probe.kind
    if of_cause in (Kind.OVERDISPERSION, Kind.UNDERDISPERSION, Kind.EXTRA_ZEROS) and kind is Kind.UNEQUAL_SPREAD:
        return True
    if of_cause is Kind.OMITTED and kind in (Kind.GROUPS, Kind.SLOPES):  # numbers that might have been codes
        return test.probe.columns[-1:] == cause.probe.columns
    if of_cause is Kind.GROUPS and test.probe.columns == cause.probe.columns:  # the codes, taken for numbers
        return test.probe.form != BY_GROUP
    if of_cause in OF_THE_FAMILY:
        return kind in OF_THE_FAMILY
    return kind is Kind.EXTRA_ZEROS and gains[test] < ZEROS_AS_ECHO * gains[cause]
