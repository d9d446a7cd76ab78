"""Timing runs, which move no tensor bytes."""

from collections.abc import Iterator

from figures import Figure, Json, Program
from peers import children_cpu_s, scale_sim_cpu_s, skeleton_ns

ROUNDS = 7


def host_per_simulated(result: Json) -> float:
    return float(1e3 * result["host"]["cpu_s"] / result["total_ms"])


def llama_7b(program: Program) -> Iterator[Figure]:
    compiled = program.run("compile", "--workload", "llama")
    yield Figure("llama: CPU seconds to compile", compiled["host"]["cpu_s"], highest=0.2)
    yield Figure("llama: streams, MB", program.megabytes("*_cmd_stream.bin"), highest=1)

    result = program.run("--workload", "llama")
    prefill, decode = result["phases"]["prefill"], result["phases"]["decode"]
    yield Figure("llama: host memory, MB", result["host"]["peak_rss_mb"], highest=300)
    yield Figure("llama: traces, MB", program.megabytes("trace.*"), highest=50)
    yield Figure("llama: simulated ms a token", decode["time_ms"] / decode["tokens"], 178, 185)
    yield Figure("llama: MAC utilisation in prefill", prefill["mac_utilization"], lowest=0.85)
    yield from speed_ratios(program, result)


def speed_ratios(program: Program, exact: Json) -> Iterator[Figure]:
    """Other work on the machine only adds time, so each is the least of runs that take turns."""
    choices = [[], ["--trace=none"], ["--fast"]]
    rounds = [
        [skeleton_ns(program)]
        + [program.run("--workload", "llama", *flags)["host"]["cpu_s"] for flags in choices]
        for _ in range(ROUNDS)
    ]
    bare_ns, cpu_s, untraced_s, fast_s = map(min, zip(*rounds, strict=True))
    command_ns = 1e9 * cpu_s / sum(phase["commands"] for phase in exact["phases"].values())
    ratios = [
        ("host CPU time over simulated time", 1e3 * cpu_s / exact["total_ms"], 1 / 3, ""),
        ("a command over the skeleton's", command_ns / bare_ns, 2.5, f"{command_ns:.0f} ns"),
        ("CPU time with traces over that without", cpu_s / untraced_s, 1.1, ""),
        ("CPU time with --fast over the exact run's", fast_s / cpu_s, 0.05, f"{fast_s:.2f} s"),
    ]
    for name, value, highest, note in ratios:
        yield Figure(f"llama: {name}", value, highest=highest, note=note)


def gemm(program: Program) -> Iterator[Figure]:
    before = children_cpu_s()
    program.run("--workload", "gemm", '--set=gemm=[{"m": 128, "k": 2048, "n": 2048}]')
    ours = children_cpu_s() - before
    theirs = scale_sim_cpu_s(program.out, 128, 2048, 2048)
    note = f"{theirs:.0f} s and {1e3 * ours:.0f} ms"
    yield Figure(
        "GEMM 128x2048x2048: SCALE-Sim's CPU time over ours", theirs / ours, lowest=1000, note=note
    )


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
    yield from gemm(program)
