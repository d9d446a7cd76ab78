"""Each precision's perplexity and speed. Prints docs/real-models/precision.md's table."""

import math

import pytest
import torch
from gguf import GGMLQuantizationType, dequantize, quantize
from program import FP32, SMOL, literature
from transformers import AutoModelForCausalLM, AutoTokenizer

pytestmark = pytest.mark.slow

TEXT = literature()[:14000]
WINDOW = 512


def weights(precision, group=None, head="fp16"):
    keys = {"model.weight_precision": precision, "model.lm_head_precision": head}
    return keys | ({} if group is None else {"model.weight_group_size": group})


INT8 = weights("int8", head="int8")
PRECISIONS = {
    "fp32 throughout": FP32,
    "fp16 weights": weights("fp16"),
    "bf16 throughout": weights("bf16", head="bf16") | {"model.activation_precision": "bf16"},
    "int8 weights": weights("int8"),
    "int8 weights, groups of 32": weights("int8", 32),
    "int4 weights, groups of 32": weights("int4", 32),
    "int4 weights, groups of 128": weights("int4", 128),
    "int4 weights, per channel": weights("int4", 0),
    "int4 weights and head, groups of 32": weights("int4", 32, head="int4"),
    "int8 weights and head": INT8,
    "the same, int8 KV": INT8 | {"model.kv_cache_dtype": "int8"},
    "the same, int8 KV with zero points": INT8
    | {"model.kv_cache_dtype": "int8", "model.kv_zero_points": "true"},
    "the same, int16 activations": INT8 | {"model.activation_precision": "int16"},
    "the same, int8 activations and KV": INT8 | {"model.activation_precision": "int8"},
}


def q4_0_perplexity(folder):
    """transformers on weights that the gguf package has rounded, with the head as it is."""
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()
    for parameter in model.model.layers.parameters():
        if parameter.ndim == 2:
            blocks = quantize(parameter.detach().numpy(), GGMLQuantizationType.Q4_0)
            parameter.data = torch.from_numpy(dequantize(blocks, GGMLQuantizationType.Q4_0))
    ids = torch.tensor([AutoTokenizer.from_pretrained(folder)(TEXT).input_ids])
    windows = ids.split(WINDOW, dim=1)
    with torch.no_grad():
        surprise = sum(model(part, labels=part).loss * (part.numel() - 1) for part in windows)
    return math.exp(surprise / (ids.numel() - len(windows)))


def test_perplexity_against_speed(program, download, tmp_path, capsys):
    folder = download(SMOL)
    (tmp_path / "text").write_text(TEXT)
    perplexity = {}
    lines = ["| precision | perplexity | over fp32 | prefill | decode |", "|---|--:|--:|--:|--:|"]
    for name, precision in PRECISIONS.items():
        keys = precision | {"prefill.max_seq_len": WINDOW}
        output = program.result("--model", folder, "--score", tmp_path / "text", keys=keys)[
            "output"
        ]
        perplexity[name] = output["perplexity"]
        phases = program.result("--model", folder / "config.json", keys=keys)["phases"]
        loss = perplexity[name] / perplexity["fp32 throughout"] - 1
        rates = " | ".join(f"{phase['tokens_per_s']:.0f}" for phase in phases.values())
        lines.append(f"| {name} | {perplexity[name]:.2f} | {loss:+.2%} | {rates} |")
    q4_0 = q4_0_perplexity(folder)
    with capsys.disabled():
        print("", *lines, f"{output['scored_tokens']} tokens; Q4_0 weights: {q4_0:.2f}", sep="\n")

    exact = perplexity["fp32 throughout"]
    assert perplexity["fp16 weights"] == pytest.approx(exact, rel=0.005)
    assert perplexity["int8 weights"] == pytest.approx(exact, rel=0.02)
    assert perplexity["int4 weights, groups of 32"] <= 1.03 * q4_0
