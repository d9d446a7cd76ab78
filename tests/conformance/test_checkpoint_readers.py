"""Settings and rows equal those of the model that transformers builds from the same files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import pytest
import torch
from checkpoint_tool import Tensors, assert_rows_equal, describe
from gguf_writer import write_gguf
from tiny_models import CASES, SHAPE, case_config, model_from, write_config
from transformers import AutoModelForCausalLM
from transformers_view import settings_of, tensors_of


def random_model(config: Path) -> Any:
    """Gains and biases are random too, so that no two tensors are alike."""
    model = model_from(config)
    torch.manual_seed(0)
    for parameter in model.parameters():
        parameter.data.normal_()
    return model


@pytest.mark.parametrize("model_type", sorted({case.split()[0] for case in CASES}))
def test_defaults(build: Path, tmp_path: Path, model_type: str) -> None:
    config = write_config(tmp_path / "bare", model_type, {})
    with torch.device("meta"):
        model = model_from(config)
    read = describe(build, config)
    assert read["settings"] == pytest.approx(settings_of(model))
    assert read["stop_tokens"] == [stop for stop in [model.config.eos_token_id] if stop is not None]


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("case", CASES)
def test_saved_folder(build: Path, tmp_path: Path, case: str, dtype: str) -> None:
    config = case_config(tmp_path, case)
    model = random_model(config).to(getattr(torch, dtype))
    model.save_pretrained(
        tmp_path / "saved", max_shard_size="50KB" if dtype == "float16" else "1GB"
    )
    read = describe(build, tmp_path / "saved")
    assert read["settings"] == pytest.approx(settings_of(model))
    assert len(read["notices"]) == ("longrope" in case)
    assert describe(build, config)["settings"] == read["settings"]
    assert_rows_equal(build, tmp_path / "saved", tensors_of(model))


def rounded(tensors: Tensors, matrix_type: str) -> Tensors:
    stored = gguf.GGMLQuantizationType[matrix_type]
    return {
        key: values
        if values.ndim == 1 or key[0] == "position_embedding"
        else gguf.dequantize(gguf.quantize(np.ascontiguousarray(values), stored), stored)
        for key, values in tensors.items()
    }


@pytest.mark.parametrize("matrix_type", ["F32", "Q4_0"])
@pytest.mark.parametrize("case", CASES)
def test_gguf(build: Path, tmp_path: Path, case: str, matrix_type: str) -> None:
    model = random_model(case_config(tmp_path, case))
    model.save_pretrained(tmp_path / "saved")
    path = write_gguf(tmp_path / "saved", tmp_path / "model.gguf", matrix_type)
    settings, tensors = settings_of(model), tensors_of(model)
    if "llama3" in case:
        settings = {key: value for key, value in settings.items() if "rope_scaling" not in key}
        settings["model.rope_scaling.type"] = "per_frequency"
        settings["model.rope_scaling.attention_factor"] = 1
        plain = 5e5 ** -np.linspace(0, 1, 8, endpoint=False)
        divisors = plain / model.model.rotary_emb.inv_freq.numpy()
        tensors["rope_divisors", 0] = divisors.astype(np.float32)
    read = describe(build, path)
    assert read["settings"] == pytest.approx(settings)
    assert len(read["notices"]) == ("longrope" in case)
    assert_rows_equal(build, path, rounded(tensors, matrix_type))


def test_multimodal_gemma3(build: Path, tmp_path: Path) -> None:
    vision = {**SHAPE, "intermediate_size": 8, "image_size": 16, "patch_size": 8}
    keys = {"text_config": CASES["gemma3_text"], "vision_config": vision, "mm_tokens_per_image": 4}
    model = random_model(write_config(tmp_path / "typed", "gemma3", keys))
    model.save_pretrained(tmp_path / "saved")
    text = AutoModelForCausalLM.from_config(model.config.text_config)
    text.model.load_state_dict(model.model.language_model.state_dict())
    read = describe(build, tmp_path / "saved")
    assert read["settings"] == pytest.approx(settings_of(text))
    assert ["only the text model" in notice for notice in read["notices"]] == [True]
    assert_rows_equal(build, tmp_path / "saved", tensors_of(text))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_published_model(build: Path, download: Callable[[str], Path], name: str) -> None:
    folder = download(name)
    model = AutoModelForCausalLM.from_pretrained(folder)
    assert describe(build, folder) == {
        "name": name.split("/")[1],
        "settings": pytest.approx(settings_of(model)),
        "stop_tokens": [model.generation_config.eos_token_id],
        "notices": [],
        "has_weights": True,
    }
    assert_rows_equal(build, folder, tensors_of(model))
