"""The flame graph in a browser shows the figures that the command line gives for the same selection."""

import base64
import json
import random
import re
import struct
from collections import Counter
from contextlib import ExitStack
from decimal import Decimal
from functools import cache

import browsers
import page
import peers
import pytest
from page import exact

PHONE = (390, 664)
# For tests of what is written or added up, which no browser does in a way of its own.
one_browser = pytest.mark.parametrize("browser_name", browsers.NAMES[:1])


@pytest.fixture(params=browsers.NAMES)
def browser_name(request):
    return request.param


@pytest.fixture(scope="module")
def start_browser():
    """Each browser is started once, and kept for all the tests."""
    with ExitStack() as running:
        yield cache(lambda name: running.enter_context(browsers.started(name)))


@pytest.fixture
def browser(start_browser, browser_name):
    return start_browser(browser_name)


@pytest.fixture(scope="module")
def recording(root):
    return root / "examples/recording.jfr"


@pytest.fixture(scope="module")
def trouble(root):
    return root / "tests/render/page/trouble.jfr.zst"


@pytest.fixture
def save(tmp_path):
    def save(text, name="in.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def show(browser, prof_convert, tmp_path):
    """Converts and opens. No page may have an error, or ask for anything but itself."""
    opened = []

    def check():
        assert not opened or opened[-1].run("problems") == []

    def show(*arguments, **view):
        check()
        output = tmp_path / f"out{len(opened)}.html"
        peers.run(prof_convert, *arguments, output)
        opened.append(page.FlameGraph(browser, output, **view))
        return opened[-1]

    yield show
    check()


@pytest.fixture
def report(prof_convert):
    return lambda *arguments: json.loads(peers.run(prof_convert, "-o", "json", *arguments, "-"))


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


def assert_draws_from(graph, stacks):
    """For a graph whose root is the stacks' first frame."""
    assert_draws(graph, {stack[1:]: weight for stack, weight in stacks.items()})


def shares_in(graph, picker):
    found = (re.fullmatch(r"(.*) \(<?([\d.]+)%.*\)", text) for text in graph.texts(f"{picker} option")[1:])
    return {match[1]: float(match[2]) for match in found}


@pytest.mark.parametrize("case", ["recording", "wall", "merge"])
def test_opens_with_the_reports_answer(show, report, recording, root, case):
    other = root / "tests/data/jfr/asprof-multichunk.jfr.zst"
    arguments = {"recording": [recording], "wall": ["--kind", "wall,alloc", recording], "merge": [recording, other]}
    graph, answer = show(*arguments[case]), report(*arguments[case])
    assert graph.text("#total").startswith(answer["weight"]["kind"]) and graph.total() == answer["weight"]["value"]
    assert (graph.attribute("#idle", "aria-pressed") == "true") == (case == "wall")
    expected = {item["name"]: [item["self"]["value"], item["total"]["value"]] for item in answer["functions"]}
    rows = {name: amounts for name, amounts in graph.rows().items() if name != "[truncated]"}
    assert len(rows) > 20 and rows == {name: expected[name] for name in rows}
    assert [own for own, _ in rows.values()] == [own for own, _ in expected.values()][: len(rows)]
    for picker, groups in ("#pool", answer["pools"]), ("#source", answer["sources"]):
        busy = {group["name"]: group["total"]["share"] for group in groups if group["total"]["value"]}
        assert shares_in(graph, picker) == pytest.approx(busy, abs=0.1)


@pytest.mark.parametrize("options", [["--cpu"], ["--wall"], ["--alloc", "--no-scale"]])
def test_a_comparison_opens_with_the_reports_answer(show, report, recording, root, options):
    sides = ["--diff", *options, root / "tests/data/jfr/asprof-multichunk.jfr.zst", recording]
    graph, answer = show(*sides), report(*sides)
    assert exact(graph.text("#total")) == [answer["weight"]["base_value"], answer["weight"]["value"]]
    expected = {item["name"]: [item["self"], item["total"]] for item in answer["functions"]}
    titles = graph.titles()
    assert len(titles) > 10
    for name, cells in titles.items():
        for text, figures in zip(cells, expected[name], strict=True):
            assert exact(text) == [figures["base_value"], figures["value"]]
            assert float(re.search(r": (\S+) pp", text)[1]) == pytest.approx(figures["change"], abs=0.01)
            errors = [float(error) for error in re.findall(r"noise: within ±([\d.]+)", text)]
            assert errors == pytest.approx(
                [figures["error"]] if figures["noise"] and figures["error"] else [], abs=0.01
            )
    real = [total["change"] for _, total in expected.values() if not total["noise"]]
    real = sorted(real, key=lambda change: (change < 0, -abs(change)))[: len(titles)]
    assert [expected[name][1]["change"] for name in titles][: len(real)] == real


def test_each_finding_links_to_the_samples_that_prove_it(show, report, stacks, trouble):
    graph, findings = show(trouble, "--labels", "all"), report(trouble)["findings"]
    assert graph.findings() == [finding["text"] for finding in findings]
    assert {finding["type"] for finding in findings} >= {"gc", "lock", "endpoint"}
    whole, height = graph.total(), graph.area("#timeline")["height"]
    for place, finding in enumerate(findings, 1):
        graph.run("$(a).dispatchEvent(new MouseEvent('click', {cancelable: true}))", f"#findings :nth-child({place}) a")
        start, end = graph.span()
        told = re.match(r"From (\S+) s to (\S+) s", finding["text"]).groups()
        assert [int(start) / 1000, int(end) / 1000] == pytest.approx([float(time) for time in told], abs=0.06)
        where = ["--where", f"{finding['label']}={finding['value']}"] if finding["label"] else []
        if finding["kind"]:
            selection = "--kind", finding["kind"], "--total", "--from", start, "--to", end, *where
            assert graph.total() == sum(stacks(trouble, *selection).values())
        assert graph.texts("#chosen:not([hidden]) #chosen-name") == [finding["function"]] * bool(finding["function"])
        assert (graph.area("#timeline")["height"] > height) == (finding["type"] == "gc")
    graph.click("#findings [aria-current=true]")
    assert graph.total() == whole


def test_on_a_phone_a_finding_leads_to_the_graph(show, trouble):
    graph = show(trouble, size=PHONE)
    graph.click("#findings a[href*=chosen]")
    assert graph.is_in_sight("#timeline") and graph.is_in_sight("#scroller")


@one_browser
def test_hosts_and_owners_are_numbered_unless_asked_for(show, report, prof_convert, trouble, tmp_path):
    graph = show(trouble)
    named = [finding["text"] for finding in report(trouble)["findings"]]
    assert [re.sub(r"\[(endpoint|owner) \d+\]", "_", text) for text in graph.findings()] == [
        re.sub(r"localhost:\d+|locker-\d", "_", text) for text in named
    ]
    graph.click("#findings a[href*=endpoint]")
    by_endpoint = report(trouble, "--kind", "io", "--by", "endpoint")["by"]
    graph.click("#whole")
    assert list(graph.rows("values").values()) == [[group["total"]["value"]] for group in by_endpoint]
    assert "--labels endpoint" in graph.text("#findings") and "--labels endpoint,owner" in graph.text("#notes")

    def names_a_host(source, *options):
        peers.run(prof_convert, "-f", source, *options, tmp_path / "page.html")
        return b"localhost" in page.unpacked(tmp_path / "page.html")

    peers.run(prof_convert, "--labels", "all", trouble, tmp_path / "all.pfz")
    for source in trouble, tmp_path / "all.pfz":
        assert not names_a_host(source) and not names_a_host(source, "--labels", "owner,thread")
        assert not names_a_host(source, "--diff", trouble) and names_a_host(source, "--labels", "endpoint")


def test_the_lanes_read_as_the_recordings_events(show, prof_convert, trouble):
    def events(name, *options):
        lines = peers.run(prof_convert, "--events", name, "-o", "jsonl", *options, trouble, "-").splitlines()
        return [json.loads(line) for line in lines]

    def figure(text):
        number, unit = re.match(r"([\d.]+) ?([^\s,]+)", text).groups()
        return float(number) * {"s": 1e9, "ms": 1e6, "MiB": 2**20, "%": 0.01}[unit]

    graph = show(trouble)
    graph.mouse(graph.on_timeline(0), "Down", graph.on_timeline(0.999))
    readout = graph.tooltip()
    graph.mouse("Up")
    pauses = [event["duration"] for event in events("jdk.GCPhasePause")]
    paused, count, longest = re.fullmatch(r"(.*), in (\d+) pauses of up to (.*): .*", readout["Paused"]).groups()
    assert [figure(paused), int(count), figure(longest)] == pytest.approx([sum(pauses), len(pauses), max(pauses)], 0.01)
    heaps = [event["heapUsed"] for event in events("jdk.GCHeapSummary") if event["when"] == "After GC"]
    assert figure(readout["Heap after last GC"]) == pytest.approx(heaps[-1], 0.01)
    loads = [event["jvmUser"] + event["jvmSystem"] for event in events("jdk.CPULoad")]
    assert figure(readout["CPU, process"]) == pytest.approx(sum(loads) / len(loads), abs=0.02)
    assert {"Pause", longest, "CPU", "100%", "Heap"} <= set(graph.run("drawn"))


@one_browser
def test_the_notes_have_the_reports_caveats(show, report, trouble):
    graph = show(trouble, fragment="#kind=io")
    graph.click("#notes-button")
    caveats = [caveat["text"] for caveat in report(trouble)["caveats"] if caveat["kind"] == "io"]
    assert caveats and graph.texts("#notes li")[: len(caveats)] == caveats and graph.is_in_sight("#notes li")
    assert graph.text("#total").startswith("io: at least ")


def test_a_merge_shows_the_source_that_is_unlike_the_rest(show, report, save):
    inputs = [save(f"m;a {900 + n}\nm;b 100\n", f"{n}.txt") for n in range(4)]
    inputs.append(save("m;a 100\nm;b 900\n", "odd.txt"))
    graph = show(*inputs)
    assert graph.findings() == [finding["text"] for finding in report(*inputs)["findings"]]
    assert ["unlike the rest" in text for text in graph.texts("#source option") if "odd" in text] == [True]
    graph.click("#findings a")
    assert graph.texts("#values tr:has(mark) span:first-child")[0] == "odd.txt"
    assert graph.text("#chosen-name") == "b" and graph.rows("spread")["odd.txt"] == [900, 900]


@one_browser
def test_a_chosen_function_is_scrolled_into_sight(show, save):
    graph = show(save(";".join(f"f{n}" for n in range(300)) + " 1\n"))
    assert "f299" not in graph.run("drawn")
    graph.click("#functions tr")
    assert "f299" in graph.run("drawn")


@one_browser
def test_the_differences_between_runs_are_noise(show, report, save, tmp_path):
    for side, weights in ("base", (5000, 5600, 4400)), ("new", (5300, 5900, 4700)):
        (tmp_path / side).mkdir()
        for run, weight in enumerate(weights):
            save(f"m;a {weight}\nm;b {10000 - weight}\n", f"{side}/{run}.collapsed")
    sides = "--diff", tmp_path / "base", tmp_path / "new"
    expected = next(item["total"] for item in report(*sides)["functions"] if item["name"] == "a")
    assert show(*sides).titles()["a"][1].endswith(f"+3.00 pp (noise: within ±{expected['error']:.2f})")


def test_a_profile_without_samples_says_so(show, save):
    cpu_without_samples = b"\x0a\x04\x08\x01\x10\x02\x32\x00\x32\x03cpu\x32\x0bnanoseconds"
    assert show(save(cpu_without_samples, "idle.pb")).is_in_sight("#empty")


def test_kinds_and_weights(show, stacks, recording):
    graph = show(recording)
    assert_shows(graph, stacks(recording, "--total"))
    assert graph.texts("#kind button") == ["cpu", "wall", "alloc", "lock"]
    for kind, *options in ["wall", "--no-idle"], ["alloc"], ["lock"]:
        graph.click(f"#kind [value={kind}]")
        assert_shows(graph, stacks(recording, "--kind", kind, "--total", *options))
    graph.click("#weight [value=count]")
    assert_shows(graph, stacks(recording, "--lock", "--count"))


def test_a_kind_with_only_counts_leaves_the_others_their_totals(show, stacks, recording, prof_convert, save):
    counts = save("m;a 3\n").with_suffix(".pb")
    peers.run(prof_convert, "--as", "cpu", counts.with_suffix(".txt"), counts)
    graph = show(counts, recording)
    assert graph.text("#total") == "cpu: 208 samples"
    graph.click("#kind [value=alloc]")
    assert graph.total() == sum(stacks(recording, "--alloc", "--total").values())


def test_threads_idle_and_time_span(show, stacks, report, recording):
    graph = show(recording, "--wall")
    selection = [recording, "--wall", "--total"]
    graph.click("#idle")
    assert graph.total() == sum(stacks(*selection).values())
    graph.click("#idle")
    graph.fill("#pool", "=compute")
    pool = ["--no-idle", "--where", "pool=compute"]
    before = graph.total()
    for _ in range(2):
        graph.mouse(graph.on_timeline(0.7), "Down", graph.on_timeline(0.2), "Up")
        span = ["--from", graph.span()[0], "--to", graph.span()[1]]
        assert graph.total() < before
        assert_shows(graph, stacks(*selection, *pool, *span))
        pools = {group["name"]: group["total"]["share"] for group in report(*selection, *span)["pools"]}
        assert shares_in(graph, "#pool") == pytest.approx({name: s for name, s in pools.items() if s}, abs=0.1)
        before = graph.total()
        graph.click("#magnify")
    graph.click("#whole")
    assert graph.total() == sum(stacks(*selection, *pool).values())


@pytest.mark.parametrize("options", [["--lock", "--total"], ["--wall", "--count", "--keep-idle"]])
def test_windows_take_their_part_of_what_lasts(show, stacks, recording, options):
    graph = show(recording, *options)
    whole, parts = graph.total(), []
    for start, end in (0, 333), (333, 334), (334, 1507), (1507, int(graph.span()[1])):
        graph.fill("#from", f"{start / 1000:g}")
        graph.fill("#to", f"{end / 1000:g}")
        parts.append(graph.total())
        assert parts[-1] == sum(stacks(recording, *options, "--from", str(start), "--to", str(end)).values())
    assert sum(parts) == whole


def test_a_bar_is_read_and_chosen(show, recording):
    graph = show(recording, "--count", "--lock")
    graph.mouse(graph.on_timeline(0.5))
    readout = graph.tooltip()
    graph.mouse("Down", "Up")
    start, end = (int(time) / 1000 for time in graph.span())
    assert readout["name"] == f"{start:g} s to {end:g} s" and end - start < 0.1
    assert readout["lock"].startswith(f"{graph.total()} (")
    assert any(label.endswith("/s") for label in graph.run("drawn"))


def test_a_typed_start_holds_when_it_passes_the_end(show, recording):
    graph = show(recording, fragment="#from=880&to=920")
    graph.click("#from")
    graph.run("$('#from').select()")
    graph.keys("1.26", "Tab", "1.29", "Enter")
    assert graph.span() == ["1260", "1290"]


@one_browser
def test_clocks_are_shown_as_what_they_are(show, save, recording):
    assert re.search(r"\d:\d\d( UTC|[+-]\d\d:\d\d)", show(recording).text("#about"))
    sample = "app 7 {}: 1000 cpu-clock:\n\t  400000 main+0x1 (/bin/app)\n\n"
    assert "1234.25 s after boot" in show(save(sample.format("1234.250000") + sample.format("1235.000000"))).text(
        "#about"
    )
    dump = "2024-03-05 14:07:0{}\nFull thread dump OpenJDK 64-Bit Server VM (21):\n\n"
    dump += '"main" #1 prio=5 tid=0x1 nid=0x2 runnable\n'
    dump += "   java.lang.Thread.State: RUNNABLE\n\tat App.main(App.java:1)\n\n"
    assert " 2024-03-05 14:07:01 · " in " " + show(save(dump.format(1) + dump.format(5))).text("#about")


def test_zoom_history_and_address(show, stacks, recording):
    graph, expected = show(recording), stacks(recording, "--total")
    path, _, middle = max((frame for frame in wide_frames(expected) if len(frame[0]) == 3), key=lambda frame: frame[1])
    graph.mouse(graph.place(middle, 3), "Down", "Up")
    assert graph.path() == ["all", *path]
    assert_draws(graph, expected, path)
    for step, reached in (-1, []), (1, path):
        graph.run("new Promise((resolve) => { onpopstate = () => setTimeout(resolve); history.go(a); })", step)
        assert graph.path() == ["all", *reached]
    graph = show(recording, fragment=graph.run("location.hash"))
    assert graph.path() == ["all", *path]
    graph.click("#path button:nth-of-type(2)")
    assert graph.path() == ["all", path[0]]
    nonsense = "#kind=x&zoom=zzzz.-1..&from=x&to=-5&sort=&chosen=x&focus=x&by=x&left=9e9"
    assert show(recording, fragment=nonsense).path() == ["all"]


def test_a_double_click_zooms_once_and_the_way_back_is_in_sight(show, save):
    trunk = [f"com/example/Deep.frame{n}" for n in range(20)]
    graph = show(save("".join(f"{';'.join(trunk)};{leaf};x;y 1\n" for leaf in "ab") + "other 251\n"))
    graph.double_click(graph.place(0.002, 21))
    assert graph.path() == ["all", *trunk, "a"]
    assert graph.is_in_sight("#reset") and graph.is_in_sight("#out")
    graph.click("#out")
    assert graph.path() == ["all", *trunk]
    graph.run("drawn.length = 0")
    graph.click("#save")
    assert {"Deep.frame19: 0.79% · 2 samples", "of 253 samples"} <= set(graph.run("drawn"))
    graph.click("#reset")
    assert graph.path() == ["all"]


def test_search(show, stacks, recording):
    pattern = r"Work.*\.(lambda.comp|gr..e|alloc)"
    graph, expected = show(recording, "--highlight", pattern), stacks(recording, "--total")
    matched = sum(stacks(recording, "--total", "--include", f".*{pattern}.*").values())
    assert exact(graph.attribute("#matched", "title")) == [matched]
    assert graph.text("#matched") == f"{float(100 * matched / graph.total()):.2f}% matched"
    assert all(re.search(pattern, name) for name in graph.rows())

    outermost = weigh(expected, lambda s: [s[: i + 1] for i, name in enumerate(s) if re.search(pattern, name)][:1])
    widths = sorted(outermost.values(), reverse=True)
    for button, place in ("#next", 1), ("#next", 2), ("#previous", 1), ("#previous", len(widths)):
        graph.click(button)
        assert outermost[tuple(graph.path()[1:])] == widths[place - 1]
        assert graph.text("#position") == f"{place} of {len(widths)}"


def test_search_takes_what_people_paste(show, save):
    graph = show(save("[truncated];a 2\nm;com/x/Scope$ScopeImpl.getIndex 8\nm;byte[] 20\nm;read 70\nm;unused 0\n"))
    method = "8.00% matched"
    searches = {
        "[truncated]": "2.00% matched",
        "[no_stack]": "No function matches",
        "byte[]": "20.00% matched",
        "Scope$ScopeImpl.getIndex": method,
        "com.x.Scope$ScopeImpl.getIndex ": method,
        "at app//com.x.Scope$ScopeImpl.getIndex(Scope.java:12)": method,
        "Scope$Scope.*Index$": method,
        "scopeimpl": method,
        "GETINDEX": method + ", ignoring case",
        "(?i)GETINDEX|READ": "78.00% matched",
        "get(": "No such name, and no valid pattern",
        "absent": "No function matches",
    }
    for text, answer in searches.items():
        graph.fill("#search", text)
        assert (text, graph.text("#matched")) == (text, answer)


def test_table_callers_and_callees(show, stacks, save):
    generator = random.Random(2)
    lines = [";".join(generator.choices("aaabbcdefg", k=generator.randint(1, 40))) + f" {n + 1}" for n in range(300)]
    text = save("\n".join(lines) + "\nb;h;b;i 1\n")
    graph, expected = show(text), stacks(text)
    assert_shows(graph, expected)
    graph.click("#sort-total")
    assert [total for _, total in graph.rows().values()] == [total for _, total in weigh(expected, set).most_common()]
    graph.click("#sort-name")
    assert list(graph.rows()) == list("abcdefghi")

    graph.click("#functions td[title=b]")
    calls = weigh(expected, lambda stack: {call for call in zip(stack, stack[1:], strict=False) if call[0] != call[1]})
    above = weigh(expected, lambda s: [s[s.index("b") :: -1]] if "b" in s else [])
    below = stacks(text, "--focus", "b")
    for table, paths, end in ("callers", above, 0), ("callees", below, 1):
        outermost = weigh(paths, lambda path: path[1:2])
        listed = {call[end]: [weight, outermost[call[end]]] for call, weight in calls.items() if call[1 - end] == "b"}
        assert graph.rows(table) == listed
        graph.click(f"#graph-{table}")
        assert_draws_from(graph, paths)
        drawn = sum(weight > 0 for _, weight in listed.values())
        assert drawn < len(listed) and f"{drawn} of its {len(listed)} {table}" in graph.text("#recursion:not([hidden])")


@pytest.mark.parametrize("size", [PHONE, (640, 600), (1280, 800)])
def test_callers_and_callees_are_in_sight(show, save, size):
    text = "".join(f"m;caller{n};f;callee{n % 9} 1\n" for n in range(2000))
    graph = show(save(text), save(text + "x 1\n", "other.txt"), fragment="#chosen=f", size=size)
    for table in "callers", "callees", "spread":
        assert graph.is_in_sight(f"#{table} tr:nth-child(2)")
    assert graph.run("document.documentElement.scrollWidth") == size[0]
    graph.run("$('#callers').closest('div').scrollTo(0, 1e5)")
    graph.wait_for("$$('#callers tr').length > 40")


def test_long_names_keep_their_method_and_the_table_can_be_widened(show, save):
    graph = show(save(f"org/example/{'VeryLongClassName' * 6}.handleRequest 1\n"), size=(1280, 800))
    cut = "$$('#functions td:first-child span').map((part) => part.scrollWidth > part.clientWidth)"
    assert graph.texts("#functions span")[1] == ".handleRequest" and graph.run(cut) == [True, False]
    splitter = graph.area("#splitter")
    graph.mouse((splitter["x"] + 3, 400), "Down", (500, 400), "Up")
    assert graph.area("#side")["width"] == 780


def test_directions_and_order(show, stacks, recording):
    graph = show(recording)
    graph.click("#direction [value=up]")
    assert_draws(graph, stacks(recording, "--total", "--reverse"))
    graph.click("#icicle")
    graph.fill("#order", "width")
    leaves = weigh(stacks(recording, "--total"), lambda stack: stack[-1:])
    assert graph.hover(0.002, 1)["name"] == leaves.most_common(1)[0][0]

    graph = show(recording, "--reverse", "--threads")
    assert graph.attribute("#icicle", "aria-pressed") == "true"
    assert_draws(graph, stacks(recording, "--total", "--reverse", "--threads"), tries=8)
    graph.click("#direction [value=down]")
    assert_shows(graph, stacks(recording, "--total", "--threads"))
    assert show(recording, "--inverted").attribute("#icicle", "aria-pressed") == "true"


@one_browser
def test_truncated_stacks_and_minwidth(show, stacks, root):
    recording = root / "tests/data/jfr/jdk17.jfr.zst"
    for options in [], ["--root", "pool"], ["--minwidth", "3"]:
        graph, expected = show(recording, "--count", *options), stacks(recording, "--count", *options)
        assert_draws(graph, expected)
        graph.fill("#search", "[truncated]")
        assert graph.rows()["[truncated]"][1] == weigh(expected, set)["[truncated]"]
        graph.click("#next")
        assert len(graph.path()) == 2 + ("pool" in options)
    assert "--minwidth" in graph.text("#notes")
    options = recording, "--count", "--minwidth", "3", "--reverse", "--threads"
    assert_draws(show(*options), stacks(*options), tries=8)


def test_sources_of_a_merge(show, stacks, save):
    inputs = save("m;a 3\nm;b 1\n", "one.txt"), save("m;b 6\nb;n 2\nn 2\n", "two.txt")
    graph = show(*inputs, fragment="#chosen=b")
    assert_shows(graph, stacks(*inputs))
    assert graph.titles("spread") == {
        "two.txt": ["60.00% · 6 samples", "80.00% · 8 samples"],
        "one.txt": ["25.00% · 1 sample", "25.00% · 1 sample"],
    }
    graph.fill("#source", "=one.txt")
    assert_shows(graph, stacks(inputs[0]))


def test_grouping_by_any_label(show, stacks, recording):
    graph = show(recording, "--wall", "--keep-idle")
    graph.fill("#by", "state")
    by_state = weigh(stacks(recording, "--wall", "--total", "--root", "state"), lambda stack: stack[:1])
    assert graph.rows("values") == {state: [weight] for state, weight in by_state.items()} and len(by_state) > 1
    state = list(graph.rows("values"))[1]
    graph.click(f"#values td[title={state}]")
    graph.fill("#by", "")
    assert_shows(graph, stacks(recording, "--wall", "--total", "--where", f"state={state}"))
    graph.click("#filter")
    assert graph.total() == sum(by_state.values())
    assert show(recording, "--labels", "none").texts("#by option") == [
        "No grouping",
        "Group by pool",
        "Group by state",
    ]


def test_only_the_users_own_code(show, stacks, save):
    generator = random.Random(3)
    lines = [";".join(generator.choices("abXYZ", k=generator.randint(1, 20))) + f" {n + 1}" for n in range(200)]
    inputs = save("\n".join(lines[:100]) + "\nX;Y 900\n", "one.txt"), save("\n".join(lines[100:]) + "\n", "two.txt")
    for roots in [], ["--root", "source"]:
        graph = show(*inputs, "--app", "[ab]", *roots)
        graph.click("#own")

        def own(stack, roots=roots):
            return [(*stack[: len(roots) // 2], *([name for name in stack if name in "ab"] or ["[no own code]"]))]

        assert_shows(graph, weigh(stacks(*inputs, *roots), own))


def test_diff_by_share(show, save):
    base = save("m;a 5000\nm;b 2500\nm;gone 2499\nm;rare 1\n", "base.txt")
    graph = show("--diff", base, save("m;a 500\nm;b 100\nm;new 400\n"))
    assert exact(graph.text("#total")) == [10000, 1000]
    assert "scaled" in graph.text("#total") and "share, callees included" in graph.text("#legend")
    figures = [[graph.hover(x, 2)[key] for key in ("name", "Base", "New", "Change")] for x in (0.3, 0.6, 0.75, 0.9)]
    assert figures == [
        ["a", "50.00% · 5,000 samples", "50.00% · 500 samples", "0.00 pp (noise: within ±4.97)"],
        ["b", "25.00% · 2,500 samples", "10.00% · 100 samples", "-15.00 pp"],
        ["gone", "24.99% · 2,499 samples", "0.00% · 0 samples", "-24.99 pp (gone)"],
        ["new", "0.00% · 0 samples", "40.00% · 400 samples", "+40.00 pp (new)"],
    ]
    same, less, gone, new = (graph.colour(x, 2) for x in (0.3, 0.6, 0.75, 0.9))
    assert same[0] == same[2] and gone[2] - gone[0] > less[2] - less[0] > 0 > new[2] - new[0]
    listed = graph.run("$$('#functions tr > :first-child').map((cell) => cell.title || cell.textContent)")
    assert listed[:7] == ["Gains", "new", "Losses", "gone", "b", "Within sampling noise", "rare"]
    graph.click("#findings a")
    assert graph.text("#chosen-name") == "new" and graph.path() == ["", "new"]
    assert graph.text("#chosen-figures") == "self 0.00% → 40.00% · total 0.00% → 40.00%"
    assert graph.area("#callers td:last-child")["right"] == pytest.approx(graph.area("#callers")["right"], abs=1)
    graph.click("#reset")
    assert graph.texts("#functions mark") == ["new", "gone", "gone"]
    graph.fill("#widths", "new")
    assert graph.hover(0.75, 2)["name"] == "new"


@one_browser
def test_diff_marks_callers_too(show, save):
    sides = save("p;a 5\np;b 5\n", "base.txt"), save("p;a 20\np;b 20\n")
    for options, change in ([], "0.00 pp"), (["--no-scale"], "+300.00 pp"):
        tooltip = show("--diff", *sides, *options).hover(0.5, 1)
        assert (exact(tooltip["Base"]), exact(tooltip["New"]), tooltip["Change"]) == ([10], [40], change)


@one_browser
def test_jmh_trials_are_compared_for_each_operation(show, save, tmp_path):
    results, trials = [], []
    for name, score in ("fast", 100), ("slow", 25):
        trials.append(tmp_path / f"{name}-Throughput")
        trials[-1].mkdir()
        (trials[-1] / "collapsed-cpu.csv").write_text("p;a 500\np;b 500\n")
        head = {"jmhVersion": "1.37", "benchmark": name, "mode": "thrpt", "threads": 1, "measurementTime": "1 s"}
        results.append(head | {"primaryMetric": {"scoreUnit": "ops/s", "rawData": [[score]]}})
    save(json.dumps(results), "result.json")
    graph = show("--diff", *trials)
    assert graph.hover(0.5, 1)["Change"] == "+300.00 pp" and "for each operation" in graph.text("#total")


def test_huge_fractional_and_negative_values(show, save):
    graph = show(save("a;b 90000000000000001\na;c 1\nd 9000000000000000007\n"))
    assert graph.total() == 9090000000000000009
    assert graph.rows()["a"] == [0, 90000000000000002]
    graph.fill("#search", "^c$")
    graph.click("#next")
    assert exact(graph.hover(0.5, 2)["Total"]) == [1]
    graph = show(save("a;b 1234.05\na;c -2000.5\n"))
    assert graph.rows()["a"] == [0, Decimal("-766.45")]
    assert exact(graph.hover(0.5, 2)["Total"]) == [Decimal("-2000.5")]


@one_browser
def test_the_title_is_the_inputs_name(show, save, tmp_path):
    (tmp_path / "app").mkdir()
    base, new = save("m;a 1\nm;b 1\n", "app/base.txt"), save("a 2\n", "größe.txt")
    inputs = [new], [f"{base.parent}/"], [base, new], ["--diff", base, new], [f"{base.parent}/."]
    titles = ["größe.txt", "app", "base.txt and 1 more", "base.txt → größe.txt", "Flame graph"]
    assert [show(*arguments).run("document.title") for arguments in inputs] == titles


def test_names_are_text(show, save):
    attack = "</script><img src=x onerror=alert(1)><script>alert(2)</script>"
    names = [attack, "match\\", "\"'`${alert(3)}", "&lt<!--", "__proto__", "\ufeff日本語 😀 עברית", "a  b%20+#&"]
    text = "".join(f"main;{name} 1\n" for name in names).encode() + b"main;blk\x01x\x7f 1\nmain;caf\xe9 1\n"
    source = save(text, "<b onmouseover=alert(4)>.txt")
    graph = show(source, save("main 1\n"), "--title", attack)
    shown = sorted([*names, "blk\u2401x\u2421", "café"])
    assert graph.run("document.title") == graph.text("h1") == attack
    assert [graph.hover((i + 0.5) / 10, 2)["name"] for i in range(9)] == shown
    assert source.name in graph.text("#source")
    for name in shown:
        graph.click(f"#functions tr:nth-child({list(graph.rows()).index(name) + 1})")
        assert (graph.text("#chosen-name"), graph.rows("callers")) == (name, {"main": [1]})
    assert graph.texts("img, b") == []


def test_labels_are_cut_between_characters(show, save):
    parts = ["gr", "ö", "ß", "e\u0308", "😀", "👩‍👩‍👧"]
    graph = show(save("".join(f"{size:02};{''.join(parts * 9)} {size}\n" for size in range(12, 40))))
    labels = graph.run("drawn")
    cuts = {label for label in labels if label.startswith("g")}
    assert len(cuts) > 2
    assert cuts <= {"".join((parts * 9)[:count]) + "…" for count in range(54)}


def test_a_very_deep_stack_can_be_reached_and_saved(show, save):
    graph = show(save(";".join(f"f{n}" for n in range(3000)) + " 1\n"), size=PHONE)
    graph.run(f"($('#scroller').scrollTop = 0, {page.DRAWN})")
    area = graph.area("#graph")
    graph.mouse((area["x"] + 100, area["y"] + 8), "Down", "Up")
    assert graph.path()[-1] == "f2999"
    graph.click("#save")
    image = base64.b64decode(graph.run("saved.split(',')[1].slice(0, 32)"))
    assert image[:4] == b"\x89PNG" and 10000 < struct.unpack(">I", image[20:24])[0] <= 16384


def test_the_graph_by_keyboard(show, save):
    graph = show(save("m;a;x 1\nm;b;y 3\n"), size=(360, 700))
    graph.keys("Tab", "Enter")
    assert graph.run("document.activeElement.id") == "scroller" and graph.tooltip()["name"] == "all"
    assert graph.run("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    for key, name in ("Up", "m"), ("Up", "b"), ("Left", "a"), ("Enter", "a"), ("Up", "x"):
        graph.keys(key)
        assert graph.tooltip()["name"] == name
    for keys, path in (["Backspace"], ["m"]), (["Escape"], []), (["/", "y", "Enter"], ["m", "b", "y"]):
        graph.keys(*keys)
        assert graph.path() == ["all", *path]


@pytest.mark.parametrize("size", [PHONE, (1400, 900)])
def test_the_table_by_keyboard(show, save, size):
    graph = show(save("".join(f"main;run;f{n} {1000 - n}\n" for n in range(500))), size=size)
    focus = "[document.activeElement.parentElement.id, document.activeElement.cells?.[0].title]"
    graph.keys("t", "Down")
    assert graph.run(focus) == ["functions", "f1"]
    graph.keys("Enter", *["Tab"] * 3 * (size != PHONE))
    assert graph.run(focus) == ["callers", "run"]
    graph.keys("Enter")
    assert (graph.text("#chosen-name"), graph.run(focus)) == ("run", ["callers", "main"])


@one_browser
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
    graph.mouse(graph.place(0.9, 1), "Down", "Up")
    assert graph.path() == ["all", name] and graph.hover(0.5, 2)["name"] == "leaf"


def test_the_svg_is_drawn_and_its_labels_fit(browser, prof_convert, recording, tmp_path):
    attack = "</text><script>document.documentElement.remove()</script>"
    peers.run(prof_convert, "--count", recording, "--title", attack, tmp_path / "out.svg")
    browser("Navigate", {"url": (tmp_path / "out.svg").as_uri()})
    script = """const labels = [...document.querySelectorAll("g text")];
        const right = (node) => node.getBBox().x + node.getBBox().width;
        const spilled = labels.filter((label) => right(label) > right(label.previousSibling) + 1);
        return [document.querySelector("text").textContent, labels.length > 10, spilled.length];"""
    assert browser("ExecuteScript", {"script": script, "args": []}) == [attack, True, 0]
