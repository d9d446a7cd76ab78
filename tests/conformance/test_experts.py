"""Mixtures of experts give transformers' logits, from every form in which they are stored."""

import pytest
from checkpoint_tool import describe
from gguf_writer import write_gguf
from logits import assert_logits_match
from safetensors.torch import save_file
from tiny_models import GROUPED, lively_model, write_config
from transformers import AutoConfig

SHAPE = {**GROUPED, "num_hidden_layers": 2}
QWEN = {**SHAPE, "num_experts": 6, "num_experts_per_tok": 3, "moe_intermediate_size": 32}
CASES = {
    "mixtral": {**SHAPE, "num_local_experts": 4, "sliding_window": 8},
    "qwen3_moe": {**QWEN, "norm_topk_prob": False, "use_sliding_window": True, "sliding_window": 8},
    "qwen3_moe normalised": {**QWEN, "norm_topk_prob": True, "attention_bias": True},
}


@pytest.mark.parametrize("case", CASES)
def test_logits(program, tmp_path, case):
    config = write_config(tmp_path / "stacked", case.split()[0], CASES[case])
    model = lively_model(config)
    model.save_pretrained(tmp_path / "saved")
    save_file(model.state_dict(), config.parent / "model.safetensors")
    converted = write_gguf(tmp_path / "saved", tmp_path / "model.gguf", "F32")
    small = {"hardware.sram.size_kb": 32, "prefill.chunk_tokens": 8}
    assert_logits_match(program, model, "--model", tmp_path / "saved")
    assert_logits_match(program, model, "--model", config.parent, keys=small)
    assert_logits_match(program, model, "--model", converted)


@pytest.mark.parametrize("model_type", ["mixtral", "qwen3_moe"])
def test_defaults(build, tmp_path, model_type):
    bare = write_config(tmp_path / "bare", model_type, {})
    AutoConfig.from_pretrained(bare.parent).save_pretrained(tmp_path / "full")
    ours, theirs = describe(build, bare), describe(build, tmp_path / "full" / "config.json")
    assert (ours["settings"], ours["stop_tokens"]) == (theirs["settings"], theirs["stop_tokens"])
