"""What the simulator's speed is held against: a bare SystemC skeleton, and SCALE-Sim."""

import os
import resource
import subprocess
from pathlib import Path

from figures import Program

SCALE_SIM_CONFIG = """
[general]
run_name = gemm
[run_presets]
InterfaceBandwidth = CALC
UseRamulatorTrace = False
[architecture_presets]
ArrayHeight = 64
ArrayWidth = 64
Dataflow = ws
IfmapSramSzkB = 192
FilterSramSzkB = 192
OfmapSramSzkB = 128
IfmapOffset = 0
FilterOffset = 10000000
OfmapOffset = 20000000
ReadRequestBuffer = 32
WriteRequestBuffer = 32
[layout]
IfmapCustomLayout = False
FilterCustomLayout = False
IfmapSRAMBankBandwidth = 64
IfmapSRAMBankNum = 1
IfmapSRAMBankPort = 1
FilterSRAMBankBandwidth = 64
FilterSRAMBankNum = 1
FilterSRAMBankPort = 1
[sparsity]
SparsitySupport = false
"""
# Without its trace files.
SCALE_SIM_RUN = """
from scalesim.scale_sim import scalesim
scalesim(True, False, "scale.cfg", "gemm.csv", "layout.csv", True).run_scale(top_path=".")
"""


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def skeleton_ns(program: Program) -> float:
    skeleton = Path(program.path).parent / "tests" / "skeleton"
    return float(subprocess.check_output(skeleton, stderr=subprocess.DEVNULL).split()[-1])


def scale_sim_cpu_s(folder: Path, m: int, k: int, n: int) -> float:
    (folder / "scale.cfg").write_text(SCALE_SIM_CONFIG)
    (folder / "gemm.csv").write_text(f"Layer,M,N,K,\ngemm,{m},{n},{k},\n")
    (folder / "layout.csv").write_text("Layer,\n")
    before = children_cpu_s()
    python = os.environ["SCALE_SIM_PYTHON"]
    subprocess.run([python, "-c", SCALE_SIM_RUN], cwd=folder, check=True)
    return children_cpu_s() - before
