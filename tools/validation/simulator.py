"""Runs vp_npu on a preset with trial values, and remembers the results."""

import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from measurements import InputError, Json, Row, Run
from preset import Preset, Values

SHORT_DECODE = 3


class Simulator:
    def __init__(self, program: Path, preset: Preset, jobs: int) -> None:
        self.program = program
        self.preset = preset
        self.jobs = jobs
        self.results: dict[tuple[Run, Values], Json] = {}

    def result(self, run: Run, values: Values) -> Json:
        if (run, values) not in self.results:
            self.results[run, values] = self._simulate(run, values)
        return self.results[run, values]

    def figures(self, rows: list[Row], values: Values, *, short: bool = False) -> list[float]:
        """A `short` decode differs from the row's own only in the length of its KV cache."""
        runs = [
            replace(row.run, new_tokens=min(row.run.new_tokens, SHORT_DECODE)) if short else row.run
            for row in rows
        ]
        with ThreadPoolExecutor(self.jobs) as pool:
            list(pool.map(lambda run: self.result(run, values), set(runs)))
        figures = []
        for row, run in zip(rows, runs, strict=True):
            try:
                figures.append(row.metric.read(self.result(run, values)))
            except (KeyError, TypeError):
                raise InputError(f"the run of {row.model} has no {row.metric.name}") from None
        return figures

    def _simulate(self, run: Run, values: Values) -> Json:
        settings = [*run.settings, *self.preset.settings(values)]
        if run.new_tokens:
            settings.append(f"decode.max_new_tokens={run.new_tokens}")
        with tempfile.TemporaryDirectory() as folder:
            workload = Path(folder) / "workload.json"
            workload.write_text(run.workload)
            command = [str(self.program.resolve()), "--workload", str(workload), "--out", folder]
            command += ["--hardware", str(self.preset.path.resolve()), "--json", "--trace", "none"]
            command += ["--log-level", "error", *(f"--set={setting}" for setting in settings)]
            finished = subprocess.run(command, capture_output=True, text=True, check=False)
        if finished.returncode != 0:
            raise InputError(finished.stderr.strip())
        result: Json = json.loads(finished.stdout)
        return result
