"""The least time in which hardware could run a phase; see docs/architecture/schedule-quality.md.

It reads only a result's workload and hardware, and so knows nothing of the schedule.
"""

from dataclasses import dataclass
from math import ceil

from figures import Json

BYTES = {"int4": 0.5, "int8": 1, "int16": 2, "fp16": 2, "bf16": 2, "fp32": 4}
SUM_BYTES = 4
SUSTAINED = 0.916  # of the peak bandwidth, after refresh


@dataclass(frozen=True)
class Work:
    mac_cycles: float = 0
    weight_load_cycles: float = 0
    vector_steps: float = 0  # per element, on sums of 32 bits
    sram_bytes: float = 0
    dram_bytes: float = 0


class Bound:
    def __init__(self, result: Json, reserves_folds: bool = True) -> None:
        self.workload, self.hardware = result["workload"], result["hardware"]
        self.model = self.workload["model"]
        self.bytes_per_ns = SUSTAINED * result["peak_dram_gbps"]
        self.rows, self.cols = self.hardware["mac"]["rows"], self.hardware["mac"]["cols"]
        self.on_chip = 1024 * self.hardware["cores"] * self.hardware["sram"]["size_kb"]
        self.activation = BYTES[self.model["activation_precision"]]
        self.cached = BYTES[self.model["kv_cache_dtype"]]
        self.unpacked = BYTES[self.model["weight_precision"]]
        packed = self.workload["memory"]["weight_compression"] == "int4_pack"
        group = self.model["weight_group_size"]
        self.stored = (0.5 if packed else self.unpacked) + (2 / group if group else 0)
        # Loading overlaps computing only with one fold of weights in use and one on its way.
        in_flight = 2 * self.rows * self.cols * self.stored * self.hardware["cores"]
        self.on_chip -= ceil(in_flight) if reserves_folds else 0
        self.function_steps = self.hardware["vector"]["function_steps"]

    def phase_ms(self, name: str) -> float:
        prompt = self.workload["prefill"]["prompt_tokens"]
        if name == "prefill":
            return self.pass_ms(prompt, 0)
        steps = range(self.workload["decode"]["max_new_tokens"])
        return sum(self.pass_ms(1, prompt + step) for step in steps)

    def pass_ms(self, tokens: int, position: int) -> float:
        model = self.model
        hidden, ffn = model["hidden_dim"], model["ffn_dim"]
        queries = model["num_heads"] * model["head_dim"]
        keys = model["num_kv_heads"] * model["head_dim"]

        def spilled(*widths: int) -> float:
            return sum(max(0, tokens * width * self.activation - self.on_chip) for width in widths)

        cache_writes = 2 * tokens * keys * self.cached
        gating = (3 + 2 * self.function_steps) / 2
        layer = [
            self.product(tokens, hidden, queries + 2 * keys, 1, spilled(queries) + cache_writes),
            self.attention(tokens, position, spilled(queries, queries)),
            self.product(tokens, queries, hidden, 1, spilled(hidden, hidden)),
            self.product(tokens, hidden, 2 * ffn, gating, spilled(ffn)),
            self.product(tokens, ffn, hidden, 1, spilled(hidden, hidden)),
        ]
        head = self.product(1, hidden, model["vocab_size"], 1, 0)
        return float(model["num_layers"] * sum(map(self.ms, layer)) + self.ms(head))

    def ms(self, work: Work) -> float:
        vector, sram = self.hardware["vector"], self.hardware["sram"]
        cycles = max(
            work.mac_cycles,
            work.weight_load_cycles,
            work.vector_steps * vector["wide_step_cycles"] / vector["lanes"],
            work.sram_bytes / (sram["banks"] * sram["ports"] * sram["bank_bytes_per_cycle"]),
        )
        on_chip_ms = cycles / self.hardware["cores"] / self.hardware["clock_mhz"] / 1e3
        return float(max(on_chip_ms, work.dram_bytes / self.bytes_per_ns / 1e6))

    def load_cycles(self, weight_bytes: float) -> float:
        return float(weight_bytes / self.hardware["mac"]["weight_load_bytes_per_cycle"])

    def product(self, m: int, k: int, n: int, steps: float, other_bytes: float) -> Work:
        column_folds = ceil(n / self.cols)
        folds = ceil(k / self.rows) * column_folds
        weights, inputs = k * n * self.stored, m * k * self.activation
        return Work(
            folds * m * self.activation,
            self.load_cycles(folds * self.rows * self.cols * self.unpacked),
            m * n * steps,
            inputs * column_folds + 2 * weights + m * n * SUM_BYTES,
            self.forced_reads(m, n, weights, inputs) + other_bytes,
        )

    def forced_reads(self, m: int, n: int, weights: float, inputs: float) -> float:
        """The best blocking, if the SRAM held one block of an operand or of the sums."""
        choices = [
            weights * ceil(inputs / self.on_chip) + inputs,
            weights + inputs * ceil(weights / self.on_chip),
        ]
        for row_blocks in range(1, m + 1):
            block_cols = self.on_chip // (SUM_BYTES * ceil(m / row_blocks))
            if block_cols > 0:
                choices.append(weights * row_blocks + inputs * ceil(n / block_cols))
        return float(min(choices) - min(inputs, self.on_chip))

    def attention(self, tokens: int, position: int, other_bytes: float) -> Work:
        heads, kv_heads, dim = (
            self.model[key] for key in ("num_heads", "num_kv_heads", "head_dim")
        )
        scores = heads * (tokens * position + tokens * (tokens + 1) / 2)
        padded = ceil(dim / self.rows) * self.rows + ceil(dim / self.cols) * self.cols
        # So many tokens' queries and sums fit on the chip, and share one read of the cache.
        block = max(1, int(self.on_chip / (heads / kv_heads * dim * (self.activation + SUM_BYTES))))
        read = sum(position + end for end in range(tokens, 0, -block))
        row_bytes = 2 * kv_heads * dim * self.cached
        just_written = min(tokens * row_bytes, self.on_chip)
        return Work(
            scores * padded * self.activation / (self.rows * self.cols),
            self.load_cycles(kv_heads * (position + tokens) * padded * self.cached),
            scores * (3 + self.function_steps),
            scores * 2 * (SUM_BYTES + self.activation),
            read * row_bytes - just_written + other_bytes,
        )
