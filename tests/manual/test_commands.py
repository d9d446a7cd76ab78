"""Runs the manual's quick commands, page by page. routes.py says what checks the others."""

import os
import re
from pathlib import Path

from pages import ROOT, Command, ExampleFile, Page, PageError, all_pages
from program_case import ProgramCase
from reader import Reader
from routes import Route, route_of

BUILD = Path(os.environ["VP_NPU_BUILD"])
# The tests' builds of the examples stand in for those that a page makes.
EXAMPLE_BUILDS = {"plugin": "tests/plugins/bit_serial", "verilator": "tests/plugins/verilator"}
# CMake leaves these examples out where their tools are missing. ./dev installs the tools.
OPTIONAL = {"rtl/": "tests/plugins/verilator", "riscv_soc": "tests/package/riscv"}
# What the reader's own runtime has dumped, with its bytes.
RAW_FILES = {"phone/Result_1/past_key_0.raw": 1024 * 32, "phone/Result_1/mask.raw": 1024 * 2}


def page_of(text: str) -> Page:
    return Page(ROOT / "example.md", text)


class Commands(ProgramCase):
    def reader_for(self, page: Page) -> Reader:
        folder = self.here / page.name.replace("/", "_")
        folder.mkdir()
        reader = Reader(folder, BUILD)
        for example, name in re.findall(r"cmake -S platform/examples/(\w+) -B (\w+)", page.text):
            reader.link(name, BUILD / EXAMPLE_BUILDS[example])
        for name, size in RAW_FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(bytes(size))
        return reader

    def skip_unless_built(self, command: Command) -> None:
        for word, example in OPTIONAL.items():
            if word in command.text and not (BUILD / example).exists():
                self.skipTest(f"{example} was not built")

    def test_each_page(self) -> None:
        for page in all_pages():
            reader = self.reader_for(page)
            for step in page.steps():
                with self.subTest(page.name):
                    if isinstance(step, ExampleFile):
                        reader.save(step)
                    elif route_of(step) is Route.QUICK:
                        self.skip_unless_built(step)
                        reader.run(step)

    def test_a_later_command_reads_each_example_file(self) -> None:
        for page in all_pages():
            steps = list(page.steps())
            for at, file in enumerate(steps):
                if not isinstance(file, ExampleFile):
                    continue
                later = [step.text for step in steps[at:] if isinstance(step, Command)]
                words = set(" ".join(later).split())
                with self.subTest(page.name, file=file.name):
                    self.assertTrue({file.name, str(Path(file.name).parent)} & words)

    def test_a_wrong_status_or_example_is_noticed(self) -> None:
        reader = self.reader_for(page_of(""))
        for text in [
            "```sh\nvp_npu --workload absent\n```",
            "```sh\nvp_npu list   # exits with 2\n```",
            '`w.json`:\n```json\n{"modle": {}}\n```\n```sh\nvp_npu --workload w.json\n```',
        ]:
            with self.subTest(text), self.assertRaisesRegex(AssertionError, "exited with"):
                reader.follow(page_of(text), Route.QUICK)

    def test_nothing_is_passed_over(self) -> None:
        for text in [
            "```sh\nmake all\n```",
            "```sh\n./dev build && vp_npu list\n```",
            "```\nvp_npu list\n```",
            "```sh\nvp_npu list\n",
            "A file without a name:\n```json\n{}\n```",
        ]:
            with self.subTest(text), self.assertRaises(PageError):
                [route_of(command) for command in page_of(text).commands()]
