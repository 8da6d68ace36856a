"""Each table has the rows that the command writes as text."""

import csv
import gc
import io
import itertools
import json
from pathlib import Path

import duckdb
import polars as pl
import profformat
import pyarrow as pa
import pytest

DATA = Path(__file__).resolve().parents[1] / "data"
PROFILES = [
    *sorted(DATA.glob("jfr/*.jfr.zst")),
    DATA / "spark/profile-exec-0.pb.gz",
    DATA / "perf/events.txt",
    DATA / "thread-dump/two-dumps.txt",
    DATA / "v8/small.cpuprofile",
    DATA / "speedscope/two-units.speedscope.json",
    DATA / "otlp/profile.json",
]

pytestmark = pytest.mark.filterwarnings("ignore::profformat.ProfileWarning")


def rows_of(table):
    """With times as the command writes them, since Python's own have no nanoseconds."""
    table = pa.table(table)
    table.validate(full=True)
    for index, field in enumerate(table.schema):
        if pa.types.is_timestamp(field.type):
            times = pl.Series(table[index]).dt.strftime("%Y-%m-%dT%H:%M:%S%.9f" + ("Z" if field.type.tz else ""))
            table = table.set_column(index, field.name, times.to_arrow())
    return table.to_pylist()


def without_nulls(row):
    return {name: value for name, value in row.items() if value is not None}


@pytest.mark.parametrize("path", PROFILES, ids=lambda path: path.name)
def test_samples_are_those_of_json_lines(command, path):
    profile = profformat.read(path, labels="all")
    stacks = {row["stack"]: row["frames"] for row in rows_of(profile.stacks())}
    ours = rows_of(profile)
    assert {row["stack"] for row in ours} == set(stacks)
    for row in ours:
        row["stack"] = stacks[row["stack"]]
        assert row.pop("leaf") == (row["stack"] or [None])[-1]
    theirs = [json.loads(line) for line in command("--labels", "all", "-o", "jsonl", path, "-").splitlines()]
    if ours[0]["time"] is None:
        # Rows without times are sums, which the command also takes over lines and addresses.
        ours = rows_of(pl.DataFrame(ours).group_by(pl.exclude("count", "total")).sum())
        theirs = rows_of(pl.DataFrame(theirs).group_by(pl.exclude("count", "total")).sum())
        assert sorted(map(str, map(sorted, map(dict.items, ours)))) == sorted(
            map(str, map(sorted, map(dict.items, theirs)))
        )
    else:
        assert list(map(without_nulls, ours)) == list(map(without_nulls, theirs))


@pytest.mark.parametrize("kind", ["cpu", "wall", "alloc", "lock"])
@pytest.mark.parametrize(
    "view", [{}, {"lines": True}, {"hide": ".*Thread.run"}, {"exclude": ".*scramble"}, {"count": True}]
)
def test_rankings_are_the_report_s(command, recording, kind, view):
    flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in view.items()]
    report = json.loads(command("--kind", kind, *flags, "-o", "json", recording))
    expected = {row["name"]: (row["self"]["value"], row["total"]["value"]) for row in report["functions"]}
    for top in (profformat.read(recording).top(kind=kind, **view), profformat.read(recording, kind=kind, **view).top()):
        assert top.kind == kind
        assert {row["name"]: (row["self"], row["total"]) for row in rows_of(top)} == expected


def test_a_gate_names_what_grew():
    gate = profformat.diff(b"main;a 9000\nmain;b 1000\n", b"main;a 5000\nmain;b 5000\n", max_change=10).gate()
    assert gate.exceeded and gate.change > 10
    first = rows_of(gate)[0]
    assert (first["name"], first["self"], first["base_self"], first["change"]) == ("b", 5000, 1000, pytest.approx(40))


@pytest.mark.parametrize("name", ["collapsed", "top", "svg"])
def test_a_comparison_is_written_as_by_the_command(command, recording, name):
    other = DATA / "jfr/jdk17.jfr.zst"
    expected = command("--diff", recording, other, "--title", "both", "-o", name, "-")
    assert profformat.diff(recording, other).write(format=name, title="both") == expected


def test_fractions_keep_their_value():
    profile = profformat.read(b"main;a 1.25\nmain;b 2\n")
    assert pl.DataFrame(profile)["count"].to_list() == [1.25, 2]
    assert pl.DataFrame(profile.top())["self"].to_list() == [2, 1.25, 0]


def same_cell(value, text):
    if isinstance(value, float):
        return value == pytest.approx(float(text), rel=1e-6, nan_ok=True)
    spelled = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    # In CSV, text that a spreadsheet would run has an apostrophe before it.
    return text in (spelled, "'" + spelled)


@pytest.mark.parametrize("name", ["jdk17.jfr.zst", "asprof-multichunk.jfr.zst"])
def test_events_of_every_type_are_those_of_csv(name):
    path = DATA / "jfr" / name
    types = rows_of(profformat.events(path))
    assert len(types) > 3
    csv.field_size_limit(1 << 30)
    for listed in types:
        table = profformat.events(path, listed["type"], keep_secrets=True)
        text = profformat.convert(path, events=listed["type"], format="csv", keep_secrets=True).decode()
        header, *lines = csv.reader(io.StringIO(text, newline=""))
        assert header[1:] == table.columns
        assert len(table) == len(lines) == listed["count"] == len(pl.DataFrame(table))
        assert duckdb.sql("SELECT count(*) FROM (SELECT * FROM 'table')").fetchall() == [(len(lines),)]
        for row, line in zip(rows_of(table), lines, strict=True):
            assert all(map(same_cell, row.values(), line[1:])), (row, line)


def test_a_type_without_rows_has_its_columns(recording):
    table = profformat.events(recording, "jdk.ExecutionSample", where={"state": "none"})
    assert len(table) == 0
    assert pl.DataFrame(table).columns == list(pa.table(table).to_pandas().columns) == table.columns != []


def test_secrets_stay_behind_with_a_warning():
    recording = DATA / "pfz/archive2.pfz"
    with pytest.warns(profformat.ProfileWarning, match="keep_secrets"):
        assert pl.DataFrame(profformat.events(recording, "jdk.JVMInformation"))["jvmArguments"].is_null().all()


def test_objects_can_be_collected_in_any_order(recording):
    expected = pl.DataFrame(profformat.read(recording))["total"].sum()
    for order in list(itertools.permutations(range(5)))[::4]:
        profile = profformat.read(recording)
        table = profile.samples()
        held = [
            (profile, lambda it: pl.DataFrame(it.filter())["total"].sum()),
            (table, lambda it: duckdb.from_arrow(it).sum("total").fetchall()[0][0]),
            (pa.table(table)["total"], lambda it: sum(it.to_pylist())),
            (pl.DataFrame(table), lambda it: it["total"].sum()),
            (table.__arrow_c_stream__(), lambda it: expected),
        ]
        del profile, table
        for index in order:
            held[index] = None
            gc.collect(0)
            assert all(total(it) == expected for it, total in filter(None, held))
