"""Figures that are not races: the size of pfz, and memory and sums on a recording that is repeated."""

import sys
from pathlib import Path

import peers
from measure import Contender
from rivals import quoted, script
from subject import Subject
from tables import cost, show_size

SIZES = ("input", "pfz", "of the JFR file", "pfz --no-times", ".pb.gz", "zstd -19 of the JFR file")
REPEATED = ("input", "distinct stacks", "one copy", "bytes for each stack", "copies", "from a pipe")


def sizes(subject: Subject, with_zstd: bool) -> list[str]:
    summed, packed = subject.work / "summed.pfz", subject.work / "packed.zst"
    peers.run(*subject.ours, "--no-times", subject.path, summed)
    if with_zstd:
        peers.run("zstd", "-q", "-19", "-T0", subject.path, "-o", packed)
    paths = (subject.converted(".pfz"), summed, subject.converted(".pb.gz"), packed)
    archive, *others = (show_size(path.stat().st_size) if path.exists() else "" for path in paths)
    return [subject.name, archive, f"{paths[0].stat().st_size / subject.size:.1%}", *others]


def repeated(subject: Subject, copies: int) -> list[str]:
    """Raises unless every sum is `copies` times that of one copy. Estimates would vary with a copy's date."""
    ours = [*subject.ours, "--raw-weights"]
    feed = quoted([sys.executable, Path(__file__).with_name("copies.py"), subject.path, str(copies)])
    one = Contender("one", [*ours, subject.path, "out.pb.gz"])
    many = Contender("many", script(f"{feed} | {quoted(ours)} - out.pb.gz"))
    for contender in (one, many):
        while not contender.seconds:
            contender.run(subject.work / contender.name)
            if contender.failure:
                raise RuntimeError(contender.failure)
    (stacks, single), (_, sums) = (subject.describe(contender.outputs[0]) for contender in (one, many))
    if sums != {name: total * copies for name, total in single.items()}:
        raise RuntimeError(f"{copies} copies of {single} gave {sums}")
    total = f"{copies:,} ({show_size(subject.size * copies)})"
    return [subject.name, f"{stacks:,}", cost(one), f"{one.peak / stacks:,.0f}", total, cost(many)]
