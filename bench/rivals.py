"""How each peer is run."""

import os
import re
import shlex
from collections import defaultdict
from pathlib import Path

import peers
from measure import Command, Contender
from subject import Subject

HERE = Path(__file__).resolve().parent
GRAFANA = "jfr-parser"
# Enough for a JVM to compile what it runs.
CALLS = 200


def quoted(command: Command) -> str:
    return shlex.join(map(str, command))


def script(*lines: str) -> Command:
    return ["sh", "-ec", "\n".join(lines)]


def reading_jfr(name: str, subject: Subject, program: Command, output: str) -> Contender:
    """No peer reads a gzipped recording, so unpacking it is part of its time."""
    if subject.unpacked == subject.path:
        return Contender(name, [*program, subject.path, output])
    unpack = quoted(["gzip", "-dc", subject.path]) + " >../in.jfr"
    return Contender(f"gzip -d, {name}", script(unpack, quoted([*program, "../in.jfr", output])))


def grafana_tool() -> Path:
    return peers.go_tool(peers.GRAFANA_JFR_PARSER.replace("@", "/internal/cmd/jfrparser@"))


def grafana(subject: Subject) -> Contender:
    return reading_jfr(GRAFANA, subject, [grafana_tool()], "out.pb")


def grafana_merge(subject: Subject) -> Contender:
    """Converts on every core. It writes a file for each kind, so a trial run finds which files to merge."""
    listing = subject.work / "recordings"
    listing.write_text("".join(f"{path}\n{path.stem}.pb\n" for path in subject.parts))
    cores = str(len(os.sched_getaffinity(0)))
    lines = ["mkdir parts", "cd parts", quoted(["xargs", "-d\\n", "-a", listing, "-n2", "-P", cores, grafana_tool()])]
    Contender("trial", script(*lines)).run(subject.work / "trial")
    kinds = defaultdict(list)
    for part in sorted(subject.work.glob("trial/parts/*")):
        allocation = re.search(rb"alloc_[a-z_]+?_objects", part.read_bytes())
        kinds[part.name.split(".")[0], allocation and allocation[0]].append(part.name)
    lines += [
        quoted(pprof("-proto", f"-output=../{i}.pb.gz", *names).command) for i, names in enumerate(kinds.values())
    ]
    return Contender(f"{GRAFANA}, pprof", script(*lines))


def jfrconv(*arguments: str | Path) -> Contender:
    return Contender("jfrconv", [*peers.jfrconv(), *arguments])


def jfrconv_one_kind(subject: Subject, output: str, *flags: str) -> Contender:
    return reading_jfr("jfrconv", subject, [*peers.jfrconv(), subject.jfrconv_flag, *flags], output)


def jfr_view(subject: Subject, view: str = "hot-methods") -> Contender:
    return Contender("jfr view", [peers.jfr_with_views(), "view", view, subject.path])


def pprof(*arguments: str | Path) -> Contender:
    return Contender("pprof", [peers.pprof(), "-symbolize=none", *arguments])


def inferno(tool: str, *arguments: str | Path) -> Contender:
    return Contender("inferno", [peers.inferno(tool), *arguments])


def library(name: str, program: Command, source: Path) -> Contender:
    return Contender(name, [*program, source, "out.pb.gz", str(CALLS)], times_itself=True)


def grafana_library(subject: Subject) -> Contender:
    return library(GRAFANA, [peers.go_program(HERE / "grafana_calls.go", peers.GRAFANA_JFR_PARSER)], subject.unpacked)


def jfrconv_library(subject: Subject) -> Contender:
    program = peers.java_program(HERE / "JfrconvCalls.java", peers.JFRCONV)
    return library("jfrconv", [*program, subject.jfrconv_flag], subject.unpacked)


def pprof_library(subject: Subject) -> Contender:
    return library("pprof", [peers.go_program(HERE / "pprof_calls.go", peers.PPROF)], subject.converted(".pb.gz"))
