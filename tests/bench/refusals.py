"""What it costs to refuse input past the limits."""

import subprocess
from collections.abc import Iterator

from figures import Figure, Program
from oversized import cases


def measure(program: Program) -> Iterator[Figure]:
    # A child of this process would start with its peak memory, and so GNU time stands between.
    timed = ["time", "--quiet", "--format", "%U %S %M", program.path]
    seconds, megabytes = [], []
    for case in cases():
        command = [*timed, *case.prepare(program.out)]
        run = subprocess.run(command, cwd=program.out, capture_output=True, text=True, check=False)
        assert case.message in run.stderr, run.stderr
        user, system, kibibytes = map(float, run.stderr.splitlines()[-1].split())
        seconds.append((user + system, f"{case.command}: {case.message}"))
        megabytes.append((kibibytes * 1024 / 1e6, f"{case.command}: {case.message}"))
    for name, figures, highest in [("CPU seconds", seconds, 1), ("MB", megabytes, 200)]:
        worst, note = max(figures)
        yield Figure(
            f"the worst of {len(figures)} refusals, {name}", worst, highest=highest, note=note
        )
