"""The second suite: other tools read what we write, and we read what they write. Nothing here skips."""

import os
from pathlib import Path

import peers
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def prof_convert():
    """The command under test: $PROF_CONVERT, or the one in build/."""
    path = Path(os.environ.get("PROF_CONVERT", ROOT / "build/converters/prof-convert")).resolve()
    assert path.is_file(), f"{path} does not exist: build it, or set PROF_CONVERT"
    return path


@pytest.fixture(scope="session")
def pprof():
    return peers.pprof()


@pytest.fixture(scope="session")
def jfrconv():
    return peers.jfrconv()


@pytest.fixture(scope="session")
def jmc_classpath():
    return peers.maven_classpath(peers.JMC)
