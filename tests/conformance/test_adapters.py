"""A model with a LoRA adapter gives PEFT's logits, on adapters that PEFT saved."""

import pytest
import torch
from gguf_writer import write_gguf
from logits import PROMPT, assert_logits_match
from peft import LoraConfig, get_peft_model
from tiny_models import CASES, lively_model, write_config

ADAPTERS = {
    "llama": {
        "target_modules": "all-linear",
        "use_rslora": True,
        "rank_pattern": {"k_proj": 7, r"layers\.1\.mlp\.up_proj": 2},
        "alpha_pattern": {"down_proj": 3},
    },
    "gpt2": {"target_modules": ["c_attn", "c_fc", "mlp.c_proj"], "fan_in_fan_out": True},
    "phi3": {"target_modules": ["qkv_proj", "gate_up_proj"], "layers_to_transform": [0, 2]},
    "gemma2": {"target_modules": r".*\.[12]\..*(q|o|down)_proj"},
}


def save_adapter(model, folder, **options):
    """PEFT starts an adapter at zero, so this one gets random values."""
    adapted = get_peft_model(model, LoraConfig(**{"r": 4, "lora_alpha": 6, **options})).eval()
    torch.manual_seed(1)
    for name, parameter in adapted.named_parameters():
        if "lora_" in name:
            parameter.data.normal_(std=0.2)
    adapted.save_pretrained(folder)
    return adapted


def saved_model(folder, family, **keys):
    model = lively_model(write_config(folder, family, CASES[family] | keys))
    model.save_pretrained(folder)
    return model


@pytest.mark.parametrize("family", ADAPTERS)
def test_logits(program, tmp_path, family):
    base, adapter = tmp_path / "base", tmp_path / "adapter"
    model = saved_model(base, family)
    plain = model(torch.tensor([PROMPT])).logits
    adapted = save_adapter(model, adapter, **ADAPTERS[family])
    assert (adapted(torch.tensor([PROMPT])).logits - plain).abs().max() > 0.1 * plain.abs().max()
    assert_logits_match(program, adapted, "--model", base, "--adapter", adapter)
    if family == "llama":  # its GGUF file has the rows of q and k in another order
        converted = write_gguf(base, tmp_path / "model.gguf", "F32")
        roomy = {"model.lora.rank": 16}
        assert_logits_match(
            program, adapted, "--model", converted, "--adapter", adapter, keys=roomy
        )


@pytest.mark.parametrize(
    ("other", "tensor"),
    [({"n_layer": 1}, "h.1.attn.c_attn"), ({"n_layer": 3}, "h.2.attn"), ({"n_inner": 8}, "c_fc")],
)
def test_an_adapter_for_another_model_is_refused(program, tmp_path, other, tensor):
    saved_model(tmp_path / "base", "gpt2")
    model = saved_model(tmp_path / "other", "gpt2", **other)
    save_adapter(model, tmp_path / "adapter", **ADAPTERS["gpt2"])
    run = program.call("--model", tmp_path / "base", "--adapter", tmp_path / "adapter")
    assert run.returncode == 2
    assert "adapter_model.safetensors" in run.stderr
    assert tensor in run.stderr
