"""How a report's model was arrived at: the models tried, the pinned check, and before and after."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from ppc_core import plots
from ppc_core.checks.menu import Statistic
from ppc_core.checks.result import Check
from ppc_core.diagnosis.evidence import statistic_of
from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.export import markup
from ppc_core.export.document import Report
from ppc_core.export.markup import Html, tag
from ppc_core.formatting import counted, sentences
from ppc_core.scenarios.regression import LARGE_N, Scenario
from ppc_core.scenarios.repairing import (
    before_and_after,
    mended_finding,
    outcome_of_repair,
    prediction_gain,
    reason_to_repair,
)

UNNAMED = "Statistic"  # a finding's statistic has a name too long for half a plot


def _described(scenario: Scenario) -> Html:
    model, *priors = scenario.model().describe()
    return tag("div", model, tag("p", "; ".join(priors), kind="small"))


def _side_by_side(rivals: Mapping[str, Scenario], aimed: Mapping[str, Sequence[Statistic]]) -> dict[str, list[Check]]:
    """Each model's menu, and then what troubles any other or is `aimed` at a diagnosis. A gap would read as a pass."""
    menus = {name: rival.checks() for name, rival in rivals.items()}
    troubled = [found.statistic for menu in menus.values() for found in menu if found.label not in markup.QUIET]
    on_a_menu = {statistic.expression for statistic in troubled}
    further = {name: [each for each in aimed[name] if each.expression not in on_a_menu] for name in rivals}
    checks = {}
    for name, rival in rivals.items():
        by_label = {found.statistic.label: found for found in menus[name]}
        # Its own come first, since families differ in the residuals that one label stands for.
        for statistic in chain(further[name], troubled, *further.values()):
            if statistic.label not in by_label:
                with suppress(InputError):  # another model's statistic may not suit this one
                    by_label[statistic.label] = rival.check_of(statistic)
        checks[name] = list(by_label.values())
    return checks


def add_models_tried(
    report: Report, scenario: Scenario, tried: Sequence[ModelChoice], with_diagnosis: bool, left_out: int = 0
) -> None:
    """All on the rows that are on show, so that their checks can be compared.

    The menu's checks can all pass on a model that needs a repair, so those of every diagnosis join them.
    """
    section = partial(_models_tried, scenario, tried, with_diagnosis, left_out)
    # Only the download shows it, so it waits for that; unless it takes so long that it needs a progress bar.
    report.history["Models tried"] = section() if scenario.n > LARGE_N else section


def _models_tried(
    scenario: Scenario, tried: Sequence[ModelChoice], with_diagnosis: bool, left_out: int
) -> list[object]:
    models, rivals = [], {}
    aimed: dict[str, tuple[Statistic, ...]] = {}
    for choice in tried:
        rival = replace(scenario, choice=choice, source="posterior")
        is_current = choice.definition == scenario.choice.definition
        name = tag("strong", choice.label, " (this report's model)" if is_current else "")
        try:
            rival.checks()  # a model that cannot be fitted raises here
            reason = reason_to_repair(rival.simulation) if with_diagnosis else None
        except InputError as error:
            models.append(tag("li", name, f" could not be fitted. {error}"))
            continue
        rivals[choice.label], aimed[choice.label] = rival, reason.statistics if reason else ()
        diagnosis = markup.diagnosis_line(reason.headline, reason.has_findings) if reason else ""
        models.append(tag("li", name, _described(rival), diagnosis))
    checks = _side_by_side(rivals, aimed)
    troubled = {found.statistic.label for each in checks.values() for found in each if found.label not in markup.QUIET}
    parts: list[object] = [tag("ol", *models)]
    if left_out:
        parts.append(f"This list leaves out {counted(left_out, 'other model')} tried on these data.")
    if troubled:
        shown = {name: [found for found in each if found.statistic.label in troubled] for name, each in checks.items()}
        parts += ["The p-values of every check that at least one of them has trouble with:", markup.grid(shown)]
    elif checks:
        parts.append("No check on the menu raises doubt about any of them.")
    return parts


def add_before_and_after(report: Report, before: Scenario, after: Scenario, with_diagnosis: bool) -> None:
    checks = before_and_after(before, after)
    finding = mended_finding(before) if with_diagnosis else None
    label = statistic_of(finding).label if finding else before.statistic.label
    outcome = outcome_of_repair(finding, after) if finding else ""
    report.history["Before and after"] = [
        f"From “{before.choice.label}” to “{after.choice.label}”, checked by: {label}.",
        *(markup.check_line(found, name) for name, found in checks.items()),
        sentences(outcome, prediction_gain(before, after)),
    ]
    unnamed = replace(before.statistic, label=UNNAMED)
    plain = {name: replace(found, statistic=unnamed) for name, found in checks.items()}
    report.add(f"Before and after: {label}", plots.side_by_side, plain)


def add_pinned(report: Report, pinned: Scenario, now: Scenario) -> None:
    found = pinned.check()
    model = "" if pinned.dataset.imported else _described(pinned)
    parts: list[object] = [pinned.caption, markup.verdict(found), model]
    current: Check | None = None
    if repr(pinned.dataset) == repr(now.dataset):
        with suppress(InputError):  # the model on show may not have this statistic
            current = now.check_of(found.statistic)
    if current:
        parts.append(markup.check_line(current, f"The same check of {now.title}"))
        report.add(f"Pinned and now: {found.title}", plots.side_by_side, {"Pinned": found, "Now": current})
    else:
        report.add(f"Pinned: {found.title}", plots.for_check(found), found)
    report.history["The pinned check"] = parts
