"""The fit script, and the presets against the published rows. Usage: CHECK PROGRAM"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from calibrate import ROOT
from measurements import PUBLISHED, read_rows
from preset import Preset
from simulator import Simulator
from validate import TARGETS

BOARD = """{
  "extends": "mobile",
  "mac.sustained_share": 0.9,  // fitted, 0.1 to 1.0: sustained MAC rate
  "interconnect.bytes_per_cycle": 25.0  // fitted, 4.0 to 30.0: share of the DRAM
}"""


def presets(program: Path) -> None:
    """Each preset stays within its targets, with decodes cut short."""
    rows = read_rows(PUBLISHED)
    errors = {}
    for name in {row.preset for row in rows}:
        preset = Preset(ROOT / f"workloads/hardware/{name}.json")
        own = [row for row in rows if row.preset == name]
        simulator = Simulator(program, preset, min(2, os.cpu_count() or 1))
        figures = simulator.figures(own, preset.values, short=True)
        errors.update(
            {row: figure / row.value - 1 for row, figure in zip(own, figures, strict=True)}
        )
    assert all(any(target.covers(row) for target in TARGETS) for row in rows)
    for target in TARGETS:
        covered = [error for row, error in errors.items() if target.covers(row)]
        assert target.is_met(covered), f"{target.title}: {covered}; run ./dev calibrate"


def fit(program: Path) -> None:
    """Figures at the rooflines of two parameters give those back, plus what a schedule loses."""
    share, gbps = 0.2, 16
    compute_bound_tops = 2 * 4096 * share / 1e3
    memory_bound_tops = 2 * gbps / 1e3  # a MAC for each byte of weights
    with tempfile.TemporaryDirectory() as folder:
        board, rows = Path(folder) / "board.json", Path(folder) / "rows.csv"
        board.write_text(BOARD)
        script = [sys.executable, "-B", str(ROOT / "tools/validation/calibrate.py"), str(board)]
        script += ["--rows", str(rows), "--program", str(program)]
        header = "preset,model,weights,activations,metric,value\n"

        rows.write_text(header + "board,GEMM-1x1x1,int8,int8,speed,1\n")
        refused = subprocess.run(script, capture_output=True, text=True, check=False)
        assert refused.returncode == 2 and "rows.csv:2: the metric speed" in refused.stderr

        rows.write_text(
            f"{header}board,GEMM-2048x2048x2048,int8,int8,throughput,{compute_bound_tops}\n"
            f"board,GEMM-1x4096x4096,int8,int8,throughput,{memory_bound_tops}\n"
        )
        subprocess.run(script, check=True)
        for found, wanted in zip(Preset(board).values, (share, gbps), strict=True):
            assert wanted <= found < 1.2 * wanted, (found, wanted)


if __name__ == "__main__":
    {"presets": presets, "fit": fit}[sys.argv[1]](Path(sys.argv[2]))
