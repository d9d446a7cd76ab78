"""Runs clang-tidy on several sources as one, since it spends most of its time in their headers.

Their texts are pasted together, because some checks pass over what a file only includes. A batch
only acquits: a source that it complains about is checked again alone, which has the last word.
"""

import bisect
import itertools
import re
import subprocess
import tempfile
from pathlib import Path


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
