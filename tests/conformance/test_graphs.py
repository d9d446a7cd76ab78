"""Graphs compute what transformers does, and what NumPy makes of their operators."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch
from program import FP32, id_list
from random_graphs import RandomGraph
from safetensors.numpy import save_file
from tiny_models import enliven, lively_model, write_config
from transformers import ViTConfig, ViTForImageClassification

VIT = "google/vit-base-patch16-224"


def relative_error(ours, expected):
    return np.abs(ours - expected).max() / np.abs(expected).max()


def classify(program, folder, pixels, keys):
    """Our logits, and those of transformers."""
    np.save(program.out.parent / "pixels.npy", pixels)
    arguments = ("--model", folder, "--input", program.out.parent / "pixels.npy", "--check")
    program.result("--workload=vit-base", *arguments, keys=keys)
    with torch.no_grad():
        expected = ViTForImageClassification.from_pretrained(folder)(torch.tensor(pixels)).logits
    return np.load(program.out / "output.logits.npy"), expected.numpy()


@pytest.mark.parametrize(
    ("keys", "tolerance"),
    [
        (FP32, 1e-4),
        (FP32 | {"hardware.cores": 3, "model.tensor_parallel": 3, "memory.sram_size_kb": 16}, 1e-4),
        (FP32 | {"compiler.fusion": "false"}, 1e-4),
        ({"model.weight_precision": "fp16"}, 1e-2),
        ({"model.weight_precision": "fp16", "model.activation_precision": "int8"}, 8e-2),
    ],
)
def test_tiny_vision_transformer(program, tmp_path, keys, tolerance):
    sizes = {
        "image": 24,
        "patch": 4,
        "layers": 3,
        "hidden": 64,
        "heads": 4,
        "ffn": 80,
        "classes": 10,
    }
    names = ["image_size", "patch_size", "num_hidden_layers", "hidden_size", "num_attention_heads"]
    config = zip([*names, "intermediate_size", "num_labels"], sizes.values(), strict=True)
    enliven(ViTForImageClassification(ViTConfig(**dict(config)))).save_pretrained(tmp_path / "vit")
    pixels = np.random.default_rng(0).normal(size=(1, 3, 24, 24)).astype(np.float32)
    keys = keys | {"graph.sizes": json.dumps(sizes)}
    assert relative_error(*classify(program, tmp_path / "vit", pixels, keys)) < tolerance


@pytest.mark.slow
@pytest.mark.parametrize(("keys", "tolerance"), [(FP32, 1e-4), ({}, 8e-2)])
def test_published_vision_transformer(program, download, keys, tolerance):
    y, x = np.mgrid[-1:1:224j, -1:1:224j]
    pixels = np.stack([np.sin(9 * x), np.cos(14 * np.hypot(x, y)), x * y])[None].astype(np.float32)
    ours, expected = classify(program, download(VIT), pixels, keys)
    assert relative_error(ours, expected) < tolerance
    assert ours.argmax() == expected.argmax()


def test_the_manuals_graph_of_an_unknown_family(program, tmp_path):
    """Phi-2's attention and FFN read one norm, side by side. No built-in model does that."""
    manual = (Path(__file__).resolve().parents[2] / "docs/workloads/graphs.md").read_text()
    (tmp_path / "phi.json").write_text(manual.split("```json\n")[1].split("```")[0])
    shape = {"vocab_size": 96, "hidden_size": 80, "intermediate_size": 320}
    shape |= {"num_hidden_layers": 3, "num_attention_heads": 2, "partial_rotary_factor": 0.8}
    model = lively_model(write_config(tmp_path / "typed", "phi", shape))
    model.save_pretrained(tmp_path / "phi")

    prompt = np.random.default_rng(0).integers(3, 96, 21).tolist()
    sizes = {"layers": 3, "hidden": 80, "heads": 2, "vocabulary": 96}
    keys = FP32 | {"graph.sizes": json.dumps(sizes), "prefill.chunk_tokens": 8}
    arguments = ("--model", tmp_path / "phi", "--prompt-ids", id_list(prompt), "--dump=logits")
    result = program.result("--workload", tmp_path / "phi.json", *arguments, "--check", keys=keys)
    tokens = result["output"]["token_ids"]
    with torch.no_grad():
        expected = model(torch.tensor([prompt + tokens])).logits[0, len(prompt) - 1 :].numpy()
    steps = range(len(tokens) + 1)
    ours = np.vstack([np.load(program.out / f"dump/step{step}.logits.npy") for step in steps])
    assert relative_error(ours, expected) < 1e-4


@pytest.mark.parametrize("seed", range(60))
def test_random_graph(program, tmp_path, seed):
    graph = RandomGraph(seed)
    (tmp_path / "graph.json").write_text(json.dumps({"graph": graph.section}))
    save_file(graph.weights, tmp_path / "weights.safetensors")
    np.save(tmp_path / "x.npy", graph.input)
    cores = random.Random(seed).choice([1, 1, 2, 3])
    keys = FP32 | {"hardware.cores": cores, "model.tensor_parallel": cores}
    keys |= {"memory.sram_size_kb": 512 if seed % 2 else 16}
    arguments = ("--model", tmp_path / "weights.safetensors", "--input", tmp_path / "x.npy")
    program.result("--workload", tmp_path / "graph.json", *arguments, "--check", keys=keys)
    for name, expected in graph.outputs().items():
        assert relative_error(np.load(program.out / f"output.{name}.npy"), expected) < 1e-3, name
