"""Effective draws per CPU second of the worst parameter, beside JAGS, nutpie, brms and Stan. Medians of five seeds.

python -m benchmarks.peers [race ...] [peer ...] [FROC file]    # by default, all races and all peers but brms

Every side keeps 4,000 draws and pays for its warm-up and for the same diagnostics; compiling is left out. ESS comes
from arviz-stats. Peers that are not installed are skipped: they need Rscript with rjags or brms; pymc with nutpie
0.16.11; and cmdstanpy with CmdStan. brms compiles for a minute in each race. Name the peer `none` to run ours alone.
"""

import importlib.util
import logging
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

import ppc_core as ppc
from benchmarks.timing import bundled_model, timed
from ppc_core.sampling.diagnostics import rhat_and_ess

MODELS = Path(__file__).parent / "peer_models"
WORK = Path(tempfile.mkdtemp())
SEEDS = range(1, 6)
RACES = {  # the bundled data and model, and brms's name for the family
    "fev": ("fev", "normal", "gaussian"),
    "roaches": ("roaches", "negative_binomial", "negbinomial"),
    "radon": ("radon", "multilevel", "gaussian"),
    "slopes": ("sleepstudy", "slopes", "gaussian"),
    "ordinal": ("wine", "ordinal", "cumulative"),
    "censored": ("lung_cancer", "weibull", "weibull"),
    "smooth": ("mcycle", "smooth", "gaussian"),
    "zip": ("roaches", "zip", "zero_inflated_poisson"),
    "zinb": ("roaches", "zinb", "zero_inflated_negbinomial"),
}
PEERS = ("jags", "nutpie", "brms", "stan", "none")


def as_scalars(arrays):
    """(parameter, chain, draw)"""
    return np.concatenate([np.reshape(each, (*each.shape[:2], -1)).transpose(2, 0, 1) for each in arrays])


def arrays_of(model):
    """The `special` rows are censored or 0, and the `plain` ones are the rest. Rows and groups count from 1."""
    mean, y = model.predictors[0], model.y
    columns = mean.coefficients.design.values
    # Standardising helps the peers, as it helps us.
    matrix = columns - np.append(0, columns[:, 1:].mean(axis=0))
    matrix[:, 1:] /= matrix[:, 1:].std(axis=0)
    if model.family.name == "normal":
        y = (y - y.mean()) / y.std()
    if model.family.name == "weibull":
        y = y / y.mean()
    is_special = model.outcome.censored != 0 if model.outcome.censoring else y == 0
    arrays = {"y": y, "X": matrix, "offset": mean.offset, "n": len(y), "k": matrix.shape[1], "one": np.ones(len(y))}
    arrays |= {"special": np.flatnonzero(is_special) + 1, "plain": np.flatnonzero(~is_special) + 1}
    for varying in (term.varying for term in mean.effects):
        arrays |= {"group": varying.groups.codes + 1} if varying.groups else {"Z": varying.design.values}
    return {name: values for name, values in arrays.items() if np.size(values)}


def after_one_call(run):
    """The seconds and draws of each seed, once the sampler has loaded what it needs."""
    run(0)
    return map(run, SEEDS)


def ours(model):
    def run(seed):
        seconds, fit = timed(lambda: ppc.fit(model, seed=seed), time.process_time)
        return seconds, as_scalars(fit.posterior.values())

    return after_one_call(run)


def with_diagnostics(seconds, draws):
    return seconds + timed(lambda: rhat_and_ess(draws), time.process_time)[0], draws


def draws_in(file):
    return pd.read_csv(file).to_numpy().T.reshape(-1, 4, 1000)


def jags(name, model):
    def in_r(values):
        vector = f"c({','.join(map(str, np.ravel(values, order='F')))})"
        return f"matrix({vector}, {len(values)})" if np.ndim(values) == 2 else vector

    (WORK / "data.R").write_text(
        f"list({','.join(f'{key}={in_r(values)}' for key, values in arrays_of(model).items())})"
    )

    def run(seed):
        command = [
            "Rscript",
            MODELS / "jags.R",
            MODELS / f"{name}.jags",
            WORK / "data.R",
            WORK / "draws.csv",
            str(seed),
        ]
        seconds = float(subprocess.run(command, capture_output=True, check=True, text=True).stdout.split()[-1])
        return with_diagnostics(seconds, draws_in(WORK / "draws.csv"))

    return map(run, SEEDS)


