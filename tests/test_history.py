"""The models tried, as a report gives them."""

from dataclasses import replace

import ppc_core as ppc
from ppc_core.export import history
from ppc_core.readers.files import File
from ppc_core.scenarios import tried
from ppc_core.scenarios.fields import DATA, FAMILY, FORMULA, MODEL, NAME, PRIORS, STAT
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
    labels = look(visit, {FORMULA: "FEV ~ Ht"})
    assert labels == ["Gamma", "Normal", "Normal, edited priors", "Gamma (2)"]
    assert tried.models_tried(visit)[-1].formula == "FEV ~ Ht"
    visit.remove_model("custom-a", {MODEL: "gamma"})
    reloaded = Visit(visit.workspace)
    assert look(reloaded, {DATA: "fev"}) == labels[:3]
    tried.forget_models(visit.workspace)
    assert look(reloaded, {}) == ["Normal", "Normal, edited priors"]


def test_a_report_on_own_data_gives_each_model_and_says_why_one_cannot_be_fitted():
    visit = Visit(Workspace())
    visit.use_table(TableFile(File("mine.csv", ppc.to_csv(ppc.example("skew", dial=1)))))
    look(visit, {MODEL: "custom-a", FORMULA: "y ~ x", NAME: "<First>", STAT: "skewness"})
    pin = visit.as_pin()
    look(visit, {MODEL: "custom-b", FORMULA: "y ~ nothing"})
    look(visit, {MODEL: "custom-c", FORMULA: "y ~ x", FAMILY: "lognormal"})
    now, first = visit.scenario(), visit.pinned(pin)
    report = ppc.Report("Title", ppc.example("newcomb"), {}, author="A & B", notes="<i>")
    history.add_models_tried(report, now, tried.models_tried(visit))
    history.add_before_and_after(report, first, now, with_diagnosis=False)
    history.add_pinned(report, first, now)
    assert list(report.figures) == ["Before and after: Skewness", "Pinned and now: Skewness"]
    page = replace(report, figures={}).html()
    assert all(text in page for text in ("A &amp; B", "&lt;i&gt;", "&lt;First&gt;", "could not be fitted", "nothing"))
    before, after = page.partition("<h2>Before and after")[2].split("After: ")
    assert "failure" in before
    assert after.startswith(f"<strong>p = {now.check().p_short}")
