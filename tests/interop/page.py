"""Drives a flame graph in headless Chromium, through what a person sees and presses."""

import importlib
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import peers

PLAYWRIGHT = "playwright==1.66.1"
ROW_HEIGHT = 17


@contextmanager
def chromium() -> Iterator[Any]:
    def install(directory: Path) -> None:
        peers.run(sys.executable, "-m", "pip", "install", "--quiet", "--target", directory, PLAYWRIGHT)

    executable = shutil.which("chromium")
    assert executable, "chromium is not on PATH"
    sys.path.insert(0, str(peers.installed("playwright", PLAYWRIGHT + sys.version, install)))
    with importlib.import_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])
