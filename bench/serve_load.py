"""Fifty clients use `railyard serve` for a minute: none may fail, and memory must not grow.

Usage: serve_load.py PROGRAM [SECONDS]
"""

import re
import statistics
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLIENTS = 50
MOST_GROWTH = 1.1
SPECS = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("../examples/*.yaml"))]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def replan(url: str, spec: bytes) -> float:
    """Asks what the page asks after a change, and gives the seconds that it took."""
    began = time.monotonic()
    with DIRECT.open(url + "api/v1/plan", spec) as plan:
        with DIRECT.open(url + "api/page/views", plan.read()) as views:
            views.read()
    return time.monotonic() - began


def client(url: str, first: int, until: float) -> list[float]:
    times: list[float] = []
    while time.monotonic() < until:
        times.append(replan(url, SPECS[(first + len(times)) % len(SPECS)]))
    return times


def resident_megabytes(process: int) -> float:
    return int(Path(f"/proc/{process}/status").read_text().split("VmRSS:")[1].split()[0]) / 1e3


def measure(url: str, process: int, seconds: int) -> bool:
    alone = [replan(url, spec) for spec in SPECS]
    print(f"one client: median {statistics.median(alone):.2f} s, slowest {max(alone):.2f} s")
    until = time.monotonic() + seconds
    memory: list[float] = []
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, url, first, until) for first in range(CLIENTS)]
        while time.monotonic() < until:
            time.sleep(0.5)
            memory.append(resident_megabytes(process))
    failures = [each.exception() for each in clients if each.exception()]
    times = [taken for each in clients if not each.exception() for taken in each.result()]
    # The first third fills the allocator's pools.
    third = len(memory) // 3
    middle, last = statistics.median(memory[third:-third]), statistics.median(memory[-third:])
    print(f"{CLIENTS} clients: {len(times)} plans, median {statistics.median(times):.2f} s,"
          f" {len(failures)} failures {failures[:1] or ''}")
    print(f"memory: {middle:.0f} MB in the middle third, {last:.0f} MB in the last")
    return not failures and last < MOST_GROWTH * middle


def main(program: str, seconds: str = "60") -> int:
    with subprocess.Popen([program, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = re.findall(r"http:\S+", server.stdout.readline().decode())[0]
            held = measure(url, server.pid, int(seconds))
        finally:
            server.terminate()
    print(f"exit code after SIGTERM: {server.returncode}")
    return 0 if held and server.returncode == 0 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
