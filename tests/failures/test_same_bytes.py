"""Nothing but `host` depends on the time, the place, the environment or the heap's leavings."""

import os
import re
import shutil

from program_case import Files, files_in
from writers import SAMPLING, WRITERS, WriterCase

HOST_USAGE = re.compile(
    rb'"host": \{\s*"cpu_s": [^,]*,\s*"wall_s": [^,]*,\s*"peak_rss_mb": [^,]*?\}'
)
OTHER_ENVIRONMENT = {"MALLOC_PERTURB_": "165", "TZ": "Asia/Seoul", "LC_ALL": "C.UTF-8"}
DRAFT = '{"num_layers": 1, "hidden_dim": 64, "num_heads": 4, "ffn_dim": 176}'
VARIANTS = [
    f"{SAMPLING} --prompt-ids 5,200,17 --prompt-ids 9 --dump all",
    f"{SAMPLING} --set 'draft={DRAFT}' --set decode.speculative.tokens=3",
    "--set decode.beam_size=3",
    "--set hardware.cores=2 --set model.tensor_parallel=true --set model.gpu_layers=1",
    "--set model.num_experts=4 --set model.experts_per_token=2 --set model.weights_seed=null",
    "--set hardware.transport=at --set hardware.traffic.gbps=5",
    "--set model.weights_seed=null --set decode.max_new_tokens=200 --fast",
]


class SameBytes(WriterCase):
    def output_of(self, arguments: str, place: str, environment: dict[str, str]) -> Files:
        printed = self.succeed(arguments, cwd=self.here / place, env=os.environ | environment)
        files = files_in(self.here / place / "o")
        shutil.rmtree(self.here / place / "o")
        self.assertTrue(any(files.values()))
        if "--json" in arguments:
            files["standard output"] = printed.encode()
        return {name: data and HOST_USAGE.sub(b"", data) for name, data in files.items()}

    def test_every_writer(self) -> None:
        self.write_inputs()
        inputs = list(self.here.iterdir())
        (self.here / "elsewhere").mkdir()
        for each in inputs:
            (self.here / "elsewhere" / each.name).symlink_to(each)
        runs = [*WRITERS, "--workload gemm --out o"]
        runs += [f"--workload tiny {variant} --json --out o" for variant in VARIANTS]
        for arguments in runs:
            with self.subTest(arguments):
                first = self.output_of(arguments, ".", {})
                self.check_same(self.output_of(arguments, "elsewhere", OTHER_ENVIRONMENT), first)

    def test_a_sweep_with_any_number_of_jobs(self) -> None:
        self.write_sweep("s.json", [64, 8, 32, 16])
        one, three = (self.output_of(f"sweep s.json --out o --jobs {n}", ".", {}) for n in (1, 3))
        self.check_same(one, three)

    def test_the_sampled_runs_do_depend_on_chance(self) -> None:
        seeded = f"--workload tiny {SAMPLING} --out o --set decode.sampling.seed="
        one, other = (self.output_of(f"{seeded}{seed}", ".", {}) for seed in (1, 2))
        outputs = [
            re.findall(rb'"token_ids": [^]]*', run["result.json"] or b"") for run in (one, other)
        ]
        self.assertNotEqual(*outputs)
