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
        formula, priors = link.get("formula", first.formula), edits
        options = {
            name: link[name]
            for name in ("family", "sigma", "zero_share", "link", "subset", "nonlinear")
            if name in link
        }
        options.setdefault("family", first.family)
    else:
        choice = listed[link.get("model", first.key)]
        formula, priors, options = choice.formula, {**choice.priors, **edits}, choice.options
    rows = ppc.example(dataset.key, int(link["n"]) if "n" in link else None, float(link.get("dial", 0.7)), seed)
    model = model_with_usable(priors, formula, rows, **options)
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


def model_with_usable(priors, *definition, **options):
    """A page sets aside the priors of parameters that the model lacks."""
    if options.get("nonlinear"):
        return ppc.Regression(*definition, priors=priors, **options)
    usable = {}
    for name, text in priors.items():
        try:
            ppc.Regression(*definition, priors=usable | {name: text}, **options)
            usable[name] = text
        except ppc.InputError:
            pass
    return ppc.Regression(*definition, priors=usable, **options)


def fresh_p(**link):
    return fresh_check(**link).p_text
