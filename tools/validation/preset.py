"""A hardware file, and the keys that it marks as fitted:

"vector.sustained_share": 0.2,  // fitted, 0.01 to 1.0: vector throughput
"""

import re
from dataclasses import dataclass
from pathlib import Path

from measurements import InputError

MOST_FITTED = 4
NUMBER = r"\d+(?:\.\d+)?"
MARK = re.compile(
    rf'"(?P<key>[\w.]+)":\s*(?P<value>{NUMBER}),?\s*'
    rf"// fitted, (?P<lowest>{NUMBER}) to (?P<highest>{NUMBER}): (?P<meaning>.*)"
)

Values = tuple[float, ...]  # in the order of the parameters


@dataclass(frozen=True)
class Parameter:
    key: str
    lowest: float
    highest: float
    is_whole: bool
    meaning: str

    def text(self, value: float) -> str:
        """Within the range, and in three digits."""
        rounded = value if value == self.highest else float(f"{value:.3g}")
        rounded = min(max(rounded, self.lowest), self.highest)
        return str(round(rounded)) if self.is_whole else f"{rounded:.6f}".rstrip("0").rstrip(".")


class Preset:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.stem
        self.text = path.read_text()
        marks = list(MARK.finditer(self.text))
        if not 0 < len(marks) <= MOST_FITTED or len(marks) != self.text.count("// fitted"):
            raise InputError(
                f"{path}: mark 1 to {MOST_FITTED} keys, each on a line such as\n"
                f"{(__doc__ or '').splitlines()[-1]}"
            )
        self.parameters = [
            Parameter(
                mark["key"],
                float(mark["lowest"]),
                float(mark["highest"]),
                "." not in mark["lowest"] + mark["highest"],
                mark["meaning"],
            )
            for mark in marks
        ]
        self.values: Values = tuple(float(mark["value"]) for mark in marks)
        for parameter, value in zip(self.parameters, self.values, strict=True):
            if not 0 < parameter.lowest <= value <= parameter.highest:
                raise InputError(f"{path}: {parameter.key} must lie in its range, above 0")

    def texts(self, values: Values) -> list[str]:
        return [each.text(value) for each, value in zip(self.parameters, values, strict=True)]

    def rounded(self, values: Values) -> Values:
        return tuple(map(float, self.texts(values)))

    def settings(self, values: Values) -> list[str]:
        pairs = zip(self.parameters, self.texts(values), strict=True)
        return [f"hardware.{parameter.key}={text}" for parameter, text in pairs]

    def write(self, values: Values) -> None:
        texts = iter(self.texts(values))

        def replaced(mark: re.Match[str]) -> str:
            before = self.text[mark.start() : mark.start("value")]
            return before + next(texts) + self.text[mark.end("value") : mark.end()]

        self.path.write_text(MARK.sub(replaced, self.text))
