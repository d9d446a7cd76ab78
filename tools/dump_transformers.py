"""Dumps a greedy run of a transformers model under vp_npu's tensor names, for `vp_npu compare`.

Needs torch, numpy and transformers 5. docs/real-models/debugging.md describes the tensors.
"""

import argparse
import inspect
import math
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OUTER_NAMES = ("token", "position", "embed", "final_norm", "logits")
LAYER_NAMES = (
    *("attention_norm", "qkv", "k_cache", "v_cache", "mask", "attention", "o_proj"),
    *("ffn_norm", "ffn_activation", "down_proj", "hidden"),
)
DUMP_FILE = re.compile(
    rf"step\d+\.({'|'.join(OUTER_NAMES)}|layer\d+\.({'|'.join(LAYER_NAMES)}))\.npy"
)
STORED_TYPES = {"token": "int32", "position": "int32", "mask": "uint8"}


class InputError(ValueError):
    """Bad input or usage."""


@dataclass(frozen=True)
class Modules:
    """Where a family keeps its modules: the first two in the base model, the rest in a layer."""

    layers: str = "layers"
    final_norm: str = "norm"
    attention_norm: str = "input_layernorm"
    attention: str = "self_attn"
    qkv: tuple[str, ...] = ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
    o_proj: str = "self_attn.o_proj"
    ffn_norm: str = "post_attention_layernorm"
    down_proj: str = "mlp.down_proj"


FAMILIES = {
    **dict.fromkeys(("llama", "mistral", "qwen2", "qwen3"), Modules()),
    "phi3": Modules(qkv=("self_attn.qkv_proj",)),
    **dict.fromkeys(("gemma2", "gemma3_text"), Modules(ffn_norm="pre_feedforward_layernorm")),
    "gpt2": Modules(
        layers="h",
        final_norm="ln_f",
        attention_norm="ln_1",
        attention="attn",
        qkv=("attn.c_attn",),
        o_proj="attn.c_proj",
        ffn_norm="ln_2",
        down_proj="mlp.c_proj",
    ),
}


class Selection:
    """The tensors that text such as "step=0-3,layer=0,k_cache" names, as for vp_npu's --dump."""

    def __init__(self, text: str) -> None:
        self.spans: dict[str, list[tuple[int, float]]] = {"step": [], "layer": []}
        self.names: set[str] = set()
        parts = [part for part in text.replace(" ", "").split(",") if part]
        for part in parts or [""]:
            if span := re.fullmatch(r"(step|layer)=(\d+)(-(\d*))?", part):
                key, first, dash, last = span.groups()
                end = int(last) if last else math.inf if dash else int(first)
                if end < int(first):
                    raise InputError(f"--dump: {part}: the range ends before it starts")
                self.spans[key].append((int(first), end))
            elif part in OUTER_NAMES + LAYER_NAMES:
                self.names.add(part)
            elif part != "all":
                raise InputError(
                    f"--dump: {part!r} is unknown; use all, step=1, layer=0-3 or any of "
                    + ", ".join(OUTER_NAMES + LAYER_NAMES)
                )

    def check_range(self, key: str, highest: int) -> None:
        for first, last in self.spans[key]:
            if (first if last == math.inf else last) > highest:
                raise InputError(f"--dump: the last {key} of this run is {highest}")

    def contains(self, step: int, layer: int | None, name: str) -> bool:
        if not self._has("step", step) or (self.names and name not in self.names):
            return False
        if layer is None:
            return name in self.names or not self.spans["layer"]
        return self._has("layer", layer)

    def _has(self, key: str, index: int) -> bool:
        return not self.spans[key] or any(low <= index <= high for low, high in self.spans[key])


Record = Callable[[int | None, str, Any], None]


def hook_layer(layer: Any, index: int, modules: Modules, record: Record, hooks: ExitStack) -> None:
    def tap(path: str, output_name: str, input_name: str | None = None) -> None:
        def hook(_module: Any, inputs: Any, output: Any) -> None:
            if input_name:
                record(index, input_name, inputs[0][0])
            record(index, output_name, (output[0] if isinstance(output, tuple) else output)[0])

        hooks.enter_context(layer.get_submodule(path).register_forward_hook(hook))

    def before_attention(_module: Any, _inputs: Any, keywords: Any) -> None:
        record(index, "mask", keywords["attention_mask"][0, 0] == 0)

    def before_layer(_module: Any, inputs: Any, keywords: Any) -> None:
        record(None, "position", keywords["position_ids"].reshape(-1, 1))
        record(None, "embed", inputs[0][0])

    tap(modules.attention_norm, "attention_norm")
    for projection in modules.qkv:
        tap(projection, "qkv")
    tap(modules.o_proj, "o_proj", input_name="attention")
    tap(modules.ffn_norm, "ffn_norm")
    tap(modules.down_proj, "down_proj", input_name="ffn_activation")
    tap("", "hidden")
    attention = layer.get_submodule(modules.attention)
    hooks.enter_context(attention.register_forward_pre_hook(before_attention, with_kwargs=True))
    if index == 0:
        hooks.enter_context(layer.register_forward_pre_hook(before_layer, with_kwargs=True))


def modules_of(config: Any) -> Modules:
    if config.model_type not in FAMILIES:
        raise InputError(f"{config.model_type} is not supported; use one of {', '.join(FAMILIES)}")
    return FAMILIES[config.model_type]


