"""Seconds for a fit and all checks of 50,000 simulated counts, with 1,000 draws: in Python, and on the Check page.

python -m benchmarks.large_check
"""

import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import ppc_core as ppc
from benchmarks import serving
from benchmarks.serving import CHART

ROWS, DRAWS, SEEDS = 50_000, 1000, range(1, 4)
FORMULA, FAMILIES = "y ~ x + z + g", ("poisson", "negative_binomial", "zero_inflated_poisson")
MILESTONES = {"first chart": f"{CHART} .role-mark path", "all checks": ".results", "diagnosis": "p.diagnosis"}


def counts():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=ROWS), "z": rng.random(ROWS), "g": rng.choice(["a", "b"], ROWS)})
    return data.assign(y=rng.poisson(np.exp(1.5 + 0.4 * data.x - data.z) * rng.gamma(2, 0.5, ROWS)))


def in_python(data, family, seed):
    start = time.perf_counter()
    fit = ppc.fit(ppc.Regression(FORMULA, data, family), DRAWS, seed)
    fitted = time.perf_counter() - start
    ppc.check_all(fit.replicate())
    return fitted, time.perf_counter() - start


def on_page(page, address, family, seed):
    """From the change of address, as by a click on a page that is open."""
    page.goto(f"{address}&view=model&source=prior&n=10")
    serving.settle(page)
    link = f"{address}&{urlencode({'formula': FORMULA, 'family': family, 'seed': seed})}"
    page.evaluate(
        """([link, chart]) => {
            document.querySelectorAll(`${chart} .role-mark`).forEach(mark => mark.remove())
            history.pushState({}, '', link)
            dispatchEvent(new PopStateEvent('popstate'))
        }""",
        [link, CHART],
    )
    start = time.perf_counter()
    for selector in MILESTONES.values():
        page.wait_for_selector(selector, timeout=120_000)
        yield time.perf_counter() - start


def report(title, names, times):
    print(f"{title}:", ", ".join(f"{name} {at:.1f}" for name, at in zip(names, np.median(times, 0), strict=True)))


if __name__ == "__main__":
    data = counts()
    for family in FAMILIES:
        report(f"{family}, in Python", ("fit", "all checks"), [in_python(data, family, seed) for seed in SEEDS])
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, serving.server() as (address, _):
        data.to_csv(path := Path(folder) / "counts.csv", index=False)
        page = serving.launch(playwright).new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{address}/your_data")
        page.locator("input[type=file]").set_input_files(path)
        page.wait_for_url("**own=*")
        serving.settle(page)
        upload = page.url.replace("your_data", "")
        for family in FAMILIES:
            report(f"{family}, on the page", MILESTONES, [list(on_page(page, upload, family, seed)) for seed in SEEDS])
