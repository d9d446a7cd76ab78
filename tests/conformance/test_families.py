"""Each family's tensors equal transformers', on tiny random checkpoints that it saved."""

import json

import numpy as np
import pytest
import torch
from dump_transformers import dump_model
from gguf_writer import write_gguf
from program import FP32, id_list
from tiny_models import CASES, case_config, model_from

PROMPT = np.random.default_rng(0).integers(3, 96, 21).tolist()
STEPS = 6


def lively_model(config):
    """Weights large enough that attention is uneven and the soft caps bite."""
    model = model_from(config).eval()
    torch.manual_seed(0)
    for name, parameter in model.named_parameters():
        is_gain = parameter.ndim == 1 and name.endswith("weight")
        parameter.data.normal_(mean=float(is_gain), std=0.25)
    return model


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

    keys = FP32 | {"decode.loop_mode": "fixed", "decode.max_new_tokens": STEPS}
    arguments = ("--model", tmp_path / "saved", "--prompt-ids", id_list(PROMPT), "--dump=logits")
    assert program.result(*arguments, "--check", keys=keys)["output"]["token_ids"] == tokens
    with torch.no_grad():
        expected = model(torch.tensor([PROMPT + tokens])).logits[0, len(PROMPT) - 1 :].numpy()
    ours = np.vstack([np.load(program.out / f"dump/step{s}.logits.npy") for s in range(STEPS + 1)])
    assert np.abs(ours - expected).max() < 1e-4 * np.abs(expected).max()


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
