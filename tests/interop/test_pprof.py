"""Go's pprof reads what we write, and Go's compiler optimises by a profile that we rewrote."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import peers
import pytest

WORKLOAD = Path(__file__).with_name("pgo_workload.go")


@pytest.fixture(scope="module")
def go_profile(tmp_path_factory):
    path = tmp_path_factory.mktemp("go") / "cpu.pb.gz"
    peers.run(peers.go_program(WORKLOAD), path)
    return path


def traces(pprof, path, column):
    """The stacks as pprof shows them, in the form of collapsed lines."""
    sums = Counter()
    text = peers.run(pprof, "-symbolize=none", "-traces", f"-sample_index={column}", "-unit=minimum", path)
    for trace in re.split(r"-+\+-+\n", text)[1:-1]:
        lines = [line for line in trace.splitlines() if not re.match(r" *\S+:  ", line)]
        weight, lines[0] = lines[0].split(maxsplit=1)
        sums[";".join(line.strip().removesuffix(" (inline)") for line in reversed(lines))] += int(weight)
    return sorted(f"{stack} {weight}" for stack, weight in sums.items() if weight)


@pytest.mark.parametrize("column", ["samples", "alloc_samples"])
def test_each_stack_of_a_recording_weighs_what_it_does_as_text(prof_convert, pprof, root, column, tmp_path):
    recording, output = root / "examples/recording.jfr", tmp_path / "out.pb.gz"
    peers.run(prof_convert, recording, output)
    text = peers.run(prof_convert, "--no-class", "--value", column, recording, "-")
    assert traces(pprof, output, column) == sorted(
        line for line in text.splitlines() if not line.startswith("[no_stack] ")
    )


def test_we_see_the_stacks_that_pprof_sees(prof_convert, pprof, go_profile):
    assert sorted(peers.run(prof_convert, go_profile, "-").splitlines()) == traces(pprof, go_profile, "samples")


@pytest.mark.parametrize("route", [[], ["pfz"], ["otlp"]])
def test_pprof_sees_no_change(prof_convert, pprof, go_profile, route, tmp_path):
    source = go_profile
    for suffix in [*route, "pb.gz"]:
        peers.run(prof_convert, source, tmp_path / f"out.{suffix}")
        source = tmp_path / f"out.{suffix}"
    report = [pprof, "-symbolize=none", "-top", "-addresses", "-nodefraction=0"]
    assert peers.run(*report, source) == peers.run(*report, go_profile)


def test_pgo_makes_the_same_decisions(prof_convert, go_profile, tmp_path):
    rewritten = tmp_path / "rewritten.pb.gz"
    peers.run(prof_convert, go_profile, rewritten)
    edges = [peers.run("go", "tool", "preprofile", "-i", path) for path in (go_profile, rewritten)]
    assert "main.main\nmain.mix\n" in edges[0]
    assert edges[1] == edges[0]

    # As a flag of the compiler, the profile applies to this package alone, and the runtime is not rebuilt.
    shutil.copy(WORKLOAD, tmp_path / "main.go")

    def inlines_the_hot_call(flags):
        command = ["go", "build", "-o", tmp_path / "program", f"-gcflags=-m {flags}", "main.go"]
        return (
            "inlining call to mix"
            in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
        )

    assert not inlines_the_hot_call("")
    assert inlines_the_hot_call(f"-pgoprofile={rewritten}")
