"""Runs clang-tidy on several sources as one, since it spends most of its time in their headers.

A batch only acquits. A source that it complains about is checked again alone, which has the last
word, so sources that cannot share a translation unit cost time but change no verdict.
"""

import bisect
import itertools
import re
import subprocess
import tempfile
from pathlib import Path

BATCH_SIZE = 14
ALIAS = re.compile(r"^(?:using|namespace) (\w+) = .*", re.MULTILINE)
DEFINITION = re.compile(
    r"^(?:struct|class|enum class|enum) (\w+)|^(?:[\w:<>,&*]+ )+(\w+)(?:\(| =|\{|;)", re.MULTILINE
)


def names_in(source: Path) -> dict[str, str]:
    """Its top-level names, each with what another source must agree on in order to use it too."""
    text = source.read_text()
    names = {match[1] or match[2]: str(source) for match in DEFINITION.finditer(text)}
    return names | {match[1]: match[0] for match in ALIAS.finditer(text)}


def batches_of(sources: list[Path]) -> list[list[Path]]:
    """The sources must have the same flags."""
    batches: list[tuple[list[Path], dict[str, str]]] = []
    alone = []
    for source in sources:
        if source.suffix != ".cpp" or "foreach_target" in source.read_text():
            alone.append([source])
            continue
        names = names_in(source)
        for batch, taken in batches:
            if len(batch) < BATCH_SIZE and all(taken.get(n, v) == v for n, v in names.items()):
                batch.append(source)
                taken.update(names)
                break
        else:
            batches.append(([source], names))
    return [batch for batch, _ in batches] + alone


def acquitted(sources: list[Path], flags: list[str], directory: Path, config: Path) -> list[Path]:
    if len(sources) < 2:
        return []
    texts = [source.read_text() for source in sources]
    last_lines = list(itertools.accumulate(text.count("\n") for text in texts))
    with tempfile.TemporaryDirectory() as scratch:
        joined = Path(scratch, "batch.cpp")
        joined.write_text("".join(texts))
        command = ["clang-tidy", "--quiet", f"--config-file={config}", str(joined), "--", *flags]
        done = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    if done.returncode == 0:
        return sources

    places = re.findall(r"^(\S+):(\d+):\d+: error", done.stdout, re.MULTILINE)
    if not places or any(file != str(joined) for file, _ in places):
        half = len(sources) // 2
        parts = (sources[:half], sources[half:])
        return [source for part in parts for source in acquitted(part, flags, directory, config)]
    accused = {bisect.bisect_left(last_lines, int(line)) for _, line in places}
    rest = [source for index, source in enumerate(sources) if index not in accused]
    # After a compile error the checks have not seen everything.
    return acquitted(rest, flags, directory, config) if "clang-diagnostic" in done.stdout else rest
