"""The report, merges and comparisons against Go's pprof, and the gate on a real Java program."""

import collections
import json
import re
import subprocess
from pathlib import Path

import peers
import pytest

HERE = Path(__file__).parent
EVERY_NODE = ["-symbolize=none", "-nodefraction=0", "-edgefraction=0", "-nodecount=100000"]
DIFF = ["--diff", "--keep-hidden"]
COLUMNS = [("cpu", "cpu"), ("cpu", "samples"), ("heap", "alloc_space"), ("heap", "inuse_objects"), ("java", "cpu")]


@pytest.fixture(scope="module")
def pairs(tmp_path_factory, prof_convert, root):
    """Two pprof files of each sort: Go's own CPU and heap profiles, and ours of two Java recordings."""
    directory = tmp_path_factory.mktemp("pairs")
    program = peers.go_program(HERE / "report_workload.go")
    recordings = {"base": "examples/recording.jfr", "new": "tests/data/jfr/asprof-multichunk.jfr.zst"}
    for rounds, (side, recording) in enumerate(recordings.items()):
        peers.run(program, directory / side, str(1 + 5 * rounds))
        peers.run(prof_convert, "--labels", "state", root / recording, directory / f"{side}-java.pb.gz")
    return {sort: [directory / f"{side}-{sort}.pb.gz" for side in recordings] for sort in ("cpu", "heap", "java")}


def pprof_report(pprof, column, *arguments):
    unit = {"cpu": "ns", "alloc_space": "B"}.get(column, "count")
    return peers.run(pprof, *EVERY_NODE, f"-sample_index={column}", f"-unit={unit}", *arguments)


def plain(name):
    return re.sub(r" \((partial-)?inline\)$", "", name)


def pprof_top(pprof, column, *arguments):
    text = pprof_report(pprof, column, "-top", *arguments)
    rows = re.findall(r"^ *(-?\d+)\w* +\S+% +\S+% +(-?\d+)\w* +\S+%  (.+)$", text, re.MULTILINE)
    return {plain(name): (int(flat), int(cum)) for flat, cum, name in rows if (flat, cum) != ("0", "0")}


def pprof_traces(pprof, column, *arguments):
    """The weight of each stack, with its lines and labels."""
    weights = collections.Counter()
    for trace in re.split(r"^-+\+-+\n", pprof_report(pprof, column, "-traces", "-lines", *arguments), flags=re.M)[1:]:
        found = re.search(r"^ *(-?\d+)\w*   ", trace, re.MULTILINE)
        if found:
            weights[trace[: found.start()], trace[found.end() :]] += int(found[1])
    return {trace: weight for trace, weight in weights.items() if weight}


def report(prof_convert, column, *arguments):
    return json.loads(peers.run(prof_convert, "-o", "json", "--no-class", "--value", column, *arguments))


def net(amount):
    return amount["value"] - amount.get("base_value", 0)


def our_top(prof_convert, column, *arguments):
    functions = report(prof_convert, column, *arguments)["functions"]
    rows = {function["name"]: (net(function["self"]), net(function["total"])) for function in functions}
    return {name: row for name, row in rows.items() if row != (0, 0) and name != "[no_stack]"}


@pytest.mark.parametrize(("sort", "column"), COLUMNS)
def test_top_equals_pprofs(prof_convert, pprof, pairs, sort, column):
    expected = pprof_top(pprof, column, pairs[sort][0])
    assert len(expected) > 3
    assert our_top(prof_convert, column, pairs[sort][0]) == expected


@pytest.mark.parametrize(("sort", "column"), COLUMNS)
def test_merge_equals_pprofs(prof_convert, pprof, pairs, sort, column, tmp_path):
    peers.run(prof_convert, *pairs[sort], tmp_path / "merged.pb.gz")
    expected = pprof_traces(pprof, column, *pairs[sort])
    assert len(expected) > 1
    assert pprof_traces(pprof, column, tmp_path / "merged.pb.gz") == expected
    assert our_top(prof_convert, column, *pairs[sort], "-") == pprof_top(pprof, column, *pairs[sort])


@pytest.mark.parametrize(("sort", "column"), COLUMNS)
def test_diff_equals_pprofs(prof_convert, pprof, pairs, sort, column, tmp_path):
    base, new = pairs[sort]
    ours, theirs = tmp_path / "ours.pb.gz", tmp_path / "theirs.pb.gz"
    peers.run(prof_convert, *DIFF, base, new, ours)
    peers.run(pprof, "-symbolize=none", "-proto", f"-output={theirs}", f"-diff_base={base}", new)
    traces = pprof_traces(pprof, column, theirs)
    assert any("pprof::base" in labels for labels, _ in traces)
    assert pprof_traces(pprof, column, ours) == traces
    assert our_top(prof_convert, column, *DIFF, base, new) == pprof_top(pprof, column, theirs)
    direct = report(prof_convert, column, *DIFF, base, new)
    assert report(prof_convert, column, theirs)["functions"] == direct["functions"]


def test_change_of_share_equals_pprofs_normalized_diff(prof_convert, pprof, pairs):
    base, new = pairs["cpu"]
    expected = pprof_top(pprof, "cpu", "-normalize", f"-diff_base={base}", new)
    ours = report(prof_convert, "cpu", *DIFF, base, new)
    for function in ours["functions"]:
        flat, cum = (100 * value / ours["weight"]["base_value"] for value in expected.get(function["name"], (0, 0)))
        assert (function["self"]["change"], function["total"]["change"]) == pytest.approx((flat, cum), abs=0.001)


def test_callers_and_callees_equal_pprofs(prof_convert, pprof, pairs):
    heap = pairs["heap"][0]
    text = pprof_report(pprof, "alloc_space", r"-peek=^main\.encode$", heap)
    halves = re.split(r"^.*%.*%.*% +\| main\.encode$", text, flags=re.M)
    ours = report(prof_convert, "alloc_space", "--peek", r"main\.encode", heap)["peek"]
    for half, key in zip(halves, ["callers", "callees"], strict=True):
        expected = {plain(name): int(value) for value, name in re.findall(r"(\d+)B +\S+% \|   (.+)", half)}
        assert expected
        assert {entry["name"]: entry["total"]["value"] for entry in ours[key]} == expected


def test_gate_fails_only_the_slower_java_program(prof_convert, tmp_path):
    java, *program = peers.java_program(HERE / "Slowdown.java")
    for name, factor in [("base", 1), ("again", 1), ("slower", 3)]:
        agent = f"-agentpath:{peers.async_profiler()}=start,event=cpu,interval=1ms,file={tmp_path / name}.jfr"
        peers.run(java, "-XX:-Inline", agent, *program, str(factor), "2000")

    def gate(name):
        command = [prof_convert, "--diff", tmp_path / "base.jfr", tmp_path / f"{name}.jfr", "--max-change", "10"]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)

    assert gate("again").returncode == 0
    slower = gate("slower")
    assert slower.returncode == 3
    assert re.search(r"Changes by self cpu\n.*\n +\+\d.* Slowdown\.parse\n", slower.stdout)
    assert re.match(r"Slowdown\.parse gained [\d.]+ points of cpu, over the limit of 10 points", slower.stdout)
