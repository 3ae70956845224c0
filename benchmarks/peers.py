"""Effective draws per CPU second of the worst parameter, beside JAGS, nutpie and Stan. Medians of five seeds.

python -m benchmarks.peers [FROC file]

Every side keeps 4,000 draws and pays for its warm-up and for the same diagnostics; compiling is left out. ESS comes
from arviz-stats. Peers that are not installed are skipped: they need Rscript with rjags; pymc with nutpie 0.16.11;
and cmdstanpy with CmdStan.
"""

import importlib.util
import logging
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

import ppc_core as ppc
from benchmarks.timing import bundled_model, timed
from ppc_core.sampling.diagnostics import rhat_and_ess

MODELS = Path(__file__).parent / "peer_models"
WORK = Path(tempfile.mkdtemp())


def as_scalars(arrays):
    """(parameter, chain, draw)"""
    return np.concatenate([np.reshape(each, (*each.shape[:2], -1)).transpose(2, 0, 1) for each in arrays])


def arrays_of(model):
    mean = model.predictors[0]
    columns = mean.coefficients.design.values
    groups = {"group": mean.effects[0].varying.groups.codes + 1} if model.groups else {}
    # Centred predictors help the peers, as standardising helps us.
    matrix = columns - np.append(0, columns[:, 1:].mean(axis=0))
    matrix[:, 1:] /= matrix[:, 1:].std(axis=0)
    return {"y": model.y, "X": matrix, "offset": mean.offset, "n": len(model.y), "k": matrix.shape[1], **groups}


def ours(model):
    def run(seed):
        seconds, fit = timed(lambda: ppc.fit(model, seed=seed), time.process_time)
        return seconds, as_scalars(fit.posterior.values())

    return run


def with_diagnostics(seconds, draws):
    return seconds + timed(lambda: rhat_and_ess(draws), time.process_time)[0], draws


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
        return with_diagnostics(seconds, pd.read_csv(WORK / "draws.csv").to_numpy().T.reshape(-1, 4, 1000))

    return run


def nutpie(name, model, adaptation):
    import nutpie
    import pymc as pm

    data = arrays_of(model)
    with pm.Model() as peer:
        eta = data["X"] @ pm.Normal("beta", 0, 5, shape=data["k"])
        if name == "radon":
            effect = pm.Exponential("sd", 1) * pm.Normal("effect", shape=int(data["group"].max()))
            eta += effect[data["group"] - 1]
        if name == "roaches":
            pm.NegativeBinomial("y", pm.math.exp(eta + data["offset"]), pm.LogNormal("phi", 0, 2), observed=data["y"])
        else:
            pm.Normal("y", eta, pm.Exponential("sigma", 1), observed=data["y"])
    compiled = nutpie.compile_pymc_model(peer)

    def run(seed):
        sample = partial(
            nutpie.sample, compiled, chains=4, cores=1, seed=seed + 1, progress_bar=False, adaptation=adaptation
        )
        seconds, trace = timed(sample, time.process_time)
        return with_diagnostics(seconds, as_scalars(trace.posterior[each.name].to_numpy() for each in peer.free_RVs))

    return run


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

    return run


def race(name, runners):
    rates = {}
    for sampler, prepare in runners.items():
        run = prepare()
        run(0)
        rates[sampler] = np.median([array_stats.ess(draws).min() / seconds for seconds, draws in map(run, range(1, 6))])
    peers = [rate for sampler, rate in rates.items() if sampler != "ours"]
    ratio = f"; {rates['ours'] / max(peers):.1f} times the fastest peer" if peers else ""
    print(f"{name}: " + ", ".join(f"{sampler} {rate:,.0f}" for sampler, rate in rates.items()) + ratio, flush=True)


if __name__ == "__main__":
    for name, key in (("fev", "normal"), ("roaches", "negative_binomial"), ("radon", "multilevel")):
        model = bundled_model(name, key)
        runners = {"ours": partial(ours, model)}
        if shutil.which("Rscript") and shutil.which("jags"):
            runners["JAGS"] = partial(jags, name, model)
        if importlib.util.find_spec("nutpie"):
            runners |= {f"nutpie ({kind})": partial(nutpie, name, model, kind) for kind in ("diag", "low_rank")}
        race(name, runners)
    model = ppc.Froc(ppc.read_froc(sys.argv[1]) if sys.argv[1:] else ppc.example_study("odd_reader"))
    race(
        "FROC",
        {"ours": partial(ours, model)}
        | ({"Stan": partial(stan, model)} if importlib.util.find_spec("cmdstanpy") else {}),
    )
