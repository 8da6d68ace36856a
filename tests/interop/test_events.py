"""Our events are the JDK's, other tools take our tables and copies, and docs/events.md runs as it stands."""

import csv
import json
import re
import subprocess
import sys
from datetime import datetime

import archive_reader
import old_jfr
import peers
import pytest
import same_events

TABLE_TOOLS = ("duckdb==2.0.1", "pandas==3.1.2")
RECORDINGS = ["tests/data/jfr/asprof-multichunk.jfr.zst", "tests/data/jfr/jdk25-cputime.jfr.zst"]


@pytest.fixture(scope="module")
def with_table_tools():
    """Runs Python that can import DuckDB and pandas, and returns the JSON that it prints."""

    def install(directory):
        peers.run(
            sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", directory, *TABLE_TOOLS
        )

    path = peers.installed("table-tools", " ".join([sys.version, *TABLE_TOOLS]), install)
    start = "import json, duckdb; duckdb.sql('SET autoinstall_known_extensions = false')\n"
    return lambda code, cwd: json.loads(
        peers.run("env", f"PYTHONPATH={path}", sys.executable, "-c", start + code, cwd=cwd)
    )


def rows_of(prof_convert, *arguments):
    return [json.loads(line) for line in peers.run(prof_convert, "-o", "jsonl", *arguments, "-").splitlines()]


def test_the_jdk_and_jmc_agree_with_our_values_and_copies(prof_convert, root):
    recordings = [root / path for path in [*RECORDINGS, "tests/data/jfr/jdk17.jfr.zst"]]
    outcomes = list(same_events.compare(prof_convert.parents[1], recordings, same_events.CHECKS))
    assert len(outcomes) == len(recordings) * len(same_events.CHECKS)
    for path, check, outcome in outcomes:
        # RecordingFile turns ticks into time with a double, which can be one nanosecond off.
        drift = "(, times within 1 ns)?" if check == "values" else ""
        assert re.fullmatch(rf"same \d{{3,}}{drift}", outcome), (path.name, check, outcome)


def test_a_cut_has_the_events_that_the_jdk_prints_for_its_time(prof_convert, root, tmp_path):
    (tmp_path / "whole.jfr").write_bytes(same_events.unpacked(root / RECORDINGS[1]))
    peers.run(
        prof_convert, "--events", "JavaMonitorEnter", "--from", "1s", tmp_path / "whole.jfr", tmp_path / "cut.jfr"
    )
    whole, cut = (
        json.loads(peers.run("jfr", "print", "--json", "--events", "JavaMonitorEnter", tmp_path / name))["recording"][
            "events"
        ]
        for name in ("whole.jfr", "cut.jfr")
    )
    whole, cut = (sorted(events, key=lambda event: event["values"]["startTime"]) for events in (whole, cut))
    assert 10 < len(cut) < len(whole) - 10
    assert cut == whole[-len(cut) :]


def test_jmc_reads_a_copy_of_format_0_9_whose_frames_have_no_bytecode_index(prof_convert, tmp_path, monkeypatch):
    monkeypatch.setattr(old_jfr, "FRAME", [field for field in old_jfr.FRAME if field[0] != "bci"])
    chunk = old_jfr.Chunk(1_400_000_000_000)
    for _ in range(5):
        chunk.event("java/thread_sleep", 41, 1, 10)
    chunk.checkpoint(
        {
            old_jfr.THREAD: {41: ["main"]},
            old_jfr.SYMBOL: {1: ["app/Job"], 2: ["run"], 3: ["()V"]},
            old_jfr.CLASS: {1: [0, 1]},
            old_jfr.METHOD: {1: [1, 2, 3]},
            old_jfr.FRAME_TYPE: {0: ["Interpreted"]},
            old_jfr.STACK: {1: [False, [[1, 7, 0], [1, 8, 0]]]},
        }
    )
    old = tmp_path / "old.jfr"
    old.write_bytes(bytes(chunk))
    assert list(same_events.compare(prof_convert.parents[1], [old], ["jmc"])) == [(old, "jmc", "same 5")]
    assert rows_of(prof_convert, "--events", "all", "--lines", old)[0]["stackTrace"] == [
        "app.Job.run:8",
        "app.Job.run:7",
    ]


