"""The published schemas against the readers, by an independent validator."""

import json
import re
import unittest
from collections.abc import Iterator
from functools import cache
from typing import Any

from jsonschema import Draft7Validator
from workbench import ROOT, TINY, Workbench

Json = dict[str, Any]

KINDS = ("workload", "hardware", "sweep")
STRANGER = "z" * 30  # so unlike any key that the reader lists those that it has
# A workload's name is read after every key has been checked alone, and before all else.
STOP = ["--set", "name=/"]


def published(kind: str) -> bytes:
    return (ROOT / f"workloads/schemas/{kind}.schema.json").read_bytes()


@cache
def validator(kind: str) -> Draft7Validator:
    return Draft7Validator(json.loads(published(kind)))


def complaints(kind: str, content: object) -> list[str]:
    return [error.message[:300] for error in validator(kind).iter_errors(content)]


def without_comments(text: str) -> Any:
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|//.*', lambda found: found[1] or "", text))


def walk(schema: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Json]]:
    yield path, schema
    for name, inner in schema.get("properties", {}).items():
        if name != "$schema":
            yield from walk(inner, (*path, name))


def nest(path: tuple[str, ...], value: object) -> Any:
    return {path[0]: nest(path[1:], value)} if path else value


def probes(schema: Json) -> list[object]:
    """Values at and past its edges, and of another type. None is a spelling of a good one."""
    if "enum" in schema:
        return [*schema["enum"], STRANGER]
    if "minimum" in schema:
        lowest, highest = schema["minimum"], schema["maximum"]
        return [lowest, highest, lowest - 1, highest + 1, min(lowest + 0.5, highest), STRANGER]
    return [True, 1.5]


LISTS = [[], [0], [0, 1], [-1], [0.5], ["q"], [STRANGER]]
ENTRY = {"m": 1, "k": 2, "n": 3}
WITH_TWO_LAYERS = TINY | {"model": TINY["model"] | {"num_layers": 2}, "model.lora.rank": 1}
RELU = {"op": "relu", "in": "x", "out": "y"}
GRAPH: Json = {
    "sizes": {"n": 4},
    "rows": "n",
    "tensors": [
        {"name": "x", "cols": "n", "input": True},
        {"name": "y", "cols": "n", "output": True},
    ],
    "operators": [RELU],
}
OPERATORS: list[object] = [
    [],
    [RELU | {"op": STRANGER}],
    [RELU | {"cols": 4}],
    *([{"repeat": count, "operators": [RELU]}] for count in (0, 2)),
]
GRAPH_CHANGES: list[Json] = [
    {},
    {"isolated": 1.5},
    *({"rows": rows} for rows in [0, 4, "2 * n", [1]]),
    *({"sizes": {"n": size}} for size in [0, 8, True]),
    *({"operators": operators} for operators in OPERATORS),
    {"tensors": [*GRAPH["tensors"], {"name": "z", STRANGER: 1}]},
]
# Whole files, for the keys that take several types and for those that need others.
WORKLOADS: list[object] = [
    *(
        WITH_TWO_LAYERS | {key: value}
        for key in ("prefill.required_layers", "decode.vocab_subset", "model.lora.targets")
        for value in ["all", STRANGER, 0, 1, 1.5, True, None, *LISTS]
    ),
    *(TINY | {"model.tensor_parallel": value} for value in [True, False, 0, 1, 17, STRANGER, [1]]),
    *(TINY | {"model.biases": value} for value in [True, "qkv", 1, STRANGER]),
    *(
        TINY | {key: value}
        for key in ("model.placement", "decode.sampling", "decode", "draft", "memory")
        for value in ["npu", "greedy", 1, None, {}]
    ),
    *({"gemm": value} for value in [[], [ENTRY], ENTRY, [1], [{"m": 1}], [ENTRY] * 257]),
    *(
        {"gemm": [ENTRY | {key: value}]}
        for key in ("m", "output_precision", STRANGER)
        for value in (0, 4, "int32")
    ),
    *(
        TINY | {"model": {key: value for key, value in TINY["model"].items() if key != gone}}
        for gone in TINY["model"]
    ),
    *({"graph": GRAPH | change} for change in GRAPH_CHANGES),
    {"model": TINY["model"]},
    {"model": TINY["model"], "prefill.max_seq_len": 8},
    {"model": TINY["model"] | {"architecture": "whisper", "audio_positions": 8}},
    [],
]
HARDWARE: list[object] = [
    {"mac": {"model": "adder_tree", "dataflow": "os"}},
    {"mac": {"model": "systolic", "dataflow": "os"}},
    {"mac.model": STRANGER},
    {"mac": {"model": STRANGER}, "plugins": []},
    {"mac": {STRANGER: 1}},
    {"mac": None},
    {"plugins": [1]},
]
AXIS = {"axes": {"decode.batch": [1]}}
SWEEP_KEYS: dict[str, list[object]] = {
    "objectives": [[], ["max:total_ms"], ["up:total_ms"], [STRANGER], [{"goal": "max"}]],
    "area": [{"core": 1}, {"core": -1}, {STRANGER: 1}],
    "description": ["one", 1],
}
SWEEPS: list[object] = [
    {"base": "tiny"},
    AXIS,
    *(AXIS | {"base": base} for base in [TINY, TINY | {STRANGER: 1}, 4, {"workload": "tiny"}]),
    *(
        AXIS | {"base": {"workload": "tiny", "hardware": "mobile", "set": {key: value}}}
        for key, value in [("hardware.cores", 2), ("hardware.cores", 0), (STRANGER, 1)]
    ),
    *(
        {"base": "tiny", "axes": {key: values}}
        for key in ("hardware.cores", STRANGER)
        for values in [[1], [0], [], 1, {"from": 1, "to": 1, "step": 1}, {"from": 1, "to": 2}]
    ),
    *(
        {"base": "tiny", "points": [point]}
        for point in [{"hardware": {"cores": 2}}, {"hardware": "mobile"}, {"set": {}}, 1]
    ),
    {"base": "tiny", "axes": {"hardware.mac": [{"rows": 8}], "model": [{"ffn_dim": 8}]}},
    *(
        AXIS | {"base": "tiny", key: value}
        for key, values in SWEEP_KEYS.items()
        for value in values
    ),
]


