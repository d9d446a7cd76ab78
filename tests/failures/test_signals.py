"""Ctrl-C and its like. Each run would take hours, and is stopped once its files show a stage."""

import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from program_case import command_of, files_in
from writers import WriterCase

WORDS = {signal.SIGINT: "interrupted", signal.SIGTERM: "terminated", signal.SIGHUP: "hung up"}
ENDLESS = "--workload tiny --set decode.max_new_tokens=100000"
LARGE = "--workload tinyllama --set model.weights_seed=1"
TRACES = ["trace.gtkw", "trace.perfetto.json", "trace.vcd"]

Stage = Callable[[int], bool]


def heed_signals() -> None:
    """Whoever started the tests may have them ignored."""
    for number in WORDS:
        signal.signal(number, signal.SIG_DFL)


def is_running(process_id: int) -> bool:
    status = Path(f"/proc/{process_id}/status").read_text()
    return bool(int(re.findall(r"SigCgt:\s*(\w+)", status)[0], 16) >> (signal.SIGTERM - 1) & 1)


class Signals(WriterCase):
    def has(self, pattern: str, least_bytes: int = 0) -> Stage:
        return lambda _: any(each.stat().st_size >= least_bytes for each in self.here.glob(pattern))

    def simulates(self) -> Stage:
        return self.has("o/.vp_npu-staging-*/trace.perfetto.json", 50_000)

    def start(self, command: list[str], stage: Stage) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            command,
            cwd=self.here,
            env=os.environ | {"TMPDIR": str(self.here / "o")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=heed_signals,
            start_new_session=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        while not stage(process.pid):
            if process.poll() is not None:
                self.fail(f"{command} ended first: {process.communicate()[1]}")
            time.sleep(0.005)
        return process

    def stop(self, arguments: str, stage: Stage, number: signal.Signals = signal.SIGINT) -> str:
        """As `timeout` does: the program gets the signal, and then its whole group."""
        process = self.start(command_of(arguments), stage)
        process.send_signal(number)
        os.killpg(process.pid, number)
        said = process.communicate()[1]
        self.assertEqual(process.returncode, -number, said)
        self.assertEqual(said.count("vp_npu: error: "), 1, said)
        self.assertIn(WORDS[number], said)
        return said

    def check_traces_open(self, folder: Path) -> None:
        events = json.loads((folder / "trace.perfetto.json").read_text())["traceEvents"]
        self.assertTrue(any(event["ph"] == "X" for event in events))
        # GTKWave's reader forgives a file that is cut short, so the changes are counted too.
        written = (folder / "trace.vcd").read_text()
        self.assertTrue(written.endswith("\n"))
        self.attempt(["vcd2fst", str(folder / "trace.vcd"), "trace.fst"], check=True)
        read = self.attempt(["fst2vcd", "trace.fst"], check=True).stdout
        self.assertEqual(read.count("$var"), written.count("$var"))
        times = [re.findall(r"^#\d+$", text, re.MULTILINE) for text in (written, read)]
        self.assertEqual(times[1][: len(times[0]) - 1], times[0][:-1])

    def write_endless_scenario(self) -> None:
        steps = [
            {"load_model": {"model_path": "tiny", "n_ctx": 100_100}},
            {"infer": {"prompt_ids": [1, 2, 3], "n_predict": 100_000}},
        ]
        (self.here / "talk.json").write_text(json.dumps({"steps": steps}))

    def test_in_a_new_folder_the_traces_have_their_usual_place(self) -> None:
        for number in WORDS:
            with self.subTest(number.name):
                said = self.stop(f"{ENDLESS} --dump logits --out o", self.simulates(), number)
                self.assertIn("The traces up to there are in o/,", said)
                self.assertEqual(sorted(files_in(self.here / "o")), TRACES)
                self.check_traces_open(self.here / "o")
        self.succeed("--workload tiny --trace none --out o")
        self.assertEqual(list(self.here.glob("o/trace*")), [])

    def test_beside_earlier_results_the_traces_stand_apart(self) -> None:
        self.succeed(f"compile {ENDLESS} --out built")
        self.write_endless_scenario()
        self.succeed("--workload tiny --dump logits --out o")
        before = files_in(self.here / "o")
        for arguments in [f"{ENDLESS} --dump logits", "exec built", "scenario talk.json"]:
            with self.subTest(arguments):
                self.assertIn("o/interrupted/", self.stop(f"{arguments} --out o", self.simulates()))
                self.check_traces_open(self.here / "o/interrupted")
                after = files_in(self.here / "o")
                for name in ["interrupted", *(f"interrupted/{trace}" for trace in TRACES)]:
                    del after[name]
                self.check_same(after, before)
        self.succeed("--workload tiny --out o")
        self.assertFalse((self.here / "o/interrupted").exists())

    def test_at_any_other_stage_nothing_changes(self) -> None:
        self.succeed("--workload tiny --dump logits --out o")
        before = files_in(self.here / "o")
        os.mkfifo(self.here / "silent")
        dumping = "o/.vp_npu-staging-*/*/step1.*"
        stages = [
            (f"{LARGE} --set prefill.max_seq_len=2048 --out o", is_running),  # compiling
            (f"{LARGE} --out o", self.has("o/.vp_npu-staging-*/trace.vcd")),  # loading weights
            (f"compile {LARGE} --out o", self.has("o/.vp_npu-staging-*/weights.bin")),
            (f"{ENDLESS} --trace none --dump logits --out o", self.has(dumping)),
            (f"compare {ENDLESS} --against-set hardware.clock_mhz=700", self.has(dumping)),
            ("dram --transfers silent --out o", is_running),
            ("diff silent silent --out o", is_running),
            ("asm silent --out o/decode_cmd_stream.bin", is_running),
            ("disasm silent --out o/decode.s", is_running),
        ]
        for arguments, stage in stages:
            for number in [signal.SIGINT, signal.SIGTERM]:
                with self.subTest(arguments, signal=number.name):
                    self.assertIn("No file was changed.", self.stop(arguments, stage, number))
                    self.check_same(files_in(self.here / "o"), before)

    def test_a_sweep_keeps_its_table_and_its_finished_points(self) -> None:
        self.write_sweep("s.json", [16])
        self.succeed("sweep s.json --out o")
        before = files_in(self.here / "o")
        points = [{"decode.max_new_tokens": count} for count in (1, 100_000, 100_001)]
        (self.here / "s.json").write_text(json.dumps({"base": "tiny", "points": points}))
        said = self.stop(
            "sweep s.json --jobs 2 --out o",
            lambda _: len(list(self.here.glob("o/points/*.json"))) == 2,
        )
        self.assertIn("The finished points are kept", said)
        after = files_in(self.here / "o")
        (finished,) = after.keys() - before.keys()
        self.assertIn("result", json.loads(after.pop(finished) or b""))
        self.check_same(after, before)

    def test_nohup_is_respected(self) -> None:
        process = self.start(["nohup", *command_of(f"{ENDLESS} --out o")], self.simulates())
        process.send_signal(signal.SIGHUP)
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)

    def test_even_a_killed_run_has_traces_that_open_until_the_next_run(self) -> None:
        process = self.start(command_of(f"{ENDLESS} --out o"), self.simulates())
        process.send_signal(signal.SIGSTOP)  # which, unlike a kill, never cuts a write short
        os.waitpid(process.pid, os.WUNTRACED)
        process.kill()
        process.wait()
        (staging,) = self.here.glob("o/.vp_npu-staging-*")
        self.check_traces_open(staging)
        self.succeed("--workload tiny --out o")
        self.assertFalse(staging.exists())
