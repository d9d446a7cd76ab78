"""Follows a page as its reader does: saves its files, and types its commands into a shell."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from pages import ROOT, Command, ExampleFile, Page
from routes import Route, route_of


@dataclass(frozen=True)
class Reader:
    """Works in an empty folder, which stands in for the project's root."""

    folder: Path
    build: Path

    def __post_init__(self) -> None:
        self.link("build", self.build)
        self.link("tools", ROOT / "tools")

    def link(self, name: str, target: Path) -> None:
        (self.folder / name).symlink_to(target.resolve())

    def save(self, file: ExampleFile) -> None:
        path = self.folder / file.name
        if path.parent.is_symlink():
            # The page quotes a file of a folder that was built, so the two must agree.
            quoted, built = ("".join(text.split()) for text in (file.content, path.read_text()))
            assert quoted.strip("{}") in built, f"{file.name} differs from {path.resolve()}"
            return
        path.parent.mkdir(exist_ok=True)
        path.write_text(file.content)

    def run(self, command: Command) -> None:
        programs = [self.folder / "build", Path(sys.executable).parent, os.environ["PATH"]]
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command.text],
            cwd=self.folder,
            env=os.environ | {"PATH": os.pathsep.join(map(str, programs))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        assert done.returncode == command.status, (
            f"{command.text}\nexited with {done.returncode}, not {command.status}:\n"
            f"{done.stdout[-2000:]}{done.stderr[-2000:]}"
        )

    def follow(self, page: Page, route: Route) -> None:
        for step in page.steps():
            if isinstance(step, ExampleFile):
                self.save(step)
            elif route_of(step) is route:
                self.run(step)
