"""The compiler's schedules against their lower bound, over models, prompts and hardware."""

import itertools
import os
import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

from figures import Figure, Json, Program
from lower_bound import Bound

# All layers take equally long, so two stand for them.
LAYERS = 2
STEPS = 2
OUTSIDE_LAYERS = {"control", "embed", "final_norm", "lm_head", "sample"}


class Point(NamedTuple):
    model: str
    prompt: int
    sram_kb: int
    array: int
    cores: int
    gbps: int


AXES = {
    "model": ("llama", "llama-3.2-1b", "tinyllama"),
    "prompt": (32, 512, 4096),
    "sram_kb": (256, 512, 2048, 8192),
    "array": (32, 64, 128),
    "cores": (1, 4),
    "gbps": (17, 34, 68),
}


@dataclass(frozen=True)
class Phase:
    time_ms: float
    over_bound: float
    over_bare_bound: float
    estimate_error: float


def run(program: Program, point: Point, layers: int | str = LAYERS, *more: str) -> Json:
    keys = {
        "prefill.max_seq_len": point.prompt,
        "prefill.prompt_tokens": point.prompt,
        "prefill.required_layers": layers,
        "decode.max_new_tokens": STEPS,
        "memory.dram_bandwidth_gbps": point.gbps,
        "constraints.max_power_mw": "null",
        "constraints.thermal_budget_mw": "null",
        "hardware.sram.size_kb": point.sram_kb,
        "hardware.mac.rows": point.array,
        "hardware.mac.cols": point.array,
        "hardware.cores": point.cores,
    }
    settings = [f"--set={key}={value}" for key, value in keys.items()]
    own_folder = replace(program, out=program.out / "-".join(map(str, point)))
    return own_folder.run("--workload", point.model, "--trace=none", *settings, *more)


def phases_of(result: Json) -> dict[str, Phase]:
    scale = result["workload"]["model"]["num_layers"] / LAYERS
    phases = {}
    for name, phase in result["phases"].items():
        time_ms = sum(
            op["time_ms"] * (1 if op["name"] in OUTSIDE_LAYERS else scale)
            for op in phase["operators"]
        )
        bound, bare_bound = (Bound(result, reserves).phase_ms(name) for reserves in (True, False))
        error = abs(phase["estimate_ms"] / phase["time_ms"] - 1)
        phases[name] = Phase(time_ms, time_ms / bound, time_ms / bare_bound, error)
    return phases


def slowdowns(grid: dict[Point, dict[str, Phase]], axis: str) -> Iterator[tuple[float, Point]]:
    """Each phase's time over its time with less of the axis's resource."""
    for point, less in itertools.product(grid, AXES[axis]):
        poorer = point._replace(**{axis: less})  # type: ignore[arg-type]
        if less < getattr(point, axis) and poorer in grid:
            for name, phase in grid[point].items():
                yield phase.time_ms / grid[poorer][name].time_ms, point


def label(point: Point) -> str:
    return "{}, {} tokens, {} KB, array of {}, {} cores, {} GB/s".format(*point)


def measure(program: Program) -> Iterator[Figure]:
    points = [Point._make(values) for values in itertools.product(*AXES.values())]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        measured = pool.map(lambda point: phases_of(run(program, point)), points)
        grid = dict(zip(points, measured, strict=True))

    for name in ("prefill", "decode"):
        ratios = [(phases[name].over_bound, point) for point, phases in grid.items()]
        median = statistics.median(ratio for ratio, _ in ratios)
        error = statistics.median(phases[name].estimate_error for phases in grid.values())
        worst, where = max(ratios)
        yield Figure(f"grid {name}: time over its bound, least", min(ratios)[0], lowest=0.99)
        yield Figure(f"grid {name}: time over its bound, median", median, highest=1.1)
        yield Figure(
            f"grid {name}: time over its bound, worst", worst, highest=1.5, note=label(where)
        )
        for array in AXES["array"]:
            own = [ratio for ratio, point in ratios if point.array == array]
            note = f"{sum(ratio > 1.5 for ratio in own)} over 1.5"
            yield Figure(f"grid {name}: the worst on arrays of {array}", max(own), note=note)
        bare = max(phases[name].over_bare_bound for phases in grid.values())
        yield Figure(f"grid {name}: the same, with no SRAM for weights in flight", bare)
        yield Figure(f"grid {name}: error of the estimate, median", error, highest=0.05)
    for axis in ("sram_kb", "gbps", "cores"):
        worst, where = max(slowdowns(grid, axis))
        yield Figure(
            f"grid: worst slowdown from more {axis}", worst, highest=1.02, note=label(where)
        )

    for model in AXES["model"]:
        one, four = (
            run(program, Point(str(model), 1024, 2048, 32, cores, 34), "all")["phases"]["prefill"][
                "time_ms"
            ]
            for cores in (1, 4)
        )
        yield Figure(f"{model}: compute-bound prefill, speed-up on 4 cores", one / four, lowest=3.4)