def check_run(config: Any, prompt_ids: Sequence[int], steps: int, selection: Selection) -> None:
    if not prompt_ids or not all(0 <= token < config.vocab_size for token in prompt_ids):
        raise InputError(f"the prompt needs one or more ids from 0 to {config.vocab_size - 1}")
    if steps < 0:
        raise InputError("--steps counts decode steps, from 0 up")
    if len(prompt_ids) + steps > config.max_position_embeddings:
        raise InputError(f"the model has only {config.max_position_embeddings} positions")
    selection.check_range("step", steps)
    selection.check_range("layer", config.num_hidden_layers - 1)


def dump_model(
    model: Any, prompt_ids: Sequence[int], steps: int, folder: Path | str, dump: str = "all"
) -> list[int]:
    """Dumps the prefill and `steps` decode steps, and returns the tokens that those steps ran.

    Leaves the model in fp32 with eager attention. Replaces an earlier dump in the folder. Tokens
    are dumped whatever `dump` selects, so that vp_npu can run the same ones.
    """
    import numpy as np
    import torch
    from transformers import DynamicCache

    modules, selection, folder = modules_of(model.config), Selection(dump), Path(folder)
    check_run(model.config, prompt_ids, steps, selection)
    model.float().eval().set_attn_implementation("eager")
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        if DUMP_FILE.fullmatch(path.name):
            path.unlink()

    # Without a configuration, windowed layers too keep every position.
    cache = DynamicCache()
    # transformers 5 has both names for it, depending on the minor version.
    has_new_name = "cache" in inspect.signature(model.forward).parameters
    arguments = {"cache" if has_new_name else "past_key_values": cache, "use_cache": True}
    step = 0
    tokens = list(prompt_ids)
    column_blocks: dict[tuple[int | None, str], list[Any]] = {}

    def record(layer: int | None, name: str, matrix: Any) -> None:
        if name == "token" or selection.contains(step, layer, name):
            values = matrix.cpu().numpy().astype(STORED_TYPES.get(name, "float32"), order="C")
            column_blocks.setdefault((layer, name), []).append(values)

    def after_final_norm(_module: Any, _inputs: Any, output: Any) -> None:
        record(None, "final_norm", output[0, -1:])

    with torch.no_grad(), ExitStack() as hooks:
        for index, layer in enumerate(model.base_model.get_submodule(modules.layers)):
            hook_layer(layer, index, modules, record, hooks)
        final_norm = model.base_model.get_submodule(modules.final_norm)
        hooks.enter_context(final_norm.register_forward_hook(after_final_norm))
        for step in range(steps + 1):
            ids = torch.tensor([tokens[-1:] if step else tokens], device=model.device)
            logits = model(input_ids=ids, logits_to_keep=1, **arguments).logits[0]
            record(None, "token", ids.T)
            record(None, "logits", logits)
            for index, cached in enumerate(cache.layers):
                record(index, "k_cache", cached.keys[0].transpose(0, 1).flatten(1))
                record(index, "v_cache", cached.values[0].transpose(0, 1).flatten(1))
            for (place, name), blocks in column_blocks.items():
                stem = f"step{step}" if place is None else f"step{step}.layer{place}"
                np.save(folder / f"{stem}.{name}.npy", np.hstack(blocks))
            column_blocks.clear()
            tokens.append(int(logits.argmax()))
    return tokens[len(prompt_ids) : -1]


def token_list(text: str) -> list[int]:
    return [int(word) for word in text.strip("[] ").replace(",", " ").split()]


def encode_prompt(options: argparse.Namespace) -> list[int]:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    if not options.chat:
        return list(tokenizer(options.prompt)["input_ids"])
    if not tokenizer.chat_template:
        raise InputError(f"--chat: {options.model} has no chat template")
    turn = [{"role": "user", "content": options.prompt}]
    return list(tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_dict=False))


def run(options: argparse.Namespace) -> None:
    selection = Selection(options.dump)
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    # Mistakes are refused before the weights are loaded.
    config = AutoConfig.from_pretrained(options.model)
    modules_of(config)
    prompt_ids = options.prompt_ids if options.prompt is None else encode_prompt(options)
    check_run(config, prompt_ids, options.steps, selection)
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32)
    generated = dump_model(model, prompt_ids, options.steps, options.out, options.dump)
    print(f"prompt     {prompt_ids}\ngenerated  {generated}\ndumped in  {options.out}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="a model's folder, or its name on the hub")
    prompt = parser.add_mutually_exclusive_group(required=True)
    prompt.add_argument("--prompt", metavar="TEXT")
    prompt.add_argument("--prompt-ids", type=token_list, metavar="1,2,3")
    parser.add_argument("--chat", action="store_true", help="make --prompt a user's turn")
    parser.add_argument("--steps", type=int, required=True, help="decode steps after the prefill")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--dump", default="all", help="such as step=0-3,layer=0,k_cache")
    options = parser.parse_args()
    if options.chat and options.prompt is None:
        parser.error("--chat needs --prompt")
    try:
        run(options)
    except ImportError as error:
        print(f"error: {error}; run: pip install torch 'transformers>=5'", file=sys.stderr)
        return 2
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
