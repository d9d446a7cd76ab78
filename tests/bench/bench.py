"""Measures the simulator's own speed and memory, and holds them against their targets.

Speeds are ratios within one run of this script. It exits with 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import fast
import functional
import grid
import refusals
import timing
import transcription
from figures import Program

PARTS = {
    "timing": timing.measure,
    "grid": grid.measure,
    "fast": fast.measure,
    "refusals": refusals.measure,
    "functional": functional.measure,
    "speech": transcription.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("part", nargs="?", choices=PARTS, help="all by default")
    options = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for part in [options.part] if options.part else PARTS:
            for figure in PARTS[part](Program(options.program, Path(folder))):
                print(figure.line(), flush=True)
                missed |= not figure.met()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
