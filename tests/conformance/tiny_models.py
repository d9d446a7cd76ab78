"""Small configurations of each family, with the options that its published models use."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

SHAPE = {"vocab_size": 96, "hidden_size": 64, "num_hidden_layers": 4, "num_attention_heads": 4}
GROUPED = {**SHAPE, "num_key_value_heads": 2, "intermediate_size": 96, "pad_token_id": 0}
LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
SHORT = [1.0, 1.1, 1.2, 1.5, 2.0, 2.5]
# In the older spellings. transformers saves them in the newer ones.
CASES: dict[str, dict[str, Any]] = {
    "llama": {**GROUPED, "attention_bias": True, "mlp_bias": True, "head_dim": 32},
    "llama llama3": {
        **GROUPED,
        "tie_word_embeddings": True,
        "rope_theta": 5e5,
        "rope_scaling": {**LLAMA3, "original_max_position_embeddings": 64},
    },
    "llama linear": {
        **GROUPED,
        "mlp_bias": True,
        "rope_scaling": {"type": "linear", "factor": 2.0},
    },
    "mistral": {**GROUPED, "sliding_window": 8},
    "mistral full": {**GROUPED, "sliding_window": None},
    "qwen2": {**GROUPED, "sliding_window": 8, "num_key_value_heads": None},
    "qwen2 windowed": {**GROUPED, "use_sliding_window": True, "max_window_layers": 0},
    "qwen3": {**GROUPED, "head_dim": 32, "attention_bias": True, "rope_theta": 1e6},
    "phi3": {**GROUPED, "sliding_window": 8},
    "phi3 longrope": {
        **GROUPED,
        "partial_rotary_factor": 0.75,
        "original_max_position_embeddings": 32,
        "rope_scaling": {"type": "longrope", "short_factor": SHORT, "long_factor": [4.0] * 6},
    },
    "gemma2": {**GROUPED, "head_dim": 32, "query_pre_attn_scalar": 24, "sliding_window": 8},
    "gemma2 uncapped": {**GROUPED, "head_dim": 8, "attn_logit_softcapping": None},
    "gemma3_text": {
        **GROUPED,
        "head_dim": 32,
        "sliding_window_pattern": 3,
        "rope_local_base_freq": 2e4,
        "rope_scaling": {"rope_type": "linear", "factor": 8.0},
    },
    "gpt2": {"vocab_size": 96, "n_embd": 96, "n_layer": 2, "n_head": 4, "n_inner": 160},
}


def write_config(folder: Path, model_type: str, keys: dict[str, Any]) -> Path:
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps({"model_type": model_type, **keys}))
    return folder / "config.json"


def model_from(config: Path) -> Any:
    return AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(config.parent))


def enliven(model: Any) -> Any:
    """Gives it weights large enough that attention is uneven and the soft caps bite."""
    torch.manual_seed(0)
    for name, parameter in model.named_parameters():
        is_gain = parameter.ndim == 1 and name.endswith("weight")
        parameter.data.normal_(mean=float(is_gain), std=0.25)
    return model.eval()


def lively_model(config: Path) -> Any:
    return enliven(model_from(config))


def case_config(tmp_path: Path, case: str) -> Path:
    return write_config(tmp_path / "typed", case.split()[0], CASES[case])
