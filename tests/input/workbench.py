"""Runs the program that $VP_NPU names, in a folder of its own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

TINY: dict[str, Any] = {
    "name": "tiny",
    "model": {"num_layers": 1, "hidden_dim": 32, "num_heads": 2, "ffn_dim": 32, "vocab_size": 32},
    "prefill": {"max_seq_len": 8},
}


class Workbench(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, content: object) -> str:
        """Takes bytes, text, or else JSON, and gives the name back."""
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return name

    def vp_npu(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command = [os.environ["VP_NPU"], *arguments, "--log-level", "error"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, check=False)

    def output(self, *arguments: str) -> bytes:
        run = self.vp_npu(*arguments)
        self.assertEqual(run.returncode, 0, run.stderr.decode())
        return run.stdout

    def refusal(self, *arguments: str) -> str:
        run = self.vp_npu(*arguments)
        self.assertEqual(run.returncode, 2, run.stderr.decode())
        return run.stderr.decode()
