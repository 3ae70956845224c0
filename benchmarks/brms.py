"""Runs exported R scripts with real brms, and compares their p-values with ours. Each compiles for about a minute.

python -m benchmarks.brms [case ...]    # by default, all of CASES
python -m benchmarks.brms --parse       # only has Stan parse the model, for every bundled one too
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd

from ppc_core.examples import EXAMPLES
from ppc_core.export.brms.script import r_script
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

CASES = {
    "lecture": "data=fev",
    "slopes": "data=sleepstudy&model=slopes",
    "zero-inflated": "data=roaches&model=zinb",
    "censored": "data=lung_cancer&model=weibull",
    "ordinal": "data=wine&model=judges",
    "nonlinear": "data=puromycin&model=two_curves",
    "spread": "data=fev&model=spread_age",
    "series": "data=lynx&model=ar2",
    "mixture": "data=faithful&model=mixture",
    "categorical": "data=womenlf&model=children",
    "beta-binomial": "data=rat_tumours&model=beta_binomial",
    "hurdle": "data=biochemists&model=hurdle",
    "smooth": "data=mcycle&model=smooth",
    "new groups": "data=eight_schools&model=multilevel&source=new_groups",
    "prior": "data=fev&model=spread_smoke&source=prior",
    "truncated": "data=biochemists&model=custom&formula=art | trunc(lb = 1) ~ fem %2B ment&subset=art > 0"
    "&family=negative_binomial&n=400",
    "censored counts": "data=biochemists&model=custom&formula=pmin(art, 4) | cens(art >= 4) ~ ment"
    "&family=poisson&n=200",
}
EFFECTIVE_DRAWS = 2000  # about what brms's 4,000 are worth
MOST_ERRORS = 4
SAVING = 'write.csv(results, "results.csv", row.names = FALSE)\n'
ONLY_PARSING = """
brm <- function(..., control, init, seed, refresh) {
  rstan::stanc(model_code = brms::make_stancode(...))
  quit()
}
"""


def run(script, before="", after=""):
    """The table of p-values, if it gets that far."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, make in script.files.items():
            (folder / file).write_bytes(make())
        (folder / "check.R").write_text(before + script.text + after, encoding="utf-8")
        done = subprocess.run(["Rscript", "check.R"], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr[-1500:])
        return pd.read_csv(folder / "results.csv", index_col=0) if after else None


def script_of(link):
    scenario = Scenario.from_query(Query(dict(parse_qsl(link))))
    return r_script(scenario.replicates(), scenario.checks(), scenario.title), scenario.checks()


def compare(name):
    script, checks = script_of(CASES[name])
    results = run(script, after=SAVING)
    theirs, ours = results["p"].to_numpy(), np.array([found.p_value for found in script.checks])
    middle = (theirs + ours) / 2
    errors = np.hypot([found.mcse for found in script.checks], np.sqrt(middle * (1 - middle) / EFFECTIVE_DRAWS))
    gaps = np.abs(theirs - ours)
    worst = np.argmax(gaps / errors)
    print(
        f"{name:16} {len(results)} of {len(checks)} statistics   largest gap in p {gaps.max():.3f}   "
        f"most Monte Carlo errors {gaps[worst] / errors[worst]:.1f} ({results.index[worst]})",
        *script.differences,
        sep="\n    ",
        flush=True,
    )
    return gaps[worst] / errors[worst] < MOST_ERRORS


def parses(link):
    try:
        run(script_of(link)[0], before=ONLY_PARSING)
    except RuntimeError as error:
        print(link, error, sep="\n", flush=True)
        return False
    return True


if __name__ == "__main__":
    if sys.argv[1:] == ["--parse"]:
        bundled = [f"data={key}&model={choice.key}" for key, dataset in EXAMPLES.items() for choice in dataset.models]
        passed = list(map(parses, [*CASES.values(), *bundled]))
    else:
        passed = list(map(compare, sys.argv[1:] or CASES))
    print(f"{sum(passed)} of {len(passed)} passed")
    sys.exit(not all(passed))
