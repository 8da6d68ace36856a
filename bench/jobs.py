"""The jobs: what we run, what the peers run, on which inputs, and the target. To add one, add a row to JOBS."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers
import rivals
from measure import Command, Contender
from rivals import inferno, jfrconv, jfrconv_one_kind, pprof
from subject import Subject

Rival = Callable[[Subject], Contender]


class Target(NamedTuple):
    """The least ratios of a peer's time and peak memory to ours."""

    time: float
    memory: float = 0


HEADLINE, PEER, NO_PEER, SMALL, LIBRARY = Target(10, 5), Target(2), Target(1), Target(5), Target(10)
# The main job has higher aims on users' recordings. With 10,000 threads it keeps labels that the peer drops.
MAIN_JOB, MANY_THREADS = Target(12, 5), Target(5, 1)

# The user's files count as these two inputs.
USERS_JFR, USERS_PPROF = "*.jfr", "*.pb.gz"
JAVAC = ("javac.jfr",)
MAIN = (USERS_JFR, *JAVAC)
SHAPES = ("javac.jfr.gz", "deep.jfr", "threads.jfr", "tiny-chunks.jfr", "one-chunk.jfr", "million-stacks.jfr")
PPROF = (*MAIN, USERS_PPROF, "go-heap.pb.gz")
OTHER_FORMATS = (
    *("format-0.9.jfr", "javac.collapsed", "javac.otlp", "otlp.json", "speedscope.json", "v8.cpuprofile"),
    *("perf.txt", "thread-dump.txt", "thread-dump.json", "asprof.txt", "art.trace", "art-profile.txt"),
    *("flink.json", "yourkit.csv", "yourkit.xml", "chrome-trace.json", "v8.heapprofile", "simpleperf.trace"),
    *("goroutines.txt", "javacore.txt", "docker.log", "actuator.json"),
)


@dataclass(frozen=True)
class Job:
    name: str
    inputs: Sequence[str]
    arguments: Callable[[Subject], Command]
    rivals: Sequence[Rival] = ()  # without one, gzip -1 stands in
    target: Target | None = PEER
    library: Rival | None = None
    # A peer's output is read back, to see that it holds about as many stacks as ours.
    checked: bool = False
    # Every contender runs at least this often, however slow it is.
    least_runs: int = 1

    def target_for(self, subject: Subject) -> Target | None:
        if subject.is_small:
            return SMALL
        if self.name == "jfr-pprof" and (subject.is_users or subject.name == "threads.jfr"):
            return MAIN_JOB if subject.is_users else MANY_THREADS
        return self.target


def to(output: str, *flags: str) -> Callable[[Subject], Command]:
    return lambda s: [*flags, s.path, output]


def via(suffix: str, output: str, *flags: str) -> Callable[[Subject], Command]:
    """Starts from the input as we write it in another format."""
    return lambda s: [*flags, s.converted(suffix), output]


def like_jfrconv(
    name: str, inputs: Sequence[str], output: str, *flags: str, target: Target = PEER, library: Rival | None = None
) -> Job:
    """One kind, with flags that both take."""
    rival = [lambda s: jfrconv_one_kind(s, output, *flags)]
    return Job(name, inputs, lambda s: [s.kind_flag, *flags, s.path, output], rival, target, library, checked=True)


def perf_collapsed(threads: str) -> Job:
    arguments = to("out.collapsed", "-j", threads, "--root", "thread", "--total")
    rival = [lambda s: inferno("collapse-perf", "--nthreads", threads, s.path)]
    return Job(f"perf-collapsed-j{threads}", ["perf.txt"], arguments, rival, checked=True)


def pprof_parts(s: Subject) -> list[Path]:
    return s.each(s.parts, ".pb.gz")


def pprof_halves(s: Subject) -> list[Path]:
    return s.each(s.halves, ".pb.gz")


def two_counts(s: Subject) -> Path:
    output = s.work / "diff.collapsed"
    if not output.exists():
        peers.run(*s.ours, "--diff", *s.halves, output)
    return output


def packed(suffix: str, command: Callable[[Path, Path], Command]) -> Job:
    def arguments(s: Subject) -> Command:
        output = s.work / f"{s.name}.{suffix}"
        if not output.exists():
            peers.run(*command(s.path, output))
        return [output, "out.pb.gz"]

    return Job(f"jfr-pprof-from-{suffix}", JAVAC, arguments)


def directory(s: Subject) -> Path:
    folder = s.work / "directory"
    if not folder.exists():
        folder.mkdir()
        for part in s.split(1000):
            part.rename(folder / part.name)
    return folder


TOP = ("-o", "top")
FOCUS, IGNORE = r".*Attr\..*", r".*\.visitLambda"

