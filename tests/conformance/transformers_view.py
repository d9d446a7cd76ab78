"""A model that transformers has built, in vp_npu's terms: read off its modules where possible."""

from typing import Any

import numpy as np
from checkpoint_tool import Tensors

FAMILIES = {"mistral": "llama", "gemma3_text": "gemma3"}
ACTIVATIONS = {"SiLUActivation": "swiglu", "GELUTanh": "geglu", "NewGELUActivation": "gelu_tanh"}
BIASES = {"": "none", "q": "qkv", "q o": "attention", "up": "ffn", "q o up": "all"}

# A weight and a bias, which may be None.
Affine = tuple[Any, Any]


def whole(module: Any) -> Affine:
    weight = module.weight.float()
    if type(module).__name__ == "Conv1D":
        weight = weight.T
    if type(module).__name__.startswith("Gemma") and weight.ndim == 1:
        weight = weight + 1
    return weight, getattr(module, "bias", None)


def split(module: Any, sizes: dict[str, int]) -> dict[str, Affine]:
    weight, bias = whole(module)
    counts = list(sizes.values())
    biases = [None] * len(counts) if bias is None else bias.split(counts)
    return dict(zip(sizes, zip(weight.split(counts), biases, strict=True), strict=True))


def gpt2_layer(layer: Any) -> dict[str, Affine]:
    return {
        "attention_norm": whole(layer.ln_1),
        **split(layer.attn.c_attn, dict.fromkeys("qkv", layer.attn.embed_dim)),
        "o": whole(layer.attn.c_proj),
        "ffn_norm": whole(layer.ln_2),
        "up": whole(layer.mlp.c_fc),
        "down": whole(layer.mlp.c_proj),
    }


def rotary_layer(layer: Any) -> dict[str, Affine]:
    attention, mlp = layer.self_attn, layer.mlp
    modules = {
        "attention_norm": layer.input_layernorm,
        "ffn_norm": layer.post_attention_layernorm,
        **{name: getattr(attention, f"{name}_proj", None) for name in "qkvo"},
        **{name: getattr(attention, name, None) for name in ("q_norm", "k_norm")},
        **{name: getattr(mlp, f"{name}_proj", None) for name in ("gate", "up", "down")},
    }
    if hasattr(layer, "pre_feedforward_layernorm"):
        modules["post_attention_norm"] = layer.post_attention_layernorm
        modules["ffn_norm"] = layer.pre_feedforward_layernorm
        modules["post_ffn_norm"] = layer.post_feedforward_layernorm
    parts = {name: whole(module) for name, module in modules.items() if module is not None}
    if hasattr(attention, "qkv_proj"):
        keys = attention.num_key_value_heads * attention.head_dim
        parts |= split(
            attention.qkv_proj, {"q": attention.o_proj.in_features, "k": keys, "v": keys}
        )
        parts |= split(mlp.gate_up_proj, dict.fromkeys(("gate", "up"), mlp.down_proj.in_features))
    return parts


def parts_of(model: Any) -> dict[tuple[str, int], Affine]:
    body = model.base_model
    outer = {"embedding": model.get_input_embeddings()}
    if model.lm_head.weight is not outer["embedding"].weight:
        outer["lm_head"] = model.lm_head
    if model.config.model_type == "gpt2":
        outer |= {"position_embedding": body.wpe, "final_norm": body.ln_f}
        layers = [gpt2_layer(layer) for layer in body.h]
    else:
        outer["final_norm"] = body.norm
        layers = [rotary_layer(layer) for layer in body.layers]
    return {(name, 0): whole(module) for name, module in outer.items()} | {
        (name, index): part for index, layer in enumerate(layers) for name, part in layer.items()
    }


def tensors_of(model: Any) -> Tensors:
    tensors = {}
    for (name, layer), (weight, bias) in parts_of(model).items():
        tensors[name, layer] = weight.detach().numpy()
        if bias is not None:
            tensors[f"{name}_bias", layer] = bias.detach().float().numpy()
    if factors := getattr(model.config, "rope_parameters", {}).get("short_factor"):
        tensors["rope_divisors", 0] = np.array(factors, np.float32)
    return tensors


