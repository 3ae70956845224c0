"""Large uploads: reading them, clicking with them, what others feel of them, and the memory that they leave.

python -m benchmarks.uploads [reading] [draws] [clicks] [stalls] [memory [patiently]] [names of files] [port]

Without the name of a part it runs them all, each for one or two minutes. `patiently` also waits until the files of
visitors who left are dropped. The first run also makes the files, which take 1 GB in the temporary folder.
"""

import asyncio
import io
import multiprocessing
import re
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import ppc_core as ppc
from benchmarks import classroom, large_files, serving
from benchmarks.large_files import large_file
from benchmarks.serving import CHART
from benchmarks.timing import timed
from ppc_core.limits import LARGE_UPLOAD_MINUTES
from ppc_core.progress import reporting_to
from ppc_core.scenarios.workspace import SECONDS_BETWEEN_SWEEPS, SECONDS_TO_RETURN

CHECKED_ROWS = 500  # so that what is timed is the upload's burden, and not the replicates
PATIENCE = 300_000  # milliseconds
STALLING = (
    "numbers-50.csv", "numbers.xlsx", "numbers.parquet", "numbers.rds", "numbers.dta", "numbers.sav", "draws-50.csv",
    "draws.nc", "wide.csv",
)  # fmt: skip
PORT = next((int(word) for word in sys.argv[1:] if word.isdigit()), 0)
NAMED = [word for word in sys.argv[1:] if word in large_files.TABLES]


