"""Fails if the compiler or clang-tidy warns about any translation unit of a build.

The compiler runs with the build's own flags, and any warning counts as an error. Adding -Werror
would give the same verdict, but would compile everything again: with equal flags, ccache replays
the build's result and its warnings.

A clean clang-tidy verdict is remembered under a hash of everything that it depends on, in the
user's cache folder, so that all checkouts share it.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from tidy_batches import batches, suspects

ROOT = Path(__file__).resolve().parent.parent
VERDICTS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vp_npu/clang-tidy"


@dataclass(frozen=True)
class Unit:
    source: Path
    directory: Path
    command: list[str]

    def flags(self) -> tuple[str, ...]:
        """The command without the compiler and its files."""
        place = self.command.index("-o")
        words = self.command[1:place] + self.command[place + 2 :]
        return tuple(word for word in words if word not in {"-c", str(self.source)})

    def parts(self) -> list[Path]:
        """The project's sources that it compiles: those that it joins, or else itself."""
        if self.source.parent.name != "joined":
            return [self.source]
        return [ROOT / name for name in re.findall(r'#include "(.+)"', self.source.read_text())]


def run(command: list[str], directory: Path) -> tuple[bool, str]:
    """Whether the command succeeded, and all that it printed."""
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace")
    output = done.stdout + done.stderr
    if done.returncode != 0:
        output += f"{command[0]} ended with status {done.returncode}\n"
    return done.returncode == 0, output


def compile_unit(unit: Unit) -> tuple[str, list[Path]]:
    """The compiler's complaints or, if it has none, every file that it read."""
    with tempfile.TemporaryDirectory() as scratch:
        command = ["ccache", *unit.command] if shutil.which("ccache") else list(unit.command)
        place = command.index("-o")
        rule = Path(scratch, "unit.d")
        outputs = ["-MD", "-MT", command[place + 1], "-MF", str(rule), "-o", f"{scratch}/unit.o"]
        command[place : place + 2] = outputs
        _, complaints = run(command, unit.directory)
        if complaints:
            return complaints, []
        names = re.findall(r"(?:\\ |[^\s\\])+", rule.read_text().partition(": ")[2])
    return "", [(unit.directory / name.replace("\\ ", " ")).resolve() for name in names]


@functools.cache
def digest_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def verdict_file(unit: Unit, inputs: list[Path], tidy_version: str) -> Path:
    settings = [folder / ".clang-tidy" for folder in unit.parts()[0].parents]
    files = [Path(__file__).resolve(), *filter(Path.exists, settings), *inputs]
    facts = [tidy_version, *unit.command, *(f"{file} {digest_of(file)}" for file in files)]
    return VERDICTS / hashlib.sha256("\n".join(facts).replace(str(ROOT), "").encode()).hexdigest()


def tidy(sources: list[Path], like: Unit) -> str:
    """What clang-tidy says of sources that have this unit's flags."""
    flags = list(like.flags())
    alone, problems = suspects(sources, flags, like.directory, ROOT / ".clang-tidy")
    for source in alone:
        passed, output = run(["clang-tidy", "--quiet", str(source), "--", *flags], like.directory)
        problems += "" if passed else output
    return problems


def tidy_all(verdicts: list[tuple[Unit, Path]], pool: ThreadPoolExecutor) -> int:
    """Remembers the clean units, and counts the others."""
    alike = defaultdict(list)
    for unit, verdict in verdicts:
        alike[unit.flags()].append((unit, verdict))

    def plan(group: list[tuple[Unit, Path]]) -> list[list[Path]]:
        like = group[0][0]
        return batches([unit.parts() for unit, _ in group], list(like.flags()), like.directory)

    pending = {}
    for group, planned in zip(alike.values(), pool.map(plan, alike.values()), strict=True):
        for batch in planned:
            members = [verdict for unit, verdict in group if unit.parts()[0] in batch]
            pending[pool.submit(tidy, batch, group[0][0])] = members
    failed = 0
    for count, future in enumerate(as_completed(pending), 1):
        print(f"[{count}/{len(pending)}] clang-tidy")
        print(future.result(), end="", flush=True)
        if future.result():
            failed += len(pending[future])
            continue
        for verdict in pending[future]:
            verdict.touch()
    return failed


def read_units(build: Path) -> list[Unit]:
    units = [
        Unit(Path(entry["file"]), Path(entry["directory"]), shlex.split(entry["command"]))
        for entry in json.loads((build / "compile_commands.json").read_text())
    ]
    # The tests take longest, so they start first and no core idles at the end.
    return sorted(units, key=lambda unit: not unit.parts()[0].is_relative_to(ROOT / "tests"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("only", nargs="*", help="check only sources whose path has one of these")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    parts = arguments.only or [""]
    units = [unit for unit in read_units(build) if any(part in str(unit.source) for part in parts)]
    tidy_version = run(["clang-tidy", "--version"], ROOT)[1].partition("Host CPU")[0]
    VERDICTS.mkdir(parents=True, exist_ok=True)

    failed = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        try:
            unchecked = []
            for unit, (complaints, inputs) in zip(
                units, pool.map(compile_unit, units), strict=True
            ):
                failed += bool(complaints)
                print(complaints, end="", flush=True)
                verdict = verdict_file(unit, inputs, tidy_version)
                if not complaints and not verdict.exists():
                    unchecked.append((unit, verdict))
            failed += tidy_all(unchecked, pool)
        finally:
            pool.shutdown(cancel_futures=True)
    print(f"{len(units) - failed} of {len(units)} translation units are clean")
    return 1 if failed or not units else 0


if __name__ == "__main__":
    sys.exit(main())
