#!/usr/bin/env python3
"""Records programs that measure themselves, and prints the table of docs/accuracy.md. It takes about four minutes."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "interop"))
import peers  # noqa: E402

RAW = ["--raw-weights", "--total"]


@dataclass(frozen=True)
class Case:
    name: str
    scene: str
    about: str
    jdks: tuple[int, ...] = (17, 25)
    agent: str = ""  # async-profiler's options; without them the JDK records
    flag: str = ""


CASES = [
    Case("steady", "steady", "one busy thread, 12 s"),
    Case("brief", "brief", "one busy thread, 4 s"),
    Case("crowd", "crowd", "24 busy threads"),
    Case("throng", "throng", "200 busy threads"),
    Case("fleeting", "fleeting", "threads that live a few ms"),
    Case("mixed", "mixed", "4 threads in Java and zlib, 3 waiting"),
    Case("chunks", "mixed", "the same, in chunks of 1 s", (17,), flag="-Dchunks=true"),
    Case("flickering", "flickering", "the same, changing over every few ms", (25,)),
    Case("awoken", "awoken", "busy for 11 s, after 5 s asleep and unrecorded", (25,)),
    Case("attached", "attached", "12 busy threads that outlive a recording of 5 s"),
    Case("virtual", "virtual", "virtual threads", (25,)),
    Case("retuned", "retuned", "period from 50 to 10 ms"),
    Case("cpu-time", "crowd", "24 busy threads, CPUTimeSample", (25,), flag="-DcpuTime=true"),
    Case("late", "late", "started after 2 GB were allocated"),
    Case("late-virtual", "lateVirtual", "the same on virtual threads", (25,)),
    Case("storm", "storm", "thousands of exceptions a second"),
    Case("ctimer", "pair", "ctimer at 1 ms", (25,), "event=ctimer,interval=1ms"),
    Case("itimer", "pair", "itimer at 1 ms", (25,), "event=itimer,interval=1ms"),
    Case("ratelimit", "pair", "cpu at 5 ms, held to 50 a second", (25,), "event=cpu,interval=5ms,ratelimit=cpu:50"),
    Case("wall", "asleep", "wall at 5 ms", (25,), "wall=5ms"),
    Case("dormitory", "dormitory", "wall at 5 ms, 1,000 threads", (25,), "wall=5ms"),
    Case("objects", "objects", "alloc=512k; objects of 2 and 512 kB", agent="alloc=512k"),
    Case("tlab", "objects", "alloc=8m, by TLAB", (17,), "alloc=8m,tlab"),
    Case("live", "leak", "live, 400 sampled objects", agent="alloc=512k,live"),
    Case("live-limit", "leak", "live, 3,200 sampled objects", (25,), "alloc=64k,live"),
    Case("malloc", "blocks", "nativemem=1m; blocks of 300 bytes", (25,), "nativemem=1m,nofree"),
    Case("lock", "contended", "lock=20ms; short waits", (25,), "lock=20ms"),
]


def find_jdk(version: int) -> Path:
    for release in sorted(Path("/usr/lib/jvm").glob("*/release")):
        if f'JAVA_VERSION="{version}' in release.read_text():
            return release.parent
    raise SystemExit(f"JDK {version} is not under /usr/lib/jvm")


def record(case: Case, jdk: int, directory: Path) -> Path:
    """Leaves the recording in the directory, and beside it what the program printed."""
    name = f"{case.name}-{'asprof' if case.agent else 'jdk'}{jdk}.jfr"
    if not (directory / name).with_suffix(".txt").exists():
        command = [str(find_jdk(jdk) / "bin/java"), "-Xmx1g", "-XX:+UseG1GC", *case.flag.split()]
        if case.agent:
            command += [f"-agentpath:{peers.async_profiler()}=start,file={name},{case.agent}"]
        command += ["Scenes", case.scene, *([] if case.agent else [name])]
        printed = peers.run("env", "-i", *command, cwd=directory)
        (directory / name).with_suffix(".txt").write_text(printed)
    return directory / name


def total(converter: Path, recording: Path, kind: str, method: str, *flags: str) -> int | None:
    """None if the kind has no total."""
    command = [converter, "-q", *flags, "--kind", kind, "-I", rf"Scenes\.{method}", recording, "-"]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    return None if result.returncode else sum(int(line.rsplit(" ", 1)[1]) for line in result.stdout.splitlines())


def spell(kind: str, value: int) -> str:
    if kind == "exception":
        return f"{value:,}"
    return f"{value / 1e6:,.0f} MB" if kind in ("alloc", "live", "nativemem") else f"{value / 1e9:.2f} s"


def truths(recording: Path) -> list[tuple[str, str, int]]:
    """What the program measured: kinds, methods and totals."""
    found = re.findall(r"truth (\w+) (\w+) (\d+)", recording.with_suffix(".txt").read_text())
    return [(kind, method, int(truth)) for kind, method, truth in found]


def compile_scenes(directory: Path) -> None:
    peers.run(find_jdk(17) / "bin/javac", "-d", directory, HERE / "Scenes.java")


def rows(converter: Path, case: Case, jdk: int, recording: Path) -> Iterator[str]:
    for kind, method, truth in truths(recording):
        raw, estimate = (total(converter, recording, kind, method, *flags) for flags in (RAW, ["--total"]))
        if raw is None and kind == "exception":
            raw = total(converter, recording, kind, method, "--raw-weights", "--count")
        shares = ["none" if value is None else f"{value / truth:.0%}" for value in (raw, estimate)]
        recorder = f"async-profiler, JDK {jdk}" if case.agent else f"JDK {jdk}"
        yield f"| {case.about} | {recorder} | {kind} `{method}` | {spell(kind, truth)} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("converter", type=Path, help="the prof-convert to measure")
    parser.add_argument("cases", nargs="*", help="only these: " + ", ".join(case.name for case in CASES))
    parser.add_argument("--busy", type=int, default=0, help="how many busy processes to run meanwhile")
    parser.add_argument("--keep", type=Path, help="a directory for the recordings; those already there are used")
    options = parser.parse_intermixed_args()
    with ExitStack() as cleanup:
        directory = options.keep or Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        directory.mkdir(parents=True, exist_ok=True)
        compile_scenes(directory)
        for _ in range(options.busy):
            cleanup.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        print("| program | recorder | total of | truth | raw | estimate |\n| --- | --- | --- | --: | --: | --: |")
        for case in CASES:
            for jdk in case.jdks if not options.cases or case.name in options.cases else ():
                recording = record(case, jdk, directory)
                print(*rows(options.converter.resolve(), case, jdk, recording), sep="\n", flush=True)


if __name__ == "__main__":
    main()
