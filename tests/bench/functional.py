"""Functional decode of a real model, against llama.cpp on one thread."""

import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, Json, Program

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOKENS = 128
ROUNDS = 3


def llama_cpp_rate(llama_bench: str, gguf: Path) -> float:
    command = [llama_bench, "-m", str(gguf), "-t", "1", "-ngl", "0", "-p", "0", "-n", str(TOKENS)]
    run = subprocess.run([*command, "-r", "2", "-o", "json"], check=True, capture_output=True)
    return float(json.loads(run.stdout)[0]["avg_ts"])


def generate(program: Program, folder: Path, tokens: int) -> Json:
    keys = ("model.weight_precision=int8", "decode.loop_mode=fixed")
    settings = [f"--set={key}" for key in (*keys, f"decode.max_new_tokens={tokens}")]
    return program.run("--model", str(folder), "--prompt", "Once", *settings)


def measure(program: Program) -> Iterator[Figure]:
    from gguf_writer import write_gguf
    from huggingface_hub import snapshot_download

    llama_bench = shutil.which("llama-bench")
    if llama_bench is None:
        raise SystemExit("bench: put llama.cpp's llama-bench on PATH, or install micromamba")
    patterns = ["*.json", "merges.txt", "model.safetensors"]
    folder = Path(snapshot_download(MODEL, allow_patterns=patterns, ignore_patterns=["*/*"]))
    gguf = write_gguf(folder, program.out / "model.gguf", "Q8_0")

    # In turns, so that a busy machine slows both. The shorter run takes loading out.
    ours, theirs = [], []
    for _ in range(ROUNDS):
        short, long = generate(program, folder, 1), generate(program, folder, 1 + TOKENS)
        ours.append(TOKENS / (long["host"]["wall_s"] - short["host"]["wall_s"]))
        theirs.append(llama_cpp_rate(llama_bench, gguf))
    our_rate, their_rate = statistics.median(ours), statistics.median(theirs)
    yield Figure("135M int8: seconds to load and write one token", short["host"]["wall_s"])
    yield Figure("135M int8: host tokens a second", our_rate)
    yield Figure("135M Q8_0: llama.cpp's tokens a second", their_rate)
    yield Figure("135M int8: tokens a second over llama.cpp's", our_rate / their_rate, lowest=0.25)
    limit = round(1.5 * long["footprint"]["weights_bytes"] / 1e6 + 200)
    memory = long["host"]["peak_rss_mb"] * 2**20 / 1e6
    yield Figure("135M int8: host memory, MB", memory, highest=limit)
