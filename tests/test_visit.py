"""Links, the workspace and the way between pages, without a browser."""

from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core import InputError
from ppc_core.export.scripts import comparison_script
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.formulas.parts import FormulaParts
from ppc_core.readers.files import File
from ppc_core.scenarios import choices, fields, workspace
from ppc_core.scenarios.comparison import Comparison
from ppc_core.scenarios.fields import DATA, MODEL, SCREENS, STAT, N, changed
from ppc_core.scenarios.repairing import prediction_gain, repaired
from ppc_core.scenarios.sources import TableFile
from ppc_core.scenarios.visit import NoUpload, Visit
from ppc_core.scenarios.workload import CACHE
from ppc_core.scenarios.workspace import Step, Workspace, Workspaces


def at(page, space=None, **link):
    visit = Visit(space or Workspace())
    visit.arrive(page, link)
    return visit


def follow(visit, address):
    parts = urlsplit(address)
    visit.arrive(parts.path.removeprefix("./") or "check", dict(parse_qsl(parts.query)))
    return visit


def csv(seed=0, name="secret.csv", columns=("weight", "dose")):
    table = pd.DataFrame(np.random.default_rng(seed).gamma(9, size=(30, len(columns))), columns=columns)
    return File(name, table.to_csv(index=False).encode())


def write(visit, **parts):
    scenario = visit.scenario()
    visit.change(scenario.link_to(replace(choices.as_written(scenario.choice), **parts)))
    return visit


def with_upload(space=None):
    visit = at("your_data", space)
    visit.use_table(TableFile(csv()))
    return follow(write(visit, formula="weight ~ dose"), visit.leave_for("check", {}))


def formulas(visit):
    return [choice.formula for choice in visit.kept_models()]


def test_a_change_clears_what_it_outdates_and_nothing_else():
    link = {"data": "fev", "model": "gamma", "n": "50", "stat": "max", "seed": "3", "reveal": "1", "pin": "x"}
    assert changed(link, {DATA: "roaches"}) == {"data": "roaches", "seed": "3", "pin": "x"}
    assert changed(link, {DATA: "fev", STAT: None}) == {key: link[key] for key in link if key != "stat"}
    assert changed(link, {N: 30}) == {key: link[key] for key in link if key != "reveal"} | {"n": "30"}


def test_no_private_value_outlives_its_data():
    assert [key for key, field in fields.FIELDS.items() if field.private and DATA not in field.follows] == []


def test_the_bare_address_opens_on_a_failure_and_released_links_keep_their_statistic():
    assert at("check").scenario().check().verdict == "failure"
    assert at("check", model="lognormal").scenario().statistic.key == "min"


def test_the_menu_carries_the_check_and_its_pin_past_other_pages():
    visit = at("check", data="roaches", n="100", pin="data=fev", view="plots")
    for page in ("compare", "froc", "learn", "your_data", "sample_size", "check"):
        follow(visit, visit.leave_for(page))
    assert visit.link == {"data": "roaches", "n": "100", "pin": "data=fev"}


def test_looking_changes_nothing():
    visit = with_upload()
    before = visit.workspace.latest(), visit.workspace.models("upload"), visit.workspace.size()
    for page in fields.SCREENS:
        visit.arrive(page, visit.link_to(page) | {"model": "custom", "formula": "weight ~ 1"})
        visit.query()
    assert (visit.workspace.latest(), visit.workspace.models("upload"), visit.workspace.size()) == before


def test_a_link_to_an_upload_shows_nothing_of_it_and_opens_only_in_its_own_browser():
    visit = with_upload()
    visit.change({STAT: "cor(y, dose)"})
    visit.change({fields.PIN: visit.as_pin()})
    assert not [word for word in ("secret", "weight", "dose") if word in str(visit.link)]
    assert at("check", visit.workspace, **visit.link).scenario().stat == "cor(y, dose)"
    for stranger in (Workspace(), with_upload().workspace):
        with pytest.raises(NoUpload):
            at("check", stranger, **visit.link).scenario()


def test_back_undoes_each_step_with_an_upload():
    visit = at("your_data")
    history = [dict(visit.link)]
    for step in (
        lambda: visit.use_table(TableFile(csv(1))),
        lambda: write(visit, formula="weight ~ dose"),
        lambda: visit.use_table(TableFile(csv(2))),
    ):
        step()
        history.append(dict(visit.link))
    seen = []
    for link in history[:0:-1]:
        visit.arrive("your_data", link)
        seen.append((visit.source(TableFile).file, visit.scenario().choice.formula))
    assert seen == [(csv(2), "weight ~ dose"), (csv(1), "weight ~ dose"), (csv(1), "weight ~ 1")]
    visit.arrive("your_data", {})
    assert visit.source(TableFile).is_empty


