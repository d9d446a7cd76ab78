"""Runs clang-tidy on several sources as one, since it spends most of its time in their headers.

Their texts are pasted together, because some checks pass over what a file only includes. A batch
only acquits: a source that it complains about is checked again alone, which has the last word.
"""

import bisect
import itertools
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

MOST_SOURCES = 64  # so that all cores have work


@dataclass(frozen=True)
class Complaints:
    sources: set[Path]
    elsewhere: str  # in headers, or of no place
    compiles: bool


def complaints_of(
    sources: list[Path], before: list[str], after: list[str], cwd: Path
) -> Complaints:
    """Runs a command that takes the pasted sources between `before` and `after`."""
    texts = [source.read_text() for source in sources]
    last_lines = list(itertools.accumulate(text.count("\n") for text in texts))
    with tempfile.TemporaryDirectory() as scratch:
        joined = Path(scratch, f"batch{sources[0].suffix}")
        joined.write_text("".join(texts))
        done = subprocess.run([*before, joined, *after], cwd=cwd, capture_output=True, text=True)
    output = done.stdout + done.stderr
    errors = list(re.finditer(r"^(\S+):(\d+):\d+: (fatal )?error.*\n", output, re.MULTILINE))
    own = [int(error[2]) for error in errors if error[1] == str(joined)]
    elsewhere = "".join(error[0] for error in errors if error[1] != str(joined))
    if done.returncode != 0 and not errors:
        elsewhere = f"{output}{before[0]} ended with status {done.returncode}\n"
    accused = {sources[bisect.bisect_left(last_lines, line)] for line in own}
    return Complaints(accused, elsewhere, "clang-diagnostic-error" not in output)


def batches(units: list[list[Path]], flags: list[str], directory: Path) -> list[list[Path]]:
    """Joins units, each of which compiles as one, as far as their file-local names differ."""
    probe = ["clang", "-fsyntax-only", "-w", "-ferror-limit=0", *flags]
    found = []
    while units:
        sizes = list(itertools.accumulate(map(len, units)))
        first, *others = units[: max(1, bisect.bisect_right(sizes, MOST_SOURCES))]
        if others:
            clashes = complaints_of([*first, *itertools.chain(*others)], probe, [], directory)
            others = [] if clashes.elsewhere else others
            others = [unit for unit in others if clashes.sources.isdisjoint(unit)]
        found.append([*first, *itertools.chain(*others)])
        units = [unit for unit in units[1:] if unit not in others]
    return found


def suspects(
    sources: list[Path], flags: list[str], directory: Path, config: Path
) -> tuple[list[Path], str]:
    """The sources to check alone, and what is wrong in the headers."""
    if len(sources) < 2:
        return sources, ""
    tidy = ["clang-tidy", "--quiet", f"--config-file={config}"]
    found = complaints_of(sources, tidy, ["--", *flags], directory)
    # After a compile error the checks have not seen everything.
    return (sorted(found.sources), found.elsewhere) if found.compiles else (sources, "")
