"""Whisper-base: host time against whisper.cpp and transformers on one thread, and word errors."""

import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, Json, Program

ROUNDS = 3
FP32 = ("model.weight_precision=fp32", "model.activation_precision=fp32")
INT8 = ("model.weight_precision=int8", "model.kv_cache_dtype=int8")
ALL_INT8 = (*INT8, "model.activation_precision=int8")
SUBSET = ("decode.vocab_subset=5000",)
VARIANTS = {
    "fp16": (),
    "int8 weights and KV": INT8,
    "int8 activations too": ALL_INT8,
    "fp32, 5,000 tokens": (*FP32, *SUBSET),
    "all int8, 5,000 tokens": (*ALL_INT8, *SUBSET),
}


def transcribe(program: Program, model: Path, audio: Path, *keys: str) -> Json:
    settings = [f"--set={key}" for key in ("audio.language=en", *keys)]
    return program.run("--model", str(model), "--audio", str(audio), *settings)


def whisper_cpp(model: Path, audio: Path) -> tuple[float, str]:
    """Its CPU seconds and its text, greedy and without timestamps or second tries."""
    path = shutil.which("whisper-cli")
    if path is None:
        raise SystemExit("bench: put whisper.cpp's whisper-cli on PATH, or install micromamba")
    options = ["-t", "1", "-bs", "1", "-bo", "1", "-l", "en", "-nt", "-nf", "-ng"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [path, "-m", str(model), "-f", str(audio), *options]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, text


def speed(program: Program, folder: Path, audio: Path) -> Iterator[Figure]:
    import torch
    from ggml_whisper import write_ggml
    from speech import Whisper, read_wav, word_errors

    torch.set_num_threads(1)
    whisper = Whisper(folder)
    ggml = write_ggml(whisper, program.out / "whisper.bin")
    seconds: dict[str, list[float]] = {"vp_npu": [], "whisper.cpp": [], "transformers": []}
    for _ in range(ROUNDS):  # in turns, so that a busy machine slows all three
        result = transcribe(program, folder, audio)
        seconds["vp_npu"].append(result["host"]["cpu_s"])
        start = time.process_time()
        whisper.generate(read_wav(audio), language="en")
        seconds["transformers"].append(time.process_time() - start)
        # A build without SIMD takes minutes, and one round shows that it is not the faster.
        if min(seconds["whisper.cpp"], default=0) < 2 * min(seconds["transformers"]):
            cpu_s, text = whisper_cpp(ggml, audio)
            seconds["whisper.cpp"].append(cpu_s)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        yield Figure(f"whisper-base: CPU seconds of {name}", median)
    ours = medians.pop("vp_npu")
    yield Figure("whisper-base: over the faster of those", ours / min(medians.values()), highest=4)
    errors, words = word_errors(result["output"]["text"], text)
    yield Figure("whisper-base: whisper.cpp's other words, %", 100 * errors / words, highest=10)


def accuracy(program: Program, folder: Path, files: list[Path]) -> Iterator[Figure]:
    from speech import word_errors

    def texts(keys: tuple[str, ...]) -> list[str]:
        return [transcribe(program, folder, file, *keys)["output"]["text"] for file in files]

    exact = texts(FP32)
    for name, keys in VARIANTS.items():
        counts = [word_errors(*pair) for pair in zip(exact, texts(keys), strict=True)]
        errors, words = (sum(column) for column in zip(*counts, strict=True))
        note = ", ".join(
            f"{file.stem} {wrong} of {total}"
            for file, (wrong, total) in zip(files, counts, strict=True)
        )
        yield Figure(f"whisper-base: word errors with {name}, %", 100 * errors / words, note=note)


def measure(program: Program) -> Iterator[Figure]:
    from huggingface_hub import snapshot_download
    from speech import BASE, speak_at_16k

    timed = [program.run("--workload", "whisper-base")["host"]["cpu_s"] for _ in range(ROUNDS)]
    yield Figure("whisper-base: CPU seconds of a timing run", statistics.median(timed), highest=1)
    patterns = ["*.json", "merges.txt", "model.safetensors"]
    folder = Path(snapshot_download(BASE, allow_patterns=patterns, ignore_patterns=["*/*"]))
    names = ("window", "technical", "short")
    files = [speak_at_16k(name, program.out / f"{name}.wav") for name in names]
    yield from speed(program, folder, files[0])
    yield from accuracy(program, folder, files)
