"""Published models give transformers' tokens, text and perplexity."""

import json
import math

import pytest
import torch
from program import FP32, GPT2, SMOL, literature
from transformers import AutoModelForCausalLM, AutoTokenizer

NEW_TOKENS = 32
LONG_PROMPT = literature()[:1400]
PROMPTS = {
    "greeting": "Hello, how are you today?",
    "fact": "The three largest planets of the solar system are",
    "code": "def fibonacci(n):\n    if n < 2:\n",
    "korean": "안녕하세요 🙂 오늘 날씨는",
    "one token": "The",
    "long": LONG_PROMPT,
}
QUICK = {"greeting", "long"}


@pytest.fixture(scope="module", params=[GPT2, SMOL])
def published(request, download):
    folder = download(request.param)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()
    return folder, AutoTokenizer.from_pretrained(folder), model


def greedy(model, ids):
    """Goes on past the end of the text, as a fixed loop does."""
    tokens, cache, step = [], None, ids
    with torch.no_grad():
        while len(tokens) < NEW_TOKENS:
            output = model(torch.tensor([step]), cache=cache, use_cache=True)
            step, cache = [int(output.logits[0, -1].argmax())], output.past_key_values
            tokens += step
    return tokens


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in PROMPTS],
)
def test_greedy_tokens(program, published, name):
    folder, tokenizer, model = published
    ids = tokenizer(PROMPTS[name]).input_ids
    keys = FP32 | {"decode.loop_mode": "fixed", "decode.max_new_tokens": NEW_TOKENS}
    output = program.result("--model", folder, "--prompt", PROMPTS[name], keys=keys)["output"]
    assert output["prompt_ids"] == ids
    assert output["token_ids"] == greedy(model, ids)
    assert output["text"] == tokenizer.decode(output["token_ids"], skip_special_tokens=True)
    if name == "long":
        schedule = json.loads((program.out / "static_timeline.json").read_text())
        tiles = [op["tile"]["m"] for op in schedule["prefill_schedule"] if "m" in op["tile"]]
        assert max(tiles) < len(ids)


def test_chat_ends_its_turn(program, download):
    folder = download(SMOL)
    question = "What is the capital of France?"
    inputs = AutoTokenizer.from_pretrained(folder).apply_chat_template(
        [{"role": "user", "content": question}], add_generation_prompt=True, return_tensors="pt"
    )
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    expected = model.generate(**inputs, do_sample=False, max_new_tokens=128)[0].tolist()
    output = program.result("--model", folder, "--chat", "--prompt", question, keys=FP32)["output"]
    assert output["prompt_ids"] + output["token_ids"] == expected
    assert output["ended_by"] == "eos"
    assert "Paris" in output["text"]


@pytest.mark.parametrize("chat", [pytest.param(False, marks=pytest.mark.slow), True])
def test_beams(program, download, chat):
    """The chat ends by itself, so that texts of different lengths compete."""
    folder = download(SMOL if chat else GPT2)
    keys = FP32 | {"decode.beam_size": 5, "decode.max_new_tokens": 20}
    prompt = ["--chat", "--prompt", "What is 2 + 2?"] if chat else ["--prompt", PROMPTS["fact"]]
    output = program.result("--model", folder, *prompt, keys=keys)["output"]
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    ids = torch.tensor([output["prompt_ids"]])
    expected = model.generate(
        ids, attention_mask=torch.ones_like(ids), num_beams=5, do_sample=False, max_new_tokens=20
    )
    assert output["prompt_ids"] + output["token_ids"] == expected[0].tolist()


def test_perplexity(program, published, tmp_path):
    folder, tokenizer, model = published
    (tmp_path / "text").write_text(LONG_PROMPT)
    keys = FP32 | {"prefill.max_seq_len": 300}
    output = program.result("--model", folder, "--score", tmp_path / "text", keys=keys)["output"]
    windows = torch.tensor([tokenizer(LONG_PROMPT).input_ids]).split(300, dim=1)
    with torch.no_grad():
        surprise = sum(model(ids, labels=ids).loss * (ids.numel() - 1) for ids in windows)
    assert output["scored_tokens"] == sum(ids.numel() - 1 for ids in windows)
    assert output["perplexity"] == pytest.approx(
        math.exp(surprise / output["scored_tokens"]), rel=1e-4
    )