def brms(model, family):
    model.table.to_csv(WORK / "data.csv", index=False)
    command = ["Rscript", MODELS / "brms.R", model.formula, family, WORK / "data.csv", WORK, *map(str, SEEDS)]
    lines = subprocess.run(command, capture_output=True, check=True, text=True).stdout.splitlines()
    times = [float(line.split()[1]) for line in lines if line.startswith("seconds")]
    return [with_diagnostics(each, draws_in(WORK / f"{seed}.csv")) for seed, each in zip(SEEDS, times, strict=True)]


def nutpie(build, adaptation):
    import nutpie

    peer, compiled = build()

    def run(seed):
        sample = partial(
            nutpie.sample, compiled, chains=4, cores=1, seed=seed + 1, progress_bar=False, adaptation=adaptation
        )
        seconds, trace = timed(sample, time.process_time)
        return with_diagnostics(seconds, as_scalars(trace.posterior[each.name].to_numpy() for each in peer.free_RVs))

    return after_one_call(run)


def nutpie_runners(name, model):
    """With both metrics; and where there are effects, both centred and not."""
    import nutpie as library
    import pymc as pm

    from benchmarks.peer_models.in_pymc import MODELS as IN_PYMC

    @cache
    def build(form):
        with pm.Model() as peer:
            IN_PYMC[name](arrays_of(model), **forms[form])
        return peer, library.compile_pymc_model(peer)

    has_effects = model.predictors[0].effects
    forms = {", centred": {"centred": True}, ", non-centred": {"centred": False}} if has_effects else {"": {}}
    return {
        f"nutpie ({metric}{form})": partial(nutpie, partial(build, form), metric)
        for form, metric in product(forms, ("diag", "low_rank"))
    }


def stan(model):
    import cmdstanpy

    cmdstanpy.utils.get_logger().setLevel(logging.ERROR)
    study, program = (
        model.study,
        cmdstanpy.CmdStanModel(stan_file=shutil.copy(MODELS / "froc.stan", WORK), stanc_options={"O1": True}),
    )
    hits = study.hits.reshape(len(study.hits), -1).T
    data = {
        "levels": hits.shape[1],
        "cells": len(hits),
        "exposure": model.exposure,
        "lesions": np.column_stack([study.n_lesions - hits.sum(axis=1), hits]),
        "false_alarms": study.false_alarms.sum(axis=(1, 2)),
    }

    def run(seed):
        sample = partial(
            program.sample, data, seed=seed, inits=0.5, iter_warmup=500, parallel_chains=1, show_progress=False
        )
        seconds, fit = timed(sample, lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))
        return with_diagnostics(seconds, fit.draws()[..., 7:].transpose(2, 1, 0))

    return after_one_call(run)


def race(name, runners):
    rates = {
        sampler: np.median([array_stats.ess(draws).min() / seconds for seconds, draws in runs()])
        for sampler, runs in runners.items()
    }
    print(f"{name}: ours {rates['ours']:,.0f}")
    for sampler, rate in list(rates.items())[1:]:
        print(f"    {sampler} {rate:,.0f}: ours is {rates['ours'] / rate:.1f} times as fast")
    sys.stdout.flush()


def has_in_r(package):
    command = ["Rscript", "-e", f"library({package})"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


def regression_race(name, peers):
    data, key, family = RACES[name]
    model = bundled_model(data, key)
    runners = {"ours": partial(ours, model)}
    if "jags" in peers and has_in_r("rjags"):
        runners["JAGS"] = partial(jags, name, model)
    if "nutpie" in peers and importlib.util.find_spec("nutpie"):
        runners |= nutpie_runners(name, model)
    if "brms" in peers and has_in_r("brms"):
        runners["brms"] = partial(brms, model, family)
    race(name, runners)


def froc_race(files, peers):
    model = ppc.Froc(ppc.read_froc(files[0]) if files else ppc.example_study("odd_reader"))
    runners = {"ours": partial(ours, model)}
    if "stan" in peers and importlib.util.find_spec("cmdstanpy"):
        runners["Stan"] = partial(stan, model)
    race("froc", runners)


if __name__ == "__main__":
    asked, races = sys.argv[1:], [*RACES, "froc"]
    peers = [each for each in asked if each in PEERS] or ["jags", "nutpie", "stan"]
    files = [each for each in asked if each not in (*races, *PEERS)]
    if unknown := [each for each in files if not Path(each).is_file()]:
        sys.exit(f"{unknown[0]} is no file. The races are {', '.join(races)}; the peers are {', '.join(PEERS)}.")
    for name in [each for each in asked if each in races] or races:
        if name == "froc":
            froc_race(files, peers)
        else:
            regression_race(name, peers)
