"""Holds the logits of a short greedy run against those of a model in torch."""

import numpy as np
import torch
from program import FP32, id_list

PROMPT = np.random.default_rng(0).integers(3, 96, 21).tolist()
STEPS = 6


def assert_logits_match(program, model, *arguments, keys=None):
    """Returns the new tokens. `pytest -rP` shows the error, as a share of the largest logit."""
    keys = FP32 | {"decode.loop_mode": "fixed", "decode.max_new_tokens": STEPS} | (keys or {})
    run = ("--prompt-ids", id_list(PROMPT), "--dump=logits", "--check")
    tokens = program.result(*arguments, *run, keys=keys)["output"]["token_ids"]
    with torch.no_grad():
        expected = model(torch.tensor([PROMPT + tokens])).logits[0, len(PROMPT) - 1 :].numpy()
    ours = np.vstack([np.load(program.out / f"dump/step{s}.logits.npy") for s in range(STEPS + 1)])
    error = np.abs(ours - expected).max() / np.abs(expected).max()
    print(f"logit error {error:.1e}")
    assert error < 1e-4
    assert tokens == expected.argmax(1)[:STEPS].tolist()
    return tokens
