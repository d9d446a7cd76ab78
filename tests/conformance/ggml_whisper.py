"""Writes a Hugging Face Whisper as the fp16 model file that whisper.cpp reads."""

import json
import struct
from pathlib import Path

from speech import Whisper

MAGIC = 0x67676D6C
# From transformers' names to OpenAI's, in this order.
RENAMED = {
    "model.": "",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def token_bytes(folder: Path) -> list[bytes]:
    """Byte-level BPE spells the bytes that do not print as the characters from 256 on."""
    printed = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printed]
    byte_of = {chr(b): b for b in printed} | {chr(256 + at): b for at, b in enumerate(others)}
    ids = json.loads((folder / "vocab.json").read_text())
    return [bytes(byte_of[letter] for letter in token) for token in sorted(ids, key=ids.get)]


def write_ggml(whisper: Whisper, path: Path) -> Path:
    config = whisper.model.config
    layers = (config.d_model, config.encoder_attention_heads)
    encoder = (config.max_source_positions, *layers, config.encoder_layers)
    decoder = (config.max_target_positions, *layers, config.decoder_layers)
    filters = whisper.processor.feature_extractor.mel_filters.T.astype("<f4")
    tokens = token_bytes(whisper.folder)
    with path.open("wb") as file:
        file.write(integers(MAGIC, config.vocab_size, *encoder, *decoder, config.num_mel_bins, 1))
        file.write(integers(*filters.shape) + filters.tobytes() + integers(len(tokens)))
        file.writelines(integers(len(token)) + token for token in tokens)
        for name, tensor in whisper.model.state_dict().items():
            if name == "proj_out.weight":
                continue
            for old, new in RENAMED.items():
                name = name.replace(old, new)
            is_half = tensor.ndim > 1 and "positional" not in name
            values = tensor.numpy().astype("<f2" if is_half else "<f4")
            shape = (len(values), 1) if "conv" in name and values.ndim == 1 else values.shape
            file.write(integers(len(shape), len(name), is_half, *reversed(shape)))
            file.write(name.encode() + values.tobytes())
    return path
