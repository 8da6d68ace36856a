"""The report's pauses, pinning and contention against the JDK's `jfr view`, on a fresh recording."""

import json
import re
import shlex
from pathlib import Path

import peers
import pytest

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
LENGTH = r"[\d.]+ (?:ns|us|ms|s)"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("troubles") / "troubles.jfr"
    java = peers.jfr_with_views().resolve().with_name("java")
    peers.run("env", "-i", java, Path(__file__).with_name("Troubles.java"), path)
    return path


def view(name, recording):
    return peers.run(peers.jfr_with_views(), "-J-Duser.language=en", "view", "--width", "200", name, recording)


def as_printed(length):
    """`jfr view` rounds to three digits."""
    number, unit = length.split()
    return pytest.approx(float(number) * NANOSECONDS[unit], rel=0.005)


def report(prof_convert, recording, *flags):
    return json.loads(peers.run(prof_convert, "-q", "-o", "json", *flags, recording))


def test_pauses_equal_jfr_views(prof_convert, recording):
    theirs = dict(re.findall(r"^(.+): (.+)$", view("gc-pauses", recording), re.MULTILINE))
    assert int(theirs["Number of Pauses"]) >= 3
    assert report(prof_convert, recording)["health"]["gc_pauses"] == {
        "count": int(theirs["Number of Pauses"]),
        "sum": as_printed(theirs["Total Pause Time"]),
        "longest": as_printed(theirs["Maximum Pause Time"]),
    }


def test_pinning_equals_jfr_views(prof_convert, recording):
    rows = re.findall(rf"(\d+) +({LENGTH}) +({LENGTH}) *$", view("pinned-threads", recording), re.MULTILINE)
    [(count, longest, total)] = rows
    [ours] = report(prof_convert, recording, "--pinned")["sites"]
    assert ours["name"] == "Troubles.nap"
    assert (ours["count"], ours["longest"], ours["total"]["value"]) == (
        int(count),
        as_printed(longest),
        as_printed(total),
    )


def test_contention_equals_jfr_views(prof_convert, recording):
    pattern = rf"^Troubles\.contend\(\) +(\d+) +({LENGTH}) +({LENGTH})"
    [(count, mean, longest)] = re.findall(pattern, view("contention-by-site", recording), re.MULTILINE)
    [ours] = [site for site in report(prof_convert, recording, "--lock")["sites"] if site["name"] == "Troubles.contend"]
    assert ours["count"] == int(count) >= 3
    assert (ours["total"]["value"] / ours["count"], ours["longest"]) == (as_printed(mean), as_printed(longest))


def test_a_deadlock_comes_first_and_its_command_shows_the_threads(prof_convert, recording):
    finding = report(prof_convert, recording)["findings"][0]
    assert finding["type"] == "deadlock"
    shown = peers.run(prof_convert, *shlex.split(finding["command"])[1:])
    assert "Found one Java-level deadlock" in shown and "Troubles.deadlock" in shown
