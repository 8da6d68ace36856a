"""The Firefox Profiler's own command loads what we write, and gives our totals."""

import json
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress

import peers
import pytest

PACKAGES = ("@firefox-devtools/profiler-cli@0.10.0",)


def wait_for(answer):
    """The command gives its daemon half a second to start, which is too little on a busy machine."""
    for _ in range(60):
        with suppress(RuntimeError):
            return answer()
        time.sleep(1)
    return answer()


@pytest.fixture(scope="module")
def recording(root):
    return root / "examples/recording.jfr"


@pytest.fixture
def load(prof_convert, tmp_path):
    """Converts and loads. Gives the file's content, and a way to ask the profiler."""

    def install(directory):
        peers.run("npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", directory, *PACKAGES)

    cli = peers.installed("profiler-cli", " ".join(PACKAGES), install) / "node_modules/.bin/profiler-cli"

    @contextmanager
    def load(*arguments):
        output = tmp_path / "out.firefox.json"
        peers.run(prof_convert, "-f", *arguments, output)
        # Its daemon listens on a socket in this directory, whose path must be short.
        with tempfile.TemporaryDirectory() as sessions:
            command = "env", f"PROFILER_CLI_SESSION_DIR={sessions}", "PROFILER_CLI_NO_SYMBOLICATE=1", cli

            def ask(*words):
                return json.loads(peers.run(*command, *words, "--session", "test", "--json"))

            try:
                peers.run(*command, "load", output, "--session", "test")
            except RuntimeError as error:
                if "still starting" not in str(error):
                    raise
                wait_for(lambda: ask("status"))
            try:
                yield json.loads(output.read_text()), ask
            finally:
                peers.run(*command, "stop", "test")

    return load


def assert_has_the_reports_functions(prof_convert, arguments, ask, selections, unit=1):
    report = json.loads(peers.run(prof_convert, "-o", "json", *arguments, "-"))
    answers = [ask("thread", "functions", "--thread", threads, "--limit", "100000") for threads in selections]
    for column in "self", "total":
        theirs = Counter()
        for answer in answers:
            theirs.update({item["name"]: item[f"{column}Samples"] for item in answer["functions"]})
        del theirs["[truncated]"]
        assert theirs == pytest.approx({item["name"]: item[column]["value"] / unit for item in report["functions"]})


def threads_with_samples(profile):
    return [f"t-{i}" for i, thread in enumerate(profile["threads"]) if thread["samples"]["length"]]


@pytest.mark.parametrize("kind, unit", [("--cpu", 1e6), ("--alloc", 1)])
def test_totals_by_function(load, prof_convert, recording, kind, unit):
    with load(recording, kind) as (profile, ask):
        assert_has_the_reports_functions(prof_convert, [recording, kind], ask, threads_with_samples(profile), unit)


def test_wall_samples_come_one_by_one_and_idle_ones_are_hidden(load, prof_convert, recording):
    """When several threads are selected, the profiler counts their samples and ignores the weights."""
    arguments = recording, "--wall", "--count"
    with load(*arguments) as (profile, ask):
        assert_has_the_reports_functions(prof_convert, arguments, ask, [",".join(threads_with_samples(profile))])
    assert all(thread["samples"]["time"] == sorted(thread["samples"]["time"]) for thread in profile["threads"])


def test_stacks_without_times_or_threads(load, prof_convert, tmp_path):
    (tmp_path / "in.txt").write_text('main;"</script>\\ 3\nmain;b;b 4\n')
    with load(tmp_path / "in.txt") as (_, ask):
        assert_has_the_reports_functions(prof_convert, [tmp_path / "in.txt"], ask, ["t-0"])


def test_pauses_and_gauges(load, prof_convert, root):
    recording = root / "tests/render/page/trouble.jfr.zst"

    def events(name):
        lines = peers.run(prof_convert, "--events", name, "-o", "jsonl", recording, "-").splitlines()
        return [json.loads(line) for line in lines]

    with load(recording) as (profile, ask):
        jvm = [thread["name"] for thread in profile["threads"]].index("JVM")
        (pauses,) = ask("thread", "markers", "--thread", f"t-{jvm}")["byType"]
        graphs = {counter["label"]: counter["graph"] for counter in ask("counter", "list")["counters"]}
    lengths = [event["duration"] / 1e6 for event in events("jdk.GCPhasePause")]
    assert pauses["count"] == len(lengths) and pauses["topMarkers"][0]["label"] == "System.gc()"
    assert [pauses["durationStats"][key] for key in ("min", "max")] == pytest.approx([min(lengths), max(lengths)])
    heaps = [event["heapUsed"] for event in events("jdk.GCHeapSummary") if event["when"] == "After GC"]
    assert graphs["Heap after GC"][-1] == heaps[-1]
    # The first reading goes back to before the recording, and is left out.
    loads = [event["machineTotal"] for event in events("jdk.CPULoad")][1:]
    milliseconds = profile["meta"]["profilingEndTime"]
    assert sum(graphs["Machine CPU"]) / milliseconds == pytest.approx(sum(loads) / len(loads), abs=0.03)


def test_threads_markers_and_allocations(load, prof_convert, recording):
    def by_thread(*options):
        sums = Counter()
        for line in peers.run(prof_convert, "--root", "thread", *options, recording, "-").splitlines():
            sums[line.partition(";")[0]] += int(line.rpartition(" ")[2])
        return sums

    with load(recording) as (profile, ask):
        threads = ask("thread", "list")["threads"]
        categories = ask("thread", "samples")
    assert +Counter({thread["name"]: thread["markerCount"] for thread in threads}) == by_thread("--lock", "--count")
    assert "Compiled" in str(categories) and "Inlined" in str(categories)
    allocated, waited = Counter(), Counter()
    for thread in profile["threads"]:
        allocated[thread["name"]] += sum(thread.get("nativeAllocations", {}).get("weight", []))
        waited[thread["name"]] += 1e6 * (sum(thread["markers"]["endTime"]) - sum(thread["markers"]["startTime"]))
    assert +allocated == by_thread("--alloc", "--total")
    assert dict(+waited) == pytest.approx(dict(by_thread("--lock", "--total", "--raw-weights")))
