"""Reaches vp_npu's tokenizer through tools/tokenize_lines.cpp."""

import json
import subprocess


def ask(build, path, requests):
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    command = [build / "tests" / "tokenize_lines", path]
    done = subprocess.run(command, input=lines.encode(), capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return [json.loads(line) for line in done.stdout.splitlines()]


def save(build, path, folder):
    folder.mkdir()
    (text,) = ask(build, path, [{"save": True}])
    (folder / "tokenizer.json").write_text(text, encoding="utf-8")
    return folder / "tokenizer.json"
