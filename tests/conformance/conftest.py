"""Tests of vp_npu against independent implementations. `./dev conformance` runs them."""

import os
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download
from program import Program

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("VP_NPU_BUILD", ROOT / "build"))


@pytest.fixture
def program(build, tmp_path):
    return Program(build / "vp_npu", tmp_path / "out")


@pytest.fixture(scope="session")
def download():
    """Gives the folder of a model on the Hugging Face hub."""

    def folder(name, weights=True):
        patterns = ["*.json", "merges.txt", *(["model.safetensors"] if weights else [])]
        return Path(snapshot_download(name, allow_patterns=patterns, ignore_patterns=["*/*"]))

    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A test that did not run has shown nothing."""
    report = yield
    if report.skipped:
        report.outcome = "failed"
    return report
