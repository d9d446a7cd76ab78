"""Holds a program that embeds the libraries against the command line.

usage: check_consumers.py minimal|riscv|shared_dram|twin|compiler VP_NPU PROGRAM
"""

import json
import math
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TRACES = ["trace.vcd", "trace.perfetto.json"]
# What does not depend on the memory's speed.
WORK = ["tokens", "commands", "instructions", "macs", "dram_read_bytes", "dram_write_bytes"]
PICOSECOND_FS = 1000


@dataclass
class Bench:
    vp_npu: str
    program: str
    root: Path

    def run(self, *command: str | Path) -> tuple[Path, str]:
        """Runs in a new folder, and returns that and the output."""
        folder = Path(tempfile.mkdtemp(dir=self.root))
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
        return folder, done.stdout

    def command_line(self, *arguments: str | Path, settings: list[str]) -> Path:
        options = [word for setting in settings for word in ("--set", setting)]
        return self.run(self.vp_npu, *arguments, *options, "--out", ".")[0]

    def compile(self, *settings: str) -> Path:
        return self.command_line("compile", "--workload", "tiny.json", settings=list(settings))

    def execute(self, context: Path, *options: str) -> Any:
        return read(self.command_line("exec", context, *options, settings=[]) / "result.json")


def read(file: Path) -> Any:
    return json.loads(file.read_text())


def work_of(result: Any) -> Any:
    return {name: [phase[key] for key in WORK] for name, phase in result["phases"].items()}


def printed_tokens(printed: str) -> list[int]:
    return [int(token) for token in re.findall(r"^token (\d+)$", printed, re.MULTILINE)]


def check_minimal(bench: Bench) -> None:
    context = bench.compile()
    expected = bench.execute(context)
    folder, printed = bench.run(bench.program, context)
    assert printed_tokens(printed) == expected["output"]["token_ids"] != []
    assert "/total_ms" in printed
    result = read(folder / "result.json")
    assert work_of(result) == work_of(expected)
    assert result["hardware"]["transport"] == "lt"
    assert '"timelines":[{"phase":"prefill"' in (folder / "report.html").read_text()
    assert read(folder / "trace.perfetto.json")["traceEvents"]
    assert "$enddefinitions" in (folder / "trace.vcd").read_text()


def check_riscv(bench: Bench) -> None:
    for sampling in [[], ["decode.sampling.temperature=0.7", "decode.sampling.top_p=0.9"]]:
        context = bench.compile("decode.max_new_tokens=20", *sampling)
        expected = bench.execute(context)
        _, printed = bench.run(bench.program, context)
        assert printed_tokens(printed) == expected["output"]["token_ids"] != []
        # A token comes only once the handler has had time to print the one before.
        interrupts = re.findall(r"(\d+) interrupts", printed)[0]
        assert int(interrupts) == 20 + len(expected["phases"])
        asleep_us = float(re.findall(r"asleep for ([\d.]+) us", printed)[0])
        assert asleep_us > 0.5 * 1e3 * expected["phases"]["decode"]["time_ms"]


def check_shared_dram(bench: Bench) -> None:
    context = bench.compile()
    alone = {
        "left": bench.execute(context),
        "right": bench.execute(context, "--prompt-ids", "5,4,3"),
    }
    quiet, _ = bench.run(bench.program, context, "0.01")
    busy, printed = bench.run(bench.program, context, "25")
    waves = (busy / "soc.vcd").read_text()
    for name, expected in alone.items():
        result = read(busy / f"{name}.result.json")
        tokens = expected["output"]["token_ids"]
        assert result["output"]["token_ids"] == tokens
        assert re.search(
            rf"^{name}: .* tokens {' '.join(map(str, tokens))}$", printed, re.MULTILINE
        )
        assert work_of(result) == work_of(expected)
        assert result["total_ms"] > read(quiet / f"{name}.result.json")["total_ms"]
        assert read(busy / f"{name}.perfetto.json")["traceEvents"]

        # The platform's own file has this NPU's tokens, under its name.
        scope = waves.partition(f"$scope module {name} ")[2]
        code = re.findall(r"\$var wire +32 +(\w+) +token ", scope)[0]
        shown = [int(bits, 2) for bits in re.findall(rf"^b([01]+) {code}$", waves, re.MULTILINE)]
        assert shown[1:] == [b for a, b in zip([0, *tokens], tokens, strict=False) if a != b]


