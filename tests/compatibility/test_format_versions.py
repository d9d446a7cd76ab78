"""Each file names its format, the manual lists them, and a newer one is refused."""

import json
import re
from pathlib import Path

from program_case import command_of, files_in
from stored_case import StoredCase

MANUAL = Path(__file__).resolve().parents[2] / "docs/run/compatibility.md"
NEWER = 1000


class FormatVersions(StoredCase):
    def test_the_files_have_the_versions_that_the_manual_lists(self) -> None:
        self.succeed("--workload tiny --dump token --out o")
        self.succeed("sweep sweep.json --out o")
        listed = re.findall(r"^\| `(\S+)`[^|]*\| (\d+) \|", MANUAL.read_text(), re.MULTILINE)
        covered = set()
        for pattern, version in listed:
            files = list((self.here / "o").glob(pattern))
            self.assertTrue(files, pattern)
            covered.update(files)
            for file in files:
                data = file.read_bytes()
                is_json = file.suffix == ".json"
                found = (
                    json.loads(data)["format"] if is_json else int.from_bytes(data[4:8], "little")
                )
                self.assertEqual(found, int(version), file)
        ours = {*(self.here / "o").rglob("*.json"), *(self.here / "o").rglob("*.bin")}
        self.assertEqual([file.name for file in ours - covered], ["trace.perfetto.json"])

    def test_a_newer_json_file_is_refused(self) -> None:
        self.succeed("sweep sweep.json --out swept")
        point = next((self.here / "swept/points").iterdir()).relative_to(self.here)
        for name, arguments in [
            ("context/context.json", "exec context"),
            ("context/memory_map.json", "exec context"),
            ("result.json", "diff result.json result.json"),
            ("sweep_point.json", "diff result.json sweep_point.json"),
            ("dump/dump.json", "compare dump dump"),
            (str(point), "sweep sweep.json --out swept"),
        ]:
            with self.subTest(name):
                file = self.here / name
                old = file.read_text()
                # All that a newer file is sure to keep: its version, and what a point is found by.
                kept = {key: part for key, part in json.loads(old).items() if key == "inputs"}
                file.write_text(json.dumps({"format": NEWER, **kept}))
                before = files_in(self.here)
                message = f"{name}: format = {NEWER}: a newer vp_npu wrote this"
                self.check_refused(command_of(arguments), message, "update vp_npu")
                self.check_same(files_in(self.here), before)
                file.write_text(old)

    def test_a_newer_stream_is_refused(self) -> None:
        name = "context/decode_cmd_stream.bin"
        stream = bytearray((self.here / name).read_bytes())
        stream[4:8] = NEWER.to_bytes(4, "little")
        (self.here / name).write_bytes(stream)
        for arguments in ["exec context", f"disasm {name}", "scenario scenario.json"]:
            message = f"{name}: the stream has format version {NEWER}"
            self.check_refused(command_of(arguments), message, "update vp_npu")
