import json
import shutil
from pathlib import Path

from program_case import ProgramCase

STORED = Path(__file__).resolve().parent / "stored"


class StoredCase(ProgramCase):
    """Works on a copy of the stored files."""

    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(STORED, self.here, dirs_exist_ok=True)
        self.expected = json.loads((STORED / "expected.json").read_text())
