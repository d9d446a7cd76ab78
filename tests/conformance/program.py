"""Runs vp_npu as a user does."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

GPT2 = "openai-community/gpt2"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FP32 = {"model.weight_precision": "fp32", "model.activation_precision": "fp32"}


@dataclass(frozen=True)
class Program:
    path: Path
    out: Path

    def call(self, *arguments, keys=None):
        settings = [f"--set={key}={value}" for key, value in (keys or {}).items()]
        command = [str(word) for word in (self.path, *arguments, *settings)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def result(self, *arguments, keys=None):
        run = self.call(*arguments, "--json", "--trace=none", f"--out={self.out}", keys=keys)
        assert run.returncode == 0, run.stderr
        return json.loads(run.stdout)


def id_list(ids):
    return ",".join(str(token) for token in ids)


def literature():
    """Quotations from Twain, Shakespeare and others, in Debian's fortunes-min."""
    return Path("/usr/share/games/fortunes/literature").read_text().replace("\n%\n", "\n\n")
