"""The jobs. Each takes a subject and returns Markdown; to add one, write a function under @job."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import peers
from measure import Contender, measure, show_size, table
from subject import Subject

HERE = Path(__file__).resolve().parent
OURS = "prof-convert"
GRAFANA = "grafana/jfr-parser, all its kinds, no gzip"
Job = Callable[[Subject], str]
JOBS: dict[str, Job] = {}
NEED_JFR: set[str] = set()


def job(needs_jfr: bool) -> Callable[[Job], Job]:
    def register(function: Job) -> Job:
        name = function.__name__.replace("_", "-")
        JOBS[name] = function
        if needs_jfr:
            NEED_JFR.add(name)
        return function

    return register


def race(subject: Subject, *contenders: Contender) -> str:
    """The first contender is ours, and must succeed."""
    measure(contenders, subject.work, subject.runs)
    if contenders[0].failure:
        raise RuntimeError(contenders[0].failure)
    return table(contenders)


def ours(subject: Subject, *arguments: str | Path, name: str = OURS) -> Contender:
    return Contender(name, [*subject.ours, *arguments])


def grafana() -> Path:
    return peers.go_tool(peers.GRAFANA_JFR_PARSER.replace("@", "/internal/cmd/jfrparser@"))


def jfrconv_name(subject: Subject) -> str:
    note = "" if subject.jfrconv_cpu_flag == "--cpu" else " (`--wall`, since its `--cpu` is empty here)"
    return "jfrconv, CPU samples alone" + note


def jfrconv(subject: Subject, *arguments: str | Path) -> Contender:
    return Contender(jfrconv_name(subject), [*peers.jfrconv(), subject.jfrconv_cpu_flag, *arguments])


def pprof(*arguments: str | Path) -> list[str | Path]:
    return [peers.pprof(), "-symbolize=none", *arguments]


def quoted(command: Sequence[str | Path]) -> str:
    return shlex.join(map(str, command))


def script(subject: Subject, name: str, *lines: str) -> list[str | Path]:
    path = subject.work / f"{name}.sh"
    path.write_text("\n".join(lines) + "\n")
    return ["sh", "-e", path]


def piped(subject: Subject, copies: int) -> Contender:
    feed = f"yes {quoted([subject.path])} | head -n {copies} | xargs -d '\\n' cat"
    command = script(subject, "pipe", f"{feed} | {quoted(subject.ours)} - out.pb.gz")
    return Contender(f"{copies:,} copies from a pipe", command)


@job(needs_jfr=True)
def jfr_pprof(subject: Subject) -> str:
    """JFR to pprof"""
    return race(
        subject,
        ours(subject, subject.path, "out.pb.gz", name=f"{OURS}, all kinds, gzip"),
        Contender(GRAFANA, [grafana(), subject.path, "out.pb"]),
        jfrconv(subject, subject.path, "out.pb.gz"),
    )


@job(needs_jfr=True)
def api(subject: Subject) -> str:
    """JFR to pprof through each library, call for call in one process"""
    count = str(max(subject.runs, min(200, 50_000_000 // subject.path.stat().st_size)))
    arguments: list[str | Path] = [subject.path, "out.pb.gz", count]
    go = peers.go_program(HERE / "grafana_calls.go", peers.GRAFANA_JFR_PARSER)
    java = peers.java_program(HERE / "JfrconvCalls.java", peers.JFRCONV)
    return race(
        subject,
        Contender("prof_convert(), all kinds, gzip", [subject.build / "bench/calls", *arguments], times_itself=True),
        Contender(GRAFANA, [go, *arguments], times_itself=True),
        Contender(jfrconv_name(subject), [*java, subject.jfrconv_cpu_flag, *arguments], times_itself=True),
    )


@job(needs_jfr=True)
def jfr_collapsed(subject: Subject) -> str:
    """JFR to collapsed stacks"""
    arguments = (subject.path, "out.collapsed")
    return race(subject, ours(subject, *arguments), jfrconv(subject, *arguments))


@job(needs_jfr=True)
def jfr_html(subject: Subject) -> str:
    """JFR to a flame graph page"""
    arguments = (subject.path, "out.html")
    one_kind = ours(subject, "--cpu", *arguments, name=f"{OURS}, CPU samples alone")
    return race(subject, one_kind, ours(subject, *arguments, name=f"{OURS}, all kinds"), jfrconv(subject, *arguments))


@job(needs_jfr=False)
def pprof_pprof(subject: Subject) -> str:
    """pprof to pprof"""
    profile = subject.converted(".pb.gz")
    peer = Contender("pprof -proto", pprof("-proto", "-output=out.pb.gz", profile))
    return race(subject, ours(subject, profile, "out.pb.gz"), peer)


@job(needs_jfr=False)
def collapsed_collapsed(subject: Subject) -> str:
    """Collapsed stacks to collapsed stacks"""
    arguments = (subject.converted(".collapsed"), "out.collapsed")
    return race(subject, ours(subject, *arguments), Contender("jfrconv", [*peers.jfrconv(), *arguments]))


@job(needs_jfr=False)
def top(subject: Subject) -> str:
    """The top functions of a pprof file"""
    profile = subject.converted(".pb.gz")
    return race(subject, ours(subject, profile), Contender("pprof -top", pprof("-top", profile)))


@job(needs_jfr=True)
def diff(subject: Subject) -> str:
    """The recording's first half against its last, as text from pprof files and as a page from JFR"""
    base, new = (subject.converted(".pb.gz", half) for half in subject.halves)
    peer = Contender("pprof -top -diff_base", pprof("-top", f"-diff_base={base}", new))
    page = ("--diff", *subject.halves, "out.html")
    text_table = race(subject, ours(subject, "--diff", base, new), peer)
    return text_table + "\n\n" + race(subject, ours(subject, *page), jfrconv(subject, *page))


