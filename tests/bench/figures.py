"""A measured figure with its target, and the program that is measured."""

import json
import math
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    lowest: float = -math.inf
    highest: float = math.inf
    note: str = ""

    def met(self) -> bool:
        return self.lowest <= self.value <= self.highest

    def line(self) -> str:
        limits = [f"at least {self.lowest:g}"] if math.isfinite(self.lowest) else []
        limits += [f"at most {self.highest:g}"] if math.isfinite(self.highest) else []
        verdict = "" if self.met() else "  MISSED"
        note = f"  ({self.note})" if self.note else ""
        return f"{self.name:58}{self.value:9.4g}  {', '.join(limits)}{verdict}{note}".rstrip()


@dataclass(frozen=True)
class Program:
    path: str
    out: Path

    def run(self, *arguments: str) -> Json:
        command = [self.path, *arguments, "--json", "--out", str(self.out), "--log-level", "error"]
        result: Json = json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        )
        return result

    def megabytes(self, pattern: str) -> float:
        return sum(file.stat().st_size for file in self.out.glob(pattern)) / 1e6
