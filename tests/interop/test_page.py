"""The flame graph in a browser shows the figures that the command line gives for the same selection."""

import random
import re
import struct
from collections import Counter
from decimal import Decimal

import page
import peers
import pytest
from page import exact


@pytest.fixture(scope="module")
def browser():
    with page.chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def recording(root):
    return root / "examples/recording.jfr"


@pytest.fixture
def save(tmp_path):
    def save(text, name="in.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def show(browser, prof_convert, tmp_path):
    """Converts and opens. Afterwards the console must be empty, and nothing else may have been requested."""
    opened = []

    def show(*arguments, fragment="", **context):
        peers.run(prof_convert, "-f", *arguments, tmp_path / "out.html")
        opened.append(page.FlameGraph(browser, tmp_path / "out.html", fragment, **context))
        return opened[-1]

    yield show
    for graph in opened:
        graph.tab.close()
        assert graph.problems == []


@pytest.fixture
def stacks(prof_convert):
    def stacks(*arguments):
        lines = peers.run(prof_convert, "--mark-truncated", *arguments, "-").splitlines()
        return {tuple(line.rpartition(" ")[0].split(";")): Decimal(line.rpartition(" ")[2]) for line in lines}

    return stacks


def weigh(stacks, keys):
    """Sums by key, once for each stack."""
    sums = Counter()
    for stack, weight in stacks.items():
        sums.update(dict.fromkeys(keys(stack), weight))
    return sums


def wide_frames(stacks, below=(), deepest=35):
    """Each frame of at least 2% as its path, its weight and its middle, with siblings in the order of their names."""
    weights, starts, whole = Counter(), {}, 0
    for stack in sorted((stack for stack in stacks if stack[: len(below)] == below), key=lambda s: (*s, "\U0010ffff")):
        for depth in range(len(below) + 1, min(len(stack), deepest) + 1):
            starts.setdefault(stack[:depth], whole)
            weights[stack[:depth]] += stacks[stack]
        whole += stacks[stack]
    return [
        (path, size, float((starts[path] + size / 2) / whole)) for path, size in weights.items() if size * 50 > whole
    ]


def assert_draws(graph, stacks, below=(), tries=4):
    frames = wide_frames(stacks, below)
    assert frames
    for path, weight, middle in random.Random(1).sample(frames, min(tries, len(frames))):
        tooltip = graph.hover(middle, len(path))
        assert (tooltip["name"], exact(tooltip["Total"])) == (path[-1], [weight])
        assert "Self" not in tooltip or exact(tooltip["Self"]) == [stacks.get(path, 0)]


def assert_shows(graph, stacks):
    assert graph.total() == sum(stacks.values())
    own, total = weigh(stacks, lambda stack: stack[-1:]), weigh(stacks, set)
    rows = graph.rows()
    assert rows == {name: [own[name], total[name]] for name in rows}
    assert [row[0] for row in rows.values()] == sorted((own[name] for name in total), reverse=True)[: len(rows)]
    assert_draws(graph, stacks)


def test_kinds_and_weights(show, stacks, recording):
    graph = show(recording)
    assert_shows(graph, stacks(recording, "--total"))
    assert graph.tab.locator("#kind button").all_text_contents() == ["cpu", "wall", "alloc", "lock"]
    for kind in "wall", "alloc", "lock":
        graph.press(kind)
        assert_shows(graph, stacks(recording, "--kind", kind, "--total"))
    graph.press("Count")
    assert_shows(graph, stacks(recording, "--lock", "--count"))


def test_threads_idle_and_time_span(show, stacks, recording):
    graph = show(recording, "--wall")
    selection = [recording, "--wall", "--total"]
    graph.tab.click("#idle")
    assert graph.total() < sum(stacks(*selection).values())
    selection.append("--no-idle")
    assert_shows(graph, stacks(*selection))

    graph.tab.select_option("#pool", "=compute")
    selection += ["--where", "pool=compute"]
    assert_shows(graph, stacks(*selection))

    before = graph.total()
    area = graph.tab.locator("#timeline").bounding_box()
    for _ in range(2):
        graph.tab.mouse.move(area["x"] + area["width"] * 0.7, area["y"] + 10)
        graph.tab.mouse.down()
        graph.tab.mouse.move(area["x"] + area["width"] * 0.2, area["y"] + 10)
        graph.tab.mouse.up()
        start, end = (str(int(Decimal(graph.tab.input_value(field)) * 1000)) for field in ("#from", "#to"))
        assert graph.total() < before
        assert_shows(graph, stacks(*selection, "--from", start, "--to", end))
        before = graph.total()
        graph.press("Magnify")
    graph.press("All")
    assert graph.total() == sum(stacks(*selection).values())


def test_zoom_history_and_address(show, stacks, recording):
    graph, expected = show(recording), stacks(recording, "--total")
    path, _, middle = max((frame for frame in wide_frames(expected) if len(frame[0]) == 3), key=lambda frame: frame[1])
    graph.tab.mouse.click(*graph.place(middle, 3))
    assert graph.path() == ["all", *path]
    assert_draws(graph, expected, path)
    assert show(recording, fragment="#" + graph.tab.url.partition("#")[2]).path() == ["all", *path]
    graph.tab.go_back()
    assert graph.path() == ["all"]
    graph.tab.go_forward()
    assert graph.path() == ["all", *path]
    graph.tab.click("#path button >> nth=1")
    assert graph.path() == ["all", path[0]]
    assert show(recording, fragment="#kind=x&zoom=zzzz.-1..&from=x&to=-5&sort=&chosen=x&focus=x").path() == ["all"]


def test_search(show, stacks, recording):
    pattern = r"Work.*\.(lambda.comp|gr..e|alloc)"
    graph, expected = show(recording, "--highlight", pattern), stacks(recording, "--total")
    matched = sum(stacks(recording, "--total", "--include", f".*{pattern}.*").values())
    assert exact(graph.tab.get_attribute("#matched", "title")) == [matched]
    assert graph.text("#matched") == f"{float(100 * matched / graph.total()):.2f}% matched"
    assert all(re.search(pattern, name) for name in graph.rows())

    outermost = weigh(expected, lambda s: [s[: i + 1] for i, name in enumerate(s) if re.search(pattern, name)][:1])
    visited = []
    for button in "#next", "#next", "#previous":
        graph.tab.click(button)
        visited.append(outermost[tuple(graph.path()[1:])])
    first, second = sorted(outermost.values(), reverse=True)[:2]
    assert visited == [first, second, first]

    graph.press("alloc")
    graph.tab.fill("#search", "byte[]")
    matched = sum(stacks(recording, "--alloc", "--total", "--include", r".*byte\[\].*").values())
    assert exact(graph.tab.get_attribute("#matched", "title")) == [matched]
    graph.tab.fill("#search", "no such (")
    assert graph.text("#matched") == "0.00% matched"


def test_table_callers_and_callees(show, stacks, save):
    generator = random.Random(2)
    lines = [";".join(generator.choices("aaabbcdefg", k=generator.randint(1, 40))) + f" {n + 1}" for n in range(300)]
    text = save("\n".join(lines) + "\n")
    graph, expected = show(text), stacks(text)
    assert_shows(graph, expected)
    graph.tab.click("#sort-total")
    assert list(graph.rows()) == [name for name, _ in weigh(expected, set).most_common()]
    graph.tab.click("#sort-name")
    assert list(graph.rows()) == list("abcdefg")

    graph.tab.click("#functions td[title=b]")
    calls = weigh(expected, lambda stack: {call for call in zip(stack, stack[1:], strict=False) if call[0] != call[1]})
    assert graph.rows("callers") == {caller: [weight] for (caller, callee), weight in calls.items() if callee == "b"}
    assert graph.rows("callees") == {callee: [weight] for (caller, callee), weight in calls.items() if caller == "b"}
    graph.tab.click("#graph-callees")
    assert_draws_from(graph, stacks(text, "--focus", "b"))
    graph.tab.click("#graph-callers")
    assert_draws_from(graph, weigh(expected, lambda s: [s[s.index("b") :: -1]] if "b" in s else []))


def assert_draws_from(graph, stacks):
    """For a graph whose root is the stacks' first frame."""
    assert_draws(graph, {stack[1:]: weight for stack, weight in stacks.items()})


def test_directions_and_order(show, stacks, recording):
    graph = show(recording)
    graph.press("Bottom-up")
    assert_draws(graph, stacks(recording, "--total", "--reverse"))
    graph.press("Icicle")
    graph.tab.select_option("#order", "width")
    leaves = weigh(stacks(recording, "--total"), lambda stack: stack[-1:])
    assert graph.hover(0.002, 1)["name"] == leaves.most_common(1)[0][0]

    graph = show(recording, "--reverse", "--threads")
    assert graph.tab.get_attribute("#icicle", "aria-pressed") == "true"
    assert_draws(graph, stacks(recording, "--total", "--reverse", "--threads"), tries=8)
    graph.press("Top-down")
    assert_shows(graph, stacks(recording, "--total", "--threads"))
    assert show(recording, "--inverted").tab.get_attribute("#icicle", "aria-pressed") == "true"


def test_truncated_stacks_and_minwidth(show, stacks, root):
    recording = root / "tests/data/jfr/jdk17.jfr.zst"
    for options in [], ["--root", "pool"], ["--minwidth", "3"]:
        graph, expected = show(recording, "--count", *options), stacks(recording, "--count", *options)
        assert_draws(graph, expected)
        graph.tab.fill("#search", r"^\[truncated")
        assert graph.rows()["[truncated]"][1] == weigh(expected, set)["[truncated]"]
        graph.tab.click("#next")
        assert len(graph.path()) == 2 + ("pool" in options)
    assert "--minwidth" in graph.text("#notes")


def test_sources_of_a_merge(show, stacks, save):
    inputs = save("m;a 3\nm;b 1\n", "one.txt"), save("m;b 10\nn 2\n", "two.txt")
    graph = show(*inputs)
    assert_shows(graph, stacks(*inputs))
    graph.tab.select_option("#source", index=2)
    assert_shows(graph, stacks(inputs[0]))


def test_diff_by_share(show, save):
    graph = show("--diff", save("m;a 500\nm;b 250\nm;gone 250\n", "base.txt"), save("m;a 50\nm;b 10\nm;new 40\n"))
    assert exact(graph.text("#total")) == [1000, 100]
    assert "scaled" in graph.text("#total") and "share, callees included" in graph.text("#legend")
    figures = [[graph.hover(x, 2)[key] for key in ("name", "Base", "New", "Change")] for x in (0.3, 0.6, 0.75, 0.9)]
    assert figures == [
        ["a", "50.00% · 500 samples", "50.00% · 50 samples", "0.00 pp"],
        ["b", "25.00% · 250 samples", "10.00% · 10 samples", "-15.00 pp"],
        ["gone", "25.00% · 250 samples", "0.00% · 0 samples", "-25.00 pp (gone)"],
        ["new", "0.00% · 0 samples", "40.00% · 40 samples", "+40.00 pp (new)"],
    ]
    same, less, gone, new = (graph.colour(x, 2) for x in (0.3, 0.6, 0.75, 0.9))
    assert same[0] == same[2] and gone[2] - gone[0] > less[2] - less[0] > 0 > new[2] - new[0]
    assert list(graph.rows())[:3] == ["new", "gone", "b"]
    graph.tab.select_option("#widths", "new")
    assert graph.hover(0.75, 2)["name"] == "new"


def test_diff_marks_callers_too(show, save):
    sides = save("p;a 5\np;b 5\n", "base.txt"), save("p;a 20\np;b 20\n")
    for options, change in ([], "0.00 pp"), (["--no-scale"], "+300.00 pp"):
        tooltip = show("--diff", *sides, *options).hover(0.5, 1)
        assert (exact(tooltip["Base"]), exact(tooltip["New"]), tooltip["Change"]) == ([10], [40], change)


def test_diff_of_recordings(show, stacks, recording, root):
    sides = root / "tests/data/jfr/asprof-multichunk.jfr.zst", recording
    base, new = (stacks(side, "--cpu", "--total", "--no-hidden") for side in sides)
    sums = [weigh(side, keys) for keys in (lambda stack: stack[-1:], set) for side in (base, new)]
    rows = show("--diff", *sides).rows()
    assert len(rows) > 20 and rows == {name: [column[name] for column in sums] for name in rows}


def test_huge_fractional_and_negative_values(show, save):
    graph = show(save("a;b 90000000000000001\na;c 1\nd 9000000000000000007\n"))
    assert graph.total() == 9090000000000000009
    assert graph.rows()["a"] == [0, 90000000000000002]
    graph.tab.fill("#search", "^c$")
    graph.tab.click("#next")
    assert exact(graph.hover(0.5, 2)["Total"]) == [1]
    graph = show(save("a;b 1234.05\na;c -2000.5\n"))
    assert graph.rows()["a"] == [0, Decimal("-766.45")]
    assert exact(graph.hover(0.5, 2)["Total"]) == [Decimal("-2000.5")]


def test_the_title_is_the_inputs_name(show, save, tmp_path):
    (tmp_path / "app").mkdir()
    base, new = save("m;a 1\nm;b 1\n", "app/base.txt"), save("a 2\n", "größe.txt")
    pages = show(new), show(f"{base.parent}/"), show(base, new), show("--diff", base, new), show(f"{base.parent}/.")
    titles = ["größe.txt", "app", "base.txt and 1 more", "base.txt → größe.txt", "Flame graph"]
    assert [graph.tab.title() for graph in pages] == titles


def test_names_are_text(show, save):
    attack = "</script><img src=x onerror=alert(1)><script>alert(2)</script>"
    names = [attack, "match\\", "\"'`${alert(3)}", "&lt<!--", "__proto__", "\ufeff日本語 😀 עברית", "a  b%20+#&"]
    text = "".join(f"main;{name} 1\n" for name in names).encode() + b"main;blk\x01x\x7f 1\nmain;caf\xe9 1\n"
    source = save(text, "<b onmouseover=alert(4)>.txt")
    graph = show(source, save("main 1\n"), "--title", attack)
    shown = sorted([*names, "blk\u2401x\u2421", "caf\ufffd"])
    assert graph.tab.title() == graph.text("h1") == attack
    assert [graph.hover((i + 0.5) / 10, 2)["name"] for i in range(9)] == shown
    assert source.name in graph.text("#source")
    for name in shown:
        graph.tab.locator("#functions tr").nth(list(graph.rows()).index(name)).click()
        assert (graph.text("#chosen-name"), graph.rows("callers")) == (name, {"main": [1]})
    assert graph.tab.locator("img, b").count() == 0


def test_labels_are_cut_between_characters(show, save):
    parts = ["gr", "ö", "ß", "e\u0308", "😀", "👩‍👩‍👧"]
    graph = show(save("".join(f"{size:02};{''.join(parts * 9)} {size}\n" for size in range(12, 40))))
    labels = graph.tab.evaluate("""() => {
        const labels = [];
        CanvasRenderingContext2D.prototype.fillText = text => labels.push(text);
        document.getElementById("icicle").click();
        return labels;
    }""")
    cuts = {label for label in labels if label.startswith("g")}
    assert len(cuts) > 2
    assert cuts <= {"".join((parts * 9)[:count]) + "…" for count in range(54)}


def test_a_very_deep_stack_can_be_reached_and_saved(show, save):
    graph = show(save(";".join(f"f{n}" for n in range(3000)) + " 1\n"), device_scale_factor=2)
    graph.tab.evaluate("""() => new Promise(resolve => {
        const scroller = document.getElementById("scroller");
        scroller.addEventListener("scroll", () => scroller.scrollTop || resolve());
        scroller.scrollTop = 0;
    })""")
    area = graph.tab.locator("#graph").bounding_box()
    assert int(graph.tab.get_attribute("#graph", "width")) == 2 * area["width"]
    graph.tab.mouse.click(area["x"] + 100, area["y"] + 8)
    assert graph.path()[-1] == "f2999"
    graph.tab.set_viewport_size({"width": 400, "height": 700})
    with graph.tab.expect_download() as download:
        graph.press("Save image")
    image = download.value.path().read_bytes()
    assert image[:4] == b"\x89PNG" and 10000 < struct.unpack(">I", image[20:24])[0] <= 16384


def test_keyboard_on_a_narrow_dark_window(show, save):
    graph = show(save("m;a;x 1\nm;b;y 3\n"), viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert graph.tab.evaluate("document.documentElement.scrollWidth") == 360
    assert graph.tab.get_attribute("#theme", "aria-pressed") == "true"
    graph.tab.focus("#scroller")
    for key, name in ("ArrowUp", "m"), ("ArrowUp", "b"), ("ArrowLeft", "a"), ("Enter", "a"), ("ArrowUp", "x"):
        graph.tab.keyboard.press(key)
        assert graph.tooltip()["name"] == name
    for keys, path in (["Backspace"], ["m"]), (["Escape"], []), (["/", "y", "Enter"], ["m", "b", "y"]):
        for key in keys:
            graph.tab.keyboard.press(key)
        assert graph.path() == ["all", *path]


def test_tiers_share_a_box_coloured_by_their_mix(show, save):
    graph = show(save("A.f_[i] 4\nA.f_[j] 6\nB.f_[i] 3\nB.f_[j] 7\nsys_[k] 10\n"))
    assert graph.hover(0.3, 1)["Type"] == "60% compiled, 40% inlined"
    inlined, compiled, kernel = (graph.colour(x, 1) for x in (0.3, 0.6, 0.9))
    assert inlined[0] < inlined[1] == inlined[2]
    assert compiled[1] > compiled[0] == compiled[2]
    assert kernel[0] > kernel[1] > kernel[2]


def test_frames_too_narrow_to_draw_are_counted_found_and_reached(show, save):
    graph = show(save("wide 10000\n" + "".join(f"x{n:04};leaf 1\n" for n in range(10000))), "--highlight", "x[0-4]")
    assert (graph.total(), graph.text("#matched")) == (20000, "25.00% matched")
    marked, plain = graph.colour(0.6, 1), graph.colour(0.9, 1)
    assert marked[0] > marked[1] + 50 and plain[0] < plain[1]
    name = graph.hover(0.9, 1)["name"]
    assert abs(int(name[1:]) - 8000) < 50
    graph.tab.mouse.click(*graph.place(0.9, 1))
    assert graph.path() == ["all", name] and graph.hover(0.5, 2)["name"] == "leaf"
