"""The manual's commands that need a downloaded model, or are long. tests/manual runs the others."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from pages import Command, Page, all_pages
from program import literature
from reader import Reader
from routes import Route, downloads, route_of
from speech import speak
from test_adapters import save_adapter
from transformers import AutoModelForCausalLM

QUICK = {"README.md", "docs/real-models.md"}


def commands_on(page: Page, route: Route) -> list[Command]:
    return [command for command in page.commands() if route_of(command) is route]


def write_adapter(path: Path) -> None:
    model = AutoModelForCausalLM.from_pretrained(path.parent / "smol")
    save_adapter(model, path, target_modules=["q_proj", "v_proj"])


# The files that the manual expects its reader to have.
OWN_FILES = {
    "talk.wav": lambda path: speak("short", path),
    "rede.wav": lambda path: speak("german", path),
    "text.txt": lambda path: path.write_text(literature()[:1000]),
    "pixels.npy": lambda path: np.save(path, np.ones((3, 224, 224), np.float32)),
    "smol-summaries": write_adapter,
}

MODEL_PAGES = [
    pytest.param(page, id=page.name, marks=[] if page.name in QUICK else pytest.mark.slow)
    for page in all_pages()
    if commands_on(page, Route.NEEDS_MODEL)
]
# One that several pages show runs once.
LONG_COMMANDS = {
    command.text.removeprefix("build/"): command
    for page in all_pages()
    for command in commands_on(page, Route.LONG)
}


@pytest.mark.parametrize("page", MODEL_PAGES)
def test_commands_with_a_model(
    build: Path, download: Callable[[str], Path], tmp_path: Path, page: Page
) -> None:
    reader = Reader(tmp_path, build)
    commands = commands_on(page, Route.NEEDS_MODEL)
    names = {word.partition("/")[0] for command in commands for word in command.text.split()}
    for folder, model in downloads().items():
        if folder in names:
            reader.link(folder, download(model))
    for name, write in OWN_FILES.items():
        if name in names:
            write(tmp_path / name)
    reader.follow(page, Route.NEEDS_MODEL)


@pytest.mark.slow
@pytest.mark.parametrize("text", LONG_COMMANDS)
def test_long_commands(build: Path, tmp_path: Path, text: str) -> None:
    Reader(tmp_path, build).run(LONG_COMMANDS[text])