class Schemas(Workbench):
    def command(self, kind: str, content: object) -> list[str]:
        lead = {
            "workload": ["compile", "--workload"],
            "hardware": ["compile", "--workload", self.write("w.json", TINY), "--hardware"],
            "sweep": ["sweep"],
        }
        return [*lead[kind], self.write("file.json", content)]

    def test_they_are_what_the_program_writes(self) -> None:
        for kind in KINDS:
            remedy = f"run: vp_npu schema {kind} > workloads/schemas/{kind}.schema.json"
            self.assertTrue(self.output("schema", kind) == published(kind), remedy)
            Draft7Validator.check_schema(validator(kind).schema)
            for path, schema in walk(validator(kind).schema):
                self.assertTrue(not path or "description" in schema, path)

    def test_shipped_and_resolved_files_pass_both(self) -> None:
        for kind, pattern in [("workload", "*.json"), ("hardware", "hardware/*.json")]:
            for file in (ROOT / "workloads").glob(pattern):
                with self.subTest(file=file.name):
                    content = without_comments(file.read_text())
                    self.assertEqual(complaints(kind, content), [])
                    result = json.loads(self.output(*self.command(kind, content), "--json"))
                    self.assertEqual(complaints(kind, result[kind]), [])
        for file in (ROOT / "platform/examples").glob("*/*.json"):
            self.assertEqual(complaints("hardware", without_comments(file.read_text())), [])
        for file in (ROOT / "workloads/sweeps").glob("*.json"):
            self.assertEqual(complaints("sweep", without_comments(file.read_text())), [])
            self.output("sweep", str(file), "--fast", "--share", "99999/100000")  # runs no point

    def test_each_section_has_the_keys_that_its_reader_lists(self) -> None:
        for kind in KINDS:
            for path, schema in walk(validator(kind).schema):
                if "properties" not in schema or path == ("axes",):
                    continue
                base = AXIS | {"base": "tiny"} if kind == "sweep" else {}
                # The reader lists the parameters of the chosen model alone.
                models = schema["properties"].get("model", {}).get("anyOf", [{}])[0].get("enum")
                listed = set()
                for chosen in [{"model": model} for model in models or [] if model] or [{}]:
                    content = base | nest(path, chosen | {STRANGER: 1})
                    message = self.refusal(*self.command(kind, content))
                    listed |= set(re.split(r", | or ", message.split("use ")[-1].strip()))
                if (kind, path) == ("workload", ()):
                    listed.add("draft")  # which has a reader of its own
                self.assertEqual(listed, set(schema["properties"]) - {"$schema"}, (kind, path))

    def test_each_key_takes_the_values_that_its_reader_does(self) -> None:
        for kind in ("workload", "hardware"):
            for path, schema in walk(validator(kind).schema):
                if (
                    "properties" in schema
                    or "anyOf" in schema
                    or "items" in schema
                    or path[0] == "graph"
                ):
                    continue
                self.check_probes(kind, path, schema)

    def check_probes(self, kind: str, path: tuple[str, ...], schema: Json) -> None:
        # The description of a model's own parameter starts with that model.
        owner = re.match(r"(\w+): ", schema["description"]) if kind == "hardware" else None
        for value in probes(schema):
            content = nest(path, value)
            if owner:
                content[path[0]]["model"] = owner[1]
            if kind == "workload":
                content = (
                    TINY | {path[0]: TINY.get(path[0], {}) | content[path[0]]}
                    if path[1:]
                    else TINY | content
                )
            if value is None and path[0] in TINY:
                continue
            is_valid = not complaints(kind, content)
            message = self.refusal(*self.command(kind, content), *STOP)
            self.assertEqual("cannot name a folder" in message, is_valid, (content, message))
            dotted = {".".join(path): value}
            if kind == "hardware" or path[0] != "model":
                self.assertEqual(not complaints(kind, dotted), is_valid, dotted)

    def test_whole_files_pass_both_or_fail_both(self) -> None:
        for kind, files in [("workload", WORKLOADS), ("hardware", HARDWARE), ("sweep", SWEEPS)]:
            verdicts = set()
            for content in files:
                run = self.vp_npu(*self.command(kind, content))
                found = complaints(kind, content)
                with self.subTest(content=str(content)[:300], reader=run.stderr, schema=found):
                    self.assertEqual(run.returncode, 2 if found else 0)
                verdicts.add(run.returncode)
            self.assertEqual(verdicts, {0, 2})


if __name__ == "__main__":
    unittest.main()