def rotary_settings(model: Any) -> dict[str, Any]:
    rotary, rope = model.model.rotary_emb, model.config.rope_parameters
    settings = {}
    if "full_attention" in rope:
        settings["local_rope_theta"] = rope["sliding_attention"]["rope_theta"]
        rope, frequencies = rope["full_attention"], rotary.full_attention_inv_freq
    else:
        frequencies = rotary.inv_freq
    kind = {"default": "none", "longrope": "per_frequency"}.get(
        rope["rope_type"], rope["rope_type"]
    )
    settings |= {
        "rope_theta": rope["rope_theta"],
        "rotary_dim": 2 * len(frequencies),
        "rope_scaling.type": kind,
    }
    for key in ("factor", "low_freq_factor", "high_freq_factor"):
        if key in rope:
            settings[f"rope_scaling.{key}"] = rope[key]
    if kind == "llama3":
        settings["rope_scaling.original_max_positions"] = rope["original_max_position_embeddings"]
    if kind == "per_frequency":
        settings["rope_scaling.attention_factor"] = rotary.attention_scaling
        settings["max_positions"] = rope["original_max_position_embeddings"]
    return settings


def window_settings(model: Any) -> dict[str, Any]:
    everywhere = getattr(model.config, "sliding_window", None)
    windows = [
        getattr(layer.self_attn, "sliding_window", everywhere) for layer in model.model.layers
    ]
    if not any(windows):
        return {}
    return {
        "prefill.attention.mode": "sliding_window",
        "prefill.attention.window": windows[0],
        "prefill.attention.full_every": windows.index(None) + 1 if None in windows else 0,
    }


def settings_of(model: Any) -> dict[str, Any]:
    config, parts = model.config, parts_of(model)
    gpt2 = config.model_type == "gpt2"
    layer = model.transformer.h[0] if gpt2 else model.model.layers[0]
    attention = layer.attn if gpt2 else layer.self_attn
    activations = (ACTIVATIONS.get(type(module).__name__) for module in layer.mlp.children())
    biased = " ".join(name for name in ("q", "o", "up") if parts[name, 0][1] is not None)
    settings = {
        "architecture": FAMILIES.get(config.model_type, config.model_type),
        "num_layers": config.num_hidden_layers,
        "hidden_dim": config.hidden_size,
        "num_heads": len(parts["q", 0][0]) // attention.head_dim,
        "num_kv_heads": len(parts["k", 0][0]) // attention.head_dim,
        "head_dim": attention.head_dim,
        "ffn_dim": len(parts["up", 0][0]),
        "vocab_size": len(parts["embedding", 0][0]),
        "tied_embeddings": ("lm_head", 0) not in parts,
        "max_positions": config.max_position_embeddings,
        "norm": "rms" if parts["final_norm", 0][1] is None else "layer",
        "norm_eps": config.layer_norm_epsilon if gpt2 else config.rms_norm_eps,
        "activation": next(filter(None, activations)),
        "biases": BIASES[biased],
        "qk_norm": ("q_norm", 0) in parts,
        "post_norms": ("post_ffn_norm", 0) in parts,
        "learned_positions": ("position_embedding", 0) in parts,
        "rotary_embedding": not gpt2,
        "embedding_scale": getattr(model.get_input_embeddings(), "scalar_embed_scale", 1),
        "attention_scale": attention.scaling,
        "attention_softcap": getattr(attention, "attn_logit_softcapping", None) or 0,
        "logit_softcap": getattr(config, "final_logit_softcapping", None) or 0,
        **({} if gpt2 else rotary_settings(model)),
    }
    windows = {} if gpt2 else window_settings(model)
    return {f"model.{key}": value for key, value in settings.items()} | windows
