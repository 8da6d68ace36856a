"""The JDK's parser, JMC's and jfrconv against our JFR reader, writer and filters."""

import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import old_jfr
import peers
import pytest

EVENTS = {
    "cpu": ["jdk.ExecutionSample", "jdk.CPUTimeSample"],
    "alloc": ["jdk.ObjectAllocationSample", "jdk.ObjectAllocationInNewTLAB"],
    "lock": ["jdk.JavaMonitorEnter"],
    "wait": ["jdk.JavaMonitorWait", "jdk.ThreadSleep", "jdk.ThreadPark"],
}


def stacks(text):
    """Blind to type suffixes, and to the JVM tools' loss of characters above U+FFFF."""
    sums = Counter()
    for line in text.splitlines():
        stack, _, count = line.rpartition(" ")
        sums[re.sub("[\U00010000-\U0010ffff\ufffd]+", "?", re.sub(r"_\[[ijk01]\]", "", stack))] += int(count)
    return sums


def dotted(sums):
    """The JVM's parsers spell classes in their own ways."""
    result = Counter()
    for stack, count in sums.items():
        result[re.sub(r"\$\$Lambda[^;]*|\$[DB]?MH[^;]*", "$", stack.replace("/", "."))] += count
    return result


def old_chunk(seed):
    """Random events in format 0.9. Each checkpoint gives the keys of the stacks new meanings."""
    draw = random.Random(seed)
    chunk = old_jfr.Chunk(1_400_000_000_000 + seed * 1000)
    symbols = ["()V", "app/Job", "app/Job$Inner", "java/util/HashMap", "run", "<init>", "größe", f"only{seed}"]
    names = {
        old_jfr.THREAD: {41: ["main"], 42: ["worker-1"]},
        old_jfr.SYMBOL: {key: [text] for key, text in enumerate(symbols, 1)},
        old_jfr.CLASS: {key: [0, key] for key in (2, 3, 4)},
        old_jfr.METHOD: {2**40 + key: [2 + key % 3, 5 + key % 4, 1] for key in range(12)},
        old_jfr.STATE: {5: ["STATE_RUNNABLE"]},
        old_jfr.FRAME_TYPE: {0: ["Interpreted"], 1: ["JIT compiled"]},
    }
    others = dict(zip(old_jfr.EVENTS, ([5], [4, 24, 65536], [3], [10]), strict=True))

    def frames():
        methods = draw.choices(list(names[old_jfr.METHOD]), k=draw.randint(1, 40))
        return [[method, draw.randint(-1, 99), 0, draw.randint(0, 1)] for method in methods]

    for pools in {}, {}, names:
        for path in draw.choices(list(others), k=100):
            chunk.event(path, draw.choice([41, 42]), draw.randint(0, 9), *others[path])
        chunk.checkpoint({**pools, old_jfr.STACK: {key: [key == 1, frames()] for key in range(1, 10)}})
    return bytes(chunk)


@pytest.fixture(scope="module")
def files(prof_convert, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jfr")
    found = {"async": root / "examples/recording.jfr"}
    for name in "jdk17", "jdk25-cputime", "asprof-nativemem":
        found[name] = folder / f"{name}.jfr"
        peers.run("zstd", "-qd", root / f"tests/data/jfr/{name}.jfr.zst", "-o", found[name])
    (folder / "text").write_text("main;a.b;c::d(int) 3\nmain;größe 2\nread_[k];x 1\n", encoding="utf-8")
    (folder / "many").write_text("a;b 1500000\na;c 1\n")
    peers.run(prof_convert, found["async"], folder / "async.pb.gz")
    peers.run(
        prof_convert, "--cpu", found["jdk17"], root / "tests/data/jfr/asprof-multichunk.jfr.zst", folder / "rates.pfz"
    )
    sources = {
        **found,
        "two rates": folder / "rates.pfz",
        "text": folder / "text",
        "many": folder / "many",
        "pprof": folder / "async.pb.gz",
    }
    for name, source in sources.items():
        found[f"from {name}"] = folder / f"from-{name}.jfr"
        peers.run(prof_convert, source, found[f"from {name}"])
    return found


def parse(parsers, *paths):
    program = peers.java_program(Path(__file__).with_name("JfrStacks.java"), peers.JMC)
    seen = defaultdict(Counter)
    for line in peers.run(*program, parsers, *paths).splitlines():
        parser, file, event, stack, count = line.split("\t")
        seen[parser, file, event].update(stacks(f"{stack} {count}"))
    return seen


@pytest.fixture(scope="module")
def parsed(files):
    return parse("jdk,jmc", *files.values())


def assert_same_stacks(prof_convert, parsed, parser, path, kinds):
    """Kinds that share an event, as lock and wait share parking, are joined with a plus."""
    for group in (item.split("+") for item in kinds.split()):
        flags = ["--raw-names", "--no-class", "--kind"]
        ours = stacks("".join(peers.run(prof_convert, *flags, kind, path, "-") for kind in group))
        events = [event for kind in group for event in EVENTS.get(kind, EVENTS["cpu"])]
        theirs = sum((parsed[parser, str(path), event] for event in events), Counter())
        assert ours
        assert dotted(ours) == dotted(theirs)


@pytest.mark.parametrize("parser", ["jdk", "jmc"])
@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("jdk17", "cpu alloc lock+wait"),
        ("async", "cpu alloc"),
        ("from jdk17", "cpu alloc lock wait"),
        ("from jdk25-cputime", "cpu wait"),
        ("from async", "cpu alloc lock"),
        ("from pprof", "cpu alloc lock"),
        ("from text", "samples"),
        ("from many", "samples"),
    ],
)
def test_parsers_see_the_same_stacks(prof_convert, files, parsed, parser, name, kinds):
    assert_same_stacks(prof_convert, parsed, parser, files[name], kinds)


