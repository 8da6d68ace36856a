"""Times a flame graph in headless Chromium: time_page.py PAGE.html...

Each step lasts until the next frame has been drawn. The CPU time of the page's thread is the steadier figure.
"""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "interop"))
import page

DRAWN = "new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))"
CLICK = """(() => {
    const graph = document.getElementById("graph"), area = graph.getBoundingClientRect();
    const icicle = document.getElementById("icicle").ariaPressed === "true", distance = %d * 16 + 8;
    const clientY = icicle ? area.top + distance : area.bottom - distance;
    graph.dispatchEvent(new MouseEvent("click", {clientX: area.left + %f * area.width, clientY}));
})()"""
PRESS = "document.querySelector('%s').click()"
SEARCH = "Object.assign(document.getElementById('search'), {value: '%s'}).dispatchEvent(new Event('input'))"
STEPS = {
    "zoom": CLICK % (2, 0.7),
    "zoom further": CLICK % (8, 0.5),
    "zoom out": PRESS % "#path button",
    "search for a letter": SEARCH % "e",
    "search for a word": SEARCH % "HashMap",
    "search for a pattern": SEARCH % "spark.*(read|write)",
    "next match": PRESS % "#next",
    "clear the search": SEARCH % "",
    "zoom out again": PRESS % "#path button",
    "choose a function": PRESS % "#functions tr",
    "bottom-up": PRESS % "#direction [value=up]",
    "zoom bottom-up": CLICK % (1, 0.5),
    "top-down": PRESS % "#direction [value=down]",
    "another kind": "document.querySelector('#kind [value=alloc]')?.click()",
    "time span": "Object.assign(document.getElementById('from'), {value: 100}).dispatchEvent(new Event('change'))",
}


def time_page(browser, path):
    tab = browser.new_page(viewport={"width": 1440, "height": 900})
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clocks():
        metrics = {metric["name"]: metric["value"] for metric in session.send("Performance.getMetrics")["metrics"]}
        return time.perf_counter(), metrics["TaskDuration"]

    def report(step, before):
        wall, cpu = (1000 * (end - start) for start, end in zip(before, clocks(), strict=True))
        print(f"{path.name:16}{step:24}{wall:8.0f} ms{cpu:8.0f} ms CPU")

    before = time.perf_counter(), 0
    tab.goto(path.as_uri())
    tab.wait_for_selector("#path button")
    tab.evaluate(DRAWN)
    report("open", before)
    for step, script in STEPS.items():
        before = clocks()
        tab.evaluate(f"{script}; {DRAWN}")
        report(step, before)
    tab.close()


if __name__ == "__main__":
    with page.chromium() as chromium:
        for name in sys.argv[1:]:
            time_page(chromium, Path(name).resolve())
