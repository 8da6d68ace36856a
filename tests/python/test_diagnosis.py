"""A diagnosis has what the command's JSON has."""

import json
from dataclasses import asdict

import profformat
import pytest


def known(fields):
    """JSON has null, or no field, where the library has 0."""
    return {name: value for name, value in fields.items() if value}


def test_sites_labels_and_slow_events(command, recording):
    report = json.loads(command("--lock", "--by=thread", "--slowest=3", "-o", "json", recording))
    options = {"lock": True, "by": "thread", "slowest": 3}
    ours = profformat.read(recording).diagnose(**options)
    assert ours == profformat.read(recording, **options).diagnose()

    def lengths(row):
        return row["total"]["value"], 0, row["count"], row["median"], row["p99"], row["longest"]

    assert ours.sites == [profformat.Group(row["name"], row["detail"], *lengths(row)) for row in report["sites"]] != []
    assert ours.by == [profformat.Group("", row["name"], *lengths(row)) for row in report["by"]] != []
    assert len(ours.slowest) == 3
    for event, row in zip(ours.slowest, report["slowest"], strict=True):
        assert event.time.timestamp() == pytest.approx(row["time"], abs=2e-6, rel=0)
        assert event == profformat.SlowEvent(
            "lock", row["site"], row["detail"], row["thread"], event.time, row["length"]
        )
    for name, value in known(asdict(ours.health)).items():
        assert value == pytest.approx(report["health"][name], rel=1e-4)


def test_caveats(command, root):
    path = root / "tests/data/jfr/jdk17.jfr.zst"
    expected = [(row["type"], row["kind"], row["text"]) for row in json.loads(command("-o", "json", path))["caveats"]]
    assert profformat.read(path).diagnose().caveats == [profformat.Caveat(*row) for row in expected] != []


def test_findings(command, root):
    path = root / "tests/data/jfr/asprof-multichunk.jfr.zst"
    expected = json.loads(command("-o", "json", path))["findings"]
    findings = profformat.read(path).diagnose().findings
    assert findings
    for finding, row in zip(findings, expected, strict=True):
        assert known(asdict(finding)) | {"command": ""} == known(row) | {"command": ""}
        assert finding.command.split()[-1] == row["command"].split()[-1]
