"""Input past each limit. The tests read the refusals, and the benchmark measures them."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
FILE = "input.json"
SPARSE = "sparse.json"


@dataclass(frozen=True)
class Case:
    command: str  # without spaces in its words
    message: str
    content: Callable[[], object] = dict  # of FILE: text, or else JSON

    def prepare(self, folder: Path) -> list[str]:
        content = self.content()
        (folder / FILE).write_text(content if isinstance(content, str) else json.dumps(content))
        (folder / "tokenizer.json").write_text('{"model": {"vocab": {"a": 0}, "merges": []}}')
        (folder / SPARSE).write_text("{")
        os.truncate(folder / SPARSE, 8 << 30)
        return self.command.split()


def file_sizes() -> Iterator[Case]:
    for command, mebibytes in [
        ("--workload", 4),
        ("--workload tiny --hardware", 4),
        ("sweep", 4),
        ("scenario", 4),
        ("--workload tiny --prompt a --tokenizer", 128),
        ("--workload tiny --tokenizer tokenizer.json --score", 16),
        ("dram --transfers", 64),
        ("asm", 64),
        ("disasm", 16),
    ]:
        for file in ("/dev/zero", SPARSE):
            yield Case(
                f"{command} {file}", f"{file}: the file is over the limit of {mebibytes} MiB"
            )
    yield Case(f"--model {SPARSE}", "over the limit of 32 MiB")
    yield Case(f"diff {SPARSE} {SPARSE}", "over the limit of 32 MiB")


def structures() -> Iterator[Case]:
    """Each is nearly as large as its file may be."""
    workload, model = f"--workload {FILE}", f"--model {FILE}"

    def members(count: int, value: str) -> str:
        return "{" + ",".join(f'"{key:016}":{value}' for key in range(count)) + "}"

    yield Case(workload, "limit of 64 levels", lambda: "[" * 4 * MIB)
    yield Case(model, "limit of 64 levels", lambda: '{"a":' * 6 * MIB)
    yield Case(workload, "limit of 1000000 values", lambda: "[" + "0," * (2 * MIB - 1))
    yield Case(model, "limit of 1000000 values", lambda: "[" + "{}," * 10 * MIB)
    yield Case(model, "limit of 1000000 values", lambda: members(1_400_000, '""'))
    yield Case(workload, "limit of 1000 keys", lambda: members(190_000, "0"))
    yield Case(workload, "limit of 200 bytes", lambda: {"k" * 3 * MIB: {"a": 1}})
    yield Case(
        workload, "must fit in 64 bits", lambda: "[" + "1*" * (2 * MIB - 20) + "9" * 20 + "]"
    )
    yield Case(f"dram --transfers {FILE}", "limit of 16384 columns", lambda: "," * 64 * MIB)


def values() -> Iterator[Case]:
    dimension = "from 1 to 2097151"
    for settings, message in [
        ("model.hidden_dim=99999*99999*99999", dimension),
        ("model.vocab_size=1e300", dimension),
        ("prefill.max_seq_len=2097152", dimension),
        ("decode.max_new_tokens=2097151", "the context is over 2097151 tokens"),
        ("model.num_layers=1e9", "from 1 to 4096"),
        ("model.num_experts=1025", "from 2 to 1024"),
        ("decode.batch=1e6", "from 1 to 256"),
        ("decode.batch=256 decode.beam_size=256", "over 256 sequences"),
        ("memory.sram_banks=1e9", "from 1 to 64"),
        ("hardware.cores=17", "from 1 to 16"),
        # Each of these is within its own range.
        ("model.num_heads=2048 model.head_dim=2048", "over 2097151 wide"),
        ("model.num_layers=4096 prefill.max_seq_len=2e6", "over the limit of 2.9e+17"),
        ("model.num_layers=4096 model.ffn_dim=2e5", "GiB of DRAM"),
        ("hardware.clock_mhz=1 hardware.mac.rows=1 hardware.mac.cols=1", "limit of 30 days"),
    ]:
        yield Case("--workload llama --set " + settings.replace(" ", " --set "), message)
    gemm = {"m": 1, "k": 1, "n": 1}
    yield Case(f"--workload {FILE}", "limit of 256 entries", lambda: {"gemm": [gemm] * 100_000})


def sweeps() -> Iterator[Case]:
    def sweep(message: str, axes: dict[str, object]) -> Case:
        return Case(f"sweep {FILE}", message, lambda: {"base": "tiny", "axes": axes})

    long_range = {"from": 1, "to": 100_000, "step": 1}
    yield sweep("limit of 100000 points", {f"key{axis}": list(range(10)) for axis in range(12)})
    yield sweep("limit of 100000 points", {"decode.batch": long_range | {"to": 1e12}})
    yield sweep("limit of 100000 points", {f"key{axis}": long_range for axis in range(900)})
    yield sweep("limit of 256 MiB", {"decode.batch": long_range, "name": ["n" * MIB]})
    yield sweep("limit of 1000 keys", {f"key{axis}": [1] for axis in range(100_000)})


def cases() -> list[Case]:
    return [*file_sizes(), *structures(), *values(), *sweeps()]
