"""The specification is enough: a reader written from it sees in our pfz files what went into them."""

from collections import Counter

import peers
import pfz_reader as pfz
import pytest


def names(profile, row):
    frames, functions = profile.tables[pfz.FRAMES], profile.tables[pfz.FUNCTIONS]
    return ";".join(functions[frames[frame]["function"]]["name"] for frame in row["stack"])


def test_the_version_1_file(root):
    profile = pfz.Profile((root / "tests/data/pfz/version1.pfz").read_bytes())
    tables, start = profile.tables, 1_700_000_000_000_000_000
    assert [tables[pfz.HEADER][0][key] for key in ("producer", "start", "inputs")] == ["profiler 1.0", start, 2]
    assert [comment["text"] for comment in tables[pfz.COMMENTS]] == ["first", "zweite Größe\0🔥"]
    assert [(kind["name"], kind["total_scale"]) for kind in tables[pfz.KINDS]] == [
        ("cpu", 0),
        ("energy", 2),
        ("exception", 0),
    ]
    assert tables[pfz.MAPPINGS][2]["start"] == 0xFFFFFFFF81000000
    assert [label["number"] for label in tables[pfz.LABEL_SETS][2]] == [0, -(2**63), 64]
    assert [row["total"] for row in profile.rows[1]] == [90000000000000001, -125, 0]
    assert len(profile.samples[0]) == 200
    for i, sample in enumerate(profile.samples[0]):
        row = profile.rows[0][sample["row"]]
        assert sample["time"] == start + i * 10_000_000 + i * i % 7 * 3_001_000
        assert (sample["count"], sample["total"]) == (1 + i % 2, (1 + i % 2) * 10_000_000 + (i == 9))
        assert (len(row["stack"]), row["truncated"]) == [(4, 0), (40, 1), (2, 0)][i % 3]


def test_the_version_2_file(root):
    profile = pfz.Profile((root / "tests/data/pfz/version2.pfz").read_bytes())
    assert [sample["length"] for sample in profile.samples[3]] == [5 if i == 3 else i * i * 1001 for i in range(1, 21)]
    assert {sample["length"] for sample in profile.samples[0]} == {0}
    assert [(p["track"], p["source"], p["length"], p["value"], p["cause"]) for p in profile.tables[pfz.POINTS]] == [
        *(("gc_pause", "", 70 + i, 0, "System.gc()") for i in range(3)),
        ("cpus", "worker-1", 0, 8, ""),
    ]
    assert {"text": "#profformat.threshold=1000,0,,lock"} in profile.tables[pfz.COMMENTS]


def test_collapsed_stacks_in_several_blocks(prof_convert, tmp_path):
    stacks = {";".join(f"f{(i * 7919 >> at) % 50}" for at in range(25)) + f";leaf{i:040}": i for i in range(1, 30000)}
    (tmp_path / "in.folded").write_text("".join(f"{stack} {count}\n" for stack, count in stacks.items()))
    peers.run(prof_convert, tmp_path / "in.folded", tmp_path / "out.pfz")
    data = (tmp_path / "out.pfz").read_bytes()
    blocks = Counter(type_ for type_, _, _ in pfz.blocks(data))
    assert blocks[pfz.ROWS] > 1 and blocks[pfz.STRINGS] > 2
    profile = pfz.Profile(data)
    assert {names(profile, row): row["count"] for row in profile.rows[0]} == stacks


@pytest.mark.parametrize("recording", ["jdk17", "asprof-multichunk"])
def test_a_recording(prof_convert, root, tmp_path, recording):
    source = root / f"tests/data/jfr/{recording}.jfr.zst"
    peers.run(prof_convert, source, tmp_path / "out.pfz")
    profile = pfz.Profile((tmp_path / "out.pfz").read_bytes())
    assert len(profile.tables[pfz.KINDS]) > 1
    for number, kind in enumerate(profile.tables[pfz.KINDS]):
        stacks = Counter()
        for sample in profile.samples[number]:
            stacks[names(profile, profile.rows[number][sample["row"]]) or "[no_stack]"] += sample["count"]
        text = peers.run(prof_convert, "--kind", kind["name"], "--raw-names", "--no-class", source, "-")
        assert sorted(f"{stack} {count}" for stack, count in stacks.items()) == text.splitlines()
