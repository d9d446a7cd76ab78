"""Says what checks each command of the manual."""

import re
from enum import Enum

from pages import Command, PageError, all_pages


class Route(Enum):
    QUICK = "test_commands.py runs it"
    NEEDS_MODEL = "tests/conformance/test_manual.py runs it, with the downloaded models"
    LONG = "tests/conformance/test_manual.py runs it, as a slow test"
    DOWNLOAD = "tests/conformance/test_manual.py fetches the same files into the shared cache"
    DEV = "it installs packages and builds, so test_references.py holds it against ./dev help"
    BUILD = "./dev package builds and installs the project and its examples in the same way"
    UNIT_TEST = "CTest runs that case, and test_references.py checks that it exists"


DOWNLOAD = re.compile(r"hf download (?P<model>\S+) --local-dir (?P<folder>\S+)")


def downloads() -> dict[str, str]:
    """The model that each folder holds, whichever page fetches it."""
    found = (DOWNLOAD.match(command.text) for page in all_pages() for command in page.commands())
    return {match["folder"]: match["model"] for match in found if match}


DOWNLOADED = "|".join(map(re.escape, downloads()))
PROGRAM = r"(build/)?vp_npu "
# The first pattern that matches the start of a command decides.
RULES = [
    (DOWNLOAD.pattern, Route.DOWNLOAD),
    (rf"({PROGRAM}|python3 tools/).*--model ({DOWNLOADED})(/| |$)", Route.NEEDS_MODEL),
    (rf"{PROGRAM}sweep phone ", Route.LONG),
    (rf"{PROGRAM}--workload llama\S* .*transport=at", Route.LONG),
    (PROGRAM, Route.QUICK),
    (r"build/tests/package/", Route.QUICK),
    (r"\./dev ", Route.DEV),
    (r"cmake |ctest ", Route.BUILD),
    (r'(\w+="[^"]*" )?build/tests/vp_npu_tests ', Route.UNIT_TEST),
]


def route_of(command: Command) -> Route:
    for pattern, route in RULES:
        if re.match(pattern, command.text):
            return route
    raise PageError(f"nothing checks this command; give it a rule in routes.py: {command.text}")
