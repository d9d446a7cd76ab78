"""What is past a limit is refused by its name, and real use is well within them."""

import json
import unittest

from oversized import cases
from workbench import Workbench

LLAMA_70B = {
    "model": {
        "num_layers": 80,
        "hidden_dim": 8192,
        "num_heads": 64,
        "num_kv_heads": 8,
        "ffn_dim": 28672,
        "vocab_size": 128256,
    },
    "prefill": {"max_seq_len": 131072 - 128},
    "decode": {"max_new_tokens": 128},
}


class Limits(Workbench):
    def test_a_refusal_names_the_limit(self) -> None:
        for case in cases():
            with self.subTest(command=case.command, message=case.message):
                message = self.refusal(*case.prepare(self.folder))
                self.assertIn(case.message, message)
                self.assertLess(len(message), 500)
                self.assertFalse((self.folder / "out").exists())

    def test_a_70b_model_with_a_context_of_128k_compiles_given_the_dram(self) -> None:
        command = ["compile", "--workload", self.write("w.json", LLAMA_70B), "--json"]
        self.assertIn("raise hardware.dram.capacity_gb", self.refusal(*command))
        result = json.loads(self.output(*command, "--set", "hardware.dram.capacity_gb=128"))
        # Keys and values of 8 heads of 128 in fp16, for each layer and position.
        self.assertEqual(result["footprint"]["kv_bytes"], 2 * 8 * 128 * 2 * 80 * 131072)


if __name__ == "__main__":
    unittest.main()
