"""Checks that includes point one way, and that SystemC stays out of the compiler's side.

usage: check_includes.py FILE...   (paths from the project's root)
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SHARED = {"models/arch", "models/numerics", "models/dram/timing", "firmware"}

# What each layer may include besides itself and the entry headers that it implements.
MAY_INCLUDE = {
    "firmware": set(),
    "models/arch": SHARED,
    "models/numerics": SHARED,
    "models/dram/timing": SHARED,
    "compiler": SHARED,
    "models": SHARED | {"SystemC"},
    "traces": SHARED | {"SystemC", "models"},
    "platform": SHARED | {"SystemC", "models", "traces", "compiler"},
    "include": SHARED | {"SystemC", "models", "traces", "compiler", "platform"},
    "tests": SHARED | {"SystemC", "models", "traces", "compiler", "platform"},
}

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
TYPE = re.compile(r"^(?:struct|class|enum class) (\w+)(?: final)?(?: :[^;\n]*)? \{", re.MULTILINE)
NAMESPACE = re.compile(r"^namespace (\S+) \{", re.MULTILINE)
SYSTEMC_HEADER = re.compile(r"(systemc|tlm)(\.h)?$|(sysc|tlm_core|tlm_utils)/")


def layer_of(path: str) -> str | None:
    if SYSTEMC_HEADER.match(path):
        return "SystemC"
    return max((name for name in MAY_INCLUDE if path.startswith(f"{name}/")), key=len, default=None)


def violations(file: str, text: str) -> Iterator[str]:
    layer = layer_of(file)
    if layer is None:
        yield f"{file}: its folder has no row in the table of layers"
        return
    for number, line in enumerate(text.splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        header = match[1]
        if header.startswith("."):
            header = posixpath.normpath(posixpath.join(posixpath.dirname(file), header))
        target = layer_of(header)
        if target not in {None, layer, "include", *MAY_INCLUDE[layer]}:
            yield f"{file}:{number}: {layer} may not include {target} ({header})"


def twice_defined(files: list[str]) -> Iterator[str]:
    """The linker would silently merge the inline functions of two types with one name."""
    homes: dict[tuple[str, str], str] = {}
    for file in files:
        if not file.endswith(".hpp") or file.startswith(("tests/", "platform/examples/")):
            continue
        text = Path(file).read_text()
        namespace = match[1] if (match := NAMESPACE.search(text)) else ""
        for name in TYPE.findall(text):
            if (home := homes.setdefault((namespace, name), file)) != file:
                yield f"{file}: {home} defines {name} too"


def main(files: list[str]) -> int:
    found = [problem for file in files for problem in violations(file, Path(file).read_text())]
    found += twice_defined(files)
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
