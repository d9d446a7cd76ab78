"""vp_npu's checkpoint readers, through tools/read_checkpoint.cpp."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# By the compiler's name and the layer.
Tensors = dict[tuple[str, int], NDArray[np.float32]]


def run(build: Path, *arguments: str | Path, requests: str = "") -> tuple[int, bytes, str]:
    command = [build / "tests" / "read_checkpoint", *arguments]
    done = subprocess.run(command, input=requests.encode(), capture_output=True, check=False)
    return done.returncode, done.stdout, done.stderr.decode()


def describe(build: Path, path: Path) -> Any:
    status, output, errors = run(build, path)
    assert status == 0, errors
    return json.loads(output)


def refusal(build: Path, path: Path) -> str:
    status, _, errors = run(build, path)
    assert status == 2, errors
    return errors


def assert_rows_equal(build: Path, path: Path, expected: Tensors) -> None:
    requests = "".join(
        f"{name} {layer} {values.size // values.shape[-1]} {values.shape[-1]}\n"
        for (name, layer), values in expected.items()
    )
    status, output, errors = run(build, path, "--rows", requests=requests)
    assert status == 0, errors
    rest = np.frombuffer(output, np.float32)
    for key, values in expected.items():
        assert np.array_equal(rest[: values.size], values.ravel()), key
        rest = rest[values.size :]
