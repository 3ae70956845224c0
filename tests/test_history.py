"""The models tried, as a report gives them."""

from dataclasses import replace

import ppc_core as ppc
from ppc_core.export import history
from ppc_core.readers.files import File
from ppc_core.scenarios import choices, tried
from ppc_core.scenarios.fields import DATA, FAMILY, FORMULA, MODEL, NAME, PRIORS, STAT
from ppc_core.scenarios.repairing import repaired
from ppc_core.scenarios.sources import TableFile
from ppc_core.scenarios.visit import Visit
from ppc_core.scenarios.workspace import Workspace


def look(visit, changes):
    visit.change(changes)
    tried.note_model(visit)
    return [choice.label for choice in tried.models_tried(visit)]


def test_models_are_listed_once_in_the_order_seen_and_only_for_their_data():
    visit = Visit(Workspace())
    look(visit, {DATA: "newcomb", MODEL: "student_t"})
    assert look(visit, {DATA: "fev", MODEL: "gamma"}) == ["Gamma"]
    look(visit, {MODEL: None})
    look(visit, {MODEL: "normal"})
    look(visit, {PRIORS: '{"Age": "normal(0, 1)"}'})
    look(visit, {MODEL: "custom-a", FORMULA: "FEV ~ Age", NAME: "Gamma"})
    look(visit, {FORMULA: "FEV ~ Hieght"})
    labels = look(visit, {FORMULA: "FEV ~ Ht"})
    assert labels == ["Gamma", "Normal", "Normal, edited priors", "Gamma (2)", "Gamma (3)"]
    assert [choice.formula for choice in tried.models_tried(visit)[-2:]] == ["FEV ~ Age", "FEV ~ Ht"]
    visit.remove_model("custom-a", {MODEL: "gamma"})
    reloaded = Visit(visit.workspace)
    assert look(reloaded, {DATA: "fev"}) == labels[:3]
    tried.forget_models(visit.workspace)
    assert look(reloaded, {}) == ["Normal", "Normal, edited priors"]


def edit(visit, **changes):
    scenario = visit.scenario()
    return look(visit, scenario.link_to(choices.after_edit(scenario.choice, replace(scenario.choice, **changes))))


def repaired_lognormal():
    visit = Visit(Workspace())
    look(visit, {DATA: "fev", MODEL: "lognormal"})
    before = visit.scenario()
    look(visit, before.link_to(repaired(before, before.simulation.diagnosis().causes[0])))
    return visit


def test_a_repairs_name_stays_with_its_model_but_a_typed_name_follows_edits():
    visit = repaired_lognormal()
    edit(visit, formula="FEV ~ Age + Ht")
    labels = edit(visit, formula="FEV ~ Ht + Gender")
    assert labels[:2] == ["Lognormal", "Lognormal, add Ht"]
    assert [label.partition(": ")[2] for label in labels[2:]] == ["FEV ~ Age + Ht", "FEV ~ Ht + Gender"]
    assert [choice.name for choice in visit.kept_models()] == ["Lognormal, add Ht", ""]
    visit = repaired_lognormal()
    edit(visit, name="Mine")
    edit(visit, formula="FEV ~ Ht")
    assert [choice.name for choice in visit.kept_models()] == ["Mine"]


def test_the_models_tried_come_with_the_reason_for_each_repair_unless_that_is_hidden():
    visit = repaired_lognormal()

    def section(with_diagnosis):
        report = ppc.Report("Title", ppc.example("newcomb"), {})
        history.add_models_tried(report, visit.scenario(), tried.models_tried(visit), with_diagnosis, left_out=2)
        return " ".join(report.history["Models tried"]())

    shown, hidden = section(True), section(False)
    for reason in ("FEV depends on Ht", "Residuals along Ht", "Skewness of the residuals"):
        assert reason in shown and reason not in hidden
    assert "<td></td>" not in shown
    skew = visit.scenario().simulation.diagnosis().causes[0]
    assert skew.figure[1] == ppc.plots.qq.reading  # a density would not show the tail that it names
    assert "leaves out 2 other models" in hidden


def test_a_report_on_own_data_gives_each_model_and_says_why_one_cannot_be_fitted():
    visit = Visit(Workspace())
    visit.use_table(TableFile(File("mine.csv", ppc.to_csv(ppc.example("skew", dial=1)))))
    look(visit, {MODEL: "custom-a", FORMULA: "y ~ x", NAME: "<First>", STAT: "skewness"})
    pin = visit.as_pin()
    look(visit, {MODEL: "custom-b", FORMULA: "y ~ nothing"})
    look(visit, {MODEL: "custom-c", FORMULA: "y ~ x", FAMILY: "lognormal"})
    now, first = visit.scenario(), visit.pinned(pin)
    report = ppc.Report("Title", ppc.example("newcomb"), {}, author="A & B", notes="<i>")
    history.add_models_tried(report, now, tried.models_tried(visit), with_diagnosis=True)
    history.add_before_and_after(report, first, now, with_diagnosis=False)
    history.add_pinned(report, first, now)
    assert list(report.figures) == ["Before and after: Skewness", "Pinned and now: Skewness"]
    page = replace(report, figures={}).html()
    assert all(text in page for text in ("A &amp; B", "&lt;i&gt;", "&lt;First&gt;", "could not be fitted", "nothing"))
    before, after = page.partition("<h2>Before and after")[2].split("After: ")
    assert "failure" in before
    assert after.startswith(f"<strong>p = {now.check().p_short}")
