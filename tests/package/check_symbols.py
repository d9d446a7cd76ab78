"""Fails if a library takes over the simulation, or has mutable global state.

usage: check_symbols.py SOURCE_ROOT PLANTED_LIBRARY LIBRARY...

A symbol table cannot tell a constant that is initialised at run time from a variable, so each
writable object's declaration is looked up in the sources.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

FORBIDDEN_CALLS = re.compile(
    r"\b(sc_stop|sc_start|sc_pause|sc_elab_and_sim|sc_set_time_resolution|sc_set_default_time_unit"
    r"|sc_set_stop_mode|sc_report_handler::(set_|stop_after|suppress|force)\w*)\("
)
# Setting the quantum is inline, and leaves the same symbol as reading it.
SETS_QUANTUM = re.compile(r"set_global_quantum|tlm_global_quantum::instance\(\)\s*\.set\b")
SYMBOL = re.compile(
    r"[0-9a-f]+ (?P<flags>.{7}) (?P<section>\S+)\t[0-9a-f]+ (\.hidden )?(?P<name>.*)"
)
WRITABLE = re.compile(r"\.(t?bss|tdata|data(?!\.rel\.ro))")
# What the headers of other libraries put into every object file.
FOREIGN = re.compile(
    r"(guard variable for |DW\.ref\.|__tls_guard"
    r"|(std|sc_core|sc_dt|tlm|tlm_utils|boost|fmt|nlohmann|hwy)::)"
)
LIBRARY_FOLDERS = [
    "firmware",
    "models",
    "compiler",
    "traces",
    "platform/runtime",
    "platform/tensors",
]
PLANTED = {
    "defines sc_main",
    "calls sc_stop",
    "calls sc_set_time_resolution",
    "calls sc_report_handler::set_handler",
    "sets the quantum",
    "has the mutable global counter",
    "has the mutable global per_thread",
    "has the mutable global pointer_to_const",
    "has the mutable global remembered",
    "has the static sc_time period",
}


def declared_types(name: str, text: str) -> list[str]:
    """Of the declarations with static storage: marked so, or not indented."""
    start = r"^(?:[ \t]*(?:static|thread_local)\b|(?=\w))"
    return re.findall(rf"{start}([^;=(){{}}\n]*)(?<!:)\b{name}\b\s*[;=({{\[]", text, re.MULTILINE)


def is_constant(declared: str) -> bool:
    outermost = re.sub(r"<.*>", "", declared).rpartition("*")[2]
    return re.search(r"\bconst(expr)?\b", outermost) is not None


def judge_object(name: str, text: str) -> Iterator[str]:
    types = declared_types(name, text)
    if not types or not all(map(is_constant, types)):
        yield f"has the mutable global {name}"
    elif any("sc_time" in declared for declared in types):
        yield f"has the static sc_time {name}"


def sources_of(unit: str, library: str, sources: list[Path]) -> list[Path]:
    """A unit that joins sources lies in the build folder, above the library."""
    for folder in Path(library).parents:
        if (joined := folder / "joined" / unit).exists():
            included = joined.read_text()
            return [path for path in sources if f'{path.parent.name}/{path.name}"' in included]
    return [path for path in sources if path.name == unit]


def findings(library: str, sources: list[Path]) -> Iterator[tuple[str, str]]:
    table = subprocess.run(["objdump", "-tC", library], check=True, capture_output=True, text=True)
    headers = "".join(path.read_text() for path in sources if path.suffix in {".h", ".hpp"})
    unit, text = "", ""
    for line in table.stdout.splitlines():
        if "file format" in line:
            unit = line.partition(".o:")[0]
            text = "".join(path.read_text() for path in sources_of(unit, library, sources))
            if SETS_QUANTUM.search(text + headers):
                yield unit, "sets the quantum"
        if not (symbol := SYMBOL.match(line)):
            continue
        name = symbol["name"].strip()
        is_writable_object = WRITABLE.match(symbol["section"]) and "d" not in symbol["flags"]
        if symbol["section"] == "*UND*":
            if call := FORBIDDEN_CALLS.search(name):
                yield unit, f"calls {call[1]}"
        elif name in {"sc_main", "main"}:
            yield unit, f"defines {name}"
        elif is_writable_object and not FOREIGN.match(name):
            short = re.sub(r"\[abi:\w+\]|\.\d+$", "", name).rpartition("::")[2]
            own = text if declared_types(short, text) else headers
            yield from ((unit, problem) for problem in judge_object(short, own))


def main(root: Path, planted: str, libraries: list[str]) -> int:
    caught = {problem for _, problem in findings(planted, [root / "tests/package/planted.cpp"])}
    problems = [f"wrong about planted.cpp: {problem}" for problem in sorted(caught ^ PLANTED)]
    sources = [path for folder in LIBRARY_FOLDERS for path in (root / folder).rglob("*.[ch]*")]
    for library in libraries:
        problems += [f"{unit} {problem}" for unit, problem in findings(library, sources)]
    print("\n".join(problems))
    return 1 if problems or not libraries else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
