"""Many visitors open one uncached link at the same moment, against one visitor alone.

python -m benchmarks.crowd [visitors]
"""

import asyncio
import re
import sys
import time
from pathlib import Path

from benchmarks import serving
from benchmarks.classroom import click, session

LINK = {"data": "radon", "model": "student_t"}


async def opening(address, values):
    async with session(address) as socket:
        await click(socket, values)


async def main(visitors):
    with serving.server() as (address, process):
        await opening(address, {})
        for seed, count in enumerate((1, visitors)):
            start = time.perf_counter()
            await asyncio.gather(*(opening(address, LINK | {"seed": seed}) for _ in range(count)))
            peak = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) // 1000
            print(f"{count} at once: {time.perf_counter() - start:.1f} s, peak memory {peak} MB")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 30))
