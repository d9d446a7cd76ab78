"""Measures the simulator's own speed and memory, and holds them against their targets.

usage: bench.py PROGRAM

Speeds are ratios within one run of this script. It exits with 1 if a target is missed.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    lowest: float = -math.inf
    highest: float = math.inf

    def met(self) -> bool:
        return self.lowest <= self.value <= self.highest

    def line(self) -> str:
        limits = [f"at least {self.lowest:g}"] if math.isfinite(self.lowest) else []
        limits += [f"at most {self.highest:g}"] if math.isfinite(self.highest) else []
        verdict = "" if self.met() else "  MISSED"
        return f"{self.name:58}{self.value:9.4g}  {', '.join(limits)}{verdict}".rstrip()


@dataclass(frozen=True)
class Program:
    path: str
    out: Path

    def run(self, *arguments: str) -> Json:
        command = [self.path, *arguments, "--json", "--out", str(self.out), "--log-level", "error"]
        result: Json = json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        )
        return result

    def megabytes(self, pattern: str) -> float:
        return sum(file.stat().st_size for file in self.out.glob(pattern)) / 1e6


def host_per_simulated(result: Json) -> float:
    return float(1e3 * result["host"]["cpu_s"] / result["total_ms"])


def llama_7b(program: Program) -> Iterator[Figure]:
    compiled = program.run("compile", "--workload", "llama")
    yield Figure("llama: CPU seconds to compile", compiled["host"]["cpu_s"], highest=1)
    yield Figure("llama: streams, MB", program.megabytes("*_cmd_stream.bin"), highest=1)

    result = program.run("--workload", "llama")
    prefill, decode = result["phases"]["prefill"], result["phases"]["decode"]
    yield Figure("llama: host CPU time over simulated time", host_per_simulated(result), highest=1)
    yield Figure("llama: host memory, MB", result["host"]["peak_rss_mb"], highest=300)
    yield Figure("llama: traces, MB", program.megabytes("trace.*"), highest=50)
    yield Figure("llama: simulated ms a token", decode["time_ms"] / decode["tokens"], 178, 195)
    yield Figure("llama: MAC utilisation in prefill", prefill["mac_utilization"], lowest=0.7)


def one_billion(program: Program) -> Iterator[Figure]:
    workload = ("--workload", "llama-3.2-1b")
    short = program.run(*workload)
    yield Figure("llama-3.2-1b: host CPU time over simulated time", host_per_simulated(short))
    for name, flags in (("without traces", ("--trace", "none")), ("with --check", ("--check",))):
        ratio = program.run(*workload, *flags)["host"]["cpu_s"] / short["host"]["cpu_s"]
        yield Figure(f"llama-3.2-1b: CPU time {name} over the default", ratio)

    tokens = 10 * short["phases"]["decode"]["tokens"]
    long = program.run(*workload, "--set", f"decode.max_new_tokens={tokens}")
    growth = long["host"]["peak_rss_mb"] / short["host"]["peak_rss_mb"]
    yield Figure("llama-3.2-1b: memory at ten times the tokens, as a ratio", growth, highest=1.05)


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for benchmark in (llama_7b, one_billion):
            for figure in benchmark(Program(sys.argv[1], Path(folder))):
                print(figure.line(), flush=True)
                missed |= not figure.met()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