@job(needs_jfr=False)
def pfz_pprof(subject: Subject) -> str:
    """pfz to pprof, against the original to pprof"""
    return race(
        subject,
        ours(subject, subject.converted(".pfz"), "out.pb.gz", name="from pfz"),
        ours(subject, subject.path, "out.pb.gz", name="from the original"),
    )


@job(needs_jfr=False)
def pfz_sizes(subject: Subject) -> str:
    """Ways to keep a profile"""
    archive = ours(subject, subject.path, "out.pfz", name="pfz")
    summed = ours(subject, "--no-times", subject.path, "out.pfz", name="pfz, --no-times")
    zstd = Contender("zstd -19", ["zstd", "-q", "-19", "-T0", subject.path, "-o", "out.zst"], once=True)
    result = race(subject, archive, summed, ours(subject, subject.path, "out.pb.gz", name="pb.gz"), zstd)
    result += f"\n\npfz is {archive.output_bytes / subject.path.stat().st_size:.1%} of the original"
    return result + ("." if zstd.failure else f" and {archive.output_bytes / zstd.output_bytes:.1%} of its zstd -19.")


def grafana_merge(subject: Subject, recordings: Sequence[Path]) -> Contender:
    """Converts on every core. It writes a file for each kind, so a trial run finds which files to merge."""
    listing = subject.work / "recordings"
    listing.write_text("".join(f"{path}\n{path.stem}.pb\n" for path in recordings))
    convert = f"xargs -d '\\n' -a {quoted([listing])} -n 2 -P {len(os.sched_getaffinity(0))} {quoted([grafana()])}"
    lines = ["mkdir parts", "cd parts", convert]
    contender = Contender(f"{GRAFANA}; then pprof -proto", script(subject, "grafana", *lines))
    Contender("trial", contender.command).run(subject.work, with_memory=False)
    kinds = defaultdict(list)
    for part in sorted(subject.work.glob("output/parts/*")):
        allocation = re.search(rb"alloc_[a-z_]+?_objects", part.read_bytes())
        kinds[part.name.split(".")[0], allocation and allocation[0]].append(part.name)
    lines += [quoted(pprof("-proto", f"-output=../{i}.pb.gz", *parts)) for i, parts in enumerate(kinds.values())]
    script(subject, "grafana", *lines)
    return contender


@job(needs_jfr=True)
def merge(subject: Subject) -> str:
    """Merging many recordings, each one chunk of the file. A peer's peak is that of its largest process"""
    chunks = subject.chunks
    recordings = [subject.work / f"recording-{i}.jfr" for i in range(subject.recordings or len(chunks))]
    for i, recording in enumerate(recordings):
        os.link(chunks[i % len(chunks)], recording)
    convert = jfrconv(subject, "-o", "pb.gz", *recordings, "parts")
    lines = ["mkdir parts", quoted(convert.command), quoted(pprof("-proto", "-output=out.pb.gz")) + " parts/*"]
    return race(
        subject,
        ours(subject, *recordings, "out.pb.gz", name=f"{OURS}, {len(recordings)} recordings ({len(chunks)} distinct)"),
        ours(subject, "--cpu", *recordings, "out.pb.gz", name=f"{OURS}, CPU samples alone"),
        grafana_merge(subject, recordings),
        Contender(f"{convert.name}; then pprof -proto", script(subject, "jfrconv", *lines)),
    )


@job(needs_jfr=True)
def repeated(subject: Subject) -> str:
    """Memory on one recording repeated ten times"""
    tenfold = subject.joined("tenfold.jfr", [subject.path] * 10)
    one = ours(subject, subject.path, "out.pb.gz", name="1 copy")
    result = race(subject, one, ours(subject, tenfold, "out.pb.gz", name="10 copies in a file"), piped(subject, 10))
    tenfold.unlink()
    stacks, _ = subject.describe(subject.converted(".pb.gz"))
    return f"{result}\n\nOne copy has {stacks:,} distinct stacks: {one.peak / stacks:,.0f} bytes of peak memory each."


@job(needs_jfr=True)
def past_4gib(subject: Subject) -> str:
    """A recording repeated until it is past 4 GiB, with its sums checked"""
    size = subject.path.stat().st_size
    copies = (4 << 30) // size + 1
    contender = piped(subject, copies)
    contender.once = True
    result = race(subject, contender)
    _, sums = subject.describe(subject.work / "output/out.pb.gz")
    _, single = subject.describe(subject.converted(".pb.gz"))
    if sums != {name: total * copies for name, total in single.items()}:
        raise RuntimeError(f"{copies} copies of {single} gave {sums}")
    return f"{result}\n\n{show_size(size * copies)}: all {len(sums)} sums are {copies:,} times those of one copy."
