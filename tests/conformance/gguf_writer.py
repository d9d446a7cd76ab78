"""Writes a Hugging Face model folder as a GGUF file, in the layout that llama.cpp expects."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from transformers import AutoConfig
from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "mistral": gguf.MODEL_ARCH.LLAMA,
    "mixtral": gguf.MODEL_ARCH.LLAMA,
    "qwen2": gguf.MODEL_ARCH.QWEN2,
    "qwen3": gguf.MODEL_ARCH.QWEN3,
    "qwen3_moe": gguf.MODEL_ARCH.QWEN3MOE,
    "phi3": gguf.MODEL_ARCH.PHI3,
    "gemma2": gguf.MODEL_ARCH.GEMMA2,
    "gemma3_text": gguf.MODEL_ARCH.GEMMA3,
    "gpt2": gguf.MODEL_ARCH.GPT2,
}
BUFFERS = (".attn.bias", ".attn.masked_bias", ".inv_freq")


def write_gguf(folder: Path, path: Path, matrix_type: str = "F16") -> Path:
    """Matrices become `matrix_type` (F32, F16, BF16, Q8_0, Q4_0, ...) and the rest F32.

    A matrix whose rows are not whole blocks becomes F16. The tokenizer is included if the folder
    has a byte-level tokenizer.json. Options are written even where llama.cpp does not run them:
    a window in Mistral or Phi-3, biases in Qwen3, and Gemma's odd attention scales and caps.
    """
    config = AutoConfig.from_pretrained(folder)
    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[ARCHITECTURES[config.model_type]])
    kind = "ALL_F32" if matrix_type == "F32" else f"MOSTLY_{matrix_type}"
    writer.add_file_type(gguf.LlamaFileType[kind])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    add_shape(writer, config)
    if config.model_type != "gpt2":
        add_windows(writer, config)
        add_rotary(writer, config)
    if config.model_type.startswith("gemma"):
        add_gemma_scales(writer, config)
    add_tokenizer(writer, config, Path(folder))
    for name, values in converted_tensors(config, Path(folder)):
        stored = stored_type(name, values, gguf.GGMLQuantizationType[matrix_type])
        writer.add_tensor(name, gguf.quantize(values, stored), raw_dtype=stored)
    save(writer)
    return path


def save(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def head_dim_of(config: Any) -> int:
    return int(getattr(config, "head_dim", 0) or config.hidden_size // config.num_attention_heads)


def add_shape(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_head_count(config.num_attention_heads)
    if config.model_type == "gpt2":
        writer.add_feed_forward_length(config.n_inner or 4 * config.n_embd)
        writer.add_layer_norm_eps(config.layer_norm_epsilon)
        return
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(head_dim_of(config))
    writer.add_value_length(head_dim_of(config))
    if hasattr(config, "num_experts_per_tok"):
        writer.add_expert_count(config.num_experts)
        writer.add_expert_used_count(config.num_experts_per_tok)
    if config.model_type == "qwen3_moe":
        writer.add_expert_feed_forward_length(config.moe_intermediate_size)
        if not config.norm_topk_prob:
            writer.add_expert_weights_norm(False)


def add_windows(writer: gguf.GGUFWriter, config: Any) -> None:
    if config.model_type == "llama" or not config.sliding_window:
        return
    writer.add_sliding_window(config.sliding_window)
    if types := getattr(config, "layer_types", None):
        period = types.index("full_attention") + 1 if "full_attention" in types else 0
        writer.add_sliding_window_pattern(period)


def add_rotary(writer: gguf.GGUFWriter, config: Any) -> None:
    rope = config.rope_parameters
    if config.model_type == "gemma3_text":
        writer.add_rope_freq_base_swa(rope["sliding_attention"]["rope_theta"])
        rope = rope["full_attention"]
    dim = int(head_dim_of(config) * rope.get("partial_rotary_factor", 1))
    writer.add_rope_freq_base(rope["rope_theta"])
    writer.add_rope_dimension_count(dim)
    if rope["rope_type"] == "linear":
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(rope["factor"])
    elif rope["rope_type"] == "llama3":
        scaled, _ = ROPE_INIT_FUNCTIONS["llama3"](config)
        plain = rope["rope_theta"] ** (-np.arange(0, dim, 2) / dim)
        writer.add_tensor("rope_freqs.weight", (plain / scaled.numpy()).astype(np.float32))
    elif rope["rope_type"] == "longrope":
        writer.add_rope_scaling_orig_ctx_len(rope["original_max_position_embeddings"])
        writer.add_rope_scaling_attn_factors(ROPE_INIT_FUNCTIONS["longrope"](config)[1])
        for span in ("long", "short"):
            factors = np.array(rope[f"{span}_factor"], np.float32)
            writer.add_tensor(f"rope_factors_{span}.weight", factors)
    elif rope["rope_type"] != "default":
        raise ValueError(f"cannot write {rope['rope_type']} rotary scaling")


def add_gemma_scales(writer: gguf.GGUFWriter, config: Any) -> None:
    # llama.cpp infers this one from the model's size, which fails for a model of any other size.
    if config.query_pre_attn_scalar != config.head_dim:
        writer.add_attention_scale(1 / math.sqrt(config.query_pre_attn_scalar))
    writer.add_final_logit_softcapping(config.final_logit_softcapping or 0)
    if config.model_type == "gemma2":
        writer.add_attn_logit_softcapping(config.attn_logit_softcapping or 0)


def converted_tensors(config: Any, folder: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    names = gguf.get_tensor_name_map(ARCHITECTURES[config.model_type], config.num_hidden_layers)
    for hf_name, tensor in with_stacked_experts(folder).items():
        tied_head = hf_name == "lm_head.weight" and config.tie_word_embeddings
        if tied_head or hf_name.endswith(BUFFERS):
            continue
        name = names.get_name(hf_name, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise ValueError(f"GGUF has no name for {hf_name}")
        yield name, np.ascontiguousarray(laid_out(config, name, tensor.float()).numpy())


def with_stacked_experts(folder: Path) -> dict[str, torch.Tensor]:
    """Under the names that llama.cpp's converter gives the stacks."""
    tensors, experts = {}, defaultdict(dict)
    for shard in sorted(folder.glob("model*.safetensors")):
        for name, tensor in load_file(shard).items():
            if match := re.fullmatch(r"(.*\.experts)\.(\d+)(\..*)", name):
                stem = match[1].replace("block_sparse_moe", "feed_forward")
                stem = stem.removeprefix("model.") if "feed_forward" in stem else stem
                experts[stem + match[3]][int(match[2])] = tensor
            else:
                tensors[name] = tensor
    return tensors | {
        name: torch.stack([each[index] for index in sorted(each)]) for name, each in experts.items()
    }


