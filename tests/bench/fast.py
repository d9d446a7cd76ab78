"""--fast against the exact run, over the grid of designs, and the shipped sweep."""

import itertools
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from figures import Figure, Program
from grid import AXES, Point, label, run

# The exact runs have every layer and this many steps, so the grid is thinned.
STEPS = 16
EVERY = 29
KEYS = ("time_ms", "commands", "macs", "dram_read_bytes", "dram_write_bytes", "energy_mj")


def errors_of(program: Program, point: Point) -> dict[str, float]:
    steps = f"--set=decode.max_new_tokens={STEPS}"
    exact, fast = (run(program, point, "all", steps, *flags) for flags in ([], ["--fast"]))
    errors = {
        key: max(
            abs(fast["phases"][name][key] / phase[key] - 1)
            for name, phase in exact["phases"].items()
        )
        for key in KEYS
    }
    peaks = [result["power"]["peak_power_mw"] for result in (fast, exact)]
    return errors | {"peak_power_mw": abs(peaks[0] / peaks[1] - 1)}


def measure(program: Program) -> Iterator[Figure]:
    points = [Point._make(values) for values in itertools.product(*AXES.values())][::EVERY]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = list(pool.map(lambda point: errors_of(program, point), points))
    for key in errors[0]:
        worst, where = max((each[key], point) for each, point in zip(errors, points, strict=True))
        yield Figure(f"--fast: worst error of {key}", worst, highest=0.01, note=label(where))

    start = time.monotonic()
    table = program.run("sweep", "phone", "--fast", "--jobs", "2")
    name = f"sweep of {len(table['points'])} points on two cores, seconds"
    yield Figure(name, time.monotonic() - start, highest=300)
