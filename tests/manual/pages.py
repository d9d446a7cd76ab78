"""Reads README.md and docs/: their commands, example files, links and anchors."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

BLOCK = re.compile(r"^( *)```(?P<language>\w*)\n(?P<body>.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"""(?P<text>(?:"[^"]*"|'[^']*'|[^"'#])*)(?:#(?P<comment>.*))?""")
FILE_NAME = re.compile(r"`([\w./-]+\.\w+)`:\s*\Z")
FILE_LANGUAGES = {"json", "csv", "asm"}
# A program's output, formulas, and excerpts of what platform/examples and the clients compile.
ILLUSTRATIONS = {"text", "c", "cpp", "cmake"}


class PageError(ValueError):
    """The page shows something in a way that cannot be checked."""


@dataclass(frozen=True)
class Command:
    text: str
    status: int = 0


@dataclass(frozen=True)
class ExampleFile:
    name: str
    content: str


Step = Command | ExampleFile


def commands_in(block: str) -> Iterator[Command]:
    for line in re.sub(r"\s*\\\n\s*", " ", block).splitlines():
        parts = COMMAND.fullmatch(line)
        if not parts:
            raise PageError(f"a quote is never closed: {line}")
        if re.search(r"&&|\|\||;", re.sub(r""""[^"]*"|'[^']*'""", "", parts["text"])):
            raise PageError(f"give each command a line of its own: {line}")
        status = re.search(r"exits with (\d+)", parts["comment"] or "")
        if text := parts["text"].strip():
            yield Command(text, int(status[1]) if status else 0)


@dataclass(frozen=True)
class Page:
    path: Path
    text: str

    @property
    def name(self) -> str:
        return str(self.path.relative_to(ROOT))

    @property
    def prose(self) -> str:
        return BLOCK.sub("", self.text)

    def steps(self) -> Iterator[Step]:
        """What a reader saves and types, in order."""
        if "```" in self.prose:
            raise PageError(f"{self.name}: a block is never closed")
        for block in BLOCK.finditer(self.text):
            language, body = block["language"], textwrap.dedent(block["body"])
            if language == "sh":
                yield from commands_in(body)
            elif language in FILE_LANGUAGES:
                name = FILE_NAME.search(self.text, 0, block.start())
                if not name:
                    raise PageError(f"{self.name}: name this file in the sentence before:\n{body}")
                yield ExampleFile(name[1], body)
            elif language not in ILLUSTRATIONS:
                raise PageError(f"{self.name}: give this block a known language:\n{body}")

    def commands(self) -> list[Command]:
        return [step for step in self.steps() if isinstance(step, Command)]

    def code_spans(self) -> list[str]:
        return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose)]

    def links(self) -> list[str]:
        """Those within the project, images included."""
        targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose))
        return [target for target in targets if "://" not in target]

    def anchors(self) -> set[str]:
        """As GitHub derives them from the headings."""
        headings = re.findall(r"^#+ (.*)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


def read_page(path: Path) -> Page:
    return Page(path, path.read_text(encoding="utf-8"))


def all_pages() -> list[Page]:
    return [read_page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]]
