"""We read what Node, Chromium, Go and the JDK write, and agree with a count that shares nothing with our readers."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import peers
import pytest
from test_neighbours import SLEEPER, SPIN, stacks

KEEP = """
globalThis.kept = [];
function keep() { for (let i = 0; i < 3000; i++) kept.push(new Array(100).fill(i)); }
keep();
"""
GOROUTINES = """
package main

import ("os"; "runtime/pprof"; "sync"; "time")

type Cart struct{ sync.Mutex }

func (c *Cart) total() { c.Lock() }

func main() {
    cart := &Cart{}
    cart.total()
    for range 3 { go cart.total() }
    time.Sleep(300 * time.Millisecond)
    for debug, name := range []string{"0.pb.gz", "1.txt", "2.txt"} {
        file, _ := os.Create(name)
        pprof.Lookup("goroutine").WriteTo(file, debug)
    }
}
"""


def by_leaf(text):
    sums = Counter()
    for stack, weight in stacks(text).items():
        sums[re.sub(r"^\(anonymous.*|^\[no_stack\]$", "", stack.rpartition(";")[2])] += weight
    return sums


def leaves_of_trace(path):
    """Of the first profile of each process."""
    names, counts = {}, Counter()
    chunks = [event for event in json.loads(path.read_text())["traceEvents"] if event["name"] == "ProfileChunk"]
    for event in sorted((event for event in chunks if event["id"] == "0x1"), key=lambda event: event["ts"]):
        profile = event["args"]["data"].get("cpuProfile", {})
        for node in profile.get("nodes", []):
            names[event["pid"], event["id"], node["id"]] = node["callFrame"]["functionName"].replace("(root)", "")
        counts.update(names[event["pid"], event["id"], sample] for sample in profile.get("samples", []))
    return counts


def test_a_trace_from_node(prof_convert, tmp_path):
    """The trace holds two profiles of the same time: that of tracing, and that of --cpu-prof."""
    tracing = ["--trace-event-categories", "disabled-by-default-v8.cpu_profiler"]
    peers.run("node", "--no-opt", *tracing, "--cpu-prof", "--cpu-prof-name=own.cpuprofile", "-e", SPIN, cwd=tmp_path)
    path = tmp_path / "node_trace.1.log"
    assert by_leaf(peers.run(prof_convert, "--strict", path, "-"))["spin"] == leaves_of_trace(path)["spin"] > 0
    ours, own = (by_leaf(peers.run(prof_convert, "--total", file, "-")) for file in (path, tmp_path / "own.cpuprofile"))
    assert ours.total() == pytest.approx(own.total(), rel=0.4)


def test_a_trace_from_chromium(prof_convert, tmp_path):
    page, path = tmp_path / "page.html", tmp_path / "trace.json"
    page.write_text(f"<script>{SPIN}</script>")
    tracing = ["--trace-startup=-*,disabled-by-default-v8.cpu_profiler", "--trace-startup-format=json"]
    tracing += [f"--trace-startup-file={path}", "--trace-startup-duration=0"]
    plain = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    peers.run("chromium", *plain, f"--user-data-dir={tmp_path / 'data'}", *tracing, "--dump-dom", page.as_uri())
    leaves = by_leaf(peers.run(prof_convert, "--strict", "--where", "thread=CrRendererMain", path, "-"))
    assert leaves == leaves_of_trace(path) != {}


def test_a_heap_profile_from_node(prof_convert, tmp_path):
    path = tmp_path / "kept.heapprofile"
    flags = ["--heap-prof", "--heap-prof-interval=4096", f"--heap-prof-name={path.name}"]
    peers.run("node", *flags, "-e", KEEP, cwd=tmp_path)
    sizes, waiting = Counter(), [json.loads(path.read_text())["head"]]
    for node in waiting:
        sizes[node["callFrame"]["functionName"].replace("(root)", "")] += node["selfSize"]
        waiting += node["children"]
    assert by_leaf(peers.run(prof_convert, path, "-")) == +sizes
    assert sizes["keep"] == pytest.approx(3000 * 100 * 8, rel=0.25)


def test_goroutine_dumps_agree_with_gos_own_profile(prof_convert, tmp_path):
    (tmp_path / "main.go").write_text(GOROUTINES)
    peers.run("go", "run", "main.go", cwd=tmp_path)
    [(own, count)] = stacks(peers.run(prof_convert, "-I", ".*Cart.*", tmp_path / "0.pb.gz", "-")).items()
    assert count == 3
    for name in ("1.txt", "2.txt"):
        # The text leaves out the runtime's own frames at the leaf.
        [(stack, count)] = stacks(peers.run(prof_convert, "--strict", "-I", ".*Cart.*", tmp_path / name, "-")).items()
        assert count == 3 and own.startswith(stack) and stack.endswith("runtime_SemacquireMutex")


def test_jhsdb_and_logs_agree_with_jstack(prof_convert, tmp_path):
    source = tmp_path / "Sleeper.java"
    source.write_text(SLEEPER)
    with subprocess.Popen(peers.java_program(source), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jvm:
        jvm.stdout.readline()
        plain = peers.run("jstack", str(jvm.pid))
        debugged = peers.run("jhsdb", "jstack", "--pid", str(jvm.pid))

    def read(text):
        Path(tmp_path / "dump").write_text(text)
        return stacks(peers.run(prof_convert, "--strict", "--lines", "--root", "thread,state", tmp_path / "dump", "-"))

    lines = plain.splitlines()
    syslog = "".join(f"May  1 10:00:00 host java[1]: {line}\n".replace("\t", "#011") for line in lines if line)
    docker = "".join(json.dumps({"log": f"{line}\n", "stream": "stdout"}, separators=",:") + "\n" for line in lines)
    assert read(plain) == read(debugged) == read(syslog) == read(docker) != {}
