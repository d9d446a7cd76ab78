"""Runs the frozen clients, which are built in the folder that $VP_NPU_CLIENTS names."""

import json
import os
from pathlib import Path

from stored_case import StoredCase


class Clients(StoredCase):
    def built(self, name: str) -> str:
        return str(Path(os.environ["VP_NPU_CLIENTS"]) / name)

    def lines_of(self, *arguments: str) -> list[str]:
        done = self.attempt([self.built("frozen_client"), *arguments])
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout.splitlines()

    def test_the_driver_on_an_embedded_npu(self) -> None:
        self.assertIn(self.expected["text"], self.lines_of("platform", self.expected["prompt"]))
        result = json.loads((self.here / "embedded.json").read_text())
        self.assertEqual(result["output"]["token_ids"], self.expected["token_ids"])
        self.assertTrue(json.loads((self.here / "trace.json").read_text())["traceEvents"])

    def test_the_device_and_the_compiler(self) -> None:
        lines = self.lines_of("application", self.expected["prompt"])
        self.assertIn(self.expected["text"], lines)
        self.assertIn(f"cached {len(self.expected['prompt']) + 6}", lines)
        result = self.result_of("exec compiled")
        self.assertEqual(result["phases"]["decode"]["tokens"], 3)

    def test_the_plugin(self) -> None:
        vector = {"model": "one_lane", "cycles_per_element": 3}
        hardware = {"plugins": [self.built("libfrozen_plugin.so")], "vector": vector}
        (self.here / "swapped.json").write_text(json.dumps(hardware))
        run = f"exec context --prompt {self.expected['prompt']} --hardware swapped.json"
        result = self.result_of(run)
        self.assertEqual(result["output"]["token_ids"], self.expected["token_ids"])
        decode = result["phases"]["decode"]
        self.assertTrue(0 < 3 * decode["counters"]["vector.elements"] <= decode["cycles"])
