"""Figures measured on real chips, and the runs of vp_npu that stand for them."""

import csv
import json
import math
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
PUBLISHED = HERE / "silicon.csv"
USUAL_TOLERANCE = 0.1


class InputError(Exception):
    """Bad input, in words for the user."""


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    is_rate: bool
    read: Callable[[Json], float]  # from a result


def step_ms(result: Json) -> float:
    """The median, which a short decode shares with a long one."""
    return float(statistics.median(result["phases"]["decode"]["token_ms"]))


METRICS = {
    "ttft": Metric("first token", "ms", False, lambda result: result["ttft_ms"]),
    "decode_rate": Metric("decode", "tokens/s", True, lambda result: 1e3 / step_ms(result)),
    "decoder_latency_per_token": Metric("decoder step", "ms", False, step_ms),
    "encoder_latency": Metric(
        "encoder", "ms", False, lambda result: result["phases"]["encoder"]["time_ms"]
    ),
    "throughput": Metric("GEMM", "TOPS", True, lambda result: result["phases"]["gemm"]["tops"]),
}


@dataclass(frozen=True)
class Run:
    workload: str  # JSON text
    settings: tuple[str, ...] = ()
    new_tokens: int = 0


@dataclass(frozen=True)
class Row:
    preset: str
    model: str
    precisions: str
    metric: Metric
    value: float
    tolerance: float
    source: str
    run: Run


def model_workload(model: str, folder: Path) -> str:
    shipped: Json = json.loads((HERE / "models.json").read_text())
    if model in shipped:
        return json.dumps(shipped[model])
    if (folder / model).is_file():
        return (folder / model).read_text()
    raise ValueError(f"{model} is no workload file, and none of {', '.join(shipped)}")


def run_of(cells: dict[str, str], folder: Path) -> Run:
    settings = cells.get("settings", "").split()
    precisions = {
        "weight_precision": cells["weights"],
        "activation_precision": cells["activations"],
    }
    if shape := re.fullmatch(r"GEMM-(\d+)x(\d+)x(\d+)", cells["model"]):
        entry: Json = dict(zip("mkn", map(int, shape.groups()), strict=True)) | precisions
        entry |= {key: value for key, _, value in (each.partition("=") for each in settings)}
        return Run(json.dumps({"gemm": [entry]}))
    keys = [f"model.{key}={value}" for key, value in precisions.items()]
    if prompt := cells.get("prompt_tokens"):
        keys += [f"prefill.max_seq_len={prompt}", f"prefill.prompt_tokens={prompt}"]
    workload = model_workload(cells["model"], folder)
    return Run(workload, (*keys, *settings), int(cells.get("new_tokens") or 0))


def positive(text: str, column: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(f"the {column} {text} is not a positive number")
    return float(text)


def row_of(cells: dict[str, str], folder: Path) -> Row:
    if cells["metric"] not in METRICS:
        raise ValueError(f"the metric {cells['metric']} is none of {', '.join(METRICS)}")
    return Row(
        cells["preset"],
        cells["model"],
        f"{cells['weights']}, {cells['activations']}",
        METRICS[cells["metric"]],
        positive(cells["value"], "value"),
        positive(cells.get("tolerance") or str(USUAL_TOLERANCE), "tolerance"),
        cells.get("source", ""),
        run_of(cells, folder),
    )


def read_rows(path: Path) -> list[Row]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    numbered = [(n, line) for n, line in enumerate(lines, 1) if line.strip(", ") and line[0] != "#"]
    reader = csv.DictReader((line for _, line in numbered), restval="", skipinitialspace=True)
    rows = []
    for (number, _), cells in zip(numbered[1:], reader, strict=False):
        try:
            rows.append(row_of(cells, path.parent))
        except KeyError as error:
            raise InputError(f"{path}: the header has no column {error}") from None
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from None
    return rows
