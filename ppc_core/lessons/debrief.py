"""What a student is told after answering a mystery case. All of it is computed from that case."""

from ppc_core.checks.result import Check
from ppc_core.diagnosis.kinds import Kind
from ppc_core.errors import listing
from ppc_core.formatting import sentences
from ppc_core.lessons.flaws import FLAWS
from ppc_core.lessons.links import values_of
from ppc_core.lessons.mystery import HARD, NONE, Case, raises_doubt
from ppc_core.models.families import FAMILIES
from ppc_core.scenarios.gallery import ChosenPlot
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.repairing import prediction_gain

MOST_NAMED = 4
FAINT = "In a hard case it can be faint, and the check sees it better than the eye."


def _quoted(found: Check) -> str:
    return f"“{found.statistic.label}” gives p {found.p_relation}"


def truth(case: Case) -> str:
    if not case.kind:
        return "The model itself made these data, so there is no flaw."
    flaw = FLAWS[case.kind]
    return f"The truth: {flaw.answer.lower()}. The check {_quoted(case.aimed_at(case.kind))}."


def reply(case: Case, answer: str) -> str:
    """Why the answer that was given does not fit."""
    if answer == case.answer:
        return ""
    if answer == NONE:
        return "Most checks pass even when a model is wrong, since each looks at one feature."
    kind = Kind(answer)
    found = case.aimed_at(kind)
    opening = f"{FLAWS[kind].would_show}. Here the check {_quoted(found)}"
    if not raises_doubt(found):
        return f"{opening}, which raises no doubt."
    if not case.points_to(kind):
        return f"{opening}: a misfit, but in the opposite direction."
    if not case.kind:
        return f"{opening}, which is a false alarm."
    after = case.aimed_at(kind, case.answer)
    if raises_doubt(after):
        return f"{opening}, so you had a reason. But that flaw is not in these data; see the other red checks below."
    return f"{opening}, so you had a reason. But it is an echo: with the real flaw mended, p {after.p_relation}."


def revealing_plot(case: Case) -> tuple[ChosenPlot, str]:
    """With what to see in it."""
    query = Query(values_of(case.flaw.plot) if case.flaw else {})
    chosen = ChosenPlot.from_query(case.scenario(query), query)
    if not case.flaw:
        return chosen, "With no flaw, the data stray only about as far as each replicate does."
    return chosen, sentences(f"The sign to look for: {case.flaw.sign}.", FAINT if case.level == HARD else "")


def other_reds(case: Case) -> list[Check]:
    """The checks that raise doubt, beside the one aimed at the flaw."""
    aimed = case.flaw.statistic if case.flaw else ""
    return [found for key, found in case.checks().items() if key != aimed and raises_doubt(found)]


def what_is_left(case: Case, repair: str) -> str:
    """Whether the checks that stay red after a repair are more than chance."""
    found = case.repaired(repair).simulation.diagnosis()
    if found.findings:
        return (
            f"The diagnosis of the repaired model finds {found.causes[0].title} ({found.p_text}). These data were made "
            "with one flaw only, so the repair is not exact, or this is one of the diagnosis's own rare false alarms."
        )
    return (
        f"Put that down to chance: among {len(case.checks())} checks a few often stray, and the diagnosis, which "
        f"allows for that, finds nothing left ({found.p_text})."
    )


def why_red(case: Case) -> str:
    reds = other_reds(case)
    if not reds:
        return "No other check raises doubt." if case.flaw else "No check raises doubt."
    if not case.flaw:
        return (
            f"These are false alarms. Among {len(case.checks())} checks, a true model often has one or two in "
            "doubt. None is extreme enough to fail."
        )
    after = case.checks(case.answer)
    left = [found.statistic.label for found in reds if raises_doubt(after[found.statistic.key])]
    if len(left) == len(reds):
        return f"These stay red when the flaw is mended. {what_is_left(case, case.answer)}"
    chance = f"Still red: {listing(left)}. {what_is_left(case, case.answer)}" if left else ""
    return sentences(f"Checks that pass once the flaw is mended are its echoes. {case.flaw.echoes}", chance)


def outcome_of(case: Case, repair: str) -> str:
    """What the chosen repair does, by fitting it."""
    if repair == NONE:
        if case.kind:
            return f"Then the misfit stays: {_quoted(case.aimed_at(case.kind))}."
        return "There is nothing to mend. A larger model would only fit noise."
    before, after = case.scenario(), case.repaired(repair)
    if not after.fit().diagnostics.converged:
        return "The sampler does not converge on that model, which often means that the data do not support it."
    gain = prediction_gain(before, after)
    if not case.kind:
        return sentences("The first model was true, so there was nothing to mend.", gain)
    old, new = case.aimed_at(case.kind), case.aimed_at(case.kind, repair)
    change = f"“{old.statistic.label}” goes from p {old.p_relation} to p {new.p_relation}"
    failing = [found.statistic.label for found in case.checks(repair).values() if found.verdict == "failure"]
    if raises_doubt(new):
        verdict = (
            "This is the right kind of repair, but not an exact one" if repair == case.answer else "The flaw stays"
        )
        return sentences(f"{verdict}: {change}.", gain)
    if not case.is_mended_by(repair):
        left = after.simulation.diagnosis().causes[0].title
        return sentences(f"{change}, but that only hides the symptom: the diagnosis now finds {left}.", gain)
    rest = f"Other checks that fail: {listing(failing, MOST_NAMED)}. {what_is_left(case, repair)}" if failing else ""
    other = "" if repair == case.answer else "The data were made another way, but nothing in them shows that."
    return sentences(f"{change}.", gain, rest or "No check fails.", other)


def fitted(case: Case, repair: str) -> str:
    choice = case.repaired(repair).choice
    family = ", ".join([f"{FAMILIES[choice.family].label} family", *choice.details])
    return f"Fitted: {choice.formula} ({family})."


def before_and_after(case: Case, repair: str) -> dict[str, Check]:
    """Of the check aimed at the flaw."""
    assert case.kind
    return {"Before": case.aimed_at(case.kind), "After": case.aimed_at(case.kind, repair)}
