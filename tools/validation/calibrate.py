#!/usr/bin/env python3
"""Fits the keys that a hardware file marks as fitted to measured figures, and rewrites them."""

import argparse
import os
import sys
from pathlib import Path

from fitting import Fit
from measurements import HERE, PUBLISHED, InputError, read_rows
from preset import Preset
from simulator import Simulator

ROOT = HERE.parent.parent


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=Path, default=ROOT / "build/vp_npu", help="vp_npu")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="simulations at once")
    return parser


def calibrate(options: argparse.Namespace) -> None:
    preset = Preset(options.hardware)
    rows = [row for row in read_rows(options.rows) if row.preset == preset.name]
    if not rows:
        raise InputError(f"{options.rows} has no row whose preset is {preset.name}")
    simulator = Simulator(options.program, preset, max(options.jobs, 1))
    values = Fit(simulator, rows).run(options.rounds)
    preset.write(values)

    for parameter, old, new in zip(preset.parameters, preset.values, values, strict=True):
        edge = " (the end of its range)" if new in (parameter.lowest, parameter.highest) else ""
        print(f"{parameter.key}: {parameter.text(old)} -> {parameter.text(new)}{edge}")
    for row, figure in zip(rows, simulator.figures(rows, values, short=True), strict=True):
        print(
            f"{row.model:22}{row.precisions:13}{row.metric.name:13}{figure:9.4g} against "
            f"{row.value:g} {row.metric.unit}: {figure / row.value - 1:+.1%}"
        )
    print(f"wrote {preset.path}, after {len(simulator.results)} simulations")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("hardware", type=Path, help="a hardware file, such as a preset's copy")
    parser.add_argument("--rows", type=Path, default=PUBLISHED, help="a CSV file like silicon.csv")
    parser.add_argument("--rounds", type=int, default=6, help="of the fit, at most")
    try:
        calibrate(parser.parse_args())
    except (InputError, OSError, UnicodeError) as error:
        print(f"calibrate: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