JOBS = [
    Job(
        "jfr-pprof",
        MAIN + SHAPES,
        to("out.pb.gz"),
        [rivals.grafana],
        HEADLINE,
        rivals.grafana_library,
        checked=True,
        least_runs=9,
    ),
    like_jfrconv("jfr-pprof-one-kind", MAIN + SHAPES, "out.pb.gz", target=HEADLINE, library=rivals.jfrconv_library),
    like_jfrconv("jfr-collapsed", MAIN + SHAPES, "out.collapsed", target=HEADLINE),
    like_jfrconv("jfr-html", MAIN, "out.html"),
    like_jfrconv("jfr-otlp", JAVAC, "out.otlp"),
    Job("jfr-pfz", MAIN, to("out.pfz")),
    Job("jfr-jfr", MAIN, to("out.jfr")),
    Job("jfr-firefox", JAVAC, to("out.firefox.json")),
    Job("jfr-speedscope", JAVAC, to("out.speedscope.json")),
    Job("jfr-json", JAVAC, to("out.json", "-o", "json")),
    Job("jfr-baseline", JAVAC, to("out.txt", "-o", "baseline")),
    Job("jfr-top", JAVAC, to("out.txt", *TOP), [rivals.jfr_view]),
    Job("jfr-findings", MAIN, to("out.txt", *TOP), [partial(rivals.jfr_view, view="gc-pauses")], Target(10, 10)),
    Job("jfr-merge", (*JAVAC, "tiny-chunks.jfr"), lambda s: [*s.parts, "out.pb.gz"], [rivals.grafana_merge]),
    Job("jfr-directory-of-1000", ["tiny-chunks.jfr"], lambda s: [directory(s), "out.pb.gz"]),
    packed("zst", lambda path, output: ["zstd", "-q", path, "-o", output]),
    packed("zip", lambda path, output: [sys.executable, "-m", "zipfile", "-c", output, path]),
    Job(
        "jfr-diff-html",
        JAVAC,
        lambda s: ["--cpu", "--diff", *s.halves, "out.html"],
        [lambda s: jfrconv(s.jfrconv_flag, "--diff", *s.halves, "out.html")],
    ),
    like_jfrconv("jfr-filter", JAVAC, "out.collapsed", "--include", FOCUS, "--exclude", IGNORE, "--from", "100"),
    like_jfrconv("jfr-views", JAVAC, "out.html", "--threads", "--lines", "--simple", "--reverse"),
    Job("jfr-labels", JAVAC, to("out.pb.gz", "--no-idle", "--where", "thread=main", "--minwidth", "0.01")),
    Job(
        "pprof-pprof",
        (*PPROF, "deep.jfr", "million-stacks.jfr"),
        via(".pb.gz", "out.pb.gz"),
        [lambda s: pprof("-proto", "-output=out.pb.gz", s.converted(".pb.gz"))],
        HEADLINE,
        rivals.pprof_library,
    ),
    Job("pprof-top", PPROF, via(".pb.gz", "out.txt", *TOP), [lambda s: pprof("-top", s.converted(".pb.gz"))], HEADLINE),
    Job(
        "pprof-merge",
        PPROF,
        lambda s: [*pprof_parts(s), "out.pb.gz"],
        [lambda s: pprof("-proto", "-output=out.pb.gz", *pprof_parts(s))],
        HEADLINE,
    ),
    Job(
        "pprof-diff",
        PPROF,
        lambda s: [*TOP, "--diff", *pprof_halves(s), "out.txt"],
        [lambda s: pprof("-top", "-diff_base", *pprof_halves(s))],
        HEADLINE,
    ),
    Job(
        "pprof-filter",
        JAVAC,
        via(".pb.gz", "out.pb.gz", "--focus", FOCUS, "--hide", IGNORE),
        [lambda s: pprof("-proto", "-output=out.pb.gz", "-show_from", FOCUS, "-hide", IGNORE, s.converted(".pb.gz"))],
    ),
    Job("pfz-pprof", MAIN, via(".pfz", "out.pb.gz"), target=None),
    Job(
        "collapsed-collapsed",
        [USERS_JFR, "javac.collapsed"],
        via(".collapsed", "out.collapsed"),
        [lambda s: jfrconv(s.converted(".collapsed"), "out.collapsed")],
    ),
    Job(
        "collapsed-html",
        ["javac.collapsed"],
        to("out.html"),
        [lambda s: jfrconv(s.path, "out.html"), lambda s: inferno("flamegraph", s.path)],
    ),
    Job(
        "collapsed-svg",
        [USERS_JFR, "javac.collapsed"],
        via(".collapsed", "out.svg"),
        [lambda s: inferno("flamegraph", s.converted(".collapsed"))],
    ),
    Job(
        "collapsed-diff",
        JAVAC,
        lambda s: ["--diff", *s.each(s.halves, ".collapsed"), "out.collapsed"],
        [lambda s: inferno("diff-folded", "--normalize", *s.each(s.halves, ".collapsed"))],
    ),
    Job(
        "two-counts-html",
        JAVAC,
        lambda s: ["--input-format", "collapsed-diff", two_counts(s), "out.html"],
        [lambda s: inferno("flamegraph", two_counts(s))],
    ),
    perf_collapsed("1"),
    perf_collapsed("2"),
    Job("html-collapsed", ["asprof.html"], to("out.collapsed"), [lambda s: jfrconv(s.path, "out.collapsed")]),
    Job("to-pprof", OTHER_FORMATS, to("out.pb.gz")),
]
