"""Runs the vp_npu program that $VP_NPU names as a user does, in a folder of its own."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

Files = dict[str, bytes | None]


def command_of(arguments: str) -> list[str]:
    return [os.environ["VP_NPU"], *shlex.split(arguments)]


def files_in(folder: Path) -> Files:
    """Hidden ones too, and None for a folder."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


class ProgramCase(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.here = Path(scratch.name)

    def attempt(self, command: list[str], **options: Any) -> "subprocess.CompletedProcess[str]":
        usual: dict[str, Any] = {
            "cwd": self.here,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        return subprocess.run(command, text=True, errors="replace", **(usual | options))

    def succeed(self, arguments: str, **options: Any) -> str:
        done = self.attempt(command_of(arguments), **options)
        self.assertEqual(done.returncode, 0, f"{arguments}: {done.stderr}")
        return done.stdout

    def result_of(self, arguments: str) -> Any:
        return json.loads(self.succeed(f"{arguments} --json"))

    def check_refused(self, command: list[str], *words: str, **options: Any) -> None:
        done = self.attempt(command, **options)
        self.assertEqual(done.returncode, 2, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)

    def check_same(self, one: Files, other: Files) -> None:
        self.assertEqual(sorted(one), sorted(other))
        self.assertEqual([name for name in one if one[name] != other[name]], [])