def laid_out(config: Any, name: str, tensor: torch.Tensor) -> torch.Tensor:
    if config.model_type == "gpt2" and name.startswith("blk.") and tensor.ndim == 2:
        return tensor.T
    if config.model_type.startswith("gemma") and name.endswith("norm.weight"):
        return tensor + 1
    if config.model_type in ("llama", "mistral", "mixtral") and (
        ".attn_q." in name or ".attn_k." in name
    ):
        # llama.cpp rotates neighbouring channels, where transformers pairs a head's two halves.
        halves = tensor.unflatten(0, (-1, 2, head_dim_of(config) // 2))
        return halves.transpose(1, 2).flatten(0, 2)
    return tensor


def stored_type(
    name: str, values: NDArray[np.float32], matrix_type: gguf.GGMLQuantizationType
) -> gguf.GGMLQuantizationType:
    if values.ndim == 1 or name.endswith(("position_embd.weight", "ffn_gate_inp.weight")):
        return gguf.GGMLQuantizationType.F32
    block_elements, _ = gguf.GGML_QUANT_SIZES[matrix_type]
    return gguf.GGMLQuantizationType.F16 if values.shape[-1] % block_elements else matrix_type


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def pre_tokenizer_name(steps: list[Any]) -> str:
    """llama.cpp knows each way of splitting text by a name."""
    if any(step["type"] == "Digits" for step in steps):
        return "smollm"
    patterns = "".join(step["pattern"]["Regex"] for step in steps if step["type"] == "Split")
    if not patterns:
        return "gpt-2"
    return "llama-bpe" if r"\p{N}{1,3}" in patterns else "qwen2"


def add_tokenizer(writer: gguf.GGUFWriter, config: Any, folder: Path) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    splitter = tokenizer.get("pre_tokenizer") or {"type": None}
    steps = splitter.get("pretokenizers", [splitter])
    if not any(step["type"] == "ByteLevel" for step in steps):
        writer.add_tokenizer_model("none")
        writer.add_vocab_size(config.vocab_size)
        stops = np.ravel([] if config.eos_token_id is None else config.eos_token_id)
        for add, stop in zip(
            (writer.add_eos_token_id, writer.add_eot_token_id), stops, strict=False
        ):
            add(int(stop))
        return
    tokens = [f"[PAD{index}]" for index in range(config.vocab_size)]
    types = [gguf.TokenType.UNUSED] * config.vocab_size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], types[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], types[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer_name(steps))
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
