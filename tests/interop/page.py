"""Drives a flame graph in a browser, through what a person sees and presses."""

import base64
import gzip
import json
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

from browsers import Browser

ROW_HEIGHT = 16
TIMELINE_GUTTER = 92
KEYS = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "End": "\ue010"}
KEYS |= {"Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}

# Put before the page's own script. It notes what should never happen, and what the page would save or draw.
WATCHER = """<script>
var problems = [], drawn = [], saved;
addEventListener("error", (event) => problems.push(event.message));
addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
alert = (text) => problems.push(text);
HTMLAnchorElement.prototype.click = function () { saved = this.href; };
const fillText = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (...all) { drawn.push(all[0]); fillText.apply(this, all); };
</script>"""
HELPERS = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
DRAWN = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
OPENED = """new Promise(function check(resolve) {
    const failed = window.problems?.length || $("#loading")?.textContent.includes("cannot be read");
    if (failed || $("#path button")) resolve($("#loading")?.textContent ?? null);
    else setTimeout(check, 5, resolve);
})"""


def exact(text: str) -> list[Decimal]:
    """The exact amounts in a text such as "12.5% · 1.2 s (1,200,000,000 nanoseconds), 120 samples"."""
    numbers = re.findall(r"(-?[\d,.]+) (?:nanoseconds|bytes?|samples?|contentions?)\b", text)
    return [Decimal(number.replace(",", "")) for number in numbers]


def unpacked(path: Path) -> bytes:
    """All the data that a page holds."""
    packed = path.read_text().partition('id="data">')[2].partition("<")[0]
    return gzip.decompress(base64.b64decode(packed + "=="))


class FlameGraph:
    """The page is in a frame, since no browser's window can be as narrow as a phone."""

    def __init__(self, browser: Browser, path: Path, fragment: str = "", size: tuple[int, int] = (1400, 900)) -> None:
        self.browser = browser
        watched, outer = path.with_suffix(".watched.html"), path.with_suffix(".outer.html")
        watched.write_text(path.read_text().replace("<title>", WATCHER + "<title>", 1))
        style = f"position: absolute; inset: 0; border: 0; width: {size[0]}px; height: {size[1]}px"
        outer.write_text(f'<!DOCTYPE html><iframe style="{style}" src="{watched.name}{fragment}"></iframe>')
        browser("Navigate", {"url": outer.as_uri()})
        browser("SwitchToFrame", {"id": 0})
        assert (self.run(OPENED), self.run("problems")) == (None, [])
        self.run(f"(focus(), {DRAWN})")

    def run(self, expression: str, *values: Any) -> Any:
        """Evaluates JavaScript, in which the values are `a`, `b` and `c`."""
        script = f"{HELPERS} const [a, b, c] = arguments; return Promise.resolve({expression}).then(JSON.stringify);"
        return json.loads(self.browser("ExecuteScript", {"script": script, "args": values}) or "null")

    def wait_for(self, condition: str) -> None:
        """The browser ends a script, with an error, if it waits for too long."""
        self.run(f"new Promise(function check(resolve) {{ {condition} ? resolve() : setTimeout(check, 10, resolve) }})")

    def text(self, selector: str) -> str:
        return str(self.run("$(a).textContent", selector))

    def texts(self, selector: str) -> list[str]:
        return list(self.run("$$(a).map((node) => node.textContent)", selector))

    def attribute(self, selector: str, name: str) -> str:
        return str(self.run("$(a).getAttribute(b)", selector, name))

    def area(self, selector: str) -> dict[str, float]:
        return dict(self.run("$(a).getBoundingClientRect()", selector))

    def is_in_sight(self, selector: str) -> bool:
        """Whether it is in the window, with nothing over its top or its bottom."""
        covers = """[c.top + 2, c.bottom - 2].every((y) => $(a).contains(document.elementFromPoint(c.x + 9, y)))"""
        return bool(self.run(covers, selector, None, self.area(selector)))

    def mouse(self, *steps: tuple[float, float] | str) -> None:
        """Each step is a place to move to, "Down" or "Up"."""
        actions = [
            {"type": f"pointer{step}", "button": 0}
            if isinstance(step, str)
            else {"type": "pointerMove", "x": int(step[0]), "y": int(step[1]), "duration": 0}
            for step in steps
        ]
        self.browser("PerformActions", {"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})
        self.run(DRAWN)

    def keys(self, *keys: str) -> None:
        """Each is a name in KEYS, or text to type."""
        typed = "".join(KEYS.get(key, key) for key in keys)
        actions = [{"type": step, "value": key} for key in typed for step in ("keyDown", "keyUp")]
        self.browser("PerformActions", {"actions": [{"type": "key", "id": "keys", "actions": actions}]})
        self.run(DRAWN)

    def click(self, selector: str) -> None:
        area = self.run(
            "($(a).scrollIntoView({block: 'nearest', inline: 'nearest'}), $(a).getClientRects()[0])", selector
        )
        self.mouse((area["x"] + area["width"] / 2, area["y"] + area["height"] / 2), "Down", "Up")

    def double_click(self, place: tuple[float, float]) -> None:
        """On a busy machine, two clicks through WebDriver can come too far apart to count as one double click."""
        for detail in 1, 2:
            event = "new MouseEvent('click', {clientX: a, clientY: b, detail: c})"
            self.run(f"document.elementFromPoint(a, b).dispatchEvent({event})", *place, detail)

    def fill(self, selector: str, value: str) -> None:
        """Sets a field or a drop-down list."""
        events = "['input', 'change'].map((type) => $(a).dispatchEvent(new Event(type)))"
        assert self.run(f"($(a).value = b, {events}, $(a).value)", selector, value) == value

    def total(self) -> Decimal:
        return exact(self.text("#total"))[0]

    def path(self) -> list[str]:
        return list(self.run("$$('#path button').map((button) => button.title)"))

    def span(self) -> list[str]:
        """The chosen span's ends, in milliseconds."""
        return [str(int(Decimal(value) * 1000)) for value in self.run("[$('#from').value, $('#to').value]")]

    def on_timeline(self, share: float) -> tuple[float, float]:
        area = self.area("#timeline")
        return area["x"] + TIMELINE_GUTTER + share * (area["width"] - TIMELINE_GUTTER), area["y"] + 20

    def findings(self) -> list[str]:
        return list(self.run("$$('#findings li').map((item) => item.title)"))

    def place(self, share: float, level: int) -> tuple[float, float]:
        """Where a frame is while the graph is not scrolled: `share` of the way across, `level` rows from the root."""
        area, icicle = self.run("[$('#graph').getBoundingClientRect(), $('#icicle[aria-pressed=true]') !== null]")
        distance = (level + 0.5) * ROW_HEIGHT
        return area["x"] + share * (area["width"] - 4), area["y"] + (distance if icicle else area["height"] - distance)

    def tooltip(self) -> dict[str, str]:
        name, *rest = self.texts("#tooltip:not([hidden]) :is(strong, dt, dd)")
        return {"name": name, **dict(zip(rest[::2], rest[1::2], strict=True))}

    def hover(self, share: float, level: int) -> dict[str, str]:
        x, y = self.place(share, level)
        # WebKit tells a new page nothing of a pointer that has not moved.
        self.mouse((x, y + 1), (x, y))
        return self.tooltip()

    def colour(self, share: float, level: int) -> tuple[int, ...]:
        x, y = self.place(share, level)
        read = "[...$('#graph').getContext('2d').getImageData(a - c.x, b - c.y, 1, 1).data]"
        return tuple(self.run(read, x, y, self.area("#graph")))

    def titles(self, table: str = "functions") -> dict[str, list[str]]:
        """By the name in a row, what its other cells say when pointed at."""
        rows = self.run("$$(a).map((row) => [...row.cells].map((cell) => cell.title))", f"#{table} tr[data-item]")
        return {name: cells for name, *cells in rows}

    def rows(self, table: str = "functions") -> dict[str, list[Decimal]]:
        """By the name in a row, the exact amounts of its cells."""
        return {name: exact(" ".join(cells)) for name, cells in self.titles(table).items()}
