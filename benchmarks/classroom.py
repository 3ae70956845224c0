"""A class on one server, over loopback. Each visitor clicks every 5 s; a third of the clicks need a fresh fit.

python -m benchmarks.classroom [visitors] [seconds] [--large]

Visitors speak Streamlit's own protocol, and a click counts until its whole page has arrived. With --large, one more
visitor keeps fitting a slow model to 5,000 rows.
"""

import asyncio
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks import serving

PAUSE = 5
STATISTICS = ("min", "max", "sd", "median", "skewness", "iqr")
MODELS = ("normal", "lognormal", "gamma", "spread_age")


def session(address):
    return connect(address.replace("http", "ws") + "/_stcore/stream", max_size=None, compression=None, proxy=None)


async def click(socket, values):
    """The page's bytes."""
    request, received = BackMsg(), b""
    request.rerun_script.query_string = urlencode(values)
    await socket.send(request.SerializeToString())
    while True:
        message = ForwardMsg.FromString(raw := await socket.recv())
        received += raw
        assert message.delta.new_element.WhichOneof("type") not in ("exception", "alert"), message
        if message.WhichOneof("type") == "script_finished":
            return received


async def visitor(address, number, until, waits):
    rng, values = random.Random(number), {}
    await asyncio.sleep(rng.uniform(0, PAUSE))
    async with session(address) as socket:
        while (start := time.monotonic()) < until:
            # A typed statistic carries the visitor's number, which must show on their page alone.
            typed = rng.random() < 1 / 4
            values["stat"] = f"max(y) - {rng.random():.3f} + 0 * 777{number:03}" if typed else rng.choice(STATISTICS)
            if rng.random() < 1 / 3:
                values |= {"model": rng.choice(MODELS), "n": rng.choice([100, 200, 345]), "seed": rng.randrange(10**6)}
            page = await click(socket, values)
            assert set(re.findall(rb"0 \* 777(\d{3})", page)) == ({b"%03d" % number} if typed else set())
            waits.append(time.monotonic() - start)
            await asyncio.sleep(start + rng.uniform(0.8, 1.2) * PAUSE - time.monotonic())


async def large_fits(address, until):
    async with session(address) as socket:
        while time.monotonic() < until:
            await click(socket, {"data": "extra_zeros", "model": "zip", "n": 5000, "seed": random.randrange(10**6)})


def megabytes(process_id):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process_id}/status").read_text())[1]) // 1000


async def memory(process, until):
    readings = []
    while time.monotonic() < until:
        await asyncio.sleep(1)
        workers = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True).stdout
        readings.append(sum(map(megabytes, [process.pid, *workers.split()])))
    return [max(part) for part in np.array_split(readings, 4)]


async def main(visitors, seconds, large):
    with serving.server("--network", "--server.address=127.0.0.1") as (address, process):
        async with session(address) as socket:
            await click(socket, {})
        await asyncio.sleep(PAUSE)  # the lecturer hands out the address
        until, waits = time.monotonic() + seconds, []
        others = [visitor(address, number, until, waits) for number in range(visitors)]
        peaks, *_ = await asyncio.gather(
            memory(process, until), *others, *([large_fits(address, until)] if large else [])
        )
    median, high, worst = 1000 * np.quantile(waits, [0.5, 0.95, 1])
    print(f"{visitors} visitors, {len(waits)} clicks: median {median:.0f} ms, 95% {high:.0f} ms, worst {worst:.0f} ms")
    print("Peak memory in each quarter of the run, MB:", *peaks)


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[1:] if word.isdigit()]
    asyncio.run(main(*numbers, *(30, 120)[len(numbers) :], "--large" in sys.argv))
