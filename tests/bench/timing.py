"""Timing runs, which move no tensor bytes."""

from collections.abc import Iterator

from figures import Figure, Json, Program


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
    yield Figure("llama: simulated ms a token", decode["time_ms"] / decode["tokens"], 178, 185)
    yield Figure("llama: MAC utilisation in prefill", prefill["mac_utilization"], lowest=0.85)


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


def measure(program: Program) -> Iterator[Figure]:
    yield from llama_7b(program)
    yield from one_billion(program)
