import json
import shutil
from pathlib import Path

import peers
import pytest

JMH = ["org.openjdk.jmh:jmh-core:1.37", "org.openjdk.jmh:jmh-generator-annprocess:1.37"]
HARNESS = r".*jmh_generated.*|org.openjdk.jmh.*"
# JMH lets each profiler name the folder in its own way.
ASYNC_TRIALS = ["bench.Trials.work-Throughput-text-a_2Fb+c", "bench.Trials.work-Throughput-text-50_25_2Bx"]
JFR_TRIALS = ["bench.Trials.work-Throughput-text-a%2Fb+c", "bench.Trials.work-Throughput-text-50%25%2Bx"]


def run_jmh(folder, profiler, source="Trials.java", options=("-f", "1", "-i", "1", "-r", "3")):
    java = peers.java_program(Path(__file__).with_name(source), *JMH)[:-1]
    options = ["-wi", "1", "-w", "1", "-foe", "true", *options]
    peers.run(*java, "org.openjdk.jmh.Main", *options, "-prof", f"{profiler};dir={folder}")
    return folder


@pytest.fixture(scope="module")
def every_output(tmp_path_factory):
    """Two runs into one folder: with jfr among the outputs, async-profiler leaves the others empty."""
    folder = tmp_path_factory.mktemp("jmh")
    for options in "output=collapsed,flamegraph,tree,text", "event=cpu;alloc=64k;lock=1us;output=jfr":
        run_jmh(folder, f"async:libPath={peers.async_profiler()};{options}")
    return folder


def test_a_trial_counts_once(tool, every_output):
    recordings = [every_output / trial / "jfr-cpu.jfr" for trial in ASYNC_TRIALS]
    assert tool.hottest(every_output) == "Trials.planted"
    assert tool.stacks(every_output) == tool.stacks(*recordings)
    assert tool.sources(every_output) == set(ASYNC_TRIALS)


def test_the_other_outputs_serve_without_the_recording(tool, every_output, tmp_path):
    trial = Path(shutil.copytree(every_output / ASYNC_TRIALS[0], tmp_path / ASYNC_TRIALS[0]))
    (trial / "jfr-cpu.jfr").unlink()
    assert tool.stacks("--cpu", trial) == tool.stacks(trial / "collapsed-cpu.csv")
    assert tool.hottest(trial / "summary-cpu.txt") == "Trials.planted"


def test_the_harness_can_be_hidden(tool, every_output):
    stacks = tool.stacks("--hide", HARNESS, every_output)
    assert stacks.total() == tool.stacks(every_output).total()
    assert not any("jmh" in stack for stack in stacks)


def test_two_trials_compare_by_share(tool, every_output):
    trials = [every_output / trial for trial in ASYNC_TRIALS]
    assert "Trials.extra" in tool.run("--diff", "--max-change", "10", *trials, status=3).stdout


def test_one_file_gives_every_event(tool, every_output):
    assert tool.hottest("--alloc", every_output) == "long[]"
    assert tool.hottest("--lock", "--no-class", every_output) == "Trials.work"


def test_the_jdks_recorder(tool, tmp_path):
    run_jmh(tmp_path, "jfr:configName=profile")
    assert tool.hottest(tmp_path) == "Trials.planted"
    assert tool.sources(tmp_path) == set(JFR_TRIALS)


@pytest.mark.parametrize(("mode", "threads", "forks"), [("thrpt", "2", "1"), ("avgt", "1", "2"), ("sample", "1", "1")])
def test_an_operation_has_the_bytes_that_it_allocates(tool, tmp_path, mode, threads, forks):
    options = ["-bm", mode, "-t", threads, "-f", forks, "-i", "2", "-r", "1500ms", "-tu", "us"]
    options += ["-rf", "json", "-rff", tmp_path / "result.json"]
    profiler = f"async:libPath={peers.async_profiler()};event=cpu;alloc=256k;output=jfr"
    run_jmh(tmp_path, profiler, "Sizes.java", options)
    small, large = (next(tmp_path.glob(f"*-size-{size}")) for size in (1, 10))
    for trial, allocated in (small, 4096), (large, 8192):
        weight = json.loads(tool.run("--alloc", "-o", "json", trial).stdout)["weight"]
        assert weight["value"] / weight["operations"] == pytest.approx(allocated, rel=0.15)
    verdict = tool.run("--diff", "--max-change", "100", small, large, status=3).stdout
    assert "Sizes.compute gained" in verdict
    assert tool.run("--diff", "--max-change", "10", large, small).returncode == 0