def test_a_refused_file_is_not_stood_in_for_and_a_corrected_one_keeps_the_model():
    visit = with_upload()
    visit.use_table(TableFile(File("secret.csv", b"a,a\n1,2\n3,4\n")))
    with pytest.raises(NoUpload, match="Two columns"):
        visit.scenario()
    visit.use_table(TableFile(csv(5)))
    assert visit.scenario().choice.formula == "weight ~ dose"
    visit.use_table(TableFile(csv(columns=("height", "age"))))
    assert visit.scenario().choice.formula == "height ~ 1"
    assert formulas(visit) == ["weight ~ dose"]


def test_forgetting_leaves_nothing_of_the_data_in_memory():
    visit = with_upload()
    visit.scenario().checks()
    link = dict(visit.link)
    assert any(csv().digest in key for key in CACHE._entries)
    visit.forget()
    assert visit.workspace.is_empty
    assert not any(csv().digest in key for key in CACHE._entries)
    with pytest.raises(NoUpload):
        at("check", visit.workspace, **link).scenario()


def test_an_idle_workspace_expires():
    spaces = Workspaces()
    idle, busy = (with_upload(spaces.of(secret)).workspace for secret in "ab")
    idle.used -= 8.1 * 3600
    busy.used -= 7.9 * 3600
    spaces.sweep()
    assert (idle.is_empty, spaces.of("a").is_empty, spaces.of("b") is busy, busy.is_empty) == (True, True, True, False)


def test_memory_is_bounded_without_dropping_the_data_in_use(monkeypatch):
    monkeypatch.setattr(workspace, "MOST_BYTES", 2.5 * len(csv().content))
    monkeypatch.setattr(workspace, "MAX_WORKSPACES_BYTES", 3 * len(csv().content))
    spaces = Workspaces()
    tokens = [spaces.of("a").record(Step(TableFile(csv(seed)))) for seed in range(4)]
    assert [bool(spaces.of("a").step(token)) for token in tokens] == [False, False, True, True]
    with pytest.raises(InputError, match="taken"):
        spaces.require_room(2 * len(csv().content))


def test_a_model_that_came_by_link_is_kept_when_it_is_left():
    visit = at("check", model="custom", formula="FEV ~ Ht")
    visit.change({MODEL: "gamma"})
    visit.change({DATA: "roaches"})
    assert formulas(visit) == []
    visit.change({DATA: "fev"})
    assert formulas(visit) == ["FEV ~ Ht"]
    other_tab = at("check", visit.workspace, model="custom", formula="FEV ~ Gender")
    other_tab.change({MODEL: "gamma"})
    assert sorted(formulas(visit)) == ["FEV ~ Gender", "FEV ~ Ht"]


def test_a_model_that_came_by_link_is_kept_when_its_page_is_left():
    visit = at("check", model="custom", formula="FEV ~ Ht")
    visit.leave_for("learn")
    assert formulas(visit) == ["FEV ~ Ht"]


def test_an_edit_after_back_replaces_the_one_that_was_undone():
    visit = write(at("check"), formula="FEV ~ Ht")
    earlier = dict(visit.link)
    write(visit, formula="FEV ~ typo").arrive("check", earlier)
    assert formulas(write(visit, formula="FEV ~ Age")) == ["FEV ~ Age"]


def test_a_tab_with_an_older_version_of_a_model_destroys_nothing():
    first = write(at("check"), formula="FEV ~ Ht")
    write(at("check", first.workspace, **first.link), formula="FEV ~ Ht + Age")
    first.change({STAT: "max"})
    assert formulas(first) == ["FEV ~ Ht + Age"]
    assert sorted(formulas(write(first, formula="FEV ~ 1"))) == ["FEV ~ 1", "FEV ~ Ht + Age"]


def test_a_second_edit_of_the_listed_priors_keeps_the_first():
    visit = at("check")
    for priors in ('{"Intercept": "normal(1, 1)"}', None, '{"Age": "normal(2, 2)"}'):
        visit.change({fields.PRIORS: priors})
    assert sorted(sorted(choice.priors)[0] for choice in visit.kept_models()) == ["Age", "Intercept"]


def test_a_reload_on_another_page_keeps_the_way_back():
    visit = at("check", data="roaches")
    follow(visit, visit.leave_for("learn"))
    assert at("learn", visit.workspace).link_to("check") == {"data": "roaches"}


def test_a_repair_joins_the_named_models_and_keeps_the_rest_of_a_written_one():
    visit = write(at("check"), formula="FEV ~ log(Age) + Smoke")
    before = visit.scenario()
    better = repaired(before, before.simulation.diagnosis().findings[0])
    assert better.definition == replace(before.choice, formula="FEV ~ log(Age) + Smoke + Ht").definition
    visit.change(before.link_to(better))
    assert [choice.name for choice in visit.kept_models()] == ["", "Normal, own priors, add Ht"]
    assert "predicts new rows better" in prediction_gain(before, visit.scenario())


def test_a_repair_that_changes_the_family_is_named_for_the_new_one():
    before = write(at("check", data="newcomb"), formula="time ~ 1", subset="time < 40").scenario()
    before = replace(before, choice=replace(before.choice, name="Normal, trimmed"))
    assert repaired(before, before.simulation.diagnosis().findings[0]).name == "Student-t, trimmed"


