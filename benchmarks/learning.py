"""Seconds that the server takes to draw each lesson and mystery case, the first time and again.

Run as `python -m benchmarks.learning`.
"""

import time
from pathlib import Path
from statistics import median

from streamlit.testing.v1 import AppTest

from ppc_core.lessons.lesson import lesson_files
from ppc_core.lessons.mystery import DECKS
from ppc_core.scenarios.workload import CACHE


def seconds(**link):
    app = AppTest.from_file(Path(__file__).parents[1] / "app.py", default_timeout=120)
    app.query_params.update(view="glossary")
    app.switch_page("pages/learn.py").run()
    app.query_params.clear()
    app.query_params.update(link)
    CACHE.discard("")
    times = []
    for _ in range(2):
        start = time.process_time()
        app.run()
        times.append(time.process_time() - start)
        assert app.get("vega_lite_chart") and not app.exception
    return times


def report(name, times):
    first, again = zip(*times, strict=True)
    print(f"{name}: first {median(first):.2f} (at most {max(first):.2f}), again {median(again):.2f}")


if __name__ == "__main__":
    seconds()  # the first chart pays for imports
    of_lessons = {name: seconds(lesson=name) for name in lesson_files()}
    report("Lessons", of_lessons.values())
    print("  slowest:", ", ".join(sorted(of_lessons, key=of_lessons.get, reverse=True)[:3]))
    for level, deck in DECKS.items():
        numbers = range(1, len(deck) + 1)
        report(f"Cases, {level}", [seconds(view="mystery", level=level, case=str(number)) for number in numbers])
