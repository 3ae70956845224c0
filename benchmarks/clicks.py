"""Milliseconds from a click to the painted result in Chromium. No result is in the cache beforehand.

python -m benchmarks.clicks
"""

import re
import time

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import serving
from benchmarks.serving import CHART, open_option, settle

MARKS = f"{CHART} .role-mark"
# Starts at the browser's own event, and ends on the frame after the first result has changed.
WATCH = """selector => {
    const look = () => {
        const first = document.querySelector(selector)
        const marks = [...first?.querySelectorAll('.role-mark path, canvas') ?? []]
        return marks.map(mark => mark.outerHTML).join('')
    }
    const before = look()
    let start
    const begin = () => start ??= performance.now()
    for (const event of ['pointerup', 'keydown']) addEventListener(event, begin, {capture: true, once: true})
    window.painted = new Promise(done => {
        const frame = () => {
            const now = start && look()
            if (now && now !== before) setTimeout(() => done(performance.now() - start))
            else requestAnimationFrame(frame)
        }
        frame()
    })
}"""


def menu(name, option):
    return lambda page: open_option(page, name, option).click


def view(name):
    return lambda page: page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).first.click


def button(name):
    return lambda page: page.get_by_role("button", name=name).first.click


def smaller(page):
    page.get_by_role("slider").first.focus()
    return lambda: page.keyboard.press("ArrowLeft")


def tile(at):
    return lambda page: lambda: page.locator(f"{CHART} path[opacity='0.001']").nth(at).click(force=True)


PLOTS = (
    "ECDF overlay", "Histograms", "Q-Q plot", "Data by group", "The statistic by group", "Two statistics",
    "Predictive intervals", "Along a predictor", "Residuals against fitted", "PIT", "LOO-PIT",
)  # fmt: skip
CASES = {
    "Check: new statistic": (
        "?",
        [menu("Statistic", name) for name in ("Median", "Skewness", "Maximum", "Chi-square", "Range")],
    ),
    "Check: new model": ("?", [menu("Model", name) for name in ("Lognormal", "Gamma", "Normal, spread by age")]),
    "Check: new n": ("?", [smaller] * 4),
    "Check: new plot, n = 654": ("?data=fev654&view=plots", [menu("Plot", name) for name in PLOTS]),
    "Check: new view": (
        "?",
        [view(name) for name in ("Demos", "Plug-in", "Line-up", "Model and priors", "Estimates", "Sampler")],
    ),
    "Check: one step": ("?view=steps", [button(re.compile("Step$"))] * 4),
    "FROC: tile": ("froc?", [tile(at) for at in (3, 50, 120)]),
    "FROC: view or statistic": ("froc?", [menu("Statistic", "Deviance"), *map(view, ("p-value", "Curves", "AUC"))]),
    "FROC: refit, 5 × 4": (
        "froc?",
        [menu("Thresholds", "Separate for each"), menu("Model", "Search"), smaller],
    ),
    "Compare: new statistic": (
        "compare?view=pair",
        [menu("Statistic", name) for name in ("Median", "Skewness", "Maximum")],
    ),
    "Sample size: first result": ("sample_size?", [smaller, view("p against n")]),
    "Learn: new model": (
        "learn?lesson=lung-function",
        [menu("Model", name) for name in ("Lognormal", "Gamma", "Normal, spread by age")],
    ),
}


def measure(page, address, link, actions, seeds):
    for seed in seeds:
        page.goto(f"{address}/{link}&seed={seed}")
        page.wait_for_selector(MARKS, state="attached")
        for action in actions:
            settle(page)
            click = action(page)
            page.wait_for_timeout(150)
            page.evaluate(WATCH, CHART)
            click()
            yield page.evaluate("window.painted")


if __name__ == "__main__":
    with sync_playwright() as playwright:
        page = serving.launch(playwright).new_page(viewport={"width": 1366, "height": 768})
        start = time.perf_counter()
        with serving.server() as (address, _):
            page.goto(address)
            page.wait_for_selector(f"{MARKS} path", state="attached")
            print(f"Start to first chart: {time.perf_counter() - start:.1f} s")
            for number, (name, (link, actions)) in enumerate(CASES.items(), 1):
                times = list(
                    measure(
                        page, address, link, actions, range(100 * number, 100 * number + max(2, 20 // len(actions)))
                    )
                )
                print(
                    f"{name:28} median {np.median(times):4.0f}, 95% {np.quantile(times, 0.95):4.0f}, of {len(times)}",
                    flush=True,
                )