def without_host(result: Any) -> Any:
    """Less what depends on the host, and on how the run was asked for."""
    for key in ["host", "notices", "ttft_ms", "total_ms", "thermal"]:
        result.pop(key, None)
    del result["power"]["device"]
    for key in ["next_token", "ended_by"]:
        result.get("output", {}).pop(key, None)
    for phase in result["phases"].values():
        del phase["host_utilization"]
    return result


def compare_twin(bench: Bench, context: Path, settings: list[str]) -> Any:
    prompt, steps = "9,8,7,6,5", "6"
    alone = bench.command_line(
        "exec",
        context,
        "--prompt-ids",
        prompt,
        settings=[*settings, f"decode.max_new_tokens={steps}"],
    )
    twin, _ = bench.run(bench.program, context, str(PICOSECOND_FS), prompt, steps, *settings)
    expected, result = read(alone / "result.json"), read(twin / "result.json")
    assert 0 < result["ttft_ms"] < expected["ttft_ms"]
    assert sum(phase["time_ms"] for phase in result["phases"].values()) < result["total_ms"]
    assert result["total_ms"] < expected["total_ms"]
    notices = [str(each["notices"]) for each in (expected, result)]
    assert without_host(result) == without_host(expected)
    for name in TRACES:
        assert (twin / name).read_bytes() == (alone / name).read_bytes(), name
    flushed = read(twin / "flushed.trace.perfetto.json")["traceEvents"]
    assert 0 < len(flushed) < len(read(twin / "trace.perfetto.json")["traceEvents"])
    assert re.search(r"^#[1-9]", (twin / "flushed.trace.vcd").read_text(), re.MULTILINE)
    assert not any("DMI" in text for text in notices)
    return result


def check_twin(bench: Bench) -> None:
    sampled = bench.compile("decode.sampling.temperature=0.8", "constraints.latency_target_ms=1")
    compare_twin(bench, sampled, ["hardware.transport=lt", "decode.sampling.seed=3"])
    compare_twin(bench, bench.compile("model.weights_seed=null"), ["hardware.transport=tile"])

    context = bench.compile()
    usual = compare_twin(bench, context, ["hardware.transport=lt"])
    for resolution_fs, tolerance in [(1, 0.001), (1000 * PICOSECOND_FS, 0.03)]:
        folder, _ = bench.run(bench.program, context, str(resolution_fs), "9,8,7,6,5", "6")
        result = read(folder / "result.json")
        assert result["output"] == usual["output"]
        for name, phase in result["phases"].items():
            assert math.isclose(
                phase["time_ms"], usual["phases"][name]["time_ms"], rel_tol=tolerance
            )


def check_compiler(bench: Bench) -> None:
    for settings in [[], ["hardware.mac.model=adder_tree", "hardware.dram.model=fixed"]]:
        expected = bench.compile(*settings)
        folder, _ = bench.run(bench.program, "tiny.json", ".", *settings)
        assert {file.name for file in folder.iterdir()} == {
            file.name for file in expected.iterdir()
        }
        for file in expected.iterdir():
            assert (folder / file.name).read_bytes() == file.read_bytes(), file.name


CHECKS = {
    "minimal": check_minimal,
    "riscv": check_riscv,
    "shared_dram": check_shared_dram,
    "twin": check_twin,
    "compiler": check_compiler,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        CHECKS[sys.argv[1]](Bench(sys.argv[2], sys.argv[3], Path(scratch)))
