"""Writes stored/context and the files that follow from it. docs/run/compatibility.md says when.

usage: freeze.py VP_NPU   (with torch and transformers)

The tokens in stored/expected.json are transformers' own.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from transformers import LlamaConfig, LlamaForCausalLM

STORED = Path(__file__).resolve().parent / "stored"
LETTERS = "abcdefghijklmnopqrstuvwxyz"
PROMPT = "frozen"
STEPS = 6
# Of the largest logit. Another rounding or order of sums then changes no token.
LEAST_MARGIN = 0.05


def small_llama() -> Any:
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    return LlamaForCausalLM(LlamaConfig.from_dict({"vocab_size": len(LETTERS), **shape, **heads}))


def draw_weights(model: Any) -> None:
    """They are exact in int8, with a scale for each channel."""
    for weight in model.parameters():
        if weight.dim() == 2:
            levels = torch.randint(-127, 128, weight.shape)
            levels[:, 0] = 127
            weight.data = levels / 2.0 ** torch.randint(8, 10, (weight.shape[0], 1))


def clear_tokens(model: Any) -> list[int] | None:
    """The greedy continuation, unless a choice is close or it repeats itself much."""
    ids = [LETTERS.index(letter) for letter in PROMPT]
    for _ in range(STEPS):
        logits = model(torch.tensor([ids])).logits[0, -1].detach()
        best, second = logits.topk(2).values
        if best - second < LEAST_MARGIN * logits.abs().max():
            return None
        ids.append(int(logits.argmax()))
    tokens = ids[len(PROMPT) :]
    return tokens if len(set(tokens)) >= STEPS - 1 else None


def freeze(vp_npu: Path, scratch: Path) -> None:
    def run(arguments: str) -> None:
        subprocess.run(
            [vp_npu, *arguments.split()], cwd=scratch, check=True, stdout=subprocess.DEVNULL
        )

    torch.set_num_threads(1)
    model, tokens = small_llama(), None
    torch.manual_seed(0)
    while not tokens:
        draw_weights(model)
        tokens = clear_tokens(model)
    model.save_pretrained(scratch / "letters")
    vocabulary = {letter: index for index, letter in enumerate(LETTERS)}
    tokenizer = {"model": {"type": "BPE", "vocab": vocabulary, "merges": []}}
    (scratch / "letters/tokenizer.json").write_text(
        json.dumps(tokenizer | {"decoder": {"type": "Fuse"}})
    )
    for name in ["workload.json", "hardware.json", "sweep.json"]:
        shutil.copy(STORED / name, scratch)

    run("compile --workload workload.json --hardware hardware.json --model letters --out context")
    run(f"exec context --prompt {PROMPT} --dump step=1,layer=1,k_cache --out run")
    run("sweep sweep.json --out sweep")
    (scratch / "context/static_timeline.json").unlink()
    for name in ["context", "run/dump"]:
        shutil.rmtree(STORED / Path(name).name, ignore_errors=True)
        shutil.copytree(scratch / name, STORED / Path(name).name)
    shutil.copy(scratch / "run/result.json", STORED)
    first_point = json.loads((scratch / "sweep/sweep.json").read_text())["points"][0]
    shutil.copy(scratch / "sweep" / first_point["file"], STORED / "sweep_point.json")
    text = "".join(LETTERS[token] for token in tokens)
    expected = {"prompt": PROMPT, "token_ids": tokens, "text": text}
    (STORED / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        freeze(Path(sys.argv[1]).resolve(), Path(folder))
