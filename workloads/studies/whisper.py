#!/usr/bin/env python3
"""What it takes to transcribe 220 times faster than real time: whisper-base on xdna-phoenix, with
30 s of audio and 100 tokens a stream. Prints Markdown, and exits with 1 if a floor is missed."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Keys = dict[str, object]

INT8: Keys = {
    "model.weight_precision": "int8",
    "model.activation_precision": "int8",
    "model.kv_cache_dtype": "int8",
}
PLAIN = INT8 | {"model.tensor_parallel": 1, "compiler.fusion": False, "compiler.dma_overlap": False}
REDUCED = PLAIN | {"decode.vocab_subset": 5000}
FUSED = REDUCED | {"compiler.fusion": True, "compiler.dma_overlap": True}
ONE_STREAM = FUSED | {"model.tensor_parallel": 4}
FOUR_STREAMS = ONE_STREAM | {"decode.batch": 4}

# Each adds to the one before. The floors are those of the specification's four stages.
STEPS: list[tuple[str, Keys, int | None]] = [
    ("int8 with KV cache, on one core", PLAIN, 20),
    ("a vocabulary of 5,000", REDUCED, 60),
    ("fusion and DMA overlap", FUSED, 120),
    ("4 cores", ONE_STREAM, None),
    ("4 streams", FOUR_STREAMS, 220),
]
MOST_HOST_SHARE = 0.05


def bandwidth(gbps: int) -> Keys:
    """The NPU's share of a faster DRAM, at the preset's clock of 1 GHz."""
    return {"memory.dram_bandwidth_gbps": 34, "hardware.interconnect.bytes_per_cycle": gbps}


# Each changes the last two steps.
CHANGES: dict[str, Keys] = {
    "none": {},
    "15 GB/s of a DRAM of 34": bandwidth(15),
    "28 GB/s of a DRAM of 34": bandwidth(28),
    "fp16 activations and KV": {
        "model.activation_precision": "fp16",
        "model.kv_cache_dtype": "fp16",
    },
    "the whole vocabulary": {"decode.vocab_subset": None},
    "2 beams": {"decode.beam_size": 2},
    "5 beams": {"decode.beam_size": 5},
    "vocabulary projection on the host": {"model.placement.lm_head": "host"},
    "cross-attention on the host": {"model.placement.cross_attention": "host"},
    "sampling on the host": {"model.placement.sample": "host"},
    "all operators on the host": {"model.placement.all": "host"},
}
PIPELINES: dict[str, Keys] = {
    "heads split across 4 cores": {},
    "2 stages of 2 cores": {"model.pipeline_stages": 2, "model.tensor_parallel": 2},
    "4 stages of 1 core": {"model.pipeline_stages": 4, "model.tensor_parallel": 1},
}

# By how an operator's name starts.
PARTS = {
    "self-attention": ("attention", "qkv_proj", "k_cache", "v_cache", "o_proj"),
    "cross-attention": ("cross_",),
    "feed-forward": ("ffn_", "up_proj", "down_proj"),
    "vocabulary": ("final_norm", "lm_head"),
    "sampling": ("sample",),
    "embedding and control": ("",),
}


@dataclass(frozen=True)
class Run:
    result: dict[str, Any]

    @property
    def factor(self) -> float:
        return float(self.result["realtime_factor"])

    @property
    def decode(self) -> Any:
        return self.result["phases"]["decode"]

    @property
    def step_ms(self) -> float:
        return float(self.decode["time_ms"] / len(self.decode["token_ms"]))

    @property
    def limit_gbps(self) -> float:
        hardware = self.result["hardware"]
        port = hardware["interconnect"]["bytes_per_cycle"] * hardware["clock_mhz"] / 1e3
        return float(min(port, self.result["peak_dram_gbps"]))

    @property
    def decode_gbps(self) -> float:
        return float(self.decode["dram_utilization"] * self.result["peak_dram_gbps"])

    @property
    def host_share(self) -> float:
        phases = self.result["phases"].values()
        busy_ms = sum(phase["host_utilization"] * phase["time_ms"] for phase in phases)
        return float(busy_ms / self.result["total_ms"])

    def step_parts_us(self) -> dict[str, float]:
        parts = dict.fromkeys(PARTS, 0.0)
        for operator in self.decode["operators"]:
            part = next(part for part in PARTS if operator["name"].startswith(PARTS[part]))
            parts[part] += 1e3 * operator["time_ms"] / len(self.decode["token_ms"])
        return parts


class Simulator:
    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.runs: dict[str, Run] = {}

    def run(self, keys: Keys) -> Run:
        name = json.dumps(keys, sort_keys=True)
        if name not in self.runs:
            settings = [f"--set={key}={json.dumps(value)}" for key, value in keys.items()]
            done = subprocess.run([*self.command, *settings], stdout=subprocess.PIPE, check=False)
            if done.returncode != 0:
                sys.exit(done.returncode)
            self.runs[name] = Run(json.loads(done.stdout))
        return self.runs[name]


def print_table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def meets(run: Run, floor: int | None) -> bool:
    return run.factor >= (floor or 0) and run.host_share < MOST_HOST_SHARE


def report_steps(simulator: Simulator) -> bool:
    def row(name: str, run: Run, floor: int | None) -> list[str]:
        return [
            name,
            f"{run.factor:.0f}" + ("" if meets(run, floor) else " MISSED"),
            str(floor or ""),
            f"{run.result['phases']['encoder']['time_ms']:.1f}",
            f"{run.step_ms:.2f}",
            f"{run.decode_gbps:.1f}",
            f"{run.host_share:.2%}",
        ]

    print_table(
        f"Step by step, with at most {simulator.run(PLAIN).limit_gbps:g} GB/s from DRAM",
        ["step", "times real time", "floor", "encoder, ms", "token, ms", "decode, GB/s", "host"],
        (row(name, simulator.run(keys), floor) for name, keys, floor in STEPS),
    )
    return all(meets(simulator.run(keys), floor) for _, keys, floor in STEPS)


def report_token(simulator: Simulator) -> None:
    print_table(
        "A token's time, in µs",
        ["step", *PARTS],
        (
            [name, *(f"{us:.0f}" for us in simulator.run(keys).step_parts_us().values())]
            for name, keys, _ in STEPS
        ),
    )


def report_changes(simulator: Simulator) -> None:
    def cells(keys: Keys) -> list[str]:
        run = simulator.run(keys)
        return [f"{run.factor:.0f}", f"{run.step_ms:.2f}", f"{run.host_share:.1%}"]

    figures = ["token, ms", "host"]
    print_table(
        "One change at a time, on 4 cores",
        ["change", "1 stream", *figures, "4 streams", *figures],
        ([name, *cells(ONE_STREAM | c), *cells(FOUR_STREAMS | c)] for name, c in CHANGES.items()),
    )
    steps = {name: simulator.run(FOUR_STREAMS | keys) for name, keys in PIPELINES.items()}
    print_table(
        "Layers pipelined across the cores, with 4 streams",
        ["decode", "token, ms", "DRAM reads, MB a token"],
        (
            [
                name,
                f"{run.step_ms:.2f}",
                f"{run.decode['dram_read_bytes'] / 1e6 / len(run.decode['token_ms']):.0f}",
            ]
            for name, run in steps.items()
        ),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="vp_npu")
    parser.add_argument("--hardware", default="xdna-phoenix")
    parser.add_argument("--floors", action="store_true", help="only the first table")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        inputs = ["--workload=whisper-base", f"--hardware={options.hardware}"]
        outputs = ["--json", "--trace=none", "--log-level=error", f"--out={folder}"]
        simulator = Simulator([options.program, *inputs, *outputs])
        met = report_steps(simulator)
        if not options.floors:
            report_token(simulator)
            report_changes(simulator)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