@pytest.mark.parametrize("recording", RECORDINGS)
def test_a_reader_that_follows_the_specification(prof_convert, root, tmp_path, recording):
    peers.run(prof_convert, "--events", "all", "--keep-secrets", root / recording, tmp_path / "all.pfz")
    rows = iter(rows_of(prof_convert, "--events", "all", "--keep-secrets", "--lines", root / recording))
    frames_seen = 0
    for chunk in archive_reader.chunks((tmp_path / "all.pfz").read_bytes()):
        for name, event in chunk.events:
            row, head = next(rows), chunk.head
            seconds, nanos = row["startTime"].rstrip("Z").split(".")
            time = int(datetime.fromisoformat(f"{seconds}+00:00").timestamp()) * 10**9 + int(nanos)
            elapsed = (event["startTime"] - head["start_ticks"]) * 10**9 // head["ticks_per_second"]
            assert name == row["type"] and abs(head["start"] + elapsed - time) <= 1
            frames = event["stackTrace"][0]["frames"] if row.get("stackTrace") else []
            for frame, text in zip(frames, row.get("stackTrace") or [], strict=True):
                method = frame["method"][0]["name"][0]["string"]
                line = f":{frame['lineNumber']}" if 0 < frame["lineNumber"] < 2**31 else ""
                assert not method.isascii() or text.endswith(method.decode() + line)
            frames_seen += len(frames)
    assert next(rows, None) is None and frames_seen > 1000


def test_duckdb_pandas_and_jq_take_the_tables(prof_convert, root, tmp_path, with_table_tools):
    for name in ("orders.csv", "orders.jsonl"):
        peers.run(prof_convert, "--events", "Order", root / "tests/data/events/shop.jfr", tmp_path / name)
    query = "SELECT epoch_ms(min(startTime::TIMESTAMP)), sum(duration)::BIGINT, max(type_) FROM '{}'"
    code = f"""import pandas
frames = pandas.read_csv('orders.csv'), pandas.read_json('orders.jsonl', lines=True)
ducks = [duckdb.sql({query!r}.format(name)).fetchall()[0] for name in ('orders.csv', 'orders.jsonl')]
print(json.dumps([ducks, [[int(frame.duration.sum()), frame.type_[2]] for frame in frames]]))"""
    assert with_table_tools(code, tmp_path) == [
        [[1_700_000_000_200, 301_500_000, "pooled"]] * 2,
        [[301_500_000, 'a,"b"']] * 2,
    ]
    assert (
        peers.run("jq", "-sc", "map(.stackTrace[-1]?)", tmp_path / "orders.jsonl")
        == '["shop.Cart.total",null,"shop.Cart.main"]\n'
    )


def test_the_page_on_events(prof_convert, root, tmp_path, with_table_tools):
    recording = tmp_path / "app.jfr"
    recording.write_bytes(same_events.unpacked(root / "tests/data/jfr/jdk17.jfr.zst"))
    page = (root / "docs/events.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    subprocess.run(
        ["/bin/sh", "-ec", script],
        cwd=tmp_path,
        env={"PATH": str(prof_convert.parent)},
        check=True,
        capture_output=True,
    )
    queries = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    code = f"print(json.dumps([duckdb.sql(query).fetchall() for query in {queries!r}], default=str))"
    pauses, locks, allocations = with_table_tools(code, tmp_path)

    assert pauses == [["G1 Evacuation Pause", 1, 2.667322, 2.667322]]
    waits = rows_of(prof_convert, "--events", "JavaMonitorEnter", recording)
    assert locks == [
        ["java.lang.Object", "Workload.contendForMonitor", 79, pytest.approx(sum(w["duration"] for w in waits) / 1e6)]
    ]
    with (tmp_path / "samples.csv").open(encoding="utf-8") as file:
        allocated = sum(int(row["total"]) for row in csv.DictReader(file) if row["kind"] == "alloc")
    assert len(allocations) > 1 and sum(row[-1] for row in allocations) == pytest.approx(allocated / 1e6)


def test_the_example_prints_the_pauses(prof_convert, root):
    printed = peers.run(prof_convert.parents[1] / "examples/gc_pauses", root / "tests/data/jfr/jdk17.jfr.zst")
    assert printed == "2027-01-02T06:43:09.369416612Z     2.667 ms  G1 Evacuation Pause\n"
    assert len((root / "examples/gc_pauses.c").read_text().splitlines()) <= 30
