"""Jobs on a recording's events, each against the JDK's `jfr`, and each again on ten times the input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import peers
from copies import chunks, later
from jobs import USERS_JFR, Job, Target
from measure import Command, Contender
from subject import Subject

INPUTS = (USERS_JFR, "threads.jfr")
# `jfr print` writes far more text than it reads, so it gets only the start of a recording.
PRINTED_BYTES = 50_000_000
JFR_STACK_DEPTH = "5"


def excerpt(subject: Subject, first_bytes: int | None, copies: int) -> Path:
    """The chunks that start within so many bytes, repeated as if recorded on later days."""
    if copies == 1 and subject.size <= (first_bytes or subject.size):
        return subject.path
    output = subject.work / f"first-{first_bytes}-times-{copies}.jfr"
    if not output.exists():
        kept: list[bytes] = []
        for chunk in chunks(subject.path):
            if first_bytes and sum(map(len, kept)) >= first_bytes:
                break
            kept.append(chunk)
        with output.open("wb") as file:
            file.writelines(piece for day in range(copies) for chunk in kept for piece in later(chunk, day))
    return output


def rare_type(subject: Subject) -> str:
    """async-profiler does not record collections."""
    listed = peers.run(*subject.ours, "--events", "all", subject.path).split()
    return "jdk.GarbageCollection" if "jdk.GarbageCollection" in listed else "jdk.CPULoad"


Arguments = Callable[[Subject, Path], Command]


@dataclass(frozen=True)
class Race:
    name: str
    ours: Arguments
    theirs: Arguments
    target: Target
    first_bytes: int | None = None

    def job(self, copies: int) -> Job:
        def source(subject: Subject) -> Path:
            return excerpt(subject, self.first_bytes, copies)

        def rival(subject: Subject) -> Contender:
            words = self.theirs(subject, source(subject))
            return Contender(f"jfr {words[0]}", [peers.jfr_with_views(), *words])

        name = self.name if copies == 1 else f"{self.name}-x{copies}"
        # `jfr print` would fill a disk with ten times the recording of many threads.
        inputs = INPUTS if copies == 1 else (USERS_JFR,)
        return Job(name, inputs, lambda s: self.ours(s, source(s)), [rival], self.target)


RACES = [
    Race(
        "events-count",
        lambda _, path: ["--events", "all", "-o", "top", path, "out.txt"],
        lambda _, path: ["summary", path],
        Target(3),
    ),
    Race(
        "events-one-type",
        lambda s, path: ["--events", rare_type(s), "--depth", JFR_STACK_DEPTH, path, "out.jsonl"],
        lambda s, path: ["print", "--json", "--events", rare_type(s), path],
        Target(30, 20),
    ),
    Race(
        "events-scrub",
        lambda _, path: ["--events", "all", path, "out.jfr"],
        lambda _, path: ["scrub", "--exclude-events", "jdk.Initial*,jdk.SystemProcess", path, "out.jfr"],
        Target(10, 10),
    ),
    Race(
        "events-print",
        lambda _, path: ["--events", "all", "--keep-secrets", "--depth", JFR_STACK_DEPTH, path, "out.jsonl"],
        lambda _, path: ["print", "--json", "--stack-depth", JFR_STACK_DEPTH, path],
        Target(10, 10),
        PRINTED_BYTES,
    ),
]

JOBS: Sequence[Job] = [race.job(copies) for race in RACES for copies in (1, 10)]
