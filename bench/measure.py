"""Times commands in turn."""

import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

Command = Sequence[str | Path]

# A command gets more runs than were asked for until they add up to this,
MIN_SECONDS = 0.2
MAX_RUNS = 50
# and no more once they add up to this.
MAX_SECONDS = 1.5
# Below this, the start-up of time(1) would show, so the run under it gives only the memory.
PRECISE_SECONDS = 0.2


@dataclass
class Contender:
    """A command, and what was measured of it. It runs in an empty directory, and writes its output there."""

    name: str
    command: Command
    # The command prints the seconds of each call that it makes, and those count instead of its own.
    times_itself: bool = False
    seconds: list[float] = field(default_factory=list)
    peak: int = 0
    outputs: list[Path] = field(default_factory=list)
    failure: str = ""

    @property
    def time(self) -> float:
        return median(self.seconds)

    def run(self, directory: Path) -> None:
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        stdout, stderr, peak = directory / "stdout", directory.with_suffix(".stderr"), directory.with_suffix(".peak")
        # A child of this process would inherit its peak memory; a child of time(1) starts from almost none.
        prefix: Command = [] if self.peak else ["time", "-f", "%M", "-o", peak]
        with stdout.open("w") as out, stderr.open("w") as err:
            start = time.perf_counter()
            status = subprocess.call([*prefix, *self.command], cwd=directory, stdout=out, stderr=err)
            elapsed = time.perf_counter() - start
        self.outputs = [path for path in directory.iterdir() if path.is_file() and path.stat().st_size]
        if status != 0:
            self.failure = "failed: " + stderr.read_text(errors="replace").partition("\n")[0]
            return
        if self.times_itself:
            self.seconds += map(float, stdout.read_text().split())
            self.outputs.remove(stdout)
        elif not prefix or elapsed > PRECISE_SECONDS:
            self.seconds.append(elapsed)
        self.peak = self.peak or int(peak.read_text()) * 1024
        if not self.outputs:
            self.failure = "wrote nothing"

    def wants_more(self, runs: int, least_runs: int) -> bool:
        count, spent = len(self.seconds), sum(self.seconds)
        if self.failure or (self.times_itself and count):
            return False
        if spent > MAX_SECONDS:
            return count < least_runs
        return count < max(runs, least_runs) or (spent < MIN_SECONDS and count < MAX_RUNS)


def measure(contenders: Sequence[Contender], work: Path, runs: int, least_runs: int = 1) -> None:
    """The contenders take turns, so that a noisy moment falls on all of them. Outputs last until the next call."""
    shutil.rmtree(work / "outputs", ignore_errors=True)
    while waiting := [
        (i, contender) for i, contender in enumerate(contenders) if contender.wants_more(runs, least_runs)
    ]:
        for i, contender in waiting:
            contender.run(work / "outputs" / str(i))
