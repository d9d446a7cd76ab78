"""Dequantised GGUF tensors equal the gguf package's, value for value."""

from pathlib import Path
from typing import Any

import gguf
import numpy as np
import pytest
from checkpoint_tool import assert_rows_equal, refusal
from gguf import GGMLQuantizationType as Type
from gguf_writer import save
from numpy.typing import NDArray

QUANTISABLE = ["F32", "F16", "BF16", "Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1"]
SUPPORTED = [*QUANTISABLE, "Q4_K", "Q5_K", "Q6_K"]
ROWS, WIDTH = 300, 512


def write_model(path: Path, embedding: NDArray[Any], stored: Type) -> Path:
    """The smallest llama around the embedding."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(1)
    writer.add_context_length(8)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(2)
    writer.add_head_count(1)
    writer.add_key_length(2)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tensor("token_embd.weight", embedding, raw_dtype=stored)
    shapes = {
        ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"): [WIDTH],
        ("blk.0.attn_q", "blk.0.attn_k", "blk.0.attn_v"): [2, WIDTH],
        ("blk.0.ffn_gate", "blk.0.ffn_up"): [2, WIDTH],
        ("blk.0.attn_output", "blk.0.ffn_down"): [WIDTH, 2],
    }
    for names, shape in shapes.items():
        for name in names:
            writer.add_tensor(f"{name}.weight", np.zeros(shape, np.float32))
    save(writer)
    return path


def random_rows(stored: Type) -> NDArray[np.uint8]:
    shape = gguf.quant_shape_to_byte_shape((ROWS, WIDTH), stored)
    return np.random.default_rng(stored.value).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("name", QUANTISABLE)
def test_quantised_weights(build: Path, tmp_path: Path, name: str) -> None:
    weights = np.random.default_rng(1).normal(0, 0.05, (ROWS, WIDTH)).astype(np.float32)
    blocks = gguf.quantize(weights, Type[name])
    path = write_model(tmp_path / "model.gguf", blocks, Type[name])
    assert_rows_equal(build, path, {("embedding", 0): gguf.dequantize(blocks, Type[name])})


@pytest.mark.parametrize("name", SUPPORTED)
def test_random_blocks(build: Path, tmp_path: Path, name: str) -> None:
    stored = Type[name]
    _, block_bytes = gguf.GGML_QUANT_SIZES[stored]
    rows = random_rows(stored)
    blocks = rows.reshape(-1, block_bytes)
    with np.errstate(invalid="ignore"):
        blocks[~np.isfinite(gguf.dequantize(blocks, stored)).all(axis=1)] = 0
    path = write_model(tmp_path / "model.gguf", rows, stored)
    assert_rows_equal(build, path, {("embedding", 0): gguf.dequantize(rows, stored)})


@pytest.mark.parametrize("name", [stored.name for stored in Type if stored.name not in SUPPORTED])
def test_other_types_are_refused_by_name(build: Path, tmp_path: Path, name: str) -> None:
    path = write_model(tmp_path / "model.gguf", random_rows(Type[name]), Type[name])
    assert f"tensor type {name} is not supported" in refusal(build, path)
