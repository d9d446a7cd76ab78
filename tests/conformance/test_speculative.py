"""A draft changes no token of a published model."""

import pytest
from program import GPT2
from speech import BASE, TINY, speak_at_16k

DISTILLED = "distilbert/distilgpt2"
SLOW = pytest.mark.slow


def check_same_tokens(program, arguments, draft, keys):
    plain = program.result(*arguments, keys=keys)
    drafted = program.result(*arguments, "--draft", draft, keys=keys)
    assert drafted["output"] == plain["output"]
    report = drafted["speculation"]
    assert report["acceptance_rate"] > 0.3
    assert report["passes"] + report["accepted"] == len(plain["output"]["token_ids"])
    assert report["plain_decode_ms"] == pytest.approx(
        plain["phases"]["decode"]["time_ms"], rel=0.01
    )


@pytest.mark.parametrize(
    ("prompt", "weights"),
    [
        ("The three largest planets of the solar system are", "fp16"),
        pytest.param("def fibonacci(n):", "fp16", marks=SLOW),
        pytest.param("Hello, how are you today?", "int8", marks=SLOW),
    ],
)
def test_gpt2_drafted_by_distilgpt2(program, download, prompt, weights):
    keys = {"decode.max_new_tokens": 32, "model.weight_precision": weights}
    arguments = ["--model", download(GPT2), "--prompt", prompt]
    check_same_tokens(program, arguments, download(DISTILLED), keys)


@pytest.mark.parametrize(
    "speech", ["short", pytest.param("german", marks=SLOW), pytest.param("window", marks=SLOW)]
)
def test_whisper_base_drafted_by_tiny(program, download, tmp_path, speech):
    arguments = ["--model", download(BASE), "--audio", speak_at_16k(speech, tmp_path / "a.wav")]
    check_same_tokens(program, arguments, download(TINY), {})
