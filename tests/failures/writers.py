"""Each way in which the program writes files, and the inputs for them."""

import json

from program_case import ProgramCase

SAMPLING = "--set decode.sampling.temperature=0.9 --set decode.sampling.top_p=0.9"
# All write into the folder o.
WRITERS = [
    f"--workload tiny {SAMPLING} --top-k 3 --check --out o",
    "--workload tiny --dump logits --trace none --out o",
    "compile --workload tiny --unroll layer=0 --out o",
    "exec built --prompt-ids 9,8,7 --out o",
    "scenario conversation --out o",
    "sweep sweep.json --out o",
    "diff ran ran --out o",
    "dram --transfers transfers.csv --out o",
    "disasm built/decode_cmd_stream.bin --out o/decode.s",
    "asm decode.s --out o/decode.bin",
]


class WriterCase(ProgramCase):
    def write_sweep(self, name: str, rows: list[int], base: object = "tiny") -> None:
        sweep = {"base": base, "axes": {"hardware.mac.rows": rows}}
        (self.here / name).write_text(json.dumps(sweep))

    def write_inputs(self) -> None:
        self.write_sweep("sweep.json", [16, 32, 64])
        (self.here / "transfers.csv").write_text(
            "op,address,run_bytes,stride_bytes,rows\nR,0,4096,8192,16\n"
        )
        self.succeed("compile --workload tiny --out built")
        self.succeed("exec built --trace none --out ran")
        self.succeed("disasm built/decode_cmd_stream.bin --out decode.s")
