"""What a link should show, computed through the public API. It touches no cache, so it can catch a stale one."""

import json

import ppc_core as ppc
from ppc_core.checks.menu import MENU
from ppc_core.checks.statistics import suitable_statistics
from ppc_core.examples import EXAMPLES


def fresh_check(**link):
    dataset, seed = EXAMPLES[link.get("data", "fev")], int(link.get("seed", 1))
    listed = {choice.key: choice for choice in dataset.models}
    first = dataset.models[0]
    edits = json.loads(link.get("priors", "{}"))
    if link.get("model", "").startswith("custom"):
        definition = link.get("formula", first.formula), link.get("family", first.family), link.get("sigma"), edits
    else:
        choice = listed[link.get("model", first.key)]
        definition = choice.formula, choice.family, choice.sigma, {**choice.priors, **edits}
    formula, family, sigma, priors = definition
    rows = ppc.example(dataset.key, int(link["n"]) if "n" in link else None, float(link.get("dial", 0.7)), seed)
    model = model_with_usable(priors, formula, rows, family, sigma)
    draws, move = int(link.get("draws", 4000)), link.get("move", "hamiltonian")
    if link.get("source") == "prior":
        replicates = ppc.prior_predictive(model, draws, seed)
    else:
        fit = ppc.fit(model, draws, seed, move, int(link.get("budget", 1 if move == "stretch" else 32)))
        replicates = fit.replicate(new_groups=link.get("source") == "new_groups" and bool(model.groups))
    by, x = link.get("by", dataset.by), link.get("x", dataset.x)
    menu = {entry.key: entry for entry in MENU} | suitable_statistics(model.design, model.y, by, x, dataset.ordered)
    stat = link.get("stat") or dataset.statistic or dataset.exposed_by
    return ppc.check(replicates, menu.get(stat, stat))


def model_with_usable(priors, *definition):
    """A page sets aside the priors of parameters that the model lacks."""
    usable = {}
    for name, text in priors.items():
        try:
            ppc.Regression(*definition, priors=usable | {name: text})
            usable[name] = text
        except ppc.InputError:
            pass
    return ppc.Regression(*definition, priors=usable)


def fresh_p(**link):
    return fresh_check(**link).p_text
