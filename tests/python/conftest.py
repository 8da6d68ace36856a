"""Tests the installed package, and holds it to the command that came with it."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def recording():
    return ROOT / "examples/recording.jfr"


@pytest.fixture
def command():
    """Runs prof-convert, and returns its output."""
    path = shutil.which("prof-convert")
    assert path, "the package puts prof-convert on the PATH"
    return lambda *arguments: subprocess.run([path, "-q", *arguments], check=True, stdout=subprocess.PIPE).stdout
