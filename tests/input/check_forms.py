"""Each kind of file gives the clean file's result in other forms, or a message with the cause."""

import json
import re
import shutil
import unittest
from collections.abc import Callable
from typing import Any

from workbench import TINY, Workbench

Forms = dict[str, Callable[[str], str | bytes]]

TEXT_FORMS: Forms = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Notepad's Unicode": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "CR LF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
}
SYNTAX_FORMS: Forms = {
    "comments": lambda text: "// 설명\n" + text.replace(",\n", ", /* , */ # }\n"),
    "a comment in CP949": lambda text: "// 설명\n".encode("cp949") + text.encode(),
    "trailing commas": lambda text: re.sub(r"\n( *[]}])", r",\n\1", text),
    "no-break spaces": lambda text: text.replace("  ", "\xa0\xa0"),
}
VALUE_FORMS: Forms = {
    "4096.0": lambda text: re.sub(r"(?m)( \d+)(,?)$", r"\1.0\2", text),
    "numbers as text": lambda text: re.sub(r"(?m) ([\d.]+)(,?)$", r' "\1"\2', text),
    "flags as text": lambda text: text.replace("true", '"True"').replace("false", '"FALSE"'),
}
SETTING_FORMS: Forms = {
    "FP16": lambda text: text.replace("fp16", "FP16").replace("lpddr", "LPDDR"),
    "float16": lambda text: text.replace("fp16", "float16"),
    "$schema": lambda text: text.replace("{", '{"$schema": "any.json",', 1),
}
CSV_FORMS: Forms = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "quotes and spaces": lambda text: re.sub(r"(\w+)", r' "\1" ', text),
    "a title": lambda text: 'sep=;\n"Tiles, ""new""";;\n;;\n' + text.replace(",", ";"),
    "words": lambda text: text.replace("_", " ").title().replace("\nW", "\nWrite"),
    "notes": lambda text: re.sub(r"(?m)^(?=.)", '"a, ""b""\nc",', text),
    "notes in CP949": lambda text: text.replace("\n", ",메모\n", 2).encode("cp949"),
    "empty cells": lambda text: text.replace("\n", ",,\n,,,\n# one\n"),
    "decimals": lambda text: re.sub(r"(\d+)", r"\1.00", text),
    "exponents": lambda text: re.sub(r"\d+", lambda number: f"{int(number[0]):E}", text),
    "thousands": lambda text: re.sub(r"\d+", lambda number: f'"{int(number[0]):,}"', text),
    "German": lambda text: text.replace(",", ";").replace("1048576", "1.048.576,00"),
    "French": lambda text: text.replace(",", ";").replace("1000", "1\u202f000"),
}

WORKLOAD = TINY | {"model.weight_precision": "fp16", "compiler": {"fusion": False}}
HARDWARE = {"clock_mhz": 500, "dram": {"device": "lpddr5-6400", "bank_hash": False}}
SWEEP = {"base": WORKLOAD, "axes": {"hardware.mac.rows": {"from": 8, "to": 16, "factor": 2}}}
SCENARIO = {
    "timing_only": True,
    "steps": [
        {"load_model": {"model_path": "tiny"}},
        {"infer": {"prompt_ids": [1], "n_predict": 2}},
    ],
}
CONFIG = {
    "model_type": "llama",
    "num_hidden_layers": 1,
    "hidden_size": 32,
    "num_attention_heads": 2,
    "intermediate_size": 48,
    "vocab_size": 32,
    "rms_norm_eps": 0.001,
    "tie_word_embeddings": True,
}
ADAPTER = {"peft_type": "LORA", "r": 4, "use_dora": False, "target_modules": ["q_proj"]}
TOKENIZER = {
    "model": {
        "type": "BPE",
        "vocab": {token: number for number, token in enumerate([*"ab \n\r가", "ab"])},
        "merges": [["a", "b"]],
    }
}
TRANSFERS = "op,address,run_bytes,stride_bytes,rows\nR,0,4096,4096,16\nW,1048576,64,8192,1000\n"

RUN = ["--json", "--trace", "none"]
SCORE = ["--workload", "w.json", "--set", "model.weights_seed=1", "--score", "text.txt", *RUN]
SCORE += ["--tokenizer", "m/tokenizer.json"]
FILES: dict[str, object] = {
    "w.json": WORKLOAD,
    "h.json": HARDWARE,
    "s.json": SWEEP,
    "scenario.json": SCENARIO,
    "m/config.json": CONFIG,
    "m/generation_config.json": {"eos_token_id": 2},
    "m/tokenizer.json": TOKENIZER,
    "m/tokenizer_config.json": {"eos_token": "b"},
    "lora/adapter_config.json": ADAPTER,
    "t.csv": TRANSFERS,
    "text.txt": "ab a\n\nb 가\n",
}
MODEL = ["compile", "--model", "m", "--set", "prefill.max_seq_len=8", "--json"]
SETTINGS = SYNTAX_FORMS | VALUE_FORMS | SETTING_FORMS
# A file, a command that reads it, and its forms beside those of all text.
READERS: list[tuple[str, list[str], Forms]] = [
    ("w.json", ["--workload", "w.json", *RUN], SETTINGS),
    ("h.json", ["--workload", "w.json", "--hardware", "h.json", *RUN], SETTINGS),
    ("s.json", ["sweep", "s.json", "--json"], SETTINGS),
    ("scenario.json", ["scenario", "scenario.json", *RUN], SETTINGS),
    ("m/config.json", MODEL, SYNTAX_FORMS | VALUE_FORMS),
    ("m/generation_config.json", MODEL, SYNTAX_FORMS | VALUE_FORMS),
    ("lora/adapter_config.json", [*MODEL, "--adapter", "lora"], SYNTAX_FORMS | VALUE_FORMS),
    ("m/tokenizer.json", SCORE, SYNTAX_FORMS),
    ("m/tokenizer_config.json", SCORE, SYNTAX_FORMS),
    ("t.csv", ["dram", "--transfers", "t.csv", "--json"], CSV_FORMS),
    ("text.txt", SCORE, {}),
]