def test_jmc_sees_the_same_stacks_in_format_0_9(prof_convert, tmp_path):
    path = tmp_path / "old.jfr"
    path.write_bytes(old_chunk(1) + old_chunk(2))
    parsed = parse("jmc", path)
    assert sum(sums.total() for sums in parsed.values()) == 600
    assert len(parsed["jmc", str(path), "jdk.ExecutionSample"]) > 40
    assert_same_stacks(prof_convert, parsed, "jmc", path, "cpu alloc lock wait")


def test_jfr_print_shows_what_we_write(files):
    printed = peers.run("jfr", "print", files["from async"])
    assert printed.count("jdk.ExecutionSample {") == peers.run("jfr", "print", files["async"]).count(
        "jdk.ExecutionSample {"
    )
    assert "Workload.scramble(long, int) line: 20" in printed


def convert_with_jfrconv(jfrconv, tmp_path, source, flags):
    peers.run(jfrconv[0], "-XX:TieredStopAtLevel=1", *jfrconv[1:], *flags, "-o", "collapsed", source, tmp_path / "out")
    return stacks((tmp_path / "out").read_text(encoding="utf-8", errors="replace"))


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("async", "--cpu --lines --dot"),
        ("async", "--cpu --bci --threads"),
        ("async", "--cpu --simple --include .*scramble --exclude .*descend"),
        ("async", "--cpu --reverse --threads"),
        ("async", "--wall --state sleeping"),
        # Not wall: jfrconv takes a batch whole or not at all, and we take its part.
        ("async", "--cpu --from 300 --to 900"),
        ("async", "--alloc --total --to -400"),
        ("async", r"--lock --threads --skip 1 --include \[monitor.*"),
        ("asprof-nativemem", "--nativemem --leak --total"),
        ("asprof-nativemem", "--nativemem --leak --tail 0.5"),
        ("from async", "--cpu --threads --lines"),
        ("from async", "--wall"),
        ("from pprof", "--alloc --total"),
        ("from pprof", "--lock --total"),
        ("from asprof-nativemem", "--nativemem --total"),
        ("from jdk17", "--cpu"),
        ("from two rates", "--cpu-time --count"),
        ("from text", ""),
        ("from many", ""),
    ],
)
def test_jfrconv_gives_the_same(prof_convert, jfrconv, files, tmp_path, name, flags):
    ours = stacks(peers.run(prof_convert, "--raw-names", "--raw-weights", *flags.split(), files[name], "-"))
    theirs = convert_with_jfrconv(jfrconv, tmp_path, files[name], flags.replace("--count", "").split())
    assert ours
    assert Counter({stack: count for stack, count in ours.items() if "[no_stack]" not in stack}) == theirs


def test_minwidth_keeps_jfrconvs_frames_and_all_the_weight(prof_convert, jfrconv, files, tmp_path):
    def frames(sums):
        return {tuple(stack.split(";")[: depth + 1]) for stack in sums for depth in range(stack.count(";") + 1)}

    flags = ["--wall", "--minwidth", "5"]
    ours = stacks(peers.run(prof_convert, "--raw-names", *flags, files["async"], "-"))
    assert frames(convert_with_jfrconv(jfrconv, tmp_path, files["async"], flags)) <= frames(ours)
    whole = stacks(peers.run(prof_convert, "--raw-names", "--wall", files["async"], "-"))
    assert ours.total() == whole.total()
    for path in frames(ours) - {("[below_minwidth]",)}:
        width = sum(count for stack, count in whole.items() if tuple(stack.split(";")[: len(path)]) == path)
        assert width * 20 >= whole.total()