@pytest.mark.parametrize("page", SCREENS)
def test_a_hidden_diagnosis_stays_hidden_by_way_of_every_page(page):
    visit = at("check", hide_diagnosis="1")
    follow(visit, visit.leave_for(page))
    visit.open({})
    assert visit.link["hide_diagnosis"] == visit.link_to("check")["hide_diagnosis"] == "1"


@pytest.mark.parametrize(
    ("family", "formula", "expected"),
    [
        ("poisson", "fem ~ ment", "bernoulli"),
        ("poisson", "ordered(kid5) ~ ment", "cumulative"),
        ("poisson", "ment + 1 | cens(kid5 == 0) ~ 1", "weibull"),
        ("negative_binomial", "ment ~ 1", "negative_binomial"),
        ("negative_binomial", "phd ~ 1", "normal"),
        ("poisson", "ment ~ ~", "poisson"),
    ],
)
def test_the_family_follows_a_new_outcome_unless_it_was_chosen_and_still_suits(family, formula, expected):
    scenario = at("check", data="biochemists", model=family).scenario()
    assert scenario.sample.with_formula(scenario.choice, formula).family == expected


def test_a_formula_for_the_zeros_comes_back_with_its_family():
    hurdle = at("check", data="biochemists", model="hurdle").scenario().choice
    poisson = choices.with_family(hurdle, "poisson")
    assert (poisson.options, choices.with_family(poisson, hurdle.family)) == ({"family": "poisson"}, hurdle)


def test_models_are_ranked_on_shared_rows_and_only_against_their_like():
    link = {"model": "custom-1", "formula": "time ~ age", "family": "weibull", "subset": "age > 50"}
    comparison = Comparison.of(at("compare", data="lung_cancer", **link).scenario()).on_shared_rows().rankable()
    assert list(comparison.rivals) == ["exponential", "weibull", "lognormal"]
    assert {len(rival.model().y) for rival in comparison.rivals.values()} == {sum(ppc.example("lung_cancer").age > 50)}
    exec(comparison_script(list(comparison.rivals.values())), {})


def test_models_that_differ_never_read_alike():
    links = [
        {},
        {"priors": '{"Age": "normal(0, 1)"}'},
        {"priors": '{"Age": "normal(0, 2)"}'},
        {"model": "custom"},
        {"model": "custom", "name": "Mine"},
        {"model": "custom", "name": "Mine", "formula": "FEV ~ 1"},
        {"model": "custom", "name": "Mine", "family": "gamma"},
        {"seed": "2"},
    ]
    assert len({at("check", **link).scenario().title for link in links}) == len(links)


def test_models_of_another_outcome_are_not_compared():
    visit = write(at("compare"), formula="Ht ~ Age")
    comparison = Comparison.of(visit.scenario(), visit.kept_models())
    assert list(comparison.labels.values()) == ["Normal, own priors: Ht ~ Age"]
    assert "Lognormal" in comparison.left_out[0]


def test_a_statistic_asked_for_by_name_is_shown_or_its_absence_is_explained():
    assert at("check", stat="zeros").scenario().statistic.label == "Share of zeros"
    assert "between" in at("check", data="newcomb", stat="between").scenario().substitution


@pytest.mark.parametrize(
    ("edit", "formula"),
    [
        (lambda parts: parts.with_group("site"), "log(y) ~ a * b + I(c^2) + offset(t) - 1 + (1 | site)"),
        (lambda parts: parts.with_group(""), "log(y) ~ a * b + I(c^2) + offset(t) - 1"),
        (
            lambda parts: parts.with_predictors(["b", "c", "d e"]),
            "log(y) ~ I(c^2) + offset(t) - 1 + b + `d e` + (1 | g)",
        ),
        (lambda parts: parts.with_outcome("c"), "c ~ a * b + offset(t) - 1 + (1 | g)"),
        (lambda parts: parts.with_trials("n"), "log(y) | trials(n) ~ a * b + I(c^2) + offset(t) - 1 + (1 | g)"),
    ],
)
def test_a_menu_changes_one_part_of_a_typed_formula(edit, formula):
    assert str(edit(FormulaParts.of("log(y) ~ a * b + I(c^2) + offset(t) - 1 + (1 | g)"))) == formula


SUMMANDS = ["a", "a:b", "(a + b)^2", "log(c)", "(1 | g)", "offset(t)", "1", "0", "(a + c)", "`d e` * b"]


@given(st.lists(st.tuples(st.sampled_from("++-"), st.sampled_from(SUMMANDS)), min_size=1, max_size=5))
def test_taking_a_formula_apart_and_back_keeps_its_meaning(summands):
    text = "y ~ " + " ".join(f"{sign} {summand}" for sign, summand in summands)
    try:
        meaning = Formula.parse(text).predictors
    except InputError:
        return
    assert Formula.parse(str(FormulaParts.of(text))).predictors == meaning
