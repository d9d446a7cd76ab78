"""Each family's tensors equal transformers', on tiny random checkpoints that it saved."""

import json

import pytest
from dump_transformers import dump_model
from gguf_writer import write_gguf
from logits import PROMPT, STEPS, assert_logits_match
from program import FP32
from tiny_models import CASES, case_config, lively_model


def assert_no_difference(program, model_path, dumps, keys=None):
    arguments = ("--model", model_path, "--against", dumps, "--tolerance=2e-4", "--json")
    run = program.call("compare", *arguments, keys=FP32 | (keys or {}))
    assert run.returncode == 0, run.stdout + run.stderr
    comparison = json.loads(run.stdout)
    assert comparison["only_reference"] == comparison["only_ours"] == 0
    assert comparison["matched"] == len(list(dumps.glob("*.npy")))
    assert comparison["steps"] == list(range(STEPS + 1))


@pytest.mark.parametrize("case", CASES)
def test_logits_and_every_tensor(program, tmp_path, case):
    model = lively_model(case_config(tmp_path, case))
    model.save_pretrained(tmp_path / "saved")
    tokens = dump_model(model, PROMPT, STEPS, tmp_path / "dumps")
    assert_no_difference(program, tmp_path / "saved", tmp_path / "dumps")
    small = {"hardware.sram.size_kb": 16, "prefill.chunk_tokens": 8}
    assert_no_difference(program, tmp_path / "saved", tmp_path / "dumps", small)

    assert assert_logits_match(program, model, "--model", tmp_path / "saved") == tokens


@pytest.mark.parametrize("case", CASES)
def test_gguf(program, tmp_path, case):
    model = lively_model(case_config(tmp_path, case))
    model.save_pretrained(tmp_path / "saved")
    dump_model(model, PROMPT, STEPS, tmp_path / "dumps")
    converted = write_gguf(tmp_path / "saved", tmp_path / "model.gguf", "F32")
    assert_no_difference(program, converted, tmp_path / "dumps")


@pytest.mark.parametrize(
    ("case", "fault", "place"),
    [
        ("gemma2", {"prefill.attention.window": 9}, "step 0, layer 0, mask"),
        ("gemma2", {"model.logit_softcap": 0}, "step 0, logits"),
        ("gemma2", {"model.attention_softcap": 0}, "step 0, layer 0, attention"),
        ("gemma3_text", {"model.rope_scaling.factor": 4}, "step 0, layer 2, k_cache"),
        ("llama llama3", {"model.rope_scaling.type": "none"}, "step 0, layer 0, k_cache"),
    ],
)
def test_a_wrong_option_is_found(program, tmp_path, case, fault, place):
    model = lively_model(case_config(tmp_path, case))
    model.save_pretrained(tmp_path / "saved")
    dump_model(model, PROMPT, STEPS, tmp_path / "dumps")
    arguments = ("--model", tmp_path / "saved", "--against", tmp_path / "dumps", "--tolerance=2e-4")
    run = program.call("compare", *arguments, keys=FP32 | fault)
    assert run.returncode == 1, run.stderr
    assert place in run.stdout
