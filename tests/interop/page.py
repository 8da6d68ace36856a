"""Drives a flame graph in headless Chromium, through what a person sees and presses."""

import importlib
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import peers

PLAYWRIGHT = "playwright==1.66.1"
ROW_HEIGHT = 16


@contextmanager
def chromium() -> Iterator[Any]:
    def install(directory: Path) -> None:
        peers.run(sys.executable, "-m", "pip", "install", "--quiet", "--target", directory, PLAYWRIGHT)

    executable = shutil.which("chromium")
    assert executable, "chromium is not on PATH"
    sys.path.insert(0, str(peers.installed("playwright", PLAYWRIGHT + sys.version, install)))
    with importlib.import_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])


def exact(text: str) -> list[Decimal]:
    """The exact amounts in a text such as "12.5% · 1.2 s (1,200,000,000 nanoseconds), 120 samples"."""
    numbers = re.findall(r"(-?[\d,.]+) (?:nanoseconds|bytes|samples?|contentions)\b", text)
    return [Decimal(number.replace(",", "")) for number in numbers]


class FlameGraph:
    def __init__(self, browser: Any, path: Path, fragment: str = "", **context: Any) -> None:
        self.tab = browser.new_page(**{"viewport": {"width": 1400, "height": 900}, **context})
        self.problems: list[str] = []
        self.tab.on("console", lambda message: self.problems.append(message.text))
        self.tab.on("pageerror", lambda error: self.problems.append(str(error)))
        self.tab.on("dialog", lambda dialog: (self.problems.append(dialog.message), dialog.dismiss()))
        self.tab.on("request", lambda request: request.is_navigation_request() or self.problems.append(request.url))
        self.tab.goto(path.as_uri() + fragment)
        self.tab.wait_for_selector("#path button")

    def text(self, selector: str) -> str:
        return str(self.tab.text_content(selector))

    def press(self, label: str) -> None:
        self.tab.click(f"button:text-is('{label}')")

    def total(self) -> Decimal:
        return exact(self.text("#total"))[0]

    def path(self) -> list[str]:
        return list(self.tab.eval_on_selector_all("#path button", "all => all.map(button => button.title)"))

    def place(self, share: float, level: int) -> tuple[float, float]:
        """Where a frame is while the graph is not scrolled: `share` of the way across, `level` rows from the root."""
        area = self.tab.locator("#graph").bounding_box()
        distance = (level + 0.5) * ROW_HEIGHT
        icicle = self.tab.get_attribute("#icicle", "aria-pressed") == "true"
        return area["x"] + share * (area["width"] - 4), area["y"] + (distance if icicle else area["height"] - distance)

    def tooltip(self) -> dict[str, str]:
        assert self.tab.is_visible("#tooltip")
        name, *rest = self.tab.locator("#tooltip :is(strong, dt, dd)").all_text_contents()
        return {"name": name, **dict(zip(rest[::2], rest[1::2], strict=True))}

    def hover(self, share: float, level: int) -> dict[str, str]:
        self.tab.mouse.move(*self.place(share, level))
        return self.tooltip()

    def colour(self, share: float, level: int) -> tuple[int, ...]:
        read = """([x, y]) => {
            const graph = document.getElementById("graph"), area = graph.getBoundingClientRect();
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(graph, -Math.floor(x - area.x), -Math.floor(y - area.y));
            return [...copy.getImageData(0, 0, 1, 1).data];
        }"""
        return tuple(self.tab.evaluate(read, list(self.place(share, level))))

    def rows(self, table: str = "functions") -> dict[str, list[Decimal]]:
        """By function, the exact amounts of its cells."""
        titles = "rows => rows.map(row => [...row.cells].map(cell => cell.title))"
        rows = self.tab.eval_on_selector_all(f"#{table} tr", titles)
        return {name: exact(" ".join(cells)) for name, *cells in rows}
