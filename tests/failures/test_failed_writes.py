"""A full disk, an unwritable folder and a closed pipe."""

import json
import os
import resource
import shutil
from collections.abc import Callable
from pathlib import Path

from program_case import command_of, files_in
from writers import WRITERS, WriterCase

UNCHANGED = "No file was changed."


def file_limit(most_bytes: int) -> Callable[[], None]:
    """Stands in for a full disk: a write fails after a part of it has succeeded."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))


def unprivileged(arguments: str) -> list[str]:
    """Root, too, then needs permission to write."""
    powerless = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    return [*(powerless if os.geteuid() == 0 else []), *command_of(arguments)]


class FailedWrites(WriterCase):
    def test_whichever_file_finds_no_room(self) -> None:
        self.write_inputs()
        out = self.here / "o"
        for arguments in WRITERS:
            self.succeed(arguments)
            before = files_in(out)
            # A sweep writes no point twice, and a result's length varies with `host`.
            sizes = [len(data) for name, data in before.items() if data and "points/" not in name]
            for limit in {0, max(0, min(sizes) - 50), max(sizes) // 2, max(sizes) - 50}:
                with self.subTest(arguments, limit=limit):
                    self.check_refused(
                        command_of(arguments),
                        "error: o/",
                        "cannot write: File too large; raise the limit",
                        preexec_fn=file_limit(limit),
                    )
                    self.check_same(files_in(out), before)
            shutil.rmtree(out)

    def test_a_trace_or_a_dump_without_room_ends_an_endless_run(self) -> None:
        run = "--workload tiny --set decode.max_new_tokens=100000 --out new/o"
        for options, name in [("", "trace."), ("--trace none --dump k_cache", "dump/step")]:
            self.check_refused(
                command_of(f"{run} {options}"),
                f"error: new/o/{name}",
                f"choose another place with --out. {UNCHANGED}",
                preexec_fn=file_limit(150_000),
            )
            self.assertEqual(files_in(self.here), {})

    def test_a_sweep_stops_at_the_first_point_that_it_cannot_keep(self) -> None:
        self.write_sweep("s.json", [16])
        self.succeed("sweep s.json --out o")
        before = files_in(self.here / "o")
        self.write_sweep("s.json", [16, 32, 48])
        sweep = "sweep s.json --out o --jobs 2"
        words = ["o/points/", "The finished points are kept"]
        self.check_refused(command_of(sweep), "File too large", *words, preexec_fn=file_limit(0))
        (self.here / "o/points").chmod(0o555)
        self.check_refused(unprivileged(sweep), "Permission denied", *words)
        (self.here / "o/points").chmod(0o755)
        self.check_same(files_in(self.here / "o"), before)

    def test_compare_names_its_own_remedy(self) -> None:
        self.check_refused(
            command_of("compare --workload tiny --against-set hardware.clock_mhz=700"),
            "File too large",
            "choose another place with TMPDIR",
            env=os.environ | {"TMPDIR": str(self.here)},
            preexec_fn=file_limit(1000),
        )
        self.assertEqual(files_in(self.here), {})

    def test_an_unwritable_folder(self) -> None:
        self.write_inputs()
        self.succeed("--workload tiny --out o")
        out = self.here / "o"
        before = files_in(out)
        out.chmod(0o555)
        for arguments in WRITERS:
            with self.subTest(arguments):
                self.check_refused(
                    unprivileged(arguments),
                    "error: o",
                    "cannot write: Permission denied; check the permissions",
                    UNCHANGED,
                )
        out.chmod(0o755)
        self.check_same(files_in(out), before)

    def test_a_failure_among_the_last_moves_undoes_the_others(self) -> None:
        for _ in range(2):
            self.succeed("--workload tiny --out o")
        out = self.here / "o"
        (out / "dump").mkdir(0o555)
        before = files_in(out)
        other_run = "--workload tiny --set model.num_layers=1 --trace vcd --dump logits --out o"
        self.check_refused(unprivileged(other_run), "o/dump/", "Permission denied", UNCHANGED)
        self.check_same(files_in(out), before)

    def test_standard_output_that_is_closed_or_full(self) -> None:
        self.write_inputs()
        reading_end, broken_pipe = os.pipe()
        os.close(reading_end)
        self.addCleanup(os.close, broken_pipe)
        full = self.enterContext(Path("/dev/full").open("w"))
        printers = ["list", "--help", "compare --workload tiny --against-set hardware.cores=2"]
        printers += [arguments.partition(" --out o/")[0] for arguments in WRITERS]
        for arguments in printers:
            for sink, cause in [(broken_pipe, "Broken pipe"), (full, "No space left")]:
                with self.subTest(arguments, cause=cause):
                    message = f"cannot write to standard output: {cause}"
                    self.check_refused(command_of(arguments), message, stdout=sink)

        # The summary comes last, so the run is not lost.
        run = command_of("--workload tiny --out late")
        self.check_refused(run, "The new files in late/ are complete", stdout=broken_pipe)
        self.assertIn("total_ms", json.loads((self.here / "late/result.json").read_text()))
        self.succeed("--workload tiny --json", stderr=broken_pipe)

    def test_a_closed_pipe_ends_an_endless_text(self) -> None:
        letters = {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}
        (self.here / "t.json").write_text(json.dumps({"model": letters}))
        reading_end, broken_pipe = os.pipe()
        os.close(reading_end)
        self.addCleanup(os.close, broken_pipe)
        run = "--workload tiny --set model.vocab_size=2 --set decode.max_new_tokens=100000"
        self.check_refused(
            command_of(f"{run} --tokenizer t.json --dump all"),
            f"Broken pipe. {UNCHANGED}",
            stdout=broken_pipe,
        )
        self.assertEqual(list(files_in(self.here)), ["t.json"])
