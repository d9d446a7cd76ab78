"""What the manual links to or names is there, and so is what the sources cite of the manual."""

import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from pages import ROOT, Page, all_pages, read_page
from program_case import ProgramCase
from routes import Route, route_of

SOURCE_FOLDERS = [
    "compiler",
    "firmware",
    "include",
    "models",
    "platform",
    "tests",
    "tools",
    "traces",
]


def target_of(page: Page, link: str) -> Path:
    file = link.partition("#")[0]
    return (page.path.parent / file).resolve() if file else page.path


def sources() -> Iterator[str]:
    for folder in SOURCE_FOLDERS:
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in {".c", ".h", ".cpp", ".hpp", ".py"}:
                yield path.read_text(encoding="utf-8")


def named_commands(program: str) -> Iterator[tuple[str, list[str]]]:
    """The page and the arguments of each, from blocks and from sentences."""
    for page in all_pages():
        for text in [*(command.text for command in page.commands()), *page.code_spans()]:
            if text.startswith(f"{program} "):
                yield page.name, text.split()[1:]


class Links(ProgramCase):
    def test_each_link_and_anchor_resolves(self) -> None:
        for page in all_pages():
            for link in page.links():
                with self.subTest(page.name, link=link):
                    target = target_of(page, link)
                    self.assertTrue(target.exists())
                    if anchor := link.partition("#")[2]:
                        self.assertIn(anchor, read_page(target).anchors())

    def test_the_index_has_every_page_and_the_readme_its_chapters_in_order(self) -> None:
        def listed(page: Page) -> list[Path]:
            table = Page(page.path, page.text.partition("| chapter |")[2])
            return [target_of(page, link) for link in table.links()]

        readme, index = read_page(ROOT / "README.md"), read_page(ROOT / "docs/README.md")
        others = [page.path for page in all_pages() if page not in (readme, index)]
        self.assertCountEqual(listed(index), others)
        chapters = [path for path in listed(index) if path.parent == index.path.parent]
        self.assertEqual(listed(readme), chapters)

    def test_the_pages_that_the_sources_cite_exist(self) -> None:
        cited = {name for text in sources() for name in re.findall(r"docs/[\w/-]+\.md", text)}
        self.assertTrue(cited)
        self.assertEqual({name for name in cited if not (ROOT / name).exists()}, set())


class NamedCommands(ProgramCase):
    def test_the_programs_help_has_each_subcommand_and_option(self) -> None:
        known = re.findall(r"^  (\S+)", self.succeed("--help"), re.MULTILINE)
        for page, (first, *rest) in named_commands("vp_npu"):
            options = [word.partition("=")[0] for word in rest if word.startswith("--")]
            for word in [first, *options]:
                with self.subTest(page, word=word):
                    self.assertIn(word, known)

    def test_the_help_of_dev_has_each_command_and_its_choices(self) -> None:
        usage = self.attempt([str(ROOT / "dev"), "help"], check=True).stdout
        synopses = dict(re.findall(r"^  (\w+)((?: \S+)*)", usage, re.MULTILINE))
        for page, (verb, *arguments) in named_commands("./dev"):
            with self.subTest(page, command=verb, arguments=arguments):
                self.assertIn(verb, synopses)
                # A word in capitals stands for anything, and ARGS for any options too.
                known = re.findall(r"[\w-]+", synopses[verb])
                takes_values = any(word.isupper() for word in known)
                for word in re.findall(r"[\w./-]+", " ".join(arguments)):
                    is_free = "ARGS" in known if word.startswith("-") else takes_values
                    self.assertTrue(is_free or word in known, word)

    def test_each_named_unit_test_exists(self) -> None:
        cases = [name for text in sources() for name in re.findall(r'TEST_CASE\(\s*"(.*?)"', text)]
        for page in all_pages():
            for command in page.commands():
                if route_of(command) is Route.UNIT_TEST:
                    pattern = shlex.split(command.text)[-1]
                    with self.subTest(page.name, pattern=pattern):
                        self.assertTrue(any(fnmatchcase(name, pattern) for name in cases))
