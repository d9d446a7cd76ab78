"""Whisper gives transformers' log-mel values, language and tokens."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from program import FP32, Program
from speech import BASE, RATE, TEXTS, TINY, WINDOW, Whisper, read_wav, speak, speak_at_16k
from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForConditionalGeneration

Download = Callable[[str], Path]
QUICK = {(TINY, "short", 1), (TINY, "german", 5)}
CASES = [
    pytest.param(*case, marks=[] if case in QUICK else pytest.mark.slow)
    for case in (
        (model, speech, beams)
        for model in (TINY, BASE)
        for speech in ("short", "german", "window")
        for beams in (1, 5)
    )
]
load = cache(Whisper)


@pytest.mark.parametrize(("model", "speech", "beams"), CASES)
def test_tokens(
    program: Program, download: Download, tmp_path: Path, model: str, speech: str, beams: int
) -> None:
    whisper = load(download(model))
    audio = speak_at_16k(speech, tmp_path / "speech.wav")
    arguments = ["--model", whisper.folder, "--audio", audio]
    dump = ["--dump", "log_mel"] if beams == 1 else []
    output = program.result(*arguments, *dump, keys=FP32 | {"decode.beam_size": beams})["output"]
    expected = whisper.generate(read_wav(audio), num_beams=beams)
    assert output["prompt_ids"] + output["token_ids"] == expected
    assert output["text"] == whisper.processor.decode(expected, skip_special_tokens=True)
    assert f"<|{output['language']}|>" == whisper.processor.decode(expected[1])
    if dump:
        ours = np.load(program.out / "dump" / "step0.log_mel.npy")
        assert np.abs(ours - whisper.log_mel(read_wav(audio))[0].numpy().T).max() < 1e-3


@pytest.mark.slow
def test_windows_and_translation(program: Program, download: Download, tmp_path: Path) -> None:
    whisper = load(download(TINY))
    files = [speak_at_16k(name, tmp_path / f"{name}.wav") for name in ("long", "german")]
    keys = FP32 | {"audio.task": "translate"}
    arguments = ["--model", whisper.folder, "--hardware", "xdna-phoenix"]
    result = program.result(*arguments, *(f"--audio={file}" for file in files), keys=keys)
    streams = result["output"]["sequences"]
    assert [len(stream["windows"]) for stream in streams] == [2, 1]
    for file, stream in zip(files, streams, strict=True):
        for index, window in enumerate(stream["windows"]):
            samples = read_wav(file)[index * WINDOW : (index + 1) * WINDOW]
            options = {"language": stream["language"]} if index > 0 else {}
            expected = whisper.generate(samples, task="translate", **options)
            assert stream["prompt_ids"] + window["token_ids"] == expected


@pytest.mark.slow
def test_a_subset_is_as_if_the_rest_were_suppressed(
    program: Program, download: Download, tmp_path: Path
) -> None:
    whisper = load(download(TINY))
    audio = speak_at_16k("technical", tmp_path / "speech.wav")
    keys = FP32 | {"decode.vocab_subset": 5000, "model.placement.lm_head": "host"}
    output = program.result("--model", whisper.folder, "--audio", audio, keys=keys)["output"]
    rest = set(range(5000, whisper.model.config.vocab_size))
    rest -= set(whisper.processor.tokenizer.all_special_ids)
    suppressed = sorted(rest | set(whisper.model.generation_config.suppress_tokens))
    expected = whisper.generate(read_wav(audio), suppress_tokens=suppressed)
    assert output["prompt_ids"] + output["token_ids"] == expected


def test_defaults_hear_what_was_said(program: Program, download: Download, tmp_path: Path) -> None:
    audio = speak("short", tmp_path / "speech.wav")
    output = program.result("--model", download(TINY), "--audio", audio)["output"]
    assert TEXTS["short"][1][:25].lower() in output["text"].lower()


def test_the_proportions_of_turbo(program: Program, tmp_path: Path) -> None:
    """128 mel bins and more encoder than decoder layers, with random weights and no languages."""
    torch.manual_seed(1)
    sizes = {"d_model": 64, "encoder_layers": 5, "decoder_layers": 2, "num_mel_bins": 128}
    shared = {"attention_heads": 4, "ffn_dim": 96}
    sizes |= {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in shared.items()}
    tokens = {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0, "decoder_start_token_id": 1}
    config = WhisperConfig(vocab_size=90, max_source_positions=50, init_std=0.2, **sizes, **tokens)
    model = WhisperForConditionalGeneration(config).eval()
    model.save_pretrained(tmp_path / "model")
    audio = speak_at_16k("short", tmp_path / "speech.wav")
    keys = FP32 | {"decode.max_new_tokens": 3, "decode.loop_mode": "fixed"}
    arguments = ["--model", tmp_path / "model", "--audio", audio, "--top-k", 90]
    output = program.result(*arguments, keys=keys)["output"]

    extractor = WhisperFeatureExtractor(feature_size=128, chunk_length=1)
    features = extractor(read_wav(audio), sampling_rate=RATE, return_tensors="pt").input_features
    ids = output["prompt_ids"] + output["windows"][0]["token_ids"]
    assert output["prompt_ids"] == [1]
    with torch.no_grad():
        logits = model(features, decoder_input_ids=torch.tensor([ids])).logits[0]
    for ours, theirs in zip(output["top_logits"], logits, strict=True):
        assert max(abs(entry["logit"] - theirs[entry["id"]]) for entry in ours) < 1e-3
