#!/usr/bin/env python3
"""Simulates every published row, and rewrites the tables and the plot of docs/validation.md."""

import re
import statistics
import sys
from dataclasses import dataclass

from calibrate import ROOT, parser_for
from comparison import Comparison, compare
from measurements import HERE, METRICS, PUBLISHED, Row, read_rows, run_of
from plot import plot
from preset import Preset
from simulator import Simulator

PAGE = ROOT / "docs/validation.md"


@dataclass(frozen=True)
class Target:
    title: str
    presets: tuple[str, ...]
    metrics: tuple[str, ...]
    mean: float
    worst: float

    def covers(self, row: Row) -> bool:
        return row.preset in self.presets and row.metric in [METRICS[m] for m in self.metrics]

    def is_met(self, errors: list[float]) -> bool:
        return (
            statistics.mean(map(abs, errors)) <= self.mean and max(map(abs, errors)) <= self.worst
        )


ROCKCHIP = ("rk3588", "rk3576")
SNAPDRAGON = ("snapdragon-8-elite",)
WHISPER = ("encoder_latency", "decoder_latency_per_token")
TARGETS = [
    Target("Rockchip decode", ROCKCHIP, ("decode_rate",), 0.05, 0.10),
    Target("Rockchip first token", ROCKCHIP, ("ttft",), 0.15, 0.30),
    Target("Snapdragon decode", SNAPDRAGON, ("decode_rate",), 0.12, 0.25),
    Target("Snapdragon first token", SNAPDRAGON, ("ttft",), 0.20, 0.40),
    Target("Snapdragon Whisper", SNAPDRAGON, WHISPER, 0.15, 0.25),
    Target("Phoenix GEMM", ("xdna-phoenix",), ("throughput",), 0.15, 0.25),
]

# From the README of rk-llama.cpp: a whole RK3588 board above idle, while it decodes Gemma-3-1B.
BOARD_W, BOARD_TOKENS_PER_S = 3.0, 16.5
BOARD_RUN = {
    "model": "Gemma-3-1B",
    "weights": "int8",
    "activations": "int8",
    "prompt_tokens": "128",
    "new_tokens": "64",
    "settings": "model.weight_group_size=0 model.kv_cache_dtype=fp16",
}


def table(header: str, rows: list[list[str]]) -> str:
    columns = header.split("|")
    lines = ["| " + " | ".join(cells) + " |" for cells in [columns, *rows]]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]])


def marked(text: str, *, missed: bool) -> str:
    return f"**{text}, missed**" if missed else text


def summary_table(groups: dict[Target, list[Comparison]]) -> str:
    rows = []
    for target, comparisons in groups.items():
        cells = [target.title, str(len(comparisons)), f"{target.mean:.0%}, {target.worst:.0%}"]
        for predicted in (False, True):
            errors = [abs(each.error(predicted=predicted)) for each in comparisons]
            text = f"{statistics.mean(errors):.1%}, {max(errors):.1%}"
            cells.append(marked(text, missed=not target.is_met(errors)))
        rows.append(cells)
    return table("figure|rows|target|fitted|predicted", rows)


def row_table(groups: dict[Target, list[Comparison]]) -> str:
    rows = []
    for target, comparisons in groups.items():
        for each in comparisons:
            row = each.row
            cells = [row.preset, row.model, row.precisions, f"{row.metric.name}, {row.metric.unit}"]
            cells.append(f"{row.value:g}")
            for figure, predicted in ((each.fitted, False), (each.predicted, True)):
                error = each.error(predicted=predicted)
                cells.append(
                    marked(f"{figure:.4g} ({error:+.1%})", missed=abs(error) > target.worst)
                )
            rows.append(cells)
    return table("preset|model|weights, activations|figure|published|fitted|predicted", rows)


def parameter_table(presets: list[Preset]) -> str:
    rows = [
        [
            preset.name,
            f"`{each.key}`",
            each.meaning,
            each.text(value),
            f"{each.text(each.lowest)} to {each.text(each.highest)}",
        ]
        for preset in presets
        for each, value in zip(preset.parameters, preset.values, strict=True)
    ]
    return table("preset|key|meaning|fitted|range", rows)


def power_table(simulator: Simulator) -> str:
    result = simulator.result(run_of(BOARD_RUN, HERE), simulator.preset.values)
    decode = result["phases"]["decode"]
    parts = decode["energy_by_component_mj"]
    events_mj = decode["energy_mj"] - parts["npu_static"] - parts["dram_background"]
    measured = (BOARD_TOKENS_PER_S, BOARD_W, 1e3 * BOARD_W / BOARD_TOKENS_PER_S)
    ours = (decode["tokens_per_s"], events_mj / decode["time_ms"], events_mj / decode["tokens"])
    names = ("tokens a second", "watts above idle", "millijoules a token above idle")
    rows = [
        [name, f"{board:.3g}", f"{own:.3g}", f"{own / board - 1:+.0%}"]
        for name, board, own in zip(names, measured, ours, strict=True)
    ]
    return table("figure|whole board, measured|NPU and DRAM, estimated|difference", rows)


def with_section(page: str, name: str, content: str) -> str:
    pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, count = pattern.subn(lambda found: f"{found[1]}{content}\n{found[2]}", page)
    if count != 1:
        sys.exit(f"validate: {PAGE} needs one section that starts with <!-- {name} -->")
    return page


def main() -> None:
    options = parser_for(__doc__).parse_args()
    rows = read_rows(PUBLISHED)
    simulators = {}
    comparisons = []
    for name in dict.fromkeys(row.preset for row in rows):
        print(f"validate: {name}", file=sys.stderr)
        preset = Preset(ROOT / f"workloads/hardware/{name}.json")
        simulators[name] = Simulator(options.program, preset, max(options.jobs, 1))
        comparisons += compare(simulators[name], [row for row in rows if row.preset == name])
    groups = {target: [c for c in comparisons if target.covers(c.row)] for target in TARGETS}

    sections = {
        "summary": summary_table(groups),
        "rows": row_table(groups),
        "parameters": parameter_table([each.preset for each in simulators.values()]),
        "power": power_table(simulators["rk3588"]),
    }
    page = PAGE.read_text()
    for name, content in sections.items():
        page = with_section(page, name, content)
    PAGE.write_text(page)
    image = plot([(target.title, target.worst, own) for target, own in groups.items()])
    PAGE.with_suffix(".svg").write_text(image)
    print(sections["summary"])


if __name__ == "__main__":
    main()
