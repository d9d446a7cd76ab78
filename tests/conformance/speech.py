"""Speech from espeak-ng, and what transformers makes of it."""

import subprocess
import wave
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

TINY = "openai/whisper-tiny"
BASE = "openai/whisper-base"
RATE = 16000
WINDOW = 30 * RATE

# The voice, and what it says.
TEXTS = {
    "short": ("en-us", "The quick brown fox jumps over the lazy dog, and then it runs home."),
    "german": ("de", "Guten Morgen. Heute ist das Wetter schön, und wir gehen in den Park."),
    "window": (
        "en-us",
        "The train left the station early in the morning, and the children watched the fields "
        "go by. Their mother read a book about the history of the city. After two hours they "
        "came to a small town near the sea, where their grandfather was waiting with his old "
        "car. He asked them about school and about their friends. In the afternoon they all "
        "walked down to the water, and the youngest one found a beautiful white stone.",
    ),
    "technical": (
        "en-us",
        "The compiler schedules every transfer before the simulation begins. Engineers measure "
        "latency, bandwidth and temperature, and compare their predictions with the "
        "manufacturer's specification. Yesterday's experiment revealed a surprising bottleneck.",
    ),
}
TEXTS["long"] = ("en-us", TEXTS["window"][1] + " " + TEXTS["technical"][1])


def speak(name: str, path: Path) -> Path:
    """Writes espeak-ng's own file, at 22050 Hz."""
    voice, text = TEXTS[name]
    subprocess.run(["espeak-ng", "-v", voice, "-s", "160", "-w", str(path), text], check=True)
    return path


def read_wav(path: Path) -> Any:
    with wave.open(str(path)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768


def speak_at_16k(name: str, path: Path) -> Path:
    """Resamples by the Fourier transform, so that both sides read the same samples."""
    samples = read_wav(speak(name, path))
    count = len(samples) * RATE // 22050
    samples = np.fft.irfft(np.fft.rfft(samples)[: count // 2 + 1], count) * count / len(samples)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.round(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return path


class Whisper:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.processor = WhisperProcessor.from_pretrained(folder)
        self.model = WhisperForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)

    def log_mel(self, samples: Any) -> Any:
        return self.processor(samples, sampling_rate=RATE, return_tensors="pt").input_features

    def generate(self, samples: Any, **options: Any) -> list[int]:
        """One window's prompt and its tokens, with the end of text."""
        output = self.model.generate(self.log_mel(samples), return_dict_in_generate=True, **options)
        return [int(token) for token in output.sequences[0]]


def word_errors(reference: str, heard: str) -> tuple[int, int]:
    """The edit distance in words, without case and punctuation, and the reference's words."""

    def words(text: str) -> list[str]:
        return "".join(c if c.isalnum() or c == "'" else " " for c in text.lower()).split()

    expected = words(reference)
    row = list(range(len(expected) + 1))
    for word in words(heard):
        above, row = row, [row[0] + 1]
        for at, other in enumerate(expected):
            row.append(min(above[at + 1] + 1, row[at] + 1, above[at] + (word != other)))
    return row[-1], len(expected)
