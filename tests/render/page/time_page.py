"""Times a flame graph in a browser: time_page.py BROWSER PAGE.html...

Opening and each step last until the next frame has been drawn. Each figure is the median of three runs.
"""

import sys
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "interop"))
import browsers
import page

CLICK = """(() => {
    const graph = document.getElementById("graph"), area = graph.getBoundingClientRect();
    const icicle = $("#icicle").ariaPressed === "true", distance = %d * 16 + 8;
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
    "own code": PRESS % "#own",
    "time span": "Object.assign(document.getElementById('from'), {value: 100}).dispatchEvent(new Event('change'))",
}


def time_steps(browser, path):
    graph = page.FlameGraph(browser, path, size=(1440, 900))
    times = {"open": graph.run("performance.now()")}
    for step, script in STEPS.items():
        timed = f"((start) => ({script}, {page.DRAWN}.then(() => performance.now() - start)))(performance.now())"
        times[step] = graph.run(timed)
    return times


def time_page(browser, path):
    runs = [time_steps(browser, path) for _ in range(3)]
    for step in runs[0]:
        print(f"{path.name:32}{step:24}{median(run[step] for run in runs):8.0f} ms")


if __name__ == "__main__":
    with browsers.started(sys.argv[1]) as started:
        for name in sys.argv[2:]:
            time_page(started, Path(name).resolve())
