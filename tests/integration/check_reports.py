"""Opens each kind of report in headless Chromium, and uses it.

usage: check_reports.py VP_NPU
"""

import html
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

MARKUP = "</script><img src=x onerror=alert(1)>&amp;<!--"
SEEN = """{
  headings: [...document.querySelectorAll('h2')].map(each => each.textContent),
  text: document.querySelector('main').textContent,
  markup: document.querySelector('main').innerHTML,
  images: document.images.length,
  overflows: document.documentElement.scrollWidth > innerWidth}"""
ZOOM = """(() => {
  const canvas = document.querySelector('canvas');
  const press = text => {
    [...document.querySelectorAll('button')].find(each => each.textContent === text).click();
    return canvas.toDataURL();
  };
  const pictures = [press('All'), press('Zoom in'), press('All')];
  canvas.dispatchEvent(new WheelEvent('wheel', {deltaY: -1, clientX: 600}));
  return [...pictures, canvas.toDataURL()];
})()"""
TIMELINE_LEGEND = "document.querySelector('canvas + div').textContent"
SORT = """[1, 2].map(() => {
  const buttons = [...document.querySelectorAll('th button')];
  buttons.find(each => each.textContent.startsWith('tokens_per_s')).click();
  return [...document.querySelectorAll('tbody tr')].map(row => Number(row.cells[0].textContent));
})"""


class Browser:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder = program, folder

    def run(self, *arguments: str) -> Any:
        command = [self.program, *arguments, "--json", "--log-level", "error"]
        return json.loads(subprocess.check_output(command, cwd=self.folder))

    def evaluate(self, page: str, expression: str) -> Any:
        """Checks what holds for every page, and gives what it shows and the expression's value."""
        source = (self.folder / page).read_text()
        assert not re.search(r"\b(src|href)=[\"']|url\(|@import", source), "it loads something"
        copy = self.folder / "copy.html"
        copy.write_text(
            f"{source}<script>addEventListener('load', () => document.body.textContent ="
            f" 'SEEN' + JSON.stringify([{SEEN}, {expression}]))</script>"
        )
        command = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]
        command += ["--disable-background-networking", "--enable-logging=stderr"]
        command += [f"--user-data-dir={self.folder / 'profile'}", "--window-size=1280,900"]
        done = subprocess.run(
            [*command, copy.as_uri()], capture_output=True, text=True, timeout=120
        )
        assert "CONSOLE" not in done.stderr, done.stderr
        seen, value = json.loads(html.unescape(re.findall(r">SEEN(.*)</body>", done.stdout)[0]))
        assert not re.search(r"NaN|undefined|Infinity|\[object", seen["markup"]), page
        assert seen["images"] == 0 and not seen["overflows"]
        return seen, value


def check_run(browser: Browser) -> None:
    result = browser.run(
        *("--workload", "tiny", "--out", "a", "--set", f"description={json.dumps(MARKUP)}"),
        *("--set", "constraints.latency_target_ms=1e-3", "--set", "hardware.cores=2"),
    )
    seen, (whole, closer, again, scrolled) = browser.evaluate("a/report.html", ZOOM)
    assert seen["headings"] == [
        *("Verdicts", "Output", "Where the time went", "Roofline", "Engine timeline"),
        *("Why each engine waited", "Latency per token", "Power", "Temperature"),
        *("Where the energy went", "DRAM map", "SRAM map", "Inputs"),
    ]
    assert MARKUP in seen["text"]
    assert result["constraints"]["latency_target_ms"]["remedy"] in seen["text"]
    assert f"{round(result['phases']['decode']['tokens_per_s']):,} tokens/s" in seen["text"]
    assert whole == again and len({whole, closer, scrolled}) == 3


def check_other_runs(browser: Browser) -> None:
    for arguments, text in [
        (["gemm"], "TOPS"),
        (["llama-3.2-1b", "--fast"], "Extrapolated from"),
        (["whisper-tiny", "--set", "decode.max_new_tokens=2"], "real time"),
        (["tiny", "--set", "decode.max_new_tokens=0"], "First token"),
    ]:
        browser.run("--workload", *arguments, "--out", "b")
        seen, legend = browser.evaluate("b/report.html", TIMELINE_LEGEND)
        assert text in seen["text"]
        assert "gemm0" in legend or "attention" in legend


def check_diff(browser: Browser) -> None:
    (browser.folder / "a").rename(browser.folder / "<img src=x>")
    browser.run("diff", "<img src=x>", "b")
    seen, _ = browser.evaluate("out/diff/diff.html", "0")
    assert seen["headings"] == ["Inputs that differ", "The run", "prefill", "decode"]
    assert "A: <img src=x>" in seen["text"]


def check_sweep(browser: Browser) -> None:
    axes = {"hardware.mac.rows": [16, 0, 4, 64], "description": [MARKUP]}
    base = {"workload": "tiny", "constraints.latency_target_ms": 0.016}
    (browser.folder / "s.json").write_text(json.dumps({"base": base, "axes": axes}))
    points = browser.run("sweep", "s.json")["points"]
    seen, (rising, falling) = browser.evaluate("out/s/report.html", SORT)
    order = sorted([0, 2, 3], key=lambda index: points[index]["metrics"]["tokens_per_s"])
    assert rising == [*order, 1] and falling == [*order[::-1], 1]
    assert seen["markup"].count("<circle") == 3
    assert MARKUP in seen["text"] and points[1]["reason"] in seen["text"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for check in (check_run, check_other_runs, check_diff, check_sweep):
            check(Browser(str(Path(sys.argv[1]).resolve()), Path(scratch)))
    print("reports: all is well")
