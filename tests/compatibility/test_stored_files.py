"""The command line as a script uses it, on files that an earlier version wrote or read."""

import json
from typing import Any

from program_case import command_of
from stored_case import StoredCase


def kinds_in(value: Any, place: str = "") -> set[tuple[str, str]]:
    """Each key with the kind of its value, which is what a reader relies on."""
    if isinstance(value, dict):
        return {kind for key, inner in value.items() for kind in kinds_in(inner, f"{place}/{key}")}
    if isinstance(value, list):
        return {kind for inner in value for kind in kinds_in(inner, f"{place}[]")}
    if value is None:
        return set()
    return {(place, "number" if type(value) in (int, float) else type(value).__name__)}


class StoredFiles(StoredCase):
    def read(self, name: str) -> Any:
        return json.loads((self.here / name).read_text())

    def test_exec_gives_the_tokens_of_transformers(self) -> None:
        run = f"exec context --prompt {self.expected['prompt']} --check"
        for options in ["", "--set hardware.transport=at --set hardware.mac.rows=8"]:
            output = self.result_of(f"{run} {options}")["output"]
            self.assertEqual(output["token_ids"], self.expected["token_ids"])
            self.assertEqual(output["text"], self.expected["text"])

    def test_the_streams_pass_through_assembly(self) -> None:
        for phase in ["prefill", "decode"]:
            stream = f"context/{phase}_cmd_stream.bin"
            self.succeed(f"disasm {stream} --out text.s")
            self.assertIn("MATMUL", (self.here / "text.s").read_text())
            self.succeed("asm text.s --out again.bin")
            again = (self.here / "again.bin").read_bytes()
            self.assertEqual(again, (self.here / stream).read_bytes())

    def test_a_new_result_has_the_old_keys_and_diff_opens_both(self) -> None:
        new = self.result_of(f"exec context --prompt {self.expected['prompt']} --out new")
        self.assertEqual(kinds_in(self.read("result.json")) - kinds_in(new), set())
        for name in ["result.json", "sweep_point.json"]:
            old = self.read(name).get("result", self.read(name))
            groups = self.result_of(f"diff {name} new")["groups"]
            rows = {row["name"]: row for group in groups for row in group["rows"]}
            whole = rows["whole inference"]
            self.assertEqual((whole["a"], whole["b"]), (old["total_ms"], new["total_ms"]))

    def test_a_new_dump_matches_the_old(self) -> None:
        self.succeed(f"exec context --prompt {self.expected['prompt']} --dump all --out new")
        comparison = self.result_of("compare new dump")
        self.assertEqual((comparison["matched"], comparison["difference"]), (1, None))

    def test_the_workload_and_the_hardware_mean_the_same(self) -> None:
        run = "--workload workload.json --hardware hardware.json --strict"
        result = self.result_of(f"{run} --set model.weights_seed=1 --out new")
        self.assertEqual([phase["tokens"] for phase in result["phases"].values()], [6, 6])
        self.assertEqual(result["workload"]["model"]["hidden_dim"], 32)
        self.assertEqual(result["hardware"]["mac"]["cols"], 16)
        self.assertAlmostEqual(result["peak_dram_gbps"], 2 * 2 * 6.4)
        self.assertTrue(result["constraints"]["latency_target_ms"]["met"])
        for name in ["static_timeline.json", "trace.vcd", "trace.perfetto.json", "report.html"]:
            self.assertTrue((self.here / "new" / name).is_file(), name)

        # Which buffers there are is the compiler's choice.
        old = {
            key: part for key, part in self.read("context/memory_map.json").items() if key != "sram"
        }
        self.assertEqual(kinds_in(old) - kinds_in(self.read("new/memory_map.json")), set())

        missed = self.attempt(command_of(f"{run} --set constraints.latency_target_ms=0.000001"))
        self.assertEqual(missed.returncode, 3)

    def test_the_sweep_the_scenario_and_the_transfers_run(self) -> None:
        points = self.result_of("sweep sweep.json --jobs 2")["points"]
        self.assertEqual(
            [(*point["settings"].values(), point["status"]) for point in points],
            [(rows, size_kb, "ok") for rows in (16, 32) for size_kb in (64, 128)],
        )
        request = self.result_of("scenario scenario.json")["steps"][2]["requests"][0]
        self.assertEqual(request["text"], self.expected["text"])
        transfers = self.result_of("dram --transfers transfers.csv")
        self.assertEqual(transfers["bytes"], 16 * 4096 + 4 * 256)
        self.assertTrue(0 < transfers["efficiency"] <= 1)