def text_of(content: object) -> str:
    return content if isinstance(content, str) else json.dumps(content, indent=2)


class FileForms(Workbench):
    def setUp(self) -> None:
        super().setUp()
        for name, content in FILES.items():
            self.write(name, text_of(content))

    def result(self, *arguments: str) -> Any:
        result = json.loads(self.output(*arguments))
        result.pop("host", None)
        return result

    def test_each_form_gives_the_clean_result(self) -> None:
        for name, command, forms in READERS:
            text = text_of(FILES[name])
            clean = self.result(*command)
            for form, rewrite in (TEXT_FORMS | forms).items():
                if rewrite(text) == text:
                    continue
                with self.subTest(file=name, form=form):
                    self.write(name, rewrite(text))
                    self.assertEqual(self.result(*command), clean)
            self.write(name, text)

    def test_a_size_of_null_does_not_become_the_default(self) -> None:
        self.write("m/config.json", CONFIG | {"num_hidden_layers": None})
        self.assertIn("num_hidden_layers: a model cannot do without", self.refusal(*MODEL))

    def test_assembly_gives_the_same_stream(self) -> None:
        self.output("compile", "--workload", "w.json", "--out", "built")
        stream = self.folder / "built/prefill_cmd_stream.bin"
        text = self.output("disasm", str(stream)).decode()
        for form, rewrite in TEXT_FORMS.items():
            with self.subTest(form=form):
                self.assertEqual(
                    self.output("asm", self.write("a.s", rewrite(text))), stream.read_bytes()
                )

    def test_a_duplicate_key_is_refused_in_each_file(self) -> None:
        for name, command, _ in READERS:
            content = FILES[name]
            if not isinstance(content, dict):
                continue
            with self.subTest(file=name):
                key = next(iter(content))
                self.write(name, f'{{"{key}": null,' + json.dumps(content)[1:])
                self.assertIn(f"{name}: {key}: the key appears twice", self.refusal(*command))
                self.write(name, content)

    def test_a_key_that_is_both_dotted_and_nested_is_refused(self) -> None:
        twice = {"decode.batch": 1, "decode": {"batch": 2}}
        for command, content in [
            (["--workload"], TINY | twice),
            (["sweep"], {"base": "tiny", "points": [twice]}),
            (["sweep"], SWEEP | {"base": {"workload": "tiny", "set": twice}}),
            (["scenario"], {"steps": [{"load_model": {"model_path": "tiny", "set": twice}}]}),
        ]:
            with self.subTest(content=content):
                self.assertIn(
                    "the key appears", self.refusal(*command, self.write("x.json", content))
                )

    def test_paths_may_have_spaces_and_korean(self) -> None:
        place = "내 문서 (사본)"
        shutil.copytree(self.folder, self.folder / place, ignore=shutil.ignore_patterns(place))
        for name, command, _ in READERS:
            moved = [
                f"{place}/{word}" if word in {*FILES, "m", "lora"} else word for word in command
            ]
            with self.subTest(file=name):
                result = json.dumps(self.result(*moved), ensure_ascii=False).replace(
                    f"{place}/", ""
                )
                self.assertEqual(json.loads(result), self.result(*command))
        child = self.write("칩.json", {"extends": f"{place}/h.json"})
        hardware = self.result("--workload", "w.json", "--hardware", child, *RUN)["hardware"]
        self.assertEqual((hardware["name"], hardware["clock_mhz"]), ("칩", 500))
        self.assertIn(
            f"{place}/없음.json: no such file", self.refusal("--workload", f"{place}/없음.json")
        )

    def test_what_is_ambiguous_is_refused_with_its_cause(self) -> None:
        german = TRANSFERS.replace(",", ";")
        commands = {name: command for name, command, _ in READERS}
        for name, content, cause in [
            ("t.csv", german.replace("1000", "1.000"), "t.csv:3: rows = 1.000: its mark may be"),
            ("t.csv", german.replace("1000", "1,000"), "thousands or for decimals"),
            ("t.csv", TRANSFERS.replace("1048576", "1.05E+06"), "may have rounded"),
            ("t.csv", TRANSFERS.replace("1000", "1,000"), "it has 6 values"),
            ("t.csv", TRANSFERS.replace("1000", "10.5"), "not a whole number"),
            ("t.csv", TRANSFERS.replace("1000", '"1000'), "t.csv:3: a quote is never closed"),
            ("t.csv", "R,0,1,1,1\n" + TRANSFERS, "t.csv:1: the header needs"),
            ("t.csv", TRANSFERS.replace("address", "rows"), "needs one column address"),
            ("t.csv", TRANSFERS + "Total,,4160,,1016\n", "op = Total"),
            (
                "text.txt",
                "ab\nb 가".encode("cp949"),
                "text.txt: line 2, column 3: this is not UTF-8",
            ),
            ("m/config.json", CONFIG | {"vocab_size": "32.000"}, 'vocab_size = "32.000"'),
        ]:
            with self.subTest(content=content):
                self.write(name, content)
                self.assertIn(cause, self.refusal(*commands[name]))


if __name__ == "__main__":
    unittest.main()
