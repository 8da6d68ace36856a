"""The Collector's pprofile package reads our OTLP, and we read its and jfrconv's."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import peers
import pytest

PPROFILE = "go.opentelemetry.io/collector/pdata/pprofile@v0.165.0"
LINK = "ab000000000000000000000000000001/cd00000000000002"


@pytest.fixture(scope="module")
def collector():
    return peers.go_program(Path(__file__).with_name("otlp_peer.go"), PPROFILE)


def observations(collector, path):
    return [json.loads(line) for line in peers.run(collector, "read", path).splitlines()]


def stacks(text):
    return {stack: int(weight) for stack, _, weight in (line.rpartition(" ") for line in text.splitlines())}


def test_the_collector_reads_a_recording(prof_convert, collector, root, tmp_path):
    recording, output = root / "examples/recording.jfr", tmp_path / "out.otlp"
    peers.run(prof_convert, recording, output)
    samples = observations(collector, output)
    assert (samples[0]["type"], samples[0]["unit"]) == ("cpu", "nanoseconds")
    assert {"samples", "cpu", "alloc_samples", "alloc_space"} <= {sample["type"] for sample in samples}

    for column in {sample["type"] for sample in samples}:
        sums = Counter()
        for sample in samples:
            if sample["type"] == column:
                sums[";".join(sample["frames"]) or "[no_stack]"] += sum(sample["values"])
        assert +sums == stacks(peers.run(prof_convert, "--no-class", "--value", column, recording, "-"))
    for sample in samples:
        # Pyroscope refuses a sample with more than one value.
        assert len(sample["times"]) == len(sample["values"]) == 1
        assert all(0 <= time - sample["start"] < sample["duration"] for time in sample["times"])
    assert any(sample["attributes"].get("thread.name") for sample in samples)


@pytest.mark.parametrize("form", ["proto", "json", "framed"])
def test_we_read_the_collector(prof_convert, collector, form, tmp_path):
    command = [collector, "write", "json" if form == "json" else "proto"]
    message = subprocess.run(command, capture_output=True, check=True).stdout
    source, output = tmp_path / "in", tmp_path / "out.otlp"
    source.write_bytes(len(message).to_bytes(4, "big") + message if form == "framed" else message)
    assert stacks(peers.run(prof_convert, "--total", "--root", "service.name,thread", source, "-")) == {
        "shop;worker-1;main;größe": 20_000_000,
        "cart;worker-1;main;größe": 30_000_000,
    }

    peers.run(prof_convert, source, output)
    counts = [sample for sample in observations(collector, output) if sample["type"] == "samples"]
    shop = [sample for sample in counts if sample["resource"] == {"service.name": "shop"}]
    assert {sample["resource"]["service.name"] for sample in counts} == {"shop", "cart"}
    assert [sample["times"] for sample in shop] == [[1_700_000_000_000_000_001], [1_700_000_000_000_000_002]]
    assert (counts[0]["attributes"], counts[0]["link"]) == ({"thread.name": "worker-1"}, LINK)


def test_we_read_jfrconv(prof_convert, jfrconv, root, tmp_path):
    """Its OTLP is held to its own collapsed text."""
    results = []
    for form in ("otlp", "collapsed"):
        peers.run(*jfrconv, "--cpu", "-o", form, root / "examples/recording.jfr", tmp_path / form)
        results.append(stacks(peers.run(prof_convert, "--as", "cpu", "--cpu", "--norm", tmp_path / form, "-")))
    assert results[0] == results[1] != {}
