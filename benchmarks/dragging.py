"""How often the chart changes while a slider is dragged from end to end in Chromium. No result is in the cache.

python -m benchmarks.dragging
"""

import time

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import serving
from benchmarks.serving import CHART, settle

SECONDS, DRAGS = 1.5, 5  # so quick that the hand is always ahead of the chart
CASES = {
    "Sample size, the lecture's data": ("?stat=skewness", 0),
    "Dial": ("?data=heavy_tails", 1),
}
WATCH = """selector => {
    const look = () => document.querySelector(`${selector} .role-mark`)?.innerHTML
    let before = look()
    window.painted = []
    const frame = () => {
        const now = look()
        if (now && now !== before) painted.push(performance.now())
        before = now ?? before
        requestAnimationFrame(frame)
    }
    frame()
}"""


def drag(page, which):
    """The times at which a new chart was painted before the release."""
    slider = page.get_by_test_id("stSlider").nth(which)
    slider.get_by_role("slider").press("End")
    settle(page)
    track = slider.get_by_role("group").bounding_box()
    right, middle = track["x"] + track["width"] - 8, track["y"] + track["height"] / 2
    page.evaluate(WATCH, CHART)
    page.mouse.move(right, middle)
    page.mouse.down()
    start = time.perf_counter()
    while (share := (time.perf_counter() - start) / SECONDS) < 1:
        page.mouse.move(right - share * track["width"], middle)
        page.wait_for_timeout(30)
    painted = page.evaluate("painted")
    page.mouse.up()
    return painted


if __name__ == "__main__":
    with sync_playwright() as playwright, serving.server() as (address, _):
        page = serving.launch(playwright).new_page(viewport={"width": 1366, "height": 768})
        for name, (link, which) in CASES.items():
            gaps = []
            for seed in range(DRAGS):
                page.goto(f"{address}/{link}&seed={100 + seed}")
                page.wait_for_selector(f"{CHART} .role-mark")
                gaps.extend(np.diff(drag(page, which)))
            print(f"{name}: {1000 / np.mean(gaps):.1f} charts a second, longest gap {max(gaps):.0f} ms")