def megabytes(process="self", measure="VmRSS"):
    return int(re.search(rf"{measure}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1]) // 1000


def processor_seconds(process="self"):
    """With those of the children that have ended."""
    return sum(map(int, Path(f"/proc/{process}/stat").read_text().split()[13:17])) / 100


def read(path):
    if path.suffix == ".nc":
        return ppc.read_draws(path)
    if path.name.startswith("draws"):
        with path.open() as lines:
            return ppc.read_draws(path, np.zeros(lines.readline().count(",") + 1))
    return ppc.read_table(path)


def measure_reading(path):
    reports, before, outcome = [time.monotonic()], processor_seconds(), ""
    with reporting_to(lambda *_: reports.append(time.monotonic())):
        try:
            read(path)
        except ppc.InputError as error:
            outcome = f"refused: {error}"
    silence = np.diff([*reports, time.monotonic()]).max()
    return (
        f"{processor_seconds() - before:5.1f} s of CPU, peak {megabytes(measure='VmHWM'):5} MB, "
        f"at most {silence:4.1f} s between reports {outcome}"
    )


def reading():
    """Each file in a fresh process."""
    for path in map(large_file, NAMED or large_files.TABLES):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(f"{path.name:18} {path.stat().st_size / 1e6:3.0f} MB:", pool.submit(measure_reading, path).result())


def draws():
    for number, rows in ((100, 1000), (100, 10_000), (100, 100_000), (1000, 100), (10_000, 100), (100_000, 100)):
        stream = io.BytesIO()
        large_files.to_csv(large_files.draws(number, rows), stream)
        stream.seek(0)
        seconds, _ = timed(lambda stream=stream, rows=rows: ppc.read_draws(stream, np.zeros(rows)), time.process_time)
        print(f"read_draws of {number:,} draws of {rows:,} rows: {seconds:.2f} s of CPU")


@contextmanager
def app():
    """Gives a function that opens a page in a new browser, the server's address, and its process's number."""
    with serving.server(port=PORT) as (address, process), sync_playwright() as playwright:
        browser = serving.launch(playwright)

        def visit(link="your_data"):
            page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
            page.set_default_timeout(PATIENCE)
            page.goto(f"{address}/{link}")
            page.get_by_role("button", name="Forget my data").wait_for()
            serving.settle(page)
            return page

        yield visit, address, process.pid


def upload(page, path):
    """Whether it was taken."""
    page.locator("input[type=file]").nth(1 if path.name.startswith("draws") else 0).set_input_files(path)
    in_use, refusal = page.get_by_role("button", name="Remove file"), page.get_by_test_id("stToast")
    in_use.or_(refusal).first.wait_for()
    serving.settle(page)
    return not refusal.count()


def clicks():
    """The server's CPU time for each step, while up to three visitors have a large upload each."""
    with app() as (visit, address, server):

        def step(name, page, act):
            before = processor_seconds(server)
            page.bring_to_front()
            act()
            page.wait_for_timeout(300)
            serving.settle(page)
            print(f"  {name}: {processor_seconds(server) - before:.2f} s of CPU, {megabytes(server)} MB", flush=True)

        def choose(page, statistic):
            step(statistic, page, serving.open_option(page, "Statistic", statistic).click)

        pages = []
        for name in NAMED or ("numbers-99.csv", "fewer-digits.csv", "wide.csv"):
            print(name)
            pages.append(page := visit())
            step("upload", page, lambda page=page, name=name: upload(page, large_file(name)))
            for _ in range(2):
                step("checkbox", page, page.get_by_text("The rows are a sequence in time").click)
            link = f"{address}/?{page.url.partition('?')[2]}&n={CHECKED_ROWS}"
            step("first check", page, lambda page=page, link=link: page.goto(link) and page.wait_for_selector(CHART))
            choose(page, "Median")
        print("Each of them again")
        for page in pages:
            page.bring_to_front()
            choose(page, "Minimum")
        print(f"Peak: {megabytes(server, 'VmHWM')} MB")


@contextmanager
def bystander(address):
    """A visitor who asks for one new statistic after another. Gives the list of their waits."""
    waits, done = [], threading.Event()

    async def keep_clicking():
        async with classroom.session(address) as socket:
            for number in count():
                start = time.monotonic()
                await classroom.click(socket, {"stat": f"max(y) - {number}"})
                waits.append(time.monotonic() - start)
                if done.wait(0.1):
                    return

    thread = threading.Thread(target=asyncio.run, args=[keep_clicking()])
    thread.start()
    try:
        yield waits
    finally:
        done.set()
        thread.join()


def stalls():
    with app() as (visit, address, _), bystander(address) as waits:
        for path in map(large_file, NAMED or STALLING):
            page = visit("your_data?view=draws" if path.name.startswith("draws") else "your_data")
            usual = np.median(waits or [np.nan])
            waits.clear()
            seconds, _ = timed(lambda page=page, path=path: upload(page, path))
            time.sleep(0.3)
            longest = f"another visitor waited at most {max(waits):.2f} s (usually {usual:.2f} s)"
            print(f"{path.name:18} shown after {seconds:4.1f} s; {longest}", flush=True)
            page.get_by_role("button", name="Forget my data").click()
            serving.settle(page)
            page.context.close()


def memory():
    """Ten visitors upload 50 MB each. Five forget their data, and five just leave."""
    content = large_file("numbers-50.csv").read_bytes()
    path = large_files.FOLDER / "another.csv"
    with app() as (visit, _, server):
        pages = [visit()]
        print(f"Before any upload: {megabytes(server)} MB")
        pages += [visit() for _ in range(9)]
        for number, page in enumerate(pages):
            path.write_bytes(content.replace(b"site", b"site%d" % number, 1))
            page.bring_to_front()
            if not upload(page, path):
                print("Refused:", page.get_by_test_id("stToast").inner_text())
        print(f"With ten uploads: {megabytes(server)} MB")
        for page in pages[:5]:
            page.bring_to_front()
            page.get_by_role("button", name="Forget my data").click()
            serving.settle(page)
        for page in pages:
            page.context.close()
        time.sleep(SECONDS_TO_RETURN + 2 * SECONDS_BETWEEN_SWEEPS)
        print(f"A minute after five forgot and all left: {megabytes(server)} MB, with five files kept", flush=True)
        if "patiently" in sys.argv:
            time.sleep(60 * LARGE_UPLOAD_MINUTES)
            print(f"{LARGE_UPLOAD_MINUTES} minutes later: {megabytes(server)} MB")
        print(f"Peak: {megabytes(server, 'VmHWM')} MB")


PARTS = {part.__name__: part for part in (reading, draws, clicks, stalls, memory)}

if __name__ == "__main__":
    for part in [word for word in sys.argv[1:] if word in PARTS] or PARTS:
        PARTS[part]()
